"""The API, its description and its page, behind the guard."""

from pathlib import Path

from fastapi import FastAPI, Security
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from prometheus_client import CollectorRegistry

from ..core.errors import SettingsError
from ..core.options import Texts, as_texts, takes
from ..core.version import release
from ..engine.client.connection import Connection
from .access import AccessOptions
from .api import ServedIndices, api_router
from .guard import Guard
from .monitoring import Metered, monitoring_router
from .replies import HANDLERS
from .review_routes import REVIEW_ROUTES, switch_router
from .routes import ROUTES

_PAGE = Path(__file__).parent / "page"


@takes(AccessOptions)
def create_app(cluster: Connection, indices: Texts = (), *, options: AccessOptions) -> FastAPI:
    """Return the API and its page as an ASGI application. It needs a `token`, or `no_token`."""
    token = options.given_token
    if not token and not options.no_token:
        raise SettingsError(
            "With no token, whoever reaches the server could read the records. Give `token=`, or "
            "`no_token=True` if something in front of it checks who calls."
        )
    served, registry = ServedIndices(cluster, as_texts(indices)), CollectorRegistry()
    app = FastAPI(
        title="es-keyphrase",
        version=release(),
        docs_url=None,  # these two pages load their scripts from other hosts
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers=HANDLERS,
        generate_unique_id_function=lambda route: route.name,
        # FastAPI would hand a refused body, and so a record's text, to OpenTelemetry's logs.
        telemetry={"logs": False},
    )
    # The guard checks the token. This only tells of it in the API's description.
    described = [Security(HTTPBearer(scheme_name="token", auto_error=False))] if token else []
    routes = ROUTES + REVIEW_ROUTES if options.review else ROUTES
    app.include_router(api_router(served, routes), dependencies=described)
    app.include_router(switch_router(options.review), dependencies=described)
    app.include_router(monitoring_router(served, registry))
    app.mount("/page", StaticFiles(directory=_PAGE), name="page")

    @app.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(_PAGE / "index.html")

    # The last one added is the first to see a request. A browser's preflight holds no token.
    app.add_middleware(Guard, token=token, hosts=options.allow_hosts)
    if options.allow_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=options.allow_origins,
            allow_methods=("GET", "POST"),
            allow_headers=("Authorization", "Content-Type"),
        )
    app.add_middleware(Metered, registry=registry)
    return app

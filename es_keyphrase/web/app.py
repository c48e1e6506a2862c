"""The API, its description and its page, behind the guard."""

from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from ..engine.client.connection import Connection
from .api import Api, Served, own_path
from .guard import Guard
from .openapi import describe
from .routes import PREFIX

_PAGE = Path(__file__).parent / "page"


def _refused(request: Request, error: Exception) -> JSONResponse:
    assert isinstance(error, HTTPException)
    return JSONResponse({"detail": error.detail}, error.status_code, error.headers)


def create_app(
    cluster: Connection,
    indices: Sequence[str] = (),
    *,
    token: str | None = None,
    allow_hosts: Collection[str] = (),
) -> ASGIApp:
    """Return the API and its page as an ASGI application."""
    api, described = Api(Served(cluster, indices)), cache(describe)

    def description(request: Request) -> JSONResponse:
        root = request.scope.get("root_path")
        return JSONResponse(described(bool(token)) | ({"servers": [{"url": root}]} if root else {}))

    files = Starlette(
        routes=[
            Route("/", lambda request: FileResponse(_PAGE / "index.html")),
            Route("/openapi.json", description),
            Mount("/page", StaticFiles(directory=_PAGE)),
        ],
        exception_handlers={HTTPException: _refused},
    )
    files.router.redirect_slashes = False

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        asks_api = scope["type"] == "http" and own_path(scope).startswith(PREFIX)
        await (api if asks_api else files)(scope, receive, send)

    return Guard(app, token, allow_hosts)

"""The REST API: FastAPI's endpoints for the table of routes, and the indices that they serve."""

import time
from collections.abc import Callable, Coroutine, Sequence
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel

import es_keyphrase

from ..engine.client import verbatim
from ..engine.client.connection import Connection
from .bodies import InUrl
from .replies import Refusal, json_reply
from .routes import Route

_PREFIX = "/api/indices"
_LISTING_SECONDS = 1.0


class ServedIndices:
    """The indices that may be asked about: those named, or else every one that has a model."""

    def __init__(self, cluster: Connection, names: Sequence[str]) -> None:
        self._cluster, self._fixed = cluster, bool(names)
        self._names, self._expires = list(names), 0.0

    def names(self) -> list[str]:
        if not self._fixed and time.monotonic() >= self._expires:
            self._names = es_keyphrase.indices(self._cluster)
            self._expires = time.monotonic() + _LISTING_SECONDS
        return self._names

    def place(self, index: str) -> tuple[Connection, str]:
        """Return the first two arguments of a job."""
        if index not in self._names and index not in self.names():
            raise HTTPException(404, f"No such index is served here. GET {_PREFIX} lists them.")
        return self._cluster, index

    def check(self) -> None:
        """Raise unless the cluster answers, and each index that was named has a model."""
        names = self.names()
        for name in names if self._fixed else ():
            es_keyphrase.about(self._cluster, name)


class Indices(BaseModel):
    indices: list[str]


def api_router(served: ServedIndices, routes: Sequence[Route]) -> APIRouter:
    refusal: dict[int | str, Any] = {"4XX": {"model": Refusal, "description": "A refusal"}}
    router = APIRouter(prefix=_PREFIX, responses=refusal)

    @router.get("", response_model=Indices)
    def indices() -> Response:
        """List the indices that are served."""
        return json_reply({"indices": served.names()})

    for route in routes:
        _add(router, route, served)
    return router


def _add(router: APIRouter, route: Route, served: ServedIndices) -> None:
    # FastAPI runs an endpoint that is not `async` in a thread, so a slow one holds up no other.
    def endpoint(index: str, asked: Any) -> Response:
        answer = route.job(*served.place(index), **vars(asked))
        if route.echoes:
            return Response(verbatim.write(answer), media_type="application/json")
        return json_reply(answer)

    in_url = issubclass(route.asks, InUrl)
    endpoint.__annotations__["asked"] = Annotated[route.asks, Query()] if in_url else route.asks
    router.add_api_route(
        f"/{{index}}{route.path}",
        endpoint,
        methods=["GET" if in_url else "POST"],
        name=route.name,
        description=route.description,
        response_model=route.gives,
        route_class_override=_VerbatimRoute if route.echoes else None,
    )


class _VerbatimRoute(APIRoute):
    """Reads a body without rounding its numbers, such as an amount of 19 digits, to doubles."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_verbatim(request: Request) -> Response:
            return await handle(_VerbatimRequest(request.scope, request.receive))

        return handle_verbatim


class _VerbatimRequest(Request):
    async def json(self) -> Any:
        return verbatim.read(await self.body())

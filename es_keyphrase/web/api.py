"""Answering a request of the REST API.

This is a bare ASGI application: a framework's layers took half as long as the search behind them.
"""

import json
import logging
import time
from collections.abc import Sequence
from typing import Any
from urllib.parse import parse_qsl

from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

import es_keyphrase

from ..core.errors import ClusterError, KeyphraseError, LimitError, ModelError
from ..core.json_text import dumps
from ..engine.client.connection import Connection
from .routes import LISTING, OF_AN_INDEX, PREFIX, Route
from .workers import Workers

_LISTING_SECONDS = 1.0
_THREADS = 40
_SEE = "/openapi.json describes each request."


class Served:
    """The indices that may be asked about: those named, or else every one that has a model."""

    def __init__(self, cluster: Connection, names: Sequence[str]) -> None:
        self._cluster, self._fixed = cluster, bool(names)
        self._names, self._expires = list(names), 0.0

    def names(self) -> list[str]:
        if not self._fixed and time.monotonic() >= self._expires:
            self._names = es_keyphrase.indices(self._cluster)
            self._expires = time.monotonic() + _LISTING_SECONDS
        return self._names

    def __call__(self, index: str) -> tuple[Connection, str]:
        """Return the first two arguments of a job."""
        if index not in self._names and index not in self.names():
            raise HTTPException(404, f"No such index is served here. GET {PREFIX} lists them.")
        return self._cluster, index


class Api:
    """Runs each request's job in a thread, so that a slow one holds up no other."""

    def __init__(self, served: Served) -> None:
        self._served = served
        self._workers = Workers(_THREADS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            route, index = _find(scope)
            body = bytearray()
            more = route.method == "POST"
            while more:
                message = await receive()
                if message["type"] == "http.disconnect":
                    return
                body += message.get("body", b"")
                more = message.get("more_body", False)
            text = await self._workers.run(self._run, route, index, scope, body)
        except HTTPException as error:
            return await refuse(send, error)
        await _reply(send, 200, text, [])

    def _run(self, route: Route, index: str, scope: Scope, body: bytearray) -> bytes:
        options = _options(route, scope, body)
        try:
            place = self._served(index) if index else (self._served.names(),)
            return dumps(route.job(*place, **options))
        except KeyphraseError as error:
            raise HTTPException(_status(error), str(error)) from None


def own_path(scope: Scope) -> str:
    """Return a request's path, less the place where the application is mounted."""
    path: str = scope["path"]
    root = scope.get("root_path", "").rstrip("/")
    return path[len(root) :] if path.startswith(f"{root}/") else path


async def refuse(send: Send, error: HTTPException) -> None:
    headers = [(name.encode(), value.encode()) for name, value in (error.headers or {}).items()]
    await _reply(send, error.status_code, dumps({"detail": error.detail}), headers)


async def _reply(send: Send, status: int, text: bytes, headers: list[tuple[bytes, bytes]]) -> None:
    headers += [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(text))]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": text})


def _find(scope: Scope) -> tuple[Route, str]:
    path = own_path(scope)
    index, slash, end = path.removeprefix(f"{PREFIX}/").partition("/")
    route = OF_AN_INDEX.get(slash + end) if index else LISTING if path == PREFIX else None
    if route is None:
        raise HTTPException(404, f"There is no such route. {_SEE}")
    if route.method != scope["method"].replace("HEAD", "GET"):
        raise HTTPException(405, f"This route takes {route.method}.", {"allow": route.method})
    return route, index


def _options(route: Route, scope: Scope, body: bytearray) -> dict[str, Any]:
    if route.method == "GET":
        given: Any = dict(parse_qsl(scope["query_string"].decode("latin-1"), True))
    else:
        # A foreign page cannot send this type without asking first, which is never granted.
        kind = dict(scope["headers"]).get(b"content-type", b"").partition(b";")[0].strip().lower()
        if not (kind.startswith(b"application/") and kind.endswith((b"/json", b"+json"))):
            raise HTTPException(422, "Send the body with `Content-Type: application/json`.")
        try:
            given = json.loads(body)  # orjson would round a long id
        except (ValueError, RecursionError):
            raise HTTPException(422, f"The body is not JSON. {_SEE}") from None
    try:
        return vars(route.asks.model_validate(given))
    except ValidationError as error:  # whose own message would quote the text
        faults = (
            f"{'.'.join(map(str, fault['loc'])) or 'The body'}: {fault['msg']}"
            for fault in error.errors()[:5]
        )
        raise HTTPException(422, f"{'; '.join(faults)}. {_SEE}") from None


def _status(error: KeyphraseError) -> int:
    if isinstance(error, ClusterError):
        logging.getLogger("es_keyphrase").warning("%s", error)
        # What the cluster calls a bad request is the caller's filter; all else is our upstream.
        return 400 if getattr(error, "status", None) == 400 else 502
    if isinstance(error, ModelError):
        return 409
    return 413 if isinstance(error, LimitError) else 400

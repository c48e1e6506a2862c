"""What every request passes first: the Host header, the token, and the size of its body."""

import hmac
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import HTTPException, Response
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..core import limits
from .access import is_loopback
from .replies import refusal_reply

_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
    (
        b"content-security-policy",
        b"default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (b"referrer-policy", b"no-referrer"),
]
# These hold no data. The page has to load before it can send the token, and a probe has none.
_OPEN = ("/", "/openapi.json", "/health")
_TOO_LARGE = f"The request is past the limit of {limits.REQUEST_BYTES:,} bytes. Send less at once."


class Guard:
    """Refuses a request before any route has seen it, so that a new route is closed by default.

    A foreign page can reach a local server by pointing a name of its own at it, so a name must be
    one of `hosts`. An address cannot be pointed anywhere, and passes where a token is asked for.
    """

    def __init__(self, app: ASGIApp, token: str | None, hosts: Collection[str]) -> None:
        self._app = app
        self._token = token.encode() if token else None
        self._hosts = {host.lower().strip("[]") for host in hosts}
        self._knows = lru_cache(16)(self._is_known)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        received = 0

        # Starlette's own limit answers in plain text, where every refusal of ours is JSON.
        async def bounded() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limits.REQUEST_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def stamped(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        await (self._refusal(scope) or self._app)(scope, bounded, stamped)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        if not self._knows(headers.get("host", "")):
            return refusal_reply(
                400,
                "This server does not answer to that host name. Start it as "
                "`es-keyphrase serve --allow-host NAME`.",
            )
        if self._token and not _is_open(scope) and not _holds(headers, self._token):
            detail = "The token is missing or wrong. Send it as `Authorization: Bearer TOKEN`."
            return refusal_reply(401, detail, {"www-authenticate": "Bearer"})
        length = headers.get("content-length", "")
        if length.isdecimal() and int(length) > limits.REQUEST_BYTES:
            return refusal_reply(413, _TOO_LARGE)
        return None

    def _is_known(self, header: str) -> bool:
        with suppress(ValueError):
            host = urlsplit(f"//{header}").hostname or ""
            if host in self._hosts or is_loopback(host):
                return True
            return bool(self._token and ip_address(host) is not None)
        return False


def _is_open(scope: Scope) -> bool:
    path, mounted_at = scope["path"], scope.get("root_path", "").rstrip("/")
    if path.startswith(f"{mounted_at}/"):
        path = path.removeprefix(mounted_at)
    return path in _OPEN or bool(path.startswith("/page/"))


def _holds(headers: Headers, token: bytes) -> bool:
    scheme, _, given = headers.get("authorization", "").encode("latin-1").partition(b" ")
    return hmac.compare_digest(given.strip(), token) and scheme.lower() == b"bearer"

"""What every request passes first: the Host header, the token, and the size of its body."""

import hmac
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..core import limits
from .api import own_path, refuse

_FOR_DATA = [(b"x-content-type-options", b"nosniff"), (b"cache-control", b"no-store")]
_FOR_PAGES = [
    *_FOR_DATA,
    (
        b"content-security-policy",
        b"default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (b"referrer-policy", b"no-referrer"),
]
_TOO_LARGE = f"The request is past the limit of {limits.REQUEST_BYTES:,} bytes. Send less at once."


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host.lower() == "localhost"


class Guard:
    """Refuses a request before any of the application has seen it.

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

        async def bounded() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limits.REQUEST_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def stamped(message: Message) -> None:
            if message["type"] == "http.response.start":
                # A browser never shows a POST's good answer as a page: no form can send JSON.
                is_data = message["status"] == 200 and scope["method"] == "POST"
                message["headers"] = [*message["headers"], *(_FOR_DATA if is_data else _FOR_PAGES)]
            await send(message)

        if refusal := self._refusal(scope):
            return await refuse(stamped, refusal)
        await self._app(scope, bounded, stamped)

    def _refusal(self, scope: Scope) -> HTTPException | None:
        headers = dict(reversed(scope["headers"]))
        if not self._knows(headers.get(b"host", b"")):
            detail = "This server does not answer to that host name. Start it with --allow-host."
            return HTTPException(400, detail)
        if self._token and not _admits(self._token, own_path(scope), headers):
            detail = "The token is missing or wrong. Send it as `Authorization: Bearer TOKEN`."
            return HTTPException(401, detail, {"www-authenticate": "Bearer"})
        length = headers.get(b"content-length", b"")
        if length.isdigit() and int(length) > limits.REQUEST_BYTES:
            return HTTPException(413, _TOO_LARGE)
        return None

    def _is_known(self, header: bytes) -> bool:
        with suppress(ValueError):
            host = urlsplit(f"//{header.decode()}").hostname or ""
            if host in self._hosts or is_loopback(host):
                return True
            return bool(self._token and ip_address(host) is not None)
        return False


def _admits(token: bytes, path: str, headers: dict[bytes, bytes]) -> bool:
    # The page and the API's description hold no data, and the page has to ask for the token.
    if path in ("/", "/openapi.json") or path.startswith("/page/"):
        return True
    scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
    return hmac.compare_digest(given.strip(), token) and scheme.lower() == b"bearer"

"""Running the REST API and its page."""

import logging
import secrets
import socket
from asyncio import CancelledError
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, fields, replace

import es_keyphrase

from ..core.errors import SettingsError
from ..core.options import Texts, as_texts, option, takes
from ..engine.client.connection import Connection
from .access import AccessOptions, is_loopback

_GRACE_SECONDS = 3  # for the requests under way when the server is told to stop


@dataclass(frozen=True, kw_only=True)
class ServeOptions(AccessOptions):
    host: str = option("127.0.0.1", "The address to listen on.", metavar="ADDRESS")
    port: int = option(8600, "The port to listen on; 0 takes a free one.", least=0, most=65_535)

    def __post_init__(self) -> None:
        super().__post_init__()
        # Another name means a proxy in front, which opens the server to others as an address does.
        if self.no_token and not all(map(is_loopback, [self.host, *self.allow_hosts])):
            raise SettingsError(
                "Other machines could read the records, so a token is needed. Leave out "
                "`no_token=True`, or leave out `host=` and `allow_hosts=`."
            )


@takes(ServeOptions)
def serve(
    cluster: Connection,
    indices: Texts = (),
    *,
    ready: Callable[[str], object] = print,
    options: ServeOptions,
) -> None:
    """Serve these indices, or all that have a model, until interrupted.

    `ready` is told the page's link once it answers. Unless a token is given or `no_token` is set,
    one is made, and the link ends in `#token=` and that token.
    """
    try:
        import uvicorn

        from .app import create_app
    except ModuleNotFoundError as error:
        raise SettingsError(
            f"`serve` needs {error.name}. Install this package with its `web` extra, as in "
            "`pip install '.[web]'`."
        ) from None
    host, names, fragment = options.host, as_texts(indices), ""
    if not options.no_token and not options.given_token:
        options = replace(options, token=secrets.token_urlsafe(24))
        fragment = f"#token={options.token}"  # a browser sends a fragment to no server or proxy
    access = {declared.name: getattr(options, declared.name) for declared in fields(AccessOptions)}
    with _listening(host, options.port) as listener:
        es_keyphrase.prepare(cluster, names)
        config = uvicorn.Config(
            create_app(cluster, names, **access | {"allow_hosts": [host, *options.allow_hosts]}),
            log_level="warning",
            access_log=False,  # a URL names an index, a label or a record
            server_header=False,
            date_header=False,
            proxy_headers=False,
            ws="none",
            lifespan="off",
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        logging.getLogger("uvicorn.error").addFilter(_is_a_fault)
        address = f"[{host}]" if ":" in host else host
        ready(f"http://{address}:{listener.getsockname()[1]}/{fragment}")
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _is_a_fault(record: logging.LogRecord) -> bool:
    """A request that is cut off as the server stops needs no traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], CancelledError))


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise SettingsError(
            f"Cannot listen on {host} port {port}: {error.strerror}. "
            "Give another `port=` or `host=`."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener

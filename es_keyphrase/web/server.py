"""Running the REST API and its page."""

import socket
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

import es_keyphrase

from ..core.errors import SettingsError
from ..engine.client.connection import Connection

_SHORTEST_TOKEN = 16


def serve(
    cluster: Connection,
    indices: str | Sequence[str] = (),
    *,
    host: str = "127.0.0.1",
    port: int = 8600,
    token: str | None = None,
    allow_hosts: Collection[str] = (),
    ready: Callable[[str], object] = print,
) -> None:
    """Serve these indices, or all that have a model, until interrupted.

    `ready` is told the page's URL once it answers. Any `host` but loopback needs a `token`.
    """
    try:
        import uvicorn

        from .app import create_app
        from .guard import is_loopback
    except ModuleNotFoundError as error:
        raise SettingsError(
            f"`serve` needs {error.name}. Install this package with its `web` extra, as in "
            "`pip install '.[web]'`."
        ) from None
    # Another name means a proxy in front, which opens the server to others just as an address does.
    if not token and not all(map(is_loopback, [host, *allow_hosts])):
        raise SettingsError(
            "Other machines could read the records, so a token is needed. Set ES_KEYPHRASE_TOKEN "
            "to a long random string, or leave out --host and --allow-host."
        )
    if token and (len(token) < _SHORTEST_TOKEN or not all("!" <= sign <= "~" for sign in token)):
        raise SettingsError(
            f"The token is too short or cannot go in a header. Give {_SHORTEST_TOKEN} or more "
            "ASCII characters with no spaces, such as the output of `openssl rand -hex 16`."
        )
    names = [indices] if isinstance(indices, str) else list(indices)
    with _listening(host, port) as listener:
        es_keyphrase.prepare(cluster, names)
        app = create_app(cluster, names, token=token, allow_hosts=[host, *allow_hosts])
        # No access log: a URL names an index and a label, and a caller may put anything in it.
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            server_header=False,
            date_header=False,
            proxy_headers=False,
            ws="none",
        )
        ready(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/")
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise SettingsError(
            f"Cannot listen on {host} port {port}: {error}. Give another --port or --host."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener

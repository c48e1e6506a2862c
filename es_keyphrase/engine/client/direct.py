"""Requests over kept-alive sockets, with replies parsed by httptools.

Importing the official client takes longer than most commands, and its layers add half as much
again to a short search.
"""

import os
import socket
import weakref
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import quote, urlsplit

from httptools import HttpParserError, HttpParserUpgrade, HttpResponseParser

from .transport import JSON

if TYPE_CHECKING:
    from ssl import SSLContext

    from elasticsearch import Elasticsearch

_READ_BYTES = 1 << 16


class _Reply:
    """Collects what the parser finds."""

    def __init__(self) -> None:
        self.parts: list[bytes] = []
        self.on_body = self.parts.append
        self.status = 0
        self.whole = self.keep_alive = False
        self._parser = HttpResponseParser(self)

    def on_headers_complete(self) -> None:
        self.status = self._parser.get_status_code()
        self.keep_alive = self._parser.should_keep_alive()

    def on_message_complete(self) -> None:
        self.whole = self.status >= 200

    def read(self, line: socket.socket) -> None:
        try:
            while not self.whole and (data := line.recv(_READ_BYTES)):
                self._parser.feed_data(data)
        except (HttpParserError, HttpParserUpgrade):
            raise ConnectionError from None
        finally:
            del self._parser  # a cycle would keep the body until the next collection
        # Only a reply that ends its connection may mark its own end by that.
        if not self.whole and (self.keep_alive or self.status < 200):
            raise ConnectionResetError


class DirectTransport:
    """Carries requests to one URL, which names its port. May raise ValueError or OSError."""

    def __init__(self, url: str, authorization: str | None, ca_cert: str | None) -> None:
        self.address, self._authorization, self._ca_cert = url, authorization, ca_cert
        parts = urlsplit(url)
        if ca_cert and parts.scheme != "https":
            raise ValueError("a certificate needs https")
        self._tls = _trusting(ca_cert) if parts.scheme == "https" else None
        self._host, self._port = parts.hostname, parts.port
        self._prefix = quote(parts.path, safe="/%:@!$&'()*+,;=")
        usual = ":443" if self._tls else ":80"
        headers = {
            "host": parts.netloc.removesuffix(usual).encode("idna").decode(),
            "user-agent": "es-keyphrase",
            "accept": JSON,
            "accept-encoding": "identity",
            "authorization": authorization,
        }
        self._headers = "".join(f"{name}: {value}\r\n" for name, value in headers.items() if value)
        # By process, or a forked child would read its parent's replies.
        self._idle: dict[int, list[socket.socket]] = {}
        weakref.finalize(self, _close, self._idle)

    @cached_property
    def client(self) -> "Elasticsearch":
        from .official import new_client

        return new_client(self._authorization, self._ca_cert, hosts=self.address)

    def exchange(
        self, method: str, target: str, body: bytes | None, kind: str, timeout: float
    ) -> tuple[int, bytes]:
        body = body or b""
        head = (
            f"{method} {self._prefix}{target} HTTP/1.1\r\n{self._headers}"
            f"content-type: {kind}\r\ncontent-length: {len(body)}\r\n\r\n"
        )
        idle = self._idle.setdefault(os.getpid(), [])
        line = _take(idle) or self._dial(timeout)
        reply, sent = _Reply(), False
        try:
            line.settimeout(timeout)
            try:
                line.sendall(head.encode() + body)
                sent = True
            except TimeoutError:
                raise
            except OSError:
                pass  # a server may refuse a large body, and hang up, before it has all come
            reply.read(line)
        finally:
            if sent and reply.whole and reply.keep_alive:
                idle.append(line)
            else:
                line.close()
        return reply.status, b"".join(reply.parts)

    def close(self) -> None:
        _close(self._idle)
        if "client" in vars(self):
            self.client.close()

    def _dial(self, timeout: float) -> socket.socket:
        line = socket.create_connection((self._host, self._port or 0), timeout)
        line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return self._tls.wrap_socket(line, server_hostname=self._host) if self._tls else line


def _trusting(ca_cert: str | None) -> "SSLContext":
    """Trust the system's authorities, and the file's or certifi's, as the official client does."""
    import ssl

    import certifi

    context = ssl.create_default_context()
    context.load_verify_locations(ca_cert or certifi.where())
    return context


def _take(idle: list[socket.socket]) -> socket.socket | None:
    """Return a connection that the server has not closed meanwhile."""
    with suppress(IndexError):
        while line := idle.pop():
            try:
                line.settimeout(0)
                socket.socket.recv(line, 1, socket.MSG_PEEK)  # beneath any TLS
            except BlockingIOError:
                return line
            except OSError:
                pass
            line.close()
    return None


def _close(idle: dict[int, list[socket.socket]]) -> None:
    for line in idle.pop(os.getpid(), ()):
        line.close()

"""A loopback proxy in front of the server under test, with TLS and a credentials check if asked."""

import http.client
import json
import ssl
import sys
import threading
from base64 import b64encode
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

_PER_HOP = {"connection", "content-length", "host", "keep-alive", "transfer-encoding"}


def basic(user, password):
    return "Basic " + b64encode(f"{user}:{password}".encode()).decode()


@dataclass
class Exchange:
    method: str
    target: str
    headers: dict
    body: bytes
    status: int


class Proxy(ThreadingHTTPServer):
    """Forwards to `upstream`, with the credentials in that URL, and shows `watch` each exchange.

    `tls` is a server context. With `authorization`, any other value of that header gets a 401.
    """

    request_queue_size = 128

    def __init__(self, upstream, *, watch=None, tls=None, authorization=None, ca_cert=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream = urlsplit(upstream)
        self.watch = watch or (lambda exchange: None)
        self.authorization = authorization
        self.ca_cert = ca_cert
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(
                self.socket, server_side=True, do_handshake_on_connect=False
            )

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        # Clients that are killed, or that refuse our certificate, hang up midway.
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)

    def dial(self):
        if self.upstream.scheme == "http":
            return http.client.HTTPConnection(self.upstream.hostname, self.upstream.port)
        trust = ssl.create_default_context(cafile=self.ca_cert)
        return http.client.HTTPSConnection(
            self.upstream.hostname, self.upstream.port, context=trust
        )


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.link = self.server.dial()
        try:
            super().handle()
        finally:
            self.link.close()

    def relay(self):
        length = int(self.headers.get("content-length", 0))
        body = self.rfile.read(length)
        if len(body) < length:
            raise ConnectionResetError
        headers = {name.lower(): value for name, value in self.headers.items()}
        if self.server.authorization in (None, headers.get("authorization")):
            status, reply_headers, reply = self.forward(headers, body)
        else:
            status, reply_headers, reply = self.refuse(headers)
        self.server.watch(Exchange(self.command, self.path, headers, body, status))
        self.send_response_only(status)
        for name, value in reply_headers:
            if name.lower() not in _PER_HOP:
                self.send_header(name, value)
        self.send_header("content-length", str(len(reply)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(reply)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = relay

    def forward(self, headers, body):
        upstream = self.server.upstream
        sent = {name: value for name, value in headers.items() if name not in _PER_HOP}
        sent.pop("authorization", None)
        if upstream.username:
            sent["authorization"] = basic(unquote(upstream.username), unquote(upstream.password))
        self.link.request(self.command, upstream.path.rstrip("/") + self.path, body or None, sent)
        reply = self.link.getresponse()
        return reply.status, reply.getheaders(), reply.read()

    def refuse(self, headers):
        """Answer as a careless gateway might: with the credentials quoted back."""
        reason = f"unable to authenticate [{headers.get('authorization')}]"
        error = {"error": {"type": "security_exception", "reason": reason}, "status": 401}
        return 401, [("content-type", "application/json")], json.dumps(error).encode()

    def log_message(self, *args):
        pass

"""The official client, made to speak to Elasticsearch 8 and 9 and to OpenSearch alike.

It is slow to import, so this module is imported only once a cluster is named.
"""

import copy
import logging
import os
import ssl
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import cached_property
from typing import Any

from elastic_transport import (
    ConnectionTimeout,
    HttpHeaders,
    SerializerCollection,
    TlsError,
    Transport,
    TransportApiResponse,
    TransportError,
)
from elastic_transport.client_utils import DEFAULT
from elasticsearch import Elasticsearch

from ...core.errors import SettingsError
from ...core.rows import Path
from .access import Access
from .amazon import signing_node
from .bodies import JSON, NDJSON
from .failures import no_answer, unreachable, untrusted

_DEFAULT_TIMEOUT = 60.0
_CONNECTIONS = 64  # a node's; with fewer, the threads of a web server would queue for them

# These debug logs hold whole bodies, which hold records, and Amazon's session token.
_request_is_ours = ContextVar("request_is_ours", default=False)
for _name in ("elastic_transport.node", "botocore.auth"):
    logging.getLogger(_name).addFilter(lambda _: not _request_is_ours.get())


class _PlainTransport:
    """Wraps a transport so that any of the servers will answer it.

    The client asks for the media types of its own major version, and refuses a reply without
    Elasticsearch's product header. Every server accepts the plain types.
    """

    def __init__(self, transport: "Transport | _PlainTransport") -> None:
        while isinstance(transport, _PlainTransport):
            transport = transport.wrapped
        self.wrapped: Transport = transport

    def __getattr__(self, name: str) -> Any:
        return getattr(self.wrapped, name)

    def perform_request(
        self, method: str, target: str, *, headers: Mapping[str, str], **rest: Any
    ) -> TransportApiResponse:
        plain = HttpHeaders(headers)
        for name in ("accept", "content-type"):
            if "vnd.elasticsearch+" in (plain.get(name) or ""):
                plain[name] = NDJSON if "x-ndjson" in plain[name] else JSON
        token = _request_is_ours.set(True)
        try:
            reply = self.wrapped.perform_request(method, target, headers=plain, **rest)
        finally:
            _request_is_ours.reset(token)
        reply.meta.headers["x-elastic-product"] = "Elasticsearch"
        return reply


class _Untouched(SerializerCollection):
    def dumps(self, data: Any, mimetype: str | None = None) -> Any:
        return data

    def loads(self, data: bytes, mimetype: str | None = None) -> Any:
        return data


class _BytesTransport(_PlainTransport):
    """Carries our own requests: bytes each way, since a parser could round a record's numbers."""

    def __init__(self, transport: Transport) -> None:
        super().__init__(transport)
        self.wrapped = copy.copy(self.wrapped)  # with the same nodes and connections
        self.wrapped.serializers = _Untouched()

    def perform_request(self, method: str, target: str, **rest: Any) -> TransportApiResponse:
        if rest["request_timeout"] in (DEFAULT, None):
            rest["request_timeout"] = _DEFAULT_TIMEOUT
        try:
            reply = super().perform_request(method, target, **rest)
        except TlsError as error:
            raise untrusted(_address(self), error) from None
        except ConnectionTimeout:
            raise no_answer(_address(self), rest["request_timeout"]) from None
        except TransportError:
            raise unreachable(_address(self)) from None
        reply.meta.headers.pop("warning", None)  # the client would print it, and it may quote
        return reply


def _address(transport: Any) -> str:
    return ", ".join(node.base_url for node in transport.node_pool.all())


class _PlainClient(Elasticsearch):
    @cached_property
    def transport(self) -> Any:
        return _PlainTransport(super().transport)


class _BytesClient(Elasticsearch):
    @cached_property
    def transport(self) -> Any:
        return _BytesTransport(super().transport)


def _view(client: Elasticsearch, kind: type[Elasticsearch], **options: Any) -> Elasticsearch:
    """Return a `kind` of client with the same nodes and credentials. `client` stays as it was."""
    view = client.options(**options)
    # Only `options` hands a client's credentials on, and it always keeps the client's class.
    view.__class__ = kind
    return view


class Link:
    """Sends requests through the client that `make` returns, so that all of its settings apply."""

    def __init__(self, make: Callable[[], Elasticsearch], timeout: float | None) -> None:
        self._make, self._timeout = make, timeout
        self._open()

    def _open(self) -> None:
        client = self._make()
        self.client = _view(client, _PlainClient)
        self.address = _address(client.transport)
        self._sender = _view(
            client,
            _BytesClient,
            request_timeout=self._timeout or DEFAULT,
            max_retries=0,
            retry_on_status=(),
            ignore_status=range(300, 1_000),
        )
        self._process = os.getpid()

    def exchange(
        self, method: str, target: str, body: bytes | None, kind: str
    ) -> tuple[int, Mapping[str, str], bytes]:
        """Send one request, once. Return the status, headers and body, or raise RequestError."""
        if self._process != os.getpid():
            self._open()  # or a forked child would read its parent's replies
        headers = {"accept": JSON, "content-type": kind}
        reply = self._sender.perform_request(method, target, headers=headers, body=body)
        return reply.meta.status, reply.meta.headers, reply.body


def new_client(access: Access) -> Elasticsearch:
    """Return a client for a URL or a cloud id."""
    options: dict[str, Any] = {"connections_per_node": _CONNECTIONS}
    if authorization := access.authorization():
        options["headers"] = {"authorization": authorization}
    if access.aws_region:
        options["node_class"] = signing_node(access.aws_region)
    try:
        if access.ca_cert:
            options["ssl_context"] = _trusting(access.ca_cert)
        return Elasticsearch(access.url, cloud_id=access.cloud_id, **options)
    except FileNotFoundError:
        raise SettingsError(
            f"There is no certificate file {access.ca_cert}. Check `ca_cert=`."
        ) from None
    except (ValueError, OSError):
        raise SettingsError(
            "The connection settings cannot be used. Check the URL or the cloud id; "
            "`ca_cert=` needs an https URL and a file of PEM certificates."
        ) from None


def _trusting(ca_cert: Path) -> ssl.SSLContext:
    context = ssl.create_default_context()
    context.load_verify_locations(ca_cert)
    # Python 3.13 wants extensions that Elasticsearch left out of its authorities until 2025.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context

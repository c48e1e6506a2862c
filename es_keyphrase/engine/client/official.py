"""The official client, made to speak to Elasticsearch 8 and 9 and to OpenSearch alike."""

import copy
import ssl
from collections.abc import Mapping
from typing import Any

from elastic_transport import (
    ConnectionTimeout,
    HttpHeaders,
    JsonSerializer,
    NdjsonSerializer,
    SerializerCollection,
    TextSerializer,
    TlsError,
    Transport,
    TransportApiResponse,
    TransportError,
    Urllib3HttpNode,
)
from elasticsearch import Elasticsearch

from ...core import json_text
from .transport import JSON, NDJSON, dumps


class _Json(JsonSerializer):
    def json_dumps(self, data: Any) -> bytes:
        return dumps(data)

    def json_loads(self, data: bytes) -> Any:
        return json_text.loads(data)


class _Ndjson(_Json, NdjsonSerializer):
    pass


class _Untouched(SerializerCollection):
    def dumps(self, data: Any, mimetype: str | None = None) -> Any:
        return data

    def loads(self, data: bytes, mimetype: str | None = None) -> Any:
        return data


class _QuietNode(Urllib3HttpNode):
    """A node that keeps request and reply bodies, which hold records, out of debug logs."""

    def _log_request(self, *args: Any, **kwargs: Any) -> None:
        pass


class _PlainTransport:
    """Sends plain media types, which every server accepts, over another transport's nodes."""

    def __init__(self, transport: Transport, serializers: SerializerCollection) -> None:
        self._inner: Transport = copy.copy(getattr(transport, "_inner", transport))
        self._inner.serializers = serializers

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inner, name)

    def perform_request(
        self, method: str, target: str, *, headers: Mapping[str, str], **rest: Any
    ) -> TransportApiResponse:
        plain = HttpHeaders(headers)
        for name in ("accept", "content-type"):
            if "vnd.elasticsearch+" in (plain.get(name) or ""):
                plain[name] = NDJSON if "x-ndjson" in plain[name] else JSON
        reply = self._inner.perform_request(method, target, headers=plain, **rest)
        reply.meta.headers["x-elastic-product"] = "Elasticsearch"
        return reply


def portable(client: Elasticsearch) -> Elasticsearch:
    """Return a view of the client, with its connections and credentials, for any server."""
    view = client.options()
    kinds = SerializerCollection({JSON: _Json(), NDJSON: _Ndjson(), "text/*": TextSerializer()})
    view._transport = _PlainTransport(client.transport, kinds)  # type: ignore[assignment]
    return view


def new_client(authorization: str | None, ca_cert: str | None, **place: Any) -> Elasticsearch:
    """Return a client for `hosts` or a `cloud_id`. May raise ValueError."""
    options: dict[str, Any] = {"ca_certs": ca_cert} if ca_cert else {}
    if authorization:
        options["headers"] = {"authorization": authorization}
    return portable(Elasticsearch(node_class=_QuietNode, **place, **options))


class OfficialTransport:
    """Carries requests over a client's nodes, so that all of its settings apply."""

    def __init__(self, client: Any) -> None:
        self.client = portable(client)
        own = client._request_timeout
        self.timeout = own if isinstance(own, int | float) else None
        self._bytes = _PlainTransport(client.transport, _Untouched())

    @property
    def address(self) -> str:
        return ", ".join(node.base_url for node in self.client.transport.node_pool.all())

    def exchange(
        self, method: str, target: str, body: bytes | None, kind: str, timeout: float
    ) -> tuple[int, bytes]:
        try:
            meta, reply = self._bytes.perform_request(
                method,
                target,
                headers={**self.client._headers, "accept": JSON, "content-type": kind},
                body=body,
                request_timeout=timeout,
                max_retries=0,
                retry_on_status=(),
            )
        except TlsError:
            raise ssl.SSLError from None
        except ConnectionTimeout:
            raise TimeoutError from None
        except TransportError:
            raise ConnectionError from None
        return meta.status, reply

    def close(self) -> None:
        self.client.close()

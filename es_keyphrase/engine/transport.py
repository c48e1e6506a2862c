"""Makes the official client speak to Elasticsearch 8 and 9 and to OpenSearch alike."""

import copy
from collections.abc import Mapping
from typing import Any

from elastic_transport import (
    HttpHeaders,
    JsonSerializer,
    NdjsonSerializer,
    SerializerCollection,
    TextSerializer,
    Transport,
    TransportApiResponse,
    Urllib3HttpNode,
)
from elasticsearch import Elasticsearch

from .. import json_text
from . import verbatim

JSON = "application/json"
NDJSON = "application/x-ndjson"
_FOR_OTHER_TYPES = JsonSerializer().default


def dumps(value: Any) -> bytes:
    """Write JSON, with the official client's forms for dates, decimals and the like."""
    return json_text.dumps(value, _FOR_OTHER_TYPES)


class _Json(JsonSerializer):
    def json_dumps(self, data: Any) -> bytes:
        return dumps(data)

    def json_loads(self, data: bytes) -> Any:
        return json_text.loads(data)


class _VerbatimJson(_Json):
    def json_loads(self, data: bytes) -> Any:
        return verbatim.loads(data)


class _Ndjson(_Json, NdjsonSerializer):
    def dumps(self, data: Any) -> bytes:
        return data if isinstance(data, bytes) else NdjsonSerializer.dumps(self, data)


class QuietNode(Urllib3HttpNode):
    """A node that keeps request and reply bodies, which hold records, out of debug logs."""

    def _log_request(self, *args: Any, **kwargs: Any) -> None:
        pass


class _PlainTransport:
    """Sends plain media types, which every server accepts, over another transport's nodes."""

    def __init__(self, transport: Transport, json: JsonSerializer) -> None:
        self._inner: Transport = copy.copy(getattr(transport, "_inner", transport))
        self._inner.serializers = SerializerCollection(
            {JSON: json, NDJSON: _Ndjson(), "text/*": TextSerializer()}
        )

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


def portable(client: Elasticsearch, *, keep_digits: bool = False) -> Elasticsearch:
    """Return a view of the client, with its connections and credentials, for any server."""
    view = client.options()
    json = _VerbatimJson() if keep_digits else _Json()
    view._transport = _PlainTransport(client.transport, json)  # type: ignore[assignment]
    return view

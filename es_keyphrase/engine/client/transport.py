"""What carries a request to the cluster, and how its body is written."""

from typing import TYPE_CHECKING, Any, Protocol

from ...core import json_text

if TYPE_CHECKING:
    from elasticsearch import Elasticsearch

JSON = "application/json"
NDJSON = "application/x-ndjson"


class Transport(Protocol):
    """Safe to share between threads."""

    @property
    def client(self) -> "Elasticsearch":
        """An official client with the same address and credentials, for any server."""

    @property
    def address(self) -> str:
        """The nodes' URLs, with no credentials."""

    def exchange(
        self, method: str, target: str, body: bytes | None, kind: str, timeout: float
    ) -> tuple[int, bytes]:
        """Send one request, once. Return the reply's status and body, or raise OSError."""

    def close(self) -> None: ...


def dumps(value: Any) -> bytes:
    """Write JSON, with the official client's forms for dates, decimals and the like."""
    return json_text.dumps(value, _as_the_client_writes)


def _as_the_client_writes(value: Any) -> Any:
    from elastic_transport import JsonSerializer, SerializationError

    try:
        return JsonSerializer().default(value)
    except SerializationError:  # its message quotes the value
        raise TypeError(f"{type(value).__name__} is not a JSON value") from None

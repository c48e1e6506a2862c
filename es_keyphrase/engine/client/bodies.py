"""How the body of a request is written."""

from typing import Any

from ...core import json_text

JSON = "application/json"
NDJSON = "application/x-ndjson"


def request_json(value: Any) -> bytes:
    """Write JSON, with the official client's forms for dates, decimals and the like."""
    return json_text.dumps(value, _as_the_client_writes)


def _as_the_client_writes(value: Any) -> Any:
    from elastic_transport import JsonSerializer, SerializationError

    try:
        return JsonSerializer().default(value)
    except SerializationError:  # its message quotes the value
        raise TypeError(f"{type(value).__name__} is not a JSON value") from None

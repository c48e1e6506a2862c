"""JSON in and out, also for the lone surrogates and long integers that orjson refuses."""

import json
from collections.abc import Callable
from typing import Any

import orjson


def dumps(value: Any, default: Callable[[Any], Any] | None = None) -> bytes:
    try:
        return orjson.dumps(value, default, orjson.OPT_SERIALIZE_NUMPY)
    except TypeError:
        return json.dumps(value, default=default, separators=(",", ":")).encode()


def loads(data: bytes | str) -> Any:
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        return json.loads(data)

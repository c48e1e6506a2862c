"""JSON whose numbers keep their spelling, for documents that we pass on and must not alter."""

import json
from typing import Any

import orjson

from ...core import json_text


class _Spelled(float):
    """A number that a double would write otherwise, such as 1.10 or one of 19 digits."""

    text: str


def _number(text: str) -> float:
    if repr(number := float(text)) == text:
        return number
    spelled = _Spelled(number)
    spelled.text = text
    return spelled


def loads(data: bytes | str) -> Any:
    return json.loads(data, parse_float=_number)


def dumps(value: Any) -> bytes:
    """Write what `loads` read."""
    try:
        return orjson.dumps(value, lambda number: orjson.Fragment(number.text))
    except TypeError:  # a long integer or a lone surrogate is somewhere inside
        if isinstance(value, dict):
            return b"{%b}" % b",".join(dumps(k) + b":" + dumps(v) for k, v in value.items())
        if isinstance(value, list):
            return b"[%b]" % b",".join(map(dumps, value))
        return json_text.dumps(value)

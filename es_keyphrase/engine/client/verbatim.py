"""JSON whose numbers keep their spelling, for documents that we pass on and must not alter."""

import json
from typing import Any

import orjson

from ...core import json_text


class Spelled(float):
    """A number that a double would write otherwise, such as 1.10 or one of 19 digits."""

    text: str


def _number(text: str) -> float:
    if repr(number := float(text)) == text:
        return number
    spelled = Spelled(number)
    spelled.text = text
    return spelled


def read(data: bytes | str) -> Any:
    return json.loads(data, parse_float=_number)


def write(value: Any) -> bytes:
    """Write what `read` returned."""
    try:
        return orjson.dumps(value, lambda number: orjson.Fragment(number.text))
    except TypeError:  # a long integer or a lone surrogate is somewhere inside
        if isinstance(value, dict):
            return b"{%b}" % b",".join(write(k) + b":" + write(v) for k, v in value.items())
        if isinstance(value, list):
            return b"[%b]" % b",".join(map(write, value))
        return json_text.dumps(value)

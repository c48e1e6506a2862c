"""Ids: a stable one for a record that has none, and noticing one that is used twice."""

from collections.abc import Mapping
from hashlib import blake2b
from typing import Any

import orjson

from .tables import Cells

_CANONICAL = orjson.OPT_SORT_KEYS | orjson.OPT_NON_STR_KEYS | orjson.OPT_SERIALIZE_NUMPY


def digest(data: bytes, size: int) -> str:
    return blake2b(data, digest_size=size).hexdigest()


class Ids:
    """The ids met so far, in about 8 bytes each, where a set of them would take 100."""

    def __init__(self) -> None:
        self._buckets = [b""] * (1 << 14)
        self._copies: dict[str, int] = {}

    def is_new(self, id: str) -> bool:
        """Note an id, and say whether this is the first time."""
        number = hash(id)
        mark, place = number.to_bytes(8, signed=True), number & 0x3FFF
        if mark in self._buckets[place]:
            return False
        self._buckets[place] += mark
        return True

    def make(self, source: Mapping[str, Any]) -> str:
        """Return an id that depends on the content alone. Copies of a record are numbered."""
        if isinstance(source, Cells):
            source = {name: cell for name, cell in source.items() if cell is not None}
        try:
            content = orjson.dumps(source, default=str, option=_CANONICAL)
        except orjson.JSONEncodeError:  # the caller's own dicts may hold anything
            content = ascii(source).encode()
        id = digest(content, 10)
        if self.is_new(id):
            return id
        self._copies[id] = copy = self._copies.get(id, 1) + 1
        return f"{id}-{copy}"

"""The names and encodings of our fields. docs/fields.md describes them."""

import math
import re
import zlib
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import pairwise
from typing import Any

import numpy as np
import orjson

from ...core.errors import SettingsError
from ...core.kernel import inline, kernel
from ...core.resources import mapping_text
from ...core.sparse import Floats, Ints, Sparse
from ...text.records import Record

DEFAULT_NAME = "keyphrase"
FORMAT = 1
SLOTS = ("a", "b")

STEM_MARKER = "_"
"""Starts each stored stem, id and group, so that a query over all fields never matches one."""

SCALE = 4_096
"""A stored vector is a unit vector times this, in whole numbers, which are short as JSON."""

_DIGITS = np.frombuffer(b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", np.uint8)
_BASE = len(_DIGITS)
_NAME_BYTES = 6
_FEATURE_BYTES = len('"":9984,') + _NAME_BYTES


@dataclass(frozen=True)
class Layout:
    """The full names of the fields under our one object."""

    name: str = DEFAULT_NAME

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,63}", self.name):
            raise SettingsError(
                f"{self.name!r} cannot name the object that holds the key-phrase fields. "
                "Start with a letter, then use letters, digits, '_' and '-'."
            )

    def field(self, name: str) -> str:
        return f"{self.name}.{name}"

    @cached_property
    def stems(self) -> str:
        return self.field("stems")

    @cached_property
    def phrases(self) -> str:
        return self.field("phrases")

    @cached_property
    def keywords(self) -> str:
        return self.field("keywords")

    @cached_property
    def predicted(self) -> str:
        return self.field("predicted")

    @cached_property
    def id(self) -> str:
        """The record's `_id` in the source index, as `stored_id` spells it, with doc values."""
        return self.field("id")

    @cached_property
    def group(self) -> str:
        """What `stored_group` gives, as doc values, if the model has a group field."""
        return self.field("group")

    @cached_property
    def labels(self) -> str:
        """The record's own labels, as a keyword with doc values."""
        return self.field("labels")

    def vector(self, slot: str) -> str:
        return self.field(f"{slot}.vector")

    def norm(self, slot: str) -> str:
        """The length of the stored vector, near SCALE; missing where the vector is empty."""
        return self.field(f"{slot}.norm")

    def version(self, slot: str) -> str:
        return self.field(f"{slot}.model")

    def mapping(self) -> dict[str, Any]:
        """The body of the put-mapping request."""
        fields = orjson.loads(mapping_text("fields.json"))["properties"][DEFAULT_NAME]
        return {"properties": {self.name: fields}}


def stored_id(id: str) -> str:
    return STEM_MARKER + id


def record_id(stored: str) -> str:
    return stored[len(STEM_MARKER) :]


def stored_group(record: Record) -> str:
    """A digest that the records of one group share. A record without a group is its own."""
    key = f"group {record.group}" if record.group else f"record {record.id}"
    return STEM_MARKER + sha256(key.encode(errors="surrogatepass")).hexdigest()[:12]


def other_slot(slot: str) -> str:
    return SLOTS[slot == SLOTS[0]]


def _tag(version: str) -> int:
    return zlib.crc32(version.encode())


@inline
def _write_name(text: Ints, at: int, tag: int, id: int) -> int:
    """Spell a feature's name: a digit and a letter for the model, then the id in base 62.

    The id takes three places, or four if it needs them. Return where the name ends.
    """
    text[at], text[at + 1] = _DIGITS[tag % 10], _DIGITS[10 + tag // 10 % 52]
    end = at + _NAME_BYTES - int(id < _BASE**3)
    for place in range(end - 1, at + 1, -1):
        text[place] = _DIGITS[id % _BASE]
        id //= _BASE
    return end


@kernel
def _names(ids: Ints, tag: int) -> Ints:
    text = np.empty(len(ids) * (_NAME_BYTES + 1), np.uint8)
    at = 0
    for id in ids:
        at = _write_name(text, at, tag, int(id)) + 1
        text[at - 1] = 32
    return text[:at]


def feature_names(version: str, ids: Ints) -> list[str]:
    """Name phrases' features. Names hold no dot, and differ from one model to the next."""
    return _names(ids, _tag(version)).tobytes().decode().split()


def stored_values(values: Floats) -> Ints:
    """Scale weights to whole numbers of 9 significant bits, which `rank_features` keeps exactly."""
    fraction, exponent = np.frexp(values * SCALE)
    rounded: Floats = np.rint(np.ldexp(np.rint(fraction * 512), exponent - 9))
    return np.clip(rounded, 0, 9_984).astype(np.int32)


def encode_vectors(version: str, vectors: Sparse) -> tuple[list[bytes], list[float]]:
    """Return each row's features as the inside of a JSON object, and each row's norm."""
    text, ptr, norms = _features(
        vectors.ids, stored_values(vectors.values), vectors.ptr, _tag(version)
    )
    # A whole norm would match a number typed into a query over all fields.
    norms[(norms > 0) & (np.abs(norms - np.rint(norms)) < 0.0005)] += 0.001
    joined = text.tobytes()
    return [joined[a:b][:-1] for a, b in pairwise(ptr.tolist())], norms.round(4).tolist()


@kernel
def _features(ids: Ints, values: Ints, ptr: Ints, tag: int) -> tuple[Ints, Ints, Floats]:
    """Write `"name":value,` for each value above 0. Return the rows' boundaries and norms too."""
    text = np.empty(len(ids) * _FEATURE_BYTES, np.uint8)
    ends, norms = np.zeros(len(ptr), np.int64), np.empty(len(ptr) - 1, np.float64)
    at = 0
    for row in range(len(norms)):
        squares = 0
        for i in range(ptr[row], ptr[row + 1]):
            value = int(values[i])
            if value:
                text[at] = 34
                at = _write_name(text, at + 1, tag, int(ids[i])) + 2
                text[at - 2], text[at - 1] = 34, 58
                for place in (1_000, 100, 10, 1):
                    text[at] = 48 + value // place % 10
                    at += int(value >= place)
                text[at] = 44
                at += 1
                squares += value * value
        ends[row + 1], norms[row] = at, math.sqrt(squares)
    return text[:at], ends, norms

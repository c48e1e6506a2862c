"""The names and encodings of our fields. docs/fields.md describes them."""

import re
import zlib
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import numpy as np
import orjson

from ..errors import SettingsError
from ..resources import mapping_text
from ..sparse import Floats, Ints, Sparse, owners, pointers
from ..text.records import Record

DEFAULT_NAME = "keyphrase"
FORMAT = 1
SLOTS = ("a", "b")

STEM_MARKER = "_"
"""Starts each stored stem, id and group, so that a query over all fields never matches one."""

SCALE = 4_096
"""A stored vector is a unit vector times this, in whole numbers, which are short as JSON."""

_DIGITS = np.frombuffer(b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", np.uint8)
_ID_PLACES = len(_DIGITS) ** np.arange(3, -1, -1, dtype=np.int32)
_VALUE_PLACES = 10 ** np.arange(3, -1, -1, dtype=np.int32)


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

    @property
    def stems(self) -> str:
        return self.field("stems")

    @property
    def phrases(self) -> str:
        return self.field("phrases")

    @property
    def keywords(self) -> str:
        return self.field("keywords")

    @property
    def predicted(self) -> str:
        return self.field("predicted")

    @property
    def id(self) -> str:
        """The record's `_id` in the source index, as `stored_id` spells it, with doc values."""
        return self.field("id")

    @property
    def group(self) -> str:
        """What `stored_group` gives, as doc values, if the model has a group field."""
        return self.field("group")

    @property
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


def _name_bytes(version: str, ids: Ints) -> Ints:
    """Spell feature names, (n, 6): a digit and a letter for the model, then the id in base 62.

    A zero byte stands for an unused first place of the id.
    """
    tag = zlib.crc32(version.encode())
    names = np.empty((len(ids), 6), np.uint8)
    names[:, :2] = _DIGITS[[tag % 10, 10 + tag // 10 % 52]]
    names[:, 2:] = _DIGITS[ids[:, None] // _ID_PLACES % len(_DIGITS)]
    names[ids < _ID_PLACES[0], 2] = 0
    return names


def feature_names(version: str, ids: Ints) -> list[str]:
    """Name phrases' features. Names hold no dot, and differ from one model to the next."""
    spelled = np.full((len(ids), 7), ord(" "), np.uint8)
    spelled[:, :6] = _name_bytes(version, ids)
    text: bytes = spelled[spelled != 0].tobytes()
    return text.decode().split()


def stored_values(values: Floats) -> Ints:
    """Scale weights to whole numbers of 9 significant bits, which `rank_features` keeps exactly."""
    fraction, exponent = np.frexp(values * SCALE)
    rounded: Floats = np.rint(np.ldexp(np.rint(fraction * 512), exponent - 9))
    return np.clip(rounded, 0, 9_984).astype(np.int32)


def encode_vectors(version: str, vectors: Sparse) -> tuple[list[bytes], list[float]]:
    """Return each row's features as the inside of a JSON object, and each row's norm."""
    values = stored_values(vectors.values)
    kept = values > 0
    values, rows = values[kept], owners(vectors.ptr)[kept]
    text = np.empty((len(values), 14), np.uint8)
    text[:] = np.frombuffer(b'"TTiiii":vvvv,', np.uint8)
    text[:, 1:7] = _name_bytes(version, vectors.ids[kept])
    digits = values[:, None] // _VALUE_PLACES
    text[:, 9:13] = np.where(digits > 0, digits % 10 + ord("0"), 0)
    used = text != 0
    joined = text[used].tobytes()
    ends = pointers(np.bincount(rows, used.sum(axis=1), vectors.n_rows).astype(np.int64)).tolist()
    norms = np.sqrt(np.bincount(rows, np.square(values, dtype=np.float64), vectors.n_rows))
    # A whole norm would match a number typed into a query over all fields.
    norms[(norms > 0) & (np.abs(norms - np.rint(norms)) < 0.0005)] += 0.001
    rows_text = [joined[ends[i] : ends[i + 1]][:-1] for i in range(vectors.n_rows)]
    return rows_text, norms.round(4).tolist()

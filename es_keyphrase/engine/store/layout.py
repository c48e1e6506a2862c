"""The names of our fields, and how single values are spelled in them. See docs/fields.md."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import sha256
from typing import Any

import orjson

from ...core.errors import SettingsError
from ...core.resources import mapping_text
from ...text.records import Record

DEFAULT_NAME = "keyphrase"
FIELDS_FORMAT = 2
SLOTS = ("a", "b")

STEM_MARKER = "_"
"""Starts each stored stem, token, id, group and version.

So no typed word matches one, and no dynamic mapping takes one for a date or a number.
"""

MULTI_FIELD = "ours"
"""The name under which an adopted index holds each value a second time, mapped as we need it."""

_METADATA = {"_id", "_ignored", "_index", "_routing", "_seq_no", "_source", "_type", "_version"}
# Wider than the formats that dynamic mapping detects, which differ a little between servers.
_DATE = r"[+-]?\d{4,}(?:[-/]\d\d?){1,2}(?:[T ][\d:.,+Z -]*)?"
_DATE_LABEL = re.compile(f"{STEM_MARKER}*{_DATE}")
_DATE_OR_NUMBER = re.compile(rf"{_DATE}|[+-]?[\d.]+(?:[eE][+-]?\d+)?")


@dataclass(frozen=True)
class Layout:
    """The full names of the fields under our one object.

    `adopted` means that the cluster had guessed their types, which cannot be changed afterwards.
    Queries then name multi-fields.
    """

    name: str = DEFAULT_NAME
    format: int = FIELDS_FORMAT
    adopted: bool = False

    def __post_init__(self) -> None:
        if self.name in _METADATA or not re.fullmatch(r"_?[A-Za-z][A-Za-z0-9_-]{0,63}", self.name):
            raise SettingsError(
                f"{self.name!r} cannot name the object that holds the key-phrase fields. "
                "Start with a letter, then use letters, digits, '_' and '-'."
            )

    def field(self, name: str) -> str:
        """Return where a value stands in `_source`."""
        return f"{self.name}.{name}"

    def _queried(self, name: str) -> str:
        """Return the field that a query, a sort or an aggregation names for a value."""
        return self.field(f"{name}.{MULTI_FIELD}" if self.adopted else name)

    def _number(self, name: str) -> str:
        """Return the numeric field that the mapping copies a value to.

        A query over `*.*` would fail on a number inside our object, since a word is not one. This
        name has no dot, and its `_` keeps it out of a query over `*` too.
        """
        return f"_{self.name}_{name}"

    @cached_property
    def stems(self) -> str:
        return self._queried("stems")

    @cached_property
    def negation(self) -> str:
        """Marks at the positions of the negated stems."""
        return self._queried("negation")

    @cached_property
    def phrases(self) -> str:
        return self._queried("phrases")

    @cached_property
    def keywords(self) -> str:
        return self._queried("keywords")

    @cached_property
    def predicted(self) -> str:
        return self._queried("predicted")

    @cached_property
    def id(self) -> str:
        """The record's `_id` in the source index, as `stored_id` spells it, with doc values."""
        return self._queried("id")

    @cached_property
    def group(self) -> str:
        """What `stored_group` gives, as doc values, if the model has a group field."""
        return self._queried("group")

    @cached_property
    def labels(self) -> str:
        """The record's own labels, as `stored_label` spells them, with doc values."""
        return self._queried("labels")

    @cached_property
    def model(self) -> str:
        """The version of the model that wrote the stems, as `stored_version` spells it."""
        return self._queried("model")

    def vector(self, slot: str) -> str:
        return self._queried(f"{slot}.vector" if self.format == 1 else f"{slot}.tokens")

    def norm(self, slot: str) -> str:
        """The length of the stored vector; missing where the vector is empty."""
        return self.field(f"{slot}.norm") if self.format == 1 else self._number(f"{slot}_norm")

    def related(self, slot: str) -> str:
        """The stems that tell a record from the others."""
        return self._queried(f"{slot}.related")

    def related_norm(self, slot: str) -> str:
        return self._number(f"{slot}_related_norm")

    def version(self, slot: str) -> str:
        """The version of the model that filled a slot, as `stored_version` spells it."""
        return self._queried(f"{slot}.model")

    def stored_version(self, version: str) -> str:
        return version if self.format == 1 else STEM_MARKER + version

    def mapping(self) -> dict[str, Any]:
        """The body of the put-mapping request for an index that has none of our fields."""
        file = "fields-1.json" if self.format == 1 else "fields.json"
        text = mapping_text(file).replace(Layout()._number(""), self._number(""))
        numbers = orjson.loads(text)["properties"]
        ours = numbers.pop(DEFAULT_NAME)
        ours = _with_multi_fields(ours) if self.adopted else ours
        return {"properties": {self.name: ours, **numbers}}


def _with_multi_fields(mapping: dict[str, Any]) -> dict[str, Any]:
    if "properties" in mapping:
        members = {name: _with_multi_fields(one) for name, one in mapping["properties"].items()}
        return {**mapping, "properties": members}
    if mapping["type"] == "object" or "copy_to" in mapping:
        return mapping
    unstamped = {key: value for key, value in mapping.items() if key != "meta"}
    return {**mapping, "fields": {MULTI_FIELD: unstamped}}


def other_slot(slot: str) -> str:
    return SLOTS[slot == SLOTS[0]]


def stored_id(id: str) -> str:
    return STEM_MARKER + id


def record_id(stored: str) -> str:
    return stored.removeprefix(STEM_MARKER)


def stored_group(record: Record) -> str:
    """A digest that the records of one group share. A record without a group is its own."""
    key = f"group {record.group}" if record.group else f"record {record.id}"
    return STEM_MARKER + sha256(key.encode(errors="surrogatepass")).hexdigest()[:12]


def stored_label(label: str) -> str:
    """Mark a label that reads as a date, or an index without our mapping would expect no other."""
    return STEM_MARKER + label if _DATE_LABEL.fullmatch(label) else label


@lru_cache(4_096)  # a vote reads the same few labels from every hit
def record_label(stored: str) -> str:
    marked = stored.startswith(STEM_MARKER) and _DATE_LABEL.fullmatch(stored)
    return stored[len(STEM_MARKER) :] if marked else stored


def misread(texts: Iterable[str]) -> set[str]:
    """Return the phrases that an index without our mapping would take for dates or numbers."""
    return set(filter(_DATE_OR_NUMBER.fullmatch, texts))

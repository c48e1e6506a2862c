"""A record as the methods see it, and how it is picked out of a user's document."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from ..core import limits
from ..core.errors import InputError, LimitError, SettingsError

_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u2060\ufeff]")
_ONLY_TEXT = frozenset([str]).issuperset
_UNBRACKETED = r"(?![^()]{0,200}\))"  # nothing separates inside t(9;22)
SEPARATOR = re.compile(r"(?:[;|\n\t•]|·(?!\d))" + _UNBRACKETED)
LIST_COMMA = re.compile("," + _UNBRACKETED)
_COMMA_OUTSIDE_NUMBERS = re.compile(r"(?:(?<!\d),|,(?!\d))" + _UNBRACKETED)

NULLS = frozenset(
    (
        *("NULL", "Null", "null", "(NULL)", "(null)", "<null>", "\\N"),
        *("#N/A", "#NA", "#NULL!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#DIV/0!", "(blank)"),
        *("nan", "NaN", "NAN", "-nan", "NaT", "<NA>"),
    )
)
"""What databases, spreadsheets and data frames write in a cell that has no value."""
MISSING_MARKS = NULLS | {"NA", "N/A", "n/a", "N.A.", "n.a.", "None"}
"""Those, and the marks that may also be someone's code."""

NaMeaning = Literal["missing", "label"]
LabelCase = Literal["lower", "keep"]


@dataclass(slots=True)
class Record:
    """`texts` pairs each field's name with its text; entries of an array are named `field[i]`."""

    id: str
    texts: tuple[tuple[str, str], ...]
    labels: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    group: str | None = None

    @classmethod
    def of(cls, text: str, field: str = "text", id: str = "") -> "Record":
        """Wrap one text."""
        return cls(id, ((field, text),))

    @property
    def size(self) -> int:
        size = 0
        for _, text in self.texts:
            size += len(text)
        return size


@dataclass(frozen=True, kw_only=True)
class Fields:
    """The names of the fields that hold a record's parts. Dots reach into objects."""

    text: tuple[str, ...] = ("title", "text")
    label: str = "labels"
    keyword: str = "keywords"
    id: str = "id"
    group: str | None = None
    na: NaMeaning | None = None  # None until the user says what MISSING_MARKS mean as labels
    label_case: LabelCase | None = None

    def __post_init__(self) -> None:
        if not self.text or not all(isinstance(name, str) and name for name in self.names):
            raise SettingsError("A field name is empty. Name each field, as in `text_fields=body`.")
        if self.label in self.text:
            raise SettingsError(
                f"{self.label!r} is both a text field and the label field, so the model would "
                "read its own answers. Leave it out of `text_fields=`."
            )

    @property
    def names(self) -> tuple[str, ...]:
        """Every field that is read."""
        group = () if self.group is None else (self.group,)
        return (*self.text, self.label, self.keyword, self.id, *group)

    def record(self, source: Mapping[str, Any], id: str | None = None) -> Record:
        """Pick a Record out of a document. With no `id` given or found, its id is empty."""
        texts: list[tuple[str, str]] = []
        size = 0
        for name in self.text:
            found = strings(source, name)
            if len(found) == 1:
                texts.append((name, found[0]))
                size += len(found[0])
            elif found:
                texts += [(f"{name}[{i}]", text) for i, text in enumerate(found)]
                size += sum(map(len, found))
        if size > limits.RECORD_CHARACTERS:
            raise LimitError(
                f"The record has {size:,} characters of text, past the limit of "
                f"{limits.RECORD_CHARACTERS:,}. Split it into several records."
            )
        if id is None:
            ids = strings(source, self.id, "id_field")
            if len(ids) > 1:
                raise InputError(f"{self.id!r} holds several ids. Name another `id_field=`.")
            id = ids[0] if ids else ""
        labels = _tidy(strings(source, self.label, "label_field"))
        if self.na == "missing":
            labels = tuple(label for label in labels if label not in MISSING_MARKS)
        if self.label_case == "lower":
            labels = tuple(dict.fromkeys(map(caseless, labels)))
        if labels and max(map(len, labels)) > limits.LABEL_CHARACTERS:
            raise LimitError(
                f"A label in {self.label!r} is longer than {limits.LABEL_CHARACTERS:,} "
                "characters. Check that `label_field=` names the field of labels."
            )
        keywords = strings(source, self.keyword, "keyword_field")
        if len(keywords) == 1 and not _in_list(source, self.keyword):
            keywords = split_list(keywords[0], _COMMA_OUTSIDE_NUMBERS)
        group = _tidy(strings(source, self.group, "group_field")) if self.group else ()
        return Record(id, tuple(texts), labels, _tidy(keywords), group[0] if group else None)


def strings(source: Mapping[str, Any], name: str, option: str = "") -> list[str]:
    """Return a field's values as text, through objects, arrays and keys that hold dots.

    With the `option` that names the field, an object is refused as a value.
    """
    if "." not in name:
        value = source.get(name)
        if value is None:
            return []
        if type(value) is str:
            return [value]
        if type(value) is list and _ONLY_TEXT(map(type, value)):
            return value
    found: list[str] = []
    try:
        _collect(source, name, found, 0, not option)
    except _ObjectError as error:
        known = (key for key in ("code", "id", "label", "name", "value") if key in error.args[0])
        raise InputError(
            f"{name!r} holds an object, not text. Name the part of it to read, as in "
            f"`{option}={name}.{next(known, 'KEY')}`."
        ) from None
    return found


class _ObjectError(Exception):
    """An object, the argument, stands where plain values are wanted."""


def _collect(value: Any, path: str, found: list[str], depth: int, objects: bool) -> None:
    if depth > limits.NESTING:
        raise LimitError(
            f"A field is nested more than {limits.NESTING} levels deep. Flatten the record."
        )
    if isinstance(value, str):
        if not path:
            found.append(value)
    elif isinstance(value, list | tuple):
        for item in value:
            _collect(item, path, found, depth + 1, objects)
    elif isinstance(value, Mapping):
        if not path and isinstance(made := value.get("inference"), Mapping) and "chunks" in made:
            # Elasticsearch 8.15 to 8.17 store a semantic_text field with its embeddings.
            return _collect(value.get("text"), "", found, depth + 1, objects)
        if value and not path and not objects:
            raise _ObjectError(value)
        for key, item in value.items():
            if not path or path == key:
                _collect(item, "", found, depth + 1, objects)
            elif path.startswith(f"{key}."):
                _collect(item, path[len(key) + 1 :], found, depth + 1, objects)
    elif not path and value is not None and value == value:  # NaN is a data frame's empty cell
        found.append(str(value).lower() if isinstance(value, bool) else str(value))


def _tidy(values: list[str]) -> tuple[str, ...]:
    if not values:
        return ()
    if len(values) == 1:
        return (value,) if (value := tidy(values[0])) else ()
    clean = str.strip if "".join(values).isascii() else tidy
    return tuple(dict.fromkeys(filter(None, map(clean, values))))


def tidy(label: str) -> str:
    """Drop from a label the differences that nobody can see."""
    if not label.isascii():
        label = unicodedata.normalize("NFC", _INVISIBLE.sub("", label).replace("\xa0", " "))
    return label.strip()


def caseless(label: str) -> str:
    return " ".join(label.lower().split())


def _in_list(value: Any, path: str) -> bool:
    """Say whether a field's values are entries of an array."""
    if not isinstance(value, Mapping):
        return isinstance(value, list | tuple)
    if path in value:
        return isinstance(value[path], list | tuple)
    return any(
        _in_list(item, path.removeprefix(f"{key}."))
        for key, item in value.items()
        if path.startswith(f"{key}.")
    )


def split_list(text: str, comma: re.Pattern[str] | None) -> list[str]:
    """Part labels or keywords. A `comma` separates only where nothing stronger does."""
    parts = SEPARATOR.split(text)
    return comma.split(text) if comma and len(parts) == 1 else parts

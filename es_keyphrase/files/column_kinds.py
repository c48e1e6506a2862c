"""Which fields of the input hold numbers or dates, though they are written as text."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any, Literal

import orjson

from ..text.records import MISSING_MARKS
from .tables import Cells

Kind = Literal["number", "date", "local", "text"]
"""`local` is a number or date in a country's own style, such as 1,234, $5 or 01/02/2024."""

# A leading zero or plus, or 16 digits with no point, mark a code; so does the exponent of 1E5.
_NUMBER = re.compile(
    r"-?(?:0|[1-9][0-9]{0,14})|-?(?:0|[1-9][0-9]*)?\.[0-9]+(?:[eE][-+]?[0-9]{1,2})?"
)
_SMALL_NUMBER = re.compile(r"-?[1-9][eE][-+][0-9]{1,2}")
_DATE = re.compile(
    r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[-+]\d\d:?\d\d)?)?"
    r"|\d{4}/\d\d/\d\d(?: \d\d:\d\d(?::\d\d)?)?"
)
_LOCAL = re.compile(
    r"-?\d[\d.]*,[\d,.]*\d|\d{1,2}[-/.]\d{1,2}[-/.](?:\d\d|\d{4})(?: [\d: APM]+)?"
    r"|-?[$€£] ?\d[\d,.]*|-?\d[\d,.]* ?[$€£%]"
)
_BOUND = re.compile(r"[<>≤≥~]=? ?-?[\d.]+|[\d.]+\+")  # an age such as >89, a result such as <0.1
_DIGIT = re.compile(r"\d")
_MOST_WORDS_AHEAD = 1_000
_NO_VALUE = MISSING_MARKS | {"", "-", "?"}
_MOST_FIELDS = 1_000  # as many as an index maps


class ColumnKinds:
    """Looks at every value, since one code on the last line makes a column text."""

    def __init__(self, skipped: Collection[str]) -> None:
        self._kinds: dict[str, Kind] = dict.fromkeys(skipped, "text")
        self._respelled: set[str] = set()
        # Values such as "unknown" or ">89", less all others. A few leave a column typed.
        self._words_ahead: Counter[str] = Counter()
        self.from_text: set[str] = set()  # the fields whose kind no cluster would see by itself
        self.inexact: set[str] = set()  # those with a bound such as >89, or a day that never was

    def see(self, source: Mapping[str, Any], prefix: str = "") -> None:
        untyped = isinstance(source, Cells)
        for key, value in source.items():
            name = f"{prefix}{key}"
            if self._kinds.get(name) != "text":
                self._see_value(name, value, untyped)

    def _see_value(self, name: str, value: Any, untyped: bool) -> None:
        if isinstance(value, Mapping):
            self.see(value, f"{name}.")
        elif isinstance(value, list | tuple):
            for item in value:
                self._see_value(name, item, untyped)
        elif kind := self._kind_of(name, value, untyped):
            self._words_ahead[name] -= 1
            known = self._kinds.get(name, kind)
            if kind != known:
                kind = "local" if {kind, known} == {"local", "number"} else "text"
            if name in self._kinds or len(self._kinds) < _MOST_FIELDS:
                self._kinds[name] = kind
                if isinstance(value, str) or kind == "date":
                    self.from_text.add(name)

    def _kind_of(self, name: str, value: Any, untyped: bool) -> Kind | None:
        if not isinstance(value, str):
            if isinstance(value, float | orjson.Fragment) or type(value) is int:
                return "number" if not isinstance(value, int) or abs(value) < 1e15 else "text"
            return None if value is None else "date" if hasattr(value, "year") else "text"
        if value in _NO_VALUE:
            return None
        if len(value) > 40:
            return "text"
        if is_inexact := _is_inexact(value):
            self.inexact.add(name)
        if is_inexact or not _DIGIT.search(value):
            self._words_ahead[name] += 1
            return "text" if self._words_ahead[name] > _MOST_WORDS_AHEAD else None
        if untyped and (_NUMBER.fullmatch(value) or _SMALL_NUMBER.fullmatch(value)):
            if str(as_number(value)) != value:
                self._respelled.add(name)
            return "number"
        if _DATE.fullmatch(value):
            return "date"
        return "local" if untyped and _LOCAL.fullmatch(value) else "text"

    def of_kind(self, kind: Kind) -> list[str]:
        return [
            it for it, found in self._kinds.items() if found == kind and self._words_ahead[it] < 0
        ]

    @property
    def plain_numbers(self) -> list[str]:
        """The columns that lose nothing as JSON numbers, unlike 1.10, which may be a code."""
        return [name for name in self.of_kind("number") if name not in self._respelled]


def as_number(cell: str) -> int | float | str:
    """Return the number in a cell of a column of numbers; a word such as NA stays as it is."""
    if not _DIGIT.search(cell) or _is_inexact(cell):
        return cell
    return int(cell) if cell.lstrip("-").isdigit() else float(cell)


def _is_inexact(text: str) -> bool:
    if not _DATE.fullmatch(text):
        return bool(_BOUND.fullmatch(text))
    try:
        datetime.fromisoformat(text.replace("/", "-"))
    except ValueError:
        return True
    return False

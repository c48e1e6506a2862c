"""What a spreadsheet makes of a code that it takes for a number or a date, and the way back."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from decimal import Decimal

_NUMBER = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d{1,3})?")
_DATE = re.compile(r"(?:\d{1,4}|[^\W\d_]{3,9})(?:(?:[-/.: T]+|(?<=\D))(?:\d{1,4}|[^\W\d_]{2,9}))+")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_KEPT_DIGITS = 15  # of a number, in Excel
_LONGEST_DATE = 30
_LONGEST_PADDED = 20


def _number(text: str) -> Decimal | None:
    return Decimal(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _date_parts(text: str) -> tuple[Counter[int], int] | None:
    """Return the numbers of what may be a date or a time, and how many other words it has.

    A year counts by its last two digits and an English month by its number. Zeros are left out.
    """
    if len(text) > _LONGEST_DATE or not _DATE.fullmatch(text):
        return None
    words = [word[:3] for word in re.findall(r"[^\W\d_]{3,}", text.lower())]
    numbers = [int(digits) % 100 for digits in re.findall(r"\d+", text)]
    months = [_MONTHS.index(word) + 1 for word in words if word in _MONTHS]
    if not numbers or len(numbers) + len(words) < 2 or len(words) > 1:
        return None
    return Counter(filter(None, numbers + months)), len(words) - len(months)


def may_become(code: str, cell: str) -> bool:
    """Whether a spreadsheet may save a code as this cell."""
    if code.casefold() == cell.casefold():
        return True
    number, shown = _number(code), _number(cell)
    if number is not None and shown is not None:
        # A long number loses its last digits, and most of them if it is shown as 1.23457E+17.
        cut = "e" in cell.lower() or len(shown.as_tuple().digits) > _KEPT_DIGITS
        digits = min(len(shown.as_tuple().digits), _KEPT_DIGITS)
        return number == shown or (cut and abs(number - shown) < abs(shown).scaleb(1 - digits))
    date, saved = _date_parts(code), _date_parts(cell)
    if date is None or saved is None or date[1]:
        return False
    # A spreadsheet adds the year or the day, and may name the month in its own language.
    lost, added = date[0] - saved[0], saved[0] - date[0]
    return lost.total() <= saved[1] and max(lost, default=0) <= 12 and added.total() <= 1


def padded_forms(cell: str) -> list[str]:
    """List the codes that become this whole number by losing their leading zeros."""
    is_whole = cell.isascii() and cell.isdecimal()
    return [cell.zfill(width) for width in range(len(cell) + 1, _LONGEST_PADDED + 1) if is_whole]


class Codes:
    """A set of codes, and which of them a cell may once have been."""

    def __init__(self, codes: Iterable[str]) -> None:
        self._alike: defaultdict[object, list[str]] = defaultdict(list)
        for code in sorted(codes):
            self._alike[_converted(code)].append(code)
        self._convertible = [
            code for key, own in self._alike.items() if not isinstance(key, str) for code in own
        ]

    def behind(self, cell: str) -> list[str]:
        """List the codes that may have become a cell."""
        key = _converted(cell)
        if isinstance(key, str):
            return self._alike.get(key, [])
        return [code for code in self._convertible if may_become(code, cell)]

    def has_twin(self, code: str) -> bool:
        """Whether a spreadsheet makes the same of this code and of another, as of 155 and 155.0."""
        key = _converted(code)
        return not isinstance(key, str) and any(it != code for it in self._alike.get(key, ()))


def _converted(code: str) -> object:
    """Return what is left of a code in a spreadsheet: a number, the parts of a date, or text."""
    if (number := _number(code)) is not None:
        return number
    date = _date_parts(code)
    return tuple(sorted(date[0].elements())) if date else code.casefold()

"""The numbers of a stored record that a plain update would change.

To apply an update, the cluster parses `_source` and writes it out again. Every number with a
fraction passes through a Java double: 12345678901234567.89 is rounded, and 1.10 becomes 1.1, which
in a keyword field is another term. Whole numbers of any length pass unchanged.
"""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from ..client.verbatim import Spelled

_PLAIN_FROM, _PLAIN_BELOW = 1e-3, 1e7  # outside this range, Java writes a double with an exponent


class Number(NamedTuple):
    """The keys and array positions that lead to a number, and the number as it is stored."""

    path: tuple[str | int, ...]
    text: str

    @property
    def needs_more_than_a_double(self) -> bool:
        return Decimal(self.text) != Decimal(repr(float(self.text)))


def at_risk(fields: Mapping[str, Any]) -> list[Number]:
    """List the numbers to put back after an update, in fields that `verbatim.read` parsed.

    One with an exponent is listed only if its value would change: Java spells those its own way.
    """
    return [
        number
        for number in _respelled(fields, ())
        if "e" not in number.text.lower() or number.needs_more_than_a_double
    ]


def _respelled(parent: Any, path: tuple[str | int, ...]) -> Iterator[Number]:
    for step, value in parent.items() if isinstance(parent, dict) else enumerate(parent):
        if isinstance(value, dict | list):
            yield from _respelled(value, (*path, step))
        elif isinstance(value, Spelled):
            yield Number((*path, step), value.text)
        elif isinstance(value, float) and value and not _PLAIN_FROM <= abs(value) < _PLAIN_BELOW:
            yield Number((*path, step), repr(value))

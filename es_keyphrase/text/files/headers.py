"""Finding a table's header, and the names that people give their columns."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

Row = tuple[int, list[str]]
"""A row's line number and cells."""

Fit = tuple[int, int, int]
NO_FIT: Fit = (0, 0, 0)
HEAD_ROWS = 50


@lru_cache(maxsize=1_024)
def folded(name: str) -> str:
    """Return the form in which `Patient ID`, `patient_id` and `patient-id` are equal."""
    words = re.split(r"[\s_\-\ufeff]+", unicodedata.normalize("NFKC", name).casefold())
    return " ".join(filter(None, words))


def find_header(head: Iterable[Row], columns: Sequence[str]) -> tuple[Fit, int]:
    """Return how well the likeliest header fits, and its line; NO_FIT when no row names a column.

    A title such as `Title,Export of May` names a column too, so the header is the first row that
    names the most, then fills the most cells, then names a column later in `columns`.
    """
    ranks = {folded(name): rank for rank, name in enumerate(columns)}
    best = NO_FIT, 0
    for line, cells in head:
        names = {folded(cell) for cell in cells if 0 < len(cell) < 1_000}
        if found := [ranks[name] for name in names if name in ranks]:
            fit = len(found), len(names), max(found)
            if fit > best[0]:
                best = fit, line
    return best


def listed(names: Iterable[str]) -> str:
    """Quote field names for a message, leaving out any that may be a record's text instead."""
    names = list(names)
    shown = [repr(name) for name in names if len(name) <= 40 and len(name.split()) <= 4][:30]
    rest = len(names) - len(shown)
    return ", ".join([*shown, f"{rest} not shown"] if rest else shown) or "none"

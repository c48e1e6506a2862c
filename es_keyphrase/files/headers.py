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
_COLUMN_WORD = re.compile(
    r"(abstract|body|category|categories|class|code|comment|content|date|desc|description"
    r"|diagnosis|doc|document|full|group|icd|id|key|keyword|label|letter|long|message|name|note"
    r"|number|patient|record|report|review|sentence|short|subject|summary|tag|target|term|text"
    r"|title|topic|type|κείμενο|κωδικόσ|περιγραφή|διάγνωση)s?\d{0,2}|9|10|11|cm"
)


@lru_cache(maxsize=1_024)
def folded(name: str) -> str:
    """Return the form in which `Patient ID`, `patient_id` and `patient-id` are equal."""
    words = re.split(r"[\s_\-\ufeff]+", unicodedata.normalize("NFKC", name).casefold())
    return " ".join(filter(None, words))


def is_column_name(cell: str) -> bool:
    """Say whether a cell is made only of words that name columns, so is nobody's data."""
    words = folded(cell).split() if len(cell) <= 40 else []
    return bool(words) and words[0][0].isalpha() and all(map(_COLUMN_WORD.fullmatch, words))


def find_header(head: Iterable[Row], columns: Sequence[str]) -> tuple[Fit, int]:
    """Return how well the likeliest header fits, and its line; NO_FIT when no row names a column.

    A title such as `Title,Export of May` names a column too, so the header is the first row that
    names the most, then fills the most cells, then names a column later in `columns`.

    A record may hold one such name by chance. So a row with one is no header, and the answer is
    NO_FIT, if a row above it is as wide or names a column too.
    """
    ranks = {folded(name): rank for rank, name in enumerate(columns)}
    best = NO_FIT, 0
    widest, doubtful = 0, False
    for line, cells in head:
        names = {folded(cell) for cell in cells if 0 < len(cell) < 1_000}
        width = sum(1 for cell in cells if cell.strip())
        if found := [ranks[name] for name in names if name in ranks]:
            fit = len(found), len(names), max(found)
            if fit > best[0]:
                doubtful = len(found) == 1 and (widest >= width or best[0] != NO_FIT)
                best = fit, line
        widest = max(widest, width)
    return (NO_FIT, 0) if doubtful else best


def quoted_names(names: Iterable[str], sure: bool = True) -> str:
    """Quote field names for a message, leaving out any that may be a record's text instead.

    Unless it is `sure` that they are names, only the usual names of columns are shown.
    """
    names = list(names)
    short = [name for name in names if len(name) <= 40 and len(name.split()) <= 4]
    shown = [repr(name) for name in short if sure or is_column_name(name)][:30]
    rest = len(names) - len(shown)
    return ", ".join([*shown, f"{rest} not shown"] if rest else shown) or "none"

"""Several labels, or keywords, in one cell of a table."""

import ast
import logging
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress

from ..text.records import LIST_COMMA, SEPARATOR, split_list

_CODE = re.compile(r"\S*\d\S*")
_DECIMAL_COMMA = re.compile(r"[A-Za-z]?\d+,\d")
_LONGEST_LIST = 100_000
_QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+' """.strip()
_BARE = r"""(?:\([^()]*+\)|[^\s,;|\[\]{}'"])(?:\([^()]*+\)|[^,;|\[\]{}"])*+"""
_ITEM = re.compile(rf"[\s,;|]*+(?:(?:np\.str_\(|u)?({_QUOTED})\)?|({_BARE})|$)")
_KEY = re.compile(r"""["']\s*:""")
_NUMBERS = re.compile(r"[-+.\d\s]+")
_MISSING = ("None", "null", "NULL", "nan", "NaN", "<NA>")


def written_list(cell: str) -> list[str] | None:
    """Return the items of a cell such as ["a", "b"], ['a' 'b'], [0010, J45] or {a,b}."""
    # Braces hold an array of PostgreSQL's or a set of Python's, unless they hold keys.
    brackets = cell[:1] + cell[-1:]
    is_list = brackets == "[]" or (brackets == "{}" and not _KEY.search(cell))
    if not is_list or len(cell) >= _LONGEST_LIST:
        return None
    items: list[str] = []
    place, end = 1, len(cell) - 1
    while place < end:
        if not (item := _ITEM.match(cell, place, end)):
            return None
        place, quoted, bare = item.end(), item[1], (item[2] or "").strip()
        if quoted:
            items.append(_unquoted(quoted))
        elif _NUMBERS.fullmatch(bare):
            items += bare.split()  # NumPy writes no commas
        elif bare and bare not in _MISSING:
            items.append(bare)
    return items


def _unquoted(quoted: str) -> str:
    if "\\" in quoted:
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            # JSON writes a rare character as two escapes.
            return str(ast.literal_eval(quoted)).encode("utf-16", "surrogatepass").decode("utf-16")
    return quoted[1:-1]


def split_labels(cell: str, at_commas: bool) -> list[str]:
    parts = written_list(cell)
    if parts is None:
        parts = split_list(cell, LIST_COMMA if at_commas else None)
    return [part.strip() for part in parts if part.strip()]


class LabelColumn:
    """Splits a column's cells. Commas are judged when the first one is met, however late."""

    def __init__(self, head: Sequence[tuple[str, str]]) -> None:
        self._head = head
        self._at_commas: bool | None = None

    def labels(self, cell: str, where: str, line: int) -> list[str]:
        if self._at_commas is None and _has_bare_comma(cell):
            self._at_commas = _commas_separate([(f"{where} {line}", cell), *self._head])
        return split_labels(cell, bool(self._at_commas))


def _has_bare_comma(cell: str) -> bool:
    return bool("," in cell and LIST_COMMA.search(cell)) and not _is_parted(cell)


def _is_parted(cell: str) -> bool:
    return bool(SEPARATOR.search(cell)) or written_list(cell) is not None


def _commas_separate(cells: Sequence[tuple[str, str]]) -> bool:
    """Judge from a column's first cells, each after its place, whether commas separate labels.

    They do when the pieces look like codes or also stand alone, as in `flu, asthma` beside `flu`;
    they do not in `Hernia, inguinal`, nor where the column has another separator.
    """
    doubtful = [(where, cell) for where, cell in cells if _has_bare_comma(cell)]
    parted = any(_is_parted(cell) for _, cell in cells)
    alone = {label for _, cell in cells for label in split_labels(cell, False)}
    pieces = {piece for _, cell in doubtful for piece in split_labels(cell, True)}
    known = len(pieces & alone)
    codes = all(map(_CODE.fullmatch, pieces)) and not any(
        _DECIMAL_COMMA.fullmatch(cell) for _, cell in doubtful
    )
    clear = codes or known == len(pieces)
    if clear != parted:
        return clear
    separate = not parted and 2 * known > len(pieces)
    reading = "several labels" if separate else "one label"
    logging.getLogger("es_keyphrase").warning(
        f"{doubtful[0][0]}: labels with a comma are read as {reading}. To leave no doubt, put ; "
        "between labels, or after a single label that holds a comma."
    )
    return separate

"""Several labels, or keywords, in one cell of a table."""

import ast
import logging
import re
import warnings
from collections.abc import Sequence

_STRONG = re.compile(r"[;|\n](?![^()]{0,200}\))")  # not inside brackets, as in t(9;22)
_COMMA = re.compile(r",(?![^()]{0,200}\))")
_CODE = re.compile(r"\S*\d\S*")
_DECIMAL_COMMA = re.compile(r"[A-Za-z]?\d+,\d")
_LONGEST_LIST = 100_000


def written_list(cell: str) -> list[str] | None:
    """Return the items of a cell such as ["a", "b"] or ['a', 155.0], as data frames write them."""
    if not (cell.startswith("[") and cell.endswith("]") and len(cell) < _LONGEST_LIST):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(cell, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    if not isinstance(tree, ast.List):
        return None
    items = []
    for node in tree.elts:
        if not isinstance(node, ast.Constant):
            return None
        typed = node.value if isinstance(node.value, str) else ast.get_source_segment(cell, node)
        items.append(typed or "")
    return items


def split_labels(cell: str, at_commas: bool) -> list[str]:
    parts = written_list(cell)
    if parts is None:
        parts = _STRONG.split(cell)
        if at_commas and len(parts) == 1:
            parts = _COMMA.split(cell)
    return [part.strip() for part in parts if part.strip()]


def commas_separate(cells: Sequence[tuple[str, str]]) -> bool:
    """Judge from a column's first cells, each after its place, whether commas separate labels.

    They do when the pieces look like codes or also stand alone, as in `flu, asthma` beside `flu`;
    they do not in `Hernia, inguinal`, nor where the column has another separator.
    """
    doubtful = [(where, cell) for where, cell in cells if _COMMA.search(cell)]
    if not doubtful or any(_STRONG.search(c) or written_list(c) is not None for _, c in cells):
        return False
    alone = {cell for _, cell in cells}
    pieces = {piece for _, cell in doubtful for piece in split_labels(cell, True)}
    known = len(pieces & alone)
    codes = all(map(_CODE.fullmatch, pieces)) and not any(
        _DECIMAL_COMMA.fullmatch(cell) for _, cell in doubtful
    )
    if codes or known == len(pieces):
        return True
    separate = 2 * known > len(pieces)
    reading = "several labels" if separate else "one label"
    logging.getLogger("es_keyphrase").warning(
        f"{doubtful[0][0]}: labels with a comma are read as {reading}. To leave no doubt, put ; "
        "between labels, or after a single label that holds a comma."
    )
    return separate

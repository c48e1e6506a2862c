"""The file that gives each label a name."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from ..core.errors import InputError
from ..core.rows import Path
from ..text.records import tidy
from .headers import folded, is_column_name
from .json_files import json_values
from .streams import name_of, open_text, suffix_of
from .tables import read_table

_LABELS = ("label", "labels", "code", "codes", "class", "category", "id", "key", "κωδικός")
_NAMES = ("name", "names", "label name", "description", "title", "text", "term", "περιγραφή")
_CODE_WORD = re.compile(r"\b(code|id|icd[ \d]*)$")


def read_label_names(path: Path, *, encoding: str = "utf-8") -> dict[str, str]:
    """Read a table of labels and names, with or without a header, or the same as JSON."""
    reader = _from_json if suffix_of(path) in (".json", ".jsonl", ".ndjson") else _from_table
    names: dict[str, str] = {}
    for where, label, name in reader(path, encoding):
        if not (isinstance(label, str | int) and isinstance(name, str) and str(label).strip()):
            raise InputError(f"{where}: a label or its name is missing. Give both, as text.")
        label, name = tidy(str(label)), name.strip()
        if name and names.setdefault(label, name) != name:
            raise InputError(f"{where}: the label {label!r} already has another name. Keep one.")
    if not names:
        raise InputError(f"{name_of(path)} holds no label names. Give a label and its name a row.")
    return names


def _first(known: Iterable[str], present: Iterable[str]) -> str:
    spelled = {folded(name): name for name in present}
    return next((spelled[folded(name)] for name in known if folded(name) in spelled), "")


def _from_table(path: Path, encoding: str) -> Iterator[tuple[str, Any, Any]]:
    with read_table(path, _LABELS + _NAMES, encoding=encoding) as table:
        label, name = _first(_LABELS, table.header), _first(_NAMES, table.header)
        if label and name:
            for line, cells in table.rows:
                row = dict(zip(table.header, cells, strict=True))
                yield table.where(line), row[label], row[name]
            return
    with read_table(path, encoding=encoding) as table:
        rows = list(table.rows)
    first = rows[0][1] if rows else []
    # One known word, as in `title,Job title`, makes a header of the first row alone.
    usual = len({*map(folded, first)}) > 1 and all(map(is_column_name, filter(None, first)))
    has_header = usual or bool(_first(_LABELS + _NAMES, first))
    for line, cells in rows[has_header:]:
        if len(cells) < 2 or any(cells[2:]):
            raise InputError(
                f"{table.where(line)}: this row is not a label and its name. Give two "
                "columns, or a header with the columns 'label' and 'name'."
            )
    if not has_header and (oddity := _oddity([cells for _, cells in rows])):
        raise InputError(
            f"{table.where(rows[0][0])}: this row may be a header, as only its {oddity}. "
            "Make the first row a header with the columns 'label' and 'name'."
        )
    codes = [bool(_CODE_WORD.search(folded(cell))) for cell in first[:2]]
    at = int(has_header and codes == [False, True])
    for line, cells in rows[has_header:]:
        yield table.where(line), cells[at], cells[1 - at]


def _oddity(rows: list[list[str]]) -> str | None:
    """Say what sets the first of some labels and names apart from all the others."""
    if len(rows) < 3:
        return None
    (label, name, *_), others = rows[0], [cells[0] for cells in rows[1:]]
    if not _has_digit(label) and all(map(_has_digit, others)):
        return "label has no digit"
    titled = label.istitle() and name.istitle() and label != name and not _has_digit(label)
    if titled and (all(map(str.islower, others)) or all(map(str.isupper, others))):
        return "label is written as a title"
    return None


def _has_digit(label: str) -> bool:
    return any(map(str.isdigit, label))


def _from_json(path: Path, encoding: str) -> Iterator[tuple[str, Any, Any]]:
    with open_text(path, encoding) as file:
        for line, value in json_values(file, [*map(folded, _LABELS)]):
            where = f"{file.name}, line {line}"
            if not isinstance(value, dict):
                yield where, None, None
            elif (label := _first(_LABELS, value)) and (name := _first(_NAMES, value)):
                yield where, value[label], value[name]
            else:
                yield from ((where, *pair) for pair in value.items())

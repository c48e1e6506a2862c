"""Result files: rows as CSV, xlsx or JSON Lines, in which nothing can become a formula."""

import csv
import io
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from ..core import limits, rows
from ..core.errors import InputError, LimitError, SettingsError
from ..core.json_text import dumps

ShownRow = Mapping[str, Any]
"""A row for people: texts, numbers, and lists of texts, by column."""

FORMATS = (".csv", ".xlsx", ".jsonl")
_CELL_CHARACTERS = 32_767  # the most that Excel keeps
# In characters. Only these columns wrap, since a wrapped cell makes its whole row taller.
_WIDE = {"text": 100, "evidence": 50}
_WIDTH = 28
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_FORMULA_SIGNS = tuple("=+-@＝＋－＠")


def check_output(path: rows.Path) -> str:
    """Refuse, before any work, a path that rows cannot be written to. Return its ending."""
    target = Path(path)
    if target.suffix.lower() not in FORMATS:
        raise SettingsError(f"{path} does not end in .csv, .xlsx or .jsonl. Choose one of those.")
    folder = target.resolve().parent
    if target.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise SettingsError(f"Cannot write {path}. Create its folder, or choose another name.")
    return target.suffix.lower()


def write_rows(
    path: rows.Path,
    found: Iterable[Any],
    columns: Sequence[str],
    cells: Callable[[Any], Iterable[ShownRow]] = lambda row: [row],
) -> None:
    """Write a file that only its owner can read. An older file is replaced only by a whole one.

    JSON Lines holds the rows as they are. A table holds what `cells` makes of each.
    """
    suffix = check_output(path)
    table = (one for row in found for one in cells(row))
    with replacing(path) as file:
        if suffix == ".jsonl":
            file.writelines(dumps(row) + b"\n" for row in found)
        elif suffix == ".xlsx":
            _write_workbook(file, columns, table)
        else:
            # Excel reads a file as UTF-8 only if it starts with a byte-order mark.
            with io.TextIOWrapper(file, "utf-8-sig", newline="") as text:
                write_csv(text, columns, table)


@contextmanager
def replacing(path: rows.Path) -> Iterator[IO[bytes]]:
    """Give a private draft that takes the path's place if the `with` block ends well."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is not a plain file. Choose another name.")
    descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
        Path(draft).replace(target)
    finally:
        Path(draft).unlink(missing_ok=True)


def write_csv(file: IO[str], columns: Sequence[str], table: Iterable[ShownRow]) -> None:
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
    writer.writerow(map(_inert, columns))
    writer.writerows([_inert(_cell(row.get(name))) for name in columns] for row in table)


def _cell(value: Any) -> str | float:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    text = " | ".join(map(str, value)) if isinstance(value, list | tuple) else value
    return "" if text is None else _UNWRITABLE.sub(" ", str(text))


def _inert(cell: str | float) -> str | float:
    """CSV has no types, so text that would be a formula gets the apostrophe that marks text."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_SIGNS)
    return f"'{cell}" if is_formula else cell


def without_text_mark(cell: str) -> str:
    """Undo the apostrophe that `write_csv` put before a cell."""
    return cell[1:] if cell[:1] == "'" and cell[1:].lstrip().startswith(_FORMULA_SIGNS) else cell


def _write_workbook(file: IO[bytes], columns: Sequence[str], table: Iterable[ShownRow]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    sheet = book.create_sheet("rows")
    sheet.freeze_panes = "A2"
    for number, name in enumerate(columns, 1):
        sheet.column_dimensions[get_column_letter(number)].width = _WIDE.get(name, _WIDTH)
    wrapped = Alignment(wrap_text=True)

    def typed(name: str, value: str | float) -> Any:
        if not isinstance(value, str):
            return value
        cut = value if len(value) <= _CELL_CHARACTERS else value[: _CELL_CHARACTERS - 1] + "…"
        cell = WriteOnlyCell(sheet, cut)
        if name in _WIDE:
            cell.alignment = wrapped
        # The text format also keeps a code such as 0010 as it is when a person types it in.
        cell.data_type, cell.number_format = "s", "@"
        return cell

    try:
        sheet.append([typed(name, name) for name in columns])
        for count, row in enumerate(table, 2):
            if count > limits.SHEET_ROWS:
                raise LimitError("There are more rows than a sheet holds. Write .csv or .jsonl.")
            sheet.append([typed(name, _cell(row.get(name))) for name in columns])
    finally:
        book.save(file)  # also after a failure, since that removes openpyxl's temporary file

"""xlsx workbooks: which sheet holds the table, and its cells as the spreadsheet shows them."""

import io
import logging
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, time
from itertools import islice
from typing import IO, Any

import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL

from ..core import limits
from ..core.errors import InputError, KeyphraseError, LimitError
from ..core.rows import Path
from .headers import HEAD_ROWS, NO_FIT, Row, find_header, quoted_names
from .streams import name_of, open_bytes

_PADDED = re.compile(r"(0+)(?:\.(0+))?")
_ESCAPE = re.compile(r"_x(00[0-9A-Fa-f]{2})_")
_log = logging.getLogger("es_keyphrase")


@contextmanager
def workbook_rows(path: Path, columns: Sequence[str]) -> Iterator[tuple[int, Iterator[Row]]]:
    """Give the header's row number, or 0 when no row names a column, and the rows from it."""
    name = name_of(path)
    with open_bytes(path) as stream:
        with _explained(name), warnings.catch_warnings(action="ignore"):
            if not isinstance(stream, io.BufferedReader) or not stream.seekable():
                stream = io.BytesIO(stream.read(limits.WORKBOOK_BYTES))  # a zip is read backwards
            _check_size(stream, name)
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        heads = [list(islice(_rows(sheet, name), HEAD_ROWS)) for sheet in sheets]
        fits = [find_header(head, columns) for head in heads]
        best = max(range(len(sheets)), key=lambda i: fits[i][0], default=None)
        if best is None:
            yield 0, iter(())
            return
        header = fits[best][1]
        body = [row for row in heads[best] if row[0] >= header]
        tables = [
            i
            for i, head in enumerate(heads)
            if i == best or _is_table(head, columns) or _continues(head, body)
        ]
        if len(tables) > 1 and header:
            titles = quoted_names(sheets[i].title for i in tables)
            raise InputError(
                f"{name} has a table on several sheets: {titles}. Hide the sheets that are not to "
                "be read, or save each as a file of its own."
            )
        if others := [sheets[i].title for i, head in enumerate(heads) if i != best and head[2:]]:
            _log.warning(f"{name}: only one sheet is read, and not {quoted_names(others)}.")
        rows = _rows(sheets[best], name, _Formulas(stream, sheets[best].title, book))
        yield header, (row for row in rows if row[0] >= header)


def _is_table(head: list[Row], columns: Sequence[str]) -> bool:
    """Say whether a sheet has rows under a header. A cover sheet's `Title` is no header."""
    fit, line = find_header(head, [name for name in columns if name != "title"])
    return fit != NO_FIT and head[-1][0] > line


def _continues(head: list[Row], table: list[Row]) -> bool:
    """Say whether a sheet with no known header has more rows of a table.

    It is as wide, and repeats a word in the same column, as it would a label. A legend does not.
    """

    def width(rows: list[Row]) -> int:
        return max((at for _, cells in rows for at, cell in enumerate(cells) if cell), default=-1)

    def words(rows: list[Row]) -> set[tuple[int, str]]:
        return {pair for _, cells in rows for pair in enumerate(cells[1:], 1) if pair[1]}

    return width(head) == width(table) and not words(head).isdisjoint(words(table))


class _Formulas:
    """Finds formulas that were never worked out, in a second reading that starts only if needed."""

    def __init__(self, stream: IO[bytes], title: str, book: Any) -> None:
        self._stream, self._title = stream, title
        self._rows: Iterator[tuple[int, Any]] | None = None
        # XlsxWriter, which pandas uses, stamps workbooks so, and saves 0 as every formula's result.
        settings = book.calculation
        from_library = settings and settings.calcId == 124519 and settings.iterateCount is None
        self._no_results = (None, 0) if from_library else (None,)

    def check(self, number: int, row: Any, name: str) -> None:
        doubtful = [
            cell
            for cell in row
            if cell is not EMPTY_CELL and cell.data_type == "n" and cell.value in self._no_results
        ]
        if not doubtful:
            return
        if self._rows is None:
            with warnings.catch_warnings(action="ignore"):
                book = openpyxl.load_workbook(self._stream, read_only=True, keep_links=False)
            book[self._title].reset_dimensions()
            self._rows = enumerate(book[self._title].iter_rows(), 1)
        written = next(cells for at, cells in self._rows if at == number)
        for cell in doubtful:
            if written[cell.column - 1].data_type == "f":
                raise InputError(
                    f"{name}, cell {cell.coordinate}: this formula has no saved result. Open the "
                    "workbook in a spreadsheet program, recalculate it and save it again."
                )


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except KeyphraseError:
        raise
    except Exception:  # a damaged part surfaces as almost any error of the zip and XML parsers
        raise InputError(
            f"{name} is damaged, locked by a password, or no xlsx workbook. "
            "Save it again as xlsx or CSV."
        ) from None


def _check_size(stream: IO[bytes], name: str) -> None:
    parts = zipfile.ZipFile(stream).infolist()
    size = sum(part.file_size for part in parts)
    packed = sum(part.compress_size for part in parts)
    limit = min(limits.WORKBOOK_BYTES, limits.WRITTEN_CHARACTERS + 100 * packed)
    if size > limit:
        raise LimitError(
            f"{name} unpacks to {size:,} bytes, past the limit of {limit:,} for a workbook of its "
            "size. Save it as CSV."
        )


def _rows(sheet: Any, name: str, formulas: _Formulas | None = None) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs state a size that leaves out rows
    failed: list[str] = []
    with _explained(name):
        for number, row in enumerate(sheet.iter_rows(), 1):
            if number > limits.SHEET_ROWS:
                raise ValueError("more rows than a sheet can hold")
            if row:
                if formulas:
                    formulas.check(number, row, name)
                failed += [cell.coordinate for cell in row if cell.data_type == "e"]
                cells = [_shown(cell) for cell in row]
                if any(cells):
                    yield number, cells
    if failed and formulas:
        _log.warning(
            f"{name}: cells that show an error such as #N/A are read as empty "
            f"({len(failed):,}, the first is {failed[0]})."
        )


def _shown(cell: Any) -> str:
    """Return a cell's text. A format such as 0000 or 0.0 is applied, as it is part of a code."""
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, str):
        text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), value)
        return text.replace("\r\n", "\n").replace("\r", "\n")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return (value.date() if value.time() == time() else value).isoformat()
    if isinstance(value, int | float):
        if padded := _PADDED.fullmatch(cell.number_format or ""):
            text = f"{value:0{len(padded[0])}.{len(padded[2] or '')}f}"
            if float(text) == value:
                return text
        return f"{value:.15g}" if isinstance(value, float) else str(value)
    return str(value)

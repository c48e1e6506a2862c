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

from ..core import limits
from ..core.errors import InputError, KeyphraseError, LimitError
from ..core.rows import Path
from .headers import HEAD_ROWS, NO_FIT, Row, find_header, listed
from .streams import name_of, open_bytes

_PADDED = re.compile(r"(0+)(?:\.(0+))?")
_ESCAPE = re.compile(r"_x(00[0-9A-Fa-f]{2})_")
_LAST_ROW = 1_048_576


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
        fits = [find_header(islice(_rows(sheet, name), HEAD_ROWS), columns) for sheet in sheets]
        fit, header = max(fits, key=lambda found: found[0], default=(NO_FIT, 0))
        best = [sheet for sheet, found in zip(sheets, fits, strict=True) if found[0][0] == fit[0]]
        if len(best) > 1 and header:
            raise InputError(
                f"{name} has a table on several sheets: {listed(sheet.title for sheet in best)}. "
                "Hide the sheets that are not to be read, or save each as a file of its own."
            )
        rows = _rows(best[0], name, report=True) if best else ()
        yield header, (row for row in rows if row[0] >= header)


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


def _rows(sheet: Any, name: str, report: bool = False) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs state a size that leaves out rows
    failed: list[str] = []
    with _explained(name):
        for number, row in enumerate(sheet.iter_rows(), 1):
            if number > _LAST_ROW:
                raise ValueError("more rows than a sheet can hold")
            if row:
                failed += [cell.coordinate for cell in row if cell.data_type == "e"]
                cells = [_shown(cell) for cell in row]
                if any(cells):
                    yield number, cells
    if failed and report:
        logging.getLogger("es_keyphrase").warning(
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

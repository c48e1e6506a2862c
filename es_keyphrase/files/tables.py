"""One table reader over CSV, TSV and xlsx: a header, and rows of text with their line numbers."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ..core.errors import InputError
from ..core.rows import Path
from .delimited import delimited_rows
from .headers import Row, folded
from .streams import TextFile, name_of, open_text, suffix_of

WORKBOOKS = (".xlsx", ".xlsm")


class Cells(dict[str, Any]):
    """A record that was a table's row, where a number is text too and None is an empty cell."""


@dataclass(frozen=True)
class Table:
    """`rows` gives (line, cells), trimmed, with no empty rows, as wide as any `header`."""

    name: str
    header: list[str]
    rows: Iterator[Row]
    unit: str = "line"

    def where(self, line: int) -> str:
        """Name a row for a message."""
        return f"{self.name}, {self.unit} {line}"


@contextmanager
def read_table(
    path: Path,
    columns: Sequence[str] = (),
    *,
    encoding: str = "utf-8",
    repeatable: Collection[str] = (),
) -> Iterator[Table]:
    """Open a table for a `with` block.

    The header is the row near the top that names the most of `columns`, in any case; those come
    back spelled as given, and what stands above it is skipped. When no row names any, `header` is
    empty and `rows` holds every row as it is. Only a `repeatable` name may head several columns.
    """
    if suffix_of(path) in WORKBOOKS:
        from .workbooks import workbook_rows

        with workbook_rows(path, columns) as (header, rows):
            yield _table(name_of(path), "row", header, rows, columns, repeatable)
    else:
        with open_text(path, encoding) as file:
            yield text_table(file, columns, repeatable)


def text_table(file: TextFile, columns: Sequence[str], repeatable: Collection[str]) -> Table:
    return _table(file.name, "line", *delimited_rows(file, columns), columns, repeatable)


def _table(
    name: str,
    unit: str,
    line: int,
    raw: Iterator[Row],
    columns: Sequence[str],
    repeatable: Collection[str],
) -> Table:
    trimmed = ((number, [cell.strip() for cell in cells]) for number, cells in raw)
    rows = (row for row in trimmed if any(row[1]))
    if not line:
        return Table(name, [], rows, unit)
    written = next(rows)[1]
    header = _names(written, columns, repeatable, f"{name}, {unit} {line}")
    return Table(name, header, _even(rows, written, len(header), f"{name}, {unit}", unit), unit)


def _names(
    written: list[str], columns: Sequence[str], repeatable: Collection[str], where: str
) -> list[str]:
    """Give every column up to the last named one a name of its own."""
    known = {folded(name): name for name in columns if name not in written or name in repeatable}
    names: list[str] = []
    for number, cell in enumerate(written[: max(i for i, c in enumerate(written) if c) + 1], 1):
        name = cell if cell in columns else known.get(folded(cell), cell) or f"column_{number}"
        # pandas saves a second `Labels` as `Labels.1`.
        original = folded(re.sub(r"\.\d+$", "", cell))
        if again := [it for it in repeatable if it in names and folded(it) == original]:
            name = again[0]
        elif name in names:
            if name in columns:
                raise InputError(f"{where}: two columns are named {name!r}. Rename one.")
            name = f"{name}_{number}"
        names.append(name)
    return names


def _even(
    rows: Iterator[Row], written: list[str], width: int, where: str, unit: str
) -> Iterator[Row]:
    for line, cells in rows:
        if cells[1:] == written[1:] and cells[0].lstrip("\ufeff") == written[0]:
            continue  # the header again, where files were joined
        if cells == ["```"]:
            continue  # the end of a code fence, where the table was copied from a page
        if unit == "row":
            # A sheet's cells cannot slip into the wrong column; it omits trailing empty ones.
            cells += [""] * (width - len(cells))
        elif len(cells) < width or any(cells[width:]):
            remedy = (
                "Add the missing separators; a cell with a line break needs quotation marks."
                if len(cells) < width
                else "Put a cell that holds the separator in quotation marks."
            )
            raise InputError(
                f"{where} {line}: the header has {width} columns and this row has {len(cells)}. "
                + remedy
            )
        yield line, cells[:width]

"""The sheet that goes to a reviewer, and comes back with the column `labels` corrected.

CSV has no types, so a spreadsheet turns the id 0010 into 10. Two things undo that. The column
`check` holds the text's version and the id again, in a form that nothing converts. And the column
`row` counts 0001, 0002..., so a sheet in which it has lost its zeros is known to be converted.
"""

import codecs
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote, unquote

from ..core.errors import InputError
from ..core.options import as_texts
from ..core.rows import Path
from ..text.records import tidy
from .conversions import Codes, may_become
from .json_files import json_lines
from .label_cells import split_labels
from .output import ShownRow, check_output, without_text_mark, write_rows
from .streams import open_bytes, open_text, suffix_of
from .tables import read_table

NO_LABEL = "(none)"
_CHECK = re.compile(r"(v[0-9a-f]+):(.+)")
_NOT_PLAIN = re.compile(r"[^!-~]|\?")
_SCORE = re.compile(r" \([01]\.\d\d\)$")
_DECIMAL = re.compile(r"\d+,\d+")


@dataclass(frozen=True)
class Entry:
    """One row that came back. `labels` is None where nothing was decided.

    A table's row has its `cell` of labels as it was written, for `SheetLabels` to read.
    """

    where: str
    id: str
    labels: tuple[str, ...] | None = None
    cell: str = ""
    version: str | None = None
    time: str | None = None
    converted: bool = False  # a spreadsheet is known to have converted its numbers and dates
    id_is_exact: bool = True
    encoding_is_known: bool = True


def write_sheet(
    path: Path,
    rows: Sequence[Mapping[str, Any]],
    columns: Sequence[str],
    more: Iterable[ShownRow],
    labels: Iterable[str],
) -> None:
    """Write rows of `id`, `labels` and `version`. `more` holds each one's cells under `columns`.

    `labels` are all that the index has.
    """
    codes = Codes(labels if check_output(path) == ".csv" else ())

    def cell(own: Sequence[str] | None) -> str:
        if not own:
            return "" if own is None else NO_LABEL
        # The separator keeps 155.0 text, which could otherwise not be told from 155 afterwards.
        return " | ".join(own) + (" |" if len(own) == 1 and codes.has_twin(own[0]) else "")

    table = (
        {
            **cells,
            "id": row["id"],
            "labels": cell(row["labels"]),
            "row": f"0{number:03}",
            "check": f"{row['version']}:{quote(row['id'], safe='', errors='replace')}",
        }
        for number, (row, cells) in enumerate(zip(rows, more, strict=True), 1)
    )
    write_rows(path, rows, ["id", "labels", *columns, "row", "check"], lambda _: [next(table)])


def read_sheet(path: Path, encoding: str = "utf-8") -> list[Entry]:
    """Read a table or JSON Lines with an id and labels in each row."""
    if suffix_of(path) == ".jsonl":
        with open_text(path, encoding) as file:
            found = json_lines(file, ("id", "labels"))
            return [entry_of(row, f"{file.name}, line {line}") for line, row in found]
    try:
        return list(_table_entries(path, encoding))
    except InputError as error:
        if encoding != "utf-8" or not isinstance(error.__context__, UnicodeError):
            raise
        # Excel saved it in a legacy encoding. Each id and label must then be one that the index
        # has, so a wrong guess can only get the sheet refused.
        with open_bytes(path) as file:
            is_wide = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        entries = _table_entries(path, "utf-16" if is_wide else "latin-1")
        return [replace(entry, encoding_is_known=is_wide) for entry in entries]


def entry_of(row: Any, where: str) -> Entry:
    """Read a row that a program gave."""
    id = row.get("id") if isinstance(row, Mapping) else None
    if isinstance(id, bool) or not isinstance(id, str | int) or id == "":
        raise InputError(f'{where} has no id. Give each row as {{"id": "17", "labels": ["J45"]}}.')
    labels = None if row.get("labels") is None else tuple(map(tidy, as_texts(row["labels"])))
    return Entry(where, str(id), labels, version=row.get("version"), time=row.get("time"))


def _table_entries(path: Path, encoding: str) -> Iterator[Entry]:
    with read_table(path, ("id", "labels", "row", "check"), encoding=encoding) as table:
        if not {"id", "labels"} <= set(table.header):
            raise InputError(
                f"{table.name} lacks the column 'id' or 'labels'. Put those names in its first row."
            )
        for line, cells in table.rows:
            row, where = dict(zip(table.header, cells, strict=True)), table.where(line)
            id, cell = without_text_mark(row["id"]), without_text_mark(row["labels"])
            check = _CHECK.fullmatch(row.get("check", ""))
            if check and not _is_same_id(unquote(check[2]), id):
                raise InputError(
                    f"{where}: the id {id[:100]!r} is not the one that this row was written for, "
                    f"{unquote(check[2])!r}. Nothing was applied. Put it back, or empty the row's "
                    "cell under 'check'. When you sort the sheet, sort all of its columns."
                )
            if cell and not id:
                raise InputError(f"{where}: the row has labels and no id. Fill it in.")
            if id:
                yield Entry(
                    where,
                    unquote(check[2]) if check else id,
                    cell=cell,
                    version=check[1] if check else None,
                    converted=row.get("row", "0")[:1] not in ("0", ""),
                    id_is_exact=bool(check),
                )


def _is_same_id(id: str, cell: str) -> bool:
    """Only plain characters are compared, since a legacy encoding turns the others into ?."""
    return may_become(id.strip(), cell) or _NOT_PLAIN.sub("", id) == _NOT_PLAIN.sub("", cell)


class SheetLabels:
    """Reads a cell as labels that the index has, given by code or by name."""

    def __init__(self, labels: Collection[str], names: Mapping[str, str]) -> None:
        self._labels, self._codes = labels, Codes(labels)
        self._named: dict[str, list[str]] = {}
        for label, name in names.items():
            for written in (name, f"{label} {name}"):
                self._named.setdefault(written.casefold(), []).append(label)

    def of(self, entry: Entry) -> tuple[str, ...] | None:
        """Return an entry's labels. One that the index lacks is returned as it was written."""
        cell = tidy(entry.cell)
        if not cell:
            return entry.labels
        if cell.casefold() == NO_LABEL:
            return ()
        if whole := self._meant(entry, cell, entry.converted):
            return (whole,)
        parts = split_labels(cell, at_commas=False)
        if parts == [cell] and not _DECIMAL.fullmatch(cell):
            pieces = split_labels(cell, at_commas=True)
            parts = pieces if all(self._meant(entry, it, False) for it in pieces) else parts
        # A spreadsheet converts only whole cells, so a part is as it was typed.
        return tuple(dict.fromkeys(self._meant(entry, it, False) or it for it in parts)) or None

    def _meant(self, entry: Entry, text: str, converted: bool) -> str | None:
        if text in self._labels and not (converted and self._codes.has_twin(text)):
            return text
        if (bare := _SCORE.sub("", text)) != text:  # copied from the column of alternatives
            return self._meant(entry, bare, False)
        found = self._codes.behind(text) or self._named.get(text.casefold(), [])
        if len(found) > 1:
            raise InputError(
                f"{entry.where}: {text[:100]!r} may stand for {' or '.join(map(repr, found[:5]))}. "
                f"Nothing was applied. Write the label with | after it, as in '{found[0]} |', "
                "which a spreadsheet leaves as it is."
            )
        return found[0] if found else None

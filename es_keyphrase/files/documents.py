"""From a file of any format to its documents, under the field names that were asked for."""

import logging
import pathlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

from ..core.errors import InputError
from ..core.rows import Path
from ..text.records import Fields, strings
from .folders import TEXTS, folder_mark, folder_sources, text_source
from .headers import HEAD_ROWS, Row, folded, is_column_name, listed
from .json_files import json_lines, json_values, reread
from .label_cells import LabelColumn, written_list
from .streams import TextFile, name_of, open_text, suffix_of
from .tables import WORKBOOKS, Table, read_table, text_table

Document = tuple[str, int | None, Mapping[str, Any]]
"""The two halves of its place, such as "a.csv, line" and 3, and the source."""

_LOOK_AHEAD = 1_000
_UNREAD = (".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".pdf", ".doc", ".docx", ".zip")
_WRAPPERS = ("data", "records", "items", "rows", "results", "documents", "docs")
_log = logging.getLogger("es_keyphrase")


def file_documents(path: Path, fields: Fields, encoding: str, storing: bool) -> Iterator[Document]:
    name, suffix, place = name_of(path), suffix_of(path), pathlib.Path(path)
    columns = (*fields.names[len(fields.text) :], *fields.text)
    if str(path) != "-" and place.is_dir():
        for name, source in folder_sources(place, fields, encoding, storing):
            yield name, None, source
    elif suffix in _UNREAD:
        raise InputError(
            f"{name}: {suffix} files cannot be read. Save it as xlsx, CSV, JSON Lines or text."
        )
    elif suffix in WORKBOOKS:
        with read_table(path, columns) as table:
            yield from _table_documents(table, fields)
    else:
        with open_text(path, encoding) as file:
            if suffix in TEXTS and not _starts_with_data(file, fields):
                mark = folder_mark(place.parent) if storing else ""
                yield name, None, text_source(file.whole(), pathlib.Path(place.name), fields, mark)
            elif suffix in (".json", ".jsonl", ".ndjson") or (
                suffix not in (".csv", ".tsv") and file.start.lstrip().startswith(("{", "["))
            ):
                unit, values = _json(file, suffix, fields)
                yield from object_documents(values, name, unit, fields)
            else:
                yield from _table_documents(text_table(file, columns), fields)


def _starts_with_data(file: TextFile, fields: Fields) -> bool:
    """Tell a .txt that holds JSON Lines, or a table as spreadsheets save it, from prose.

    A letter may open with captions and their values, as in `Title<tab>Discharge letter`.
    """
    if file.start.startswith('{"'):
        return True
    cells = [folded(cell.strip('"\n')) for cell in file.start[:1_000].split("\t")]
    asked = {*map(folded, fields.names)}
    if len(cells) < 2 or asked.isdisjoint(cells):
        return False
    names = [cell in asked or is_column_name(cell) for cell in cells]
    if any(names[1::2]) and sum(names) > 1:
        return True
    has_text = any(folded(name) in cells for name in fields.text if name != "title")
    return has_text and (sum(names) > 1 or all(len(cell.split()) <= 3 for cell in cells))


def _json(file: TextFile, suffix: str, fields: Fields) -> tuple[str, Iterator[tuple[int, Any]]]:
    """Return what the numbers count, and the numbered values."""
    as_text = {folded(name) for name in fields.names}
    start = file.start.strip()
    one_a_line = suffix in (".jsonl", ".ndjson") and start != "{"
    if not start.startswith("[") and (one_a_line or start.endswith("}")):
        values = json_lines(file, as_text)
    else:
        values = json_values(file, as_text)
    head = list(islice(values, 2))
    if len(head) == 1 and _is_by_column(head[0][1]):
        raise InputError(
            f"{file.name} holds a table column by column, as pandas writes it by default. "
            'Write it with to_json(orient="records").'
        )
    if len(head) == 1 and (records := _wrapped(head[0][1], fields)):
        return "record", enumerate((reread(record, as_text) for record in records), 1)
    return "line", chain(head, values)


def _is_by_column(value: Any) -> bool:
    """Recognise {"text": {"0": ..., "1": ...}, "labels": {"0": ..., "1": ...}}."""
    columns = list(value.values()) if isinstance(value, dict) else []
    if not columns or not all(isinstance(column, dict) and column for column in columns):
        return False
    rows = columns[0].keys()
    has_number = any if len(columns) > 1 else all  # a lone {"p1": ...} is an object of texts
    numbered = all(has_number(map(str.isdigit, row)) for row in rows)
    return numbered and all(column.keys() == rows for column in columns)


def _wrapped(value: Any, fields: Fields) -> list[Any] | None:
    """Return the records of a file such as {"title": "May", "data": [{...}, {...}]}."""
    if not isinstance(value, dict):
        return None

    def texts(source: dict[str, Any]) -> set[str]:
        keys = {*map(folded, source)}
        return {name for name in fields.text if folded(name) in keys or strings(source, name)}

    lists = {k: v for k, v in value.items() if isinstance(v, list) and v and type(v[0]) is dict}
    if own := texts(value):
        # A record may have a list of its own, such as comments.
        described = fields.id in value or fields.label in value
        lists = {
            key: items
            for key, items in lists.items()
            if (inner := texts(items[0]))
            and not any(name.partition(".")[0] == key for name in fields.text)
            and (folded(key) in _WRAPPERS or (inner - own and own == {"title"} and not described))
        }
    elif len(lists) > 1:
        lists = {key: items for key, items in lists.items() if texts(items[0])}
    return next(iter(lists.values())) if len(lists) == 1 else None


def object_documents(
    values: Iterable[tuple[int, Any]], name: str, unit: str, fields: Fields
) -> Iterator[Document]:
    """Check numbered values, and respell keys such as `Text`.

    Records are held back until one has a text field, so a wrong field name fails before any work.
    """
    where = f"{name}, {unit}"
    spelled = {folded(field): field for field in fields.names}
    keys: dict[Any, None] = {}
    known = keys.keys()
    respell: dict[str, str] = {}
    missing = list(fields.text)
    held: list[Document] | None = []
    for number, source in values:
        if type(source) is not dict and not isinstance(source, Mapping):
            raise InputError(
                f'{where} {number}: a record must be an object, such as {{"text": "..."}}.'
            )
        if not known >= source.keys():
            for key in source:
                if (field := spelled.get(folded(str(key)))) and key not in fields.names:
                    respell[key] = field
                if field or len(keys) < _LOOK_AHEAD:
                    keys[key] = None
            missing = [field for field in missing if field not in (*keys, *respell.values())]
        if respell:
            source = {
                key if respell.get(key, key) in source else respell[key]: value
                for key, value in source.items()
            }
        if held is None:
            yield where, number, source
            continue
        held.append((where, number, source))
        missing = [field for field in missing if not strings(source, field)]
        if len(missing) < len(fields.text):
            yield from held
            held = None
        elif len(held) >= _LOOK_AHEAD:
            break
    if held:
        raise _no_text(name, fields, _paths(held[0][2]) | {str(key): None for key in keys})
    if held is None:
        present = [respell.get(key, str(key)) for key in keys]
        _warn_of_missing(name, fields, present)


def _paths(source: Mapping[str, Any]) -> dict[str, None]:
    """Return a record's field names, with those one level down, for a message."""
    names: dict[str, None] = {}
    for key, value in source.items():
        names[str(key)] = None
        inner = value[0] if isinstance(value, list) and value else value
        if isinstance(inner, Mapping):
            names |= {f"{key}.{name}": None for name in inner}
    return names


def _table_documents(table: Table, fields: Fields) -> Iterator[Document]:
    header = table.header
    head = list(
        islice(table.rows, _LOOK_AHEAD if fields.label in header else 1 if header else HEAD_ROWS)
    )
    if not header and not head:
        return
    if not header:
        raise _no_header(table, head, fields)
    # A row that names one field may be a record that holds the word.
    sure = len({*header} & {*fields.names}) > 1
    if not any(field in header for field in fields.text):
        raise _no_text(table.name, fields, header, sure)
    _warn_of_missing(table.name, fields, header, sure)
    at = header.index(fields.label) if fields.label in header else 0
    column = LabelColumn([(table.where(line), cells[at]) for line, cells in head])
    where = f"{table.name}, {table.unit}"
    for line, cells in chain(head, table.rows):
        source: dict[str, Any] = {n: cell for n, cell in zip(header, cells, strict=True) if cell}
        if fields.label in source:
            source[fields.label] = column.labels(source[fields.label], where, line)
        if (keywords := written_list(source.get(fields.keyword, ""))) is not None:
            source[fields.keyword] = keywords
        yield where, line, source


def _no_header(table: Table, head: list[Row], fields: Fields) -> InputError:
    asked = {folded(name): name for name in fields.names}
    named = [
        (line, asked[folded(cell)])
        for line, cells in head[1:]
        for cell in cells
        if len(cell) < 1_000 and folded(cell) in asked
    ]
    first = [cell for cell in head[0][1] if cell]
    if named:
        return InputError(
            f"{table.where(named[0][0])}: this row holds {named[0][1]!r}, but may be a record and "
            f"not the header. The first row has the columns {listed(first, False)}. Remove what "
            "stands above the header, or name the text column with `text_fields=`."
        )
    if any(map(is_column_name, first)):
        return _no_text(table.name, fields, first, sure=False)
    return InputError(
        f"{table.name}: no row near the top names a text column ({listed(fields.text)}). "
        "Add a header, or name the column with `text_fields=`."
    )


def _no_text(name: str, fields: Fields, present: Iterable[str], sure: bool = True) -> InputError:
    return InputError(
        f"{name} has no text field {' or '.join(map(repr, fields.text))}. Its fields are "
        f"{listed(present, sure)}. Name the text with `text_fields=`."
    )


def _warn_of_missing(
    name: str, fields: Fields, present: Collection[str], sure: bool = True
) -> None:
    """Warn where the file is usable, but probably not read as was meant."""
    optional = ("title",) if fields.text == Fields.text else ()
    for field in fields.text:
        if not {field, field.partition(".")[0]} & {*present} and field not in optional:
            _log.warning(
                f"{name} has no field {field!r}, so only its other text fields are read. Its "
                f"fields are {listed(present, sure)}; `text_fields=` names others."
            )
    for field, option in ((fields.label, "`label_field=`"), (fields.keyword, "`keyword_field=`")):
        near = [other for other in present if folded(other) + "s" == folded(field)]
        if near and field not in present:
            _log.warning(f"{name} has {near[0]!r} but no {field!r}. To use it, give {option}.")

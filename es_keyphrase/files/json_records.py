"""Where the records stand in a file of JSON."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from ..core.errors import InputError
from ..text.records import Fields, strings
from . import exports
from .headers import folded
from .json_files import json_lines, json_values, reread
from .streams import TextFile

_WRAPPERS = ("data", "records", "items", "rows", "results", "documents", "docs")


def json_records(
    file: TextFile, suffix: str, fields: Fields, storing: bool
) -> tuple[str, Iterator[tuple[int, Any]]]:
    """Return what the numbers count, and the numbered values."""
    as_text = {folded(name) for name in (*fields.names, *exports.paths_in_exports(fields.names))}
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
    first = head[0][1] if head else None
    unit, values = "line", chain(head, values)
    if len(head) == 1 and (records := exports.hits_of(first) or _wrapped(first, fields)):
        first = records[0]
        unit, values = "record", enumerate((reread(record, as_text) for record in records), 1)
    if exports.is_hit(first):
        return unit, exports.from_hits(values, f"{file.name}, {unit}", storing)
    if exports.is_action(first):
        return unit, exports.from_bulk(values, f"{file.name}, {unit}", storing)
    return unit, values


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

"""Files named like prose that hold many records: tables, JSON Lines and fastText's lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from ..core.errors import InputError
from ..text.records import Fields
from .delimited import SEPARATORS
from .headers import HEAD_ROWS, folded, is_column_name
from .streams import TextFile

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"|\s*[\[{]\s*$')
_IF_ONE_TEXT = "If it is one text, put it in a folder and name the folder."


def is_fasttext(file: TextFile) -> bool:
    """Labels lead or end the line. A table whose cells have the same prefix has a header first."""
    words = file.start.split()
    return bool(words) and any(map(_FASTTEXT_LABEL.match, (words[0], words[-1])))


def fasttext_records(file: TextFile, fields: Fields) -> Iterator[tuple[int, dict[str, Any]]]:
    for line in file.lines():
        if not line.isspace():
            labels = [label.rstrip(",") for label in _FASTTEXT_LABEL.findall(line)]
            text = _FASTTEXT_LABEL.sub("", line).strip()
            yield file.line, {fields.text[-1]: text, fields.label: labels}


def starts_with_data(file: TextFile, fields: Fields) -> bool:
    """Tell a .txt that holds JSON Lines, or a table with a header that we know, from prose."""
    start = file.start[:1_000]
    return bool(_JSON_START.match(start)) or any(
        _is_header([folded(cell.strip('"\n')) for cell in start.split(separator)], fields)
        for separator in SEPARATORS
        if not _punctuates(separator, start)
    )


def _punctuates(separator: str, line: str) -> bool:
    """In prose, a comma or a semicolon has a space or the line's end after it."""
    return separator != "\t" and f"{separator} " in f"{line.rstrip()} "


def _is_header(cells: list[str], fields: Fields) -> bool:
    """A letter may open with captions and their values, as in `Title<tab>Discharge letter`."""
    asked = {*map(folded, fields.names)}
    if len(cells) < 2 or asked.isdisjoint(cells):
        return False
    names = [cell in asked or is_column_name(cell) for cell in cells]
    if any(names[1::2]) and sum(names) > 1:
        return True
    has_text = any(folded(name) in cells for name in fields.text if name != "title")
    return has_text and (sum(names) > 1 or all(len(cell.split()) <= 3 for cell in cells))


def refuse_many_records(text: str, name: str) -> None:
    """Refuse to read as one record a text whose first lines are mostly rows, or fastText's."""
    lines = [line.lstrip() for line in text.split("\n", 1_000)[:1_000] if line.strip()]
    if _are_most(sum(bool(_FASTTEXT_LABEL.search(line)) for line in lines), len(lines)):
        raise InputError(
            f"{name} looks like fastText's lines, but its first has no __label__. Remove that "
            f"line, or move it down. {_IF_ONE_TEXT}"
        )
    for separator in SEPARATORS:
        if width := _usual_width(lines, separator):
            raise InputError(
                f"{name} looks like a table of {width} columns, but no header on its first line "
                f"names its text. Add one, or name the column with `text_fields=`. {_IF_ONE_TEXT}"
            )


def _usual_width(lines: list[str], separator: str) -> int | None:
    """Return how many cells most rows have, if several. A title or a short row is passed over."""
    first = next((line for line in lines if separator in line), None)
    if first is None or (separator != "|" and _punctuates(separator, first)):
        return None
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_NONE):
        with suppress(csv.Error):
            rows = islice(csv.reader(lines, delimiter=separator, quoting=quoting), HEAD_ROWS)
            widths = Counter(map(len, rows))
            [(width, count)] = widths.most_common(1)
            if width > 1 and _are_most(count, widths.total()):
                return width
    return None


def _are_most(count: int, total: int) -> bool:
    return count >= max(3, 0.75 * total)

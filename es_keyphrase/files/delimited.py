"""CSV and TSV: which separator a file uses, and its rows."""

import csv
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from ..core import limits
from ..core.errors import InputError
from .headers import HEAD_ROWS, NO_FIT, Row, find_header
from .streams import TextFile, too_long

SEPARATORS = "\t;,|"
_HEAD_CHARACTERS = 1_000_000


def delimited_rows(file: TextFile, columns: Sequence[str]) -> tuple[int, Iterator[Row]]:
    """Return the header's line, or 0 when no row names one of `columns`, and the rows from it."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.WRITTEN_CHARACTERS))
    source = file.lines()
    head: list[tuple[int, str]] = []
    size = 0
    for text in source:
        head.append((file.line, text))
        size += len(text)
        if len(head) >= HEAD_ROWS or size >= _HEAD_CHARACTERS:
            break
    # Line by line, so that a stray quotation mark in a title cannot hide the header.
    readings = {
        separator: [(line, _loosely(text, separator)) for line, text in head]
        for separator in SEPARATORS
    }
    fits = {separator: find_header(rows, columns) for separator, rows in readings.items()}
    separator = max(fits, key=lambda separator: fits[separator][0])
    fit, header = fits[separator]
    if fit == NO_FIT:
        separator = max(readings, key=lambda separator: _evenness(readings[separator]))
    head = [(line, text) for line, text in head if line >= header]
    if not head:
        return 0, iter(())
    lines = chain((text for _, text in head), source)
    return header, _rows(lines, separator, head[0][0], file.name)


def _loosely(text: str, separator: str) -> list[str]:
    return next(csv.reader([text[:20_000]], delimiter=separator, skipinitialspace=True), [])


def _evenness(rows: list[Row]) -> float:
    """Return the share of rows that have the commonest width; one column counts as a half."""
    widths = Counter(len(cells) for _, cells in rows if cells)
    if not widths:
        return 0.0
    width, count = widths.most_common(1)[0]
    return count / widths.total() if width > 1 else 0.5


def _rows(lines: Iterable[str], separator: str, line: int, name: str) -> Iterator[Row]:
    """Yield rows, each with the line that it starts on.

    Many programs write TSV with no quoting at all. There a line is read as it stands when its
    quotation marks make no sense as quoting, or would swallow other whole rows.
    """
    feed = _Feed(lines, name)
    reader = csv.reader(feed, delimiter=separator, skipinitialspace=True, strict=True)
    width = 0
    while True:
        feed.begin(line)
        try:
            cells = next(reader, None)
            if not feed.taken:
                return
        except csv.Error:
            cells = None
        taken = feed.taken
        if separator == "\t" and (cells is None or len(taken) > 1):
            tabs = [text.count("\t") for text in taken if not text.isspace()]
            whole_rows = width > 1 and all(count == width - 1 for count in tabs)
            if whole_rows or (cells is None and width in (0, tabs[0] + 1)):
                cells = taken[0].split("\t")
                feed.give_back_all_but_first()
        if cells is None:
            raise InputError(
                f"{name}, line {line}: a quotation mark opens a cell and does not close it. Put "
                'the whole cell in quotation marks, and write those inside it as "".'
            )
        width = width or len(cells)
        yield line, cells
        line += len(feed.taken)


class _Feed:
    """Lines for the csv module, which remembers those of the current row and limits their size."""

    def __init__(self, lines: Iterable[str], name: str) -> None:
        self.taken: list[str] = []
        self._lines = iter(lines)
        self._again: deque[str] = deque()
        self._name = name
        self._line = self._size = 0

    def begin(self, line: int) -> None:
        self.taken, self._line, self._size = [], line, 0

    def give_back_all_but_first(self) -> None:
        self._again.extendleft(reversed(self.taken[1:]))
        del self.taken[1:]

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        text = self._again.popleft() if self._again else next(self._lines)
        self.taken.append(text)
        self._size += len(text) + 16  # a flood of empty lines takes memory too
        if self._size > limits.WRITTEN_CHARACTERS:
            raise too_long(f"{self._name}, line {self._line} (is a quotation mark left open?)")
        return text

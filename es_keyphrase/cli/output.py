"""Results to standard output; progress to standard error."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..core.rows import Progress

Columns = Mapping[str, str | Callable[[Any], object]]
"""Each heading, with the row's key or a function of the row."""

_TABLE_ROWS = 500
_QUIET_SECONDS = 0.5


def printable(text: str) -> str:
    """Blank the control characters with which users' text could drive a terminal."""
    return re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", " ", text)


def scored(items: Iterable[Mapping[str, Any]]) -> str:
    """Write labels or keywords with their scores, for a cell of a table."""
    return ", ".join(
        " ".join([*(item[key] for key in ("label", "name", "text") if key in item)])
        + f" ({item['score']:.2f})"
        for item in items
    )


def show(rows: Iterable[Mapping[str, Any]], as_json: bool, columns: Columns) -> None:
    """Print rows as they come, as JSON Lines or as tables."""
    if as_json:
        from ..core.json_text import dumps

        write = sys.stdout.buffer.write
        for row in rows:
            write(dumps(row) + b"\n")
        sys.stdout.buffer.flush()
        return
    source = iter(rows)
    page = list(islice(source, _TABLE_ROWS))
    if not page:
        print("No results.", file=sys.stderr)
    while page:
        _table(page, columns)
        page = list(islice(source, _TABLE_ROWS))


def _table(rows: list[Mapping[str, Any]], columns: Columns) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(
        *(Column(Text(heading), overflow="fold") for heading in columns),
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
    )
    for row in rows:
        values = (pick(row) if callable(pick) else row.get(pick) for pick in columns.values())
        table.add_row(*(Text(printable(_cell(value))) for value in values))
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    Console(width=None if sys.stdout.isatty() else 160).print(table)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value))
    return "" if value is None else str(value)


@contextmanager
def progress_bars(streaming: bool = False) -> Iterator["Progress"]:
    """Give a Progress that draws a bar for each stage, on a terminal, once work proves long.

    A command that is `streaming` its rows to the same terminal gets none: they would mix.
    """
    started = time.monotonic()
    terminal = sys.stderr.isatty() and not (streaming and sys.stdout.isatty())
    bars: Any = None
    tasks: dict[str, Any] = {}

    def report(stage: str, done: int, total: int | None) -> None:
        nonlocal bars
        if not terminal or time.monotonic() - started < _QUIET_SECONDS:
            return
        if bars is None:
            bars = _start_bars()
        if stage not in tasks:
            tasks[stage] = bars.add_task(stage)
        bars.update(tasks[stage], completed=done, total=total)

    try:
        yield report
    finally:
        if bars is not None:
            bars.stop()


def _start_bars() -> Any:
    from rich import progress
    from rich.console import Console

    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    bars.start()
    return bars

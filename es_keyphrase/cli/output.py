"""Results to standard output or to a file; progress to standard error."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .messages import UsageError, note, printable

if TYPE_CHECKING:
    from ..core.rows import Progress

ResultRow = Mapping[str, Any]
TableColumns = Mapping[str, str | Callable[[Any], object]]
"""Each heading, with the row's key or a function of the row."""

_TABLE_ROWS = 500
_QUIET_SECONDS = 0.5


class Output:
    """Where a command's rows go: to tables, to JSON Lines on standard output, or to a file."""

    def __init__(
        self, as_json: bool = False, path: str | None = None, read: Iterable[str] = ()
    ) -> None:
        self.as_json, self.path = as_json, path
        self.for_people = not as_json and path is None
        self._gives_json = as_json
        if path is not None:
            from ..files.output import check_output

            if as_json:
                raise UsageError("Give --json or -o, not both. A .jsonl file holds the same rows.")
            self._gives_json = check_output(path) == ".jsonl"
            refuse_to_replace(path, read)

    def from_json(self, rows: Iterable[bytes]) -> Iterable[Any]:
        """Return rows for `show`. Where JSON is wanted, they are passed on unparsed."""
        from orjson import Fragment

        from ..core.json_text import loads

        return map(Fragment if self._gives_json else loads, rows)

    def show(
        self,
        rows: Iterable[ResultRow],
        columns: TableColumns,
        sheet: TableColumns | None = None,
        lines: Callable[[Any], Iterable[ResultRow]] = lambda row: [row],
    ) -> None:
        """Give out rows as they come.

        JSON holds each row whole. A table has `columns` for each of a row's `lines`; in a file,
        where there is more room, it has those of `sheet`.
        """
        if self.path is not None:
            from ..files.output import write_rows

            wide = sheet or columns
            write_rows(
                self.path, rows, [*wide], lambda row: (_cells(it, wide) for it in lines(row))
            )
            note(f"Wrote {self.path}.")
        elif self.as_json:
            print_json(rows)
        else:
            print_table((line for row in rows for line in lines(row)), columns)


def refuse_to_replace(path: str, read: Iterable[str]) -> None:
    """Refuse to write over one of the files that a command reads, standard input included."""
    for name in read:
        with suppress(OSError, ValueError):  # most of the names are not files at all
            if os.path.samestat(
                Path(path).stat(), os.fstat(0) if name == "-" else Path(name).stat()
            ):
                raise UsageError(f"{path} is read by this command. Write to another file.")


def print_json(rows: Iterable[ResultRow]) -> None:
    from ..core.json_text import dumps

    sys.stdout.buffer.writelines(dumps(row) + b"\n" for row in rows)
    sys.stdout.buffer.flush()


def print_text(text: str = "") -> None:
    """Print a result for people, with a ? for each character that the terminal cannot show."""
    _print_encodable(printable(text))


def _print_encodable(text: str) -> None:
    print(text.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding), flush=True)


def print_table(rows: Iterable[ResultRow], columns: TableColumns) -> None:
    source = iter(rows)
    page = list(islice(source, _TABLE_ROWS))
    if not page:
        note("No results.")
    while page:
        _print_page(page, columns)
        page = list(islice(source, _TABLE_ROWS))


def _cells(row: ResultRow, columns: TableColumns) -> dict[str, Any]:
    return {name: pick(row) if callable(pick) else row.get(pick) for name, pick in columns.items()}


def _print_page(rows: list[ResultRow], columns: TableColumns) -> None:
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
        table.add_row(*(Text(printable(_as_text(it))) for it in _cells(row, columns).values()))
    console = Console(width=None if sys.stdout.isatty() else 160)
    # Rich would end the process without a word if it wrote to a closed pipe itself.
    with console.capture() as drawn:
        console.print(table)
    _print_encodable(drawn.get().removesuffix("\n"))


def _as_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, list | tuple):
        return ", ".join(map(_as_text, value))
    return "" if value is None else str(value)


@contextmanager
def progress_bars(streaming_to: Output | None = None) -> Iterator["Progress"]:
    """Give a Progress that draws a bar for each stage, on a terminal, once work proves long.

    A command that streams its rows to the same terminal gets none: they would mix.
    """
    started = time.monotonic()
    shared = streaming_to is not None and streaming_to.path is None and sys.stdout.isatty()
    terminal = sys.stderr.isatty() and not shared
    bars: Any = None
    tasks: dict[str, Any] = {}

    def report(stage: str, done: int, total: int | None) -> None:
        nonlocal bars
        if not terminal or time.monotonic() - started < _QUIET_SECONDS:
            return
        if bars is None:
            bars = _start_bars()
        if stage not in tasks:
            tasks[stage] = bars.add_task(stage, total=total)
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

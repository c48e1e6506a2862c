"""The command that lists and curates the Authority list."""

import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any

import click

import es_keyphrase

from .options import Command, cluster_options, json_option
from .output import printable, show

_COLUMNS = {
    "phrases": ("text", "key", "classes", "weight", "records"),
    "terms": ("text", "key", "classes", "phrases"),
    "curation": ("kind", "text", "means", "mined"),
}
_ON_SCREEN = 50


def _entry(flag: str, name: str, metavar: str, help: str) -> Command:
    return click.option(flag, name, metavar=metavar, multiple=True, help=f"{help} Repeatable.")


@click.command()
@click.argument("index")
@click.option("--label", "--class", metavar="LABEL", help="Only those frequent in this class.")
@click.option("--terms", is_flag=True, help="List the Terms: the stems that the phrases hold.")
@click.option("--top", type=int, metavar="N", help=f"List N.  [all; {_ON_SCREEN} on a terminal]")
@_entry("--block", "block", "PHRASE", "Keep a phrase off the list.")
@_entry("--pin", "pin", "PHRASE", "Keep a phrase on the list.")
@_entry("--stop-word", "stop_words", "WORD", "Leave a word out of phrases and keywords.")
@_entry("--synonym", "synonyms", "TERM=MEANING", "Read a term as another.")
@click.option("--synonyms", "table", metavar="FILE", help="A table of terms and what they mean.")
@_entry("--forget", "forget", "TEXT", "Undo a block, pin, stop word or synonym.")
@click.option("--curation", is_flag=True, help="List the blocks, pins, stop words and synonyms.")
@click.option("--csv", "csv_path", metavar="FILE", help="Write CSV for a spreadsheet; - is stdout.")
@json_option
@cluster_options
def phrases(
    cluster: Any,
    index: str,
    label: str | None,
    terms: bool,
    top: int | None,
    synonyms: tuple[str, ...],
    table: str | None,
    curation: bool,
    csv_path: str | None,
    as_json: bool,
    **entries: Any,
) -> None:
    """List, export and curate the Authority list."""
    if synonyms and table:
        raise click.UsageError("Give --synonym or --synonyms, one at a time.")
    if not all("=" in pair for pair in synonyms):
        raise click.UsageError("Write a synonym as TERM=MEANING.")
    entries["synonyms"] = table or dict(pair.split("=", 1) for pair in synonyms)
    on_screen = not (as_json or csv_path) and sys.stdout.isatty()
    limit = _ON_SCREEN if top is None and on_screen else top
    rows: list[Any]
    if curation or any(entries.values()):
        kind, rows = "curation", es_keyphrase.curate(cluster, index, **entries)
    elif terms:
        kind, rows = "terms", es_keyphrase.terms(cluster, index, label=label, top=limit)
    else:
        kind, rows = "phrases", es_keyphrase.phrases(cluster, index, label=label, top=limit)
    if csv_path:
        _write_csv(csv_path, _COLUMNS[kind], rows)
    else:
        show(rows, as_json, {name: name for name in _COLUMNS[kind]})
    if any(entries.values()):
        remedy = f"Run `es-keyphrase mine {index}` to bring the model in line."
        click.echo(f"Saved. Searches and lists follow at once. {remedy}", err=True)
    elif kind != "curation" and limit != top and len(rows) == limit:
        click.echo(f"These are the first {limit}. --top N shows more.", err=True)


def _write_csv(path: str, columns: Iterable[str], rows: Iterable[Mapping[str, Any]]) -> None:
    import csv

    def private(name: str, flags: int) -> int:
        return os.open(name, flags, 0o600)

    # Excel reads a file as UTF-8 only if it starts with a byte-order mark.
    with (
        open(1, "w", encoding="utf-8", newline="", closefd=False)
        if path == "-"
        else open(path, "w", encoding="utf-8-sig", newline="", opener=private)
    ) as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerow(columns)
        writer.writerows([_inert(row.get(name, "")) for name in columns] for row in rows)


def _inert(value: object) -> str:
    """Write a cell that no spreadsheet takes for a formula."""
    text = printable(" | ".join(value) if isinstance(value, list) else str(value))
    return f"'{text}" if text.lstrip()[:1] in tuple("=+-@＝＋－＠") else text

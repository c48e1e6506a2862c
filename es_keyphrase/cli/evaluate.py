"""The command `evaluate`."""

import os
from pathlib import Path
from typing import Any

import click

import es_keyphrase

from .options import CONNECTION, bundle, encoding_option, filter_option, json_option, learn_options
from .output import printable, progress_bars, show

_CLASSES_SHOWN = 40
_ENDINGS = (".jsonl", ".json", ".csv", ".tsv", ".xlsx", ".gz", ".model")


@click.command()
@click.argument("subjects", nargs=-1, required=True, metavar="INDEX | MODEL | FILE...")
@click.option("--file", multiple=True, help="Test records, in place of cross-validation.")
@click.option(
    "--method",
    type=click.Choice(["auto", "neighbours", "weights"]),
    help="How labels are chosen.  [auto on an index, else weights]",
)
@click.option("--folds", type=int, help="Folds of cross-validation.  [5]")
@click.option("--sample", type=int, help="The most records to cross-validate.  [50000]")
@click.option("--html", metavar="PAGE", help="Also write a report with plots to this file.")
@learn_options
@filter_option
@encoding_option
@bundle("connection", dict, *CONNECTION)
@json_option
def evaluate(
    subjects: tuple[str, ...],
    file: tuple[str, ...],
    html: str | None,
    options: dict[str, Any],
    connection: dict[str, Any],
    as_json: bool,
    **rest: Any,
) -> None:
    """Measure labels and keywords on an index, a model file or training files.

    Nothing is written to the cluster, and the index need not be mined. Write a folder as ./NAME.
    """
    options |= {name: value for name, value in rest.items() if value is not None}
    if file and options.keys() & {"folds", "sample"}:
        raise click.UsageError(
            "--folds and --sample are for cross-validation. Drop them or --file."
        )
    if html is not None:
        _check_page(html)
    with progress_bars() as progress:
        result = _run(subjects, file or None, connection, options | {"progress": progress})
    if as_json:
        show([result], True, {})
    else:
        _print(result)
    if html is not None:
        Path(html).write_text(es_keyphrase.html_report(result), encoding="utf-8")


def _run(
    subjects: tuple[str, ...], file: Any, connection: dict[str, Any], options: dict[str, Any]
) -> Any:
    from ..model import is_model_file

    first, path = subjects[0], Path(subjects[0])
    if len(subjects) == 1 and is_model_file(first):
        if file is None:
            raise click.UsageError("A model holds no records to test it on. Give --file.")
        if options.pop("method", "weights") != "weights":
            raise click.UsageError("A model has no neighbours. Evaluate its index or its files.")
        return es_keyphrase.evaluate_model(first, file, **options)
    named_as_file = "/" in first or os.sep in first or path.suffix.lower() in _ENDINGS
    if len(subjects) > 1 or first == "-" or named_as_file or path.is_file():
        return es_keyphrase.evaluate_files(subjects, file, **options)
    return es_keyphrase.evaluate(es_keyphrase.connect(**connection), first, file, **options)


def _check_page(name: str) -> None:
    """Fail before the long work, and never replace records or a model with a report."""
    path = Path(name)
    if path.is_dir() or not os.access(path.parent, os.W_OK):
        raise click.BadParameter("that file cannot be written.", param_hint="--html")
    if path.is_file() and path.stat().st_size and path.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter("that file exists and is no .html page.", param_hint="--html")


def _print(result: Any) -> None:
    from ..evaluation.report import introduction, sections

    click.echo(printable("\n".join(introduction(result))))
    for section in sections(result):
        click.echo(f"\n{click.style(section.title, bold=True)}. {section.note}")
        rows = [dict(zip(section.header, row, strict=True)) for row in section.rows]
        show(rows[:_CLASSES_SHOWN], False, {heading: heading for heading in section.header})
        if (more := len(section.rows) - _CLASSES_SHOWN) > 0:
            click.echo(f"--html and --json have {more:,} more.")

"""The command `evaluate`."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

import es_keyphrase

from .messages import UsageError, with_flags
from .output import Output, print_table, print_text, progress_bars
from .registry import Given, command, taken_by

_CLASSES_SHOWN = 40
_ENDINGS = (".jsonl", ".json", ".csv", ".tsv", ".xlsx", ".gz", ".model")
_FIGURE = {name: name for name in ("section", "row", "figure", "value")}


@command("evaluate", "evaluate", "evaluate_files", page="evaluation")
def evaluate(
    subjects: Annotated[
        list[str],
        typer.Argument(metavar="INDEX|MODEL|FILE", help="An index, a model or training files."),
    ],
    options: Given,
    connection: Given,
    output: Output,
    tests: Annotated[
        list[str] | None,
        typer.Option(
            "--file", metavar="FILE", help="Test records, in place of cross-validation. Repeatable."
        ),
    ] = None,
    html: Annotated[
        str | None,
        typer.Option(metavar="PAGE", help="Also write a report with plots to this file."),
    ] = None,
) -> None:
    """Measure labels and keywords on an index, a model file or training files.

    Nothing is written to the cluster, and the index need not be mined. Write a folder as ./NAME.
    """
    if tests and options.keys() & {"folds", "sample"}:
        raise UsageError("--folds and --sample are for cross-validation. Drop them or --file.")
    if html is not None:
        _check_page(html)
    with progress_bars() as progress:
        result = _run(subjects, tests, connection, options | {"progress": progress})
    if output.for_people:
        _print(result)
    else:
        output.show([result], _FIGURE, lines=_figures)
    if html is not None:
        Path(html).write_text(with_flags(es_keyphrase.html_report(result)), encoding="utf-8")


def _run(subjects: list[str], tests: Any, connection: Given, options: Given) -> Any:
    from ..model import is_model_file

    first, path = subjects[0], Path(subjects[0])
    if len(subjects) == 1 and is_model_file(first):
        if tests is None:
            raise UsageError("A model holds no records to test it on. Give --file.")
        if options.pop("method", "weights") != "weights":
            raise UsageError("A model has no neighbours. Evaluate its index or its files.")
        options = taken_by(es_keyphrase.evaluate_model, options, "on a model")
        return es_keyphrase.evaluate_model(first, tests, **options)
    named_as_file = "/" in first or os.sep in first or path.suffix.lower() in _ENDINGS
    if len(subjects) > 1 or first == "-" or named_as_file or path.is_file():
        return es_keyphrase.evaluate_files(subjects, tests, **options)
    return es_keyphrase.evaluate(es_keyphrase.connect(**connection), first, tests, **options)


def _check_page(name: str) -> None:
    """Fail before the long work, and never replace records or a model with a report."""
    path = Path(name)
    if path.is_dir() or not os.access(path.parent, os.W_OK):
        raise UsageError(f"{name} cannot be written. Give --html another file.")
    if path.is_file() and path.stat().st_size and path.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{name} exists and is no .html page. Give --html another file.")


def _print(result: Any) -> None:
    from ..evaluation.report import introduction, sections, summary

    print_text(with_flags("\n".join(summary(result) + introduction(result))))
    for section in sections(result):
        typer.echo(f"\n{typer.style(section.title, bold=True)}. {with_flags(section.note)}")
        rows = [dict(zip(section.header, row, strict=True)) for row in section.rows]
        print_table(rows[:_CLASSES_SHOWN], {heading: heading for heading in section.header})
        if (more := len(section.rows) - _CLASSES_SHOWN) > 0:
            print_text(f"--html, --json and -o have {more:,} more.")


def _figures(result: Any) -> list[dict[str, Any]]:
    """Put the report's tables, whose columns differ, in one table with a line for each figure."""
    from ..evaluation.report import sections

    return [
        {"section": section.title, "row": row[0], "figure": heading, "value": value}
        for section in sections(result)
        for row in section.rows
        for heading, value in zip(section.header[1:], row[1:], strict=True)
    ]

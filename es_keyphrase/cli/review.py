"""The commands of the review loop."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer

import es_keyphrase

from .cells import excerpt, first_phrases, label_names, progress_sentence, scored
from .messages import UsageError, note
from .output import Output, ResultRow, TableColumns, progress_bars
from .parameters import IndexName
from .registry import Given, command, taken_by


def _file(flag: str, help: str) -> Any:
    return typer.Option(flag, metavar="FILE", help=help)


@command("review", "review", "decide", page="review")
def review(
    cluster: Any,
    index: IndexName,
    options: Given,
    output: Output,
    apply: Annotated[
        str | None, _file("--apply", "Store the decisions in a sheet of id and labels.")
    ] = None,
    decisions: Annotated[
        bool, typer.Option("--decisions", help="List the decisions, newest first.")
    ] = False,
    undo: Annotated[
        list[str] | None,
        typer.Option("--undo", metavar="ID", help="Take back the newest decision on a record."),
    ] = None,
    undo_sheet: Annotated[
        str | None, _file("--undo-sheet", "Take back the decisions of a sheet that was applied.")
    ] = None,
) -> None:
    """Give the records to check next, and take the decisions back.

    Write the queue to a sheet with -o, correct its column `labels`, and return it with --apply.
    """
    if sum(it not in (None, False) for it in (apply, decisions, undo or None, undo_sheet)) > 1:
        raise UsageError("Give only one of --apply, --decisions, --undo and --undo-sheet.")
    if apply is not None:
        options = taken_by(es_keyphrase.decide, options, "with --apply")
        rows = es_keyphrase.decide(cluster, index, apply, **options)
        _report(cluster, index, output, rows, "Applied")
        if outdated := sum(row["outdated"] for row in rows):
            note(f"Back in the queue, since their text has changed: {outdated:,}.")
    elif undo or undo_sheet is not None:
        options = taken_by(es_keyphrase.undo, options, "when undoing")
        named = [{"id": id} for id in undo] if undo else str(undo_sheet)
        _report(
            cluster, index, output, es_keyphrase.undo(cluster, index, named, **options), "Undone"
        )
    elif decisions:
        options = taken_by(es_keyphrase.decisions, options, "with --decisions")
        _show_decisions(cluster, index, output, es_keyphrase.decisions(cluster, index, **options))
    else:
        options = taken_by(es_keyphrase.review, options, "without --apply")
        _show_queue(cluster, index, output, es_keyphrase.review(cluster, index, **options))


@command("audit", "audit", page="review")
def audit(cluster: Any, index: IndexName, options: Given, output: Output) -> None:
    """List the stored labels that are probably wrong."""
    with progress_bars() as progress:
        rows = es_keyphrase.audit(cluster, index, progress=progress, **options)
    judged: TableColumns = {
        "suggested": "suggested",
        "score": "score",
        "evidence": first_phrases,
        "copies": lambda row: [f"{it['id']} ({', '.join(it['labels'])})" for it in row["copies"]],
    }
    more: TableColumns = {
        "label names": label_names(cluster, index),
        "suggested names": label_names(cluster, index, "suggested"),
        "text": excerpt,
    }
    _show(cluster, index, output, rows, judged, more)


def _show_queue(cluster: Any, index: str, output: Output, rows: Sequence[ResultRow]) -> None:
    def suggested(row: ResultRow) -> Sequence[ResultRow]:
        return list(row["ranking"][: len(row["labels"] or ())])

    judged: TableColumns = {
        "confidence": lambda row: min(
            (round(it["score"], 3) for it in suggested(row)), default=None
        ),
        "reason": "reason",
        "current": "current",
        "evidence": first_phrases,
    }
    more: TableColumns = {
        "label names": lambda row: [it["name"] for it in suggested(row) if "name" in it],
        "alternatives": lambda row: scored(row["ranking"][len(suggested(row)) :]),
        "text": lambda row: excerpt({"snippets": row["texts"]}),
    }
    _show(cluster, index, output, rows, judged, more)


def _show_decisions(cluster: Any, index: str, output: Output, rows: Sequence[ResultRow]) -> None:
    made: TableColumns = {
        "own labels": "own",
        "time": lambda row: row["time"][:19].replace("T", " ") + " UTC",
        "reviewer": "reviewer",
        "outdated": lambda row: "yes" if row["outdated"] else "",
        "overruled": lambda row: [
            " by ".join(filter(None, [", ".join(it["labels"]) or "no label", it["reviewer"]]))
            for it in row["overruled"]
        ],
    }
    _show(
        cluster,
        index,
        output,
        rows,
        made,
        {"label names": label_names(cluster, index), "text": excerpt},
    )


def _report(cluster: Any, index: str, output: Output, rows: Sequence[ResultRow], done: str) -> None:
    if not output.for_people:
        _show_decisions(cluster, index, output, rows)
    progress = es_keyphrase.review_progress(cluster, index)
    note(f"{done}: {len(rows):,}. {progress_sentence(progress, index)}")


def _show(
    cluster: Any,
    index: str,
    output: Output,
    rows: Sequence[ResultRow],
    columns: TableColumns,
    more: TableColumns,
) -> None:
    """Show rows with their id and labels. A file is a sheet for --apply, with `more` columns."""
    if output.path is None:
        return output.show(rows, {"id": "id", "labels": "labels", **columns})
    es_keyphrase.write_review_sheet(cluster, index, rows, output.path, {**columns, **more})
    note(f"Wrote {len(rows):,} rows to {output.path}.")

"""The commands of the review loop."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer

import es_keyphrase

from .cells import evidence, excerpt, label_names, progress_sentence, scored
from .messages import UsageError, note
from .output import Output, ResultRow, TableColumns, progress_bars
from .parameters import IndexName
from .registry import Given, command, taken_by

_SLIGHT = 0.005  # a score below this would be written as 0.00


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
    copy_from: Annotated[
        str | None,
        typer.Option(
            "--copy-from", metavar="OLD", help="Copy the decisions made on another index."
        ),
    ] = None,
) -> None:
    """Give the records to check next, and take the decisions back.

    Write the queue to a sheet with -o, correct its column `labels`, and return it with --apply.
    """
    actions = apply, decisions, undo or None, undo_sheet, copy_from
    if sum(it not in (None, False) for it in actions) > 1:
        raise UsageError(
            "Give only one of --apply, --decisions, --undo, --undo-sheet and --copy-from."
        )
    if apply is not None:
        options = taken_by(es_keyphrase.decide, options, "with --apply")
        rows = es_keyphrase.decide(cluster, index, apply, **options)
        _report(cluster, index, output, rows, "Applied")
        if outdated := sum(row["outdated"] for row in rows):
            note(f"Back in the queue, since their text has changed: {outdated:,}.")
        if overruled := [row["id"] for row in rows if _overrules(row)]:
            note(
                f"Decided otherwise before: {len(overruled):,}, such as {overruled[0]!r}. This "
                "sheet counts now, and --decisions shows both."
            )
    elif copy_from is not None:
        taken_by(es_keyphrase.copy_decisions, options, "with --copy-from")
        if not output.for_people:
            raise UsageError("--copy-from gives no rows. List them afterwards with --decisions.")
        copied = es_keyphrase.copy_decisions(cluster, index, copy_from)
        _note_progress(cluster, index, f"Copied: {copied:,}.")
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
        "doubted": "doubted",
        "missing": "missing",
        "score": "score",
        "evidence": lambda row: evidence({**row, "labels": row["evidence"]}),
        "copies": lambda row: [f"{it['id']} ({', '.join(it['labels'])})" for it in row["copies"]],
    }
    more: TableColumns = {
        "suggested": "suggested",
        "missing names": label_names(cluster, index, "missing"),
        "text": _whole_text,
    }
    _show(cluster, index, output, rows, judged, more)


def _show_queue(cluster: Any, index: str, output: Output, rows: Sequence[ResultRow]) -> None:
    def ranked(row: ResultRow, *, chosen: bool) -> list[ResultRow]:
        return [it for it in row["ranking"] if (it["label"] in (row["labels"] or ())) == chosen]

    def stored(row: ResultRow) -> Sequence[str]:
        return list(row["current"]) if row["reason"] == "doubtful" else ()

    def suggested(row: ResultRow) -> list[ResultRow]:
        return [it for it in ranked(row, chosen=True) if it["label"] not in stored(row)]

    judged: TableColumns = {
        "confidence": lambda row: min(
            (round(it["score"], 3) for it in suggested(row)), default=None
        ),
        "reason": "reason",
        "current": "current",
        "evidence": lambda row: evidence({**row, "labels": suggested(row)}),
    }
    more: TableColumns = {
        "alternatives": lambda row: scored(
            it for it in ranked(row, chosen=False) if it["score"] >= _SLIGHT
        ),
        "text": _whole_text,
    }
    _show(cluster, index, output, rows, judged, more)


def _whole_text(row: ResultRow) -> str:
    return excerpt({"snippets": row["texts"]})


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
    _show(cluster, index, output, rows, made, {"text": excerpt})


def _report(cluster: Any, index: str, output: Output, rows: Sequence[ResultRow], done: str) -> None:
    if not output.for_people:
        _show_decisions(cluster, index, output, rows)
    _note_progress(cluster, index, f"{done}: {len(rows):,}.")


def _note_progress(cluster: Any, index: str, done: str) -> None:
    note(f"{done} {progress_sentence(es_keyphrase.review_progress(cluster, index), index)}")


def _overrules(row: ResultRow) -> bool:
    return any(set(it["labels"]) != set(row["labels"]) for it in row["overruled"][:1])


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
    sheet = {"label names": label_names(cluster, index), **columns, **more}
    es_keyphrase.write_review_sheet(cluster, index, rows, output.path, sheet)
    note(f"Wrote {len(rows):,} {'row' if len(rows) == 1 else 'rows'} to {output.path}.")

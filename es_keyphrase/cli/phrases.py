"""The command that lists and curates an index's phrases."""

import io
import sys
from typing import Annotated, Any

import typer

import es_keyphrase

from .cells import label_names
from .messages import UsageError, note
from .output import Output, refuse_to_replace
from .parameters import IndexName
from .registry import Given, command, taken_by, takes_option

_COLUMNS = {
    "phrases": ("text", "key", "classes", "weight", "records"),
    "terms": ("text", "key", "classes", "phrases"),
    "curation": ("kind", "text", "means", "mined"),
}
_ON_SCREEN = 50


@command("phrases", "phrases", "curate", page="curation")
def phrases(
    cluster: Any,
    index: IndexName,
    options: Given,
    output: Output,
    class_: Annotated[
        str | None, typer.Option("--class", metavar="LABEL", help="The same as --label.")
    ] = None,
    terms: Annotated[
        bool, typer.Option("--terms", help="List the stems that the phrases are made of.")
    ] = False,
    pairs: Annotated[
        list[str] | None,
        typer.Option(
            "--synonym", metavar="TERM=MEANING", help="Read a term as another. Repeatable."
        ),
    ] = None,
    curation: Annotated[
        bool, typer.Option("--curation", help="List the blocks, pins, stop words and synonyms.")
    ] = False,
    csv_path: Annotated[
        str | None,
        typer.Option("--csv", metavar="FILE", help="Write CSV to any file; - is standard output."),
    ] = None,
) -> None:
    """List, export and curate the phrases of INDEX.

    On a terminal it lists the first 50, unless you give --top.
    """
    if csv_path and not output.for_people:
        raise UsageError("Give only one of --csv, --json and -o.")
    if class_ is not None:
        options["label"] = class_
    if csv_path not in (None, "-") and "synonyms" in options:
        refuse_to_replace(str(csv_path), [options["synonyms"]])
    if pairs:
        options["synonyms"] = _synonyms(pairs, options)
    changes = any(takes_option(es_keyphrase.curate, name) for name in options if name != "encoding")
    kind = "curation" if curation or changes else "terms" if terms else "phrases"
    job = getattr(es_keyphrase, "curate" if kind == "curation" else kind)
    on_screen = output.for_people and not csv_path and sys.stdout.isatty()
    is_cut = on_screen and kind != "curation" and "top" not in options
    if is_cut:
        options["top"] = _ON_SCREEN
    rows = job(cluster, index, **taken_by(job, options, f"on a list of {kind}"))
    columns = {name: name for name in _COLUMNS[kind]}
    if csv_path:
        _write_csv(csv_path, _COLUMNS[kind], rows)
    else:
        names = {"label names": label_names(cluster, index, "classes")}
        output.show(rows, columns, {**columns, **names} if "classes" in columns else None)
    if changes:
        remedy = f"Run `es-keyphrase mine {index}` to bring the model in line."
        note(f"Saved. Searches and lists follow at once. {remedy}")
    elif is_cut and len(rows) == _ON_SCREEN:
        note(f"These are the first {_ON_SCREEN}. --top N shows more.")


def _synonyms(pairs: list[str], options: Given) -> dict[str, str]:
    if "synonyms" in options:
        raise UsageError("Give --synonym or --synonyms, one at a time.")
    if not all("=" in pair for pair in pairs):
        raise UsageError("Write a synonym as TERM=MEANING.")
    return dict(pair.split("=", 1) for pair in pairs)


def _write_csv(path: str, columns: tuple[str, ...], rows: list[Any]) -> None:
    from ..files.output import replacing, write_csv

    text = io.StringIO(newline="")
    write_csv(text, columns, rows)
    if path == "-":
        sys.stdout.buffer.write(text.getvalue().encode())
        return
    with replacing(path) as file:
        file.write(text.getvalue().encode("utf-8-sig"))  # the mark by which Excel knows UTF-8

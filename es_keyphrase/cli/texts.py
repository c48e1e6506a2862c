"""The commands that give labels and keywords to new text."""

from functools import partial
from typing import Annotated, Any

import typer

import es_keyphrase

from .cells import DECISION, evidence, first_phrases, named, scored
from .messages import UsageError
from .output import Output, ResultRow, TableColumns, print_text, progress_bars
from .parameters import Files, IndexName, Text
from .registry import Given, command, exactly_one, taken_by


@command("classify", "classify_many", page="labels")
def classify(
    cluster: Any,
    index: IndexName,
    options: Given,
    output: Output,
    text: Text = None,
    files: Files = None,
) -> None:
    """Label a text, with the evidence for it."""
    exactly_one(text=text, files=files)
    columns: TableColumns = {
        "id": "id",
        "labels": decision,
        "phrases": own_phrases,
        "neighbours": lambda row: [near["id"] for near in row["neighbours"]],
    }
    sheet = {"id": "id", **DECISION, "neighbours": columns["neighbours"]}
    if text is not None:
        options = taken_by(es_keyphrase.classify, options, "on one text")
        row = es_keyphrase.classify(cluster, index, text, **options)
        return _explain(row) if output.for_people else output.show([row], sheet)
    with progress_bars(output) as progress:
        rows = es_keyphrase.classify_many(cluster, index, files, progress=progress, **options)
        output.show(rows, columns, sheet)


def decision(row: ResultRow) -> list[str]:
    """Write the chosen labels with their scores, or say that the text is on another subject."""
    return ["none: on another subject"] if row.get("unrelated") else scored(row["labels"])


def own_phrases(row: ResultRow) -> list[str]:
    """Write the evidence, label by label where there are several."""
    return evidence(row) if len(row["labels"]) > 1 else first_phrases(row)


def _explain(row: ResultRow) -> None:
    parts = {
        "Labels": decision(row) or ["none: too little evidence"],
        "Ranking": [f"{label['score']:.2f}  {named(label)}" for label in row["ranking"]],
        "Phrases": evidence(row) if len(row["labels"]) > 1 else [", ".join(first_phrases(row))],
        "Neighbours": [
            f"{hit['score']:.2f}  {hit['id']} ({', '.join(hit['labels'])})"
            for hit in row["neighbours"]
        ],
    }
    for heading, lines in parts.items():
        for number, line in enumerate(filter(None, lines)):
            print_text(f"{'' if number else heading:<12}{line}")


@command("keywords", "keywords_many", "extract_keywords_many", page="keywords")
def keywords(
    connection: Given,
    options: Given,
    output: Output,
    index: Annotated[
        str | None, typer.Argument(metavar="INDEX", help="The index whose model is used.")
    ] = None,
    text: Text = None,
    files: Files = None,
) -> None:
    """Extract a text's keywords.

    With no INDEX, it needs no model and no cluster, and reads each text by itself.
    """
    if text is None and files is None:
        index, text = None, index  # a lone argument is the text
    exactly_one(text=text, files=files)
    job: Any
    if index is None:
        if connection:
            raise UsageError(f"`{min(connection)}=` has no effect without an INDEX. Name one.")
        job = es_keyphrase.extract_keywords_many if files else es_keyphrase.extract_keywords
        options = taken_by(job, options, "on one text")
    else:
        job = es_keyphrase.keywords_many if files else es_keyphrase.keywords
        options = taken_by(job, options, "with an INDEX, whose model decides that")
        job = partial(job, es_keyphrase.connect(**connection), index)
    if files:
        with progress_bars(output) as progress:
            rows = job(files, progress=progress, **options)
            return output.show(rows, {"id": "id", "keywords": lambda row: scored(row["keywords"])})
    found = job(text, **options)
    row = {"id": "", "keywords": found} if index is None else found
    output.show([row], {"keyword": "text", "score": "score"}, lines=lambda row: row["keywords"])

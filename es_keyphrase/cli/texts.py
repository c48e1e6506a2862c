"""The commands that give labels and keywords to new text."""

from typing import Any

import es_keyphrase

from .cells import DECISION, evidence, first_phrases, named, scored
from .output import Columns, Output, Row, print_text, progress_bars
from .parameters import Files, Index, Text
from .registry import Given, command, exactly_one, taken_by


@command("classify", "classify_many", page="labels")
def classify(
    cluster: Any,
    index: Index,
    options: Given,
    output: Output,
    text: Text = None,
    files: Files = None,
) -> None:
    """Label a text, with the evidence for it."""
    exactly_one(text=text, files=files)
    columns: Columns = {
        "id": "id",
        "labels": lambda row: scored(row["labels"]),
        "phrases": first_phrases,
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


def _explain(row: Row) -> None:
    parts = {
        "Labels": [", ".join(scored(row["labels"])) or "none: too little evidence"],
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


@command("keywords", "keywords_many", page="keywords")
def keywords(
    cluster: Any,
    index: Index,
    options: Given,
    output: Output,
    text: Text = None,
    files: Files = None,
) -> None:
    """Extract a text's keywords."""
    exactly_one(text=text, files=files)
    if text is not None:
        options = taken_by(es_keyphrase.keywords, options, "on one text")
        row = es_keyphrase.keywords(cluster, index, text, **options)
        columns = {"keyword": "text", "score": "score"}
        return output.show([row], columns, lines=lambda row: row["keywords"])
    with progress_bars(output) as progress:
        rows = es_keyphrase.keywords_many(cluster, index, files, progress=progress, **options)
        output.show(rows, {"id": "id", "keywords": lambda row: scored(row["keywords"])})

"""The parts of rows, put so that a person can read them in a table or a sheet."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

import es_keyphrase

from .output import ResultRow, TableColumns

_ON_SCREEN = 6  # phrases in one cell


def scored(items: Iterable[ResultRow]) -> list[str]:
    """Write labels or keywords with their scores."""
    return [f"{item.get('text') or named(item)} ({item['score']:.2f})" for item in items]


def named(label: ResultRow) -> str:
    return " ".join(label[key] for key in ("label", "name") if key in label)


def phrase_texts(row: ResultRow) -> list[str]:
    """Write each of a row's phrases once, saying so if all of its mentions are negated."""
    denied: dict[str, bool] = {}
    for phrase in row.get("phrases", ()):
        flags = phrase.get("negated") or [False]
        denied[phrase["text"]] = denied.get(phrase["text"], True) and all(flags)
    return [f"{text} (negated)" if negated else text for text, negated in denied.items()]


def first_phrases(row: ResultRow) -> list[str]:
    return phrase_texts(row)[:_ON_SCREEN]


def evidence(row: ResultRow) -> list[str]:
    """Write each chosen label with the phrases that speak for it."""
    found = ((label, first_phrases(label)) for label in row["labels"])
    each = [f"{label['label']}: {', '.join(texts)}" for label, texts in found if texts]
    return each or first_phrases(row)


def excerpt(hit: ResultRow) -> str:
    """Write each snippet on a line, with the matches in guillemets."""
    pieces = []
    for snippet in hit["snippets"]:
        text = snippet["text"]
        for start, end in reversed(snippet["marks"]):
            text = f"{text[:start]}«{text[start:end]}»{text[end:]}"
        before, after = "… " if snippet["start"] else "", " …" if snippet["more"] else ""
        pieces.append(before + " ".join(text.split()) + after)
    return "\n".join(pieces)


def stored_field(name: str, hit: ResultRow) -> Any:
    """Pick a field that was asked for out of a hit. An object is written as JSON."""
    value: Any = hit["fields"]
    for step in () if "*" in name else [name] if name in value else name.split("."):
        if not isinstance(value, dict):
            break  # a list of objects, which holds only the part that was asked for
        value = value.get(step)
    items = value if isinstance(value, list) else [value]
    is_plain = not any(isinstance(item, dict | list) for item in items)
    return value if is_plain else json.dumps(value, ensure_ascii=False)


def label_names(cluster: Any, index: str, key: str = "labels") -> Callable[[ResultRow], list[str]]:
    """Make a column of the names of the labels that rows list under `key`."""

    @cache
    def names() -> dict[str, str]:
        classes = es_keyphrase.about(cluster, index)["classes"]
        return {it["label"]: it["name"] for it in classes if "name" in it}

    return lambda row: _in_step([names().get(label) for label in row[key] or ()], row[key])


def _in_step(names: Sequence[str | None], labels: Sequence[str]) -> list[str]:
    """Let a label without a name stand for itself, so that the two columns can be read together."""
    return [name or label for name, label in zip(names, labels, strict=True)] if any(names) else []


# `labels` holds the codes alone, so that a corrected sheet can be read as records again.
DECISION: TableColumns = {
    "labels": lambda row: [label["label"] for label in row["labels"]],
    "label names": lambda row: _in_step(
        [it.get("name") for it in row["labels"]], [it["label"] for it in row["labels"]]
    ),
    "confidence": lambda row: min((round(it["score"], 3) for it in row["labels"]), default=None),
    "evidence": evidence,
    "ranking": lambda row: scored(row["ranking"]),
}
"""A sheet's columns for the labels that a record was given."""


def progress_sentence(progress: ResultRow, index: str) -> str:
    """Say how many records have been reviewed, and whether it is time to mine again."""
    counts = f"Decided records: {progress['total']:,}; new to the model: {progress['new']:,}."
    advice = f" That is enough to mine again: run `es-keyphrase mine {index}`."
    return counts + (advice if progress["enough"] else "")

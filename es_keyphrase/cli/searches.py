"""The commands that find records and phrases."""

import json
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import typer

import es_keyphrase

from .cells import excerpt, first_phrases, label_names, phrase_texts, stored_field
from .messages import UsageError, note
from .output import Output, ResultRow, TableColumns, progress_bars
from .parameters import Files, IndexName, Text
from .registry import Given, command, default_of, exactly_one, taken_by

_ShowQuery = Annotated[
    bool, typer.Option("--show-query", help="Print the request for curl or Kibana; send nothing.")
]
_Phrases = Annotated[
    list[str] | None, typer.Argument(metavar="PHRASE", help="A phrase, in quotes.")
]
_HIT: TableColumns = {"id": "id", "score": "score", "labels": "labels"}


@command("search", "search", page="search")
def search(
    cluster: Any,
    index: IndexName,
    options: Given,
    output: Output,
    phrase: _Phrases = None,
    show_query: _ShowQuery = False,
) -> None:
    """Find the records that hold a phrase.

    Any inflection matches, with words between, inside one sentence. Given several phrases, a
    record must hold them all.
    """
    if show_query:
        page = {
            key: options.pop(name, default_of(es_keyphrase.search, name))
            for key, name in (("from", "offset"), ("size", "size"))
        }
        options = taken_by(es_keyphrase.phrase_query, options, "with --show-query")
        query = es_keyphrase.phrase_query(cluster, index, phrase or (), **options)
        return _print_request({"query": query, **page}, output)
    if options.get("facets"):
        found = es_keyphrase.search(cluster, index, phrase or (), **options | {"size": 0})
        rows = ({"facet": name, **row} for name, rows in found["facets"].items() for row in rows)
        counts: TableColumns = {"facet": "facet", "value": "value", "records": "count"}
        output.show(rows, counts, {**counts, "label names": _facet_names(cluster, index)})
    else:
        found = es_keyphrase.search(cluster, index, phrase or (), **options)
        columns = {**_HIT, **_asked_columns(options), "text": excerpt}
        output.show(found["hits"], columns, _sheet_of_hits(cluster, index, options))
    if found["total"] and not output.as_json:
        note(f"Records that match: {found['total']:,}.")


@command("record", "record", page="search")
def record(
    cluster: Any,
    index: IndexName,
    id: Annotated[str, typer.Argument(metavar="ID", help="The record's id.")],
    options: Given,
    output: Output,
    phrase: _Phrases = None,
) -> None:
    """Show one whole record, with the phrases marked."""
    row = es_keyphrase.record(cluster, index, id, phrase or (), **options)
    columns: TableColumns = {
        "id": "id",
        "labels": "labels",
        "keywords": "keywords",
        "text": lambda row: excerpt({"snippets": row["texts"]}),
    }
    output.show([row], columns, {**columns, "label names": label_names(cluster, index)})


@command("suggest", "suggest", page="search")
def suggest(
    cluster: Any,
    index: IndexName,
    prefix: Annotated[str, typer.Argument(metavar="PREFIX", help="What has been typed so far.")],
    options: Given,
    output: Output,
) -> None:
    """Complete a half-typed word or phrase."""
    rows = es_keyphrase.suggest(cluster, index, prefix, **options)
    output.show(rows, {"phrase": "text", "records": "count"})


@command("similar", "similar_many", "similar_query", page="search")
def similar(
    cluster: Any,
    index: IndexName,
    options: Given,
    output: Output,
    text: Text = None,
    id: Annotated[
        str | None, typer.Option("--id", metavar="ID", help="A stored record in place of TEXT.")
    ] = None,
    files: Files = None,
    # A person wants to see why; a program, whose default is off, wants speed.
    evidence: Annotated[
        bool, typer.Option(help="Name the phrases that each hit shares; without them is faster.")
    ] = True,
    show_query: _ShowQuery = False,
) -> None:
    """Find the records nearest to a text or a stored record."""
    exactly_one(text=text, id=id, files=files)
    if show_query:
        exactly_one(text=text, id=id)
        size = options.pop("size", default_of(es_keyphrase.similar, "size"))
        options = taken_by(es_keyphrase.similar_query, options, "with --show-query")
        query = es_keyphrase.similar_query(cluster, index, text, id=id, **options)
        return _print_request({"query": query, "size": size}, output)
    job: Any = es_keyphrase.similar_many if files else es_keyphrase.similar
    options = taken_by(job, options, "without --show-query") | {"evidence": evidence}
    columns = {**_HIT, **_asked_columns(options)}
    if evidence:
        columns["shared phrases"] = first_phrases
    sheet = _sheet_of_hits(cluster, index, options)
    if not files:
        return output.show(job(cluster, index, text, id=id, **options), columns, sheet)
    with progress_bars(output) as progress:
        output.show(
            job(cluster, index, files, progress=progress, **options),
            {"for": "for", **columns},
            {"for": "for", **sheet},
            lambda row: ({"for": row["id"], **hit} for hit in row["hits"]),
        )


def _sheet_of_hits(cluster: Any, index: str, options: Given) -> TableColumns:
    names = label_names(cluster, index)
    more = {"label names": names, **_asked_columns(options), "phrases": phrase_texts}
    return {**_HIT, **more, "text": excerpt}


def _facet_names(cluster: Any, index: str) -> Callable[[ResultRow], list[str]]:
    names = label_names(cluster, index)
    return lambda row: names({"labels": [row["value"]]}) if row["facet"] == "labels" else []


def _asked_columns(options: Given) -> TableColumns:
    """Make the columns that a hit has only if an option asks for them."""
    columns: dict[str, Any] = {"copies": "copies"} if options.get("fold_copies") else {}
    for name in options.get("fields", ()):
        heading = f"field {name}" if name in ("*", "for", "text", "phrases", *_HIT) else name
        columns[heading] = partial(stored_field, name)
    return columns


def _print_request(request: dict[str, Any], output: Output) -> None:
    if output.path is not None:
        raise UsageError("--show-query prints a request, and has no rows for -o. Leave one out.")
    # Escaped to ASCII, it survives any terminal, and holds lone surrogates and long integers.
    layout: dict[str, Any] = {"separators": (",", ":")} if output.as_json else {"indent": 2}
    print(json.dumps(request, **layout))

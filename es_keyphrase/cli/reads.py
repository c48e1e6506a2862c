"""The commands that query a cluster."""

import sys
from typing import Any

import click

import es_keyphrase

from .options import Command, cluster_options, encoding_option, filter_option, json_option
from .output import Columns, printable, progress_bars, scored, show

_FILE = click.option(
    "--file", "files", metavar="FILE", multiple=True, help="Records in place of TEXT; - is stdin."
)
_LABELS = click.option(
    "--label", "labels", metavar="LABEL", multiple=True, help="Only records with one of these."
)
_SHOW_QUERY = click.option(
    "--show-query", is_flag=True, help="Print the request for curl or Kibana, and send nothing."
)


def _number(flag: str, default: int, help: str) -> Command:
    return click.option(flag, metavar="N", default=default, show_default=True, help=help)


def _several(flag: str, name: str, metavar: str, help: str) -> Command:
    return click.option(flag, name, metavar=metavar, multiple=True, help=f"{help} Repeatable.")


def _evidence(help: str) -> Command:
    return click.option("--evidence/--no-evidence", default=True, help=help)


def _one_of(**given: object) -> None:
    if sum(value not in (None, ()) for value in given.values()) != 1:
        names = [name if name.isupper() else f"--{name}" for name in given]
        raise click.UsageError(f"Give exactly one of {', '.join(names[:-1])} and {names[-1]}.")


def _print_request(query: dict[str, Any], as_json: bool, **rest: int) -> None:
    import json

    # Escaped to ASCII, it survives any terminal, and holds lone surrogates and long integers.
    layout: dict[str, Any] = {"separators": (",", ":")} if as_json else {"indent": 2}
    print(json.dumps({"query": query, **rest}, **layout))


def _excerpt(hit: dict[str, Any]) -> str:
    """Write each snippet on a line, with the matches in guillemets."""
    pieces = []
    for snippet in hit["snippets"]:
        text = snippet["text"]
        for start, end in reversed(snippet["marks"]):
            text = f"{text[:start]}«{text[start:end]}»{text[end:]}"
        pieces.append(
            "… " * bool(snippet["start"]) + " ".join(text.split()) + " …" * snippet["more"]
        )
    return "\n".join(pieces)


def _phrases(row: dict[str, Any]) -> list[str]:
    return list(dict.fromkeys(phrase["text"] for phrase in row["phrases"]))[:6]


_HIT: Columns = {"id": "id", "score": "score", "labels": "labels"}


@click.command()
@click.argument("index")
@click.argument("phrase", nargs=-1)
@_several("--any", "any_of", "PHRASE", "The record holds at least one of these.")
@_several("--not", "none_of", "PHRASE", "The record holds none of these.")
@click.option("--window", type=int, metavar="N", help="Words that a phrase may span.  [length + 2]")
@_LABELS
@_several("--with-phrase", "phrases", "VALUE", "Only records with this value of the phrases facet.")
@_several("--with-keyword", "keywords", "VALUE", "Only records with this keyword.")
@filter_option
@_number("--size", 10, "Records to show.")
@_number("--offset", 0, "Records to pass over first.")
@click.option("--facets", is_flag=True, help="Count labels, phrases and keywords instead.")
@_SHOW_QUERY
@json_option
@cluster_options
def search(
    cluster: Any,
    index: str,
    phrase: tuple[str, ...],
    size: int,
    offset: int,
    facets: bool,
    show_query: bool,
    as_json: bool,
    **criteria: Any,
) -> None:
    """Find the records that hold a phrase.

    Any inflection matches, with words between, inside one sentence. Quote each phrase: given
    several, a record must hold them all.
    """
    if show_query:
        query = es_keyphrase.phrase_query(cluster, index, phrase, **criteria)
        return _print_request(query, as_json, **{"from": offset, "size": size})
    size = 0 if facets else size
    found = es_keyphrase.search(
        cluster, index, phrase, size=size, offset=offset, facets=facets, **criteria
    )
    if facets:
        rows = ({"facet": name, **row} for name, rows in found["facets"].items() for row in rows)
        show(rows, as_json, {"facet": "facet", "value": "value", "records": "count"})
    else:
        show(found["hits"], as_json, {**_HIT, "text": _excerpt})
    if found["total"] and not as_json:
        click.echo(f"Records that match: {found['total']:,}.", err=True)


@click.command()
@click.argument("index")
@click.argument("prefix")
@_number("--size", 10, "Phrases to offer.")
@json_option
@cluster_options
def suggest(cluster: Any, index: str, prefix: str, size: int, as_json: bool) -> None:
    """Complete a half-typed word or phrase."""
    rows = es_keyphrase.suggest(cluster, index, prefix, size=size)
    show(rows, as_json, {"phrase": "text", "records": "count"})


@click.command()
@click.argument("index")
@click.argument("text", required=False)
@click.option("--id", metavar="ID", help="A stored record in place of TEXT.")
@_FILE
@_number("--size", 10, "Records to show.")
@_LABELS
@filter_option
@_evidence("Name the phrases that each hit shares; without them is faster.")
@_SHOW_QUERY
@click.option("--max-phrases", type=int, metavar="N", help="For --show-query: the heaviest only.")
@encoding_option
@json_option
@cluster_options
def similar(
    cluster: Any,
    index: str,
    text: str | None,
    id: str | None,
    files: tuple[str, ...],
    size: int,
    evidence: bool,
    show_query: bool,
    max_phrases: int | None,
    encoding: str,
    as_json: bool,
    **scope: Any,
) -> None:
    """Find the records nearest to a text or a stored record."""
    _one_of(TEXT=text, id=id, file=files)
    if show_query:
        _one_of(TEXT=text, id=id)
        query = es_keyphrase.similar_query(
            cluster, index, text, id=id, max_phrases=max_phrases, **scope
        )
        return _print_request(query, as_json, size=size)
    if max_phrases is not None:
        raise click.UsageError("--max-phrases goes with --show-query.")
    columns = {**_HIT, "shared phrases": _phrases} if evidence else _HIT
    scope.update(size=size, evidence=evidence)
    if not files:
        return show(es_keyphrase.similar(cluster, index, text, id=id, **scope), as_json, columns)
    with progress_bars(streaming=True) as progress:
        rows = es_keyphrase.similar_many(
            cluster, index, files, encoding=encoding, progress=progress, **scope
        )
        flat = ({"for": row["id"], **hit} for row in rows for hit in row["hits"])
        show(rows if as_json else flat, as_json, {"for": "for", **columns})


@click.command()
@click.argument("index")
@click.argument("text", required=False)
@_FILE
@click.option(
    "--method",
    type=click.Choice(["auto", "neighbours", "weights"]),
    default="auto",
    show_default=True,
    help="A vote of the nearest records, the model's weights, or the blend that validated best.",
)
@click.option("--min-confidence", metavar="P", default=0.0, help="Choose no less likely label.")
@_several("--label", "labels", "LABEL", "Give only these labels.")
@_several("--exclude-label", "exclude_labels", "LABEL", "Never give these labels.")
@filter_option
@_number("--top", 5, "Labels to rank.")
@_number("--neighbours", 5, "Nearest labelled records to show.")
@_evidence("Name the phrases behind each answer; without them is faster.")
@encoding_option
@json_option
@cluster_options
def classify(
    cluster: Any,
    index: str,
    text: str | None,
    files: tuple[str, ...],
    encoding: str,
    as_json: bool,
    **options: Any,
) -> None:
    """Label a text, with the evidence for it."""
    _one_of(TEXT=text, file=files)
    if text is not None:
        row = es_keyphrase.classify(cluster, index, text, **options)
        return show([row], True, {}) if as_json else _explain(row)
    columns: Columns = {
        "id": "id",
        "labels": lambda row: scored(row["labels"]),
        "phrases": _phrases,
        "neighbours": lambda row: [near["id"] for near in row["neighbours"]],
    }
    with progress_bars(streaming=True) as progress:
        rows = es_keyphrase.classify_many(
            cluster, index, files, encoding=encoding, progress=progress, **options
        )
        show(rows, as_json, columns)


def _explain(row: Any) -> None:
    ranking = (
        f"{item['score']:.2f}  {item['label']} {item.get('name', '')}" for item in row["ranking"]
    )
    near = (
        f"{hit['score']:.2f}  {hit['id']} ({', '.join(hit['labels'])})" for hit in row["neighbours"]
    )
    parts = {
        "Labels": [scored(row["labels"]) or "none: too little evidence"],
        "Ranking": list(ranking),
        "Phrases": [", ".join(_phrases(row))],
        "Neighbours": list(near),
    }
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    for heading, lines in parts.items():
        for number, line in enumerate(filter(None, lines)):
            print(f"{'' if number else heading:<12}{printable(line.rstrip())}")


@click.command()
@click.argument("index")
@click.argument("text", required=False)
@_FILE
@_number("--top", 10, "Keywords for each text.")
@click.option("--vocabulary", metavar="FILE", help="Take keywords from these terms alone.")
@encoding_option
@json_option
@cluster_options
def keywords(
    cluster: Any,
    index: str,
    text: str | None,
    files: tuple[str, ...],
    encoding: str,
    as_json: bool,
    **options: Any,
) -> None:
    """Extract a text's keywords."""
    _one_of(TEXT=text, file=files)
    if text is not None:
        row = es_keyphrase.keywords(cluster, index, text, **options)
        return show(
            [row] if as_json else row["keywords"], as_json, {"keyword": "text", "score": "score"}
        )
    with progress_bars(streaming=True) as progress:
        rows = es_keyphrase.keywords_many(
            cluster, index, files, encoding=encoding, progress=progress, **options
        )
        show(rows, as_json, {"id": "id", "keywords": lambda row: scored(row["keywords"])})

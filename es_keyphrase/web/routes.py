"""The routes of the REST API. Each calls one job, and none of those writes."""

from collections.abc import Callable
from typing import Any, NamedTuple

from pydantic import create_model

import es_keyphrase

from ..core.rows import PhraseListing
from ..jobs.common import results
from . import bodies

PREFIX = "/api/indices"


class Route(NamedTuple):
    """`job` takes the connection, the index and the fields of `asks`: a body, or a GET's query."""

    method: str
    name: str
    description: str
    job: Callable[..., Any]
    asks: type[bodies.Body]
    gives: Any


def _under(key: str, job: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *place, **options: {key: job(*place, **options)}


def _each_request(job: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *place, requests: {"results": [job(*place, **vars(it)) for it in requests]}


def _each_record(job: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *place, records, **options: {"results": list(job(*place, records, **options))}


def _list_of(name: str, key: str, row: Any) -> Any:
    fields: dict[str, Any] = {key: (list[row], ...)}
    return create_model(name, **fields)


def _phrases(*place: Any, label: str | None, size: int) -> Any:
    return {"phrases": es_keyphrase.phrases(*place, label=label, top=size)}


_suggest = _under("suggestions", es_keyphrase.suggest)
_Suggestions = _list_of("Suggestions", "suggestions", results.Suggestion)

LISTING = Route(
    "GET",
    "indices",
    "List the indices that are served.",
    _under("indices", lambda names: names),
    bodies.InUrl,
    _list_of("Indices", "indices", str),
)
"""The route of PREFIX itself, whose job takes the names."""

OF_AN_INDEX = {
    "": Route(
        "GET",
        "about",
        "Name the live model and its classes.",
        es_keyphrase.about,
        bodies.InUrl,
        results.About,
    ),
    "/phrases": Route(
        "GET",
        "phrases",
        "List the phrases of the Authority list, or of one class.",
        _phrases,
        bodies.Listed,
        _list_of("Phrases", "phrases", PhraseListing),
    ),
    "/search": Route(
        "POST",
        "search",
        "Find the records that hold a phrase, tightest match first.",
        es_keyphrase.search,
        bodies.Search,
        results.SearchResult,
    ),
    "/search/batch": Route(
        "POST",
        "search_batch",
        "Run several searches.",
        _each_request(es_keyphrase.search),
        bodies.SearchBatch,
        _list_of("Searches", "results", results.SearchResult),
    ),
    "/suggest": Route(
        "POST",
        "suggest",
        "Complete a half-typed word or phrase.",
        _suggest,
        bodies.Suggest,
        _Suggestions,
    ),
    "/suggest/batch": Route(
        "POST",
        "suggest_batch",
        "Complete several prefixes.",
        _each_request(_suggest),
        bodies.SuggestBatch,
        _list_of("Completions", "results", _Suggestions),
    ),
    "/similar": Route(
        "POST",
        "similar",
        "Find the records nearest to a text or a stored record.",
        _under("hits", es_keyphrase.similar),
        bodies.Similar,
        _list_of("Hits", "hits", results.Hit),
    ),
    "/similar/batch": Route(
        "POST",
        "similar_batch",
        "Find the nearest records of each record.",
        _each_record(es_keyphrase.similar_many),
        bodies.SimilarBatch,
        _list_of("SimilarRows", "results", results.SimilarRow),
    ),
    "/classify": Route(
        "POST",
        "classify",
        "Label a text, with the evidence for it.",
        es_keyphrase.classify,
        bodies.Classify,
        results.Classification,
    ),
    "/classify/batch": Route(
        "POST",
        "classify_batch",
        "Label each record.",
        _each_record(es_keyphrase.classify_many),
        bodies.ClassifyBatch,
        _list_of("Answers", "results", results.Classification),
    ),
    "/keywords": Route(
        "POST",
        "keywords",
        "Extract a text's keywords.",
        es_keyphrase.keywords,
        bodies.Keywords,
        results.KeywordsRow,
    ),
    "/keywords/batch": Route(
        "POST",
        "keywords_batch",
        "Extract each record's keywords.",
        _each_record(es_keyphrase.keywords_many),
        bodies.KeywordsBatch,
        _list_of("KeywordRows", "results", results.KeywordsRow),
    ),
}
"""By what follows PREFIX/INDEX in the path."""

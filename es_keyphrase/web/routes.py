"""The routes under /api/indices/INDEX. Each calls one job, and none of those writes."""

from collections.abc import Callable, Iterator
from inspect import signature
from typing import Any, NamedTuple, get_args, get_origin

from pydantic import BaseModel, Field, create_model

import es_keyphrase as kp

from ..core import limits
from .bodies import InUrl, TextList, batch_of, body_of

Job = Callable[..., Any]


class Route(NamedTuple):
    """`job` is called with the connection, the index and the fields of `asks`.

    `asks` is the body of a POST, or the query string of a GET if it derives from `InUrl`.
    """

    path: str
    name: str
    description: str
    asks: type[BaseModel]
    job: Job
    gives: Any
    echoes: bool = False  # the reply holds the caller's own documents, to be stored as they are


def whole(job: Job) -> tuple[Job, Any]:
    """Return `job` and `gives` for a reply that is just what the job returns."""
    return job, signature(job).return_annotation


def under(key: str, job: Job) -> tuple[Job, Any]:
    """The same for a reply that holds it under a key. A stream of rows becomes a list."""
    gives = signature(job).return_annotation
    streams = get_origin(gives) is Iterator

    def call(*place: Any, **options: Any) -> dict[str, Any]:
        answer = job(*place, **options)
        return {key: list(answer) if streams else answer}

    return call, _reply(job.__name__, key, list[get_args(gives)[0]] if streams else gives)  # type: ignore[misc]


def _reply(name: str, key: str, kind: Any) -> Any:
    field: dict[str, Any] = {key: (kind, ...)}
    return create_model(f"{name.title().replace('_', '')}Reply", **field)


def _and_batch(single: Route) -> tuple[Route, Route]:
    """Add the route that takes several of a route's requests."""

    def call(*place: Any, requests: list[BaseModel]) -> dict[str, Any]:
        return {"results": [single.job(*place, **vars(request)) for request in requests]}

    name = f"{single.name}_batch"
    gives = _reply(name, "results", list[single.gives])  # type: ignore[name-defined]
    description = f"Answer several requests of `{single.name}`."
    return single, Route(
        f"{single.path}/batch", name, description, batch_of(single.asks), call, gives
    )


def _batch_of_records(name: str, description: str, job: Job) -> Route:
    about = "Records with the index's own text fields, and an id if they have one."
    records = list[dict[str, Any]], Field(max_length=limits.REQUEST_ITEMS, description=about)
    call, gives = under("results", job)
    return Route(
        f"/{name}/batch",
        f"{name}_batch",
        description,
        body_of(job, f"{name.title()}Batch", records=records),
        lambda *place, records, **options: call(*place, records, **options),
        gives,
    )


_list_phrases, _PhraseList = under("phrases", kp.phrases)


def _phrases(*place: Any, size: int, **options: Any) -> Any:
    return _list_phrases(*place, top=size, **options)


_TEXT = str, ...
_PHRASE: Any = str | TextList, Field([], description="A phrase, or several that must all occur.")
_LIKE: dict[str, Any] = {
    "text": (str | None, None),
    "id": (str | None, Field(None, description="A stored record, in place of text.")),
}
_DOCUMENTS = list[dict[str, Any]], Field(max_length=limits.REQUEST_ITEMS)
_LISTED = int, Field(100, ge=1, le=10_000, description="How many to list.")

ROUTES = (
    Route("", "about", "Name the live model and its classes.", InUrl, *whole(kp.about)),
    Route(
        "/phrases",
        "phrases",
        "List the phrases of the index, or of one class.",
        body_of(kp.phrases, "Listing", base=InUrl, without=("top", "filter"), size=_LISTED),
        _phrases,
        _PhraseList,
    ),
    Route(
        "/phrases",
        "phrases_of_subset",
        "List the phrases that set the records which match a filter apart.",
        body_of(kp.phrases, "Phrases", without=("top",), size=_LISTED),
        _phrases,
        _PhraseList,
    ),
    Route(
        "/record",
        "record",
        "Give one whole record, with marks where the phrases stand.",
        body_of(kp.record, "Record", id=_TEXT, phrase=(str | TextList, [])),
        *whole(kp.record),
    ),
    *_and_batch(
        Route(
            "/search",
            "search",
            "Find the records that hold a phrase, tightest match first.",
            body_of(kp.search, "Search", phrase=_PHRASE),
            *whole(kp.search),
        )
    ),
    Route(
        "/phrase_query",
        "phrase_query",
        "Build the query that `search` sends, to nest in your own.",
        body_of(kp.phrase_query, "PhraseQuery", phrase=_PHRASE),
        *under("query", kp.phrase_query),
    ),
    *_and_batch(
        Route(
            "/suggest",
            "suggest",
            "Complete a half-typed word or phrase.",
            body_of(kp.suggest, "Suggest", prefix=_TEXT),
            *under("suggestions", kp.suggest),
        )
    ),
    Route(
        "/similar",
        "similar",
        "Find the records nearest to a text or a stored record.",
        body_of(kp.similar, "Similar", **_LIKE),
        *under("hits", kp.similar),
    ),
    _batch_of_records("similar", "Find the nearest records of each record.", kp.similar_many),
    Route(
        "/similar_query",
        "similar_query",
        "Build a query for the nearest records, to nest in your own.",
        body_of(kp.similar_query, "SimilarQuery", **_LIKE),
        *under("query", kp.similar_query),
    ),
    Route(
        "/classify",
        "classify",
        "Label a text, with the evidence for it.",
        body_of(kp.classify, "Classify", text=_TEXT),
        *whole(kp.classify),
    ),
    _batch_of_records("classify", "Label each record.", kp.classify_many),
    Route(
        "/keywords",
        "keywords",
        "Extract a text's keywords.",
        body_of(kp.keywords, "Keywords", text=_TEXT),
        *whole(kp.keywords),
    ),
    _batch_of_records("keywords", "Extract each record's keywords.", kp.keywords_many),
    Route(
        "/enrich",
        "enrich",
        "Return documents with our fields added, for you to index. It stores none of them.",
        body_of(kp.enrich_documents, "Enrich", documents=_DOCUMENTS),
        *under("results", kp.enrich_documents),
        echoes=True,
    ),
)

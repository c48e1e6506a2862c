"""The REST API. Each route calls one job, and none of those writes."""

import logging
import time
from collections.abc import Collection, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, Response
from fastapi.staticfiles import StaticFiles
from pydantic import create_model

import es_keyphrase

from ..engine.connection import Connection
from ..engine.transport import dumps
from ..errors import ClusterError, KeyphraseError, LimitError, ModelError
from ..jobs import results
from ..rows import PhraseListing
from . import bodies
from .guard import Guard

_PAGE = Path(__file__).parent / "page"
_INDEX = "/api/indices/{index}"
_LISTING_SECONDS = 1.0


class Reply(Response):
    """Rows are already of the declared shape, so they go out with no second validation."""

    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return dumps(content)


class Served:
    """The indices that may be asked about: those named, or else every one that has a model."""

    def __init__(self, cluster: Connection, names: Sequence[str]) -> None:
        self._cluster, self._fixed = cluster, bool(names)
        self._names, self._expires = list(names), 0.0

    def names(self) -> list[str]:
        if not self._fixed and time.monotonic() >= self._expires:
            self._names = es_keyphrase.indices(self._cluster)
            self._expires = time.monotonic() + _LISTING_SECONDS
        return self._names

    def __call__(self, index: str) -> tuple[Connection, str]:
        """Return the first two arguments of a job."""
        if index not in self._names and index not in self.names():
            raise HTTPException(404, "No such index is served here. GET /api/indices lists them.")
        return self._cluster, index


def _list_of(name: str, key: str, row: Any) -> dict[str, Any]:
    fields: dict[str, Any] = {key: (list[row], ...)}
    return {"response_model": create_model(name, **fields)}


def _add_routes(api: FastAPI, served: Served) -> None:
    @api.get("/api/indices", **_list_of("Indices", "indices", str))
    def indices() -> Reply:
        """List the indices that are served."""
        return Reply({"indices": served.names()})

    @api.get(_INDEX, response_model=results.About)
    def about(index: str) -> Reply:
        """Name the live model and its classes."""
        return Reply(es_keyphrase.about(*served(index)))

    @api.get(_INDEX + "/phrases", **_list_of("Phrases", "phrases", PhraseListing))
    def phrases(
        index: str,
        label: str | None = None,
        size: Annotated[int, Query(ge=1, le=10_000)] = 100,
    ) -> Reply:
        """List the phrases of the Authority list, or of one class."""
        return Reply({"phrases": es_keyphrase.phrases(*served(index), label=label, top=size)})

    @api.post(_INDEX + "/search", response_model=results.SearchResult)
    def search(index: str, body: bodies.Search) -> Reply:
        """Find the records that hold a phrase, tightest match first."""
        return Reply(es_keyphrase.search(*served(index), **vars(body)))

    @api.post(_INDEX + "/search/batch", **_list_of("Searches", "results", results.SearchResult))
    def search_batch(index: str, body: bodies.SearchBatch) -> Reply:
        """Run several searches."""
        place = served(index)
        return Reply({"results": [es_keyphrase.search(*place, **vars(r)) for r in body.requests]})

    suggestions = _list_of("Suggestions", "suggestions", results.Suggestion)

    @api.post(_INDEX + "/suggest", **suggestions)
    def suggest(index: str, body: bodies.Suggest) -> Reply:
        """Complete a half-typed word or phrase."""
        return Reply({"suggestions": es_keyphrase.suggest(*served(index), **vars(body))})

    @api.post(
        _INDEX + "/suggest/batch", **_list_of("Completions", "results", *suggestions.values())
    )
    def suggest_batch(index: str, body: bodies.SuggestBatch) -> Reply:
        """Complete several prefixes."""
        place = served(index)
        found = [es_keyphrase.suggest(*place, **vars(request)) for request in body.requests]
        return Reply({"results": [{"suggestions": rows} for rows in found]})

    @api.post(_INDEX + "/similar", **_list_of("Hits", "hits", results.Hit))
    def similar(index: str, body: bodies.Similar) -> Reply:
        """Find the records nearest to a text or a stored record."""
        return Reply({"hits": es_keyphrase.similar(*served(index), **vars(body))})

    @api.post(_INDEX + "/classify", response_model=results.Classification)
    def classify(index: str, body: bodies.Classify) -> Reply:
        """Label a text, with the evidence for it."""
        return Reply(es_keyphrase.classify(*served(index), **vars(body)))

    @api.post(_INDEX + "/keywords", response_model=results.KeywordsRow)
    def keywords(index: str, body: bodies.Keywords) -> Reply:
        """Extract a text's keywords."""
        return Reply(es_keyphrase.keywords(*served(index), **vars(body)))

    def each(job: Any, index: str, body: bodies.Body) -> Reply:
        options = dict(body)
        return Reply({"results": list(job(*served(index), options.pop("records"), **options))})

    @api.post(_INDEX + "/similar/batch", **_list_of("SimilarRows", "results", results.SimilarRow))
    def similar_batch(index: str, body: bodies.SimilarBatch) -> Reply:
        """Find the nearest records of each record."""
        return each(es_keyphrase.similar_many, index, body)

    @api.post(_INDEX + "/classify/batch", **_list_of("Answers", "results", results.Classification))
    def classify_batch(index: str, body: bodies.ClassifyBatch) -> Reply:
        """Label each record."""
        return each(es_keyphrase.classify_many, index, body)

    @api.post(_INDEX + "/keywords/batch", **_list_of("KeywordRows", "results", results.KeywordsRow))
    def keywords_batch(index: str, body: bodies.KeywordsBatch) -> Reply:
        """Extract each record's keywords."""
        return each(es_keyphrase.keywords_many, index, body)


async def _refused(request: Request, error: Exception) -> Reply:
    status = 400
    if isinstance(error, ClusterError):
        # What the cluster calls a bad request is the caller's filter; all else is our upstream.
        status = 400 if getattr(error, "status", None) == 400 else 502
        logging.getLogger("es_keyphrase").warning("%s", error)
    elif isinstance(error, ModelError):
        status = 409
    elif isinstance(error, LimitError):
        status = 413
    return Reply({"detail": str(error)}, status)


async def _invalid(request: Request, error: Any) -> Reply:
    """Name the fields at fault in one sentence; FastAPI's own answer would quote their text."""
    faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5])
    return Reply({"detail": f"{'; '.join(faults)}. /openapi.json describes each request."}, 422)


def create_app(
    cluster: Connection,
    indices: Sequence[str] = (),
    *,
    token: str | None = None,
    allow_hosts: Collection[str] = (),
) -> FastAPI:
    """Return the API and its page as an ASGI application."""
    app = FastAPI(
        title="es-keyphrase",
        version=version("es-keyphrase"),
        docs_url=None,  # FastAPI's own viewers load their scripts from other hosts
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        responses={"4XX": {"model": create_model("Refusal", detail=(str, ...))}},
    )
    _add_routes(app, Served(cluster, indices))
    app.add_route("/", lambda request: FileResponse(_PAGE / "index.html"))
    app.mount("/page", StaticFiles(directory=_PAGE))
    app.add_exception_handler(KeyphraseError, _refused)
    app.add_exception_handler(RequestValidationError, _invalid)
    app.add_middleware(Guard, token=token, hosts=allow_hosts)
    if token:
        schema = app.openapi()
        schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        schema["security"] = [{"token": []}]
    return app

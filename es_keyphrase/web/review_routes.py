"""The routes that `serve --review` adds. They are the only ones that write."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

import es_keyphrase as kp

from ..core import limits
from .bodies import Body, TextList, body_of
from .routes import Job, Route, under, whole


class Decided(Body):
    id: str
    labels: TextList = Field(description="An empty list says that the record has no label.")
    version: str | None = Field(None, description="That of the row which was shown.")


class Undone(Body):
    id: str
    time: str | None = Field(None, description="That of the decision; by default the newest.")


def _with_rows(job: Job) -> tuple[Job, Any]:
    """Return `job` and `gives` for a job that takes rows of decisions, and returns them."""
    answer, gives = under("decisions", job)

    def call(*place: Any, decisions: list[BaseModel], **options: Any) -> Any:
        return answer(*place, [row.model_dump() for row in decisions], **options)

    return call, gives


_SOME = Field(max_length=limits.REQUEST_ITEMS)
_SYNONYMS = Field(None, max_length=limits.REQUEST_ITEMS, description="Terms, and what they mean.")

REVIEW_ROUTES = (
    Route(
        "/review",
        "review",
        "Give the records to check next, with suggested labels.",
        body_of(kp.review, "Review", size=(int, Field(20, ge=1, le=100))),
        *under("rows", kp.review),
    ),
    Route(
        "/review/progress",
        "review_progress",
        "Count the decided records, and say whether enough are new to mine again.",
        body_of(kp.review_progress, "Progress"),
        *whole(kp.review_progress),
    ),
    Route(
        "/decide",
        "decide",
        "Store the labels that a person chose. Nothing is stored if an id or a label is unknown.",
        body_of(kp.decide, "Decide", decisions=(list[Decided], _SOME)),
        *_with_rows(kp.decide),
    ),
    Route(
        "/undo",
        "undo",
        "Take decisions back.",
        body_of(kp.undo, "Undo", decisions=(list[Undone], _SOME)),
        *_with_rows(kp.undo),
    ),
    Route(
        "/decisions",
        "decisions",
        "List the decisions, newest first.",
        body_of(kp.decisions, "Decisions", size=(int, Field(100, ge=1, le=limits.REQUEST_ITEMS))),
        *under("decisions", kp.decisions),
    ),
    Route(
        "/audit",
        "audit",
        "List the stored labels that are probably wrong. It takes about as long as learning does.",
        body_of(kp.audit, "Audit"),
        *under("rows", kp.audit),
    ),
    Route(
        "/curate",
        "curate",
        "Block or pin phrases, and accept abbreviations. With an empty body, list the curation.",
        body_of(kp.curate, "Curate", synonyms=(dict[str, str] | None, _SYNONYMS)),
        *under("curation", kp.curate),
    ),
)


class Reviewing(BaseModel):
    review: bool


def switch_router(review: bool) -> APIRouter:
    router = APIRouter()

    @router.get("/api/review")
    def reviewing() -> Reviewing:
        """Say whether this server was started with `--review`, and so takes decisions."""
        return Reviewing(review=review)

    return router

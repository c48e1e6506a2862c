"""Answers and refusals as JSON. A refusal is one message, and never repeats the request's text."""

import logging
from collections.abc import Mapping
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from ..core.errors import ClusterError, KeyphraseError, LimitError, MissingRecordError, ModelError
from ..core.json_text import dumps
from ..core.options import reworded

_SEE = "/openapi.json describes each request."
_OF_THE_ROUTER = {
    "Not Found": f"There is no such route. {_SEE}",
    "Method Not Allowed": f"This route does not take that method. {_SEE}",
    "There was an error parsing the body": f"The body is not JSON. {_SEE}",
}
_JSON_WORDS = {"True": "true", "False": "false", "None": "null"}
_STATUSES = {MissingRecordError: 404, ModelError: 409, LimitError: 413}


class Refusal(BaseModel):
    detail: str


def json_reply(value: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """Rows are plain JSON already, so FastAPI need not validate and copy them."""
    return Response(dumps(value), status, headers, "application/json")


def refusal_reply(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    return json_reply({"detail": detail}, status, headers)


def with_field_names(message: str) -> str:
    """Rewrite each option that a message names, such as `facets=True`, as a body's field."""

    def spelled(name: str, value: str) -> str:
        return f"`{name}: {_JSON_WORDS.get(value, value)}`" if value else f"`{name}`"

    return reworded(message, spelled)


async def _refused(request: Request, error: HTTPException) -> Response:
    return refusal_reply(
        error.status_code, _OF_THE_ROUTER.get(error.detail, error.detail), error.headers
    )


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    if isinstance(error.body, bytes):
        # A foreign page cannot send this type without asking first.
        return refusal_reply(422, "Send the body with `Content-Type: application/json`.")
    if error.errors()[0]["type"] == "json_invalid":
        return refusal_reply(422, f"The body is not JSON. {_SEE}")
    faults = (
        f"{'.'.join(map(str, fault['loc'][1:])) or 'The body'}: {fault['msg']}"
        for fault in error.errors()[:5]
    )
    return refusal_reply(422, f"{'; '.join(faults)}. {_SEE}")


async def _failed(request: Request, error: KeyphraseError) -> Response:
    status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 400)
    if isinstance(error, ClusterError):
        logging.getLogger("es_keyphrase").warning("%s", error)
        # What the cluster calls a bad request is the caller's filter; all else is our upstream.
        status = 400 if getattr(error, "status", None) == 400 else 502
    return refusal_reply(status, with_field_names(str(error)))


async def _out_of_memory(request: Request, error: MemoryError) -> Response:
    return refusal_reply(503, "The server has too little memory for this. Send less at once.")


async def _crashed(request: Request, error: Exception) -> Response:
    return refusal_reply(500, "The server failed on this request. Its log says where.")


HANDLERS: dict[Any, Any] = {
    HTTPException: _refused,
    RequestValidationError: _invalid,
    KeyphraseError: _failed,
    MemoryError: _out_of_memory,
    Exception: _crashed,
}

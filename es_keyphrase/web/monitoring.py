"""`/health` for a load balancer, and `/metrics` for Prometheus."""

import logging
import time

from fastapi import APIRouter, Response
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..core.errors import KeyphraseError
from .api import ServedIndices
from .replies import json_reply

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)


class Metered:
    """Counts and times requests by their route's name, never by anything that a caller wrote."""

    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        self._requests = Counter(
            "es_keyphrase_requests", "Requests answered.", ("route", "status"), registry=registry
        )
        self._seconds = Histogram(
            "es_keyphrase_request_seconds",
            "The time that a request took.",
            ("route",),
            buckets=_SECONDS,
            registry=registry,
        )
        ProcessCollector(registry=registry)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 500

        async def noted(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, noted)
        finally:
            route = getattr(scope.get("route"), "name", None) or "none"
            self._requests.labels(route, status).inc()
            self._seconds.labels(route).observe(time.perf_counter() - started)


def monitoring_router(served: ServedIndices, registry: CollectorRegistry) -> APIRouter:
    router = APIRouter()

    @router.get("/health", response_model=dict[str, str])
    def health() -> Response:
        """Answer 200 if the cluster and the named indices can be read, else 503. Needs no token."""
        try:
            served.check()
        except KeyphraseError as error:
            # The cause names hosts and indices, which a caller with no token is not told.
            logging.getLogger("es_keyphrase").warning("%s", error)
            return json_reply({"status": "unavailable"}, 503)
        return json_reply({"status": "ok"})

    # It stays off the threads, so that it answers while they all wait for a slow cluster.
    @router.get("/metrics", response_class=Response)
    async def metrics() -> Response:
        """Give the requests' counts and times, in Prometheus's text format."""
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    return router

"""Connecting, and the one path that every request takes."""

import copy
import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Protocol, TypeVar
from urllib.parse import quote, urlencode
from weakref import WeakKeyDictionary

import orjson

from ...core import json_text
from ...core.errors import SettingsError
from . import verbatim
from .access import Access
from .bodies import JSON, NDJSON, BodyLimit, request_json
from .failures import Backoff, RequestError, amazon_refusal, not_json, partial, redirected, refusal

if TYPE_CHECKING:
    from elasticsearch import Elasticsearch

    from .official import Link

T = TypeVar("T")

PATIENCE = 90.0
_QUERY_PATIENCE = 1.5

_log = logging.getLogger("es_keyphrase")


@lru_cache(256)
def path(*parts: str) -> str:
    """Join names into a URL path; no name can reach another endpoint."""
    if any(part in ("", ".", "..") for part in parts):
        raise SettingsError("An index name or id is empty or only dots. Give the real one.")
    return "".join(f"/{quote(part, safe='', errors='replace')}" for part in parts)


@dataclass
class _Shared:
    reached: bool = False
    memories: dict[type, Any] = field(default_factory=dict)


class OwnClient(Protocol):
    """Stands for `Elasticsearch`, which is slow to import."""

    @property
    def transport(self) -> Any: ...


class Cluster:
    """A connection, safe to share between threads."""

    def __init__(self, link: "Link", patience: float | None = None) -> None:
        self._link = link
        self.patience = _QUERY_PATIENCE
        self._job_patience = _default_patience() if patience is None else patience
        self._loads: Callable[[bytes], Any] = json_text.loads
        self._shared = _Shared()

    @property
    def client(self) -> "Elasticsearch":
        """An official client for this cluster."""
        return self._link.client

    @property
    def address(self) -> str:
        """The nodes' URLs, with no credentials."""
        return self._link.address

    def __repr__(self) -> str:
        return f"Cluster({self.address})"

    def close(self) -> None:
        self.client.close()

    def memory(self, kind: type[T]) -> T:
        """Return this connection's one instance of `kind`, which is made on first use.

        A module that remembers something about a cluster declares a class to hold it.
        """
        memories = self._shared.memories
        held: T = memories[kind] if kind in memories else memories.setdefault(kind, kind())
        return held

    def forget(self) -> None:
        """Drop every `memory`."""
        self._shared.memories.clear()

    def patient(self) -> "Cluster":
        """Return a view for long jobs, which waits out an overload or a node's restart."""
        view = copy.copy(self)
        view.patience = self._job_patience
        return view

    def keeping_digits(self) -> "Cluster":
        """Return a view whose replies `verbatim.write` writes back with every number unchanged."""
        view = copy.copy(self)
        view._loads = verbatim.read
        return view

    def call(
        self,
        method: str,
        target: str,
        body: Any = None,
        *,
        params: Mapping[str, Any] | None = None,
        retry: bool = True,
        whole: bool = False,
    ) -> Any:
        """Send a request and return its reply, or raise RequestError.

        A body of bytes is newline-delimited JSON. Failures that may pass are retried with
        back-off. With `whole`, a reply that leaves out shards is such a failure.
        """
        backoff = Backoff(self.patience)
        while True:
            try:
                reply = self._send(method, target, body, params)
                if whole and (failure := partial(reply)):
                    raise failure
                return reply
            except RequestError as error:
                # A cluster that has never answered is more likely a wrong address than an outage.
                if not (retry and self._shared.reached and backoff.retries(error)):
                    raise

    def optional(self, method: str, target: str, body: Any = None, **params: Any) -> Any:
        """Like `call`, but None where this server lacks the API or this user the right to it."""
        try:
            return self.call(method, target, body, params=params)
        except RequestError as error:
            if error.status in (400, 403, 404, 405, 410):
                return None
            raise

    def search(self, index: str, body: Mapping[str, Any], **params: Any) -> dict[str, Any]:
        """Search. With `filter_path`, keep `_shards` and `timed_out` in it."""
        params["allow_partial_search_results"] = False
        reply: dict[str, Any] = self.call(
            "POST", path(index, "_search"), body, params=params, whole=True
        )
        return reply

    def msearch(
        self, index: str, bodies: Sequence[Mapping[str, Any] | bytes], **params: Any
    ) -> list[dict[str, Any]]:
        """Run searches, as dicts or as JSON, together; send again those that may pass.

        With `filter_path`, keep `responses.status`, `.error`, `._shards` and `.timed_out` in it.
        """
        lines = [body if isinstance(body, bytes) else request_json(body) for body in bodies]
        replies: list[dict[str, Any]] = [{}] * len(lines)
        waiting = list(range(len(lines)))
        backoff = Backoff(self.patience)
        while waiting:
            searches = [b"{}\n%b\n" % lines[i] for i in waiting]
            parts = self._in_parts(path(index, "_msearch"), searches, b"".join, params)
            answers = [answer for part in parts for answer in part["responses"]]
            failures: dict[int, RequestError] = {}
            for i, reply in zip(waiting, answers, strict=True):
                replies[i] = reply
                if "error" in reply:
                    failures[i] = refusal(reply.get("status", 500), reply["error"], "a search")
                elif failure := partial(reply):
                    failures[i] = failure
            worst = min(failures.values(), key=lambda failure: failure.wait_limit, default=None)
            if worst and not backoff.retries(worst):
                raise worst
            waiting = list(failures)
        return replies

    def mget(
        self, index: str | None, docs: Sequence[Mapping[str, Any]], **params: Any
    ) -> list[dict[str, Any]]:
        """Get documents as they are now, in order. One that is not there has `found` false."""
        target = path(index, "_mget") if index else "/_mget"
        wanted = [request_json(doc) for doc in docs]
        backoff = Backoff(self.patience)
        while True:
            parts = self._in_parts(target, wanted, _mget_body, params)
            found = [doc for part in parts for doc in part["docs"]]
            errors = [doc["error"] for doc in found if "error" in doc]
            if not errors:
                return found
            failure = refusal(400, errors[0], "a read of records")
            if not backoff.retries(failure):
                raise failure

    def _in_parts(
        self,
        target: str,
        items: list[bytes],
        join: Callable[[list[bytes]], Any],
        params: Mapping[str, Any],
    ) -> Iterator[Any]:
        """Post items in as few requests as the cluster, or a proxy in front of it, accepts."""
        limit = self.memory(BodyLimit)
        while items:
            part = items[: limit.fitting(map(len, items))]
            try:
                reply = self.call("POST", target, join(part), params=params)
            except RequestError as error:
                if error.status != 413 or len(part) == 1:
                    raise
                limit.refused(sum(map(len, part)))
            else:
                items = items[len(part) :]
                yield reply

    def _send(self, method: str, target: str, body: Any, params: Mapping[str, Any] | None) -> Any:
        kind = NDJSON if isinstance(body, bytes) else JSON
        if body is not None and kind is JSON:
            try:
                body = request_json(body)
            except (TypeError, ValueError):
                raise not_json(self.address) from None
        whole = target + _query(*params.items()) if params else target
        status, headers, text = self._link.exchange(method, whole, body, kind)
        _log.debug("%s %s: %d", method, target, status)
        self._shared.reached = True
        try:
            reply = self._loads(text)
        except ValueError:
            reply = None
        if 300 <= status < 400:
            raise redirected(status, self.address, headers.get("location", ""))
        if status >= 400:
            said, what = reply if isinstance(reply, dict) else {}, f"{method} {target}"
            raise amazon_refusal(status, said, what) or refusal(status, said.get("error"), what)
        if not isinstance(reply, dict | list):
            raise not_json(self.address)
        return reply


def _mget_body(docs: list[bytes]) -> Any:
    return {"docs": orjson.Fragment(b"[%b]" % b",".join(docs))}


@lru_cache(256)
def _query(*params: tuple[str, Any]) -> str:
    pairs = [(k, str(v).lower() if isinstance(v, bool) else v) for k, v in params]
    return "?" + urlencode(pairs, quote_via=quote)


_OWN_CLIENTS: WeakKeyDictionary[OwnClient, Cluster] = WeakKeyDictionary()
Connection = Cluster | OwnClient


def as_cluster(cluster: Connection) -> Cluster:
    """Accept what every job accepts. One client always gives the same Cluster, and its caches."""
    if isinstance(cluster, Cluster):
        return cluster
    _require_client(cluster)
    if cluster not in _OWN_CLIENTS:
        _OWN_CLIENTS[cluster] = through_client(cluster)
    return _OWN_CLIENTS[cluster]


def through_access(access: Access, timeout: float | None, patience: float | None) -> Cluster:
    """Return a Cluster with a client of our own making."""
    from .official import Link, new_client

    return Cluster(Link(lambda: new_client(access), timeout), patience)


def through_client(
    client: OwnClient, timeout: float | None = None, patience: float | None = None
) -> Cluster:
    """Return a Cluster that uses the caller's own client."""
    from .official import Link

    # A view, so that `_OWN_CLIENTS` does not keep the client itself alive.
    view = _require_client(client).options()
    return Cluster(Link(lambda: view, timeout), patience)


def _require_client(client: OwnClient) -> "Elasticsearch":
    from elasticsearch import Elasticsearch

    if not isinstance(client, Elasticsearch):
        raise SettingsError(
            "The first argument must be `es_keyphrase.connect(...)` or an Elasticsearch client."
        )
    return client


def _default_patience() -> float:
    try:
        return float(os.environ.get("ES_KEYPHRASE_PATIENCE") or PATIENCE)
    except ValueError:
        raise SettingsError("ES_KEYPHRASE_PATIENCE is not a number. Give seconds.") from None

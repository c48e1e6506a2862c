"""Bulk writes: sized in bytes, retried item by item, and paced."""

import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from ...core.errors import ClusterError, SettingsError
from ..client.bodies import BodyLimit, request_json
from ..client.connection import Cluster
from ..client.failures import Backoff, RequestError, explain, refusal

_LEAST_BYTES = 4_000
_IDS_SHOWN = 20
_TOO_LARGE = "larger than the cluster, or a proxy in front of it, accepts in one request"
_PARAMS = {"filter_path": "errors,items.*.status,items.*.error"}
_INDEX_WIDE = {"index_closed_exception", "index_not_found_exception", "security_exception"}


class Action(NamedTuple):
    """A record's id for messages, and its one or two lines of a bulk request."""

    id: str
    lines: bytes


def address(hit: Mapping[str, Any]) -> dict[str, Any]:
    """Say where a hit lives. An id may recur in other indices and under other routings."""
    place = {"_index": hit["_index"], "_id": hit["_id"]}
    if "_routing" in hit:
        place["routing"] = hit["_routing"]
    return place


def guarded(operation: str, hit: Mapping[str, Any], body: bytes | None = None) -> Action:
    """Make an action that the cluster applies only if the record is still as it was read."""
    head = address(hit)
    head["if_seq_no"], head["if_primary_term"] = hit["_seq_no"], hit["_primary_term"]
    return action(operation, head, body)


def action(operation: str, head: Mapping[str, Any], body: bytes | None) -> Action:
    line = request_json({operation: head})
    return Action(head["_id"], line + b"\n" if body is None else b"%b\n%b\n" % (line, body))


def first_ids(ids: Iterable[str], total: int) -> str:
    """Name the first few of `total` ids, for a message."""
    more = f" and {total - _IDS_SHOWN:,} more" if total > _IDS_SHOWN else ""
    return ", ".join(islice(ids, _IDS_SHOWN)) + more


@dataclass
class Tally:
    """What a job has done so far. `rejected` maps ids to reasons."""

    written: int = 0
    deleted: int = 0
    stale: set[str] = field(default_factory=set)
    rejected: dict[str, str] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)


class Outcome(NamedTuple):
    """Positions of the actions whose record had changed, or was gone."""

    changed: list[int]
    gone: list[int]


class Throttle:
    """Holds a job to a number of records a second."""

    def __init__(self, rate: float | None) -> None:
        if rate is not None and not 0 < rate < float("inf"):
            raise SettingsError(f"`max_rate=` is {rate}. Give records a second, above 0.")
        self.rate = rate
        self._free_at = 0.0

    def page(self, size: int) -> int:
        """Shrink a page to half a second's work, so that the load is even."""
        return size if self.rate is None else max(1, min(size, int(self.rate / 2)))

    def admit(self, records: int) -> None:
        if self.rate is not None:
            now = time.monotonic()
            self._free_at = max(self._free_at, now - 0.05) + records / self.rate
            time.sleep(max(0.0, self._free_at - now))


class Bulk:
    """Sends actions until each is done, refused for good, or the cluster's patience is spent."""

    def __init__(self, cluster: Cluster, tally: Tally) -> None:
        self._cluster = cluster
        self._tally = tally
        self._limit = cluster.memory(BodyLimit)
        self._bytes = self._limit.most  # halved when the cluster struggles, and slowly raised

    def send(self, actions: Sequence[Action], *, deletes: bool = False) -> Outcome:
        outcome = Outcome([], [])
        waiting = list(range(len(actions)))
        outage = overload = None
        while waiting:
            sizes = (len(actions[i].lines) for i in waiting)
            now = waiting[: self._limit.fitting(sizes, self._bytes)]
            again, failure = self._attempt(actions, now, outcome, deletes)
            waiting = again + waiting[len(now) :]
            if len(again) < len(now) or outage is None or overload is None:
                outage = Backoff(self._cluster.patience)
                overload = Backoff(self._cluster.patience / 3)
            if failure is None:
                continue
            if not (overload if failure.status == 429 else outage).retries(failure):
                ids = first_ids((repr(actions[i].id) for i in waiting), len(waiting))
                raise ClusterError(f"{len(waiting):,} records were not written: {ids}. {failure}")
        return outcome

    def _attempt(
        self, actions: Sequence[Action], now: list[int], outcome: Outcome, deletes: bool
    ) -> tuple[list[int], RequestError | None]:
        """Send one request. Return the actions to send again, and why."""
        body = b"".join([actions[i].lines for i in now])
        try:
            reply = self._cluster.call("POST", "/_bulk", body, params=_PARAMS, retry=False)
        except RequestError as error:
            if error.status != 413:
                self._bytes = max(len(body) // 2, _LEAST_BYTES)
                return now, error
            if len(now) == 1:
                self._tally.rejected[actions[now[0]].id] = _TOO_LARGE
                return [], None
            self._limit.refused(len(body))
            return now, None
        self._bytes = min(self._limit.most, self._bytes + self._bytes // 20 + 100)
        again: list[int] = []
        done: list[int] = []
        failure = None
        for i, item in zip(now, reply["items"], strict=True):
            (result,) = item.values()
            status = result["status"]
            if status < 300:
                done.append(i)
                continue
            refused = refusal(status, result.get("error"), "a write")
            if refused.wait_limit or status in (401, 403) or refused.kinds & _INDEX_WIDE:
                again.append(i)
                if failure is None or refused.wait_limit < failure.wait_limit:
                    failure = refused
            elif status in (404, 409):
                (outcome.gone if status == 404 else outcome.changed).append(i)
            else:
                self._tally.rejected[actions[i].id] = explain(result.get("error"))
        with self._tally.lock:
            if deletes:
                self._tally.deleted += len(done)
            else:
                self._tally.written += len(done)
        return again, failure

"""Reading a whole index by scroll, or by one search if it fits a page.

A scan is complete, or it raises.
"""

import logging
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from typing import Any, NamedTuple, TypeVar

from ...core.errors import ClusterError, InputError, SettingsError
from ...core.rows import Progress, silent
from ...text.records import Fields, Record
from ..client.bodies import request_json
from ..client.connection import Cluster
from ..client.failures import Backoff, RequestError, partial
from ..write.bulk import Throttle

Hit = dict[str, Any]
Selection = Mapping[str, Any]
"""A query that chooses the records to read."""
T = TypeVar("T")

PAGE_RECORDS = 1_000
_PAGE_BYTES = 2_000_000
_PROBE = 20
_KEEP_ALIVE = "10m"
_RESTARTS = 5


class ScanLostError(ClusterError):
    """A scroll expired or skipped records. The scan may be started again."""

    def __init__(self, index: str, cause: str) -> None:
        super().__init__(
            f"The scan of {index!r} broke off before its end ({cause}). Check the cluster's "
            "health and run the command again; finished work is kept."
        )


class Slice(NamedTuple):
    """One of `parts` shares of an index, counted from 0."""

    number: int
    parts: int

    @classmethod
    def parse(cls, text: str | None) -> "Slice":
        """Read I/N. N/N is the same share as 0/N, so I may count from 0 or from 1."""
        if text is None:
            return cls(0, 1)
        try:
            number, parts = map(int, text.split("/"))
            if not (0 <= number <= parts and 1 <= parts <= 1_024):
                raise ValueError
        except ValueError:
            raise SettingsError(
                f"The slice {text!r} is not I/N with I from 1 to N and N at most 1024. "
                "Write it like 1/4."
            ) from None
        return cls(number % parts, parts)


WHOLE = Slice(0, 1)


def count(cluster: Cluster, index: str, query: Selection | None = None) -> int:
    body = {"size": 0, "track_total_hits": True, "query": query or {"match_all": {}}}
    return int(cluster.search(index, body)["hits"]["total"]["value"])


def page_size(cluster: Cluster, index: str, source: Any) -> int:
    """Choose a page of about two megabytes, from the size of a few records."""
    body = {"size": _PROBE, "_source": source, "track_total_hits": False}
    hits = cluster.search(index, body)["hits"]["hits"]
    return max(1, min(PAGE_RECORDS, _PAGE_BYTES * max(len(hits), 1) // len(request_json(hits))))


def pages(
    cluster: Cluster,
    index: str,
    source: Any,
    *,
    query: Selection | None = None,
    size: int | None = None,
    share: Slice = WHOLE,
    preference: str | None = None,
    on_total: Callable[[int], None] | None = None,
) -> Generator[list[Hit], None, None]:
    """Yield every hit, with the `source` filter applied and with what guards a write to it."""
    body: dict[str, Any] = {
        "query": query or {"match_all": {}},
        "size": size or page_size(cluster, index, source),
        "sort": ["_doc"],
        "_source": source,
        "seq_no_primary_term": True,
        "version": True,
        "track_total_hits": True,
    }
    params = {"preference": preference} if preference else {}
    if share.parts > 1:
        body["slice"] = {"id": str(share.number), "max": share.parts}
    else:
        # A cluster allows only some hundreds of open scrolls, for all of its users together.
        found = cluster.search(index, body, **params)["hits"]
        if len(found["hits"]) == found["total"]["value"]:
            if on_total:
                on_total(len(found["hits"]))
            if found["hits"]:
                yield found["hits"]
            return
    reply = cluster.search(index, body, scroll=_KEEP_ALIVE, **params)
    scroll_id = reply.get("_scroll_id")
    try:
        total = left = reply["hits"]["total"]["value"]
        if on_total:
            on_total(total)
        while hits := reply["hits"]["hits"]:
            left -= len(hits)
            yield hits
            if not left:
                break
            reply = _next_page(cluster, index, scroll_id)
            scroll_id = reply.get("_scroll_id", scroll_id)
        # A page whose reply was lost is skipped by the retry; only the count shows it.
        if left:
            raise ScanLostError(index, f"{total - left:,} of {total:,} records came")
    finally:
        if scroll_id:
            _close_scroll(cluster, scroll_id)


class _ClosingRefusal:
    """Whether the user has been told that they may not close scrolls."""

    told = False


def _close_scroll(cluster: Cluster, scroll_id: str) -> None:
    try:
        cluster.call("DELETE", "/_search/scroll", {"scroll_id": [scroll_id]}, retry=False)
    except RequestError as error:
        if error.status != 403:
            return
        if not (refusal := cluster.memory(_ClosingRefusal)).told:
            refusal.told = True
            logging.getLogger("es_keyphrase").warning(
                "This user may not close scrolls. Grant indices:data/read/scroll/clear, as in the "
                "role that `es-keyphrase check INDEX` prints."
            )
        # A scroll also ends with a page that does not ask to keep it alive.
        with suppress(RequestError):
            cluster.call("POST", "/_search/scroll", {"scroll_id": scroll_id}, retry=False)


def paced_pages(
    cluster: Cluster,
    index: str,
    source: Any,
    throttle: Throttle,
    progress: Progress,
    stage: str,
    query: Selection | None = None,
) -> Generator[list[Hit], None, None]:
    """Yield `pages` no faster than the throttle allows, and report them as a stage."""
    totals: list[int] = []
    done, size = 0, throttle.page(page_size(cluster, index, source))
    scan = pages(cluster, index, source, query=query, size=size, on_total=totals.append)
    with closing(scan):
        for hits in scan:
            throttle.admit(len(hits))
            yield hits
            done += len(hits)
            progress(stage, done, totals[0])


def _next_page(cluster: Cluster, index: str, scroll_id: str | None) -> Any:
    try:
        body = {"scroll": _KEEP_ALIVE, "scroll_id": scroll_id}
        reply = cluster.call("POST", "/_search/scroll", body)
    except RequestError as error:
        if error.status in (400, 404) or error.context_lost:
            raise ScanLostError(index, "its scroll expired") from None
        raise
    if partial(reply):
        raise ScanLostError(index, "a shard failed")
    return reply


def resuming(scan: Callable[[], T], advance: Callable[[], int] = lambda: 0) -> T:
    """Run `scan` again when its scroll is lost; give up when restarts stop raising `advance`."""
    failures, reached = 0, advance()
    backoff = Backoff(float("inf"))
    while True:
        try:
            return scan()
        except ScanLostError:
            if advance() > reached:
                failures, reached, backoff = 0, advance(), Backoff(float("inf"))
            failures += 1
            if failures > _RESTARTS:
                raise
            backoff.wait()


def _warn(id: str, error: InputError) -> None:
    logging.getLogger("es_keyphrase").warning("Record %r is left out. %s", id, error)


def scan_records(
    cluster: Cluster,
    index: str,
    fields: Fields,
    query: Selection | None = None,
    *,
    progress: Progress = silent,
    on_bad: Callable[[str, InputError], None] = _warn,
    throttle: Throttle | None = None,
) -> Iterator[Record]:
    """Yield the index's Records. Consume it inside `resuming` to survive a lost scroll."""
    pace, names = throttle or Throttle(None), list(fields.names)
    found = paced_pages(cluster, index, names, pace, progress, "Reading records", query)
    return records_in(found, fields, on_bad)


def records_in(
    found: Iterable[list[Hit]], fields: Fields, on_bad: Callable[[str, InputError], None]
) -> Iterator[Record]:
    for hits in found:
        for hit in hits:
            try:
                yield fields.record(hit.get("_source", {}), hit["_id"])
            except InputError as error:
                on_bad(hit["_id"], error)

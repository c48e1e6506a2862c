"""One look at every record of an index before our first write to it.

A mapping does not show an unmapped field with our name, external versions, or a long number.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import partial
from typing import Any

import orjson

from ...core.errors import ClusterError
from ..client import verbatim
from ..client.connection import Cluster
from ..query.scan import Hit, paced_pages, resuming
from ..store.state import State
from . import indices
from .loading import is_ours
from .sync import Run


def _would_round(source: dict[str, Any]) -> bool:
    with suppress(TypeError):
        orjson.dumps(source)  # refuses any number that a double would spell otherwise
        return False
    numbers: list[str] = []
    json.loads(verbatim.dumps(source), parse_float=numbers.append)
    return any(Decimal(text) != Decimal(repr(float(text))) for text in numbers)


class Preflight:
    """`updates` says whether records are to be updated. A job scans no index twice."""

    def __init__(self, cluster: Cluster, state: State, run: Run, *, updates: bool = True) -> None:
        self._updates = updates and not state.is_copy
        self._cluster = cluster.keeping_digits() if self._updates else cluster
        self._state, self._run = state, run

    def scan(self) -> None:
        """Raise ClusterError if a record of an index that is new to us would be harmed."""
        for name in self._due():
            indices.refresh(self._cluster, name, required=False)
            resuming(partial(self._drain, name))
            self._run.vetted.add(name)

    def shared_scan(self) -> Iterator[list[Hit]] | None:
        """Return the scan as the source's pages, for a job that reads them all in any case.

        None means that no scan is due, or that the source's name hides some records.
        """
        source, due = self._state.source, self._due()
        if not due or indices.unfiltered(self._cluster, source) != source:
            return None

        def checked() -> Iterator[list[Hit]]:
            yield from self._pages(source, True, "Reading records")
            self._run.vetted.update(due)

        return checked()

    def _due(self) -> list[str]:
        state = self._state
        if state.is_copy:
            names = [] if state.generations else [state.source]
        else:
            # An administrator, a template or --no-fill may have put our mapping there.
            unwritten = self._unwritten() if self._updates and state.generations else set()
            names = [
                one.name
                for one in indices.describe(self._cluster, state.source)
                if not (state.generations and one.our_format(state.layout)) or one.name in unwritten
            ]
        return [name for name in names if name not in self._run.vetted]

    def _unwritten(self) -> set[str]:
        """Name the indices that have records, none of them with our fields."""
        ours = {"ours": {"filter": {"exists": {"field": self._state.layout.field("model")}}}}
        each = {"terms": {"field": "_index", "size": 10_000}, "aggs": ours}
        body = {"size": 0, "track_total_hits": False, "aggs": {"each": each}}
        buckets = self._cluster.search(self._state.source, body)["aggregations"]["each"]["buckets"]
        return {bucket["key"] for bucket in buckets if not bucket["ours"]["doc_count"]}

    def _drain(self, name: str) -> None:
        # A filter on _source would round the numbers before we saw them.
        for _ in self._pages(name, self._updates or [self._state.object_name], "Checking records"):
            pass

    def _pages(self, name: str, source: Any, stage: str) -> Iterator[list[Hit]]:
        run = self._run
        for hits in paced_pages(self._cluster, name, source, run.throttle, run.progress, stage):
            for hit in hits:
                self._refuse_harm(hit)
            yield hits

    def _refuse_harm(self, hit: Hit) -> None:
        source = hit.get("_source", {})
        if not is_ours(source.get(self._state.object_name)):
            raise ClusterError(indices.name_taken(hit["_index"], self._state.layout))
        if not self._updates:
            return
        if indices.has_external_version(hit):
            raise ClusterError(indices.externally_versioned(hit))
        if _would_round(source):
            raise ClusterError(
                f"Record {hit['_id']!r} of {hit['_index']!r} holds a number with more digits than "
                f"a double, which the cluster would round in an update of ours. {indices.INTO}"
            )

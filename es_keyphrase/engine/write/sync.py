"""Bringing records up to date while others write to them.

Every write is guarded by the sequence number that its record was read with, and the state is
checked between that read and the write. So an edit always wins over us, and a job whose model was
replaced stops before it can overwrite its successor's work.
"""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from ...core.errors import ClusterError, InputError
from ...core.rows import Progress, silent
from ...core.threads import overlap
from ..client.connection import Cluster
from ..query.scan import WHOLE, Hit, Selection, Slice, count, page_size, pages, resuming
from ..store.decisions import History, histories_of
from ..store.stamps import Need
from ..store.state import State, read_state
from . import indices
from .bulk import Tally, Throttle
from .enricher import Enricher, reached_query
from .ownership import objection

WORKERS = 3
"""Pages in flight: while two wait for the cluster, one is analysed."""

REDOS = 5
"""How often a record that keeps being edited is read again before it is left as stale."""


class _ReplannedError(Exception):
    """Another job changed the state, so what this job should write has changed too."""


@dataclass
class Run:
    """How a job runs, and what it has done. `vetted` names the indices that passed `preflight`."""

    throttle: Throttle = field(default_factory=lambda: Throttle(None))
    progress: Progress = silent
    stop: threading.Event = field(default_factory=threading.Event)
    dry: bool = False
    tally: Tally = field(default_factory=Tally)
    vetted: set[str] = field(default_factory=set)


class Sync(ABC):
    """Passes over a source index. `plan` says what to write under a given state."""

    def __init__(
        self, cluster: Cluster, state: State, plan: Callable[[State], Enricher], run: Run
    ) -> None:
        self.cluster, self.state, self.run = cluster.keeping_digits(), state, run
        self.enricher = plan(state)
        self._plan = plan
        self._size: int | None = None
        self._refreshed_at = (0, 0)

    @abstractmethod
    def prepare(self) -> None:
        """Refuse what is unsafe, then make the target ready."""

    @abstractmethod
    def catch_up(self) -> None:
        """Enrich the records that the planned generation has not reached."""

    @abstractmethod
    def prune(self, share: Slice = WHOLE) -> None:
        """Carry over deletions from the source."""

    @property
    @abstractmethod
    def _source(self) -> Any:
        """The `_source` filter to scan with."""

    @abstractmethod
    def _write(self, hits: list[Hit]) -> list[Hit]:
        """Write what the hits lack. Return, read anew, those that were edited meanwhile."""

    def everything(self, share: Slice = WHOLE) -> None:
        """Make one whole pass, and leave its result searchable."""
        indices.refresh(self.cluster, self.state.source, required=False)
        self.sweep(share=share, stage="Enriching records")
        self.prune(share)
        self.publish()

    def sweep(
        self,
        query: Callable[[], Selection | None] = lambda: None,
        *,
        share: Slice = WHOLE,
        preference: str | None = None,
        stage: str | None = None,
    ) -> None:
        """Bring the source's records that match up to date."""

        def scan(on_total: Callable[[int], None]) -> Any:
            # Whatever the scan reads, a page's records may all have to be read whole.
            self._size = self._size or page_size(self.cluster, self.state.source, True)
            return pages(
                self.cluster,
                self.state.source,
                self._source,
                query=query(),
                size=self.run.throttle.page(self._size),
                share=share,
                preference=preference,
                on_total=on_total,
            )

        self._drive(scan, self._settle, stage)

    def replan(self) -> None:
        """Take up the state as it is now."""
        self.state = self._current()
        self.enricher = self._plan(self.state)

    def reached(self) -> int:
        """Count the records that have the planned generation's fields."""
        query = reached_query(self.state, self.enricher.generation)
        return count(self.cluster, self.state.target, query)

    def publish(self) -> None:
        """Refresh the target if anything was written since the last time."""
        done = (self.run.tally.written, self.run.tally.deleted)
        if done != self._refreshed_at:
            indices.refresh(self.cluster, self.state.target)
            self._refreshed_at = done

    def _drive(
        self,
        scan: Callable[[Callable[[int], None]], Any],
        work: Callable[[list[Hit]], int],
        stage: str | None = None,
    ) -> None:
        """Work through a scan's pages, starting over when the scroll or the plan is lost."""

        def paced(found: Iterator[list[Hit]]) -> Iterator[list[Hit]]:
            for hits in found:
                if self.run.stop.is_set():
                    return
                self.run.throttle.admit(len(hits))
                yield hits

        def once() -> None:
            self.publish()  # or a restarted scan would see our own writes as still to do
            totals: list[int] = []
            done = 0
            with closing(scan(totals.append)) as found:
                for number in overlap(work, paced(found), WORKERS):
                    done += number
                    if stage:
                        self.run.progress(stage, done, totals[0])

        while True:
            try:
                return resuming(once, lambda: self.run.tally.written + self.run.tally.deleted)
            except _ReplannedError:
                self.replan()

    def _settle(self, hits: list[Hit]) -> int:
        left = hits
        for _ in range(REDOS):
            if not (left := self._write(left)):
                break
        self.run.tally.stale.update(hit["_id"] for hit in left)
        return len(hits)

    def _decided(self, hits: list[Hit]) -> Mapping[str, History]:
        return histories_of(self.cluster, self.state, (hit["_id"] for hit in hits))

    def _need(self, hit: Hit, ours: Any, decided: Mapping[str, History]) -> Need | None:
        """Say what a record lacks; None if it is rejected. It is judged anew each time."""
        tally = self.run.tally
        if tally.stale or tally.rejected:
            tally.stale.discard(hit["_id"])
            tally.rejected.pop(hit["_id"], None)
        source = hit.get("_source", {})
        if why := objection(source, self.state.object_name):
            tally.rejected[hit["_id"]] = why
            return None
        try:
            return self.enricher.need(hit["_id"], source, ours, decided.get(hit["_id"], ()))
        except InputError as error:
            tally.rejected[hit["_id"]] = str(error)
            return None

    def _current(self) -> State:
        state = read_state(self.cluster, self.state.target)
        if state is None or not (state.live or state.pending):
            raise ClusterError(
                f"The model of {self.state.target!r} was removed while this job ran. "
                "Run `es-keyphrase mine` to start again."
            )
        return state

    def _confirm(self) -> None:
        """Call after reading records and before writing them."""
        now, then = self._current(), self.state
        if (now.live, now.pending, now.vocabulary) != (then.live, then.pending, then.vocabulary):
            raise _ReplannedError

    def _reread(self, places: list[dict[str, Any]]) -> list[Hit]:
        """Read records whole, as they are now."""
        return [doc for doc in self.cluster.mget(None, places) if doc["found"]]

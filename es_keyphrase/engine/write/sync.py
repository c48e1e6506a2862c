"""Bringing records up to date while others write to them.

Every write is guarded by the sequence number that its record was read with, and the state is
checked between that read and the write. So an edit always wins over us, and a job whose model was
replaced stops before it can overwrite its successor's work.
"""

import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from ...core.errors import ClusterError, InputError
from ...core.rows import Progress, silent
from ...core.threads import overlap
from ..client.connection import Cluster
from ..query.scan import WHOLE, Hit, Query, Slice, count, page_size, pages, resuming
from ..store.state import State, read_state
from . import creation, hazards, indices
from .bulk import Action, Bulk, Tally, Throttle, address, guarded
from .enricher import Enricher, Need, reached_query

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
        self.cluster, self.state, self.run = cluster, state, run
        self.enricher = plan(state)
        self._plan = plan
        self._bulk = Bulk(cluster, run.tally)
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
        """The `_source` filter to read records with."""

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
        query: Callable[[], Query | None] = lambda: None,
        *,
        share: Slice = WHOLE,
        preference: str | None = None,
        stage: str | None = None,
    ) -> None:
        """Bring the source's records that match up to date."""

        def scan(on_total: Callable[[int], None]) -> Any:
            self._size = self._size or page_size(self.cluster, self.state.source, self._source)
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

    def _need(self, hit: Hit, ours: Any) -> Need | None:
        """Say what a record lacks; None if it is rejected. It is judged anew each time."""
        tally = self.run.tally
        if tally.stale or tally.rejected:
            tally.stale.discard(hit["_id"])
            tally.rejected.pop(hit["_id"], None)
        try:
            return self.enricher.need(hit["_id"], hit.get("_source", {}), ours)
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
        docs = [{**place, "_source": self._source} for place in places]
        return [doc for doc in self.cluster.mget(None, docs) if doc["found"]]


class Updates:
    """Guarded updates to a user's indices, each inspected before its first one.

    Updates that add our fields give `vet`, which must pass before our mapping is added.
    """

    def __init__(
        self, cluster: Cluster, state: State, bulk: Bulk, vet: Callable[[], None] | None = None
    ) -> None:
        self._cluster, self._state, self._bulk, self._vet = cluster, state, bulk, vet
        self._uuids: dict[str, str] = {}
        self._lock = threading.Lock()

    def prepare(self) -> None:
        with self._lock:
            layout = self._state.layout
            found = indices.describe(self._cluster, self._state.target)
            hazards.refuse([why for one in found for why in hazards.writing_problems(one, layout)])
            hazards.refuse(hazards.version_problems(self._cluster, self._state.target))
            if self._vet:
                self._vet()
            for index in found:
                if index.name not in self._uuids:
                    for caution in hazards.cautions(index):
                        logging.getLogger("es_keyphrase").warning(caution)
                if self._vet:
                    creation.add_mapping(self._cluster, index, layout)
                self._uuids[index.name] = index.setting("uuid")

    def send(self, hits: list[Hit], actions: list[Action]) -> list[dict[str, Any]]:
        """Apply one action to each hit, and return the places of those edited meanwhile."""
        if any(hit["_index"] not in self._uuids for hit in hits):
            self.prepare()  # a rollover put a new index behind the alias
        hazards.refuse(
            [hazards.externally_versioned(hit) for hit in hits if hazards.has_external_version(hit)]
        )
        outcome = self._bulk.send(actions)
        for name in {hits[i]["_index"] for i in outcome.gone + outcome.changed}:
            found = indices.describe_if_present(self._cluster, name)
            if not found or found[0].setting("uuid") != self._uuids.get(name):
                raise ClusterError(
                    f"{name!r} was deleted while this job wrote to it, and the cluster may have "
                    "created an empty index in its place. Delete that one if it is not wanted."
                )
        return [address(hits[i]) for i in outcome.changed]


class InPlace(Sync):
    """Writes our object into the user's own records, by partial update."""

    def __init__(
        self,
        cluster: Cluster,
        state: State,
        plan: Callable[[State], Enricher],
        run: Run,
        vet: Callable[[], None],
    ) -> None:
        super().__init__(cluster, state, plan, run)
        self._updates = Updates(cluster, state, self._bulk, vet)

    def prepare(self) -> None:
        self._updates.prepare()

    def catch_up(self) -> None:
        indices.refresh(self.cluster, self.state.target, required=False)
        self.sweep(lambda: self.enricher.lacking())

    def prune(self, share: Slice = WHOLE) -> None:
        """A deleted record takes our fields with it."""

    @property
    def _source(self) -> Any:
        return self.enricher.source_fields

    def _write(self, hits: list[Hit]) -> list[Hit]:
        name = self.state.object_name
        stale, needs = [], []
        for hit in hits:
            need = self._need(hit, hit.get("_source", {}).get(name))
            if need and need.stamps:
                stale.append(hit)
                needs.append(need)
        if self.run.dry:
            self.run.tally.stale.update(hit["_id"] for hit in stale)
        if self.run.dry or not stale:
            return []
        update = b'{"doc":{"%b":%%b}}' % name.encode()
        objects = self.enricher.objects(needs)
        actions = [
            guarded("update", hit, update % ours) for hit, ours in zip(stale, objects, strict=True)
        ]
        self._confirm()
        return self._reread(self._updates.send(stale, actions))

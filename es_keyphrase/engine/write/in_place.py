"""Keeping our fields up to date in the user's own records."""

from collections.abc import Callable
from typing import Any

from ..client.connection import Cluster
from ..query.scan import WHOLE, Hit, Slice, count
from ..store.stamps import Need
from ..store.state import State
from . import creation, hazards, indices
from .bulk import address
from .enricher import Enricher
from .ownership import our_keys
from .sync import Run, Sync
from .updates import Updates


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
        self._vet = vet
        self._updates = Updates(cluster, state.object_name, run.tally, self._admit)
        self._scans_whole = self._finds_lacking = False

    def prepare(self) -> None:
        self._updates.prepare()

    def _admit(self) -> list[indices.Index]:
        target, layout = self.state.target, self.state.layout
        found = indices.describe(self.cluster, target)
        hazards.refuse(hazards.in_place_problems(self.cluster, target, layout))
        self._vet()
        for index in found:
            creation.add_mapping(self.cluster, index, layout)
        return found

    def everything(self, share: Slice = WHOLE) -> None:
        # A record must be read whole before it is updated. Where most are to be, the scan does
        # that; otherwise it reads only what shows a record to be stale, and those are read again.
        self._scans_whole = 2 * self.reached() < count(self.cluster, self.state.target)
        super().everything(share)
        self._scans_whole = False

    def catch_up(self) -> None:
        """This also indexes again the records that brought our fields along before our mapping
        was there, as after a rollover: their stamps are fresh, but no query finds them."""
        indices.refresh(self.cluster, self.state.target, required=False)
        self._scans_whole = self._finds_lacking = True
        self.sweep(lambda: self.enricher.lacking())
        self._scans_whole = self._finds_lacking = False

    def prune(self, share: Slice = WHOLE) -> None:
        """A deleted record takes our fields with it."""

    @property
    def _source(self) -> Any:
        if self._scans_whole:
            return True
        # Of our object this leaves the stamps, and any key that an application has added.
        layout = self.state.layout
        return {
            "includes": [*self.enricher.source_fields, layout.name],
            "excludes": [layout.field(key) for key in sorted(our_keys() - {"hash"})],
        }

    def _write(self, hits: list[Hit]) -> list[Hit]:
        stale = self._stale(hits)
        if not self._scans_whole:
            stale = self._stale(self._reread([address(hit) for hit, _ in stale]))
        if self.run.dry:
            self.run.tally.stale.update(hit["_id"] for hit, _ in stale)
        if self.run.dry or not stale:
            return []
        objects = self.enricher.objects([need for _, need in stale])
        self._confirm()
        return self._reread(self._updates.write_ours([hit for hit, _ in stale], objects))

    def _stale(self, hits: list[Hit]) -> list[tuple[Hit, Need]]:
        name, decided = self.state.object_name, self._decided(hits)
        needs = [self._need(hit, hit.get("_source", {}).get(name), decided) for hit in hits]
        pairs = zip(hits, needs, strict=True)
        return [(hit, need) for hit, need in pairs if need and (need.stamps or self._unseen(hit))]

    def _unseen(self, hit: Hit) -> bool:
        """Whether a search found a record to lack the very fields that its stamps say it has."""
        if not self._finds_lacking or "found" in hit:  # a record that was read again has "found"
            return False
        generation = self.enricher.generation
        stamps = (hit["_source"].get(self.state.object_name) or {}).get("hash", {})
        part = "keywords" if generation.keywords_only else "text"
        return generation.version in str(stamps.get(part))

"""A copy of an index, with our fields, for those who cannot have the original touched."""

from collections.abc import Callable
from hashlib import sha256
from itertools import pairwise
from typing import Any

from ...core.json_text import loads
from ..client import verbatim
from ..client.bodies import request_json
from ..client.connection import Cluster
from ..query.scan import PAGE_RECORDS, WHOLE, Hit, Slice, pages
from ..store.stamps import Need
from ..store.state import State
from . import copy_target, indices
from .bulk import Action, Bulk, action, address, guarded
from .enricher import Enricher, with_object
from .origin import Origin, RecordKey, record_key
from .ownership import is_ours
from .sync import Run, Sync
from .updates import merged


class Mirror(Sync):
    """Keeps a copy in step. A copy has its source's id, unless a namesake has taken that.

    A document without our `origin` is someone else's, and is never replaced or deleted.
    """

    def __init__(
        self, cluster: Cluster, state: State, plan: Callable[[State], Enricher], run: Run
    ) -> None:
        super().__init__(cluster, state, plan, run)
        self._bulk = Bulk(cluster, run.tally)

    def prepare(self) -> None:
        copy_target.prepare_copy(self.cluster, self.state)

    def catch_up(self) -> None:
        def work(copies: list[Hit]) -> int:
            self._settle(list(self._originals(copies, self._source).values()))
            return len(copies)

        indices.refresh(self.cluster, self.state.target)
        self._drive(self._copies(lambda: self.enricher.lacking(), WHOLE), work)

    def prune(self, share: Slice = WHOLE) -> None:
        def work(copies: list[Hit]) -> int:
            alive = self._originals(copies, False)
            dead = [c for c in copies if (key := self._key(c)) and key not in alive]
            if self.run.dry:
                self.run.tally.stale.update(copy["_id"] for copy in dead)
            elif dead:
                self._bulk.send([guarded("delete", copy) for copy in dead], deletes=True)
            return len(copies)

        self._drive(self._copies(lambda: None, share), work, "Looking for deletions")

    def _copies(self, query: Callable[[], Any], share: Slice) -> Callable[[Any], Any]:
        layout = self.state.layout
        return lambda on_total: pages(
            self.cluster,
            self.state.target,
            [layout.field("origin")],
            query=query(),
            size=self.run.throttle.page(self._size or PAGE_RECORDS),
            share=share,
            on_total=on_total,
        )

    def _key(self, copy: Hit) -> RecordKey | None:
        """Name the record that a copy was made of."""
        origin = Origin.stored_in(self._ours(copy))
        return origin.key if origin else None

    def _differs(self, hit: Hit, copy: Hit) -> bool:
        return Origin.stored_in(self._ours(copy)) != Origin.of(hit)

    def _ours(self, copy: Hit) -> dict[str, Any]:
        ours = copy.get("_source", {}).get(self.state.object_name)
        return ours if isinstance(ours, dict) else {}

    def _may_write(self, hit: Hit, copy: Hit) -> bool:
        """Reject a record whose place in the target holds someone else's document."""
        if copy["found"] and not self._key(copy):
            self.run.tally.rejected[hit["_id"]] = (
                f"{self.state.target!r} has a document with this id that is not our copy. "
                "Move that one elsewhere, or run `mine` with a new name for `into=`."
            )
            return False
        return True

    def _originals(self, copies: list[Hit], source: Any) -> dict[Any, Hit]:
        """Find the copies' records by search, which unlike a get obeys an alias's filter."""
        keys = {key for copy in copies if (key := self._key(copy))}
        query = {"ids": {"values": [key[1] for key in keys]}}
        found = pages(self.cluster, self.state.source, source, query=query, size=PAGE_RECORDS)
        hits = {record_key(hit): hit for page in found for hit in page}
        return {key: hit for key, hit in hits.items() if key in keys}

    @property
    def _source(self) -> Any:
        return True

    def _find(self, hits: list[Hit]) -> list[Hit]:
        """Get each record's copy, or else the free place for it, as a reply with `found` false."""
        layout = self.state.layout
        wanted = [layout.field("hash"), layout.field("origin")]
        docs: list[dict[str, Any]] = []
        starts = []
        for hit in hits:
            place = {**address(hit), "_index": self.state.target, "_source": wanted}
            starts.append(len(docs))
            docs.append(place)
            if "_routing" in hit or hit["_index"] != self.state.source:
                spare_id = sha256(request_json(record_key(hit))).hexdigest()[:32]
                docs.append({**place, "_id": spare_id})
        found = self.cluster.mget(None, docs)
        copies = []
        for hit, (start, end) in zip(hits, pairwise([*starts, len(docs)]), strict=True):
            places = found[start:end]
            own = [place for place in places if self._key(place) == record_key(hit)]
            free = [place for place in places if not place["found"]]
            copies.append({**(own or free or places)[0], **_routing_of(hit)})
        return copies

    def _theirs(self, hits: list[Hit]) -> list[Hit]:
        """Drop any object of ours that the source's records have. Another's gets them rejected."""
        name = self.state.object_name
        for source in (hit.setdefault("_source", {}) for hit in hits):
            if is_ours(source.get(name)):
                source.pop(name, None)
        return hits

    def _reread(self, places: list[dict[str, Any]]) -> list[Hit]:
        return self._theirs(super()._reread(places))

    def _write(self, hits: list[Hit]) -> list[Hit]:
        hits = self._theirs(hits)
        copies, decided = self._find(hits), self._decided(hits)
        stale = [
            (hit, copy)
            for hit, copy in zip(hits, copies, strict=True)
            if self._may_write(hit, copy)
            and (need := self._need(hit, self._ours(copy), decided))
            and (need.stamps or self._differs(hit, copy))
        ]
        if self.run.dry:
            self.run.tally.stale.update(hit["_id"] for hit, _ in stale)
        if self.run.dry or not stale:
            return []
        pairs = self._with_old_fields(stale)
        decided = self._decided([hit for hit, _ in pairs])  # anew, since the copies were read anew
        needs = [self._need(hit, self._ours(copy), decided) for hit, copy in pairs]
        pairs = [pair for pair, need in zip(pairs, needs, strict=True) if need]
        actions = self._actions(pairs, [need for need in needs if need])
        self._confirm()
        outcome = self._bulk.send(actions)
        return self._reread([address(pairs[i][0]) for i in outcome.changed + outcome.gone])

    def _with_old_fields(self, pairs: list[tuple[Hit, Hit]]) -> list[tuple[Hit, Hit]]:
        """Fetch the fields that a rewritten copy keeps, such as the other slot.

        Where the record differs from its copy it is read again after the copy, since the scan
        may be older than what another job has copied.
        """
        old = [pair for pair in pairs if pair[1]["found"]]
        wanted = [{**address(copy), "_source": [self.state.object_name]} for _, copy in old]
        copies = self.cluster.mget(None, wanted)
        doubtful = [
            hit for (hit, _), copy in zip(old, copies, strict=True) if self._differs(hit, copy)
        ]
        now: dict[Any, Hit | None] = dict.fromkeys(map(record_key, doubtful))
        now.update({record_key(hit): hit for hit in self._reread(list(map(address, doubtful)))})
        renewed = [
            (current, {**copy, **_routing_of(hit)})
            for (hit, _), copy in zip(old, copies, strict=True)
            if (current := now.get(record_key(hit), hit)) and self._may_write(hit, copy)
        ]
        return [pair for pair in pairs if not pair[1]["found"]] + renewed

    def _actions(self, pairs: list[tuple[Hit, Hit]], needs: list[Need]) -> list[Action]:
        actions = []
        objects = self.enricher.objects(needs) if needs else []
        for (hit, copy), text in zip(pairs, objects, strict=True):
            origin = Origin.of(hit).to_json()
            if old := self._ours(copy):
                ours = request_json({**merged(old, loads(text)), "origin": origin})
            else:
                ours = with_object(text, "origin", request_json(origin))
            body = with_object(verbatim.write(hit.get("_source", {})), self.state.object_name, ours)
            made = (
                guarded("index", copy, body)
                if copy["found"]
                else action("create", address(copy), body)
            )
            actions.append(made._replace(id=hit["_id"]))
        return actions


def _routing_of(hit: Hit) -> dict[str, str]:
    return {"_routing": hit["_routing"]} if "_routing" in hit else {}

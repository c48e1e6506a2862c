"""Storing records from files, each with our fields, over whatever the index already holds."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from ...core.errors import InputError
from ...core.json_text import loads
from ...core.threads import overlap
from ..client import verbatim
from ..client.connection import Cluster
from ..query.scan import Hit, pages, resuming
from ..store.decisions import History, histories_of
from ..store.state import State
from . import indices, whole_records
from .bulk import Action, Bulk, action, guarded
from .enricher import Enricher, with_object
from .ownership import is_ours
from .spool import Incoming
from .sync import WORKERS, Run

_TRIES = 4


class Loader:
    """Each write holds only if its record is still as it was read, or still absent."""

    def __init__(
        self,
        cluster: Cluster,
        state: State,
        enricher: Enricher | None,
        run: Run,
        *,
        empty: bool,
        replace: bool,
    ) -> None:
        """An `empty` index is not searched for stored records until a write meets one."""
        self._cluster, self._target, self._name = cluster, state.target, state.object_name
        self._state, self._enricher, self._run = state, enricher, run
        self._empty, self._replace = empty, replace
        self._bulk = Bulk(cluster, run.tally)
        self._whole = whole_records.source_filter(cluster, state.target)
        self._seen_whole: set[str] = set()

    def load(self, batches: Iterable[list[Incoming]], total: int) -> None:
        done = 0
        for number in overlap(self._store, self._paced(batches), WORKERS):
            done += number
            self._run.progress("Storing records", done, total)

    def _paced(self, batches: Iterable[list[Incoming]]) -> Iterator[list[Incoming]]:
        throttle = self._run.throttle
        for batch in batches:
            size = throttle.page(len(batch))
            for start in range(0, len(batch), size):
                throttle.admit(len(part := batch[start : start + size]))
                yield part

    def _store(self, batch: list[Incoming]) -> int:
        waiting = batch
        for attempt in range(_TRIES):
            if attempt:
                indices.refresh(self._cluster, self._target, required=False)
            held = {} if self._empty and not attempt else self._held(waiting)
            actions = self._actions(waiting, held)
            outcome = self._bulk.send(actions)
            overtaken = {actions[i].id for i in outcome.changed + outcome.gone}
            if not (waiting := [it for it in waiting if it.id in overtaken]):
                break
        for incoming in waiting:
            self._run.tally.rejected[incoming.id] = (
                "Another writer keeps changing this record, or its id belongs to one that this "
                "alias hides. Try again later, or give it another id."
            )
        return len(batch)

    def _held(self, batch: list[Incoming]) -> dict[str, list[Hit]]:
        """Find the stored records with the batch's ids, whatever their routing or backing index."""
        reader, query = self._cluster.keeping_digits(), {"ids": {"values": [it.id for it in batch]}}
        found = resuming(
            lambda: list(pages(reader, self._target, self._whole, query=query, size=len(batch)))
        )
        held: dict[str, list[Hit]] = {}
        for hit in chain.from_iterable(found):
            hit.get("_source", {}).pop(whole_records.INFERENCE_FIELDS, None)
            held.setdefault(hit["_id"], []).append(hit)
            if not self._replace and hit["_index"] not in self._seen_whole:
                whole_records.require_all_fields_visible(self._cluster, hit)
                self._seen_whole.add(hit["_index"])
        return held

    def _actions(self, batch: list[Incoming], held: dict[str, list[Hit]]) -> list[Action]:
        documents: dict[str, bytes] = {}
        ids = [incoming.id for incoming in batch] if self._enricher else []
        decided = histories_of(self._cluster, self._state, ids)
        for incoming in batch:
            if incoming.id not in held:
                documents[incoming.id] = incoming.document
                continue
            try:
                history = decided.get(incoming.id, ())
                if document := self._over_stored(incoming, held[incoming.id], history):
                    documents[incoming.id] = document
            except InputError as error:
                self._run.tally.rejected[incoming.id] = str(error)
        if self._enricher and documents:
            needs = [
                self._enricher.need(id, loads(text), None, decided.get(id, ()))
                for id, text in documents.items()
            ]
            pairs = zip(documents.items(), self._enricher.objects(needs), strict=True)
            documents = {id: with_object(text, self._name, ours) for (id, text), ours in pairs}
        return [
            guarded("index", held[id][0], text)
            if id in held
            else action("create", {"_index": self._target, "_id": id}, text)
            for id, text in documents.items()
        ]

    def _over_stored(self, incoming: Incoming, hits: list[Hit], history: History) -> bytes | None:
        """Return the document to put in a stored one's place, or None if it is stored just so."""
        if len(hits) > 1:
            raise InputError(
                "Several stored records have this id, under different routing values or in "
                "different indices. Delete all but one, or write it in your own way."
            )
        stored = hits[0].get("_source", {})
        ours = stored.pop(self._name, None)
        if not (self._replace or is_ours(ours)):
            raise InputError(
                f"The stored record has a field {self._name!r} that is not ours. Rename that "
                "field, or give `replace=True` to drop it."
            )
        before, given = verbatim.write(stored), verbatim.read(incoming.document)
        if not self._replace:
            for name in incoming.blanks or ():
                holder, key = _place_of(name, stored)
                holder.pop(key, None)
            _merge(given, stored)
        after = verbatim.write(given if self._replace else stored)
        stale = (
            self._enricher and self._enricher.need(incoming.id, loads(after), ours, history).stamps
        )
        return after if stale or after != before else None


def _merge(given: dict[str, Any], stored: dict[str, Any]) -> None:
    """Put the given values into the stored object. Objects merge; all else is replaced."""
    for name, value in given.items():
        holder, key = _place_of(name, stored)
        if isinstance(value, dict) and isinstance(holder.get(key), dict):
            _merge(value, holder[key])
        else:
            holder[key] = value


def _place_of(name: str, stored: dict[str, Any]) -> tuple[dict[str, Any], str]:
    """Follow a name such as `patient.ward` into the objects that are stored."""
    outer, dot, inner = name.partition(".")
    if dot and name not in stored and isinstance(stored.get(outer), dict):
        return _place_of(inner, stored[outer])
    return stored, name

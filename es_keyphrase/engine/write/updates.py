"""Updating a user's own records so that nothing in them changes but what is asked.

A record is never read and indexed again, since what a read returns may lack hidden vectors or the
fields that a role hides, and ingest pipelines would run. A partial update leaves all that to the
cluster. Where it would alter a number, a script makes the same change and puts the number back.
"""

import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ...core.errors import ClusterError
from ..client import verbatim
from ..client.connection import Cluster
from ..query.scan import Hit
from . import digits, hazards, indices
from .bulk import Bulk, Tally, address, guarded
from .indices import Index

_SCRIPT = """
ctx._source.putAll(params.put);
for (def name : params.drop) { ctx._source.remove(name); }
for (def number : params.numbers) {
  def parent = ctx._source;
  int last = number.path.size() - 1;
  for (int i = 0; i < last; i++) { parent = parent[number.path[i]]; }
  parent[number.path[last]] = new BigDecimal(number.text);
}
"""

Place = dict[str, Any]  # what `address` gives


class _Edit(NamedTuple):
    """One record's change. `doc` is the JSON of a partial update that comes as near as one can."""

    hit: Hit
    doc: bytes
    numbers: Sequence[digits.Number] = ()
    drop: Sequence[str] = ()

    @property
    def needs_script(self) -> bool:
        return bool(self.numbers or self.drop)

    def as_doc(self) -> bytes:
        # Even an update that changes nothing must index the record again: see `InPlace.catch_up`.
        return b'{"detect_noop":false,"doc":%b}' % self.doc

    def as_script(self) -> bytes:
        stored = self.hit.get("_source", {})
        put = {key: merged(stored.get(key), new) for key, new in verbatim.read(self.doc).items()}
        numbers = [number._asdict() for number in self.numbers]
        params = {"put": put, "drop": self.drop, "numbers": numbers}
        return verbatim.write({"script": {"source": _SCRIPT, "params": params}})


def merged(old: Any, new: Any) -> Any:
    """Lay a value over another as a partial update does: objects merge, all else is replaced."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return {**old, **{key: merged(old.get(key), value) for key, value in new.items()}}


class Updates:
    """Guarded updates to a user's indices, each of which is inspected before its first one.

    Every hit must have its whole `_source`, read through `Cluster.keeping_digits`: a filter on
    `_source` rounds the numbers before we see them. Both ways of writing return the places of the
    records that were edited since they were read, and note those that failed in the tally.

    `admit` refuses indices that updates would harm, makes the others ready, and returns them.
    """

    def __init__(
        self, cluster: Cluster, object_name: str, tally: Tally, admit: Callable[[], list[Index]]
    ) -> None:
        self._cluster, self._name, self._tally, self._admit = cluster, object_name, tally, admit
        self._bulk = Bulk(cluster, tally)
        self._uuids: dict[str, str] = {}
        self._lock = threading.Lock()
        self.left_nulls = False
        """Whether a key that was to be deleted has been set to null, for want of scripts."""

    def prepare(self) -> None:
        with self._lock:
            self._uuids.update({index.name: index.setting("uuid") for index in self._admit()})

    def write_ours(self, hits: Sequence[Hit], objects: Sequence[bytes]) -> list[Place]:
        """Merge parts of our object, as JSON, into records that `objection` has let pass."""
        doc = b'{"%b":%%b}' % self._name.encode()
        pairs = zip(hits, objects, strict=True)
        return self._send([_Edit(hit, doc % ours, self._at_risk(hit)) for hit, ours in pairs])

    def remove_ours(self, hits: Sequence[Hit]) -> list[Place]:
        """Delete our object from records that `objection` has let pass."""
        doc = verbatim.write({self._name: None})
        return self._send([_Edit(hit, doc, self._at_risk(hit), [self._name]) for hit in hits])

    def _at_risk(self, hit: Hit) -> list[digits.Number]:
        fields = dict(hit.get("_source", {}))
        fields.pop(self._name, None)
        return digits.at_risk(fields)

    def _send(self, edits: list[_Edit]) -> list[Place]:
        if any(edit.hit["_index"] not in self._uuids for edit in edits):
            self.prepare()  # a rollover put a new index behind the alias
        for edit in edits:
            # This stops the job, since the writer's smaller versions on other records do not show.
            if hazards.has_external_version(edit.hit):
                raise ClusterError(hazards.externally_versioned(edit.hit))
        bodies = [edit.as_script() if edit.needs_script else edit.as_doc() for edit in edits]
        changed = self._apply(edits, bodies)
        if again := self._without_scripts(edits):
            changed += self._apply(again, [edit.as_doc() for edit in again])
            rejected = self._tally.rejected
            self.left_nulls |= any(e.drop and e.hit["_id"] not in rejected for e in again)
        return changed

    def _without_scripts(self, edits: list[_Edit]) -> list[_Edit]:
        """Of the edits whose script was refused, return those that lose no digit without one.

        A cluster may forbid scripts, and an index with a `semantic_text` field always does.
        """
        rejected, harmless = self._tally.rejected, []
        for edit in [e for e in edits if e.needs_script and e.hit["_id"] in rejected]:
            reason = rejected.pop(edit.hit["_id"], "")
            if any(number.needs_more_than_a_double for number in edit.numbers):
                rejected[edit.hit["_id"]] = (
                    "A plain update would round one of its numbers, and the cluster refused the "
                    f"script that keeps them ({reason}). Store that number as text, or allow "
                    "inline scripts."
                )
            else:
                harmless.append(edit)
        return harmless

    def _apply(self, edits: list[_Edit], bodies: list[bytes]) -> list[Place]:
        hits = [edit.hit for edit in edits]
        outcome = self._bulk.send(
            [guarded("update", hit, body) for hit, body in zip(hits, bodies, strict=True)]
        )
        for name in {hits[i]["_index"] for i in outcome.gone + outcome.changed}:
            found = indices.describe_if_present(self._cluster, name)
            if not found or found[0].setting("uuid") != self._uuids.get(name):
                raise ClusterError(
                    f"{name!r} was deleted while this job wrote to it, and the cluster may have "
                    "created an empty index in its place. Delete that one if it is not wanted."
                )
        return [address(hits[i]) for i in outcome.changed]

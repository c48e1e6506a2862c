"""Our fields for a batch of records, and which of them a stored record lacks.

Each part of our object has a stamp under `hash`: the model that wrote it, and a digest of what it
was computed from. A part whose stamp is not the one we would write now is stale.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from ...files import Vocabulary
from ...model import Model
from ...text.records import Record
from ..client.bodies import request_json
from ..store.layout import STEM_MARKER, encode_vectors, other_slot, stored_group, stored_id
from ..store.state import Generation, State

KEYWORDS = 10
_DIGEST = 16


@dataclass(frozen=True)
class Extras:
    """What one job asks beyond the model. `predict` is the least confidence to write."""

    keywords_only: bool = False
    predict: float | None = None


@dataclass(slots=True)
class Need:
    """A record, and the new stamp of each part to write; None clears the part."""

    record: Record
    stamps: dict[str, str | None]
    bridged: Record | None = None


def reached_query(state: State, generation: Generation) -> dict[str, Any]:
    """Match the records that have all of a generation's fields."""
    names = [state.layout.field("model")]
    if not generation.keywords_only:
        names.append(state.layout.version(generation.slot))
    return {"bool": {"filter": [{"term": {name: generation.version}} for name in names]}}


class Enricher:
    """Computes the fields of one generation, and leaves the other's slot alone."""

    def __init__(
        self,
        state: State,
        generation: Generation,
        model: Model,
        extras: Extras,
        vocabulary: Vocabulary | None = None,
        bridge: Model | None = None,
    ) -> None:
        """`bridge` is the live model, if it reads other stems than this one: until the switch,
        records then hold the stems of both, so that search misses nothing."""
        if extras.predict is not None:
            model.require_labels()
        self.state, self.generation, self.model, self.bridge = state, generation, model, bridge
        self._extras, self._vocabulary = extras, vocabulary
        self._name = state.object_name
        self._fields = model.settings.fields
        self._can_predict = model.can_label
        self._whole = not (extras.keywords_only or generation.keywords_only)
        self._terms = f":{state.vocabulary['blob']}" if state.vocabulary else ""
        others = [g for g in (state.live, state.pending) if g and g != generation]
        self._spare = None if others else other_slot(generation.slot)
        self._newer = state.pending.version if state.pending in others and state.pending else None

    @property
    def source_fields(self) -> list[str]:
        """What to read of a record to tell if it is stale, and to enrich it."""
        bridged = self.bridge.settings.fields.text if self.bridge else ()
        group = [self._fields.group] if self._fields.group else []
        return [*self._fields.text, self._fields.label, *group, *bridged, f"{self._name}.hash"]

    def lacking(self) -> dict[str, Any]:
        """A query for the records that this generation has not reached."""
        return {"bool": {"must_not": reached_query(self.state, self.generation)}}

    def need(self, id: str, source: Mapping[str, Any], ours: Any) -> Need:
        """Say what a record lacks, given the object of ours that it has. May raise InputError."""
        record = self._fields.record(source, id)
        read = (id, record.texts, record.labels)
        digest = sha256(request_json((*read, record.group) if record.group else read)).hexdigest()[
            :_DIGEST
        ]
        stamp = f"{self.generation.version}:{digest}"
        held = ours.get("hash") if isinstance(ours, dict) else None
        if not isinstance(held, dict):
            held = {}
        wanted: dict[str, str | None] = {"keywords": stamp + self._terms}
        if self._whole:
            wanted["text"] = stamp.replace(":", "+:") if self.bridge else stamp
            wanted[self.generation.slot] = stamp
            if self._spare and digest not in str(held.get(self._spare) or digest):
                wanted[self._spare] = None
        floor = self._extras.predict
        if floor is None and not self._extras.keywords_only:
            floor = _floor_of(held.get("predicted"))
        if floor is not None:
            predicts = self._can_predict and not record.labels
            wanted["predicted"] = f"{stamp}:{floor}" if predicts else None
        stale = {part: new for part, new in wanted.items() if held.get(part) != new}
        if self._newer and stale:
            self._yield_to_newer(stale, held, digest)
        bridged = None
        if self.bridge and "text" in stale:
            bridged = self.bridge.settings.fields.record(source, id)
        return Need(record, stale, bridged)

    def _yield_to_newer(
        self, stale: dict[str, str | None], held: Mapping[str, Any], digest: str
    ) -> None:
        """Leave what a running `mine` wrote, or the two jobs would undo each other's work."""
        unchanged = self._whole and self.generation.slot not in stale
        for part, new in list(stale.items()):
            version, _, rest = str(held.get(part)).partition(":")
            if (
                new is not None
                and version.rstrip("+") == self._newer
                and rest[_DIGEST:] == new.partition(":")[2][_DIGEST:]
                and (unchanged or rest[:_DIGEST] == digest)
            ):
                del stale[part]

    def objects(self, needs: Sequence[Need]) -> list[bytes]:
        """Return, for each record, the stale parts of our object as JSON."""
        reading = self.model.read([need.record for need in needs])
        version, slot = self.generation.version, self.generation.slot
        parts = {part for need in needs for part, stamp in need.stamps.items() if stamp}
        stems = reading.corpus.sentence_strings(STEM_MARKER) if "text" in parts else []
        facets = reading.facets() if "text" in parts else []
        if self.bridge and stems:
            old = self.bridge.analyzer.analyze([need.bridged or need.record for need in needs])
            both = zip(stems, old.sentence_strings(STEM_MARKER), strict=True)
            stems = [list(dict.fromkeys(new + former)) for new, former in both]
        keywords = (
            reading.keywords(KEYWORDS, self._vocabulary, spans=False) if "keywords" in parts else []
        )
        answers = reading.classify("weights", evidence=False) if "predicted" in parts else []
        vectors, norms = encode_vectors(version, reading.vectors()) if slot in parts else ([], [])
        # A one-element array replaces the old features; an object would be merged with them.
        filled = f',"{slot}":{{"vector":[{{%b}}],"norm":%a,"model":"{version}"}}}}'.encode()
        empty = f',"{slot}":{{"vector":[],"norm":null,"model":"{version}"}}}}'.encode()
        objects = []
        for i, need in enumerate(needs):
            stamps, record = need.stamps, need.record
            ours: dict[str, Any] = {"hash": stamps}
            if "text" in stamps:
                ours.update(
                    model=version,
                    id=stored_id(record.id),
                    labels=record.labels,
                    stems=stems[i],
                    phrases=facets[i],
                )
                if self._fields.group:
                    ours["group"] = stored_group(record)
            elif self.generation.keywords_only:
                ours.update(model=version, id=stored_id(record.id))
            if "keywords" in stamps:
                ours["keywords"] = [row["text"] for row in keywords[i]]
                ours["keyword_scores"] = [round(row["score"], 3) for row in keywords[i]]
            if "predicted" in stamps:
                floor = _floor_of(stamps["predicted"])
                rows = [] if floor is None else answers[i]["labels"]
                rows = [row for row in rows if row["score"] >= (floor or 0)]
                ours["predicted"] = [row["label"] for row in rows]
                ours["predicted_scores"] = [round(row["score"], 3) for row in rows]
            if self._spare in stamps:
                ours[self._spare] = None
            text = request_json(ours)
            if slot in stamps:
                text = text[:-1] + (filled % (vectors[i], norms[i]) if vectors[i] else empty)
            objects.append(text)
        return objects


def _floor_of(stamp: Any) -> float | None:
    """Read the least confidence that a record's predictions were written with."""
    if stamp is None:
        return None
    try:
        return float(str(stamp).rpartition(":")[2])
    except ValueError:
        return 0.0


def with_object(source: bytes, name: str, ours: bytes) -> bytes:
    """Add our object to a document in JSON that does not have it."""
    comma = b"," if len(source) > 2 else b""
    return b'%b%b"%b":%b}' % (source[:-1], comma, name.encode(), ours)

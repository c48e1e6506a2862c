"""Which parts of our object a stored record lacks.

Each part has a stamp under `hash`, made of the model's version and a digest of what the part was
computed from. A part whose stamp is not the one that we would write now is stale.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from ...model import Model
from ...text.records import Record
from ..client.bodies import request_json
from . import first_format
from .layout import other_slot
from .state import Generation, State

FLOOR = "floor"
"""The entry of `hash` that holds the least confidence of the record's predictions."""

_DIGEST_DIGITS = 16

Stamps = dict[str, str | None]


@dataclass(frozen=True)
class Extras:
    """What one job asks beyond the model. `predict` is the least confidence to write."""

    keywords_only: bool = False
    predict: float | None = None


@dataclass(slots=True)
class Need:
    """A record, and the new stamp of each part to write; None clears the part.

    `held` is the object of ours that it has. `bridged` is the record as the live model reads it.
    """

    record: Record
    stamps: Stamps
    held: Mapping[str, Any]
    floor: float | None = None
    bridged: Record | None = None


def reached_query(state: State, generation: Generation) -> dict[str, Any]:
    """Match the records that have all of a generation's fields, and are indexed by them."""
    layout, slot = state.layout_of(generation), generation.slot
    version = layout.stored_version(generation.version)
    conditions: list[dict[str, Any]] = [{"term": {layout.model: version}}]
    if not generation.keywords_only:
        conditions.append({"term": {layout.version(slot): version}})
    if layout.format == 1 or generation.keywords_only:
        return {"bool": {"filter": conditions}}
    # A template with the mapping of format 1 lets all of a slot be indexed but its tokens.
    has_norm = {"exists": {"field": layout.field(f"{slot}.norm")}}
    has_tokens = {"exists": {"field": layout.vector(slot)}}
    unindexed = {"bool": {"filter": has_norm, "must_not": has_tokens}}
    return {"bool": {"filter": conditions, "must_not": unindexed}}


def _digest(record: Record) -> str:
    read = (record.id, record.texts, record.labels, *([record.group] if record.group else ()))
    return sha256(request_json(read)).hexdigest()[:_DIGEST_DIGITS]


class Stamper:
    """Compares records' stamps with those that one generation would give them."""

    def __init__(
        self, state: State, generation: Generation, model: Model, extras: Extras, bridges: bool
    ) -> None:
        """`bridges` says that records are to hold the stems of the live model too."""
        self._generation, self._extras, self._bridges = generation, extras, bridges
        self._can_predict = model.can_label
        self._whole = not (extras.keywords_only or generation.keywords_only)
        self._vocabulary = f":{state.vocabulary['blob']}" if state.vocabulary else ""

        def version(one: Generation) -> str:
            return state.layout_of(one).stored_version(one.version)

        self._version = version(generation)
        in_use = [one for one in (state.live, state.pending) if one and one != generation]
        self._newer = version(state.pending) if state.pending in in_use and state.pending else None
        self.spare = None if in_use else other_slot(generation.slot)
        """The slot that neither queries nor a running job use, if there is one."""
        # Its vector is kept for `rollback`, unless it is stale or of an older format.
        previous = state.previous
        self._kept = version(previous) if previous and previous.fields >= generation.fields else ""

    def need(self, record: Record, ours: Any) -> Need:
        """Say what a record lacks, given the object of ours that it has."""
        ours = ours if isinstance(ours, dict) else {}
        held = ours["hash"] if isinstance(ours.get("hash"), dict) else {}
        digest, floor = _digest(record), self._floor(held)
        wanted = self._stamps(self._version, digest, record, floor, self._bridges)
        if self._whole:
            wanted[self._generation.slot] = _stamp(self._version, digest)
            if self.spare and held.get(self.spare) != _stamp(self._kept, digest):
                wanted[self.spare] = None
        stale = {part: stamp for part, stamp in wanted.items() if held.get(part) != stamp}
        if self._newer and stale:
            # Leave what a running `mine` wrote, or the two jobs would undo each other's work. Its
            # model may read other fields, so our own slot is the other proof that it is fresh.
            fresh = self._whole and self._generation.slot not in stale
            if fresh and ours.get("model") == self._newer:
                stale = {} if floor == _stored_floor(held) else _only("predicted", stale)
            for bridged in (False, True):
                theirs = self._stamps(self._newer, digest, record, floor, bridged)
                for part, stamp in theirs.items():
                    if stamp and held.get(part) == stamp:
                        stale.pop(part, None)
        return Need(record, stale, ours, floor)

    def _floor(self, held: Mapping[str, Any]) -> float | None:
        """A record that has predictions keeps getting them, with the same least confidence."""
        if self._extras.predict is not None or self._extras.keywords_only:
            return self._extras.predict
        return _stored_floor(held)

    def _stamps(
        self, version: str, digest: str, record: Record, floor: float | None, bridged: bool
    ) -> Stamps:
        """Return the stamps of the parts that the two slots' models share."""
        stamp = _stamp(version, digest)
        stamps: Stamps = {"keywords": stamp + self._vocabulary}
        if self._whole:
            stamps["text"] = _stamp(f"{version}+", digest) if bridged else stamp
        if floor is not None:
            predicts = self._can_predict and not record.labels
            stamps["predicted"] = f"{stamp}:{floor}" if predicts else None
        return stamps


def _stamp(version: str, digest: str) -> str:
    return f"{version}:{digest}"


def _stored_floor(held: Mapping[str, Any]) -> float | None:
    if held.get("predicted") is None:
        return None
    if isinstance(floor := held.get(FLOOR), int | float):
        return float(floor)
    return first_format.least_confidence(held["predicted"])


def _only(part: str, stamps: Stamps) -> Stamps:
    return {part: stamps[part]} if part in stamps else {}

"""Our fields for a batch of records."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from typing import Any

from ...files import Vocabulary
from ...model import Model
from ...model.reading import Reading
from ..client.bodies import request_json
from ..store import first_format, vectors
from ..store.decisions import History, as_decided
from ..store.layout import misread, stored_group, stored_id, stored_label
from ..store.stamps import FLOOR, Stamper
from ..store.stamps import Extras as Extras
from ..store.stamps import Need as Need
from ..store.stamps import reached_query as reached_query
from ..store.state import Generation, State
from ..store.stems import of_both_models, stored_sentences

KEYWORDS = 10

Values = dict[str, Any]
"""Some entries of our object in one record."""


_TEXT, _SCORE = itemgetter("text"), itemgetter("score")


@lru_cache(10_000)  # a keyword's score has four decimals, and `round` is slow
def _rounded(score: float) -> float:
    return round(score, 3)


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
        self._vocabulary = vocabulary
        self._fields = model.settings.fields
        self._version = state.layout_of(generation).stored_version(generation.version)
        self._stamper = Stamper(state, generation, model, extras, bridges=bridge is not None)

    @property
    def source_fields(self) -> list[str]:
        """What to read of a record to tell if it is stale."""
        bridged = self.bridge.settings.fields.text if self.bridge else ()
        group = [self._fields.group] if self._fields.group else []
        stamps = self.state.layout.field("hash")
        return [*self._fields.text, self._fields.label, *group, *bridged, stamps]

    def lacking(self) -> dict[str, Any]:
        """A query for the records that this generation has not reached."""
        return {"bool": {"must_not": reached_query(self.state, self.generation)}}

    def need(self, id: str, source: Mapping[str, Any], ours: Any, history: History) -> Need:
        """Say what a record lacks, given the object of ours that it has. May raise InputError."""
        record = as_decided(self._fields.record(source, id), self._fields, history)
        need = self._stamper.need(record, ours)
        if self.bridge and "text" in need.stamps:
            need.bridged = self.bridge.settings.fields.record(source, id)
        return need

    def objects(self, needs: Sequence[Need]) -> list[bytes]:
        """Return, for each record, the stale parts of our object as JSON."""
        return [request_json(ours) for ours in self.values(needs)]

    def values(self, needs: Sequence[Need]) -> list[Values]:
        """Return, for each record, the stale parts of our object."""
        reading = self.model.read([need.record for need in needs])
        makers = {
            "text": self._texts,
            "keywords": self._keywords,
            "predicted": self._predictions,
            self.generation.slot: self._vectors,
        }
        objects: list[Values] = [{"hash": dict(need.stamps)} for need in needs]
        for part, make in makers.items():
            if any(part in need.stamps for need in needs):
                for ours, need, made in zip(objects, needs, make(reading, needs), strict=True):
                    if part in need.stamps:
                        ours.update(made)
        spare = self._stamper.spare
        for ours, need in zip(objects, needs, strict=True):
            if spare in need.stamps:
                ours[spare] = None
            if "predicted" in need.stamps:
                ours["hash"][FLOOR] = need.floor
            if self.generation.keywords_only:
                ours.update(model=self._version, id=stored_id(need.record.id))
        return objects

    def _texts(self, reading: Reading, needs: Sequence[Need]) -> list[Values]:
        stems = stored_sentences(self.model, reading.corpus)
        if self.bridge:
            old = self.bridge.analyzer.analyze([need.bridged or need.record for need in needs])
            both = zip(stems, stored_sentences(self.bridge, old), strict=True)
            stems = [of_both_models(new, former) for new, former in both]
        facets = reading.facets()
        unfit = misread(set().union(*facets))
        made: list[Values] = [
            {
                "model": self._version,
                "id": stored_id(need.record.id),
                "labels": [stored_label(label) for label in need.record.labels],
                "stems": lines.stems,
                "phrases": [text for text in phrases if text not in unfit] if unfit else phrases,
            }
            for need, lines, phrases in zip(needs, stems, facets, strict=True)
        ]
        if self.generation.fields > 1:
            for values, lines in zip(made, stems, strict=True):
                values["negation"] = lines.negation
        if self._fields.group:
            for values, need in zip(made, needs, strict=True):
                values["group"] = stored_group(need.record)
        return made

    def _keywords(self, reading: Reading, needs: Sequence[Need]) -> list[Values]:
        found = reading.keywords(KEYWORDS, self._vocabulary, spans=False)
        if unfit := misread(map(_TEXT, chain.from_iterable(found))):
            found = [[row for row in rows if row["text"] not in unfit] for rows in found]
        return [
            {
                "keywords": list(map(_TEXT, rows)),
                "keyword_scores": list(map(_rounded, map(_SCORE, rows))),
            }
            for rows in found
        ]

    def _predictions(self, reading: Reading, needs: Sequence[Need]) -> list[Values]:
        asked = any(need.stamps.get("predicted") for need in needs)
        answers = reading.classify("weights") if asked else []
        made = []
        for i, need in enumerate(needs):
            rows = answers[i]["labels"] if need.stamps.get("predicted") else []
            rows = [row for row in rows if row["score"] >= (need.floor or 0)]
            texts = [dict.fromkeys(it["text"] for it in row["phrases"]) for row in rows]
            unfit = misread(chain.from_iterable(texts))
            made.append(
                {
                    "predicted": [stored_label(row["label"]) for row in rows],
                    "predicted_scores": [_rounded(row["score"]) for row in rows],
                    "predicted_phrases": [[it for it in own if it not in unfit] for own in texts],
                }
            )
        return made

    def _vectors(self, reading: Reading, needs: Sequence[Need]) -> list[Values]:
        if self.generation.fields == 1:
            slots = first_format.slots(self.generation.version, reading.vectors())
        else:
            slots = vectors.slots(reading)
        name = self.generation.slot
        for slot, need in zip(slots, needs, strict=True):
            slot["model"] = self._version
            # An update merges objects, so what another format left in the slot must be emptied.
            # `rank_features` refuses null.
            for key in (need.held.get(name) or {}).keys() - slot.keys():
                slot[key] = []
        return [{name: slot} for slot in slots]


def with_object(source: bytes, name: str, ours: bytes) -> bytes:
    """Add our object to a document in JSON that does not have it."""
    comma = b"," if len(source) > 2 else b""
    return b'%b%b"%b":%b}' % (source[:-1], comma, name.encode(), ours)

"""The labels' own names and synonyms, where a text mentions them.

How much a mention counts is learned across all labels, so it also finds one with no example.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from ...core.sparse import Bools, Floats, Ints, Sparse, columns, owners, pointers
from ...mining.authority import Authority
from ...mining.weighting import Labelled
from ...text.corpus import Corpus
from ..name_index import NameIndex, NameMatches
from ..protocol import Batch, Cue, Opinion, Scheme
from ..reasons import Reasons, together
from ..shortlist import Shortlist, heads

_PROPOSED = 30
_NEGATED = 0.2  # what is left of a mention that the text denies
_EARLY_WORDS = 20  # after which a mention is half as early
_PRIOR = 2  # mentions that a name is taken to have had, as often right as all names' are
_WHOLE = 0.7  # the strength of a mention that is the name itself, give or take an ending
_CHUNK = 20_000  # records searched at once in learning


class _Found(NamedTuple):
    """The mentions in a batch, gathered into pairs of a record and a class."""

    mentions: NameMatches
    strength: Floats  # (n_mentions,) from 0 to 1
    tight: Bools  # (n_mentions,) no other word stands between the name's
    pair: Ints  # (n_mentions,)
    keys: Ints  # (n_pairs,) sorted: record x n_classes + class
    early: Floats  # (n_mentions,) 1 at the start of the record, then falling
    share: Floats  # (n_mentions,) of the record's words

    def best(self, values: Floats) -> Floats:
        """Return the largest of each pair's mentions' values."""
        largest = np.zeros(len(self.keys), np.float32)
        np.maximum.at(largest, self.pair, values.astype(np.float32))
        return largest


def _find(index: NameIndex, corpus: Corpus, n_classes: int) -> _Found:
    mentions = index.find(corpus)
    doc = corpus.doc_ptr.searchsorted(mentions.first, "right") - 1
    keys, pair = np.unique(doc * n_classes + index.name_class[mentions.name], return_inverse=True)
    before = pointers(~corpus.stop)
    length = np.diff(index.name_words.ptr)[mentions.name]
    tightness = np.minimum(length / (before[mentions.last + 1] - before[mentions.first]), 1)
    tight = (tightness == 1) & (mentions.cover >= _WHOLE)
    strength = mentions.cover**4 * (1 + tightness) / 2
    strength[corpus.negated[mentions.first]] *= _NEGATED
    early = _EARLY_WORDS / (_EARLY_WORDS + mentions.first - corpus.doc_ptr[doc])
    share = np.minimum(length / np.diff(before[corpus.doc_ptr])[doc], 1)
    return _Found(mentions, strength, tight, pair, keys, early, share)


def _keys(labels: Sparse, n_classes: int) -> Ints:
    return owners(labels.ptr).astype(np.int64) * n_classes + labels.ids


@dataclass(frozen=True, eq=False)
class Names:
    name: ClassVar[str] = "names"
    cues: ClassVar[tuple[Cue, ...]] = (
        Cue("cover", "cover", start=1, floor=0.2),
        Cue("count", "count", np.log1p),
        Cue("early", "early"),
        Cue("unrivalled", "unrivalled", start=2, floor=0.2),
        Cue("share", "share", start=1),
        Cue("reliable", "reliable", lambda it: np.log1p(it / 0.01)),
        # The more records a class has, the more the other signals already know of its name.
        Cue("taught", "taught", np.negative),
        Cue("missing", "missing", np.negative),
    )

    index: NameIndex
    # Each (n_classes,) float32, from the records that were learned from:
    precision: Floats  # how often a record that mentions the name has the label
    recall: Floats  # how often a record that has the label mentions the name
    sizes: Floats

    @classmethod
    def learn(cls, batch: Batch, known: Labelled, scheme: Scheme) -> Self | None:
        ids = {label: i for i, label in enumerate(scheme.classes)}
        names = [
            (ids[concept.id], name)
            for concept in scheme.settings.label_vocabulary.concepts
            if concept.id in ids
            for name in (concept.name, *concept.synonyms)
        ]
        if not names:
            return None
        index, n_classes = NameIndex.of(names, scheme.analyzer), len(ids)
        mentioned, right, whole = np.zeros((3, n_classes))
        docs = np.flatnonzero(np.diff(known.labels.ptr) * known.weights)
        for start in range(0, len(docs), _CHUNK):
            part = docs[start : start + _CHUNK]
            found = _find(index, batch.corpus.take(part), n_classes)
            strength, label = found.best(found.strength), found.keys % n_classes
            held = np.isin(found.keys, _keys(known.labels.take(part), n_classes))
            mentioned += np.bincount(label, strength, n_classes)
            right += np.bincount(label, strength * held, n_classes)
            whole += np.bincount(label, (strength > 0.5) & held, n_classes)
        sizes = np.bincount(known.labels.take(docs).ids, minlength=n_classes)
        usual = (right.sum() + 0.5) / (mentioned.sum() + 1)
        precision = (right + _PRIOR * usual) / (mentioned + _PRIOR)
        recall = (whole + 0.5) / (sizes + 1)
        return cls(index, *(it.astype(np.float32) for it in (precision, recall, sizes)))

    def opinion(self, batch: Batch) -> Opinion:
        n_docs, n_classes = len(batch.corpus), len(self.sizes)
        found = _find(self.index, batch.corpus, n_classes)
        mentions, strength = found.mentions, found.strength
        doc, label = np.divmod(found.keys, n_classes)
        count, early = np.bincount(found.pair, strength), found.best(strength * found.early)
        values = {
            "strength": found.best(strength),
            "cover": found.best(mentions.cover),
            "count": count,
            "early": early,
            "unrivalled": found.best(strength * mentions.rivalry),
            "share": found.best(strength * np.sqrt(found.share)),
            "reliable": self.precision[label] * np.log1p(count) * (1 + early),
        }
        ptr, ids = pointers(np.bincount(doc, minlength=n_docs)), label.astype(np.int32)
        tables = {name: Sparse(ptr, ids, it.astype(np.float32)) for name, it in values.items()}

        def measures(shortlist: Shortlist) -> dict[str, Floats]:
            picked = {name: shortlist.pick(table) for name, table in tables.items()}
            picked["taught"] = picked["strength"] * np.log1p(shortlist.of_classes(self.sizes))
            picked["missing"] = (1 - picked["strength"]) * shortlist.of_classes(self.recall)
            return picked

        def reasons(chosen: Sparse) -> Reasons:
            wanted = np.where(chosen.ids < n_classes, _keys(chosen, n_classes), -1)
            own = np.flatnonzero(np.isin(found.keys, wanted)[found.pair])
            order = np.argsort(wanted)
            place = order[wanted.searchsorted(found.keys[found.pair[own]], sorter=order)]
            whole = Reasons(place, mentions.first[own], mentions.last[own], strength[own])
            # Other words stand inside a loose mention, so only its two ends are pointed at.
            tight, loose = (whole.only(np.flatnonzero(found.tight[own] == it)) for it in (1, 0))
            ends = loose._replace(last=loose.first), loose._replace(first=loose.last)
            return together([tight, *ends])

        # A text that is mostly a name can be answered, even if no record has used its words.
        trust = np.zeros(n_docs, np.float32)
        named = (strength >= _WHOLE) & (found.share >= 1 / 3)
        np.maximum.at(trust, doc[found.pair[named]], (strength * np.sqrt(found.share))[named])
        return Opinion(measures, heads(tables["reliable"], _PROPOSED), trust, reasons)

    def to_arrays(self) -> dict[str, Any]:
        own = {"precision": self.precision, "recall": self.recall, "sizes": self.sizes}
        return self.index.to_arrays() | own

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], authority: Authority, scheme: Scheme) -> Self:
        own = columns(arrays, precision="f4", recall="f4", sizes="f4")
        if any(len(it) != len(scheme.classes) or it.min() < 0 for it in own):
            raise ValueError("the names' counts do not fit the classes")
        return cls(NameIndex.from_arrays(arrays, len(scheme.classes)), *own)

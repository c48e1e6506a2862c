"""The Authority list: the mined phrases that set classes apart, with their weights."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..core.hashing import SortedKeys
from ..core.sparse import Floats, Ints, Sparse, columns, marked_in_runs, owners
from ..text.analyzer import Analyzer
from ..text.corpus import Corpus
from . import paper
from .frequent import Frequent, frequent_phrases, phrase_keys
from .matching import Matches, match, tally
from .settings import LONGEST, Curation, MiningSettings
from .similarity import Similarity
from .stream import Stream, Streamer
from .weighting import Labelled, idf_and_q, phrase_weights, prominence, unit_vectors


class Found(NamedTuple):
    """The phrases of some records."""

    stream: Stream
    matches: Matches
    prominence: Floats  # (n_terms,)
    counts: Sparse  # (n_docs, n_phrases), each occurrence counted by its prominence


@dataclass(frozen=True)
class Authority:
    """Every frequent phrase has an id. Those cut from the list stay as heads of longer ones."""

    settings: MiningSettings
    table: SortedKeys
    grows: Ints  # (n_phrases,) uint8, 1 where a longer phrase starts with this one
    listed: Ints  # (n_phrases,) uint8, 1 on the Authority list
    weight: Floats  # (n_phrases,) float32; the paper's q when vectors are binary
    similarity: Similarity | None  # None when they are

    def find(self, corpus: Corpus, stream: Stream) -> Found:
        return _find(corpus, stream, self.table, self.grows, self.settings)

    def stored(self, found: Found) -> Sparse:
        """Return the vectors that records are found by."""
        if self.similarity is None:
            return unit_vectors(found.counts, self._presence, binary=True)
        return self.similarity.vectors(found.counts, found.stream.doc_ptr, self.similarity.stored)

    def queries(self, found: Found) -> Sparse:
        """Return the vectors that find records."""
        if self.similarity is None:
            return self.whole(found.counts)
        return self.similarity.vectors(found.counts, found.stream.doc_ptr, self.similarity.query)

    def whole(self, counts: Sparse) -> Sparse:
        """Return vectors of all the phrases, for the linear model."""
        return unit_vectors(counts, self.weight, self.settings.binary)

    def evidence(self, corpus: Corpus, found: Found) -> Floats:
        """Measure what each record gives to go on: its known words, times their share of all.

        A known word starts a phrase that has some weight, and is no stop word.
        """
        stream, matches = found.stream, found.matches
        known = np.zeros(len(stream.term), np.bool_)
        known[matches.start[self.weight.take(matches.ids) > 0]] = True
        content = ~corpus.stop.take(stream.first)
        some, every = (marked_in_runs(it, stream.doc_ptr) for it in (known & content, content))
        amount: Floats = some**2 / np.maximum(every, 1)
        return amount

    @cached_property
    def _presence(self) -> Floats:
        return self.listed.astype(np.float32)

    def to_arrays(self) -> dict[str, Any]:
        flags = self.grows | self.listed << 1
        arrays = {"keys": self.table.keys, "flags": flags, "weight": self.weight}
        return arrays | self.similarity.to_arrays() if self.similarity else arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], settings: MiningSettings) -> "Authority":
        keys, flags, weight = columns(arrays, keys="i8", flags="u1", weight="f4")
        if not len(keys) == len(flags) == len(weight):
            raise ValueError("the phrases and their weights do not agree")
        similarity = None if settings.binary else Similarity.from_arrays(arrays)
        return cls(settings, SortedKeys(keys), flags & 1, flags >> 1, weight, similarity)


class Pins(NamedTuple):
    """Curated phrases, each as the hashes of its stems."""

    blocked: list[Ints]
    pinned: list[Ints]


def curated(analyzer: Analyzer, streamer: Streamer, curation: Curation) -> Pins:
    """Analyse the curated phrases. One of no term, or of too many, is no phrase."""

    def phrases(texts: tuple[str, ...]) -> list[Ints]:
        stream = streamer(analyzer.analyze_texts(texts))
        return [it for it in np.split(stream.term, stream.doc_ptr[1:]) if 0 < len(it) <= LONGEST]

    return Pins(phrases(curation.blocked), phrases(curation.pinned))


def ids_of(phrases: list[Ints], table: SortedKeys) -> Ints:
    """Return the ids of those phrases that the table holds."""
    ids = table.find(np.array([phrase_keys(terms[None])[0] for terms in phrases], np.int64))
    return ids[ids >= 0]


def build(
    corpus: Corpus, stream: Stream, known: Labelled, settings: MiningSettings, pins: Pins
) -> tuple[Authority, Frequent, Found]:
    """Mine and weigh the phrases of a corpus."""
    members = known.members
    n_classes = int(np.count_nonzero(np.diff(members.ptr)))
    if not n_classes or not settings.binary:
        # Records with no label are mined as one more pool, which is no class.
        rest = np.flatnonzero((np.diff(known.labels.ptr) == 0) & (known.weights > 0))
        ids = np.append(members.ids, rest)
        members = Sparse(np.append(members.ptr, len(ids)), ids, members.values)
    frequent = frequent_phrases(stream, members, settings, pins.pinned)
    table = SortedKeys(frequent.keys)
    grows = np.zeros(len(table), np.uint8)
    grows[table.find(frequent.heads[frequent.lengths > 1])] = 1
    found = _find(corpus, stream, table, grows, settings)

    owner = owners(frequent.class_ptr)
    class_freq = np.bincount(owner[frequent.classes < known.n_classes], minlength=len(table))
    listed = np.zeros(len(table), np.bool_)
    listed[owner[frequent.classes < members.n_rows]] = True
    listed &= frequent.lengths >= settings.shortest
    listed &= paper.sets_classes_apart(class_freq, n_classes, settings.max_class_share)
    pinned = ids_of(pins.pinned, table)
    if settings.binary:
        weight = paper.query_weights(class_freq, n_classes)
        weight[pinned] = np.maximum(weight[pinned], 1)
    else:
        idf, q = idf_and_q(found.counts, len(table), known)
        weight = phrase_weights(idf, q, frequent.lengths, pinned)
    listed[pinned] = True
    listed[ids_of(pins.blocked, table)] = False
    weight = (weight * listed).astype(np.float32)
    similarity = None if settings.binary else Similarity.learned(weight, idf, n_classes)
    authority = Authority(settings, table, grows, listed.astype(np.uint8), weight, similarity)
    return authority, frequent, found


def _find(
    corpus: Corpus, stream: Stream, table: SortedKeys, grows: Ints, settings: MiningSettings
) -> Found:
    matches = match(stream, table, grows, settings)
    amounts = prominence(corpus, stream)
    counts = tally(matches.ids, amounts.take(matches.start), matches.doc_ptr)
    return Found(stream, matches, amounts, counts)

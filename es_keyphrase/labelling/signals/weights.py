"""A linear model over a record's phrases and sub-words."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from ...core.hashing import SortedKeys
from ...core.kernel import kernel
from ...core.sparse import Bools, Floats, Ints, Sparse, check_rows, columns, pointers
from ...mining.authority import Authority, Found
from ...mining.weighting import Labelled
from ...text.corpus import Corpus
from .. import svm
from ..protocol import Batch, Cue, Opinion, Scheme
from ..shortlist import row_best
from ..subwords import NONE, Subwords, learn_subwords

_SUBWORD_SHARE = 0.4  # of a vector's squared length
_MANY_PHRASES = 100_000
_LEVELS = 32_767
_CLOSE = 0.5  # a gap to the best margin counts less and less from about here


@dataclass(frozen=True, eq=False)
class Weights:
    """Features are the Authority list's ids, then the sub-words'."""

    name: ClassVar[str] = "weights"
    cues: ClassVar[tuple[Cue, ...]] = (
        Cue("margin", "margin", start=4, floor=0.2),
        Cue("gap", "margin", lambda it: -np.log1p((row_best(it) - it) / _CLOSE)),
        Cue("shortfall", "margin", lambda it: np.minimum(it, 0), multi_only=True),
    )

    subwords: Subwords
    ptr: Ints  # (n_features + 1,) uint32
    labels: Ints  # uint16
    weights: Ints  # int16, in units of `scale`
    scale: float
    bias: Floats  # (n_classes,)

    @classmethod
    def learn(cls, batch: Batch, known: Labelled, scheme: Scheme) -> "Weights":
        return _learn(batch.corpus, batch.found, batch.authority, known, scheme.multi)

    def opinion(self, batch: Batch) -> Opinion:
        margins = self.scores(batch.corpus, batch.found, batch.whole)
        return Opinion(lambda shortlist: {"margin": shortlist.pick_dense(margins)})

    def scores(self, corpus: Corpus, found: Found, phrases: Sparse) -> Floats:
        """Return (n_docs, n_classes) margins, given the records' whole phrase vectors."""
        vectors = phrases
        if len(self.subwords.table):
            offset = len(self.ptr) - 1 - len(self.subwords.table)
            vectors = _beside(phrases, self.subwords.vectors(corpus, found), offset)
        sums = _product(*vectors[::-1], self.ptr, self.labels, self.weights, len(self.bias))
        return sums * np.float32(self.scale) + self.bias

    def support(self, phrases: Sparse, labels: Bools) -> Floats:
        """Return what each entry of the phrase vectors adds to its record's marked labels."""
        return _support(*phrases[::-1], self.ptr, self.labels, self.weights, labels)

    def to_arrays(self) -> dict[str, Any]:
        return {
            "subword_keys": self.subwords.table.keys,
            "subword_weight": self.subwords.weight,
            "counts": np.diff(self.ptr).astype(np.uint8 if len(self.bias) < 256 else np.uint16),
            "labels": self.labels.astype(np.uint8 if len(self.bias) < 256 else np.uint16),
            "weights": self.weights,
            "scale": np.array([self.scale]),
            "bias": self.bias,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], authority: Authority, scheme: Scheme) -> Self:
        n_phrases, n_classes = len(authority.table), len(scheme.classes)
        keys, weight, counts, labels = columns(
            arrays, subword_keys="i8", subword_weight="f4", counts="u1 u2", labels="u1 u2"
        )
        weights, (scale,), bias = columns(arrays, weights="i2", scale="f8", bias="f4")
        ptr = pointers(counts)
        check_rows(ptr, labels, n_phrases + len(keys), n_classes)
        if (len(weights), len(bias), len(weight)) != (len(labels), n_classes, len(keys)):
            raise ValueError("the weights do not fit the classes")
        if not 0 <= scale < 1e6 or np.abs(bias).max(initial=0) > 1e6:
            raise ValueError("the weights are out of range")
        subwords = Subwords(SortedKeys(keys), weight)
        return cls(subwords, ptr.astype(np.uint32), labels.astype(np.uint16), weights, scale, bias)


def _learn(
    corpus: Corpus, found: Found, authority: Authority, known: Labelled, multi: bool
) -> Weights:
    subwords, vectors, n_phrases = NONE, authority.whole(found.counts), len(authority.table)
    if authority.settings.binary:
        # In a small class the paper's rule lists every phrase of every record. When that makes
        # too many, those of a single record are skipped, unless it is a label's name.
        shared = np.bincount(vectors.ids, minlength=n_phrases) > (n_phrases > _MANY_PHRASES)
        shared[vectors.take(np.flatnonzero(known.weights == 0)).ids] = True
        n_shared = int(shared.sum())
        weights, bias = svm.train(vectors.only(shared), n_shared, n_shared, known, multi)
        weights = weights._replace(ptr=weights.ptr[pointers(shared)])
    else:
        subwords, runs = learn_subwords(corpus, found, known)
        vectors = _beside(vectors, runs, n_phrases) if len(subwords.table) else vectors
        del runs
        weights, bias = svm.train(vectors, n_phrases + len(subwords.table), n_phrases, known, multi)
    scale = float(np.abs(weights.values).max(initial=1e-9)) / _LEVELS
    levels = np.rint(weights.values / scale).astype(np.int16)
    ptr, labels = weights.ptr.astype(np.uint32), weights.ids.astype(np.uint16)
    return Weights(subwords, ptr, labels, levels, scale, bias)


def _beside(phrases: Sparse, runs: Sparse, offset: int) -> Sparse:
    ptr = phrases.ptr + runs.ptr
    ids, values = np.empty(ptr[-1], np.int32), np.empty(ptr[-1], np.float32)
    _place(*phrases[::-1], ptr[:-1], 0, math.sqrt(1 - _SUBWORD_SHARE), ids, values)
    starts = phrases.ptr[1:] + runs.ptr[:-1]
    _place(*runs[::-1], starts, offset, math.sqrt(_SUBWORD_SHARE), ids, values)
    return Sparse(ptr, ids, values)


@kernel
def _place(
    values: Floats,
    ids: Ints,
    ptr: Ints,
    starts: Ints,
    offset: int,
    factor: float,
    to_ids: Ints,
    to_values: Floats,
) -> None:
    for doc in range(len(starts)):
        shift = starts[doc] - ptr[doc]
        for i in range(ptr[doc], ptr[doc + 1]):
            to_ids[i + shift], to_values[i + shift] = ids[i] + offset, float(values[i]) * factor


@kernel
def _product(
    values: Floats, ids: Ints, ptr: Ints, weight_ptr: Ints, labels: Ints, weights: Ints, n: int
) -> Floats:
    sums = np.zeros((len(ptr) - 1, n), np.float32)
    for doc in range(len(sums)):
        row = sums[doc]
        for i in range(ptr[doc], ptr[doc + 1]):
            value = values[i]
            # Unsigned indices spare the test for a negative one, which is half of this loop.
            for j in range(np.uint64(weight_ptr[ids[i]]), np.uint64(weight_ptr[ids[i] + 1])):
                row[labels[j]] += value * np.float32(weights[j])
    return sums


@kernel
def _support(
    values: Floats,
    ids: Ints,
    ptr: Ints,
    weight_ptr: Ints,
    labels: Ints,
    weights: Ints,
    marked: Bools,
) -> Floats:
    support = np.zeros(len(values), np.float32)
    for doc in range(len(ptr) - 1):
        row = marked[doc]
        for i in range(ptr[doc], ptr[doc + 1]):
            total = 0
            for j in range(np.uint64(weight_ptr[ids[i]]), np.uint64(weight_ptr[ids[i] + 1])):
                total += int(weights[j]) * int(row[labels[j]])
            support[i] = total * float(values[i])
    return support

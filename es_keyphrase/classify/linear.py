"""The `weights` method: a linear model over a record's phrases and sub-words."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..hashing import Table
from ..kernel import kernel
from ..phrases.authority import Authority, Found
from ..phrases.weighting import Labelled
from ..sparse import Floats, Ints, Sparse, check_rows, columns, gather, owners, pointers
from ..text.corpus import Corpus
from . import svm
from .subwords import NONE, Subwords, learn_subwords

_SUBWORD_SHARE = 0.4  # of a vector's squared length
_LEVELS = 32_767


@dataclass(frozen=True)
class Linear:
    """Features are the Authority list's ids, then the sub-words'."""

    subwords: Subwords
    ptr: Ints  # (n_features + 1,) int32
    labels: Ints  # uint16
    weights: Ints  # int16, in units of `scale`
    scale: float
    bias: Floats  # (n_classes,)

    def scores(self, corpus: Corpus, found: Found, phrases: Sparse) -> Floats:
        """Return (n_docs, n_classes) margins, given the records' whole phrase vectors."""
        vectors = phrases
        if len(self.subwords.table):
            offset = len(self.ptr) - 1 - len(self.subwords.table)
            vectors = _beside(phrases, self.subwords.vectors(corpus, found), offset)
        sums = _product(*vectors[::-1], self.ptr, self.labels, self.weights, len(self.bias))
        return sums * np.float32(self.scale) + self.bias

    def support(self, ids: Ints, values: Floats, labels: list[int]) -> Floats:
        """Return how much each phrase of one vector adds to the given labels' margins."""
        ptr, places = gather(self.ptr, ids)
        weights = self.weights[places] * np.isin(self.labels[places], labels)
        return values * np.bincount(owners(ptr), weights, len(ids))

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
    def from_arrays(cls, arrays: Mapping[str, Any], n_phrases: int, n_classes: int) -> "Linear":
        keys, weight, counts, labels = columns(
            arrays, subword_keys="i8", subword_weight="f4", counts="u1 u2", labels="u1 u2"
        )
        weights, (scale,), bias = columns(arrays, weights="i2", scale="f8", bias="f4")
        ptr = pointers(counts)
        check_rows(ptr, labels, n_phrases + len(keys), n_classes)
        if (len(weights), len(bias), len(weight)) != (len(labels), n_classes, len(keys)):
            raise ValueError("the weights do not fit the classes")
        subwords = Subwords(Table(keys), weight)
        return cls(subwords, ptr.astype(np.int32), labels.astype(np.uint16), weights, scale, bias)


def learn_linear(
    corpus: Corpus, found: Found, authority: Authority, known: Labelled, multi: bool
) -> Linear:
    subwords, vectors = NONE, authority.whole(found.counts)
    if not authority.settings.binary:
        subwords, runs = learn_subwords(corpus, found, known)
        if len(subwords.table):
            vectors = _beside(vectors, runs, len(authority.table))
        del runs
    n_features = len(authority.table) + len(subwords.table)
    weights, bias = svm.train(vectors, n_features, len(authority.table), known, multi)
    scale = float(np.abs(weights.values).max(initial=1e-9)) / _LEVELS
    levels = np.rint(weights.values / scale).astype(np.int16)
    ptr, labels = weights.ptr.astype(np.int32), weights.ids.astype(np.uint16)
    return Linear(subwords, ptr, labels, levels, scale, bias)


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
            for j in range(weight_ptr[ids[i]], weight_ptr[ids[i] + 1]):
                row[labels[j]] += value * weights[j]
    return sums

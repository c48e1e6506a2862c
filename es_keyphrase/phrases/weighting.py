"""How much a phrase weighs, and records as unit vectors."""

import math
from typing import NamedTuple

import numpy as np

from ..kernel import kernel
from ..sparse import Floats, Ints, Sparse

_LEAD_WORDS = 12
_LEAD_BOOST = 3.0


class Labelled(NamedTuple):
    """What is known of the records that a model learns from."""

    labels: Sparse  # (n_docs, n_classes)
    n_classes: int
    weights: Floats  # (n_docs,) how many records each stands for
    groups: Ints  # (n_docs,) records of one group count once towards being shown

    def take(self, docs: Ints) -> "Labelled":
        return Labelled(
            self.labels.take(docs), self.n_classes, self.weights[docs], self.groups[docs]
        )

    @property
    def members(self) -> Sparse:
        """(n_classes, n_docs)."""
        return self.labels.transposed(self.n_classes)


def prominence(position: Ints) -> Floats:
    """Return what one occurrence counts for, given how many words precede it in its record."""
    return np.where(position < _LEAD_WORDS, np.float32(_LEAD_BOOST), np.float32(1))


def idf(df: Floats | Ints, n_docs: float) -> Floats:
    return 1 + np.log((n_docs + 1) / (df + 1))


def idf_and_q(counts: Sparse, n_features: int, known: Labelled) -> tuple[Floats, Floats]:
    """Return each feature's inverse document frequency, and its softened class frequency.

    q = log2(C) - H(p), where p is the feature's distribution over the C classes, balanced for
    class size, rescaled to its document frequency and smoothed by 1/C. With C under 2, q is 1.
    """
    members = known.members
    df, q = _statistics(
        counts.ids,
        counts.ptr,
        n_features,
        known.weights,
        known.labels.ptr,
        members.ptr,
        members.ids,
    )
    return idf(df, float(known.weights.sum())), q


@kernel
def _statistics(
    ids: Ints, ptr: Ints, n: int, weights: Floats, label_ptr: Ints, member_ptr: Ints, members: Ints
) -> tuple[Floats, Floats]:
    df = np.zeros(n, np.float64)
    labelled = np.zeros(n, np.int32)
    for doc in range(len(ptr) - 1):
        has_label = int(label_ptr[doc + 1] > label_ptr[doc])
        for feature in ids[ptr[doc] : ptr[doc + 1]]:
            df[feature] += weights[doc]
            labelled[feature] += has_label
    sizes = member_ptr[1:] - member_ptr[:-1]
    classes = int((sizes > 0).sum())
    if classes < 2:
        return df, np.ones(n, np.float64)
    total = np.zeros(n, np.float64)
    for label in range(len(sizes)):
        for doc in members[member_ptr[label] : member_ptr[label + 1]]:
            for feature in ids[ptr[doc] : ptr[doc + 1]]:
                total[feature] += 1 / sizes[label]
    # With m = smoothed count in a class and M = their sum, H = log2(M) - sum(m log2 m) / M.
    empty = -math.log2(classes) / classes
    sums = np.full(n, classes * empty)
    inside = np.zeros(n, np.int32)
    touched = np.empty(n, np.int32)
    for label in range(len(sizes)):
        count = 0
        for doc in members[member_ptr[label] : member_ptr[label + 1]]:
            for feature in ids[ptr[doc] : ptr[doc + 1]]:
                if inside[feature] == 0:
                    touched[count] = feature
                    count += 1
                inside[feature] += 1
        for feature in touched[:count]:
            share = inside[feature] / sizes[label] / total[feature]
            mass = share * labelled[feature] + 1 / classes
            sums[feature] += mass * math.log2(mass) - empty
            inside[feature] = 0
    for feature in range(n):
        if labelled[feature] == 0:  # it weighs like one seen in a single labelled record
            labelled[feature] = 1
            sums[feature] += (1 + 1 / classes) * math.log2(1 + 1 / classes) - empty
        whole = labelled[feature] + 1
        q = math.log2(classes / whole) + sums[feature] / whole
        total[feature] = q if q > 1e-9 else 0.0
    return df, total


def unit_vectors(counts: Sparse, weight: Floats, binary: bool = False, most: int = 0) -> Sparse:
    """Weigh counts by weight x (1 + ln count), keep the `most` heaviest, and scale to length 1.

    Features of weight 0 are left out. A binary vector ignores the counts.
    """
    return Sparse(*_unit_vectors(counts.ids, counts.values, counts.ptr, weight, binary, most))


@kernel
def _unit_vectors(
    ids: Ints, counts: Floats, ptr: Ints, weight: Floats, binary: bool, most: int
) -> tuple[Ints, Ints, Floats]:
    new_ptr = np.zeros(len(ptr), np.int64)
    kept = np.empty(len(ids), np.int32)
    values = np.empty(len(ids), np.float32)
    end = 0
    for doc in range(len(ptr) - 1):
        start = end
        for i in range(ptr[doc], ptr[doc + 1]):
            value = float(weight[ids[i]])
            if value > 0:
                if not binary and counts[i] != 1:
                    value *= 1 + math.log(float(counts[i]))
                kept[end], values[end] = ids[i], value
                end += 1
        if 0 < most < end - start:
            least = np.partition(values[start:end], end - start - most)[end - start - most]
            ties = most - int((values[start:end] > least).sum())
            full, end = end, start
            for i in range(start, full):
                if values[i] == least:
                    ties -= 1
                if values[i] > least or (values[i] == least and ties >= 0):
                    kept[end], values[end] = kept[i], values[i]
                    end += 1
        squares = 0.0
        for i in range(start, end):
            squares += float(values[i]) ** 2
        if end > start:
            values[start:end] *= np.float32(1 / math.sqrt(squares))
        new_ptr[doc + 1] = end
    return new_ptr, kept[:end], values[:end]

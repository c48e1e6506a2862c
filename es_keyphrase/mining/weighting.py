"""How much a phrase weighs, and records as unit vectors."""

import math
from typing import NamedTuple

import numpy as np

from ..core.kernel import inline, kernel, prefetch, run_of, unsigned, upcoming
from ..core.sparse import Floats, Ints, Sparse, count_columns
from ..text.corpus import Corpus
from .stream import Stream

_LEAD_BOOST = 3
_LEAD_WORDS = 20  # after which half of that boost is left
_TITLE_BOOST = 3
_TITLE_WORDS = 40
_LENGTH_DISCOUNT = 0.6  # for each word after the first, since the words also count by themselves
_ALL = np.empty(0, np.int64)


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


def prominence(corpus: Corpus, stream: Stream) -> Floats:
    """Return what one occurrence of each term counts for: more near the start, and in a title.

    A title is a short first field that other text follows.
    """
    return _prominence(stream.first, stream.doc_ptr, corpus.segment_ptr, corpus.doc_segments)


@kernel
def _prominence(word: Ints, doc_ptr: Ints, segment_ptr: Ints, doc_segments: Ints) -> Floats:
    """Return `prominence`, (n_terms,).

    word, doc_ptr: a Stream's `first` and `doc_ptr`. segment_ptr, doc_segments: as in Corpus.
    """
    amounts = np.empty(len(word), np.float32)
    for doc in range(len(doc_ptr) - 1):
        if doc_ptr[doc] == doc_ptr[doc + 1]:
            continue
        start = int(segment_ptr[doc_segments[doc]])
        title = int(segment_ptr[doc_segments[doc] + 1]) - start
        if title > _TITLE_WORDS or start + title == segment_ptr[doc_segments[doc + 1]]:
            title = 0
        for at in range(doc_ptr[doc], doc_ptr[doc + 1]):
            position = int(word[at]) - start
            lead = _LEAD_BOOST * _LEAD_WORDS / (_LEAD_WORDS + position)
            amounts[at] = 1 + lead + (_TITLE_BOOST if position < title else 0)
    return amounts


def phrase_weights(idf: Floats, q: Floats, lengths: Ints, pinned: Ints) -> Floats:
    """Weigh each phrase by idf x sqrt(q), less for a longer one.

    The phrases whose ids are in `pinned` lose nothing for their length or for a q under 1.
    """
    weight: Floats = idf * np.sqrt(q) * _LENGTH_DISCOUNT ** (lengths - 1.0)
    weight[pinned] = idf[pinned] * np.sqrt(np.maximum(q[pinned], 1))
    return weight


def idf_and_q(counts: Sparse, n_features: int, known: Labelled) -> tuple[Floats, Floats]:
    """Return each feature's inverse document frequency, and its softened class frequency.

    q = log2(C) - H(p), where p is the feature's distribution over the C classes, balanced for
    class size, rescaled to its document frequency and smoothed by 1/C. With C under 2, q is 1.
    """
    members = known.members
    sizes = np.diff(members.ptr)
    df, q = _statistics(
        counts.ids,
        counts.ptr,
        n_features,
        known.weights,
        known.labels.ptr,
        members.ptr,
        members.ids,
        sizes,
        int(np.count_nonzero(sizes)),
    )
    return 1 + np.log((known.weights.sum() + 1) / (df + 1)), q


@kernel
def _statistics(
    ids: Ints,
    ptr: Ints,
    n: int,
    weights: Floats,
    label_ptr: Ints,
    member_ptr: Ints,
    members: Ints,
    sizes: Ints,
    classes: int,
) -> tuple[Floats, Floats]:
    """Return the weighted document frequency and the q of each of `n` features.

    ids, ptr: each record's features. weights: (n_docs,). label_ptr: each record's run of labels.
    member_ptr, members: each class's records, `sizes` of them; `classes` counts those with any.
    """
    df = np.zeros(n, np.float64)
    labelled = np.zeros(n, np.int32)
    for doc in range(len(ptr) - 1):
        has_label = int(label_ptr[doc + 1] > label_ptr[doc])
        for feature in ids[ptr[doc] : ptr[doc + 1]]:
            df[feature] += weights[doc]
            labelled[feature] += has_label
    if classes < 2:
        return df, np.full(n, 1.0)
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
        docs = members[member_ptr[label] : member_ptr[label + 1]]
        for feature in touched[: count_columns(ids, ptr, docs, inside, touched)]:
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


def unit_vectors(counts: Sparse, weight: Floats, binary: bool = False, most: Ints = _ALL) -> Sparse:
    """Weigh counts by weight x (1 + ln count), and scale them to length 1.

    Row i keeps its `most[i]` heaviest, and no feature of weight 0. A binary vector ignores counts.
    """
    return Sparse(*_unit_vectors(counts.ids, counts.values, counts.ptr, weight, binary, most))


@kernel
def _unit_vectors(
    ids: Ints, counts: Floats, ptr: Ints, weight: Floats, binary: bool, sizes: Ints
) -> tuple[Ints, Ints, Floats]:
    """Return the columns of `unit_vectors`. Of equal values at the cut, the earliest are kept.

    ids, counts, ptr: the columns of the counts. weight: (n_features,).
    sizes: (n_docs,), the most that each row keeps, or empty for no limit.
    """
    new_ptr = np.zeros(len(ptr), np.int64)
    kept = np.empty(len(ids), np.int32)
    values = np.empty(len(ids), np.float32)
    end = 0
    for doc in range(len(ptr) - 1):
        start = end
        for i in run_of(ptr, doc):
            prefetch(weight, upcoming(ids, i))
            value = float(weight[unsigned(ids[i])])
            kept[unsigned(end)] = ids[i]
            values[unsigned(end)] = value if binary else value * (1 + math.log(float(counts[i])))
            end += int(value > 0)
        most = int(sizes[doc]) if len(sizes) else 0
        if 0 < most < end - start:
            heap = np.empty(most, np.float32)
            least = _least_of_best(values, start, end, heap)
            ties = 0
            for j in range(most):
                ties += int(heap[j] == least)
            full, end = end, start
            for j in range(start, full):
                ties -= int(values[j] == least)
                kept[end], values[end] = kept[j], values[j]
                end += int(values[j] > least or (values[j] == least and ties >= 0))
        new_ptr[doc + 1], squares = end, 0.0
        for i in run_of(new_ptr, doc):
            squares += float(values[i]) * float(values[i])
        scale = 1 / math.sqrt(squares) if end > start else 0.0
        for i in run_of(new_ptr, doc):
            values[i] = float(values[i]) * scale
    return new_ptr, kept[:end], values[:end]


@inline
def _least_of_best(values: Floats, start: int, end: int, heap: Floats) -> float:
    """Fill a min-heap with the largest of a run of positive values, and return its root."""
    for at in range(len(heap)):
        heap[at] = 0
    for i in range(start, end):
        if values[i] > heap[0]:
            at, child = 0, 1
            while child < len(heap):
                child += int(child + 1 < len(heap) and heap[child + 1] < heap[child])
                if heap[child] >= values[i]:
                    break
                heap[at] = heap[child]
                at, child = child, 2 * child + 1
            heap[at] = values[i]
    return float(heap[0])

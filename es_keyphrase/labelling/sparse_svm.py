"""One linear SVM a class, for so many classes that none can be trained on all the records.

A class weighs only the features that its own records hold, and is trained against the records
most like them. So the cost follows the number of labels given, not records times classes.
"""

import numpy as np

from ..core.kernel import kernel, run_of, unsigned
from ..core.sparse import Floats, Ints, Sparse

BIAS = -1.0  # of every class: a record that shares nothing with a class is at its margin already

_COST = 0.8
_RIVALS = (60, 10)  # the records that a class is trained against: so many, and more for each member
_VISITS = 20  # entries of the inverted index read to find each rival
_EPOCHS = 4
_LEAST_EFFECT = 0.004  # of a weight that is kept, on the margin of a record that holds its feature
_CLASS_WEIGHTS = 20_000
_STRIDE = 1_000_003  # a prime above any number of records, so stepping by it visits each once


def train(vectors: Sparse, n_features: int, members: Sparse) -> Sparse:
    """Return the weights, (n_features, n_classes). members: (n_classes, n_docs)."""
    postings = vectors.transposed(n_features)
    squares = np.bincount(vectors.ids, vectors.values**2, n_features).astype(np.float32)
    usual = np.sqrt(squares / np.maximum(np.diff(postings.ptr), 1))
    # Scratch space that each class leaves as it found it.
    slots, scores = np.full(n_features, -1, np.int32), np.zeros(vectors.n_rows, np.float32)
    counts, ids, values = np.zeros(members.n_rows, np.int64), [], []
    for label in np.flatnonzero(np.diff(members.ptr)).tolist():
        own = members.row(label)[0]
        features, centroid = _centroid(own, *vectors, slots)
        wanted = _RIVALS[0] + _RIVALS[1] * len(own)
        # The features that say most about the class for the least reading come first.
        sizes = postings.ptr[features + 1] - postings.ptr[features]
        order = np.argsort(-centroid / np.sqrt(sizes))
        near, likeness = _near(features[order], centroid[order], *postings, own, wanted, scores)
        rivals = near[np.argpartition(-likeness, wanted)[:wanted]] if len(near) > wanted else near
        rows = _restricted(np.concatenate([own, rivals]), *vectors, slots)
        weights = _descend(*rows, len(own), squares[features], _EPOCHS)
        slots[features] = -1
        effect = np.abs(weights) * usual[features]
        kept = np.flatnonzero(effect > _LEAST_EFFECT)
        if len(kept) > _CLASS_WEIGHTS:
            kept = np.argpartition(-effect, _CLASS_WEIGHTS)[:_CLASS_WEIGHTS]
        counts[label] = len(kept)
        ids.append(features[kept])
        values.append(weights[kept])
    ptr = np.append(0, counts.cumsum())
    columns = np.concatenate([np.empty(0, np.int32), *ids]), np.concatenate([usual[:0], *values])
    return Sparse(ptr, *columns).transposed(n_features)


@kernel
def _centroid(docs: Ints, ptr: Ints, ids: Ints, values: Floats, slots: Ints) -> tuple[Ints, Floats]:
    """Return the features of some rows of `ptr`, `ids` and `values`, and their sums.

    `slots`, (n_features,) and all -1, is left holding each such feature's place in the result.
    """
    most = 0
    for doc in docs:
        most += ptr[doc + 1] - ptr[doc]
    features, sums = np.empty(most, np.int32), np.zeros(most, np.float32)
    count = 0
    for doc in docs:
        for i in range(ptr[doc], ptr[doc + 1]):
            if slots[ids[i]] < 0:
                slots[ids[i]], features[count] = count, ids[i]
                count += 1
            sums[slots[ids[i]]] += values[i]
    return features[:count], sums[:count]


@kernel
def _near(
    features: Ints,
    centroid: Floats,
    ptr: Ints,
    docs: Ints,
    values: Floats,
    own: Ints,
    wanted: int,
    scores: Floats,
) -> tuple[Ints, Floats]:
    """Return the records, other than `own`, that the first features lead to, and their likeness.

    ptr, docs, values: each feature's records. scores: (n_docs,) zeros, for scratch.
    """
    left = _VISITS * wanted
    found = np.empty(min(left, len(scores)), np.int32)
    for doc in own:
        scores[doc] = 1  # as if found already
    count = 0
    for place in range(len(features)):
        start = ptr[features[place]]
        end = min(ptr[features[place] + 1], start + left)
        for i in range(start, end):
            if scores[docs[i]] == 0 and count < len(found):
                found[count] = docs[i]
                count += 1
            scores[docs[i]] += centroid[place] * values[i]
        left -= end - start
    likeness = np.empty(count, np.float32)
    for i in range(count):
        likeness[i], scores[found[i]] = scores[found[i]], 0
    for doc in own:
        scores[doc] = 0
    return found[:count], likeness


@kernel
def _restricted(
    docs: Ints, ptr: Ints, ids: Ints, values: Floats, slots: Ints
) -> tuple[Ints, Ints, Floats]:
    """Return some sparse rows with only the features that have a slot, numbered by it."""
    most = 1
    for doc in docs:
        most += ptr[doc + 1] - ptr[doc]
    new_ptr = np.zeros(len(docs) + 1, np.int64)
    new_ids, new_values = np.empty(most, np.int32), np.empty(most, np.float32)
    count = 0
    for row in range(len(docs)):
        for i in run_of(ptr, docs[row]):
            slot, at = slots[unsigned(ids[i])], unsigned(count)
            new_ids[at], new_values[at] = slot, values[i]
            count += int(slot >= 0)
        new_ptr[row + 1] = count
    return new_ptr, new_ids[:count], new_values[:count]


@kernel
def _descend(
    ptr: Ints, ids: Ints, values: Floats, n_own: int, squares: Floats, epochs: int
) -> Floats:
    """Return the weights that minimise the squared hinge loss, by dual coordinate descent.

    ptr, ids, values: the class's `n_own` records, then its rivals.
    squares: (n_features,) each feature's squared values, summed over the whole collection.
    """
    # A record that was left out would cost (weight x value) squared if it held just one of the
    # features. That is a penalty on the weight, and without it common words would speak for
    # every rare class. `ease` is 1 over each weight's whole penalty.
    ease = squares.copy()
    for i in range(len(ids)):
        ease[ids[i]] -= values[i] * values[i]
    for feature in range(len(ease)):
        ease[feature] = 1 / (1 + 2 * _COST * max(float(ease[feature]), 0.0))
    n, slack = len(ptr) - 1, 0.5 / _COST
    weights, alpha = np.zeros(len(ease), np.float32), np.zeros(n, np.float64)
    for visit in range(epochs * n):
        row = visit * _STRIDE % n
        sign, margin, norm = 1.0 if row < n_own else -1.0, BIAS, 0.0
        for i in run_of(ptr, row):
            column = unsigned(ids[i])
            margin += float(weights[column] * values[i])
            norm += float(ease[column] * values[i] * values[i])
        new = max(alpha[row] - (sign * margin - 1 + slack * alpha[row]) / (norm + slack), 0.0)
        step, alpha[row] = np.float32((new - alpha[row]) * sign), new
        if step != 0:
            for i in run_of(ptr, row):
                column = unsigned(ids[i])
                weights[column] += step * ease[column] * values[i]
    return weights

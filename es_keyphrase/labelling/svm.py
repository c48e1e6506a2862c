"""One linear SVM a class, trained side by side by dual coordinate descent (Hsieh et al., 2008).

A feature's weights for a block of classes lie together, so one pass over the records trains the
whole block, and a cache miss is paid once for all of them. That is why this is not LIBLINEAR, which
reads all the records again for each class.

The kernels call a class of the block a lane. Their `ids`, `values` and `ptr` are the records'
vectors, and their `member_ptr` and `members` list each lane's records.
"""

import math

import numpy as np

from ..core.kernel import inline, kernel, prefetch, run_of, unsigned, upcoming
from ..core.sparse import Floats, Ints, Sparse, count_columns, end_to_end
from ..core.threads import CORES, overlap
from ..mining.weighting import Labelled

_BLOCK = 32
_FEW_FEATURES = 250_000  # up to which blocks take so little memory that several train at once
_EPOCHS = (3, 6)  # the fewest and the most
_VISITS = 30_000  # of records, aimed at
_COST = 1.0
_BIAS = 0.1  # the square of the constant feature
_RESTING = 0.02  # a record that weighs less in every lane of a block is not visited again
_BAYES_SHARE = 0.03
_BAYES_SMOOTHING = 0.02
_WEIGHTS = 3_000_000  # kept in a model, over all classes
_CLASS_WEIGHTS = (1_000, 60_000)  # the fewest and the most that one class keeps


def train(
    vectors: Sparse, n_features: int, n_phrases: int, known: Labelled, multi: bool
) -> tuple[Sparse, Floats]:
    """Return the pruned weights, (n_features, n_classes), and the biases, (n_classes,).

    With one label a record, a little of multinomial naive Bayes is added to the weights of the
    first `n_phrases` features. With several, each class instead stretches the features whose
    naive Bayes ratio speaks for it.
    """
    members = known.members
    sizes = np.maximum(np.diff(members.ptr), 1).astype(np.float32)
    docs = np.flatnonzero(np.diff(known.labels.ptr))
    random = np.random.default_rng(0)
    epochs = np.clip(round(_VISITS / max(len(docs), 1)), *_EPOCHS)
    order = np.concatenate([random.permutation(docs) for _ in range(epochs)])
    positive_cost = _COST * np.sqrt(sizes.mean() / sizes)
    keep = int(np.clip(_WEIGHTS // known.n_classes, *_CLASS_WEIGHTS))
    df = _frequencies(vectors.ids, vectors.ptr, docs, n_features)
    # A weight matters as much as it is large and its feature is common.
    reach = np.sqrt(df)
    sample = np.arange(0, n_features, 1 + n_features // 50_000)

    def train_block(block: Ints) -> tuple[Sparse, Floats]:
        own = members.take(block)
        signs = np.full((vectors.n_rows, -(-len(block) // 8) * 8), -1, np.float32)
        signs[own.ids, np.repeat(np.arange(len(block)), np.diff(own.ptr))] = 1
        cost = np.resize(positive_cost[block], signs.shape[1])
        stretch = np.ones((n_features if multi else 0, signs.shape[1]), np.float32)
        if multi:
            _stretch(vectors.ids, vectors.ptr, own.ptr, own.ids, df, docs, stretch)
        weights = np.zeros((n_features, signs.shape[1]), np.float32)
        bias = _descend(
            vectors.values, vectors.ids, vectors.ptr, order, signs, cost, stretch, weights
        )
        if not multi:
            balance = sizes.mean() / sizes[block]
            _add_bayes(
                vectors.ids,
                vectors.values,
                vectors.ptr,
                own.ptr,
                own.ids,
                balance,
                weights[:n_phrases],
            )
        floors = np.zeros(len(block), np.float32)
        if n_features > keep:
            importance = np.multiply(
                np.abs(weights[sample, : len(block)].T), reach[sample], order="C"
            )
            rank = len(sample) - 1 - keep * len(sample) // n_features
            floors = np.sort(importance)[:, rank].copy()  # `partition` is slow among many zeros
        return Sparse(*_prune(weights, reach, floors)), bias[: len(block)]

    blocks = np.array_split(np.arange(known.n_classes), math.ceil(known.n_classes / _BLOCK))
    if len(blocks) == 1:
        return train_block(blocks[0])
    workers = CORES if n_features <= _FEW_FEATURES else 1
    parts, biases = zip(*overlap(train_block, blocks, workers), strict=True)
    by_class = [part.transposed(len(bias)) for part, bias in zip(parts, biases, strict=True)]
    return end_to_end(by_class).transposed(n_features), np.concatenate(biases)


@kernel
def _frequencies(ids: Ints, ptr: Ints, docs: Ints, n_features: int) -> Floats:
    """Count the records, among `docs`, that hold each feature."""
    df = np.zeros(n_features, np.float32)
    for doc in docs:
        for feature in ids[ptr[doc] : ptr[doc + 1]]:
            df[feature] += 1
    return df


@inline
def _class_totals(
    ids: Ints,
    values: Floats,
    ptr: Ints,
    docs: Ints,
    totals: Floats,
    touched: Ints,
) -> int:
    """Add up some records' vectors in `totals`, and list in `touched` the features they hold."""
    count = 0
    for doc in docs:
        for i in range(ptr[doc], ptr[doc + 1]):
            if ids[i] >= len(totals):
                break
            if totals[ids[i]] == 0:
                touched[count] = ids[i]
                count += 1
            totals[ids[i]] += values[i]
    return count


@kernel
def _add_bayes(
    ids: Ints,
    values: Floats,
    ptr: Ints,
    member_ptr: Ints,
    members: Ints,
    balance: Floats,
    weights: Floats,
) -> None:
    """Add to `weights`, (n_phrases, n_lanes), a share of each phrase's log mass in each lane.

    balance: (n_lanes,) the mean class size over the lane's.
    """
    totals, touched = np.zeros(len(weights), np.float32), np.empty(len(weights), np.int32)
    for lane in range(len(balance)):
        docs = members[member_ptr[lane] : member_ptr[lane + 1]]
        for i in range(_class_totals(ids, values, ptr, docs, totals, touched)):
            prefetch(weights, upcoming(touched, i))
            feature = touched[i]
            mass = float(totals[feature]) * float(balance[lane])
            weights[feature, lane] += _BAYES_SHARE * math.log(1 + mass / _BAYES_SMOOTHING)
            totals[feature] = 0


@kernel
def _stretch(
    ids: Ints,
    ptr: Ints,
    member_ptr: Ints,
    members: Ints,
    df: Floats,
    labelled: Ints,
    stretch: Floats,
) -> None:
    """Raise each feature's squared scale in a class by its positive log-count ratio there.

    df: (n_features,) counts among the `labelled` records. stretch: (n_features, n_lanes), all 1.
    """
    totals, touched = np.zeros(len(df), np.float32), np.empty(len(df), np.int32)
    n = len(labelled)
    for lane in range(len(member_ptr) - 1):
        docs = members[member_ptr[lane] : member_ptr[lane + 1]]
        for feature in touched[: count_columns(ids, ptr, docs, totals, touched)]:
            inside, everywhere = float(totals[feature]), float(df[feature])
            here = (inside + everywhere / n) / (len(docs) + 1)
            elsewhere = (everywhere - inside + everywhere / n + 0.5) / (n - len(docs) + 1)
            stretch[feature, lane] += max(math.log(here / elsewhere), 0.0)
            totals[feature] = 0


@kernel
def _descend(
    values: Floats,
    ids: Ints,
    ptr: Ints,
    order: Ints,
    signs: Floats,
    positive_cost: Floats,
    stretch: Floats,
    weights: Floats,
) -> Floats:
    """Minimise the squared hinge loss of every lane; fill `weights` and return the biases.

    order: the records to visit, epoch after epoch. signs: (n_docs, n_lanes), 1 for a member and
    else -1. positive_cost: (n_lanes,). weights, stretch: (n_features, n_lanes); `stretch` may be
    empty.
    """
    lanes = signs.shape[1]
    stretched = len(stretch) > 0
    alpha = np.zeros(signs.shape, np.float32)
    bias = np.zeros(lanes, np.float32)
    step = np.zeros(lanes, np.float32)
    norms = np.zeros(signs.shape if stretched else (0, lanes), np.float32)
    resting = np.zeros(len(signs), np.bool_)
    for doc in order:
        if resting[doc]:
            continue
        for lane in range(lanes):
            step[lane] = bias[lane]
        for i in run_of(ptr, doc):
            prefetch(weights, upcoming(ids, i))
            value, row = values[i], weights[unsigned(ids[i])]
            for lane in range(lanes):
                step[lane] += value * row[lane]
        if stretched and norms[doc, 0] == 0:
            for i in range(ptr[doc], ptr[doc + 1]):
                prefetch(stretch, upcoming(ids, i))
                value, row = values[i] * values[i], stretch[ids[i]]
                for lane in range(lanes):
                    norms[doc, lane] += value * row[lane]
        largest = 0.0
        for lane in range(lanes):
            sign, old = float(signs[doc, lane]), float(alpha[doc, lane])
            slack = 0.5 / (float(positive_cost[lane]) if sign > 0 else _COST)
            slope = sign * float(step[lane]) - 1 + slack * old
            norm = float(norms[doc, lane]) if stretched else 1.0
            new = max(old - slope / (norm + _BIAS + slack), 0.0)
            alpha[doc, lane], step[lane] = new, (new - old) * sign
            bias[lane] += _BIAS * (new - old) * sign
            largest = max(largest, new, old)
        resting[doc] = largest < _RESTING
        if largest == 0:
            continue
        for i in run_of(ptr, doc):
            value, row = values[i], weights[unsigned(ids[i])]
            if stretched:
                prefetch(stretch, upcoming(ids, i))
                scale = stretch[ids[i]]
                for lane in range(lanes):
                    row[lane] += value * step[lane] * scale[lane]
            else:
                for lane in range(lanes):
                    row[lane] += value * step[lane]
    return bias


@kernel
def _prune(weights: Floats, reach: Floats, floors: Floats) -> tuple[Ints, Ints, Floats]:
    """Return, as sparse rows, the weights whose size times `reach` passes their lane's floor."""
    ptr = np.zeros(len(weights) + 1, np.int64)
    for feature in range(len(weights)):
        count = 0
        for lane in range(len(floors)):
            count += int(abs(weights[feature, lane]) * reach[feature] > floors[lane])
        ptr[feature + 1] = ptr[feature] + count
    lanes, values = np.empty(ptr[-1], np.int32), np.empty(ptr[-1], np.float32)
    for feature in range(len(weights)):
        at = ptr[feature]
        if at < ptr[feature + 1]:
            for lane in range(len(floors)):
                if abs(weights[feature, lane]) * reach[feature] > floors[lane]:
                    lanes[at], values[at] = lane, weights[feature, lane]
                    at += 1
    return ptr, lanes, values

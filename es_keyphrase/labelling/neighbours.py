"""The nearest records, found in memory."""

import numpy as np

from ..core.kernel import kernel
from ..core.sparse import Floats, Ints, Sparse, rank

NEIGHBOURS = 30


def nearest(queries: Sparse, stored: Sparse, n_features: int, size: int) -> Sparse:
    """Return each query's best stored rows with their cosines, best first, as a cluster would."""
    return Sparse(*_nearest(*queries[::-1], *stored.transposed(n_features), stored.n_rows, size))


@kernel
def _nearest(
    values: Floats,
    ids: Ints,
    ptr: Ints,
    posting_ptr: Ints,
    docs: Ints,
    weights: Floats,
    n_docs: int,
    size: int,
) -> tuple[Ints, Ints, Floats]:
    new_ptr = np.zeros(len(ptr), np.int64)
    best = np.empty((len(ptr) - 1) * size, np.int32)
    cosines = np.empty(len(best), np.float32)
    sums = np.zeros(n_docs, np.float32)
    touched, totals = np.empty(n_docs, np.int32), np.empty(n_docs, np.float32)
    for query in range(len(ptr) - 1):
        count = 0
        for i in range(ptr[query], ptr[query + 1]):
            for j in range(posting_ptr[ids[i]], posting_ptr[ids[i] + 1]):
                if sums[docs[j]] == 0:
                    touched[count] = docs[j]
                    count += 1
                sums[docs[j]] += values[i] * weights[j]
        for i in range(count):
            totals[i], sums[touched[i]] = sums[touched[i]], 0
        start = new_ptr[query]
        new_ptr[query + 1] = rank(totals, 0, count, best, start, start + size)
        for at in range(start, new_ptr[query + 1]):
            best[at], cosines[at] = touched[best[at]], totals[best[at]]
    return new_ptr, best[: new_ptr[-1]], cosines[: new_ptr[-1]]

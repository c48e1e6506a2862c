"""The first paper's way to a label: take the classes of the most similar records.

Its similarity S is in `mining/paper.py`. The paper does not say how several records' classes are
combined, so each votes with the square of its similarity.
"""

import numpy as np

from ..core.sparse import Sparse, gather, owners
from ..mining.matching import tally


def vote(hits: Sparse, labels: Sparse) -> Sparse:
    """Return each class's share of each query's vote, (n_queries, n_classes).

    hits: (n_queries, n_records) similarities. labels: (n_records, n_classes).
    """
    query, strength = owners(hits.ptr), hits.values.astype(np.float64) ** 2
    shares = strength / np.maximum(np.bincount(query, strength, hits.n_rows), 1e-30)[query]
    ptr, places = gather(labels.ptr, hits.ids)
    return tally(labels.ids[places], shares[owners(ptr)].astype(np.float32), ptr[hits.ptr])

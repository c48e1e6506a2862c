"""A near-copy of a labelled record gets that record's labels, so a correction counts at once.

Validation cannot teach this: it keeps copies together, and a correction is just the case in which
a record disagrees with all that was learned.
"""

import numpy as np

from ..core.sparse import Floats, Sparse, owners
from .findings import Findings
from .paper import vote
from .protocol import Batch, Neighbours
from .shortlist import cells

_FEWEST = 3  # known phrases, below which two texts may be alike by chance
# The likeness from which a record counts wholly as a copy. One word changes a short text's
# meaning, so it is nearer to 1 for a text of few terms.
_COPY = 0.8
_SHORT_TERMS = 1.0
_CLOSEST = 0.94
_RAMP = 0.08  # below that, over which it counts less and less
_SHARPNESS = 16  # so that of several copies the closest decides
_SUREST = 0.95


def copied(batch: Batch, neighbours: Neighbours) -> tuple[Floats, Sparse]:
    """Return how far each record is a copy, from 0 to 1, and the copies' votes for its classes."""
    hits, labels = neighbours
    queries, stored = batch.authority.queries(batch.found), batch.authority.stored(batch.found)
    doc = owners(hits.ptr)
    # A query keeps fewer phrases than a stored record, so even a true copy scores less than 1.
    likeness = hits.values / np.maximum(_row_products(queries, stored), 1e-6)[doc]
    likeness = np.minimum(likeness, 1 / np.maximum(likeness, 1e-6))
    terms = np.diff(batch.found.stream.doc_ptr)
    wholly = np.minimum(_COPY + _SHORT_TERMS / np.maximum(terms, 1), _CLOSEST)
    closest = np.zeros(hits.n_rows)
    np.maximum.at(closest, doc, likeness)
    amount = np.clip(1 - (wholly - closest) / _RAMP, 0, 1) * (np.diff(queries.ptr) >= _FEWEST)
    relative = likeness / np.maximum(closest[doc], 1e-6)
    return amount, vote(hits._replace(values=relative**_SHARPNESS), labels)


def with_copies(
    p: Floats, findings: Findings, amount: Floats, votes: Sparse, multi: bool
) -> Floats:
    """Draw probabilities, (n_docs, width), towards the votes of each record's copies."""
    shares = findings.shortlist.pick(votes) * findings.open
    weight = _SUREST * amount[:, None]
    # With one label a record, a copy whose label is ruled out has no say.
    given = 1 if multi else shares.sum(axis=1, keepdims=True)
    mixed: Floats = (1 - weight * np.minimum(given, 1)) * p + weight * shares / np.maximum(given, 1)
    return mixed


def _row_products(one: Sparse, other: Sparse) -> Floats:
    mine, theirs = cells(one), cells(other)
    both, here, there = np.intersect1d(mine, theirs, assume_unique=True, return_indices=True)
    sums = np.bincount(both >> 32, one.values[here] * other.values[there], one.n_rows)
    return sums.astype(np.float32)

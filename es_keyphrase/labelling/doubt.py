"""How doubtful each record's labels are, from probabilities that were made without that record."""

from typing import NamedTuple

import numpy as np

from ..core.sparse import Floats, Sparse, owners

_UNLIKELY = 0.01  # below this, one small probability says little more than another


class Doubts(NamedTuple):
    """Numbers from 0 to 1."""

    wrong: Sparse  # for each stored label, that it does not belong
    missing: Sparse  # for each other label, that it does; 0 with one label a record

    def by_record(self) -> Floats:
        """Join each record's worst doubts of both kinds. A label given for another causes both."""
        worst = np.zeros((len(self), self.wrong.n_rows))
        for own, part in zip(worst, self, strict=True):
            np.maximum.at(own, owners(part.ptr), part.values)
        scores: Floats = 1 - (1 - worst).prod(axis=0)
        return scores


def doubts(probabilities: Sparse, stored: Sparse, multi: bool) -> Doubts:
    """Weigh each record's labels, and those that it lacks.

    With one label a record, its doubt is one less its probability. That finds more wrong labels
    than the lead of the likeliest other label does, which is also large where two classes overlap.

    With several, nearly every record has a rare label that no model finds. So a label counts by
    how far it falls below what its class's other records get. A likely label that the record lacks
    counts by its probability.

    probabilities: (n_docs, n_classes); a class that a row lacks has none.
    stored: (n_docs, n_classes), the records' own labels.
    """
    doc, holder = owners(probabilities.ptr), owners(stored.ptr)
    found = doc.astype(np.int64) << 32 | probabilities.ids
    held = holder.astype(np.int64) << 32 | stored.ids
    _, here, there = np.intersect1d(found, held, assume_unique=True, return_indices=True)
    backing = np.zeros(len(held))
    backing[there] = probabilities.values[here]
    if multi:
        others = np.bincount(stored.ids, backing)[stored.ids] - backing
        usual = others / np.bincount(stored.ids)[stored.ids]
        backing = (backing + _UNLIKELY) / (usual + _UNLIKELY)
    lacking = probabilities.values * multi
    lacking[here] = 0
    wrong = np.maximum(1 - backing, 0)
    return Doubts(stored._replace(values=wrong), probabilities._replace(values=lacking))

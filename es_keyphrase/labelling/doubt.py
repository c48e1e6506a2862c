"""How doubtful each stored label is, from probabilities that were made without its record."""

import numpy as np

from ..core.sparse import Bools, Floats, Ints, Sparse, owners


def doubt(probabilities: Sparse, own: Bools, n_own: Ints) -> Floats:
    """Return, for each record, one less the probability of its least likely label.

    That finds more wrong labels than the lead of the likeliest other label does, which is also
    large where two classes overlap and either label would do.

    probabilities: (n_docs, n_classes); a class that a row lacks has none.
    own: for each entry of `probabilities`, whether the record has that label.
    n_own: (n_docs,) how many labels each record has.
    """
    doc = owners(probabilities.ptr)[own]
    weakest = np.ones(probabilities.n_rows)
    np.minimum.at(weakest, doc, probabilities.values[own])
    weakest[np.bincount(doc, minlength=len(weakest)) < n_own] = 0
    return 1 - weakest

"""The first paper's formulas, by its own symbols. `--preset paper` uses nothing else.

Its algorithm, which grows the frequent phrases of each class a word at a time, is in frequent.py.
"""

import math

import numpy as np

from ..core.sparse import Bools, Floats, Ints


def records_needed(support: float, n_records: int) -> int:
    """Return how many of a class's records must hold a phrase for it to be frequent (P0 to P3)."""
    # The margin keeps 0.07 x 100, which is 7.000000000000001, from asking for 8.
    return max(math.ceil(support * n_records - 1e-9), 1)


def sets_classes_apart(class_freq: Ints, n_classes: int, max_class_share: float) -> Bools:
    """Tell which phrases are frequent in a small enough share of the classes (Pt).

    class_freq: (n_phrases,), the number of classes in which each phrase is frequent.
    """
    return (class_freq / max(n_classes, 1) <= max_class_share) | (n_classes < 2)


def query_weights(class_freq: Ints, n_classes: int) -> Floats:
    """Return q = log2(C / ClassFreq) for each phrase; with no classes to tell apart, 1.

    A stored vector is binary, so a text's similarity to a record that holds n phrases is the
    cosine S = sum(q of the shared phrases) / (|q| x sqrt(n)).
    """
    if n_classes < 2:
        return np.ones(len(class_freq))
    return np.log2(n_classes / np.maximum(class_freq, 1))

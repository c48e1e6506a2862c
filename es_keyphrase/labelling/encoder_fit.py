"""A linear model on an encoder's vectors, which are dense and of length 1."""

import numpy as np

from ..core.logistic import link
from ..core.sparse import Floats, Ints, Sparse, owners
from ..mining.weighting import Labelled
from . import svm

_COST = 8.0  # of an error against the size of the weights, as C is in scikit-learn
_ROWS = 1_024  # records in one step
_STEPS = (60, 1_000)  # the fewest and the most
_EPOCHS = 20
_RATE = 0.3
_CONSTANT = 0.3  # the feature whose weight is the bias
_LOGITS = 4.0  # in one unit of an SVM's margin, roughly, so that one blend suits both


def fit(vectors: Floats, known: Labelled, multi: bool) -> tuple[Floats, Floats]:
    """Return the weights, (n_classes, n_dimensions), and the biases. Each record has a label.

    Where the classes compete for a record, a softmax learns more from few examples than one SVM
    a class does.
    """
    n_docs, width = vectors.shape
    if not multi:
        first = known.labels.ids[known.labels.ptr[:-1]]
        padded = np.pad(vectors, ((0, 0), (0, 1)), constant_values=_CONSTANT)
        table = _softmax(padded, first, known.n_classes) / _LOGITS
        return table[:, :-1], table[:, -1] * _CONSTANT
    ids = np.tile(np.arange(width, dtype=np.int32), n_docs)
    rows = Sparse(np.arange(n_docs + 1) * width, ids, vectors.ravel())
    found, bias = svm.train(rows, width, 0, known, multi)
    weights = np.zeros((known.n_classes, width), np.float32)
    weights[found.ids, owners(found.ptr)] = found.values
    return weights, bias


def _softmax(vectors: Floats, labels: Ints, n_classes: int) -> Floats:
    """Fit logistic regression by Adam (Kingma and Ba, 2015); return (n_classes, n_dimensions)."""
    n_docs, random = len(vectors), np.random.default_rng(0)
    steps = int(np.clip(_EPOCHS * n_docs // _ROWS, *_STEPS))
    weights, mean, square = np.zeros((3, n_classes, vectors.shape[1]), np.float32)
    for step in range(1, steps + 1):
        docs = random.choice(n_docs, min(n_docs, _ROWS), replace=False)
        rows = vectors[docs]
        errors = link(rows @ weights.T, False).astype(np.float32)
        errors[np.arange(len(docs)), labels[docs]] -= 1
        gradient = errors.T @ rows * (n_docs / len(docs)) + weights / _COST
        mean += 0.2 * (gradient - mean)
        square += 0.01 * (gradient**2 - square)
        spread = np.sqrt(square / (1 - 0.99**step)) + 1e-6
        weights -= _RATE * (1 - (step - 1) / steps) * mean / (1 - 0.8**step) / spread
    return np.asarray(weights)

"""The weights of a linear model, pruned and kept in 16 bits."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..core.kernel import kernel, prefetch, run_of, unsigned, upcoming
from ..core.sparse import Floats, Ints, Sparse, check_rows, columns, owners, pointers
from ..mining.weighting import Labelled
from . import sparse_svm, svm
from .neighbours import best_products
from .shortlist import FEW_CLASSES

_LEVELS = 32_767
# Among few classes a dense table is read several times as fast, which repays making it.
_DENSE_CELLS = 24_000_000
_DENSE_FROM = 100_000  # features in one batch
_LANES = 8  # a dense row is padded to a multiple, for the processor's vector instructions


@dataclass(frozen=True, eq=False)
class Linear:
    table: Sparse  # (n_features, n_classes): uint32 boundaries, unsigned classes, int16 weights
    scale: float  # the unit of the weights
    bias: Floats  # (n_classes,)

    @classmethod
    def train(
        cls, vectors: Sparse, n_features: int, n_phrases: int, known: Labelled, multi: bool
    ) -> "Linear":
        """Train an SVM for each class. The first `n_phrases` features are phrases."""
        members = known.members
        bias = np.full(known.n_classes, sparse_svm.BIAS, np.float32)
        taught = np.flatnonzero(np.diff(members.ptr))
        if known.n_classes <= FEW_CLASSES:
            weights, bias = svm.train(vectors, n_features, n_phrases, known, multi)
        elif 0 < len(taught) <= FEW_CLASSES:  # the rest are known only by their names
            labels = known.labels._replace(ids=taught.searchsorted(known.labels.ids))
            fewer = known._replace(labels=labels, n_classes=len(taught))
            weights, bias[taught] = svm.train(vectors, n_features, n_phrases, fewer, multi)
            weights = weights._replace(ids=taught[weights.ids])
        else:
            weights = sparse_svm.train(vectors, n_features, members)
        scale = float(np.abs(weights.values).max(initial=1e-9)) / _LEVELS
        levels: Any = np.rint(weights.values / scale).astype(np.int16)
        return cls(_compact(weights.ptr, weights.ids, levels, len(bias)), scale, bias)

    def margins(self, vectors: Sparse) -> Floats:
        """Return (n_docs, n_classes)."""
        rows, n_classes = (vectors.ids, vectors.values, vectors.ptr), len(self.bias)
        if len(vectors.ids) >= _DENSE_FROM and self._dense is not None:
            sums = dense_product(*rows, self._dense)[:, :n_classes]
        else:
            sums = _product(*rows, *self.table, n_classes)
        return sums * np.float32(self.scale) + self.bias

    @cached_property
    def _dense(self) -> Ints | None:
        ptr, labels, levels = self.table
        shape = len(ptr) - 1, -(-len(self.bias) // _LANES) * _LANES
        if shape[0] * shape[1] > _DENSE_CELLS:
            return None
        dense = np.zeros(shape, np.int16)
        dense[owners(ptr), labels] = levels
        return dense

    def best_sums(self, vectors: Sparse, size: int) -> Sparse:
        """Return each record's `size` best margins, without their biases."""
        sums = best_products(vectors, self.table, len(self.bias), size)
        return sums._replace(values=sums.values * np.float32(self.scale))

    def to_arrays(self) -> dict[str, Any]:
        narrow = np.min_scalar_type(len(self.bias))
        return {
            "counts": np.diff(self.table.ptr).astype(narrow),
            "labels": self.table.ids.astype(narrow),
            "weights": self.table.values,
            "scale": np.array([self.scale]),
            "bias": self.bias,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], n_features: int, n_classes: int) -> "Linear":
        counts, labels = columns(arrays, counts="u1 u2 u4", labels="u1 u2 u4")
        weights, (scale,), bias = columns(arrays, weights="i2", scale="f8", bias="f4")
        ptr = pointers(counts)
        check_rows(ptr, labels, n_features, n_classes)
        if (len(weights), len(bias)) != (len(labels), n_classes):
            raise ValueError("the weights do not fit the classes")
        if not 0 <= scale < 1e6 or np.abs(bias).max(initial=0) > 1e6:
            raise ValueError("the weights are out of range")
        return cls(_compact(ptr, labels, weights, n_classes), scale, bias)


def _compact(ptr: Ints, labels: Ints, levels: Any, n_classes: int) -> Sparse:
    kind = np.promote_types(np.min_scalar_type(n_classes), np.uint16)
    return Sparse(ptr.astype(np.uint32), labels.astype(kind), levels)


@kernel
def _product(
    ids: Ints, values: Floats, ptr: Ints, weight_ptr: Ints, labels: Ints, weights: Any, n: int
) -> Floats:
    """Multiply the sparse rows `ids`, `values` and `ptr` by `Linear.table`, of `n` classes."""
    sums = np.zeros((len(ptr) - 1, n), np.float32)
    for doc in range(len(sums)):
        row = sums[doc]
        for i in range(ptr[doc], ptr[doc + 1]):
            value = values[i]
            for j in run_of(weight_ptr, ids[i]):
                row[labels[j]] += value * np.float32(weights[j])
    return sums


@kernel
def dense_product(ids: Ints, values: Floats, ptr: Ints, table: Any) -> Floats:
    """Multiply the sparse rows `ids`, `values` and `ptr` by `table`, (n_ids, width)."""
    sums = np.zeros((len(ptr) - 1, table.shape[1]), np.float32)
    for doc in range(len(sums)):
        total = sums[doc]
        for i in run_of(ptr, doc):
            prefetch(table, upcoming(ids, i))
            value, row = values[i], table[unsigned(ids[i])]
            for j in range(len(total)):
                total[j] += value * np.float32(row[j])
    return sums

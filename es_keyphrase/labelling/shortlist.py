"""The classes that are weighed for each record, so that no cost grows with all the classes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.kernel import kernel
from ..core.sparse import Bools, Floats, Ints, Sparse, best_places, owners, pointers
from ..mining.matching import tally

FEW_CLASSES = 256  # up to which every class is weighed for every record


class Shortlist(NamedTuple):
    """A row of classes for each record. Measures and cues have the same shape."""

    classes: Ints  # (n_docs, width) int32; -1 fills the end of a shorter row
    n_classes: int
    complete: bool = False  # every row is 0, 1, 2...

    @classmethod
    def of_all(cls, n_docs: int, n_classes: int) -> "Shortlist":
        every = np.arange(n_classes, dtype=np.int32)
        return cls(np.broadcast_to(every, (n_docs, n_classes)), n_classes, True)

    @classmethod
    def of(cls, proposals: Sequence[Sparse], n_classes: int) -> "Shortlist":
        """Unite the proposals, each (n_docs, n_classes)."""
        docs = np.concatenate([owners(it.ptr) for it in proposals])
        ids = np.concatenate([it.ids for it in proposals]).astype(np.int32)
        ids = ids[np.argsort(docs, kind="stable")]
        ptr = np.sum([it.ptr for it in proposals], axis=0)
        united = tally(ids, np.ones(len(ids), np.float32), ptr)
        lengths = np.diff(united.ptr)
        classes = np.full((united.n_rows, lengths.max(initial=1)), -1, np.int32)
        classes[np.arange(classes.shape[1]) < lengths[:, None]] = united.ids
        return cls(classes, n_classes)

    def pick(self, scores: Sparse) -> Floats:
        """Return the shortlisted classes' entries of (n_docs, n_classes) sparse scores."""
        classes = np.ascontiguousarray(self.classes)
        size = max(self.n_classes, int(scores.ids.max(initial=0)) + 1)
        return _pick(classes, scores.ptr, scores.ids, scores.values, size)

    def pick_dense(self, scores: Floats) -> Floats:
        """Do the same for dense scores. A class past their last column gets that column's."""
        if self.complete and self.n_classes == scores.shape[1]:
            return scores
        return np.take_along_axis(scores, np.minimum(self.classes, scores.shape[1] - 1), axis=1)

    def of_classes(self, values: Any) -> Floats:
        """Return the shortlisted classes' entries of (n_classes,) values."""
        picked: Floats = values.take(self.classes, mode="clip").astype(np.float32)
        return picked

    def sparse(self, values: Floats, kept: Bools) -> Sparse:
        """Return the marked places' values as (n_docs, n_classes)."""
        return Sparse(pointers(kept.sum(axis=1)), self.classes[kept], values[kept])


def heads(scores: Sparse, size: int) -> Sparse:
    """Return the largest entries of each row, best first."""
    ptr, best = best_places(scores.values, scores.ptr, size)
    return Sparse(ptr, scores.ids[best], scores.values[best])


def row_best(values: Floats) -> Floats:
    """Return each row's largest value, (n_docs, 1)."""
    best: Floats = values.max(axis=1, keepdims=True)
    return best


@kernel
def _pick(classes: Ints, ptr: Ints, ids: Ints, values: Floats, n_classes: int) -> Floats:
    """Look `classes`, (n_docs, width), up in the sparse rows `ptr`, `ids` and `values`."""
    picked = np.empty(classes.shape, np.float32)
    by_class = np.zeros(n_classes + 1, np.float32)  # the last one answers for -1
    for doc in range(len(classes)):
        for i in range(ptr[doc], ptr[doc + 1]):
            by_class[ids[i]] = values[i]
        for place in range(classes.shape[1]):
            picked[doc, place] = by_class[classes[doc, place]]
        for i in range(ptr[doc], ptr[doc + 1]):
            by_class[ids[i]] = 0
    return picked


def cells(table: Sparse) -> Ints:
    """Return one number for each entry's row and column, to find it in another table by."""
    numbers: Ints = owners(table.ptr).astype(np.int64) << 32 | table.ids
    return numbers

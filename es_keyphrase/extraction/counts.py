"""Counts looked up by 64-bit key. A model holds these keys, never the words they stand for."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ..core import hashing
from ..core.sparse import Bools, Floats, Ints, gather


class Counts:
    """`keys`: (n,) int64, ascending. `values`: (n, n_columns) float32."""

    def __init__(self, keys: Ints, counts: Floats) -> None:
        self.keys = keys
        # A last row of zeros answers for every missing key.
        self.padded = np.vstack([counts, np.zeros(counts.shape[1])], dtype=np.float32)
        self.values = self.padded[:-1]

    @classmethod
    def summed(cls, keys: Ints, values: Any) -> "Counts":
        """Add up the rows of `values`, (n, n_columns), that share a key."""
        distinct, rows = np.unique(keys, return_inverse=True)
        columns = [np.bincount(rows, column, len(distinct)) for column in values.T]
        return cls(distinct, np.stack(columns, axis=1))

    @classmethod
    def counted(cls, keys: Ints, *subsets: Ints, least: int = 1) -> "Counts":
        """Count the keys that come `least` times or more, and how often each subset holds them."""
        distinct, counts = np.unique(keys, return_counts=True)
        common = counts >= least
        table = cls(distinct[common], np.zeros((common.sum(), 1 + len(subsets))))
        table.values[:, 0] = counts[common]
        for column, subset in enumerate(subsets, 1):
            rows = table.rows(subset)
            table.values[:, column] = np.bincount(rows[rows >= 0], minlength=len(table.keys))
        return table

    def commonest(self, most: int) -> "Counts":
        """Keep at most `most` rows, by their first column."""
        if len(self.keys) <= most:
            return self
        kept = self.values[:, 0] > np.partition(self.values[:, 0], -most - 1)[-most - 1]
        return Counts(self.keys[kept], self.values[kept])

    def get(self, keys: Ints) -> Floats:
        """Return each key's counts, (len(keys), n_columns); zeros for a key that is missing."""
        return self.padded.take(self.rows(keys), axis=0)

    def rows(self, keys: Ints) -> Ints:
        """Return each key's row, or -1 for a key that is missing."""
        return self._index.find(keys)

    @cached_property
    def _index(self) -> hashing.SortedKeys:
        return hashing.SortedKeys(self.keys)

    def to_arrays(self, name: str) -> dict[str, Any]:
        return {f"{name}_keys": self.keys, f"{name}_counts": self.values}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], name: str, columns: int) -> "Counts":
        keys = stored_array(arrays, f"{name}_keys", np.int64, (-1,))
        counts = stored_array(arrays, f"{name}_counts", np.float32, (len(keys), columns))
        if (keys[1:] <= keys[:-1]).any() or (counts < 0).any():
            raise ValueError(f"the keyword table {name!r} is out of order or has a negative count")
        return cls(keys, counts)


def stored_array(arrays: Mapping[str, Any], name: str, dtype: Any, shape: tuple[int, ...]) -> Any:
    """Return a copy of a stored array of this type and shape, where -1 is any length."""
    array = arrays.get(name)
    if (
        not isinstance(array, np.ndarray)
        or array.dtype != dtype
        or array.ndim != len(shape)
        or any(wanted not in (-1, size) for wanted, size in zip(shape, array.shape, strict=True))
        or (array.dtype.kind == "f" and not (np.abs(array) < 1e12).all())
    ):
        raise ValueError(f"the keyword array {name!r} is missing or malformed")
    return array.copy()


def sums(number: Ints, values: Any, size: int) -> Floats:
    """Add up the values beside each number from 0 up to `size`."""
    return np.bincount(number, values, size).astype(np.float64, copy=False)


def marked(numbers: Ints, size: int) -> Bools:
    """Mark some of `size` places. A number of -1 marks none."""
    marks = np.zeros(size, np.bool_)
    marks[numbers[numbers >= 0]] = True
    return marks


def spanned(start: Ints, end: Ints) -> tuple[Ints, Ints]:
    """Lay some stretches end to end: return their boundaries, and where each element was."""
    return gather(np.column_stack([start, end]).ravel(), np.arange(0, 2 * len(start), 2))


def count_groups(number: Ints, group: Ints, size: int) -> Ints:
    """Count the distinct groups beside each number from 0 up to `size`."""
    pairs = np.sort(number.astype(np.int64) << 32 | group)
    return np.bincount(pairs[np.diff(pairs, prepend=-1) != 0] >> 32, minlength=size)

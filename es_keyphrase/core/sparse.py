"""Array types, and sparse rows.

`Sparse` has the layout of SciPy's CSR matrix. It is our own because kernels take its three arrays
as they are, a row may be in any order, such as best first, and a short command is spared the import
of SciPy.
"""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .kernel import inline, kernel, prefetch, upcoming

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]


class Sparse(NamedTuple):
    """Rows of a sparse matrix: row i is `ids` and `values` from `ptr[i]` to `ptr[i + 1]`."""

    ptr: Ints  # int64
    ids: Ints  # int32
    values: Floats  # float32

    @property
    def n_rows(self) -> int:
        return len(self.ptr) - 1

    def row(self, i: int) -> tuple[Ints, Floats]:
        start, end = self.ptr[i], self.ptr[i + 1]
        return self.ids[start:end], self.values[start:end]

    def take(self, rows: Ints) -> "Sparse":
        """Return the given rows, in the given order."""
        ptr, places = gather(self.ptr, rows)
        return Sparse(ptr, self.ids[places], self.values[places])

    def only(self, kept: Bools) -> "Sparse":
        """Return the marked columns, numbered anew from 0."""
        held = kept.take(self.ids)
        ids = pointers(kept).astype(np.int32).take(self.ids[held])
        return Sparse(pointers(held)[self.ptr], ids, self.values[held])

    def transposed(self, n_columns: int) -> "Sparse":
        ptr = pointers(np.bincount(self.ids, minlength=n_columns))
        rows, order = _by_column(self.ids.astype(np.int32, copy=False), self.ptr, ptr)
        return Sparse(ptr, rows, self.values.take(order))


@kernel
def _by_column(ids: Ints, ptr: Ints, column_ptr: Ints) -> tuple[Ints, Ints]:
    """Sort the entries of sparse rows by column, as counted in `column_ptr`: their rows, places."""
    rows, places = np.empty(len(ids), np.int32), np.empty(len(ids), np.int64)
    free = column_ptr.copy()
    for row in range(len(ptr) - 1):
        for i in range(ptr[row], ptr[row + 1]):
            rows[free[ids[i]]], places[free[ids[i]]] = row, i
            free[ids[i]] += 1
    return rows, places


@inline
def count_columns(ids: Ints, ptr: Ints, rows: Ints, counts: Any, touched: Ints) -> int:
    """Add to `counts`, all 0, how many of some sparse rows hold each column.

    List those columns in `touched`, so that the caller can clear just them; return their number.
    """
    n_touched = 0
    for row in rows:
        for i in range(ptr[row], ptr[row + 1]):
            prefetch(counts, upcoming(ids, i))
            if counts[ids[i]] == 0:
                touched[n_touched] = ids[i]
                n_touched += 1
            counts[ids[i]] += 1
    return n_touched


def end_to_end(parts: Sequence[Sparse]) -> Sparse:
    """Return the rows of each part after those of the one before."""
    lengths = np.concatenate([np.diff(part.ptr) for part in parts])
    ids, values = (np.concatenate(it) for it in list(zip(*parts, strict=True))[1:])
    return Sparse(pointers(lengths), ids, values)


def best_places(values: Floats, ptr: Ints, most: int | Ints) -> tuple[Ints, Ints]:
    """Return boundaries and places of each run's `most` largest values, best and earliest first."""
    if isinstance(most, int):
        most = min(most, len(values))
    new_ptr = pointers(np.minimum(ptr[1:] - ptr[:-1], most))
    return new_ptr, _best_places(values, ptr, new_ptr)


@kernel
def _best_places(values: Floats, ptr: Ints, new_ptr: Ints) -> Ints:
    """Return places in `values`: for each run of `ptr`, as many as its run of `new_ptr` holds."""
    best = np.empty(new_ptr[-1], np.int64)
    for run in range(len(ptr) - 1):
        rank(values, ptr[run], ptr[run + 1], best, new_ptr[run], new_ptr[run + 1], np.nan)
    return best


@inline
def rank(
    values: Floats, low: int, high: int, best: Ints, start: int, limit: int, floor: float
) -> int:
    """Fill `best` from `start` up to `limit` with the largest values' places; return the end.

    Only values above `floor` count; with NaN, all do.
    """
    end, any_value = start, np.isnan(floor)
    for i in range(low, high if limit > start else low):
        value = values[i]
        if value > floor or (any_value and end < limit):
            end = min(end + 1, limit)
            at = end - 1
            while at > start and values[best[at - 1]] < value:
                best[at] = best[at - 1]
                at -= 1
            best[at] = i
            if end == limit:
                floor = float(values[best[end - 1]])
    return end


def pointers(lengths: Any) -> Ints:
    """Turn run lengths, (n,), into run boundaries, (n + 1,)."""
    if isinstance(lengths, list):  # mostly short, and then NumPy's conversion is the larger cost
        return np.fromiter(accumulate(lengths, initial=0), np.int64, len(lengths) + 1)
    ptr = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=ptr[1:])
    return ptr


def marked_in_runs(marked: Bools, ptr: Ints) -> Ints:
    """Count each run's marked elements."""
    return np.diff(pointers(marked)[ptr])


def owners(ptr: Ints) -> Ints:
    """Return, for each element, the number of the run that holds it."""
    return np.repeat(np.arange(len(ptr) - 1, dtype=np.int32), ptr[1:] - ptr[:-1])


def gather(ptr: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """Return the boundaries of the chosen runs laid end to end, and where each element was."""
    lengths = ptr[rows + 1] - ptr[rows]
    new = pointers(lengths)
    return new, np.arange(new[-1]) + np.repeat(ptr[rows] - new[:-1], lengths)


def columns(arrays: Mapping[str, Any], **kinds: str) -> list[Any]:
    """Return stored arrays by name, refusing any that is not flat, finite and of a given dtype."""
    for name, kind in kinds.items():
        array = arrays[name]
        if array.ndim != 1 or array.dtype.str[1:] not in kind.split():
            raise ValueError(f"{name} has the wrong type")
        if array.dtype.kind == "f" and not np.isfinite(array).all():
            raise ValueError(f"{name} is not finite")
    return [arrays[name] for name in kinds]


def check_rows(ptr: Ints, ids: Ints, n_rows: int, n_columns: int) -> None:
    """Refuse stored rows that would lead a kernel outside its arrays."""
    if len(ptr) != n_rows + 1 or ptr[0] != 0 or ptr[-1] != len(ids) or (ptr[1:] < ptr[:-1]).any():
        raise ValueError("row boundaries are out of order")
    if len(ids) and not 0 <= ids.min() <= ids.max() < n_columns:
        raise ValueError("an id is out of range")

"""The nearest records, found in memory, and the product of sparse tables that finds them."""

import numpy as np

from ..core.kernel import kernel
from ..core.sparse import Floats, Ints, Sparse, rank

NEIGHBOURS = 30


def nearest(queries: Sparse, stored: Sparse, n_features: int, size: int) -> Sparse:
    """Return each query's best stored rows with their cosines, best first, as a cluster would."""
    return best_products(queries, stored.transposed(n_features), stored.n_rows, size)


def best_products(rows: Sparse, table: Sparse, n_columns: int, size: int) -> Sparse:
    """Multiply (n_rows, n_features) by (n_features, n_columns); keep each row's best, in order."""
    size = min(size, n_columns)
    return Sparse(*_best_products(rows.ids, rows.values, rows.ptr, *table, n_columns, size))


@kernel
def _best_products(
    ids: Ints,
    values: Floats,
    ptr: Ints,
    table_ptr: Ints,
    columns: Ints,
    weights: Floats,
    n_columns: int,
    size: int,
) -> tuple[Ints, Ints, Floats]:
    """Return the arrays of `best_products`, from those of its rows and of its table.

    ids, values, ptr: the rows. table_ptr, columns, weights: the table, a row for each id.
    """
    new_ptr = np.zeros(len(ptr), np.int64)
    best = np.empty((len(ptr) - 1) * size, np.int32)
    products = np.empty(len(best), np.float32)
    sums, seen = np.zeros(n_columns, np.float32), np.zeros(n_columns, np.bool_)
    touched, totals = np.empty(n_columns + 1, np.int32), np.empty(n_columns, np.float32)
    for row in range(len(ptr) - 1):
        count = 0
        for i in range(ptr[row], ptr[row + 1]):
            for j in range(table_ptr[ids[i]], table_ptr[ids[i] + 1]):
                touched[count] = columns[j]
                count += int(not seen[columns[j]])
                seen[columns[j]] = True
                sums[columns[j]] += values[i] * weights[j]
        for i in range(count):
            totals[i], sums[touched[i]], seen[touched[i]] = sums[touched[i]], 0, False
        start = new_ptr[row]
        new_ptr[row + 1] = rank(totals, 0, count, best, start, start + size, np.nan)
        for at in range(start, new_ptr[row + 1]):
            best[at], products[at] = touched[best[at]], totals[best[at]]
    return new_ptr, best[: new_ptr[-1]], products[: new_ptr[-1]]

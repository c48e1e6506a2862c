"""Sparse tables among a signal's stored arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.sparse import Sparse, check_rows, columns, pointers


def sparse_arrays(name: str, table: Sparse) -> dict[str, Any]:
    return {
        f"{name}_counts": np.diff(table.ptr).astype(np.int32),
        f"{name}_ids": table.ids.astype(np.int32),
        f"{name}_values": table.values.astype(np.float32),
    }


def stored_sparse(arrays: Mapping[str, Any], name: str, n_rows: int, n_columns: int) -> Sparse:
    """Read what `sparse_arrays` gave, refusing a table of another shape."""
    kinds = {f"{name}_counts": "i4", f"{name}_ids": "i4", f"{name}_values": "f4"}
    counts, ids, values = columns(arrays, **kinds)
    table = Sparse(pointers(counts), ids, values)
    check_rows(table.ptr, ids, n_rows, n_columns)
    if len(values) != len(ids):
        raise ValueError(f"{name} has too few or too many values")
    return table

"""pandas and Polars data frames as plain records. Neither library is imported."""

from collections.abc import Iterator
from datetime import date, time, timedelta
from typing import Any

import numpy as np

from ..core.errors import InputError
from ..text.records import Fields
from .headers import folded
from .label_cells import LabelColumn, written_list

_ROWS_AT_ONCE = 1_000


def is_frame(value: Any) -> bool:
    return any(kind.__name__ in ("DataFrame", "LazyFrame") for kind in type(value).__mro__)


def frame_records(frame: Any, fields: Fields) -> Iterator[dict[str, Any]]:
    """Yield each row, with None for what is missing, and with labels parted as in a table."""
    if hasattr(frame, "iloc"):
        rows = _pandas_rows(frame, fields)
    elif hasattr(frame, "lazy"):
        rows = frame.lazy().collect().iter_rows(named=True)
    else:
        raise InputError("This is no pandas or Polars data frame. Convert it to one of those.")
    head = [row for _, row in zip(range(_ROWS_AT_ONCE), rows, strict=False)]
    spelled = {folded(str(name)): name for name in (head[0] if head else ())}
    label, keyword = (spelled.get(folded(name)) for name in (fields.label, fields.keyword))
    cells = ((f"The data frame, row {n}", row.get(label)) for n, row in enumerate(head, 1))
    column = LabelColumn([(where, cell) for where, cell in cells if isinstance(cell, str)])
    for number, row in enumerate((row for part in (head, rows) for row in part), 1):
        if isinstance(row.get(label), str):
            row[label] = column.labels(row[label], "The data frame, row", number)
        if isinstance(row.get(keyword), str):
            row[keyword] = written_list(row[keyword]) or row[keyword]
        yield {str(name): _plain(value) for name, value in row.items()}


def _pandas_rows(frame: Any, fields: Fields) -> Iterator[dict[Any, Any]]:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    if frame.columns.has_duplicates:
        name = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"The data frame has two columns named {name!r}. Rename or drop one.")
    # One gap makes floats of a column of whole numbers, and the label 3 would become "3.0".
    codes = {folded(name) for name in fields.names}
    widened = [
        name
        for name, values in frame.items()
        if folded(str(name)) in codes
        and values.dtype.kind == "f"
        and values.hasnans
        and (values.dropna() % 1 == 0).all()
    ]
    frame = frame.astype(dict.fromkeys(widened, "Int64")) if widened else frame
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        part = frame.iloc[start : start + _ROWS_AT_ONCE].astype(object)
        yield from part.where(part.notna(), None).to_dict("records")


def _plain(value: Any) -> Any:
    """Return a cell as JSON would hold it."""
    if type(value) is str:
        return value
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(_plain, value), key=str)
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return value.total_seconds()
    return None if isinstance(value, float) and value != value else value

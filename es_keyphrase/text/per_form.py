"""Values worked out once for each distinct spelling, as the lexicon grows."""

import threading
from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from .corpus import Corpus
from .lexicon import Lexicon

Compute = Callable[..., tuple[Any, ...]]


class PerForm:
    """Arrays with a row for each form. `compute(corpus, forms, *more)` gives the new rows."""

    def __init__(self, compute: Compute) -> None:
        self._compute = compute
        self._known: WeakKeyDictionary[Lexicon, tuple[int, tuple[Any, ...]]] = WeakKeyDictionary()
        self._lock = threading.Lock()

    def __call__(self, corpus: Corpus, *more: Any) -> tuple[Any, ...]:
        """Return arrays that cover at least the forms of the corpus."""
        # Another thread may be adding forms past the last of this corpus.
        needed = int(corpus.form.max(initial=-1)) + 1
        with self._lock:
            done, buffers = self._known.get(corpus.lexicon, (0, ()))
            if not buffers:
                buffers = self._compute(corpus, slice(0, needed), *more)
            elif needed > done:
                if needed > len(buffers[0]):
                    buffers = tuple(_with_room(it[:done], 2 * needed) for it in buffers)
                fresh = self._compute(corpus, slice(done, needed), *more)
                for buffer, rows in zip(buffers, fresh, strict=True):
                    buffer[done:needed] = rows
            self._known[corpus.lexicon] = max(done, needed), buffers
        return tuple(buffer[:needed] for buffer in buffers)


def _with_room(rows: Any, size: int) -> Any:
    """Copy rows to the start of a longer array, whose rest takes no memory until it is written."""
    longer = np.empty((size, *rows.shape[1:]), rows.dtype)
    longer[: len(rows)] = rows
    return longer

"""Streaming in batches, on more than one core, in bounded memory."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any, Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")

# A container or `taskset` may allow fewer cores than the machine has.
_ALLOWED = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
CORES = min(_ALLOWED or 1, 4)


class lazy(Generic[R]):
    """A cached property of an object that one thread owns.

    In Python 3.11 `functools.cached_property` holds one lock for all instances, so threads that
    each work on a batch of their own would take turns.
    """

    def __init__(self, compute: Callable[[Any], R]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, owner: Any, kind: Any = None) -> R:
        if owner is None:
            return self  # type: ignore[return-value]
        value = owner.__dict__[self._compute.__name__] = self._compute(owner)
        return value


def batched(
    items: Iterable[T],
    count: int = 1_000,
    size: int = 1_000_000,
    measure: Callable[[Any], int] = lambda record: record.size,
) -> Iterator[list[T]]:
    """Cut items into lists that end at `count` items or once `measure` adds up to `size`."""
    batch: list[T] = []
    total = 0
    try:
        for item in items:
            batch.append(item)
            total += measure(item)
            if len(batch) >= count or total >= size:
                yield batch
                batch, total = [], 0
    except Exception:
        if batch:  # what came before a broken item is still good
            yield batch
        raise
    if batch:
        yield batch


def overlap(
    function: Callable[[T], R], items: Iterable[T], workers: int = 2, pool: Executor | None = None
) -> Iterator[R]:
    """Map in threads or in a `pool`, in order, reading only a little ahead.

    When `items` fails, the results of the items before it are still delivered first.
    """
    pending: deque[Future[R]] = deque()
    pool = pool or ThreadPoolExecutor(workers)
    source = iter(items)
    failure: Exception | None = None
    try:
        while True:
            try:
                item = next(source)
            except StopIteration:
                break
            except Exception as error:
                failure = error
                break
            pending.append(pool.submit(function, item))
            if len(pending) > workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
        if failure:
            raise failure
    finally:
        pool.shutdown(cancel_futures=True)

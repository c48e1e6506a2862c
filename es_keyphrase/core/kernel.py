"""Array loops written once as plain functions, and compiled only when that pays.

Loading Numba costs more than interpreting a short text, so a kernel is interpreted until its
input is large or the process has spent about as long interpreting as the loading would take.
Compiling costs ten times more again, so a kernel that is not yet in Numba's cache waits longer.
Once the others are there it waits only briefly, or it would slow down every later run.

Kernels may call each other, which saves a short text the cost of many calls from Python.

A kernel must give the same result both ways. Take `int(array[i])` before arithmetic that could
overflow a narrow type; products of `np.int64` values wrap around alike in both.
"""

import functools
import logging
import threading
import time
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy as np

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

_LARGE = 50_000  # elements in a kernel's first argument
_PATIENCE = 0.25  # seconds of interpreting
_UNCACHED = 12  # times as much of either
_STRAGGLING = 0.02  # seconds of interpreting one kernel, where others came from the cache
_AHEAD = 24

_lock = threading.Lock()
_unregistered: list[tuple[Callable[..., Any], Callable[..., Any]]] = []  # a name, and its code
_interpreted = 0.0
_announces = False
_has_cache = False  # whether some kernel was found compiled
_notices = [
    "Compiling for this machine, which takes up to a minute. The result is kept for later runs."
]  # emptied when it has been given


def warm(*, announce: bool = False) -> None:
    """Compile every kernel from now on: for servers, and for jobs known to be long.

    With `announce`, a user who has to wait for that is told why.
    """
    global _interpreted, _announces
    _interpreted, _announces = float("inf"), announce


def hurry() -> None:
    """Use from now on the kernels that are compiled already."""
    global _interpreted
    _interpreted = max(_interpreted, _PATIENCE)


def prefetch(array: Any, row: Any) -> None:
    """Ask the processor for a row, or an element, that a kernel will soon use. It may not exist.

    That spares the wait where a loop jumps about in a large table. Interpreted, it does nothing.
    """


def inline(function: F) -> F:
    """Mark a plain function that kernels call."""
    _unregistered.append((function, function))
    return function


@inline
def upcoming(values: Any, i: Any) -> Any:
    """Return a value so far past the i-th that `prefetch` has time to fetch what it names."""
    return values[min(np.int64(i) + _AHEAD, len(values) - 1)]


@inline
def unsigned(index: Any) -> Any:
    """Vouch that an index is not negative. The test for that can take half of a tight loop."""
    return np.uint64(index)


@inline
def run_of(ptr: Any, run: Any) -> range:
    """Return the places from `ptr[run]` to `ptr[run + 1]`, as `unsigned` indices."""
    return range(np.uint64(ptr[run]), np.uint64(ptr[run + 1]))


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a loop over arrays. Its first argument is an array whose size tells its cost."""
    compiled: Callable[P, R] | None = None
    worthwhile = 1  # the need from which the compiled function is used
    spent = 0.0  # seconds, in interpreting this one

    @functools.wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        global _interpreted, _has_cache
        nonlocal compiled, worthwhile, spent
        need = max(_interpreted / _PATIENCE, getattr(args[0], "size", 0) / _LARGE)
        if need >= 1 and compiled is None:
            with _lock:
                if compiled is None:
                    dispatcher, cached = _dispatcher(function)
                    worthwhile, compiled = 1 if cached else _UNCACHED, dispatcher
                    _has_cache |= cached
                    if _announces and not cached and _notices:
                        logging.getLogger("es_keyphrase").warning(_notices.pop())
        if _has_cache and spent > _STRAGGLING:
            worthwhile = 1
        if compiled is not None and need >= worthwhile:
            worthwhile = 1
            return compiled(*args, **kwargs)
        before, started = _interpreted, time.thread_time()
        with np.errstate(over="ignore"):
            result = function(*args, **kwargs)
        took = time.thread_time() - started
        _interpreted, spent = max(_interpreted, before + took), spent + took
        return result

    _unregistered.append((run, function))
    return run


def _dispatcher(function: Callable[P, R]) -> tuple[Callable[P, R], bool]:
    """Return what compiles the function when first called, and whether that has been cached."""
    from . import compiling

    hurry()
    while _unregistered:
        compiling.make_callable(*_unregistered.pop())
    return compiling.dispatcher(function)

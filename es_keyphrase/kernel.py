"""Array loops written once as plain functions, and compiled only when that pays.

Loading Numba costs more than interpreting a short text, so a kernel is interpreted until its
input is large or the process has spent about as long interpreting as the loading would take.

A kernel must give the same result both ways. Take `int(array[i])` before arithmetic that could
overflow a narrow type; products of `np.int64` values wrap around alike in both.
"""

import functools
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

_lock = threading.Lock()
_unregistered: list[Callable[..., Any]] = []
_interpreted = 0.0


def warm() -> None:
    """Compile every kernel from now on: for servers, and for jobs known to be long."""
    global _interpreted
    _interpreted = float("inf")


def inline(function: F) -> F:
    """Mark a plain function that kernels call."""
    _unregistered.append(function)
    return function


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a loop over arrays. Its first argument is an array whose size tells its cost."""
    compiled: Callable[P, R] | None = None

    @functools.wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        global _interpreted
        nonlocal compiled
        if _interpreted < _PATIENCE and getattr(args[0], "size", 0) < _LARGE:
            started = time.perf_counter()
            with np.errstate(over="ignore"):
                result = function(*args, **kwargs)
            _interpreted += time.perf_counter() - started
            return result
        if compiled is None:
            with _lock:
                compiled = compiled or _compile(function)
        return compiled(*args, **kwargs)

    return run


def _compile(function: Callable[P, R]) -> Callable[P, R]:
    import numba
    from numba.extending import register_jitable

    warm()
    while _unregistered:
        register_jitable(forceinline=True, error_model="numpy")(_unregistered.pop())
    jit = functools.partial(numba.njit, function, nogil=True, error_model="numpy")
    compiled: Callable[P, R]
    try:
        compiled = jit(cache=True)
    except RuntimeError:  # Numba found no folder that this user can write its cache to.
        compiled = jit()
    return compiled

"""Compiling kernels with Numba, and keeping the result for the next process."""

import zlib
from collections.abc import Callable, Iterator
from inspect import isfunction, unwrap
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.extending import overload

Function = Callable[..., Any]

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def make_callable(name: Function, code: Function) -> None:
    """Let compiled code call `name`, which stands for `code`."""
    options = {"forceinline": name is code, **_OPTIONS}
    overload(name, options, strict=False)(lambda *args, **kwargs: code)


def dispatcher(function: Function) -> tuple[Function, bool]:
    """Return what compiles the function when first called, and whether that has been cached."""
    # Numba notices changes to a kernel's own file alone, so the name carries all that it uses.
    name = f"{function.__name__}_{zlib.crc32(repr(list(_parts(function))).encode()):08x}"
    function.__qualname__ = name
    try:
        compiled = numba.njit(function, cache=True, nogil=True, **_OPTIONS)
    except RuntimeError:  # Numba found no folder that this user can write its cache to.
        return numba.njit(function, nogil=True, **_OPTIONS), False
    return compiled, any(Path(compiled.stats.cache_path).glob(f"*.{name}-*.nbi"))


def _parts(function: Function) -> Iterator[Any]:
    """Yield the code and the constants that decide what a function computes."""
    code = function.__code__
    yield code.co_code, code.co_consts, code.co_names
    for value in map(function.__globals__.get, code.co_names):
        if isfunction(value):
            yield from _parts(unwrap(value))
        elif isinstance(value, int | float | np.generic | np.ndarray):
            yield np.asarray(value).tolist()

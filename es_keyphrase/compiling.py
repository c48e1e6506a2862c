"""Compiling kernels with Numba, and keeping the result for the next process."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from inspect import isfunction, unwrap
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import overload

Function = Callable[..., Any]


def make_callable(name: Function, code: Function) -> None:
    """Let compiled code call `name`, which stands for `code`."""
    options = {"forceinline": name is code, "error_model": "numpy", "no_cfunc_wrapper": True}
    overload(name, options, strict=False)(lambda *args, **kwargs: code)


def dispatcher(function: Function) -> tuple[Function, bool]:
    """Return what compiles the function when first called, and whether that has been cached."""
    # Numba notices changes to a kernel's own file alone, so the name carries all that it uses.
    name = f"{function.__name__}_{zlib.crc32(repr(list(_parts(function))).encode()):08x}"
    function.__qualname__ = name
    compiled = numba.njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    with suppress(RuntimeError):  # Numba found no folder that this user can write its cache to.
        compiled._cache = cache = _Cache(function)
        return compiled, any(Path(cache.cache_path).glob(f"*.{name}-*.nbi"))
    return compiled, False


def _parts(function: Function) -> Iterator[Any]:
    """Yield the code and the constants that decide what a function computes."""
    code = function.__code__
    yield code.co_code, code.co_consts, code.co_names
    for value in map(function.__globals__.get, code.co_names):
        if isfunction(value):
            yield from _parts(unwrap(value))
        elif isinstance(value, int | float | np.generic | np.ndarray):
            yield np.asarray(value).tolist()


class _Cache(FunctionCache):  # type: ignore[misc]
    """Loads machine code without first setting up the compiler, which takes a third of a second."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        return super().load_overload(signature, _AsItIs(context))


class _AsItIs:
    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def refresh(self) -> None:
        pass

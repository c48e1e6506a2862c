"""Compiling kernels with Numba, and keeping the result for the next process."""

import os
import stat
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from inspect import isfunction, unwrap
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic, overload

from .kernel import prefetch

Function = Callable[..., Any]

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def make_callable(name: Function, code: Function) -> None:
    """Let compiled code call `name`, which stands for `code`."""
    options = {"forceinline": name is code, **_OPTIONS}
    overload(name, options, strict=False)(lambda *args, **kwargs: code)


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch_address(typing_context: Any, address: Any) -> Any:
    """Emit the processor's instruction, for which Numba has no function. It never faults."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        call = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        place = builder.inttoptr(arguments[0], pointer)
        reading, into_every_cache, data = number(0), number(3), number(1)
        builder.call(call, [place, reading, into_every_cache, data])

    return numba.void(numba.intp), generate


def _prefetch(array: Any, row: Any) -> None:
    start = numba.intp(array.ctypes.data) + numba.intp(row) * array.strides[0]
    _prefetch_address(start)
    if array.ndim > 1:  # a row may lie across two cache lines
        _prefetch_address(start + array.strides[0] - 1)


overload(prefetch, {"forceinline": True, **_OPTIONS}, strict=False)(lambda *args: _prefetch)


def dispatcher(function: Function) -> tuple[Function, bool]:
    """Return what compiles the function when first called, and whether that has been cached."""
    # Numba notices changes to a kernel's own file alone, so the name carries all that it uses.
    name = f"{function.__name__}_{zlib.crc32(repr(list(_parts(function))).encode()):08x}"
    function.__qualname__ = name
    compiled = _caching(function)
    if compiled is None and (folder := _spare_cache_folder()):
        numba.config.CACHE_DIR = folder
        compiled = _caching(function)
    if compiled is None:
        return numba.njit(function, nogil=True, **_OPTIONS), False
    return compiled, any(Path(compiled.stats.cache_path).glob(f"*.{name}-*.nbi"))


def _caching(function: Function) -> Any:
    """Return None if Numba can write neither beside the source nor to the user's cache folder."""
    try:
        return numba.njit(function, cache=True, nogil=True, **_OPTIONS)
    except RuntimeError:
        return None


def _spare_cache_folder() -> str | None:
    """Return a temporary folder that nobody else can write to, since what it holds will be run."""
    with suppress(OSError):
        folder = Path(tempfile.gettempdir(), f"es-keyphrase-kernels-{os.getuid()}")
        folder.mkdir(0o700, exist_ok=True)
        found = folder.lstat()
        if found.st_uid == os.getuid() and found.st_mode == stat.S_IFDIR | 0o700:
            return str(folder)
    return None


def _parts(function: Function) -> Iterator[Any]:
    """Yield the code and the constants that decide what a function computes."""
    code = function.__code__
    yield code.co_code, code.co_consts, code.co_names
    for value in map(function.__globals__.get, code.co_names):
        if isfunction(value):
            yield from _parts(unwrap(value))
        elif isinstance(value, int | float | np.generic | np.ndarray):
            yield np.asarray(value).tolist()

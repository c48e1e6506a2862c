"""The stored form of a model and of each of its parts: data only, stamped and checksummed.

Layout: magic, format (uint32), CRC-32 of the rest (uint32), the length of a JSON head (uint64),
the head, then little-endian arrays, each aligned to 8 bytes. The head names and sizes the arrays.
"""

import struct
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..core.errors import ModelError, SettingsError
from ..core.json_text import dumps, loads

MAGIC = b"ESKPHRS\n"
FORMAT = 3

Packed = bytes | bytearray

_PREFIX = struct.Struct("<8sII")
_LENGTH = struct.Struct("<Q")


def pack(meta: Any, arrays: Mapping[str, Any] = {}, format: int = FORMAT) -> bytes:
    plain = {
        name: np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
        for name, array in arrays.items()
    }
    shapes = {name: [array.dtype.str, np.shape(arrays[name])] for name, array in plain.items()}
    head = dumps({"meta": meta, "arrays": shapes})
    pieces: list[Any] = [_LENGTH.pack(len(head)), head, bytes(-len(head) % 8)]
    for array in plain.values():
        pieces += [array.reshape(-1).view(np.uint8).data, bytes(-array.nbytes % 8)]
    checksum = 0
    for piece in pieces:
        checksum = zlib.crc32(piece, checksum)
    return b"".join([_PREFIX.pack(MAGIC, format, checksum), *pieces])


def format_of(data: Packed) -> int:
    return int(_PREFIX.unpack_from(data)[1])


def unpack(data: Packed) -> tuple[Any, dict[str, Any]]:
    """Return the head's `meta` and the arrays, which are views of `data` if that is writable."""
    if not data.startswith(MAGIC):
        raise ModelError("This is not a model. Give a file that `train` or `export` wrote.")
    with decoding():
        _, version, checksum = _PREFIX.unpack_from(data)
        if version > FORMAT:
            raise ModelError(
                f"The model has format {version}, and this release reads up to {FORMAT}: it was "
                "made by a newer es-keyphrase. Upgrade es-keyphrase."
            )
        # Writable, so that kernels meet one type of array and are compiled once.
        body = np.require(np.frombuffer(data, np.uint8, offset=_PREFIX.size), requirements="W")
        if version < 1 or zlib.crc32(body.data) != checksum:
            raise ValueError("its checksum is wrong")
        at = _LENGTH.size + _LENGTH.unpack_from(body.data)[0]
        head = loads(body[_LENGTH.size : at].tobytes())
        arrays = {}
        for name, (kind, shape) in head["arrays"].items():
            dtype = np.dtype(kind)
            if dtype.kind not in "biuf":
                raise ValueError("an array is not of numbers")
            at += -at % 8
            size = int(np.prod(shape)) * dtype.itemsize
            arrays[name] = body[at : at + size].view(dtype).reshape(shape)
            at += size
        return head["meta"], arrays


def texts(values: Iterable[Any]) -> tuple[str, ...]:
    """Return stored values that must all be strings."""
    found = tuple(values)
    if not all(isinstance(value, str) for value in found):
        raise TypeError("a value is not text")
    return found


@contextmanager
def decoding() -> Iterator[None]:
    """Turn whatever bad stored data makes go wrong into one error."""
    try:
        yield
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        SettingsError,
        TypeError,
        ValueError,
        struct.error,
    ) as error:
        raise ModelError(
            "The model is damaged or incomplete. Restore it from a copy, or make a new one with "
            "`mine` or `train`."
        ) from error

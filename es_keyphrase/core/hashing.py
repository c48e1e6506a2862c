"""Stable 64-bit keys for strings and phrases, and a table that numbers them.

Stored models are keyed by these values: changing a constant here changes the model format.

A dict would make a Python object of every word and phrase, and `np.unique` would sort them all.
The table here numbers them in one pass over an array, and kernels can call it.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .kernel import inline, kernel, prefetch, unsigned, upcoming
from .sparse import Ints, pointers

SEED = np.int64(0x243F6A8885A308D3)
_ODD = np.int64(-0x61C8864680B583EB)


@inline
def mix(key: Any, value: Any) -> Any:
    """Extend an `np.int64` key, or an array of them, by one value. Order matters."""
    key = (key ^ value) * _ODD
    return key ^ ((key >> 32) & 0xFFFFFFFF)


def code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)


class Letters(NamedTuple):
    """Strings as code points, which kernels can read: string i is `codes[ptr[i] : ptr[i + 1]]`."""

    codes: Ints
    ptr: Ints

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Letters":
        return cls(code_points("".join(strings)).copy(), pointers(list(map(len, strings))))


def hash_strings(strings: Sequence[str]) -> Ints:
    return hash_runs(*Letters.of(strings))


@kernel
def hash_runs(codes: Ints, ptr: Ints) -> Ints:
    """Return a key for each run of values, such as a string: `codes[ptr[i] : ptr[i + 1]]`."""
    keys = np.empty(len(ptr) - 1, np.int64)
    for i in range(len(keys)):
        key = SEED
        for j in range(ptr[i], ptr[i + 1]):
            key = mix(key, codes[j])
        keys[i] = key
    return keys


class Interner:
    """Numbers distinct keys 0, 1, 2... in the order in which they first come."""

    def __init__(self, expected: int = 256) -> None:
        self.count = 0
        # Pairs: a key, and its number plus one.
        self._slots: Ints = np.zeros(4 << expected.bit_length(), np.int64)

    def add(self, keys: Ints) -> tuple[Ints, Ints]:
        """Return each key's number, and the places in `keys` where new numbers were given."""
        numbers = np.empty(len(keys), np.int32)
        fresh = np.empty(len(keys), np.int64)
        before, done = self.count, 0
        while True:
            done, self.count = _intern(keys, done, self._slots, self.count, before, numbers, fresh)
            if done == len(keys):
                return numbers, fresh[: self.count - before]
            self._slots = _grown(self._slots)


@inline
def _slot(slots: Ints, key: Any) -> int:
    """Return where the key's pair stands in `slots`, or the free pair where it would go."""
    mask = len(slots) - 2
    at = int(key) & mask
    while slots[at + 1] != 0 and slots[at] != key:
        at = (at + 2) & mask
    return at


@kernel
def _intern(
    keys: Ints, done: int, slots: Ints, count: int, before: int, numbers: Ints, fresh: Ints
) -> tuple[int, int]:
    """Number keys from `done` on, stopping early when the table is half full.

    slots: pairs of a key and its number plus one; 0 marks a free pair.
    count, before: how many keys have numbers now, and had them when this batch began.
    numbers: (n_keys,), filled with each key's number.
    fresh: filled with the places in `keys` where new numbers were given.
    Return how many keys are done, and the new count.
    """
    for i in range(done, len(keys)):
        prefetch(slots, upcoming(keys, i) & (len(slots) - 2))
        at = _slot(slots, keys[i])
        if slots[at + 1] == 0:
            if 4 * count >= len(slots):
                return i, count
            fresh[count - before] = i
            count += 1
            slots[at] = keys[i]
            slots[at + 1] = count
        numbers[i] = slots[at + 1] - 1
    return len(keys), count


@kernel
def _grown(slots: Ints) -> Ints:
    """Return a table four times as large, with the same pairs.

    slots: as for `_intern`.
    """
    larger = np.zeros(4 * len(slots), np.int64)
    for old in range(0, len(slots), 2):
        if slots[old + 1] != 0:
            at = _slot(larger, slots[old])
            larger[at] = slots[old]
            larger[at + 1] = slots[old + 1]
    return larger


class SortedKeys:
    """Finds keys among sorted ones. A key's id is its place, so nothing is rebuilt on loading."""

    def __init__(self, keys: Ints) -> None:
        self.keys = keys
        bits = max(len(keys).bit_length(), 1)
        # Keys are spread evenly, so their leading bits tell nearly where each one stands.
        self.shift = 64 - bits
        buckets = (keys >> self.shift) + (1 << (bits - 1))
        self.buckets = pointers(np.bincount(buckets, minlength=1 << bits)).astype(np.int32)

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, wanted: Ints) -> Ints:
        """Return the id of each wanted key, or -1."""
        return find_all(wanted, self.keys, self.buckets, self.shift)


@kernel
def find_all(wanted: Ints, keys: Ints, buckets: Ints, shift: int) -> Ints:
    """Return the place of each wanted key in the sorted `keys`, or -1.

    buckets: for each value of a key's leading bits (`key >> shift`), the first such key's place.
    There are two passes with few branches, so that their cache misses overlap.
    """
    ids = np.full(len(wanted), -1, np.int32)
    last = len(keys) - 1
    if last < 0:
        return ids
    for i in range(len(wanted)):
        ids[i] = at = buckets[unsigned(int(wanted[i] >> shift) + (len(buckets) >> 1))]
        prefetch(keys, at)
    for i in range(len(wanted)):
        at, key = int(ids[i]), wanted[i]
        at += int(keys[unsigned(min(at, last))] < key)
        at += int(keys[unsigned(min(at, last))] < key)
        while at < last and keys[at] < key:
            at += 1
        ids[i] = min(at, last) if keys[unsigned(min(at, last))] == key else -1
    return ids

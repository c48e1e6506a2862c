"""Phrases where they stand, grown a term at a time. Mining and matching both grow them so."""

from typing import NamedTuple

import numpy as np

from ..hashing import SEED, mix
from ..kernel import inline, kernel
from ..sparse import Bools, Ints
from .stream import Stream

_ALL = np.empty(0, np.bool_)


class Occurrences(NamedTuple):
    """Occurrences of phrases of one length, in the order of their first terms."""

    keys: Ints  # int64
    start: Ints  # int32, the first term's place in the stream
    mask: Ints  # uint16; bit i is set when the term at `start + i` is part of the phrase

    @classmethod
    def of_terms(cls, stream: Stream) -> "Occurrences":
        n = len(stream.term)
        return cls(_first_keys(stream.term), np.arange(n, dtype=np.int32), np.ones(n, np.uint16))

    def count_extensions(self, stream: Stream, alive: Bools, reach: int) -> int:
        return _count(self.start, self.mask, alive, stream.room, reach)

    def extended(
        self, stream: Stream, alive: Bools, reach: int, usable: Bools = _ALL
    ) -> "Occurrences":
        """Add to each living occurrence each usable term that follows it within reach."""
        most = self.count_extensions(stream, alive, reach)
        return Occurrences(*_extend(*self, alive, stream.term, stream.room, usable, reach, most))

    def terms(self, stream: Stream, chosen: Ints, length: int) -> Ints:
        """Return the terms of some occurrences, (n_chosen, length)."""
        return _terms(chosen, self.start, self.mask, stream.term, length)


@kernel
def _first_keys(term: Ints) -> Ints:
    keys = np.empty(len(term), np.int64)
    for i in range(len(term)):
        keys[i] = mix(SEED, term[i])
    return keys


@inline
def _width(mask: int) -> int:
    width = 1
    while mask >> width:
        width += 1
    return width


@kernel
def _count(start: Ints, mask: Ints, alive: Bools, room: Ints, reach: int) -> int:
    total = 0
    for i in range(len(start)):
        if alive[i]:
            total += max(min(reach, int(room[start[i]]) + 1) - _width(int(mask[i])), 0)
    return total


@kernel
def _extend(
    keys: Ints,
    start: Ints,
    mask: Ints,
    alive: Bools,
    term: Ints,
    room: Ints,
    usable: Bools,
    reach: int,
    most: int,
) -> tuple[Ints, Ints, Ints]:
    new_keys, new_start = np.empty(most, np.int64), np.empty(most, np.int32)
    new_mask = np.empty(most, np.uint16)
    count = 0
    for i in range(len(keys)):
        if alive[i]:
            first, bits = int(start[i]), int(mask[i])
            for offset in range(_width(bits), min(reach, int(room[first]) + 1)):
                new_keys[count] = mix(keys[i], term[first + offset])
                new_start[count], new_mask[count] = first, bits | 1 << offset
                count += int(len(usable) == 0 or usable[first + offset])
    return new_keys[:count], new_start[:count], new_mask[:count]


@kernel
def _terms(chosen: Ints, start: Ints, mask: Ints, term: Ints, length: int) -> Ints:
    terms = np.empty((len(chosen), length), np.int64)
    for row in range(len(chosen)):
        first, bits, column = int(start[chosen[row]]), int(mask[chosen[row]]), 0
        for offset in range(_width(bits)):
            if bits >> offset & 1:
                terms[row, column] = term[first + offset]
                column += 1
    return terms

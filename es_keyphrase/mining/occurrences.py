"""Phrases where they stand, grown a term at a time. Mining and matching both grow them so."""

from typing import NamedTuple

import numpy as np

from ..core.hashing import SEED, mix
from ..core.kernel import inline, kernel, unsigned
from ..core.sparse import Bools, Ints
from .stream import Stream


class Occurrences(NamedTuple):
    """Occurrences of phrases of one length, in the order of their first terms."""

    keys: Ints  # int64
    start: Ints  # int32, the first term's place in the stream
    mask: Ints  # uint16; bit i is set when the term at `start + i` is part of the phrase

    @classmethod
    def of_terms(cls, stream: Stream) -> "Occurrences":
        return cls(*single(stream.term))

    def count_extensions(self, stream: Stream, alive: Bools, reach: int) -> int:
        return count_extensions(self.start, self.mask, alive, stream.room, reach)

    def extended(
        self, stream: Stream, alive: Bools, reach: int, usable: Bools, most: int
    ) -> "Occurrences":
        """Add to each living occurrence each usable term that follows it within reach.

        `most` is what `count_extensions` gives.
        """
        return Occurrences(*extend(*self, alive, stream.term, stream.room, usable, reach, most))

    def terms(self, stream: Stream, chosen: Ints, length: int) -> Ints:
        """Return the terms of some occurrences, (n_chosen, length)."""
        return _terms(chosen, self.start, self.mask, stream.term, length)


@kernel
def single(term: Ints) -> tuple[Ints, Ints, Ints]:
    """Return the columns of Occurrences for each stem hash of `term` as a phrase of one word."""
    keys, start = np.empty(len(term), np.int64), np.empty(len(term), np.int32)
    mask = np.empty(len(term), np.uint16)
    for i in range(len(term)):
        keys[i], start[i], mask[i] = mix(SEED, term[i]), i, 1
    return keys, start, mask


@inline
def _width(mask: int) -> int:
    """Count the terms from an occurrence's first to its last."""
    width = 1
    while mask >> width:
        width += 1
    return width


@kernel
def count_extensions(start: Ints, mask: Ints, alive: Bools, room: Ints, reach: int) -> int:
    """Count the occurrences that `extend` would make if every term were usable."""
    total = 0
    for i in range(len(start)):
        if alive[i]:
            total += max(min(reach, int(room[start[i]]) + 1) - _width(int(mask[i])), 0)
    return total


@kernel
def extend(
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
    """Return the columns of the Occurrences that are one term longer.

    keys, start, mask, alive: (n_occurrences,); only those alive are extended.
    term, room: (n_terms,), as in Stream. usable: (n_terms,), or empty to allow every term.
    """
    new_keys, new_start = np.empty(most, np.int64), np.empty(most, np.int32)
    new_mask = np.empty(most, np.uint16)
    count = 0
    for i in range(len(keys)):
        if alive[i]:
            first, bits = int(start[i]), int(mask[i])
            for offset in range(_width(bits), min(reach, int(room[first]) + 1)):
                at, added = unsigned(count), unsigned(first + offset)
                new_keys[at] = mix(keys[i], term[added])
                new_start[at], new_mask[at] = first, bits | 1 << offset
                count += int(len(usable) == 0 or usable[added])
    return new_keys[:count], new_start[:count], new_mask[:count]


@kernel
def _terms(chosen: Ints, start: Ints, mask: Ints, term: Ints, length: int) -> Ints:
    """Read the stem hashes that the masks of the `chosen` occurrences pick out of `term`."""
    terms = np.empty((len(chosen), length), np.int64)
    for row in range(len(chosen)):
        first, bits, column = int(start[chosen[row]]), int(mask[chosen[row]]), 0
        for offset in range(_width(bits)):
            if bits >> offset & 1:
                terms[row, column] = term[first + offset]
                column += 1
    return terms

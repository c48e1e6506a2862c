"""Cutting characters into words.

A word is a run of letters and digits. It also runs on over the hyphen of `IL-6`, the point or
comma of `2.5` and `I21.9`, the points of `b.i.d` and the apostrophe of `Crohn's`.
"""

from typing import Any

import numpy as np

from ..core.hashing import mix
from ..core.kernel import inline, kernel
from ..core.sparse import Ints
from .characters import APOSTROPHE, COMMA, DIGIT, DOT, HYPHEN, MARK, RAISED, UNSEGMENTED, UPPER

# A word's shape, as bits.
CAPITAL = 1  # it starts with a capital
HAS_LOWER = 2
HAS_UPPER = 4
HAS_DIGIT = 8
DOTTED = 16  # single letters with points between them
SINGLE = 32  # one letter
UNSPACED = 64  # it holds letters of a script written without spaces

PADDING = "\0" * 4  # follows each segment, so that looking ahead needs no bounds check


@inline
def _is_lone_letter(kinds: Ints, at: int) -> bool:
    if kinds[at] > UPPER:
        return False
    at += 1
    while kinds[at] == MARK:
        at += 1
    return bool(kinds[at] > DIGIT)


@inline
def _is_clitic(codes: Ints, kinds: Ints, at: int) -> bool:
    """Tell whether s, t, d, m, ll, re or ve stands here and ends the word."""
    first, second = codes[at] | 32, codes[at + 1] | 32
    if kinds[at] > UPPER:
        return False
    if kinds[at + 1] > MARK:
        return bool(first == 115 or first == 116 or first == 100 or first == 109)
    if kinds[at + 2] <= MARK:
        return False
    return bool(
        (first == 108 and second == 108) or (second == 101 and (first == 114 or first == 118))
    )


@kernel
def cut(codes: Ints, kinds: Ints, seed: Any) -> tuple[Ints, Ints, Ints, Ints]:
    """Return each word's start, end, shape, and a key of its exact spelling."""
    most = len(codes) // 2
    starts = np.empty(most, np.int32)
    ends = np.empty(most, np.int32)
    shapes = np.empty(most, np.uint8)
    keys = np.empty(most, np.int64)
    count = at = 0
    while at < len(codes):
        last = kinds[at]
        if last > DIGIT:
            at += 1
            continue
        starts[count] = at
        shape = CAPITAL if last == UPPER else 0
        key = seed
        length = run = 0  # letters and digits in the word, and since its last point
        while True:
            kind = kinds[at]
            if kind <= DIGIT:
                if kind < UPPER:
                    shape |= UNSPACED | HAS_LOWER if kind == UNSEGMENTED else HAS_LOWER
                else:
                    shape |= HAS_UPPER if kind == UPPER else HAS_DIGIT
                last = kind
                length += 1
                run += 1
            elif kind == DOT or kind == COMMA:
                if last != DIGIT or kinds[at + 1] != DIGIT:
                    if kind == COMMA or run != 1 or shape & HAS_DIGIT:
                        break
                    if not _is_lone_letter(kinds, at + 1):
                        break
                    shape |= DOTTED
                run = 0
            elif kind == HYPHEN:
                if last == DIGIT or kinds[at + 1] != DIGIT:
                    break
            elif kind == APOSTROPHE:
                if last == DIGIT or not _is_clitic(codes, kinds, at + 1):
                    break
            elif kind == RAISED:
                if last != DIGIT and length > 2:  # a footnote, not a power or a unit
                    break
            elif kind != MARK:
                break
            key = mix(key, codes[at])
            at += 1
        ends[count] = at
        shapes[count] = shape | SINGLE if length == 1 and last != DIGIT else shape
        keys[count] = key
        count += 1
    return starts[:count], ends[:count], shapes[:count], keys[:count]

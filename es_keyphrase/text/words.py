"""Cutting characters into words.

A word is a run of letters and digits. It also runs on over the hyphen of `IL-6`, the point or
comma of `2.5` and `I21.9`, the points of `b.i.d` and the apostrophe of `Crohn's`.
From analysis 2 it takes in the sign of `HER2+`, the point of `.5` and the thin space of `10 000`,
and each character of Chinese or Japanese is a word.
"""

from typing import Any

import numpy as np

from ..core.hashing import mix
from ..core.kernel import inline, kernel
from ..core.sparse import Ints
from .characters import (
    ALONE,
    APOSTROPHE,
    BLANK,
    COMMA,
    DIGIT,
    DOT,
    HYPHEN,
    LOWER,
    MARK,
    NEWLINE,
    RAISED,
    UNSEGMENTED,
    UPPER,
)

# A word's shape, as bits.
CAPITAL = 1  # it starts with a capital
HAS_LOWER = 2
HAS_UPPER = 4
HAS_DIGIT = 8
DOTTED = 16  # single letters with points between them
SINGLE = 32  # one letter
UNSPACED = 64  # it holds letters of a script written without spaces
ADDRESS = 128  # it is a piece of a web or e-mail address

PADDING = "\0" * 4  # follows each segment, so that looking ahead needs no bounds check

_SPACE, _PLUS, _HASH, _MINUS, _OPENING_BRACKET = map(ord, " +#−(")
_MIDDLE_DOT, _GREEK_MIDDLE_DOT = 0xB7, 0x387  # Unicode takes these two as the same
_D, _E, _H, _L, _M, _R, _S, _T, _V = map(ord, "dehlmrstv")
_TO_LOWER = 32  # the bit that puts an ASCII letter in lower case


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
    first, second = codes[at] | _TO_LOWER, codes[at + 1] | _TO_LOWER
    if kinds[at] > UPPER:
        return False
    if kinds[at + 1] > MARK:
        return bool(first in (_S, _T, _D, _M))
    if kinds[at + 2] <= MARK:
        return False
    return bool((first == _L and second == _L) or (second == _E and first in (_R, _V)))


@inline
def _is_inner_mark(codes: Ints, kinds: Ints, at: int) -> bool:
    """Tell the middle dot of `2·5` and `col·legi`, and what parts `10 000` and `10'000`."""
    between_digits = kinds[at - 1] == DIGIT and kinds[at + 1] == DIGIT
    if codes[at] == _MIDDLE_DOT or codes[at] == _GREEK_MIDDLE_DOT:
        between_ls = codes[at - 1] | _TO_LOWER == _L and codes[at + 1] | _TO_LOWER == _L
        return bool(between_digits or between_ls)
    if between_digits and (kinds[at] == APOSTROPHE or (kinds[at] == BLANK and codes[at] > 127)):
        return bool(kinds[at + 2] == DIGIT and kinds[at + 3] == DIGIT and kinds[at + 4] > MARK)
    return False


@inline
def _signs(codes: Ints, kinds: Ints, at: int, shape: int, length: int) -> int:
    """Count the signs at `at` that belong to the name before them: `HER2-`, `C++`, `C#`."""
    if not shape & (HAS_LOWER | HAS_UPPER):
        return 0
    if codes[at] == _PLUS:
        count = 1
        while codes[at + count] == _PLUS and count < 3:
            count += 1
        after = kinds[at + count]
        # `a+b` is a sum, but `CD4+CD25+` is two names.
        sums = after == DIGIT or (after < DIGIT and count == 1 and not shape & HAS_DIGIT)
        return 0 if sums else count
    after = kinds[at + 1]
    if codes[at] == _HASH:
        return int(length == 1 and after > MARK)
    if kinds[at] != HYPHEN and codes[at] != _MINUS:
        return 0
    if after <= MARK or after in (NEWLINE, HYPHEN, ALONE):
        return 0
    rhesus = codes[at - 2] | _TO_LOWER == _R and codes[at - 1] | _TO_LOWER == _H and length == 2
    return int(bool(shape & HAS_DIGIT or (length <= 4 and not shape & HAS_LOWER) or rhesus))


@inline
def _has_leading_point(codes: Ints, kinds: Ints, at: int) -> bool:
    """Tell whether the digit at `at` stands as in `.5`, and not as in `Fig.5`."""
    if kinds[at - 1] != DOT:
        return False
    before = codes[at - 2]
    return bool(kinds[at - 2] in (BLANK, NEWLINE) or before == 0 or before == _OPENING_BRACKET)


@kernel
def cut(
    codes: Ints, kinds: Ints, seed: Any, version: int, suffixed: bool
) -> tuple[Ints, Ints, Ints, Ints]:
    """Return each word's start, end, shape, and a key of its exact spelling.

    codes, kinds: (n_characters,) code points, ending in PADDING, and their classes.
    suffixed: any letters after an apostrophe are an ending of the word, as in Turkish.
    """
    most = len(codes) - 1
    starts = np.empty(most, np.int32)
    ends = np.empty(most, np.int32)
    shapes = np.empty(most, np.uint8)
    keys = np.empty(most, np.int64)
    count = at = 0
    while at < len(codes):
        last = kinds[at]
        if last > DIGIT:
            at += 1
            if last == ALONE:
                starts[count], key = at - 1, mix(seed, codes[at - 1])
                while kinds[at] == MARK:
                    key = mix(key, codes[at])
                    at += 1
                ends[count], shapes[count], keys[count] = at, UNSPACED | HAS_LOWER, key
                count += 1
            continue
        starts[count] = at
        shape = CAPITAL if last == UPPER else 0
        key = seed
        if last == DIGIT and version > 1 and _has_leading_point(codes, kinds, at):
            starts[count], key = at - 1, mix(seed, codes[at - 1])
        length = run = 0  # letters and digits in the word, and since its last point
        while True:
            if kinds[at] == LOWER:  # nearly all of a text, so it gets the shortest loop
                since = at
                while kinds[at] == LOWER:
                    key = mix(key, codes[at])
                    at += 1
                shape, last = shape | HAS_LOWER, LOWER
                length, run = length + at - since, run + at - since
            if codes[at] == _SPACE:
                break
            kind = kinds[at]
            if kind <= DIGIT:
                if kind == UNSEGMENTED:
                    shape |= UNSPACED | HAS_LOWER
                else:
                    shape |= HAS_UPPER if kind == UPPER else HAS_DIGIT
                last = kind
                length += 1
                run += 1
            elif version > 1 and _is_inner_mark(codes, kinds, at):
                pass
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
                ending = suffixed and kinds[at + 1] in (LOWER, UPPER)
                if not ending and (last == DIGIT or not _is_clitic(codes, kinds, at + 1)):
                    break
            elif kind == RAISED:
                if last != DIGIT and length > 2:  # a footnote, not a power or a unit
                    break
            elif kind != MARK:
                break
            key = mix(key, codes[at])
            at += 1
        if version > 1 and codes[at] != _SPACE:
            for _ in range(_signs(codes, kinds, at, shape, length)):
                key = mix(key, codes[at])
                at += 1
                length += 1
        ends[count] = at
        shapes[count] = shape | SINGLE if length == 1 and last != DIGIT else shape
        keys[count] = key
        count += 1
    return starts[:count], ends[:count], shapes[:count], keys[:count]

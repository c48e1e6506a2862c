"""One quick pass that finds where markup or an address may stand, so plain text costs little."""

import numpy as np

from ..core.kernel import inline, kernel, unsigned
from ..core.sparse import Bools, Ints
from .characters import ALONE, BLANK, DIGIT, DOT, HYPHEN, LOWER, NEWLINE, UPPER
from .markup import SIGNS

_IS_SIGN = np.array([chr(code) in SIGNS for code in range(128)])
_AT, _COLON, _SLASH, _SOFT_HYPHEN, _W = map(ord, "@:/\u00adW")
_LESS, _GREATER, _AMPERSAND, _HASH, _BAR, _STAR, _UNDERSCORE = map(ord, "<>&#|*_")
_OPENING_SQUARE, _CLOSING_SQUARE, _OPENING_ROUND = map(ord, "[](")


def find_suspects(codes: Ints, kinds: Ints) -> tuple[Ints, Ints]:
    """Return the places where markup may start, and the unbroken runs that may hold an address."""
    return _suspects(codes, kinds, _IS_SIGN)


@inline
def _parts_runs(codes: Ints, kinds: Ints, at: int) -> bool:
    return bool(kinds[at] in (BLANK, NEWLINE, ALONE) or codes[at] == 0)


@inline
def _may_be_markup(codes: Ints, kinds: Ints, at: int) -> bool:
    """Rule out most of the signs in plain text, which saves a pattern's work for each."""
    code, following = codes[at], at + 1
    if code == _HASH or code == _BAR:
        return bool(kinds[at - 1] == NEWLINE or codes[at - 1] == 0) and codes[following] != _GREATER
    if code == _OPENING_SQUARE:  # it opens a link only if the next bracket closes one
        while codes[following] not in (_OPENING_SQUARE, _CLOSING_SQUARE, 0):
            following += 1
        return bool(codes[following] == _CLOSING_SQUARE and codes[following + 1] == _OPENING_ROUND)
    if code == _CLOSING_SQUARE:
        return bool(codes[following] == _OPENING_ROUND)
    if code == _LESS and kinds[following] <= UPPER:  # `<name@host>` is no tag
        while kinds[following] <= DIGIT or kinds[following] == DOT:
            following += 1
        return bool(codes[following] != _AT)
    if code == _LESS or code == _AMPERSAND:
        return bool(kinds[following] != BLANK and kinds[following] != DIGIT)
    if (code == _STAR or code == _UNDERSCORE) and codes[following] != code:
        # Alone, it marks emphasis neither inside a word nor between spaces.
        inside = kinds[at - 1] <= DIGIT and kinds[following] <= DIGIT
        spaced = kinds[at - 1] in (BLANK, NEWLINE) and kinds[following] in (BLANK, NEWLINE)
        if inside or spaced:
            return False
    return bool(code != codes[at - 1])  # a row of stars is looked at once


@kernel
def _suspects(codes: Ints, kinds: Ints, is_sign: Bools) -> tuple[Ints, Ints]:
    """Return places, (n,), and the starts and ends of runs, (m, 2).

    codes, kinds: (n_characters,) code points, ending in padding, and their classes.
    is_sign: (128,) by code point.
    """
    others = np.empty(len(kinds), np.int32)  # line breaks and punctuation, found with no branch
    count = 0
    for at in range(len(kinds)):
        others[unsigned(count)] = at
        count += int(kinds[at] >= NEWLINE)
    places, runs = np.empty(count, np.int64), np.empty((count, 2), np.int64)
    n_places = n_runs = right = 0
    for at in others[:count].astype(np.int64):
        code = codes[at]
        if kinds[at] == NEWLINE:
            before = at - 1
            while kinds[before] == BLANK:
                before -= 1
            hyphen = kinds[before] == HYPHEN or codes[before] == _SOFT_HYPHEN
            if hyphen and kinds[before - 1] < DIGIT:
                places[n_places] = before
                n_places += 1
        elif code < len(is_sign) and is_sign[code]:
            if _may_be_markup(codes, kinds, at):
                places[n_places] = at
                n_places += 1
        elif at >= right and (
            (kinds[at] == DOT and kinds[at + 1] == LOWER and kinds[at + 2] == LOWER)
            or (kinds[at] == DOT and codes[at - 1] == _W and codes[at - 2] == _W)
            or (code == _COLON and codes[at + 1] == _SLASH)
            or code == _AT
        ):
            left = right = at
            while not _parts_runs(codes, kinds, left - 1):
                left -= 1
            while not _parts_runs(codes, kinds, right):
                right += 1
            runs[n_runs, 0], runs[n_runs, 1] = left, right
            n_runs += 1
    return places[:n_places], runs[:n_runs]

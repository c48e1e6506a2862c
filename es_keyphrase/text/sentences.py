"""What stands between words: a space, punctuation, or the end of a sentence or paragraph."""

import numpy as np

from ..core.kernel import inline, kernel
from ..core.sparse import Bools, Ints
from .characters import (
    APOSTROPHE,
    BLANK,
    BULLET,
    COLON,
    COMMA,
    DOT,
    END,
    HYPHEN,
    NEWLINE,
    SEMICOLON,
)
from .corpus import JOINED, PARAGRAPH, PUNCTUATION, SEGMENT, SENTENCE, SPACE
from .languages import (
    GREEK,
    MAY_END,
    MAY_PRECEDE_NAME,
    NEVER_ENDS,
    STOP,
    TAKES_LETTER,
    TAKES_NUMBER,
)
from .marks import mark_of
from .words import ADDRESS, CAPITAL, DOTTED, HAS_DIGIT, HAS_LOWER, HAS_UPPER, SINGLE, UNSPACED

_WIDEST_WRAP = 120
_CARRIAGE_RETURN, _CLOSING_BRACKET = map(ord, "\r)")


@inline
def _point_ends(shape: Ints, role: Ints, gap: Ints, i: int, length: int) -> bool:
    """Tell whether a point and a space end the sentence between words i - 1 and i."""
    before, after = shape[i - 1], shape[i]
    titled = bool(after & CAPITAL) and bool(after & (HAS_LOWER | SINGLE))
    opens = bool(after & CAPITAL) and bool(role[i] & STOP)
    if before == HAS_DIGIT:  # a short number that opens its sentence numbers a list
        return length > 2 or bool(gap[i - 1] < SENTENCE)
    if role[i - 1] & NEVER_ENDS and (before & HAS_LOWER or not after & HAS_LOWER):
        return False
    if role[i - 1] & MAY_PRECEDE_NAME and before & CAPITAL:
        return opens
    if role[i - 1] & TAKES_NUMBER and after & HAS_DIGIT and not after & CAPITAL:
        return False
    if before & SINGLE:
        if gap[i - 1] >= SENTENCE:
            return False
        if role[i - 2] & TAKES_LETTER or shape[i - 2] == HAS_DIGIT:
            return True
        return opens if before & CAPITAL else titled
    if before & DOTTED:
        return opens if before & CAPITAL else titled
    if role[i - 1] & MAY_END and before & HAS_LOWER:
        return bool(after & CAPITAL)
    return True


@inline
def _line_ends(shape: Ints, role: Ints, i: int, filled: int, width: int) -> bool:
    """Tell whether a bare line break ends the sentence, or only wraps it.

    filled: how long the line would be with word i on it. width: the segment's longest line.
    """
    if not shape[i] & CAPITAL or role[i - 1] & (STOP | NEVER_ENDS):
        return False
    if width > _WIDEST_WRAP:
        return filled > _WIDEST_WRAP or filled < 50
    return 4 * filled < 3 * max(width, 32)


@inline
def _longest_line(kinds: Ints, start: int, end: int) -> int:
    longest = 0
    for at in range(start, end):
        if kinds[at] == NEWLINE:
            longest = max(longest, at - start)
            start = at + 1
    return max(longest, end - start)


@kernel
def find_gaps(
    codes: Ints,
    kinds: Ints,
    start: Ints,
    end: Ints,
    shape: Ints,
    role: Ints,
    segment_ptr: Ints,
    version: int,
) -> tuple[Ints, Ints, Bools]:
    """Return each word's gap, the marks before it, and whether it is a stop word where it stands.

    codes, kinds: (n_characters,) code points and their classes.
    start, end, shape, role: (n_words,) places in `codes`, and the bits of `words` and `languages`.
    segment_ptr: (n_segments + 1,) boundaries, counted in words.
    """
    marked = np.zeros(len(start), np.uint8)
    gap = np.full(len(start), SPACE, np.uint8)
    stop = np.zeros(len(start), np.bool_)
    for segment in range(len(segment_ptr) - 1):
        first, last = int(segment_ptr[segment]), int(segment_ptr[segment + 1])
        if first == last:
            continue
        gap[first] = SEGMENT
        line, width = int(start[first]), 0
        for i in range(first + 1, last):
            left, right = int(end[i - 1]), int(start[i])
            if right - left == 1 and kinds[left] == BLANK:
                continue
            lines = marks = filled = 0
            closer = ended = BLANK  # the last mark seen; the one that a space confirmed
            bullet = False
            for at in range(left, right):
                kind = kinds[at]
                marked[i] |= mark_of(codes[at], kind)
                if kind == BLANK or kind == NEWLINE:
                    if closer != BLANK and ended != END:
                        ended = closer
                    if kind == NEWLINE:
                        if codes[at - 1] != _CARRIAGE_RETURN or codes[at] == _CARRIAGE_RETURN:
                            lines += 1
                            filled = at - line + 1 + int(end[i]) - right
                        line = at + 1
                    continue
                marks += 1
                if kind == END or (kind == SEMICOLON and role[i - 1] & GREEK):
                    closer = END
                elif kind == DOT:
                    closer = DOT if at == left else END
                elif kind == COMMA or kind == SEMICOLON or kind == COLON:
                    closer = COMMA
                elif lines and (kind == BULLET or kind == HYPHEN) and at + 1 < right:
                    bullet = True
            after = kinds[end[i]]
            result = PUNCTUATION if marks else SPACE
            if lines > 1:
                result = PARAGRAPH
            elif shape[i - 1] & shape[i] & UNSPACED and left == right:
                result = JOINED
            elif bullet or ended == END:
                result = SENTENCE
            elif ended == DOT:
                if _point_ends(shape, role, gap, i, left - int(start[i - 1])):
                    result = SENTENCE
            elif marks == 1 and (kinds[left] == HYPHEN or kinds[left] == APOSTROPHE):
                if right - left == 1 or (lines and kinds[left] == HYPHEN):
                    result = JOINED
            elif closer == DOT or closer == END:  # no space was typed after it
                plain = shape[i - 1] & HAS_LOWER and not shape[i - 1] & (SINGLE | DOTTED)
                titled = shape[i] & CAPITAL and shape[i] & HAS_LOWER
                if plain and titled and not role[i - 1] & (NEVER_ENDS | MAY_PRECEDE_NAME):
                    result = PUNCTUATION if shape[i] & ADDRESS else SENTENCE
                if version > 1 and closer == END and (shape[i - 1] | shape[i]) & UNSPACED:
                    result = SENTENCE
            elif lines and ended != COMMA:
                width = width or _longest_line(kinds, int(start[first]), int(end[last - 1]))
                if _line_ends(shape, role, i, filled, width):
                    result = SENTENCE
            if lines and result < SENTENCE:
                counter = shape[i] & SINGLE or (shape[i] == HAS_DIGIT and end[i] - right <= 2)
                listed = codes[end[i]] == _CLOSING_BRACKET or (
                    after == DOT and not shape[i] & CAPITAL
                )
                if (counter and listed and kinds[end[i] + 1] == BLANK) or (
                    after == COLON and shape[i] & CAPITAL and not role[i - 1] & STOP
                ):
                    result = SENTENCE  # a list item or a heading
            gap[i] = result
        for i in range(first, last):
            stop[i] = role[i] & STOP
            # The shape is asked first: unlike the role, the processor can predict it.
            if shape[i] != HAS_LOWER and stop[i]:
                stop[i] = not (shape[i] & ADDRESS or _is_name(shape, role, gap, i, last))
        if version > 1 and last - first == 1 and not shape[first] & (HAS_LOWER | SINGLE):
            stop[first] = False  # a field that holds only `AS` or `OR`
    return gap, marked, stop


@inline
def _is_name(shape: Ints, role: Ints, gap: Ints, i: int, last: int) -> bool:
    """Tell the `A` of `hepatitis A` and the `ALL` of `relapsed ALL` from function words."""
    if shape[i] & SINGLE:
        return bool(gap[i] <= SPACE and role[i - 1] & TAKES_LETTER)
    if shape[i] & DOTTED:
        return True
    if shape[i] & HAS_LOWER or not shape[i] & HAS_UPPER:
        return False
    if gap[i] < SENTENCE and shape[i - 1] & HAS_LOWER:
        return True
    return bool(i + 1 < last and gap[i + 1] <= SPACE and shape[i + 1] & HAS_LOWER)

"""The punctuation that stands before a word, as bits."""

from typing import Any

from ..core.kernel import inline
from .characters import COLON, COMMA, DOT, END, HYPHEN, NEWLINE, SEMICOLON

AFTER_COMMA = 1
AFTER_SEMICOLON = 2
AFTER_COLON = 4  # or an equals sign, or a question mark: what a value follows in a form
AFTER_DASH = 8
AFTER_OPENING = 16  # a bracket
AFTER_CLOSING = 32
AFTER_POINT = 64  # or another mark that can end a sentence
AFTER_LINE = 128

_EQUALS, _QUESTION, _EN_DASH, _EM_DASH = map(ord, "=?–—")
_ROUND_OPENING, _SQUARE_OPENING, _ROUND_CLOSING, _SQUARE_CLOSING = map(ord, "([)]")


@inline
def mark_of(code: Any, kind: Any) -> int:
    """Return the bits for one character, given its code point and its class."""
    if kind < NEWLINE:
        return 0
    if kind == COMMA:
        return AFTER_COMMA
    if kind == DOT or kind == END:
        return AFTER_POINT | AFTER_COLON if code == _QUESTION else AFTER_POINT
    if kind == NEWLINE:
        return AFTER_LINE
    if kind == HYPHEN or code == _EN_DASH or code == _EM_DASH:
        return AFTER_DASH
    if kind == COLON or code == _EQUALS:
        return AFTER_COLON
    if kind == SEMICOLON:
        return AFTER_SEMICOLON
    if code == _ROUND_OPENING or code == _SQUARE_OPENING:
        return AFTER_OPENING
    return AFTER_CLOSING if code == _ROUND_CLOSING or code == _SQUARE_CLOSING else 0

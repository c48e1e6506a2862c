"""The classes of characters that cutting text tells apart."""

import unicodedata

import numpy as np

from ..core.kernel import kernel
from ..core.sparse import Ints

# Word characters come first, so that one comparison finds them.
LOWER = 1  # also letters that have no case
UNSEGMENTED = 2  # a letter of a script written without spaces
UPPER = 3
DIGIT = 4
MARK = 5  # accents and invisible characters: they continue a word but never start one
RAISED = 6
BLANK = 7
NEWLINE = 8
HYPHEN = 9
APOSTROPHE = 10
DOT = 11
COMMA = 12
COLON = 13
SEMICOLON = 14
END = 15
BULLET = 16
OTHER = 17

_LISTED = {
    character: kind
    for characters, kind in {
        "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻": RAISED,
        "\t\u200b": BLANK,
        "\n\r\v\f\x85\u2028\u2029": NEWLINE,
        "-‐‑": HYPHEN,
        "'’ʼ´᾽᾿\u1ffd": APOSTROPHE,
        ".．": DOT,
        ",": COMMA,
        ":": COLON,
        ";\u037e": SEMICOLON,
        "!?…。！？؟।։۔": END,
        "*•◦▪‣●■–—\uf0b7": BULLET,
    }.items()
    for character in characters
}
_WITHOUT_SPACES = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
_BY_CATEGORY = {"Lu": UPPER, "Lt": UPPER, "Nl": UPPER, "Cf": MARK, "Zs": BLANK}
_BY_MAJOR = {"L": LOWER, "N": DIGIT, "M": MARK}


def _classify(code: int) -> int:
    character = chr(code)
    if character in _LISTED:
        return _LISTED[character]
    category = unicodedata.category(character)
    if category == "Lo" and unicodedata.name(character, "").startswith(_WITHOUT_SPACES):
        return UNSEGMENTED
    return _BY_CATEGORY.get(category) or _BY_MAJOR.get(category[0], OTHER)


# Filled as characters are met: classing all of Unicode would take longer than most commands.
_TABLE = np.zeros(0x110000, np.uint8)
_TABLE[:128] = [_classify(code) for code in range(128)]


def kinds_of(codes: Ints) -> Ints:
    """Return the class of each code point."""
    kinds, unknown = _looked_up(codes, _TABLE)
    if unknown:
        for code in set(codes[kinds == 0].tolist()):
            _TABLE[code] = _classify(code)
        kinds = _looked_up(codes, _TABLE)[0]
    return kinds


@kernel
def _looked_up(codes: Ints, table: Ints) -> tuple[Ints, int]:
    kinds = np.empty(len(codes), np.uint8)
    unknown = 0
    for i in range(len(codes)):
        kinds[i] = kind = table[codes[i]]
        if not kind:
            unknown += 1
    return kinds, unknown

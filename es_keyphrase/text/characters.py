"""The classes of characters that cutting text tells apart."""

import unicodedata
from functools import cache

import numpy as np

from ..core.kernel import kernel
from ..core.sparse import Ints

# Word characters come first, so that one comparison finds them.
LOWER = 1  # also letters that have no case
UNSEGMENTED = 2  # in analysis 1, a letter of a script written without spaces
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
ALONE = 18  # from analysis 2, a letter of a script written without spaces: a word by itself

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
_ALSO_WITHOUT_SPACES = (*_WITHOUT_SPACES, "HALFWIDTH KATAKANA", "IDEOGRAPHIC")
_VOICING_MARKS = "\uff9e\uff9f"  # of half-width katakana; Unicode classes them as letters
_BY_CATEGORY = {"Lu": UPPER, "Lt": UPPER, "Nl": UPPER, "Cf": MARK, "Zs": BLANK}
_BY_MAJOR = {"L": LOWER, "N": DIGIT, "M": MARK}


def _classify(code: int, version: int) -> int:
    character = chr(code)
    if character in _LISTED:
        return _LISTED[character]
    category = unicodedata.category(character)
    name = unicodedata.name(character, "")
    if version == 1:
        if category == "Lo" and name.startswith(_WITHOUT_SPACES):
            return UNSEGMENTED
    elif character in _VOICING_MARKS:
        return MARK
    elif category in ("Lo", "Lm", "Nl") and name.startswith(_ALSO_WITHOUT_SPACES):
        return ALONE
    return _BY_CATEGORY.get(category) or _BY_MAJOR.get(category[0], OTHER)


@cache
def _known_kinds(version: int) -> Ints:
    """Filled as characters are met: classing all of Unicode takes longer than most commands."""
    table = np.zeros(0x110000, np.uint8)
    table[:128] = [_classify(code, version) for code in range(128)]
    return table


def kinds_of(codes: Ints, version: int) -> Ints:
    """Return the class of each code point in a version of the analysis."""
    table = _known_kinds(version)
    kinds, unknown = _looked_up(codes, table)
    if unknown:
        for code in set(codes[kinds == 0].tolist()):
            table[code] = _classify(code, version)
        kinds = _looked_up(codes, table)[0]
    return kinds


@kernel
def _looked_up(codes: Ints, table: Ints) -> tuple[Ints, int]:
    """Return `table`'s class for each code point, and how many have none yet."""
    kinds = np.empty(len(codes), np.uint8)
    unknown = 0
    for i in range(len(codes)):
        kinds[i] = kind = table[codes[i]]
        if not kind:
            unknown += 1
    return kinds, unknown

"""Making equivalent spellings of a word the same."""

import re
import unicodedata

_LATIN, _GREEK = "ABEZHIKMNOPTYXo", "ΑΒΕΖΗΙΚΜΝΟΡΤΥΧο"
_TO_GREEK = str.maketrans(_LATIN, _GREEK)
TO_LATIN = str.maketrans(_GREEK, _LATIN)
_GREEK_LETTER = re.compile("[\u0370-\u03ff]")
_ONLY_GREEK = re.compile(f"(?![{_GREEK}])[\u0370-\u03ff]")
_ONLY_LATIN = re.compile(f"(?![{_LATIN}])[A-Za-z]")
_LATIN_LETTER = re.compile("[A-Za-z]")
_ACCENTS = re.compile("[\u0300-\u036f]")
_POWER = re.compile("(?<=[0-9])([⁰¹²³⁴-⁹⁺⁻₀-₉¼-¾⅐-⅟①-⒛]+)")
_APOSTROPHES = str.maketrans(dict.fromkeys("’ʼ´᾽᾿\u1ffd", "'"))
_UNSPOKEN = re.compile(
    r"[\s\-‐\u00ad\u0640\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]"
    r"|(?<![0-9])\.|\.(?![0-9])"
)


def fold(word: str) -> str:
    """Drop case, compatibility forms, inner hyphens, Greek accents and look-alike letters."""
    if not word.isascii():
        # NFKC would turn 10⁹ into 109, so it is kept away from what follows a digit.
        pieces = _POWER.split(word.translate(_APOSTROPHES))
        pieces[::2] = map(_fold_piece, pieces[::2])
        word = "".join(pieces)
    elif word.isalnum():
        return word.lower()
    return _UNSPOKEN.sub("", word.lower()) or "?"


def without_accents(word: str) -> str:
    if word.isascii():
        return word
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", word)))


def _fold_piece(word: str) -> str:
    word = unicodedata.normalize("NFKD", word)
    if _GREEK_LETTER.search(word):
        if _LATIN_LETTER.search(word):
            greek, latin = _ONLY_GREEK.search(word), _ONLY_LATIN.search(word)
            if not latin:
                word = word.translate(_TO_GREEK)
            elif not greek:
                word = word.translate(TO_LATIN)
        word = _ACCENTS.sub("", word)
    # The dot that İ leaves behind in lower case belongs to the i.
    return unicodedata.normalize("NFKC", word.casefold().replace("i\u0307", "i"))

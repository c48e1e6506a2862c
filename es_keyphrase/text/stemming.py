"""Snowball stems, and what each language needs around them."""

import re
from functools import partial

import snowballstemmer

from .alphabets import Rewrite, fold_for_stemming
from .folding import TO_LATIN, without_accents
from .lemmas import english_stemmer, lemmatised

# In these languages an accent is often left off; in the others it makes another letter.
_LOOSE_ACCENTS = {"catalan", "dutch", "french", "italian", "portuguese", "romanian", "spanish"}

# The case ending of a folded Greek noun or adjective; the longest that leaves enough is taken.
_CASE_ENDING = re.compile(
    r"""(?: (?<=..) (?: (?<=μ)ατ(?:οσ|α|ων) | εατ(?:οσ|α|ων) | ει(?:οσ|ου|οι|ουσ|ων|ασ|εσ|ο|α)
                      | ε(?:οσ|ου|οι|ουσ|ων|ασ|εσ|ο|α|ωσ|ισ) | υσ | υ )
          | (?<=.) (?: οσ | ου | οι | ουσ | ων | ασ | εσ | ησ | ο | α | η | (?<=υ)σ )
          | (?<=[^αεο]ι) )$""",
    re.VERBOSE,
)
# Snowball takes a last `i` or `a` for an ending: in Spanish, `tipo II` would be `tipo I`.
_NUMERALS = {
    tens + unit for tens in ("", "x", "xx") for unit in ("i", "ii", "iii", "vi", "vii", "viii")
} | {"ia", "iia", "iiia"}
_IRREGULAR = {"ηπαρ": "ηπατοσ", "ιο": "ιοσ"}
# Β12, Τ4, the Β of hepatitis and the numeral ΙΙ are typed in either alphabet.
_LETTER_NAME = re.compile("[αβεζηικμνορτυχ][0-9.]*|ιιι?")


def stemmer(language: str, version: int) -> Rewrite:
    """Return the function from a folded word to its stem. It is not safe to share over threads."""
    compiled = snowballstemmer.stemmer(language)
    compiled.maxCacheSize = 0  # the lexicon asks once for each word, so a cache only costs time
    snowball: Rewrite = compiled.stemWord
    if version == 1:
        return _regular(language, snowball)
    if language in ("english", "porter"):
        return english_stemmer(snowball)
    stem = fold_for_stemming(language, lemmatised(language, _regular(language, snowball)))
    return lambda word: word if word in _NUMERALS or _is_initials(word) else stem(word)


def _is_initials(word: str) -> bool:
    """Two Latin letters have no ending to lose: the Spanish `OI` is not `O`."""
    return len(word) == 2 and word.isascii()


def _regular(language: str, snowball: Rewrite) -> Rewrite:
    if language == "greek":
        return partial(_greek, snowball)
    if language in ("english", "porter"):
        return lambda word: snowball(word if word.isascii() else without_accents(word))
    if language in _LOOSE_ACCENTS:
        return lambda word: without_accents(snowball(word))
    return snowball


def _greek(snowball: Rewrite, word: str) -> str:
    """Give Snowball every case of a word with the same ending.

    By itself it parts αναιμία from αναιμίας and γαστρικός from γαστρικού, and leaves nothing of
    ιού or ίδιο.
    """
    word = _IRREGULAR.get(word, word)
    if _LETTER_NAME.fullmatch(word):
        return word.upper().translate(TO_LATIN).lower()
    if len(word) < 3:
        return word
    ending = _CASE_ENDING.search(word)
    base = word[: ending.start()] if ending else word
    if len(base) == 1:  # or ιός would be the letter Ι
        return base + "οσ"
    stem = snowball(base + "οσ" if ending else word)
    return stem if len(stem) > 2 else base

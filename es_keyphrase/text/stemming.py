"""Snowball stems, and what each language needs around them."""

import re
from collections.abc import Callable
from functools import partial

import Stemmer

from .folding import without_accents

Stem = Callable[[str], str]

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


def stemmer(language: str) -> Stem:
    """Return the function from a folded word to its stem. It is not safe to share over threads."""
    snowball: Stem = Stemmer.Stemmer(language, 0).stemWord
    if language == "greek":
        return partial(_greek, snowball)
    if language in ("english", "porter"):
        return lambda word: snowball(word if word.isascii() else without_accents(word))
    if language in _LOOSE_ACCENTS:
        return lambda word: without_accents(snowball(word))
    return snowball


def _greek(snowball: Stem, word: str) -> str:
    """Give Snowball every case of a word with the same ending.

    By itself it parts αναιμία from αναιμίας and γαστρικός from γαστρικού, and leaves nothing of
    ιού or ίδιο.
    """
    if word == "ηπαρ":
        word = "ηπατοσ"
    ending = _CASE_ENDING.search(word)
    base = word[: ending.start()] if ending else word
    stem = snowball(base + "οσ" if ending else word)
    return stem if len(stem) > 2 else base

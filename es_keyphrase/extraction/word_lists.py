"""Each language's lists of words, from `wordlists/LANGUAGE.toml`. Any list may be missing.

Four lists give the kinds of `boundaries` and the features of keywords, so stored keyword tables
depend on them: `links`, `breaks`, `weak` and `verb_endings`. So does `more_breaks`, from the second
analysis on. Those below serve terms and the final choice of keywords, each as one bit.
"""

import tomllib
from functools import cache
from pathlib import Path

from ..text.folding import fold

INTRODUCER = 1 << 0  # articles and prepositions, which a noun phrase follows
BINDER = 1 << 1  # links such as `of`, which join the parts of one term
NOMINATIVE = 1 << 2  # articles that tell a noun's case
GENITIVE = 1 << 3
ACCUSATIVE = 1 << 4
TITLE = 1 << 5  # `Mr`, `Dr`
NUMBERED = 1 << 6  # a number or letter after one is part of a name: `type 2`, `hepatitis C`
NOUN = 1 << 7  # weak words and words with a verb's ending that may yet start or end a term
OPENER = 1 << 8  # no term starts with one
MODIFIER = 1 << 9  # no term ends with one
VAGUE = 1 << 10  # no term is made of these alone
ATTRIBUTION = 1 << 11  # `wrote`, before a quotation
VERB = 1 << 12  # it has one of `verb_endings`
FINITE = 1 << 13  # it is only ever a verb, being one of `verbs` or having one of `finite_endings`

_BITS = {
    "introducers": INTRODUCER,
    "binders": BINDER,
    "nominatives": NOMINATIVE,
    "genitives": GENITIVE,
    "accusatives": ACCUSATIVE,
    "titles": TITLE,
    "numbered": NUMBERED,
    "nouns": NOUN,
    "openers": OPENER,
    "modifiers": MODIFIER,
    "vague": VAGUE,
    "attributions": ATTRIBUTION,
    "verbs": FINITE,
}


def word_list(language: str, name: str) -> list[str]:
    return [fold(word) for word in _file(language).get(name, "").split()]


def list_bits(languages: tuple[str, ...]) -> dict[str, int]:
    """Return the bits of each listed word, by its folded spelling."""
    bits: dict[str, int] = {}
    for name, bit in _BITS.items():
        for word in (word for language in languages for word in word_list(language, name)):
            bits[word] = bits.get(word, 0) | bit
    return bits


@cache
def _file(language: str) -> dict[str, str]:
    path = Path(__file__).parent / "wordlists" / f"{language}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}

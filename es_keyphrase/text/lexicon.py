"""The distinct words met so far, each folded and stemmed once."""

import re
import unicodedata
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np
import Stemmer

from .. import limits
from ..hashing import Interner, hash_strings
from ..sparse import Ints
from . import languages
from .folding import fold, without_accents

# In these languages an accent is often left off; in the others it makes another letter.
_LOOSE_ACCENTS = {"catalan", "dutch", "french", "italian", "portuguese", "romanian", "spanish"}
_GREEK_ENDING = re.compile("(?<=.)(ουσ|οσ|ου|οι|ων|εσ|ησ|ασ|ο|α|η)$")
# Greek words end in a vowel, ς or a few patterns with ν; most abbreviations do not.
_CLIPPED = re.compile("[βγδζθκλμξπρτφχψ]$|[^ωαυηι]ν$|^[b-df-hj-np-tv-xz]{2,}$")


class Column:
    """An array that grows at its end. Earlier views of it stay valid."""

    def __init__(self, dtype: Any) -> None:
        self._buffer = np.empty(1024, dtype)
        self.values = self._buffer[:0]

    def extend(self, values: Any) -> None:
        used, needed = len(self.values), len(self.values) + len(values)
        if needed > len(self._buffer):
            self._buffer = np.concatenate([self.values, np.empty(needed, self._buffer.dtype)])
        self._buffer[used:needed] = values
        self.values = self._buffer[:needed]


class Lexicon:
    """Forms are words as written; `words` are the same, folded. Both are indexed by form id."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self.languages = names
        self.forms: list[str] = []
        self.words: list[str] = []
        self.stems: list[str] = []
        self.form_stem = Column(np.int32)
        self.form_role = Column(np.uint8)
        self.stem_hash = Column(np.int64)
        self._forms, self._stems = Interner(), Interner()
        self._roles = languages.roles(names)
        self._stemmers: dict[str, Callable[[str], str]] = {}
        for name in names:
            for script in languages.scripts(name):
                self._stemmers.setdefault(script, _stemmer(name))
        self._latin = self._stemmers.get("LATIN", str)

    def number(self, keys: Ints, text: str, start: Ints, end: Ints) -> Ints:
        """Return the form id of each word of `text`, learning the new ones."""
        ids, fresh = self._forms.add(keys)
        if len(fresh):
            spans = zip(start[fresh].tolist(), end[fresh].tolist(), strict=True)
            self._learn([text[left:right] for left, right in spans])
        return ids

    def _learn(self, forms: list[str]) -> None:
        words = list(map(fold, forms))
        stems = list(map(self._stem, words))
        hashes = hash_strings(stems)
        ids, fresh = self._stems.add(hashes)
        self.forms += forms
        self.words += words
        self.stems += [stems[i] for i in fresh.tolist()]
        self.stem_hash.extend(hashes[fresh])
        self.form_stem.extend(ids)
        self.form_role.extend(list(map(self._role, words)))

    def _stem(self, word: str) -> str:
        if len(word) > limits.WORD_CHARACTERS:
            return f"{word[: limits.WORD_CHARACTERS - 9]}~{zlib.crc32(word.encode()):08x}"
        try:
            if word.isascii():
                return (self._latin(word) or word) if word.isalpha() or "'" in word else word
            script = unicodedata.name(word[0], "").partition(" ")[0]
            return self._stemmers.get(script, str)(word) or word
        except UnicodeError:  # Snowball can cut a word in the middle of a character.
            return word

    def _role(self, word: str) -> int:
        role = self._roles.get(word, 0)
        greek = "α" <= word[0] <= "ω"
        if not role and (greek or len(word) < 5) and _CLIPPED.search(word):
            role = languages.MAY_END
        return role | languages.GREEK if greek else role


def _stemmer(language: str) -> Callable[[str], str]:
    stem: Callable[[str], str] = Stemmer.Stemmer(language, 0).stemWord
    if language == "greek":
        # Snowball leaves nothing of ιού, ους or ίδιο; those lose a plain ending instead.
        return lambda word: (
            found if len(word) > 2 and len(found := stem(word)) > 1 else _GREEK_ENDING.sub("", word)
        )
    if language in ("english", "porter"):
        return lambda word: stem(word if word.isascii() else without_accents(word))
    if language in _LOOSE_ACCENTS:
        return lambda word: without_accents(stem(word))
    return stem

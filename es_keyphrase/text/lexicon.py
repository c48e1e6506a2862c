"""The distinct words met so far, each folded and stemmed once."""

import re
import unicodedata
import zlib
from typing import Any

import numpy as np

from ..core import limits
from ..core.hashing import Interner, hash_strings
from ..core.sparse import Ints
from . import languages
from .folding import fold
from .stemming import Stem, stemmer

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
        self._stemmers: dict[str, Stem] = {}
        for name in names:
            for script in languages.scripts(name):
                self._stemmers.setdefault(script, stemmer(name))
        self._latin = self._stemmers.get("LATIN", str)

    def number(self, keys: Ints, text: str, start: Ints, end: Ints) -> Ints:
        """Return the form id of each word of `text`, learning the new ones."""
        ids, fresh = self._forms.add(keys)
        if len(fresh):
            spans = zip(start[fresh].tolist(), end[fresh].tolist(), strict=True)
            self._learn([text[left:right] for left, right in spans])
        return ids

    def _learn(self, forms: list[str]) -> None:
        words = [it.lower() if it.isascii() and it.isalnum() else fold(it) for it in forms]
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

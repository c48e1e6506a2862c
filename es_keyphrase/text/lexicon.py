"""The distinct words met so far, each folded and stemmed once."""

import threading
from typing import Any

import numpy as np

from ..core.hashing import Interner, Letters, hash_strings
from ..core.sparse import Ints
from .chunks import Chunk
from .markup import MENDED
from .word_rules import WordRules, WordRules2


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


class _Spelled:
    """The Letters of a list that grows, brought up to date when they are asked for."""

    def __init__(self, strings: list[str]) -> None:
        self._strings, self._lock = strings, threading.Lock()
        self._codes, self._ptr = Column(np.int32), Column(np.int64)
        self._ptr.extend([0])

    def __call__(self) -> Letters:
        with self._lock:
            new = Letters.of(self._strings[len(self._ptr.values) - 1 :])
            self._ptr.extend(len(self._codes.values) + new.ptr[1:])
            self._codes.extend(new.codes)
            return Letters(self._codes.values, self._ptr.values)


class Lexicon:
    """Forms are words as a reader sees them; `words` are the same, folded. Both go by form id.

    A form that is searched by several stems has them in `tokens`, from its `token_ptr` to the next.
    """

    def __init__(self, names: tuple[str, ...], version: int) -> None:
        self.languages, self.version = names, version
        self.rules = WordRules(names) if version == 1 else WordRules2(names)
        self.lock = threading.Lock()  # held while the lexicon grows, or its `rules` are used
        self.forms: list[str] = []
        self.words: list[str] = []
        self.stems: list[str] = []
        self.word_letters, self.stem_letters = _Spelled(self.words), _Spelled(self.stems)
        self.form_stem = Column(np.int32)
        self.form_role = Column(np.uint8)
        self.form_cue = Column(np.int16)  # filled by `negation`, once that is asked for
        self.stem_hash = Column(np.int64)
        self.tokens, self.token_ptr = Column(np.int32), Column(np.int32)
        self.token_ptr.extend([0])
        self._forms, self._stems = Interner(), Interner()

    def number(self, keys: Ints, chunk: Chunk, start: Ints, end: Ints) -> Ints:
        """Return the form id of each word of a chunk, learning the new ones."""
        with self.lock:
            ids, fresh = self._forms.add(keys)
            if len(fresh):
                text = chunk.stretches(start[fresh], end[fresh])
                self._learn(text.split("\0")[:-1], MENDED in text)
        return ids

    def _learn(self, forms: list[str], mended: bool) -> None:
        words = self.rules.words(forms)
        tokens = self.rules.tokens(forms, words)
        stems = self.rules.stems(forms, words) + [it for own in tokens.values() for it in own]
        hashes = hash_strings(stems)
        ids, fresh = self._stems.add(hashes)
        counts = np.zeros(len(forms), np.int32)
        counts[list(tokens)] = list(map(len, tokens.values()))
        self.form_role.extend(self.rules.roles(forms, words))
        self.forms += [form.replace(MENDED, "") for form in forms] if mended else forms
        self.words += words
        self.stems += map(stems.__getitem__, fresh.tolist())
        self.stem_hash.extend(hashes[fresh])
        self.form_stem.extend(ids[: len(forms)])
        self.token_ptr.extend(len(self.tokens.values) + counts.cumsum())
        self.tokens.extend(ids[len(forms) :])

"""The punctuation that touches a word, which a Corpus tells only as the kind of a gap."""

import numpy as np

from ..core.sparse import Bools, Ints, pointers
from ..text.corpus import Corpus

_PADDING = "\n\n\n"  # round each segment, so that its edges read as line breaks


class Marks:
    """A corpus's text at one byte a character, with `?` for any that is not Latin-1."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        text = _PADDING.join(["", *corpus.segment_texts, ""])
        self._bytes = np.frombuffer(text.encode("latin-1", "replace"), np.uint8)
        lengths = [len(segment) + len(_PADDING) for segment in corpus.segment_texts]
        self._origins = pointers(lengths) + len(_PADDING)

    def before(self, words: Ints) -> Ints:
        """Return the character just before each of some words."""
        return self._bytes[self._origin(words) + self._corpus.start[words] - 1]

    def after(self, words: Ints, count: int = 1) -> Ints:
        """Return the `count` characters, three at most, after each word: (count, len(words))."""
        ends = self._origin(words) + self._corpus.end[words]
        return self._bytes[ends + np.arange(count)[:, None]]

    def _origin(self, words: Ints) -> Ints:
        return self._origins[self._corpus.segment_ptr.searchsorted(words, "right") - 1]


def is_one_of(characters: Ints, wanted: str) -> Bools:
    """Tell which of the characters that `Marks` gave are among some."""
    table = np.zeros(256, np.bool_)
    table[list(wanted.encode("latin-1"))] = True
    return table[characters]

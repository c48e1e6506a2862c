"""Analysed text as flat arrays, which every method reads."""

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from ..core.hashing import code_points
from ..core.kernel import kernel
from ..core.sparse import Bools, Ints, gather, pointers
from ..core.threads import lazy

if TYPE_CHECKING:
    from .lexicon import Lexicon

# What precedes a word. Each of the last three also implies those before it.
JOINED = 0  # a hyphen or an apostrophe alone
SPACE = 1
PUNCTUATION = 2
SENTENCE = 3
PARAGRAPH = 4
SEGMENT = 5


@dataclass
class Corpus:
    """Records, made of segments (a field's text, or one entry of an array), made of words.

    A `_ptr` array holds boundaries: unit i runs from word `ptr[i]` to word `ptr[i + 1]`.
    """

    lexicon: "Lexicon"
    form: Ints  # (n_words,) int32, into lexicon.forms and lexicon.words
    stop: Bools  # (n_words,)
    start: Ints  # (n_words,) int32, in code points of the word's segment
    end: Ints  # (n_words,) int32
    gap: Ints  # (n_words,) uint8, JOINED to SEGMENT
    shape: Ints  # (n_words,) uint8, the bits of `words`
    segment_ptr: Ints  # (n_segments + 1,) int64; a segment may have no words
    doc_segments: Ints  # (n_docs + 1,) int64, boundaries counted in segments
    segment_texts: list[str]
    segment_fields: list[str]

    def __len__(self) -> int:
        return len(self.doc_segments) - 1

    @lazy
    def stem(self) -> Ints:
        """(n_words,) int32, into lexicon.stems."""
        return self.lexicon.form_stem.values.take(self.form)

    @lazy
    def hash(self) -> Ints:
        """(n_words,) int64: a key of the stem that is the same in every process."""
        return self.lexicon.stem_hash.values.take(self.stem)

    @lazy
    def doc_ptr(self) -> Ints:
        return self.segment_ptr[self.doc_segments]

    @lazy
    def sentence_ptr(self) -> Ints:
        return np.append(np.flatnonzero(self.gap >= SENTENCE), len(self.gap))

    @lazy
    def paragraph_ptr(self) -> Ints:
        return np.append(np.flatnonzero(self.gap >= PARAGRAPH), len(self.gap))

    def take(self, docs: Ints) -> "Corpus":
        """Return the given records, in the given order."""
        doc_segments, segments = gather(self.doc_segments, docs)
        segment_ptr, words = gather(self.segment_ptr, segments)
        chosen = segments.tolist()
        return Corpus(
            self.lexicon,
            self.form[words],
            self.stop[words],
            self.start[words],
            self.end[words],
            self.gap[words],
            self.shape[words],
            segment_ptr,
            doc_segments,
            [self.segment_texts[i] for i in chosen],
            [self.segment_fields[i] for i in chosen],
        )

    def sentence_strings(self, prefix: str = "") -> list[list[str]]:
        """Return each record's sentences as their stems, marked by `prefix`, less stop words."""
        used = np.zeros(len(self.lexicon.stems), np.bool_)
        used[self.stem] = True
        names = [prefix + self.lexicon.stems[i] for i in np.flatnonzero(used).tolist()]
        spelled = code_points("".join(names)), pointers(list(map(len, names)))
        ids = pointers(used).take(self.stem)
        codes, ptr = _lines(ids, self.stop, self.gap, self.doc_ptr, *spelled)
        lines = str(codes.data, "utf-32-le", "surrogatepass").split("\n")[1:]
        return [lines[a:b] for a, b in pairwise(ptr.tolist())]


@kernel
def _lines(
    ids: Ints, stop: Bools, gap: Ints, doc_ptr: Ints, letters: Ints, letter_ptr: Ints
) -> tuple[Ints, Ints]:
    """Write each sentence after a line feed. Return the text, and the records' runs of lines."""
    size = 0
    for i in range(len(ids)):
        size += 0 if stop[i] else int(letter_ptr[ids[i] + 1] - letter_ptr[ids[i]]) + 1
    codes, ptr = np.empty(size, np.int32), np.zeros(len(doc_ptr), np.int64)
    at = lines = 0
    opens = True
    for doc in range(len(doc_ptr) - 1):
        for i in range(doc_ptr[doc], doc_ptr[doc + 1]):
            opens = opens or bool(gap[i] >= SENTENCE)
            if not stop[i]:
                codes[at] = 10 if opens else 32
                at, lines, opens = at + 1, lines + int(opens), False
                for j in range(letter_ptr[ids[i]], letter_ptr[ids[i] + 1]):
                    codes[at] = letters[j]
                    at += 1
        ptr[doc + 1] = lines
    return codes, ptr

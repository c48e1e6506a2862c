"""Analysed text as flat arrays, which every method reads."""

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..core.hashing import Letters, code_points
from ..core.kernel import kernel, prefetch, upcoming
from ..core.sparse import Bools, Ints, gather
from ..core.threads import lazy
from .markup import as_read
from .words import ADDRESS

if TYPE_CHECKING:
    from .lexicon import Lexicon

# What precedes a word. Each of the last three also implies those before it.
JOINED = 0  # a hyphen or an apostrophe alone, or nothing between two Chinese characters
SPACE = 1
PUNCTUATION = 2
SENTENCE = 3
PARAGRAPH = 4
SEGMENT = 5

_LINE_FEED, _BLANK = map(ord, "\n ")


class Searched(NamedTuple):
    """The stems that searches look at, in reading order. Each array is (n_tokens,) int32."""

    word: Ints  # the word of the corpus that gave the token
    stem: Ints  # into lexicon.stems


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
    marks: Ints  # (n_words,) uint8, the punctuation before the word, as the bits of `marks`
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

    @lazy
    def address(self) -> Bools:
        """(n_words,): pieces of web and e-mail addresses, which are searched but never shown."""
        return self.shape & ADDRESS > 0

    @lazy
    def negated(self) -> Bools:
        """(n_words,): what a cue such as `no` denies."""
        from .negation import find_negated  # it reads this module's constants

        return find_negated(self)

    @lazy
    def searched(self) -> Searched:
        """Each word's stem, less stop words. A word such as `500mg` gives several."""
        lexicon = self.lexicon
        several = lexicon.token_ptr.values, lexicon.tokens.values
        return Searched(*_tokens(self.form, self.stop, lexicon.form_stem.values, *several))

    @lazy
    def token_ptr(self) -> Ints:
        """The records' boundaries in `searched`."""
        return self.searched.word.searchsorted(self.doc_ptr.astype(np.int32))

    def stretches(self, first: Ints, last: Ints) -> list[str]:
        """Return the stored text from each of some words to another of its segment."""
        segments = (self.segment_ptr.searchsorted(first, "right") - 1).tolist()
        edges = self.start.take(first).tolist(), self.end.take(last).tolist()
        texts = self.segment_texts
        return [texts[segment][a:b] for segment, a, b in zip(segments, *edges, strict=True)]

    def as_read(self, stretch: str) -> str:
        """Return one of the `stretches` as a reader sees it."""
        return as_read(stretch) if self.lexicon.version > 1 else stretch

    def wordings(self, first: Ints, last: Ints) -> list[str]:
        """Return the `stretches` as a reader sees them, each on one line."""
        return [" ".join(self.as_read(it).split()) for it in self.stretches(first, last)]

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
            self.marks[words],
            self.shape[words],
            segment_ptr,
            doc_segments,
            [self.segment_texts[i] for i in chosen],
            [self.segment_fields[i] for i in chosen],
        )

    def sentence_strings(self, prefix: str = "") -> list[list[str]]:
        """Return each record's sentences as their stems, marked by `prefix`, less stop words."""
        return self.by_sentence(self.searched.stem, self.lexicon.stem_letters(), prefix)

    def by_sentence(
        self, ids: Ints, names: Letters, prefix: str = "", ends: Ints | None = None
    ) -> list[list[str]]:
        """Write each token of `searched` as the one of `names` that `ids` gives it.

        ends: (n_docs,), the token before which each record stops, if not after its last.
        """
        word, bounds = self.searched.word, self.token_ptr
        spans = bounds[:-1], bounds[1:] if ends is None else ends
        codes, ptr = _lines(ids, word, self.gap, *spans, *names, code_points(prefix))
        lines = str(codes.data, "utf-32-le", "surrogatepass").split("\n")[1:]
        return [lines[a:b] for a, b in pairwise(ptr.tolist())]


@kernel
def _tokens(
    form: Ints, stop: Bools, form_stem: Ints, token_ptr: Ints, tokens: Ints
) -> tuple[Ints, Ints]:
    """Return the arrays of `Searched`. A form whose run of `tokens` is empty gives its own stem."""
    size = 0
    for i in range(len(form)):
        size += max(int(token_ptr[form[i] + 1] - token_ptr[form[i]]), 1)
    word, stem = np.empty(size, np.int32), np.empty(size, np.int32)
    at = 0
    for i in range(len(form)):
        first, last = token_ptr[form[i]], token_ptr[form[i] + 1]
        if first == last:
            word[at], stem[at] = i, form_stem[form[i]]
            at += int(not stop[i])
        elif not stop[i]:
            for token in range(first, last):
                word[at], stem[at] = i, tokens[token]
                at += 1
    return word[:at], stem[:at]


@kernel
def _lines(
    ids: Ints,
    word: Ints,
    gap: Ints,
    starts: Ints,
    ends: Ints,
    letters: Ints,
    letter_ptr: Ints,
    prefix: Ints,
) -> tuple[Ints, Ints]:
    """Write each sentence after a line feed. Return the text, and the records' runs of lines.

    ids, word: (n_tokens,) each token's run of `letters`, and its word. gap: (n_words,).
    starts, ends: (n_docs,), the tokens to write of each record.
    """
    size = len(ids) * (1 + len(prefix))
    for i in range(len(ids)):
        size += int(letter_ptr[ids[i] + 1] - letter_ptr[ids[i]])
    codes, ptr = np.empty(size, np.int32), np.zeros(len(starts) + 1, np.int64)
    at = lines = 0
    for doc in range(len(starts)):
        for i in range(starts[doc], ends[doc]):
            prefetch(letters, letter_ptr[upcoming(ids, i)])
            opens = i == starts[doc]
            for passed in range(word[max(i - 1, starts[doc])] + 1, word[i] + 1):
                opens |= gap[passed] >= SENTENCE
            codes[at] = _LINE_FEED if opens else _BLANK
            at, lines = at + 1, lines + int(opens)
            for j in range(len(prefix)):
                codes[at] = prefix[j]
                at += 1
            for j in range(letter_ptr[ids[i]], letter_ptr[ids[i] + 1]):
                codes[at] = letters[j]
                at += 1
        ptr[doc + 1] = lines
    return codes[:at], ptr

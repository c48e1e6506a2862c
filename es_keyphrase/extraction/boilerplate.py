"""Text that records repeat without being about it: footers, signatures, a form's headings.

A model keeps only keys of such sentences and headings, never their words.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..core.hashing import SEED, SortedKeys, mix
from ..core.kernel import kernel
from ..core.sparse import Bools, Ints, gather, marked_in_runs
from ..text.corpus import PUNCTUATION, SENTENCE, Corpus
from ..text.marks import AFTER_COLON, AFTER_COMMA, AFTER_LINE, AFTER_POINT, AFTER_SEMICOLON
from ..text.words import CAPITAL, HAS_DIGIT, HAS_LOWER, HAS_UPPER
from .counts import spanned, stored_array

_HEADING_WORDS = 6
_NAME_WORDS = 3
_NONE = np.empty(0, np.int64)


class Runs(NamedTuple):
    """Stretches of a corpus, in the order of the text. Each array is (n_runs,)."""

    start: Ints  # the first word
    end: Ints  # one past the last
    key: Ints  # the same for the same stems, whatever numbers stand among them

    def only(self, kept: Any) -> "Runs":
        return Runs(self.start[kept], self.end[kept], self.key[kept])

    def among(self, keys: SortedKeys) -> "Runs":
        return self.only(keys.find(self.key) >= 0)

    def words(self) -> Ints:
        return spanned(self.start, self.end)[1]


class Boilerplate:
    """The keys, in rising order, of a collection's stock sentences and of its headings."""

    def __init__(self, sentences: Ints = _NONE, headings: Ints = _NONE) -> None:
        self._sentences, self._headings = SortedKeys(sentences), SortedKeys(headings)

    def __len__(self) -> int:
        return len(self._sentences) + len(self._headings)

    def mask(self, corpus: Corpus) -> Bools:
        """Tell which words are boilerplate: (n_words,). A text that holds nothing else has none."""
        masked = np.zeros(len(corpus.form), np.bool_)
        # Most single texts hold none of the keys, and each step on no runs would still cost time.
        if len(self._sentences) and len((runs := sentences_of(corpus).among(self._sentences)).key):
            masked[runs.words()] = True
        if len(self._headings):
            clauses = short_clauses(corpus)
            if len((runs := clauses.among(self._headings)).key):
                introduces, stands_out = heading_styles(corpus, runs)
                masked[runs.only(introduces | stands_out).words()] = True
                masked[_signatures(corpus, clauses, runs.end[introduces]).words()] = True
        if masked.any():
            ptr = corpus.segment_ptr
            whole = np.flatnonzero(marked_in_runs(~masked, ptr) == 0)
            masked[gather(ptr, whole)[1]] = False
        return masked

    def to_arrays(self) -> dict[str, Any]:
        return {"sentences": self._sentences.keys, "headings": self._headings.keys}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Boilerplate":
        names = "sentences", "headings"
        return cls(*(np.unique(stored_array(arrays, name, np.int64, (-1,))) for name in names))


def sentences_of(corpus: Corpus) -> Runs:
    return Runs(*_runs(corpus.hash, corpus.shape, corpus.gap, SENTENCE, len(corpus.gap)))


def short_clauses(corpus: Corpus) -> Runs:
    """Return the stretches between punctuation that are short enough for headings."""
    return Runs(*_runs(corpus.hash, corpus.shape, corpus.gap, PUNCTUATION, _HEADING_WORDS))


def heading_styles(corpus: Corpus, clauses: Runs) -> tuple[Bools, Bools]:
    """Tell which clauses introduce what follows, and which stand out by themselves.

    A colon introduces, and so does the comma of `Dear Sir,` and `Kind regards,`. A clause stands
    out if it is in capitals, or fills a line with no punctuation.
    """
    start, end = clauses.start, clauses.end
    follows = end < len(corpus.gap)
    marks = corpus.marks.take(end, mode="clip") * follows
    opens = corpus.gap[start] >= SENTENCE
    closes = corpus.gap.take(end, mode="clip") >= SENTENCE
    shouts = is_in_capitals(corpus, clauses)
    colon = marks & (AFTER_COLON | AFTER_POINT) == AFTER_COLON
    # In the middle of a sentence, `LVEF = 40` and `HR: 1.2` give a value.
    colon &= opens | shouts | (corpus.shape.take(end, mode="clip") & HAS_DIGIT == 0)
    greeting = opens & (marks == AFTER_COMMA | AFTER_LINE)
    bare = (marks & (AFTER_POINT | AFTER_COMMA | AFTER_SEMICOLON) == 0) & opens & closes & follows
    return colon | greeting, bare | shouts


def _signatures(corpus: Corpus, clauses: Runs, heading_ends: Ints) -> Runs:
    """Return the names that fill the line under a closing such as `Kind regards,`."""
    below = heading_ends[corpus.marks[heading_ends] == AFTER_COMMA | AFTER_LINE]
    names = clauses.only(np.isin(clauses.start, below))
    capitals = corpus.shape[names.start] & corpus.shape[names.end - 1] & CAPITAL > 0
    ends_text = np.isin(names.end, corpus.segment_ptr)
    ends_line = corpus.marks.take(names.end, mode="clip") == AFTER_LINE
    return names.only(capitals & (ends_text | ends_line) & (names.end - names.start <= _NAME_WORDS))


def is_in_capitals(corpus: Corpus, clauses: Runs) -> Bools:
    """Tell which clauses have several words, and start and end with words in capitals."""
    first, last = corpus.shape[clauses.start], corpus.shape[clauses.end - 1]
    capitals: Bools = (first | last) & HAS_LOWER == 0
    return capitals & (first & last & HAS_UPPER > 0) & (clauses.end - clauses.start > 1)


@kernel
def _runs(stems: Ints, shape: Ints, gap: Ints, parted_by: int, longest: int) -> tuple[Ints, ...]:
    """Cut words at each gap of `parted_by` or more; return the `Runs` of up to `longest` words.

    stems (their hashes), shape, gap: (n_words,).
    """
    most = int((gap >= parted_by).sum())
    starts, ends, keys = (
        np.empty(most, np.int32),
        np.empty(most, np.int32),
        np.empty(most, np.int64),
    )
    count = start = 0
    key = SEED
    for i in range(len(stems)):
        key = mix(key, np.int64(1) if shape[i] == HAS_DIGIT else stems[i])
        if i + 1 == len(stems) or gap[i + 1] >= parted_by:
            if i - start < longest:
                starts[count], ends[count], keys[count] = start, i + 1, key
                count += 1
            start, key = i + 1, SEED
    return starts[:count], ends[:count], keys[:count]

"""Whether a text is on the collection's subject at all.

Any text has a likeliest label, and an invoice has no diagnosis. It is told by its words: too many
of them are rare or unknown here, compared with the collection's own records. A word counts most
where a record repeats it: records repeat the words of their subject, and seldom passing ones.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..core.hashing import SortedKeys
from ..core.kernel import kernel
from ..core.sparse import Bools, Floats, Ints, columns, owners
from ..mining.matching import tally
from ..mining.weighting import Labelled
from ..text.corpus import Corpus

_READ = 250  # words from the start of a text
_FAMILIAR = (30, 1 / 50)  # records that make a word wholly familiar: the fewest, and their share
_FIRST_USE = 0.1  # the least that a word's first use in a record counts for, beside a repetition
_NAMED = 2  # records that a word of a label's name counts as
_REFUSED = 0.0015  # of the collection's own records
_LEAST_TOLERANCE = 0.12
# A few words say little, so the square of the tolerance grows by about this over their number.
_BREVITY = 0.4
_FEW_RECORDS = 3.0  # the same, over the number of records that the tolerance was taken from


class Subject(NamedTuple):
    words: SortedKeys  # stems
    familiarity: Floats  # (n_words,) float32; the mean over a usual record's words is 1
    tolerance: float  # how far below 1 a long text's mean may be

    @classmethod
    def learn(cls, corpus: Corpus, known: Labelled, names: Corpus) -> "Subject":
        content = np.flatnonzero(~corpus.stop)
        ptr: Ints = content.searchsorted(corpus.doc_ptr)
        held = tally(corpus.stem[content], np.ones(len(content), np.float32), ptr)
        real = known.weights > 0
        enough = max(_FAMILIAR[0], _FAMILIAR[1] * real.sum())
        # The words of a small class are on the subject too, however few records they are in.
        amounts = np.ones(len(corpus))
        single = np.flatnonzero(real & (np.diff(known.labels.ptr) == 1))
        sizes = np.bincount(known.labels.ids)[known.labels.ids[known.labels.ptr[single]]]
        amounts[single] = np.maximum(enough / (2 * np.maximum(sizes, 2)), 1)

        held = held._replace(values=_uses(held.values) * amounts[owners(held.ptr)])
        stems = np.bincount(held.ids, held.values)
        used, named = np.flatnonzero(stems), np.unique(names.hash[~names.stop])
        keys = np.append(corpus.lexicon.stem_hash.values[used], named)
        keys, place = np.unique(keys, return_inverse=True)
        records = np.bincount(place, np.append(stems[used], np.full(len(named), _NAMED)))
        words = SortedKeys(keys)

        # Each record is judged as a new one would be: without its own count.
        ids, ptr = _first_words(corpus, words)
        # Both list a record's stems as they first occur, so its first words head its row.
        own = held.values[np.arange(ptr[-1]) + (held.ptr - ptr)[owners(ptr)]]
        others = np.log1p(np.clip(records[ids] - own, 0, enough))
        judged = real & (np.diff(ptr) > 0)
        means, lengths = _means(others, ptr)[judged], np.diff(ptr)[judged]
        usual = float(np.median(means)) if len(means) else 0.0
        if not usual:  # the records share nothing, so no text is stranger than they are
            return cls(words, np.zeros(len(keys), np.float32), 1.0)
        squares = np.maximum(1 - means / usual, 0) ** 2 - _allowance(lengths)
        square = max(np.quantile(squares, 1 - _REFUSED), _LEAST_TOLERANCE**2)
        familiarity = (np.log1p(np.minimum(records, enough)) / usual).astype(np.float32)
        return cls(words, familiarity, float(np.sqrt(square + _FEW_RECORDS / len(means))))

    def covers(self, corpus: Corpus) -> Bools:
        """Tell for each record whether it is on the subject."""
        ids, ptr = _first_words(corpus, self.words)
        values = np.zeros(len(ids), np.float32)
        values[ids >= 0] = self.familiarity[ids[ids >= 0]]
        tolerance = np.sqrt(self.tolerance**2 + _allowance(np.diff(ptr)))
        related: Bools = _means(values, ptr) >= 1 - tolerance
        return related

    def to_arrays(self) -> dict[str, Any]:
        tolerance = np.array([self.tolerance])
        return {"words": self.words.keys, "familiarity": self.familiarity, "tolerance": tolerance}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Subject":
        words, values, (tolerance,) = columns(arrays, words="i8", familiarity="f4", tolerance="f8")
        if len(words) != len(values) or not 0 <= tolerance < 1e6:
            raise ValueError("the subject's words do not fit their values")
        return cls(SortedKeys(words), values, float(tolerance))


def _uses(counts: Floats) -> Floats:
    """Weigh how often each record holds each of its stems, so that the mean is 1.

    Short records repeat little, and there a first use counts nearly as much as a repetition.
    """
    repeats = float(counts.mean()) - 1 if len(counts) else 0.0
    first = max(1 - 2 * repeats, _FIRST_USE)
    return (counts - 1 + first) / (repeats + first)


def _allowance(lengths: Ints) -> Floats:
    allowed: Floats = _BREVITY / np.maximum(lengths - 1, 0.5)
    return allowed


def _first_words(corpus: Corpus, words: SortedKeys) -> tuple[Ints, Ints]:
    """Return the ids, or -1, of the distinct stems that open each record, and their boundaries."""
    stems, ptr = _opening(corpus.form, corpus.stop, corpus.doc_ptr, corpus.lexicon.form_stem.values)
    distinct = tally(stems, np.ones(len(stems), np.float32), ptr)
    return words.find(corpus.lexicon.stem_hash.values.take(distinct.ids)), distinct.ptr


@kernel
def _opening(form: Ints, stop: Bools, doc_ptr: Ints, form_stem: Ints) -> tuple[Ints, Ints]:
    """Return the stems of each record's first words, less stop words, and their boundaries.

    The arrays are those of Corpus and of its Lexicon.
    """
    stems, ptr = np.empty(len(form), np.int32), np.zeros(len(doc_ptr), np.int64)
    count = 0
    for doc in range(len(doc_ptr) - 1):
        for word in range(doc_ptr[doc], min(doc_ptr[doc + 1], doc_ptr[doc] + _READ)):
            stems[count] = form_stem[form[word]]
            count += int(not stop[word])
        ptr[doc + 1] = count
    return stems[:count], ptr


@kernel
def _means(values: Floats, ptr: Ints) -> Floats:
    """Return the mean of each run of `ptr`, and 0 for an empty one."""
    means = np.zeros(len(ptr) - 1, np.float64)
    for run in range(len(means)):
        for i in range(ptr[run], ptr[run + 1]):
            means[run] += values[i]
        means[run] /= max(ptr[run + 1] - ptr[run], 1)
    return means

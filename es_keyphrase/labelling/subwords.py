"""Runs of four letters, through which the linear model reads words that it has never seen."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..core.hashing import SEED, Interner, Letters, SortedKeys, mix
from ..core.kernel import kernel, prefetch, run_of, unsigned, upcoming
from ..core.sparse import Floats, Ints, Sparse, columns, pointers
from ..mining.authority import Found
from ..mining.matching import tally
from ..mining.weighting import Labelled, idf_and_q, unit_vectors
from ..text.corpus import Corpus
from ..text.per_form import PerForm

_RUN = 4
_SHARE = 0.4  # of the squared length of a vector of phrases and runs
_WORD_START, _WORD_END = map(ord, "<>")
_TERMS = 100  # read from the start of each record
_LETTERS = 24  # read from each word


class Subwords:
    """Threads may share one; it remembers the runs of each form."""

    def __init__(self, table: SortedKeys, weight: Floats) -> None:
        self.table, self.weight = table, weight

        def runs_of(corpus: Corpus, forms: slice) -> tuple[Ints]:
            new = np.arange(forms.start, forms.stop, dtype=np.int32)
            keys, ptr = _keys(new, *corpus.lexicon.word_letters())
            return (_in_rows(table.find(keys), ptr),)

        self._runs = PerForm(runs_of)

    def vectors(self, corpus: Corpus, found: Found) -> Sparse:
        return unit_vectors(self.counts(corpus, found), self.weight)

    def counts(self, corpus: Corpus, found: Found) -> Sparse:
        return _counts(_first_words(corpus, found), *self._runs(corpus))

    def to_arrays(self) -> dict[str, Any]:
        return {"subword_keys": self.table.keys, "subword_weight": self.weight}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Subwords":
        keys, weight = columns(arrays, subword_keys="i8", subword_weight="f4")
        if len(weight) != len(keys):
            raise ValueError("the sub-words do not fit their weights")
        return cls(SortedKeys(keys), weight)


NONE = Subwords(SortedKeys(np.empty(0, np.int64)), np.empty(0, np.float32))


def learn_subwords(corpus: Corpus, found: Found, known: Labelled) -> tuple[Subwords, Sparse]:
    """Return the runs that two records or more hold, and the records' vectors over them."""
    words = _first_words(corpus, found)
    used = np.bincount(words.ids) > 0
    keys, ptr = _keys(np.flatnonzero(used).astype(np.int32), *corpus.lexicon.word_letters())
    distinct = keys[Interner(len(keys) // 4).add(keys)[1]]
    table = SortedKeys(np.sort(distinct))
    counts = _counts(words.only(used), _in_rows(table.find(keys), ptr))
    idf, q = idf_and_q(counts, len(table), known)
    kept = np.bincount(counts.ids, minlength=len(table)) >= 2
    weight = (idf * np.sqrt(q) * kept).astype(np.float32)
    vectors = unit_vectors(counts, weight)
    renumbered = pointers(kept)[:-1].astype(np.int32).take(vectors.ids)
    return Subwords(SortedKeys(table.keys[kept]), weight[kept]), vectors._replace(ids=renumbered)


def _first_words(corpus: Corpus, found: Found) -> Sparse:
    """Return each record's distinct first forms, (n_docs, n_forms), by their prominence."""
    stream = found.stream
    return tally(*_opening(stream.first, stream.doc_ptr, corpus.form, found.prominence))


@kernel
def _opening(word: Ints, doc_ptr: Ints, form: Ints, amounts: Floats) -> tuple[Ints, Floats, Ints]:
    """Return the forms and amounts of each record's first terms, and their boundaries.

    word, amounts: (n_terms,), in the runs of `doc_ptr`. form: (n_words,).
    """
    forms, kept = np.empty(len(word), np.int32), np.empty(len(word), np.float32)
    ptr = np.zeros(len(doc_ptr), np.int64)
    count = 0
    for doc in range(len(doc_ptr) - 1):
        for term in range(doc_ptr[doc], min(doc_ptr[doc + 1], doc_ptr[doc] + _TERMS)):
            forms[count], kept[count] = form[word[term]], amounts[term]
            count += 1
        ptr[doc + 1] = count
    return forms[:count], kept[:count], ptr


def run_keys(words: Sequence[str]) -> tuple[Ints, Ints]:
    """Return the keys of the words' runs of letters, and each word's boundaries among them."""
    return _keys(np.arange(len(words), dtype=np.int32), *Letters.of(words))


@kernel
def _keys(words: Ints, codes: Ints, word_ptr: Ints) -> tuple[Ints, Ints]:
    """Hash every run of some words, each written as <word>. codes, word_ptr: their `Letters`."""
    keys = np.empty((word_ptr[words + 1] - word_ptr[words]).sum(), np.int64)
    ptr = np.zeros(len(words) + 1, np.int64)
    letters = np.full(_LETTERS + 2, _WORD_START, np.int32)
    count = 0
    for place, word in enumerate(words):
        length = min(int(word_ptr[word + 1] - word_ptr[word]), _LETTERS)
        for i in range(length):
            letters[i + 1] = codes[word_ptr[word] + i]
        letters[length + 1] = _WORD_END
        for start in range(length + 3 - _RUN):
            key = SEED
            for i in range(start, start + _RUN):
                key = mix(key, letters[i])
            keys[count] = key
            count += 1
        ptr[place + 1] = count
    return keys[:count], ptr


@kernel
def _in_rows(runs: Ints, ptr: Ints) -> Ints:
    """Give each word, a run of `ptr`, a row: the number of its known runs, then their ids."""
    rows = np.zeros((len(ptr) - 1, _LETTERS), np.int32)
    for word in range(len(rows)):
        for run in runs[ptr[word] : ptr[word + 1]]:
            if run >= 0:
                rows[word, 0] += 1
                rows[word, rows[word, 0]] = run
    return rows


def _counts(words: Sparse, runs: Ints) -> Sparse:
    return tally(*_expand(words.ids, words.values, words.ptr, runs))


@kernel
def _expand(words: Ints, amounts: Floats, ptr: Ints, runs: Ints) -> tuple[Ints, Floats, Ints]:
    """Replace each word of the sparse rows `words`, `amounts` and `ptr` by its row of `runs`."""
    total = 0
    for i in range(len(words)):
        prefetch(runs, upcoming(words, i))
        total += runs[words[i], 0]
    ids, values = np.empty(total, np.int32), np.empty(total, np.float32)
    new_ptr = np.zeros(len(ptr), np.int64)
    count = 0
    for doc in range(len(ptr) - 1):
        for i in range(ptr[doc], ptr[doc + 1]):
            for j in range(1, runs[words[i], 0] + 1):
                ids[count], values[count] = runs[words[i], j], amounts[i]
                count += 1
        new_ptr[doc + 1] = count
    return ids, values, new_ptr


def beside(phrases: Sparse, runs: Sparse, offset: int) -> Sparse:
    """Join each record's two unit vectors into one, in which the runs' ids start at `offset`."""
    ptr = phrases.ptr + runs.ptr
    ids, values = np.empty(ptr[-1], np.int32), np.empty(ptr[-1], np.float32)
    for part, starts, shift, share in (
        (phrases, ptr[:-1], 0, 1 - _SHARE),
        (runs, phrases.ptr[1:] + runs.ptr[:-1], offset, _SHARE),
    ):
        _place(part.ids, part.values, part.ptr, starts, shift, math.sqrt(share), ids, values)
    return Sparse(ptr, ids, values)


@kernel
def _place(
    ids: Ints,
    values: Floats,
    ptr: Ints,
    starts: Ints,
    offset: int,
    factor: float,
    to_ids: Ints,
    to_values: Floats,
) -> None:
    """Copy each sparse row to its place in `starts`, with its ids shifted and its values scaled."""
    for doc in range(len(starts)):
        shift = int(starts[doc] - ptr[doc])
        for i in run_of(ptr, doc):
            at = unsigned(i + shift)
            to_ids[at], to_values[at] = ids[i] + offset, float(values[i]) * factor

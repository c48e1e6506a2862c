"""Runs of four letters, through which the linear model reads words that it has never seen."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..core.hashing import SEED, Interner, SortedKeys, mix
from ..core.kernel import kernel
from ..core.sparse import Floats, Ints, Sparse, columns, pointers
from ..mining.authority import Found
from ..mining.matching import tally
from ..mining.weighting import Labelled, idf_and_q, unit_vectors
from ..text.corpus import Corpus
from ..text.lexicon import Letters

_RUN = 4
_SHARE = 0.4  # of the squared length of a vector of phrases and runs
_WORD_START, _WORD_END = map(ord, "<>")
_TERMS = 100  # read from the start of each record
_LETTERS = 24  # read from each word


class Subwords(NamedTuple):
    table: SortedKeys
    weight: Floats

    def vectors(self, corpus: Corpus, found: Found) -> Sparse:
        return unit_vectors(self.counts(corpus, found), self.weight)

    def counts(self, corpus: Corpus, found: Found) -> Sparse:
        words, keys, ptr = _runs(corpus, found)
        return _counts(words, ptr, self.table.find(keys))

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
    words, keys, ptr = _runs(corpus, found)
    distinct = keys[Interner(len(keys) // 4).add(keys)[1]]
    table = SortedKeys(np.sort(distinct))
    counts = _counts(words, ptr, table.find(keys))
    idf, q = idf_and_q(counts, len(table), known)
    kept = np.bincount(counts.ids, minlength=len(table)) >= 2
    weight = (idf * np.sqrt(q) * kept).astype(np.float32)
    vectors = unit_vectors(counts, weight)
    renumbered = pointers(kept)[:-1].astype(np.int32).take(vectors.ids)
    return Subwords(SortedKeys(table.keys[kept]), weight[kept]), vectors._replace(ids=renumbered)


def _runs(corpus: Corpus, found: Found) -> tuple[Sparse, Ints, Ints]:
    """Return each record's distinct first words, and the keys of each such word's runs."""
    doc_ptr = found.stream.doc_ptr
    lengths = np.minimum(doc_ptr[1:] - doc_ptr[:-1], _TERMS)
    ptr = pointers(lengths)
    terms = np.arange(ptr[-1]) + (doc_ptr[:-1] - ptr[:-1]).repeat(lengths)
    forms = corpus.form.take(found.stream.first.take(terms))
    ids, fresh = Interner(min(len(forms), 50_000)).add(mix(SEED, forms))
    letters = corpus.lexicon.word_letters
    keys, key_ptr = _keys(forms[fresh], letters.codes.values, letters.ptr.values)
    return tally(ids, found.prominence.take(terms), ptr), keys, key_ptr


def run_keys(words: list[str]) -> tuple[Ints, Ints]:
    """Return the keys of the words' runs of letters, and each word's boundaries among them."""
    letters = Letters()
    letters.extend(words)
    return _keys(np.arange(len(words), dtype=np.int32), letters.codes.values, letters.ptr.values)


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


def _counts(words: Sparse, run_ptr: Ints, runs: Ints) -> Sparse:
    return tally(*_expand(words.ids, words.values, words.ptr, run_ptr, runs))


@kernel
def _expand(
    words: Ints, amounts: Floats, ptr: Ints, run_ptr: Ints, runs: Ints
) -> tuple[Ints, Floats, Ints]:
    """Replace each word of the sparse rows `words`, `amounts` and `ptr` by its runs.

    run_ptr, runs: the ids of each word's runs, -1 for an unknown one.
    """
    total = 0
    for word in words:
        total += run_ptr[word + 1] - run_ptr[word]
    ids, values = np.empty(total, np.int32), np.empty(total, np.float32)
    new_ptr = np.zeros(len(ptr), np.int64)
    count = 0
    for doc in range(len(ptr) - 1):
        for i in range(ptr[doc], ptr[doc + 1]):
            for j in range(run_ptr[words[i]], run_ptr[words[i] + 1]):
                ids[count], values[count] = runs[j], amounts[i]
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
        shift = starts[doc] - ptr[doc]
        for i in range(ptr[doc], ptr[doc + 1]):
            to_ids[i + shift], to_values[i + shift] = ids[i] + offset, float(values[i]) * factor

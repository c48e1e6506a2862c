"""Stretches of text that could be keywords, gathered by record into candidates."""

from typing import NamedTuple

import numpy as np

from ..core.hashing import SEED, mix
from ..core.kernel import kernel
from ..core.sparse import Ints, owners
from ..text.corpus import JOINED, SPACE, Corpus
from ..text.words import SINGLE
from .boundaries import BREAK, LINK, NUMBER, Words

WORDS = 4  # in a keyword, where a hyphenated word counts as one
_PARTS = 8  # the same, counting each part of a hyphenated word


class Candidates(NamedTuple):
    """Occurrences in the order of the text, and the candidates that they are occurrences of."""

    start: Ints  # (n_occurrences,) int32: the first word
    end: Ints  # (n_occurrences,) int32: one past the last word
    owner: Ints  # (n_occurrences,) int32: the candidate
    following: Ints  # (n_occurrences,) int32: the candidate's next occurrence, or -1
    first: Ints  # (n_candidates,) int32: the first occurrence
    count: Ints  # type: ignore[assignment]  # (n_candidates,) int32
    key: Ints  # (n_candidates,) int64: the same for the same stems in any record
    ptr: Ints  # (n_docs + 1,) int64, boundaries counted in candidates

    @property
    def doc(self) -> Ints:
        return owners(self.ptr)


def stretches(words: Words) -> Candidates:
    """Find the runs of up to four words that start and end with no stop word."""
    corpus = words.corpus
    return gathered(corpus, *_stretches(corpus.hash, words.kind, words.gap, corpus.shape))


def gathered(
    corpus: Corpus, start: Ints, end: Ints, key: Ints, group: Ints | None = None
) -> Candidates:
    """Make one candidate of a record's occurrences that share a `group`, by default their key."""
    start, end = start.astype(np.int32, copy=False), end.astype(np.int32, copy=False)
    bounds = start.searchsorted(corpus.doc_ptr.astype(np.int32))
    owner, following, first, count, ptr = _gather(key if group is None else group, bounds)
    return Candidates(start, end, owner, following, first, count, key.take(first), ptr)


def whole_keys(words: Words) -> Ints:
    """Return the key that each record would have as one candidate."""
    return _whole_keys(words.corpus.hash, words.kind, words.corpus.doc_ptr)


@kernel
def _whole_keys(stems: Ints, kind: Ints, doc_ptr: Ints) -> Ints:
    """Mix each record's stems, less links. `stems` (their hashes) and `kind` are (n_words,)."""
    keys = np.full(len(doc_ptr) - 1, SEED, np.int64)
    for doc in range(len(keys)):
        for i in range(doc_ptr[doc], doc_ptr[doc + 1]):
            if kind[i] != LINK:
                keys[doc] = mix(keys[doc], stems[i])
    return keys


@kernel
def _stretches(stems: Ints, kind: Ints, gap: Ints, shape: Ints) -> tuple[Ints, Ints, Ints]:
    """Return each stretch's first word, end and key, given (n_words,) arrays of `Words`.

    A key leaves links out, since they inflect: `analyse de texte`, `analyse des textes`.
    """
    size = len(stems)
    starts = np.empty(WORDS * size, np.int32)
    ends = np.empty(WORDS * size, np.int32)
    keys = np.empty(WORDS * size, np.int64)
    count = 0
    for start in range(size):
        if kind[start] >= NUMBER or gap[start] == JOINED:
            continue
        key, length = SEED, 0
        for i in range(start, min(start + _PARTS, size)):
            after = gap[i + 1] if i + 1 < size else SPACE
            if kind[i] == BREAK:
                break
            if kind[i] != LINK:
                key = mix(key, stems[i])
                if after != JOINED and (i > start or not shape[i] & SINGLE):
                    starts[count], ends[count], keys[count] = start, i + 1, key
                    count += 1
            length += after != JOINED
            if after > SPACE or length == WORDS:
                break
    return starts[:count], ends[:count], keys[:count]


@kernel
def _gather(keys: Ints, bounds: Ints) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    """Return the `owner`, `following`, `first`, `count` and `ptr` of `Candidates`.

    keys: (n_occurrences,), in the order of the text. bounds: (n_docs + 1,), counted in occurrences.
    """
    owner = np.empty(len(keys), np.int32)
    following = np.full(len(keys), -1, np.int32)
    first = np.empty(len(keys), np.int32)
    count = np.zeros(len(keys), np.int32)
    ptr = np.zeros(len(bounds), np.int64)
    # Each slot holds a key's latest occurrence; one from an earlier record leaves it free.
    slots = np.full(1024, -1, np.int32)
    total = 0
    for doc in range(len(bounds) - 1):
        left, right = int(bounds[doc]), int(bounds[doc + 1])
        size = 1024
        while size < 2 * (right - left):
            size *= 2
        if size > len(slots):
            slots = np.full(size, -1, np.int32)
        for i in range(left, right):
            at = int(keys[i]) & (size - 1)
            while slots[at] >= left and keys[slots[at]] != keys[i]:
                at = (at + 1) & (size - 1)
            if slots[at] < left:
                owner[i], first[total] = total, i
                total += 1
            else:
                owner[i], following[slots[at]] = owner[slots[at]], i
            slots[at] = i
            count[owner[i]] += 1
        ptr[doc + 1] = total
    return owner, following, first[:total], count[:total], ptr


def repeats(corpus: Corpus) -> tuple[Ints, Ints]:
    """Return for each word how often its record holds its stem, and where it first does."""
    return _repeats(corpus.stem, corpus.doc_ptr, int(corpus.stem.max(initial=0)) + 1)


@kernel
def _repeats(stem: Ints, doc_ptr: Ints, n_stems: int) -> tuple[Ints, Ints]:
    """stem: (n_words,), each below `n_stems`. Both results are (n_words,) int32."""
    count = np.zeros(len(stem), np.int32)
    first = np.empty(len(stem), np.int32)
    seen = np.zeros(n_stems, np.int32)  # one past the stem's first word in the latest record
    for doc in range(len(doc_ptr) - 1):
        left, right = doc_ptr[doc], doc_ptr[doc + 1]
        for i in range(left, right):
            first[i] = i if seen[stem[i]] <= left else seen[stem[i]] - 1
            seen[stem[i]] = first[i] + 1
            count[first[i]] += 1
        for i in range(left, right):
            count[i] = count[first[i]]
    return count, first

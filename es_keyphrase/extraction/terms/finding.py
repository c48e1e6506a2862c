"""Finding known phrases where they stand unbroken in a text."""

from typing import Any, NamedTuple

import numpy as np

from ...core.hashing import SEED, SortedKeys, mix
from ...core.kernel import inline, kernel
from ...core.sparse import Ints
from ...text.corpus import JOINED, PUNCTUATION, SENTENCE
from ..boundaries import BREAK, LINK, Words

LONGEST = 12  # words in a phrase that can be found, counting links and each part of a compound
_MOST_LINKS = 2  # in a row


class Mentions(NamedTuple):
    """Occurrences by their first word, the shorter first. Each array is (n_mentions,) int32."""

    start: Ints
    end: Ints  # one past the last word
    entry: Ints  # the phrase's number

    def only(self, kept: Any) -> "Mentions":
        return Mentions(self.start[kept], self.end[kept], self.entry[kept])


class Finder:
    """`keys` are those of every phrase and of its beginnings; `entries` has -1 for the latter."""

    def __init__(self, keys: Ints, entries: Ints) -> None:
        self.table, self.entries = SortedKeys(keys), entries

    @classmethod
    def of(cls, whole: Ints, entries: Ints, beginnings: Ints) -> "Finder":
        """Give each whole key its entry. Of two that are equal, the earlier counts."""
        keys, first = np.unique(np.concatenate([whole, beginnings]), return_index=True)
        return cls(keys, np.append(entries, -1).take(first, mode="clip").astype(np.int32))

    def entries_of(self, keys: Ints) -> Ints:
        """Return the entry of each whole key, or -1."""
        ids = self.table.find(keys)
        return np.where(ids >= 0, self.entries.take(ids) if len(self.entries) else -1, -1)

    def find(self, words: Words, starts: Ints | None = None) -> Mentions:
        """Find every mention, or those that begin at one of the rising `starts`."""
        if starts is None:
            starts = np.flatnonzero(words.kind != LINK)
        table = self.table
        text = words.corpus.hash, words.kind, words.gap
        return Mentions(*_find(starts, *text, table.keys, table.buckets, table.shift, self.entries))


def keys_of(words: Words, start: Ints, end: Ints) -> tuple[Ints, Ints]:
    """Return the key of each of some stretches, and the keys of all their beginnings.

    A stretch that could be a keyword gets the key that it has as a candidate.
    """
    return _keys(start, end, words.corpus.hash, words.kind, words.gap)


@inline
def _extended(key: Any, stem: Any, kind: int, gap: int) -> Any:
    """Add a word to a key. The stop word `who` is not `WHO`, and a comma is not a space."""
    return mix(
        key, stem ^ np.int64(int(kind == BREAK) + 2 * int(gap >= PUNCTUATION and key != SEED))
    )


@kernel
def _keys(start: Ints, end: Ints, stems: Ints, kind: Ints, gap: Ints) -> tuple[Ints, Ints]:
    """start, end: (n_stretches,), in words. stems (their hashes), kind, gap: (n_words,)."""
    whole = np.empty(len(start), np.int64)
    beginnings = np.empty((end - start).sum(), np.int64)
    count = 0
    for stretch in range(len(start)):
        key = SEED
        for i in range(start[stretch], end[stretch]):
            if kind[i] != LINK:
                key = beginnings[count] = _extended(key, stems[i], kind[i], gap[i])
                count += 1
        whole[stretch] = key
    return whole, beginnings[:count]


@kernel
def _find(
    starts: Ints,
    stems: Ints,
    kind: Ints,
    gap: Ints,
    keys: Ints,
    buckets: Ints,
    shift: int,
    entries: Ints,
) -> tuple[Ints, Ints, Ints]:
    """Grow a stretch from each of `starts` while it begins some phrase; return the `Mentions`.

    stems (their hashes), kind, gap: (n_words,). keys, buckets, shift: those of a `SortedKeys`.
    entries: (n_keys,).
    """
    size = len(stems)
    found = np.empty((len(starts) + LONGEST, 3), np.int32)
    count = 0
    for start in starts:
        if gap[start] == JOINED or kind[start] == LINK:
            continue
        if count + LONGEST > len(found):
            found = np.concatenate((found, np.empty_like(found)))
        key, links = SEED, 0
        for i in range(start, min(start + LONGEST, size)):
            if i > start and gap[i] >= SENTENCE:
                break
            if kind[i] == LINK:
                links += 1
                if links > _MOST_LINKS or gap[i] >= PUNCTUATION:
                    break
                continue
            key, links = _extended(key, stems[i], kind[i], gap[i]), 0
            at = int(buckets[int(key >> shift) + (len(buckets) >> 1)])
            while at < len(keys) and keys[at] < key:
                at += 1
            if at == len(keys) or keys[at] != key:
                break
            if entries[at] >= 0 and (i + 1 == size or gap[i + 1] != JOINED):
                found[count, 0], found[count, 1], found[count, 2] = start, i + 1, entries[at]
                count += 1
    return found[:count, 0].copy(), found[:count, 1].copy(), found[:count, 2].copy()

"""The stems that tell one record from the others, by which `similar` finds the same story or case.

Labels play no part: what sets a class apart is common to its records, and so tells none of them.
A stored vector only says which stems it holds. Each weighs its idf, which the query supplies, so
a stem costs one short token on disk and one clause in a query.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..core.hashing import Interner, SortedKeys
from ..core.kernel import inline, kernel
from ..core.sparse import Bools, Floats, Ints, Sparse, columns, owners, rank
from ..text.corpus import Corpus
from .matching import tally
from .stream import Stream

# A text keeps its heaviest stems of each kind. Stems of one record have places of their own,
# or the typing errors and serial numbers of a long text would crowd out all that it shares.
_SHARED_STEMS = 32
_RARE_STEMS = 16
_UNSEEN_IDS = 1 << 23  # for stems that came after mining, such as the names in a new story


class Telling(NamedTuple):
    """The stems that some records are told by."""

    stored: Sparse  # (n_docs, n_ids), each stem's idf
    boosts: Sparse  # the same entries, each its idf times its value in the unit query vector
    term_ids: Ints  # (n_terms,), the id of each term of the stream, or -1 if it does not count

    @property
    def norms(self) -> Floats:
        """(n_docs,): the boosts of the shared stems, over a record's norm, give the cosine."""
        return _lengths(self.stored.values, self.stored.ptr)


class Related:
    """How many of the mined records hold each stem."""

    def __init__(self, arrays: Mapping[str, Any]) -> None:
        keys, records, [total] = columns(arrays, keys="i8", records="i4", total="i8")
        if len(keys) != len(records) or not ((records >= 0) & (records <= total)).all():
            raise ValueError("the stems and their counts do not agree")
        self._table = SortedKeys(keys)
        # The last entry serves every unseen stem. It counts as in two records, so that it yields
        # to a stem which some record is known to hold. A blocked stem is in none.
        counts = np.append(records, min(2, total))
        idf = np.log1p((total - counts + 0.5) / (counts + 0.5))
        is_rare = np.append(records == 1, True)
        self._stems = np.where(counts > 0, idf, 0).astype(np.float32), is_rare

    def telling(self, corpus: Corpus, stream: Stream, boilerplate: Bools) -> Telling:
        """Choose each record's stems by idf^1.5 x (1 + ln count). `boilerplate`: (n_words,)."""
        known = self._table.find(stream.term)
        ids = _counted(known, len(self._table), stream.term, stream.first, corpus.stop, boilerplate)
        counts = tally(ids, np.ones(len(ids), np.float32), stream.doc_ptr)
        ptr, chosen, idf, boosts = _chosen(counts.ids, counts.values, counts.ptr, *self._stems)
        return Telling(Sparse(ptr, chosen, idf), Sparse(ptr, chosen, boosts), ids)


@kernel
def _counted(
    known: Ints, n_known: int, term: Ints, word: Ints, stop: Bools, boilerplate: Bools
) -> Ints:
    """Return the `term_ids` of Telling.

    known, term, word: (n_terms,), each one's place in the table or -1, its hash and its first word.
    """
    ids = np.empty(len(known), np.int32)
    for i in range(len(ids)):
        ids[i] = known[i] if known[i] >= 0 else n_known + term[i] % _UNSEEN_IDS
        if stop[word[i]] or boilerplate[word[i]]:
            ids[i] = -1
    return ids


@kernel
def _chosen(
    ids: Ints, counts: Floats, ptr: Ints, idf: Floats, rare: Bools
) -> tuple[Ints, Ints, Floats, Floats]:
    """Return the boundaries, ids, idfs and boosts of the stems that each record keeps.

    ids, counts, ptr: each record's stems. idf, rare: by id, where the last serves all higher ids.
    """
    new_ptr, kept = np.zeros(len(ptr), np.int64), np.empty(len(ids), np.int32)
    idfs, boosts = np.empty(len(ids), np.float32), np.empty(len(ids), np.float32)
    priority = np.zeros((2, len(ids)), np.float32)  # as a shared stem, and as a rare one
    best, is_kept = np.empty(_SHARED_STEMS, np.int64), np.zeros(len(ids), np.bool_)
    end = 0
    for doc in range(len(ptr) - 1):
        for i in range(ptr[doc], ptr[doc + 1]):
            row = min(ids[i], len(idf) - 1)
            own = float(idf[row])
            priority[int(rare[row]), i] = own * math.sqrt(own) * _repeats(counts[i])
        for kind, most in enumerate((_SHARED_STEMS, _RARE_STEMS)):
            for place in best[: rank(priority[kind], ptr[doc], ptr[doc + 1], best, 0, most, 0.0)]:
                is_kept[place] = True
        squares = 0.0
        for i in range(ptr[doc], ptr[doc + 1]):
            if is_kept[i]:
                own = float(idf[min(ids[i], len(idf) - 1)])
                # The root keeps a text's similarity to its own copy within a few hundredths of 1.
                query = own * math.sqrt(_repeats(counts[i]))
                kept[end], idfs[end], boosts[end] = ids[i], own, own * query
                end, squares = end + 1, squares + query * query
        for i in range(new_ptr[doc], end):
            boosts[i] = float(boosts[i]) / math.sqrt(squares)
        new_ptr[doc + 1] = end
    return new_ptr, kept[:end], idfs[:end], boosts[:end]


@inline
def _repeats(count: Any) -> float:
    return 1.0 if count == 1 else 1 + math.log(float(count))


def related_arrays(stream: Stream, n_records: int, blocked: list[Ints]) -> dict[str, Any]:
    """Count stems in the first `n_records` of a stream. `blocked` holds phrases as stem hashes."""
    words = np.array([terms[0] for terms in blocked if len(terms) == 1], np.int64)
    ptr = stream.doc_ptr[: n_records + 1]
    terms = np.append(stream.term[: ptr[-1]], words)
    ids, firsts = Interner().add(terms)
    # Boilerplate counts here: a word of every footer is a poor sign of a story elsewhere too.
    held = tally(ids, np.ones(len(ids), np.float32), ptr)
    records = np.bincount(held.ids, minlength=len(firsts)).astype(np.int32)
    records[ids[ptr[-1] :]] = 0
    order = np.argsort(terms[firsts])
    return {"keys": terms[firsts][order], "records": records[order], "total": np.array([n_records])}


def _lengths(values: Floats, ptr: Ints) -> Floats:
    lengths: Floats = np.sqrt(np.bincount(owners(ptr), np.square(values), len(ptr) - 1))
    return lengths

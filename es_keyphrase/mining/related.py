"""The stems that tell one record from the others, by which `similar` finds the same story or case.

Labels play no part: what sets a class apart is common to its records, and so tells none of them.
A stored vector only says which stems it holds. Each weighs its idf, which the query supplies, so
a stem costs one short token on disk and one clause in a query.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..core.hashing import Interner, SortedKeys
from ..core.sparse import Bools, Floats, Ints, Sparse, best_places, columns, owners, pointers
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
        self._idf: Floats = np.where(counts > 0, idf, 0).astype(np.float32)
        self._rare: Bools = np.append(records == 1, True)

    def telling(self, corpus: Corpus, stream: Stream, boilerplate: Bools) -> Telling:
        """Choose each record's stems by idf^1.5 x (1 + ln count). `boilerplate`: (n_words,)."""
        ids = self._table.find(stream.term)
        ids = np.where(ids >= 0, ids, len(self._table) + stream.term % _UNSEEN_IDS)
        ids[(corpus.stop | boilerplate).take(stream.first)] = -1
        counts = tally(ids, np.ones(len(ids), np.float32), stream.doc_ptr)
        idf = self._idf.take(counts.ids, mode="clip")
        rare = self._rare.take(counts.ids, mode="clip")
        repeats = 1 + np.log(counts.values)
        kept = np.zeros(len(idf), np.bool_)
        for kind, most in ((~rare, _SHARED_STEMS), (rare, _RARE_STEMS)):
            priority = idf**1.5 * repeats * kind
            best = best_places(priority, counts.ptr, most)[1]
            kept[best[priority[best] > 0]] = True
        ptr, chosen, idf = pointers(kept)[counts.ptr], counts.ids[kept], idf[kept]
        # The root keeps a text's similarity to its own copy within a few hundredths of 1.
        query = idf * np.sqrt(repeats[kept])
        boosts = idf * query / _lengths(query, ptr).repeat(np.diff(ptr))
        return Telling(Sparse(ptr, chosen, idf), Sparse(ptr, chosen, boosts), ids)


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

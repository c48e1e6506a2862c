"""What a hit of `similar` has in common with the text that found it."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ...core.rows import PhraseRow
from ...core.sparse import Bools, Ints, Sparse, best_places, marked_in_runs, owners, pointers
from ...extraction.boundaries import Boundaries, say_little
from ...mining.evidence import row_heads, span_rows
from ...model.reading import Reading
from ...text.corpus import Corpus

_STEMS_SHOWN = 12


def resemblances(asked: Reading, held: Reading, sizes: Sequence[int]) -> list[list[PhraseRow]]:
    """Return each hit's shared phrases, those that add most to its score first.

    `held` reads the hits of all the texts in `asked`, of which text i has `sizes[i]`.
    """
    asker = owners(pointers(list(sizes)))
    if asked.related is None or held.related is None:
        return held.evidence(*_shared(asked.queries(), held.vectors(), asker, None))
    present = held.related.stored._replace(values=np.ones(len(held.related.stored.ids)))
    ptr, ids = _shared(asked.related.boosts, present, asker, _STEMS_SHOWN)
    rank = _places(
        _keys(owners(ptr), ids), _keys(owners(held.stream.doc_ptr), held.related.term_ids)
    )
    terms = np.flatnonzero((rank >= 0) & ~held.corpus.address[held.stream.first])
    terms = terms[np.argsort(rank[terms], kind="stable")]
    first, last = _widened(asked, held, asker, held.stream.first[terms], held.stream.last[terms])
    kept = _worth_showing(held.corpus, first, last)
    return _rows(held.corpus, first[kept], last[kept], rank[terms[kept]])


def _worth_showing(corpus: Corpus, first: Ints, last: Ints) -> Bools:
    """Leave out lone words such as `year` and `showed`, unless a hit shares nothing else."""
    telling = (last > first) | ~say_little(Boundaries().words(corpus), first)
    doc = corpus.doc_ptr.searchsorted(first, "right") - 1
    kept: Bools = telling | ~np.isin(doc, doc[telling])
    return kept


def _keys(rows: Ints, ids: Ints) -> Ints:
    """Name a row and an id at once."""
    return rows.astype(np.int64) << 32 | ids


def _places(keys: Ints, wanted: Ints) -> Ints:
    """Return where each wanted key stands in `keys`, or -1."""
    if not len(keys):
        return np.full(len(wanted), -1)
    order = keys.argsort()
    at = order.take(keys.searchsorted(wanted, sorter=order), mode="clip")
    return np.where(keys.take(at) == wanted, at, -1)


def _shared(queries: Sparse, held: Sparse, asker: Ints, most: int | None) -> tuple[Ints, Ints]:
    """Return boundaries and ids of what each hit shares with its query, heaviest first."""
    at = _places(_keys(owners(queries.ptr), queries.ids), _keys(asker[owners(held.ptr)], held.ids))
    parts = held.values * np.append(queries.values, 0).take(at)
    ptr, places = best_places(parts, held.ptr, marked_in_runs(parts > 0, held.ptr).clip(0, most))
    return ptr, held.ids.take(places)


def _widened(
    asked: Reading, held: Reading, asker: Ints, first: Ints, last: Ints
) -> tuple[Ints, Ints]:
    """Widen words of the hits to the terms round them, where the query has all their words."""
    terms, corpus = held.model.terms, held.corpus
    if terms is None:
        return first, last
    left, right, _ = terms.widened(corpus, first, last, held.boilerplate)
    own = asked.corpus.hash ^ owners(asked.corpus.doc_ptr)
    lacking = pointers(~np.isin(corpus.hash ^ asker[owners(corpus.doc_ptr)], own) & ~corpus.stop)
    whole = lacking[right + 1] == lacking[left]
    return np.where(whole, left, first), np.where(whole, right, last)


def _rows(corpus: Corpus, first: Ints, last: Ints, rank: Ints) -> list[list[PhraseRow]]:
    """Show each stem as the longest phrase that it stands in, and that phrase only once.

    The arrays are (n_occurrences,), ordered by `rank`, which numbers the stems of all the hits.
    """
    stems, stop = corpus.stem.tolist(), corpus.stop.tolist()
    docs = (corpus.doc_ptr.searchsorted(first, "right") - 1).tolist()
    spans = list(zip(first.tolist(), last.tolist(), strict=True))
    keys = [tuple(stems[i] for i in range(a, b + 1) if not stop[i]) for a, b in spans]
    shown: dict[tuple[int, tuple[int, ...]], set[tuple[int, int]]] = {}
    for a, b in pairwise([*np.flatnonzero(np.diff(rank, prepend=-1)).tolist(), len(rank)]):
        longest = max(keys[a:b], key=len)
        own = {spans[i] for i in range(a, b) if keys[i] == longest}
        shown.setdefault((docs[a], longest), set()).update(own)
    table = [(n, *span) for n, own in enumerate(shown.values()) for span in sorted(own)]
    number, first, last = np.array(table, np.int64).reshape(-1, 3).T
    heads, named = row_heads(corpus, first, number), list(shown)
    texts = corpus.wordings(first[heads], last[heads])
    owned = [named[n] for n in number[heads].tolist()]
    names = [" ".join(corpus.lexicon.stems[i] for i in key) for _, key in owned]
    rows: list[list[PhraseRow]] = [[] for _ in range(len(corpus))]
    for (doc, _), row in zip(
        owned, span_rows(corpus, first, last, heads, texts, names), strict=True
    ):
        rows[doc].append(row)
    return rows

"""The order in which to label records: where the model is unsure, and many records are alike.

A labelled record explains each record near it, by as much as the two are similar. The next one
chosen is that which explains the most that is still unexplained, counted by the model's
need of each label. So an outlier comes late, and a near-copy of a chosen record later still. A
record with few words counts for less, since its label is learned for few words.
"""

import numpy as np

from ..core.sparse import Floats, Ints, Sparse, owners, pointers
from ..text.corpus import Corpus
from .neighbours import nearest

_NEAR = 20  # records that one record may explain, itself among them
_COMMON_SHARE, _COMMON_LEAST = 0.1, 50  # of the records; a stem in more of them tells none apart
_SHORT_TEXT = 30  # words in the median record
_LONG = 2  # times the usual number of words, past which more are of no advantage
_SLIGHT = 1e-4  # more than a cosine's rounding error, and less than any real need


def stem_vectors(corpus: Corpus) -> Sparse:
    """Return TF-IDF unit vectors, (n_docs, n_stems), which need no labels and no model.

    Short texts share too few stems to be told apart, so there stop words count as stems too, and
    so does each pair of neighbouring words.
    """
    doc, keys, n_docs = owners(corpus.doc_ptr), corpus.stem.astype(np.int64), len(corpus)
    if np.median(np.diff(corpus.doc_ptr)) < _SHORT_TEXT:
        inside = doc[1:] == doc[:-1]
        keys = np.append(keys, ((keys[:-1] + 1) << 32 | keys[1:])[inside])
        doc = np.append(doc, doc[1:][inside])
    else:
        doc, keys = doc[~corpus.stop], keys[~corpus.stop]
    _, stems = np.unique(keys, return_inverse=True)
    width = np.int64(len(stems) + 1)
    pairs, counts = np.unique(doc * width + stems, return_counts=True)
    doc, stem = np.divmod(pairs, width)
    holders = np.bincount(stem)[stem]
    values = (1 + np.log(counts)) * np.log((n_docs + 1) / holders)
    values /= np.sqrt(np.bincount(doc, values**2))[doc]
    # Common stems add little to a cosine, and most of the work of finding it.
    rare = holders <= max(_COMMON_SHARE * n_docs, _COMMON_LEAST)
    ptr = pointers(np.bincount(doc[rare], minlength=n_docs))
    return Sparse(ptr, stem[rare].astype(np.int32), values[rare].astype(np.float32))


def in_teaching_order(vectors: Sparse, need: Floats, size: int) -> Ints:
    """Return the places of the `size` records to label first.

    vectors: (n_pool + n_labelled, n_stems), the records to choose from and then labelled ones.
    need: (n_pool,), from 0 to 1: how much the model lacks each record's label.
    """
    n_pool, n_stems = len(need), int(vectors.ids.max(initial=0)) + 1
    pool, labelled = map(vectors.take, np.split(np.arange(vectors.n_rows), [n_pool]))
    closest, near = nearest(pool, labelled, n_stems, 1), nearest(pool, pool, n_stems, _NEAR)
    explained = np.bincount(owners(closest.ptr), closest.values, n_pool)
    weight, explainer = need + _SLIGHT, owners(near.ptr)
    words = np.diff(pool.ptr) + _SLIGHT
    promise = weight * np.sqrt(np.minimum(words / np.median(words), _LONG))
    by_stem, order = pool.transposed(n_stems), np.empty(min(size, n_pool), np.int64)
    for turn in range(len(order)):
        gains = np.maximum(near.values - explained[near.ids] - _SLIGHT, 0) * weight[near.ids]
        worth = promise * np.bincount(explainer, gains, n_pool)
        worth[order[:turn]] = -1
        order[turn] = best = int(worth.argmax())
        explained = np.maximum(explained, _cosines(*pool.row(best), by_stem, n_pool))
    return order


def _cosines(stems: Ints, values: Floats, by_stem: Sparse, n_docs: int) -> Floats:
    """Return one vector's cosine with each of the records in `by_stem`, (n_stems, n_docs)."""
    holders = by_stem.take(stems)
    products = holders.values * values[owners(holders.ptr)]
    return np.bincount(holders.ids, products, n_docs).astype(np.float32)

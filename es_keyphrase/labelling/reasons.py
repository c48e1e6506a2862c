"""The words of a record that speak for each of its labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.kernel import kernel
from ..core.sparse import Floats, Ints, Sparse, best_places, marked_in_runs, owners
from ..mining.authority import Found

_PHRASES = 12  # of one signal, for one label
_WIDEST = 16  # terms that a match's mask can span


class Reasons(NamedTuple):
    """Stretches of text. Those that overlap add up."""

    label: Ints  # the place of the record's label among all that the batch was given
    first: Ints  # words of the corpus
    last: Ints
    strength: Floats  # about 1 for a stretch that settles the label by itself

    def only(self, kept: Ints) -> "Reasons":
        return Reasons(self.label[kept], self.first[kept], self.last[kept], self.strength[kept])


def together(parts: Sequence[Reasons]) -> Reasons:
    return Reasons(*map(np.concatenate, zip(*parts, strict=True)))


def of_phrases(found: Found, vectors: Sparse, table: Sparse, chosen: Sparse) -> Reasons:
    """Credit the words of the phrases that weigh most for each chosen label.

    vectors: (n_docs, n_phrases). table: (n_phrases, n_classes), each row in the classes' order.
    chosen: (n_docs, n_classes).
    """
    doc = owners(chosen.ptr)
    own = vectors.take(doc)
    weights = _looked_up(own.ids, chosen.ids[owners(own.ptr)], *table)
    return of_strengths(found, own._replace(values=own.values * weights), doc)


def of_strengths(found: Found, strengths: Sparse, doc: Ints) -> Reasons:
    """Share each strong phrase out among its words, wherever it stands.

    strengths: (n_labels, n_phrases). doc: (n_labels,) the record that each label was given.
    """
    most = np.minimum(marked_in_runs(strengths.values > 0, strengths.ptr), _PHRASES)
    ptr, best = best_places(strengths.values, strengths.ptr, most)
    phrase, term, share = _terms_of(*found.matches, strengths.ids[best], ptr, doc)
    strength = strengths.values[best][phrase] / share
    return Reasons(owners(ptr)[phrase], found.stream.first[term], found.stream.last[term], strength)


@kernel
def _terms_of(
    ids: Ints, start: Ints, mask: Ints, doc_ptr: Ints, wanted: Ints, ptr: Ints, doc: Ints
) -> tuple[Ints, Ints, Ints]:
    """Return, for each term of each match, its phrase's place in `wanted`, itself and their number.

    ids to doc_ptr: the `Matches`. wanted, ptr: each label's run of phrase ids. doc: (n_labels,).
    """
    found = np.empty((len(wanted) + _WIDEST, 3), np.int64)
    count = 0
    for label in range(len(doc)):
        for place in range(ptr[label], ptr[label + 1]):
            for i in range(doc_ptr[doc[label]], doc_ptr[doc[label] + 1]):
                if ids[i] != wanted[place]:
                    continue
                if count + _WIDEST > len(found):
                    found = np.concatenate((found, np.empty_like(found)))
                first = count
                for offset in range(_WIDEST):
                    found[count, 0], found[count, 1] = place, start[i] + offset
                    count += int(mask[i]) >> offset & 1
                found[first:count, 2] = count - first
    return found[:count, 0], found[:count, 1], found[:count, 2]


@kernel
def _looked_up(rows: Ints, wanted: Ints, ptr: Ints, columns: Ints, values: Floats) -> Floats:
    """Return the entry, or 0, at each of `rows` and `wanted` in a table of sorted sparse rows."""
    found = np.zeros(len(rows), np.float32)
    for i in range(len(rows)):
        low, high = np.int64(ptr[rows[i]]), np.int64(ptr[rows[i] + 1])
        end = high
        while low < high:
            middle = (low + high) // 2
            if columns[middle] < wanted[i]:
                low = middle + 1
            else:
                high = middle
        if low < end and columns[low] == wanted[i]:
            found[i] = values[low]
    return found

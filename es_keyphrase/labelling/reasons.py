"""The words of a record that speak for each of its labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.kernel import kernel
from ..core.sparse import Floats, Ints, Sparse, best_places, gather, marked_in_runs, owners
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
    label, matches = owners(ptr), found.matches
    keys = owners(matches.doc_ptr).astype(np.int64) << 32 | matches.ids
    wanted = doc[label].astype(np.int64) << 32 | strengths.ids[best]
    places = np.flatnonzero(np.isin(keys, wanted))
    places = places[np.argsort(keys[places], kind="stable")]
    distinct, starts = np.unique(keys[places], return_index=True)
    occurrence_ptr, at = gather(np.append(starts, len(places)), distinct.searchsorted(wanted))
    phrase, places = owners(occurrence_ptr), places[at]
    holds = matches.mask[places, None] >> np.arange(_WIDEST) & 1
    match, offset = holds.nonzero()
    terms = matches.start[places][match] + offset
    strength = (strengths.values[best][phrase] / holds.sum(axis=1))[match]
    return Reasons(
        label[phrase[match]], found.stream.first[terms], found.stream.last[terms], strength
    )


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

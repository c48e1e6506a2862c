"""Which of a record's phrases brought each of its labels, though no record says so.

Each phrase brings a label with some chance, independently of the others (a noisy OR). The chances
are found by expectation-maximisation: a label is credited to its record's phrases in proportion
to their chances, and a phrase's chance is its credit over the number of records that hold it.
The phrase that names a diagnosis soon takes the credit from those that merely come with it.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..core.hashing import SEED, Interner, mix
from ..core.kernel import kernel
from ..core.sparse import Floats, Ints, Sparse, columns, count_columns
from .neighbours import best_products
from .protocol import Batch
from .reasons import Reasons, of_phrases
from .shortlist import Shortlist
from .storing import sparse_arrays, stored_sparse

_ROUNDS = 8
_DOUBT = 3.0  # records without the label that every phrase is taken to have, beyond its own
_LEAST_LIFT = 2.0  # of the odds of the label among a phrase's records, over its odds among all
_UNEXPLAINED = 0.05  # of a label's usual rate: the chance that it comes with no phrase for it
_LEAST_CHANCE = 0.002
# Whether denials count is seen from so many records, their best labels, and chances this strong.
_CHECKED, _CHECKED_LABELS, _STRONG = 5_000, 30, 0.3


class Chances(NamedTuple):
    """The chance that each phrase brings each label."""

    table: Sparse  # (n_phrases, n_classes)
    n_classes: int
    denials_count: bool  # in this collection "no fever" gets the label of a fever too

    @classmethod
    def learn(cls, batch: Batch, labels: Sparse, n_classes: int) -> "Chances":
        """Learn from what records affirm, unless their labels follow what they deny as well."""
        members, n_phrases = labels.transposed(n_classes), len(batch.authority.table)
        affirming = cls(learn_table(batch.affirmed, n_phrases, members), n_classes, False)
        denying = np.diff(batch.whole.ptr) > np.diff(batch.affirmed.ptr)
        docs = np.flatnonzero(denying & (np.diff(labels.ptr) > 0))[:_CHECKED]
        mentioned = affirming._likeliest(batch.whole.take(docs), _CHECKED_LABELS)
        shortlist = Shortlist.of([mentioned], n_classes)
        affirmed = affirming._likeliest(batch.affirmed.take(docs), _CHECKED_LABELS)
        added = shortlist.pick(mentioned) - shortlist.pick(affirmed)
        denied = added > _STRONG
        given = shortlist.pick(labels.take(docs))[denied].sum()
        if given <= added[denied].sum() / 2 + _DOUBT:
            return affirming
        return cls(learn_table(batch.whole, n_phrases, members), n_classes, True)

    def likeliest(self, batch: Batch, size: int) -> Sparse:
        """Return each record's best classes, with the chance that some phrase of it brings them."""
        return self._likeliest(self._held(batch), size)

    def reasons(self, batch: Batch, chosen: Sparse, worth: float = 1.0) -> Reasons:
        held = self._held(batch)
        present = held._replace(values=np.full(len(held.ids), worth, np.float32))
        return of_phrases(batch.found, present, self.table, chosen)

    def _held(self, batch: Batch) -> Sparse:
        return batch.whole if self.denials_count else batch.affirmed

    def _likeliest(self, held: Sparse, size: int) -> Sparse:
        ids, firsts = Interner().add(mix(SEED, held.ids))
        present = Sparse(held.ptr, ids, np.ones(len(ids), np.float32))
        # Chances of failing multiply, so their logarithms add up as a product of matrices does.
        own = self.table.take(held.ids[firsts])
        logs = own._replace(values=-np.log1p(-own.values))
        found = best_products(present, logs, self.n_classes, size)
        return found._replace(values=-np.expm1(-found.values))

    def to_arrays(self) -> dict[str, Any]:
        flag = np.array([self.denials_count], np.uint8)
        return {**sparse_arrays("chances", self.table), "denials_count": flag}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], n_phrases: int, n_classes: int) -> "Chances":
        table = stored_sparse(arrays, "chances", n_phrases, n_classes)
        if not 0 <= table.values.min(initial=0) <= table.values.max(initial=0) < 1:
            raise ValueError("a chance is out of range")
        ((flag,),) = columns(arrays, denials_count="u1")
        return cls(table, n_classes, bool(flag))


def learn_table(held: Sparse, n_phrases: int, members: Sparse) -> Sparse:
    """Return the chances, (n_phrases, n_classes).

    held: (n_docs, n_phrases), whose values are not read. members: (n_classes, n_docs).
    """
    docs = np.unique(members.ids)  # a record that nobody labelled says nothing against a label
    records = np.bincount(held.take(docs).ids, minlength=n_phrases)
    arrays = _chances(held.ids, held.ptr, records, members.ptr, members.ids, len(docs))
    return Sparse(*arrays).transposed(n_phrases)


@kernel
def _chances(
    ids: Ints, ptr: Ints, records: Ints, member_ptr: Ints, members: Ints, n_docs: int
) -> tuple[Ints, Ints, Floats]:
    """Return the chances as sparse rows, (n_classes, n_phrases).

    ids, ptr: each record's phrases. records: (n_phrases,) how many of the `n_docs` labelled
    records hold each. member_ptr, members: each class's records.
    """
    new_ptr = np.zeros(len(member_ptr), np.int64)
    kept, chances = [np.int32(0)], [np.float32(0)]  # typed by a first entry, dropped at the end
    chance, credit = np.zeros(len(records), np.float64), np.zeros(len(records), np.float64)
    phrases = np.empty(len(records), np.int32)
    for label in range(len(member_ptr) - 1):
        docs = members[member_ptr[label] : member_ptr[label + 1]]
        count, rate = count_columns(ids, ptr, docs, credit, phrases), len(docs) / (n_docs + 1)
        for phrase in phrases[:count]:
            inside, outside = credit[phrase], records[phrase] - credit[phrase]
            telling = inside * (1 - rate) > _LEAST_LIFT * rate * outside
            chance[phrase] = 0.3 * inside / (records[phrase] + _DOUBT) if telling else 0.0
            credit[phrase] = 0
        for _ in range(_ROUNDS):
            for doc in docs:
                failing = 1 - _UNEXPLAINED * rate
                for phrase in ids[ptr[doc] : ptr[doc + 1]]:
                    failing *= 1 - chance[phrase]
                for phrase in ids[ptr[doc] : ptr[doc + 1]]:
                    credit[phrase] += chance[phrase] / (1 - failing)
            for phrase in phrases[:count]:
                chance[phrase], credit[phrase] = credit[phrase] / (records[phrase] + _DOUBT), 0
        for phrase in phrases[:count]:
            if chance[phrase] > _LEAST_CHANCE:
                kept.append(np.int32(phrase))
                chances.append(np.float32(chance[phrase]))
        new_ptr[label + 1] = len(kept) - 1
    return new_ptr, np.array(kept)[1:], np.array(chances)[1:]

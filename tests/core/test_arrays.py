"""The hash table and the sparse rows, against a dict and SciPy."""

import numpy as np
from scipy import sparse

from es_keyphrase.core.hashing import Interner, SortedKeys, hash_strings
from es_keyphrase.core.sparse import Sparse, best_places

RANDOM = np.random.default_rng(0)


def test_keys_are_numbered_as_they_first_come_while_the_table_grows():
    keys = hash_strings([str(number) for number in RANDOM.integers(300, size=900)])
    interner, seen = Interner(expected=1), {}
    for batch in np.split(keys, 3):
        known = len(seen)
        numbers, fresh = interner.add(batch)
        assert numbers.tolist() == [seen.setdefault(key, len(seen)) for key in batch.tolist()]
        assert batch[fresh].tolist() == list(seen)[known:]


def test_sorted_keys_are_found_and_others_are_not():
    keys = hash_strings([str(number) for number in range(200)])
    held = np.sort(keys[:100])
    places = {key: place for place, key in enumerate(held.tolist())}
    assert SortedKeys(held).find(keys).tolist() == [places.get(key, -1) for key in keys.tolist()]


def test_rows_and_columns_are_taken_as_scipy_takes_them():
    dense = RANDOM.random((7, 9)).astype(np.float32) * (RANDOM.random((7, 9)) < 0.4)
    theirs = sparse.csr_array(dense)
    ours = Sparse(theirs.indptr.astype(np.int64), theirs.indices, theirs.data)
    rows, kept = np.array([5, 0, 5]), np.arange(9) % 3 > 0

    for got, expected in (
        (ours.take(rows), dense[rows]),
        (ours.only(kept), dense[:, kept]),
        (ours.transposed(9), dense.T),
    ):
        made = sparse.csr_array((got.values, got.ids, got.ptr), expected.shape)
        assert (made.toarray() == expected).all()


def test_best_places_are_best_and_then_earliest_first():
    values = np.array([1, 3, 3, 2, 5], np.float32)
    ptr, places = best_places(values, np.array([0, 4, 4, 5]), 3)
    assert (ptr.tolist(), places.tolist()) == ([0, 3, 3, 4], [1, 2, 3, 4])


def test_best_places_take_minus_infinity_last_and_lose_no_value_to_a_nan():
    values = np.array([-np.inf, 1, 5, 4, np.nan, 1], np.float32)
    assert best_places(values, np.array([0, 2, 6]), 2)[1].tolist() == [1, 0, 2, 3]

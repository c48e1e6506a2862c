"""What is still written to an index of release 0.1 or 0.2, until its next `mine`."""

import numpy as np
import pytest

from es_keyphrase.core.sparse import Sparse
from es_keyphrase.engine.store import first_format


def test_stored_vectors_keep_their_exact_norm_and_drop_zeros():
    ids = np.array([0, 61, 238_327, 238_328, 4_999_999, 7], np.int32)
    values = np.array([0.8, 0.5, 0.3, 0.1003, 0.01, 1e-9], np.float32)

    empty, slot = first_format.slots("v", Sparse(np.array([0, 0, 6]), ids, values))

    def asked(version):
        clauses = first_format.feature_clauses("f", version, ids, values)
        return [clause["rank_feature"]["field"].removeprefix("f.") for clause in clauses]

    assert empty == {"vector": [], "norm": None}
    (vector,) = slot["vector"]
    assert list(vector) == asked("v")[:5]
    assert all(name.isalnum() for name in vector)
    assert not set(vector) & set(asked("w"))
    stored = np.array(list(vector.values()), np.float32)
    assert not (stored.view(np.uint32) & 0x7FFF).any()  # the bits that rank_features drops
    assert stored / stored[0] == pytest.approx(values[:5] / values[0], rel=0.004)
    assert slot["norm"] == pytest.approx(np.linalg.norm(stored), rel=1e-6)

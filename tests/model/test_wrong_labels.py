"""Which labels are doubted, where a record has several."""

from itertools import pairwise

import numpy as np
import pytest
from harness import indices

from es_keyphrase.core.sparse import Sparse, pointers
from es_keyphrase.labelling.doubt import doubts
from es_keyphrase.model import Settings
from es_keyphrase.model.wrong_labels import wrong_labels
from es_keyphrase.text.records import Record


def sparse(rows):
    ids, values = zip(*(pair for row in rows for pair in row.items()), strict=True)
    return Sparse(pointers([len(row) for row in rows]), np.array(ids, np.int32), np.array(values))


def test_a_label_is_measured_against_the_other_records_of_its_class():
    found = sparse([{0: 0.9}, {0: 0.6, 1: 0.8}, {1: 0.1}])
    stored = sparse([{0: 1, 2: 1}, {0: 1}, {0: 1}])

    # Class 2 has no other record. For the last record, class 0 usually gets (0.9 + 0.6) / 3.
    several, one = (doubts(found, stored, multi).by_record() for multi in (True, False))
    assert several == pytest.approx([0, 0.8, 1 - (0.01 / 0.51) * (1 - 0.1)])
    assert one[1:] == pytest.approx([0.4, 1])


def test_a_suggestion_mends_one_label_and_keeps_the_others():
    topics = list(indices.records(90).values())
    records = []
    for i, (one, other) in enumerate(pairwise(topics)):
        parts = [one, other][: 1 + i % 2]
        labels = (*(it["labels"][0] for it in parts), *([f"rare{i}"] if i < 6 else []))
        texts = (("text", " ".join(it["text"] for it in parts)),)
        records.append(Record(str(i), texts, ("lung", "I21.9", "rare1") if i == 1 else labels))

    [wrong] = wrong_labels(records, Settings())
    assert (wrong.record.id, wrong.suggested) == ("1", ["I21.9", "rare1", "bone"])

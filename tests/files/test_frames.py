"""Data frames give the same records as dicts."""

from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
from harness.files import read

from es_keyphrase.files import read_sources
from es_keyphrase.text.records import Fields

FRAMES = [pd.DataFrame, pl.DataFrame, pl.LazyFrame]


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ([["a", "b"], None], [("a", "b"), ()]),
        (["a; b", None], [("a", "b"), ()]),
        ([3, None], [("3",), ()]),
        ([155.0, 401.9], [("155.0",), ("401.9",)]),
    ],
)
def test_rows_are_records(frame, labels, expected):
    found = read(frame({"id": [1, 2], "Text": ["Asthma", "Gout"], "labels": labels}))
    assert found == [("1", "Asthma", expected[0]), ("2", "Gout", expected[1])]


def test_a_named_index_and_pandas_own_values():
    frame = pd.DataFrame(
        {
            "id": ["a", "b"],
            "text": pd.array(["Asthma", None], dtype="string"),
            "labels": [np.array(["x", "y"]), pd.NA],
            "seen": pd.to_datetime([date(2024, 1, 5), None]),
        }
    ).set_index("id")

    assert [source for source, _ in read_sources(frame, Fields())] == [
        {"id": "a", "text": "Asthma", "labels": ["x", "y"], "seen": "2024-01-05T00:00:00"},
        {"id": "b", "text": None, "labels": None, "seen": None},
    ]


def test_a_long_frame_is_read_whole():
    assert [row[0] for row in read(pd.DataFrame({"id": range(2_500), "text": "a"}))] == [
        str(number) for number in range(2_500)
    ]

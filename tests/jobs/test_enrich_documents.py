"""Documents with our fields, for the caller to index."""

import pandas as pd
import polars as pl
import pytest
from harness import indices

import es_keyphrase
from es_keyphrase import InputError


def test_documents_come_back_ready_to_index_under_their_ids(cluster, es, mined):
    given = [{"_id": 7, "text": "Mild asthma."}, {"id": "x", "text": "Hip fracture."}, {"text": ""}]

    rows = es_keyphrase.enrich_documents(cluster, mined, iter(given), predict=True)

    assert [row["id"] for row in rows[:2]] == ["7", "x"]
    assert rows[1]["document"]["keyphrase"]["predicted"] == ["bone"]
    assert given[0] == {"_id": 7, "text": "Mild asthma."}
    assert len(indices.stored(es, mined)) == 30
    indices.put(es, mined, {row["id"]: row["document"] for row in rows})
    status = es_keyphrase.status(cluster, mined)
    assert (status["enriched"], status["stale"]) == (33, 0)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_data_frames_rows_are_documents(cluster, letters, frame):
    given = [{"id": 7, "text": "Chest pain.", "age": 61}]

    rows = es_keyphrase.enrich_documents(cluster, letters, frame(given))

    assert rows == es_keyphrase.enrich_documents(cluster, letters, given)


@pytest.mark.parametrize(
    ("documents", "said"),
    [
        ({"text": "Secret"}, "not a list"),
        (["Secret"], "Document 1 is not an object"),
        ([{"id": ["Secret"]}], "id of document 1"),
        ([{"id": "x", "keyphrase": "Secret"}], "Record 'x'.*field named 'keyphrase'"),
    ],
)
def test_a_bad_document_is_named_and_not_quoted(cluster, letters, documents, said):
    with pytest.raises(InputError, match=said) as caught:
        es_keyphrase.enrich_documents(cluster, letters, documents)

    assert "Secret" not in str(caught.value)

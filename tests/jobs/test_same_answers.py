"""The same records give the same answers, wherever and in whichever order they were written."""

from harness import indices

import es_keyphrase


def test_equally_near_records_come_in_the_order_of_their_ids(cluster, es, index_name, model):
    twin = {"text": "Mild asthma with a night cough.", "labels": ["lung"]}
    indices.create(es, index_name, dict.fromkeys("dbeac", twin))
    es_keyphrase.import_model(cluster, index_name, model, in_place=True)

    similar = es_keyphrase.similar(cluster, index_name, twin["text"], size=3)
    voters = es_keyphrase.classify(cluster, index_name, twin["text"], neighbours=3)["neighbours"]

    assert [hit["id"] for hit in similar] == [hit["id"] for hit in voters] == ["a", "b", "c"]

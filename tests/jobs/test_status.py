"""`status` as an alert."""

import pytest
from harness import command, indices

import es_keyphrase
from es_keyphrase import StaleError


def test_status_fails_past_a_number_of_stale_records(node_url, cluster, es, mined):
    assert es_keyphrase.status(cluster, mined, max_stale=0)["stale"] == 0
    indices.put(es, mined, indices.records(2, start=30))
    es.update(index=mined, id="r0", doc={"text": "Edited."}, refresh=True)

    assert es_keyphrase.status(cluster, mined, max_stale=3)["stale"] == 3
    with pytest.raises(StaleError, match="3 of the 32 records") as caught:
        es_keyphrase.status(cluster, mined, max_stale=2)
    assert caught.value.report["enriched"] == 30
    with pytest.raises(StaleError, match="2 of the 32 records"):
        es_keyphrase.status(cluster, mined, max_stale=1, scan=False)
    assert command.invoke("status", mined, "--max-stale", 2, "--url", node_url).returncode == 1

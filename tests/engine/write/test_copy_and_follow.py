import json
import re
import signal

import pytest
from harness import faults, indices
from harness.following import following

import es_keyphrase
from es_keyphrase import ClusterError, SettingsError
from es_keyphrase.engine.write import follow

WRIST = {"text": "Broken wrist."}


@pytest.fixture
def copy(cluster, index_name, documents, model):
    es_keyphrase.import_model(cluster, index_name, model, into=f"{index_name}-copy")
    return f"{index_name}-copy"


def test_into_needs_only_the_right_to_read(proxy, through, es, index_name, documents, caplog):
    new = f"{index_name}-copy"
    forbidden = rf"^\w+ /{index_name}(\.|\?|/(?!_search|_field_caps))"
    proxy.on(forbidden, faults.answer(403, "security_exception"), times=indices.ALWAYS)
    before = indices.writes_so_far(es, index_name), es.indices.get(index=index_name).body

    es_keyphrase.mine(through, index_name, into=new)
    es_keyphrase.enrich(through, index_name)

    assert (indices.writes_so_far(es, index_name), es.indices.get(index=index_name).body) == before
    assert all(new in line or "_bulk" in line for line in proxy.writes())
    assert indices.theirs(es, new) == documents
    for name in (index_name, new):
        assert es_keyphrase.search(through, name, "mild asthma")["hits"]
    assert es.count(index=new, query={"term": {"labels.keyword": "bone"}})["count"] == 10
    assert "mapped without its analysers" in caplog.text


def test_enrich_keeps_the_copy_in_step(cluster, es, index_name, copy):
    assert es_keyphrase.enrich(cluster, copy)["written"] == 0
    vector = indices.ours(es, copy)["r1"]["a"]
    es.index(index=index_name, id="r0", document=WRIST)
    es.update(index=index_name, id="r1", doc={"views": 99})
    es.delete(index=index_name, id="r2")
    es.index(index=index_name, id="new", document=WRIST)
    assert es_keyphrase.status(cluster, index_name)["stale"] == 4

    report = es_keyphrase.enrich(cluster, index_name)

    assert (report["written"], report["deleted"]) == (3, 1)
    assert indices.theirs(es, copy) == indices.stored(es, index_name)
    assert indices.with_stem(es, copy, "wrist") == {"r0", "new"}
    assert indices.ours(es, copy)["r1"]["a"] == vector


def test_a_re_mine_of_a_copy_keeps_the_live_slot(cluster, es, index_name, copy):
    before = indices.ours(es, copy)
    es.update(index=index_name, id="r1", doc={"views": 99})

    es_keyphrase.mine(cluster, index_name)

    for id, ours in indices.ours(es, copy).items():
        assert ours["a"] == before[id]["a"]
        assert ours["b"]["tokens"]
    assert es_keyphrase.status(cluster, copy)["stale"] == 0


def test_a_slow_job_does_not_put_an_older_record_into_the_copy(
    proxy, through, cluster, es, index_name, copy
):
    def overtake():
        es.index(index=index_name, id="r0", document=WRIST)
        es_keyphrase.enrich(cluster, copy)

    es.update(index=index_name, id="r0", doc={"text": "An older edit."})
    proxy.on("^POST /_mget", faults.first(overtake))

    es_keyphrase.enrich(through, copy)

    assert indices.theirs(es, copy)["r0"] == WRIST


def test_namesakes_behind_an_alias_are_both_copied(cluster, es, index_name, model):
    alias, new = {index_name: {}}, f"{index_name}-copy"
    mappings = {"_source": {"excludes": ["views"]}}
    indices.create(es, f"{index_name}-1", indices.records(3), aliases=alias, mappings=mappings)
    indices.create(es, f"{index_name}-2", indices.records(3, seed=1), aliases=alias)

    assert es_keyphrase.import_model(cluster, index_name, model, into=new)["records"] == 6
    es.indices.delete_alias(index=f"{index_name}-1", name=index_name)
    report = es_keyphrase.enrich(cluster, new)

    assert (report["records"], report["written"], report["deleted"]) == (3, 0, 3)
    assert sorted(ours["id"] for ours in indices.ours(es, new).values()) == ["_r0", "_r1", "_r2"]


def test_a_missing_source_deletes_nothing(cluster, es, index_name, copy):
    es.indices.delete(index=index_name)

    with pytest.raises(ClusterError, match="There is no index"):
        es_keyphrase.enrich(cluster, copy)

    assert len(indices.stored(es, copy)) == 30


def test_into_never_overwrites(proxy, through, es, index_name, documents):
    indices.create(es, f"{index_name}-other", {"r0": WRIST})
    es.indices.put_alias(index=index_name, name=f"{index_name}-alias")

    for into in (f"{index_name}-other", f"{index_name}-alias", index_name):
        with pytest.raises((ClusterError, SettingsError), match="new name"):
            es_keyphrase.mine(through, index_name, into=into)

    assert proxy.writes() == []


def until_second_poll(proxy):
    indices.eventually(lambda: len(proxy.seen("/_settings/")) >= 2)


def test_follow_reads_only_what_changed(proxy, through, es, index_name, model, monkeypatch):
    monkeypatch.setattr(follow, "POLL_SECONDS", 0.2)
    monkeypatch.setattr(follow, "TRAIL_SECONDS", 600)
    alias, first = {index_name: {}}, f"{index_name}-1"
    indices.create(es, first, indices.records(30), aliases=alias, settings={"number_of_shards": 3})
    es_keyphrase.import_model(through, index_name, model, in_place=True)
    read = []

    def note(request):
        status, reply = request.forward()
        read.extend(h["_id"] for h in reply["hits"]["hits"] if {"_source", "_seq_no"} <= h.keys())
        return status, reply

    with following(through, index_name):
        until_second_poll(proxy)
        proxy.on(f"^POST /{index_name}/_search", note, times=indices.ALWAYS)
        es.update(index=first, id="r0", doc=WRIST)
        es.index(index=first, id="r1", document=WRIST)
        indices.create(es, f"{index_name}-2", {"new": WRIST}, aliases=alias)
        indices.eventually(
            lambda: indices.with_stem(es, index_name, "wrist") == {"r0", "r1", "new"}
        )

    assert set(read) == {"r0", "r1", "new"}


def test_follow_finds_a_write_that_became_visible_late(proxy, through, es, mined, monkeypatch):
    monkeypatch.setattr(follow, "POLL_SECONDS", 0.2)
    monkeypatch.setattr(follow, "TRAIL_SECONDS", 1)

    def hide(request):
        status, reply = request.forward()
        if any(hit["_id"] == "late" for hit in reply["hits"]["hits"]) and not hidden:
            hidden.append(True)
            reply["hits"] = {"total": {"value": 0}, "hits": []}
        return status, reply

    hidden = []
    with following(through, mined):
        until_second_poll(proxy)
        proxy.on(r"_search\?.*preference", hide, times=indices.ALWAYS)
        es.index(index=mined, id="late", document=WRIST)
        indices.eventually(lambda: indices.with_stem(es, mined, "wrist") == {"late"})

    assert hidden


def test_follow_keeps_a_copy_in_step_across_a_re_mine(cluster, es, index_name, copy):
    with indices.running(cluster.address, "enrich", copy, "--follow", "--json") as process:
        es.delete(index=index_name, id="r0")
        indices.eventually(lambda: "r0" not in indices.stored(es, copy))
        version = es_keyphrase.mine(cluster, copy)["model"]
        es.delete(index=index_name, id="r1")
        es.index(index=index_name, id="new", document=WRIST)
        indices.eventually(lambda: indices.theirs(es, copy) == indices.stored(es, index_name), 10)
        process.send_signal(signal.SIGTERM)
        output, errors = process.communicate(timeout=30)

    assert (process.returncode, errors) == (0, "")
    assert json.loads(output)["model"] == version
    assert indices.ours(es, copy)["new"]["model"] == f"_{version}"


@pytest.mark.module("lang-painless")
def test_remove_leaves_the_copys_records_and_says_so(cluster, es, index_name, copy, caplog):
    es_keyphrase.remove(cluster, index_name)

    assert indices.stored(es, copy) == indices.stored(es, index_name)
    assert re.search(f"copy '{copy}' still holds", caplog.text)

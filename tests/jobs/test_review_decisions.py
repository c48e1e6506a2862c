"""Decisions: where they count, what they survive, and that none is lost."""

import logging
from concurrent.futures import ThreadPoolExecutor

import pytest
from elasticsearch import helpers
from harness import faults, indices

import es_keyphrase as kp
from es_keyphrase import InputError, ModelError

pytestmark = pytest.mark.usefixtures("quick")


def decide(cluster, name, id="r0", labels=("bone",), **options):
    return kp.decide(cluster, name, [{"id": id, "labels": list(labels)}], **options)


def voting(cluster, name, id="r0"):
    """The labels with which a record votes."""
    return kp.record(cluster, name, id)["labels"]


def listed(cluster, name):
    return {row["id"]: row["labels"] for row in kp.decisions(cluster, name)}


def test_a_decision_votes_at_once_and_leaves_the_users_fields(cluster, es, mined, documents):
    decide(cluster, mined, labels=["gout"], new_labels=True, reviewer="Ann")

    answer = kp.classify(cluster, mined, documents["r0"]["text"], method="neighbours", top=9)
    assert "gout" in [row["label"] for row in answer["ranking"]]
    assert indices.theirs(es, mined) == documents
    [row] = kp.decisions(cluster, mined)
    assert (row["labels"], row["own"], row["reviewer"]) == (["gout"], ["lung"], "Ann")
    assert kp.status(cluster, mined)["stale"] == 0
    decide(cluster, mined, "r1", ["gout"])  # which is a known label now


def test_mine_and_evaluate_learn_from_decisions_and_a_rollback_keeps_them(cluster, mined):
    rows = [{"id": f"r{i}", "labels": ["chest"]} for i in range(30) if i % 3 != 1]
    kp.decide(cluster, mined, rows, new_labels=True)
    assert kp.status(cluster, mined)["decisions"] == {"total": 20, "new": 20, "enough": True}

    kp.mine(cluster, mined)
    assert [it["label"] for it in kp.about(cluster, mined)["classes"]] == ["bone", "chest"]
    assert kp.review_progress(cluster, mined) == {"total": 20, "new": 0, "enough": False}
    assert "lung" not in str(kp.evaluate(cluster, mined))

    kp.rollback(cluster, mined)
    assert voting(cluster, mined) == ["chest"]
    assert kp.review_progress(cluster, mined)["new"] == 20


def test_a_decision_survives_each_way_of_overwriting_its_record(cluster, es, mined, documents):
    decide(cluster, mined)
    again = {**documents["r0"], "views": 99, "text": documents["r0"]["text"] + "\n"}

    indices.put(es, mined, {"r0": again})
    kp.enrich(cluster, mined)
    assert voting(cluster, mined) == ["bone"]

    action = {"_index": mined, "_id": "r0", "_source": again}
    helpers.bulk(es, kp.enrich_actions(cluster, mined, [action]), refresh=True)
    assert voting(cluster, mined) == ["bone"]

    kp.index(cluster, mined, [{"id": "r0", **again}], replace=True)
    assert voting(cluster, mined) == ["bone"]


def test_a_changed_text_goes_back_into_the_queue(cluster, es, mined, documents):
    decide(cluster, mined)
    indices.put(es, mined, {"r0": {**documents["r0"], "text": "Night cough again."}})

    first = kp.review(cluster, mined)[0]
    assert (first["id"], first["reason"], first["current"]) == ("r0", "changed", ["bone"])
    assert kp.decisions(cluster, mined)[0]["outdated"]
    kp.enrich(cluster, mined)
    assert voting(cluster, mined) == ["lung"]

    indices.put(es, mined, {"r0": {**documents["r0"], "text": "Now a hip fracture."}})
    assert kp.decide(cluster, mined, [first])[0]["outdated"]
    [row] = kp.review(cluster, mined, only="changed")
    kp.decide(cluster, mined, [{**row, "labels": ["bone"]}])
    assert voting(cluster, mined) == ["bone"]
    assert "r0" not in [row["id"] for row in kp.review(cluster, mined)]


def test_reading_fewer_fields_outdates_no_decision(cluster, mined):
    decide(cluster, mined)
    kp.mine(cluster, mined, text_fields=["text"])
    assert voting(cluster, mined) == ["bone"]


def test_a_decision_counts_only_for_its_field_of_labels(cluster, es, mined, documents, caplog):
    decide(cluster, mined)
    wards = {id: {**it, "ward": "AB"[it["views"] % 2]} for id, it in documents.items()}
    indices.put(es, mined, wards)
    kp.mine(cluster, mined, label_field="ward")

    assert voting(cluster, mined) == ["A"]
    assert "they are on the labels in 'labels'" in caplog.text
    assert kp.review(cluster, mined, only="changed") == []
    kp.decide(cluster, mined, kp.decisions(cluster, mined), new_labels=True)
    assert voting(cluster, mined) == ["bone"]


def test_undo_takes_back_the_decision_that_it_names(cluster, mined):
    [anns] = decide(cluster, mined, reviewer="Ann")
    decide(cluster, mined, labels=[], reviewer="Bo")
    decide(cluster, mined, labels=["I21.9"], reviewer="Cy")

    kp.undo(cluster, mined, [anns])
    assert voting(cluster, mined) == ["I21.9"]
    kp.undo(cluster, mined, [{"id": "r0"}])
    assert voting(cluster, mined) == []
    kp.undo(cluster, mined, [{"id": "r0"}])
    assert (voting(cluster, mined), listed(cluster, mined)) == (["lung"], {})
    with pytest.raises(InputError, match="no such decision on 'r0'"):
        kp.undo(cluster, mined, [{"id": "r0"}])


def test_an_unknown_id_or_label_is_named_and_nothing_is_stored(cluster, mined):
    rows = [{"id": id, "labels": [it]} for id, it in (("r0", "bone"), ("x", "bone"), ("r1", "y"))]
    with pytest.raises(InputError, match=r"ids: 'x' \(Row 2\).*labels: 'y' \(Row 3\)"):
        kp.decide(cluster, mined, rows)
    with pytest.raises(InputError, match="other labels in an earlier row"):
        kp.decide(cluster, mined, [rows[0], {"id": "r0", "labels": []}])
    assert listed(cluster, mined) == {}


def test_reviewers_at_once_lose_nothing(cluster, mined):
    def work(reviewer):
        rows = [{"id": f"r{i}", "labels": [reviewer]} for i in range(30)]
        kp.decide(cluster, mined, rows, reviewer=reviewer)

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, indices.TOPICS))

    rows, ours = kp.decisions(cluster, mined), indices.ours(cluster.client, mined)
    assert len(rows) == 30
    for row in rows:
        assert {it["reviewer"] for it in [row, *row["overruled"]]} == indices.TOPICS.keys()
        assert ours[row["id"]]["labels"] == row["labels"]


def test_a_kill_while_applying_loses_nothing(cluster, es, proxy, mined, tmp_path):
    def die(request):
        reply = request.forward()
        process.kill()
        return reply

    sheet = tmp_path / "sheet.csv"
    sheet.write_text("id,labels\n" + "".join(f"r{i},bone\n" for i in range(5)))
    proxy.on("_bulk", die)
    with indices.running(proxy.url, "review", mined, "--apply", sheet) as process:
        assert process.wait() < 0
    indices.eventually(lambda: len(listed(cluster, mined)) == 5)
    assert voting(cluster, mined) == ["lung"]
    kp.decide(cluster, mined, sheet)

    assert [row["overruled"] for row in kp.decisions(cluster, mined)] == [[]] * 5
    assert voting(cluster, mined) == ["bone"]


def test_a_decision_made_during_a_mine_is_not_overwritten(cluster, proxy, through, mined):
    proxy.on("_bulk", faults.first(lambda: decide(cluster, mined)))
    kp.mine(through, mined)

    assert voting(cluster, mined) == ["bone"]
    status = kp.status(cluster, mined)
    assert (status["stale"], status["decisions"]["new"]) == (0, 1)


def test_a_copy_takes_decisions_and_its_source_is_only_read(
    cluster, es, index_name, documents, model
):
    before = indices.writes_so_far(es, index_name)
    kp.import_model(cluster, index_name, model, into=f"{index_name}-copy")
    decide(cluster, index_name)

    assert listed(cluster, f"{index_name}-copy") == {"r0": ["bone"]}
    assert kp.enrich(cluster, index_name)["written"] == 0
    assert voting(cluster, index_name) == ["bone"]
    assert indices.writes_so_far(es, index_name) == before


def test_records_that_share_an_id_are_told_apart_by_their_text(cluster, es, index_name, model):
    for part, text in (("a", "Night cough."), ("b", "Hip fracture.")):
        indices.create(es, f"{index_name}-{part}", {"1": {"text": text}}, aliases={index_name: {}})
    kp.import_model(cluster, index_name, model, in_place=True)

    with pytest.raises(InputError, match="several records have the id '1'"):
        decide(cluster, index_name, "1")
    kp.decide(cluster, index_name, kp.review(cluster, index_name))
    for part, label in (("a", "lung"), ("b", "bone")):
        assert indices.ours(es, f"{index_name}-{part}")["1"]["labels"] == [label]


def test_a_filtered_alias_shows_no_decision_on_what_it_hides(cluster, es, mined):
    decide(cluster, mined)
    decide(cluster, mined, "r15", ["I21.9"], reviewer="Ann")
    narrow = f"{mined}-narrow"
    es.indices.put_alias(index=mined, name=narrow, filter={"range": {"views": {"gte": 10}}})
    for job in (kp.review, kp.decisions, kp.audit, kp.review_progress, decide):
        with pytest.raises(ModelError, match="only some of the records"):
            job(cluster, narrow)

    kp.mine(cluster, narrow, into=f"{mined}-copy")
    assert voting(cluster, narrow, "r15") == ["I21.9"]
    assert kp.review_progress(cluster, narrow) == {"total": 1, "new": 0, "enough": False}
    with pytest.raises(InputError, match="Unknown ids: 'r0'"):
        decide(cluster, narrow)
    decide(cluster, narrow, "r12")
    es.update(index=mined, id="r12", doc={"views": 0}, refresh=True)
    assert listed(cluster, narrow) == {"r15": ["I21.9"]}


def test_decisions_follow_a_reindex_when_asked(cluster, es, mined, documents, model, caplog):
    [made] = decide(cluster, mined, reviewer="Ann")
    decide(cluster, mined, "r1", ["lung"])
    new = f"{mined}-v2"
    indices.create(es, new, documents | {"r1": {"text": "Another's record with this id."}})
    es.indices.delete(index=mined)
    kp.import_model(cluster, new, model, in_place=True)
    assert f"review {new} --copy-from {mined}" in caplog.text
    assert listed(cluster, new) == {}

    assert kp.copy_decisions(cluster, new, mined) == kp.copy_decisions(cluster, new, mined) == 1
    assert (kp.decisions(cluster, new), voting(cluster, new)) == ([made], ["bone"])
    with pytest.raises(InputError, match="holds no decision that fits"):
        kp.copy_decisions(cluster, new, f"{mined}-typo")


def test_remove_keeps_decisions_unless_told(cluster, es, mined, model, caplog):
    decide(cluster, mined)
    with caplog.at_level(logging.WARNING):
        kp.remove(cluster, mined)
    assert "decisions on 1 records are kept" in caplog.text
    assert mined not in kp.indices(cluster)

    kp.import_model(cluster, mined, model, in_place=True)
    assert voting(cluster, mined) == ["bone"]
    kp.remove(cluster, mined)
    kp.remove(cluster, mined, discard_decisions=True)
    assert not es.indices.exists(index=f"@{mined}.keyphrase-models")

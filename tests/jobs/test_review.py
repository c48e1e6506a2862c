"""The queue, and starting from no labels."""

import json
from importlib.resources import files

import pytest
from harness import indices

import es_keyphrase as kp
from es_keyphrase.model import teaching

pytestmark = pytest.mark.usefixtures("quick")

MIXED = "Night cough and knee swelling, with peak flow and bone density measured."


def ids(rows):
    return [row["id"] for row in rows]


@pytest.fixture
def partly(cluster, es, index_name, model):
    """An index of 60 labelled records, of which r0 wrongly, and 30 unlabelled ones."""
    documents = indices.records(90)
    documents["r0"]["labels"] = ["bone"]
    for number in range(60, 90):
        del documents[f"r{number}"]["labels"]
    indices.create(es, index_name, documents)
    kp.import_model(cluster, index_name, model, in_place=True)
    return index_name


def test_the_queue_has_unlabelled_and_doubtful_records_with_evidence(cluster, partly):
    rows = kp.review(cluster, partly)

    assert sorted(ids(rows)) == ["r0", *(f"r{number}" for number in range(60, 90))]
    doubted = rows[4]
    assert (doubted["reason"], doubted["current"]) == ("doubtful", ["bone"])
    for row in rows:
        assert row["labels"] == [list(indices.TOPICS)[int(row["id"][1:]) % 3]]
        assert any(text["marks"] for text in row["texts"])
    assert ids(kp.review(cluster, partly, only="doubtful")) == ["r0"]


def test_one_wrong_label_casts_no_doubt_on_its_copy(cluster, es, partly):
    indices.put(es, partly, {"right": indices.records(1)["r0"]})
    kp.enrich(cluster, partly)
    assert ids(kp.review(cluster, partly, only="doubtful")) == ["r0"]


def test_decided_skipped_and_other_reviewers_records_stay_out(cluster, partly):
    kp.decide(cluster, partly, [{"id": "r60", "labels": []}, {"id": "r0", "labels": ["bone"]}])
    halves = [ids(kp.review(cluster, partly, slice=it, skip=["r61"])) for it in ("1/2", "2/2")]

    assert all(halves)
    assert sorted(halves[0] + halves[1]) == [f"r{number}" for number in range(62, 90)]
    assert ids(kp.review(cluster, partly, filter={"term": {"views": 70}})) == ["r70"]


def test_an_unsure_record_comes_first_and_its_copies_last(cluster, es, partly):
    indices.put(es, partly, {f"copy{number}": {"text": MIXED} for number in range(25)})
    order = ids(kp.review(cluster, partly, only="unlabelled", size=10))

    assert [id.startswith("copy") for id in order] == [True] + [False] * 9
    kp.decide(cluster, partly, [{"id": order[0], "labels": ["lung"]}])
    assert not kp.review(cluster, partly)[0]["id"].startswith("copy")


def test_a_large_index_is_sampled(cluster, partly, proxy, through, monkeypatch):
    monkeypatch.setattr(teaching, "_POOL_MOST", 10)
    assert len(kp.review(through, partly, size=2)) == 2
    assert any(b"random_score" in request.body for request in proxy.seen("_search"))


def test_label_names_alone_start_a_collection(cluster, index_name):
    sample = files("es_keyphrase") / "sample"
    letters = [json.loads(line) for line in (sample / "letters.jsonl").read_text().splitlines()]
    truth = {it["id"]: it.pop("labels", []) for it in letters}
    kp.index(cluster, index_name, letters, label_names=sample / "label_names.csv")

    rows = kp.review(cluster, index_name, size=30)
    assert any(row["labels"] == truth[row["id"]] for row in rows)
    kp.decide(cluster, index_name, [{**row, "labels": truth[row["id"]]} for row in rows])
    assert kp.status(cluster, index_name)["decisions"]["enough"]
    assert kp.mine(cluster, index_name)["learned"]["labelled"] > 20


def test_with_no_labels_at_all_the_queue_has_no_suggestions(cluster, index_name):
    kp.index(cluster, index_name, [{"id": "1", "text": MIXED}, {"id": "2", "text": "Of the."}])
    rows = kp.review(cluster, index_name)

    assert [row["labels"] for row in rows] == [None, None]
    assert kp.decide(cluster, index_name, rows) == []


def test_a_guess_that_nothing_speaks_for_is_not_suggested(cluster, index_name):
    titles = [{"id": "1", "text": "Training dogs"}, {"id": "2", "text": "Tax law for beginners"}]
    kp.index(cluster, index_name, titles, label_names={"c": "cats", "d": "dogs", "s": "ships"})
    rows = {row["id"]: row for row in kp.review(cluster, index_name)}

    assert (rows["1"]["labels"], rows["2"]["labels"]) == (["d"], None)
    assert rows["2"]["phrases"] == []

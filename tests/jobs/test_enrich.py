import copy
import logging
import time
from collections import Counter
from datetime import date
from decimal import Decimal

import pytest
from elasticsearch import helpers
from harness import indices

import es_keyphrase
from es_keyphrase import ModelError, RejectedError, SettingsError
from es_keyphrase.core import limits

FRACTURE = {"title": "", "text": "Hip fracture, then a walking frame."}


def test_an_up_to_date_index_gets_no_write(proxy, through, mined):
    report = es_keyphrase.enrich(through, mined)

    assert (report["records"], report["written"], proxy.writes()) == (30, 0, [])


def test_every_kind_of_change_is_found_and_nothing_else(cluster, es, mined):
    stored = indices.stored(es, mined)
    es.update(index=mined, id="r0", doc=FRACTURE)
    es.index(index=mined, id="r3", document={**FRACTURE, "labels": ["lung"]})
    es.index(index=mined, id="r6", document={**stored["r6"], **FRACTURE})
    es.index(index=mined, id="clone", document=stored["r9"])
    es.update(index=mined, id="r12", doc={"labels": ["bone"]})
    es.update(index=mined, id="r15", doc={"views": 99})
    assert es_keyphrase.status(cluster, mined)["stale"] == 5
    assert es_keyphrase.enrich(cluster, mined, dry_run=True)["stale"] == 5

    assert es_keyphrase.enrich(cluster, mined)["written"] == 5

    ours = indices.ours(es, mined)
    for part in ("stems", "phrases", "keywords", "a"):
        # r3 had no fields of ours, so nothing old can have been merged into them.
        assert ours["r0"][part] == ours["r6"][part] == ours["r3"][part]
    assert (ours["clone"]["id"], ours["r12"]["labels"]) == ("_clone", ["bone"])
    assert es_keyphrase.status(cluster, mined)["stale"] == 0


def test_records_with_no_phrase_or_odd_text_are_stored_and_up_to_date(cluster, es, mined):
    odd = {
        "empty": {},
        "stop": {"text": "of the and"},
        "unknown": {"text": "qzxv wkjh"},
        "common": {"text": "The patient reports"},
        "long": {"text": "x" * 40_000},
        "half": {"text": "mild \ud83d asthma"},
    }
    indices.put(es, mined, odd)

    assert es_keyphrase.enrich(cluster, mined)["written"] == len(odd)

    status = es_keyphrase.status(cluster, mined)
    assert (status["coverage"], status["stale"]) == (1.0, 0)
    assert indices.ours(es, mined)["empty"]["a"]["norm"] is None
    found = es_keyphrase.similar(cluster, mined, "The patient reports mild asthma", size=50)
    assert {"empty", "stop", "unknown"}.isdisjoint(row["id"] for row in found)


def test_dots_in_phrases_and_labels_are_stored_and_found(cluster, mined, documents):
    stented = {id for id, doc in documents.items() if "2.5 mm" in doc["text"]}

    found = es_keyphrase.similar(cluster, mined, "Stent of 2.5 mm", size=len(stented))

    assert {row["id"] for row in found} == stented
    assert found[0]["labels"] == ["I21.9"]


def test_scores_do_not_depend_on_the_number_of_shards(cluster, es, index_name, model):
    scores = []
    for shards in (1, 3):
        name = f"{index_name}-{shards}"
        indices.create(es, name, indices.records(12), settings={"number_of_shards": shards})
        es_keyphrase.import_model(cluster, name, model, in_place=True)
        rows = es_keyphrase.similar(cluster, name, "Mild asthma and a hip fracture", size=12)
        scores.append({row["id"]: row["score"] for row in rows})

    assert len(scores[0]) > 3
    assert scores[1] == pytest.approx(scores[0])


def test_predictions_go_on_unlabelled_records_and_are_never_learned_from(cluster, es, mined):
    indices.put(es, mined, {"new": FRACTURE, "blank": {"text": "qzxv"}})
    es_keyphrase.enrich(cluster, mined)
    assert not any("predicted" in ours for ours in indices.ours(es, mined).values())

    assert es_keyphrase.enrich(cluster, mined, predict=True)["written"] == 2

    stored = indices.stored(es, mined)
    predicted = {id: doc["keyphrase"].get("predicted") for id, doc in stored.items()}
    assert {id: labels for id, labels in predicted.items() if labels} == {"new": ["bone"]}
    assert 0 < stored["new"]["keyphrase"]["predicted_scores"][0] <= 1
    [phrases] = stored["new"]["keyphrase"]["predicted_phrases"]
    assert phrases[0] in FRACTURE["text"]
    assert "labels" not in stored["new"]
    assert stored["new"]["keyphrase"]["labels"] == []
    assert es_keyphrase.enrich(cluster, mined, predict=True)["written"] == 0
    assert es_keyphrase.enrich(cluster, mined)["written"] == 0
    for id in [id for id, doc in stored.items() if doc.get("labels") == ["bone"]]:
        es.delete(index=mined, id=id)
    es_keyphrase.mine(cluster, mined)
    assert "bone" not in es_keyphrase.export_model(cluster, mined).classes


def test_a_prediction_follows_its_record(cluster, es, mined):
    indices.put(es, mined, {"new": FRACTURE})
    es_keyphrase.enrich(cluster, mined, predict=True)

    def predicted_after(change, **options):
        es.update(index=mined, id="new", doc=change)
        es_keyphrase.enrich(cluster, mined, **options)
        return indices.ours(es, mined)["new"]["predicted"]

    assert predicted_after({"text": "Mild asthma with a night cough."}) == ["lung"]
    assert predicted_after({"text": "Cough, cast."}, predict=True, min_confidence=1.0) == []
    assert predicted_after(FRACTURE, predict=True) == ["bone"]
    assert predicted_after({"labels": ["lung"]}) == []


def test_predicting_needs_labels(cluster, index_name):
    texts = [{"text": doc["text"]} for doc in indices.records(12).values()]
    es_keyphrase.index(cluster, index_name, texts)

    with pytest.raises(ModelError, match="too few labelled"):
        es_keyphrase.enrich(cluster, index_name, predict=True)


def test_filter_limits_learning_but_every_record_is_enriched(cli, cluster, index_name, documents):
    (report,) = cli("mine", index_name, "--in-place", "--filter", "NOT labels:bone", "--json").rows

    assert report["written"] == len(documents)
    assert set(es_keyphrase.export_model(cluster, index_name).classes) == {"lung", "I21.9"}
    with pytest.raises(ModelError, match="match `filter=`"):
        es_keyphrase.mine(cluster, index_name, filter={"match_none": {}})


def test_a_large_index_is_sampled_by_class_and_reweighted(cluster, es, index_name, monkeypatch):
    many = indices.records(600)
    skewed = {id: doc for id, doc in many.items() if doc["labels"] == ["lung"] or doc["views"] < 45}
    indices.create(es, index_name, skewed)
    monkeypatch.setattr(limits, "LEARN_RECORDS", 60)
    from es_keyphrase.jobs import mine as mining

    learn, taught = mining.learn, {}

    def watched(records, settings, *, weights, progress):
        taught["sampled"] = Counter(record.labels[0] for record in records)
        taught["weighted"] = Counter()
        for record, weight in zip(records, weights, strict=True):
            taught["weighted"][record.labels[0]] += weight
        return learn(records, settings, weights=weights, progress=progress)

    monkeypatch.setattr(mining, "learn", watched)

    assert es_keyphrase.mine(cluster, index_name, in_place=True)["written"] == 230

    assert taught["sampled"].total() <= 60
    assert taught["sampled"]["bone"] == taught["sampled"]["I21.9"] == 15
    assert taught["weighted"] == pytest.approx({"lung": 200, "bone": 15, "I21.9": 15}, rel=1e-4)


def test_only_keywords_writes_nothing_else_and_agrees_with_keywords(cluster, es, mined):
    indices.put(es, mined, {"new": {**FRACTURE, "keywords": ["the author's own"]}})

    assert es_keyphrase.enrich(cluster, mined, only="keywords")["written"] == 1

    stored = indices.stored(es, mined)["new"]
    assert set(stored["keyphrase"]) == {"keywords", "keyword_scores", "hash"}
    assert stored["keywords"] == ["the author's own"]
    (row,) = es_keyphrase.annotate(es_keyphrase.export_model(cluster, mined), [FRACTURE])
    assert stored["keyphrase"]["keywords"] == [keyword["text"] for keyword in row["keywords"]] != []
    assert es_keyphrase.enrich(cluster, mined, only="keywords")["written"] == 0
    assert es_keyphrase.enrich(cluster, mined)["written"] == 1


def test_an_index_mined_for_keywords_alone_stays_so_until_told(cluster, es, index_name, documents):
    es_keyphrase.mine(cluster, index_name, in_place=True, only="keywords")
    indices.put(es, index_name, {"new": FRACTURE})
    es_keyphrase.enrich(cluster, index_name)

    assert all(o["keywords"] and "stems" not in o for o in indices.ours(es, index_name).values())
    assert es_keyphrase.status(cluster, index_name)["coverage"] == 1.0
    with pytest.raises(ModelError, match='only="all"'):
        es_keyphrase.search(cluster, index_name, "hip fracture")

    es_keyphrase.mine(cluster, index_name, only="all")
    assert es_keyphrase.search(cluster, index_name, "hip fracture")["hits"]


def test_a_vocabulary_is_kept_to_until_it_is_dropped(cluster, es, mined, tmp_path):
    terms = tmp_path / "terms.txt"
    terms.write_text("hip fracture\nasthma\n")
    free = indices.ours(es, mined)["r0"]["keywords"]

    es_keyphrase.enrich(cluster, mined, only="keywords", vocabulary=terms)
    indices.put(es, mined, {"new": FRACTURE})

    assert es_keyphrase.enrich(cluster, mined)["written"] == 1
    written = {word for ours in indices.ours(es, mined).values() for word in ours["keywords"]}
    assert written == {"hip fracture", "asthma"}
    es_keyphrase.enrich(cluster, mined, vocabulary=False)
    assert indices.ours(es, mined)["r0"]["keywords"] == free


def test_the_helper_writes_what_enrich_would(cluster, es, mined):
    actions = [
        {"_index": mined, "_id": "nested", "_source": FRACTURE},
        {"_index": mined, "_id": 7, "_op_type": "create", **FRACTURE},
        {"_index": mined, **FRACTURE, "fee": Decimal("1.5"), "seen": date(2024, 1, 1)},
        {"_index": mined, "_id": "r0", "_op_type": "update", "doc": {"views": 5}},
        {"_index": mined, "_id": "r1", "_op_type": "delete"},
    ]
    given = copy.deepcopy(actions)

    helpers.bulk(es, es_keyphrase.enrich_actions(cluster, mined, actions))

    report = es_keyphrase.enrich(cluster, mined)
    assert (report["records"], report["written"]) == (32, 0)
    assert actions == given


def test_max_rate_paces_the_job(proxy, through, index_name, documents, model):
    started = time.monotonic()

    es_keyphrase.import_model(through, index_name, model, in_place=True, max_rate=20)

    assert time.monotonic() - started >= 1.4
    assert [request.body.count(b"\n") // 2 for request in proxy.seen("_bulk")] == [10, 10, 10]


@pytest.mark.parametrize(
    "options",
    [
        {"max_rate": 0},
        {"slice": "3/2"},
        {"slice": "half"},
        {"only": "labels"},
        {"min_confidence": 0.5},
        {"follow": True, "slice": "1/2"},
    ],
)
def test_bad_options_are_refused_before_any_request(proxy, through, options):
    with pytest.raises(SettingsError):
        es_keyphrase.enrich(through, "any", **options)

    assert proxy.requests == []


def test_a_name_in_one_record_shows_in_no_log_error_listing_or_report(
    cluster, cli, es, index_name, caplog, tmp_path
):
    caplog.set_level(logging.DEBUG)
    documents = indices.records(1_500)
    documents["r7"]["text"] += " Zebedee Quillfeather was seen. Zebedee Quillfeather coughs."
    documents["bad"] = {"text": "Zebedee Quillfeather", "labels": ["Zebedee Quillfeather " * 99]}
    indices.create(es, index_name, documents)

    with pytest.raises(RejectedError) as caught:
        es_keyphrase.mine(cluster, index_name, in_place=True)

    assert [row["id"] for row in caught.value.report["rejected"]] == ["bad"]
    failed = cli("enrich", index_name)
    assert "'bad'" in indices.one_error(failed)
    assert "bad" in failed.stdout
    phrases = cli("phrases", index_name, "--json").rows
    said = [
        caught.value,
        caught.value.report,
        failed,
        phrases,
        cli("suggest", index_name, "zeb", "--json").rows,
        es_keyphrase.status(cluster, index_name),
        es_keyphrase.check(cluster, index_name),
        caplog.text,
    ]
    assert phrases
    assert "zebed" not in str(said).lower()
    assert "quillfeath" not in str(said).lower()

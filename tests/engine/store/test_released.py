"""Indices that earlier releases wrote: they answer as they did, and `mine` moves them."""

import json
import lzma
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest
from harness import faults, indices

import es_keyphrase
from es_keyphrase import ClusterError, ModelError

pytestmark = pytest.mark.module("mapper-extras")

NEW = {"title": "Watery diarrhoea", "text": "Severe dehydration after travel.", "labels": ["0010"]}


@pytest.fixture(params=["0.1.0", "0.2.0"])
def old(request, es, index_name):
    """A release's indices, restored under names of this test's own."""
    text = lzma.decompress(
        (Path(__file__).parent / f"released/{request.param}.json.xz").read_bytes()
    )
    dump = json.loads(text.decode().replace("released-", f"{index_name}-"))
    for name, index in dump["indices"].items():
        settings = {"index.hidden": "keyphrase-model" in name}
        indices.create(es, name, index["documents"], mappings=index["mappings"], settings=settings)
    names = {kind: f"{index_name}-{kind}" for kind in ("own", "source", "copy")}
    return SimpleNamespace(**dump, **names)


latest_only = pytest.mark.parametrize("old", ["0.2.0"], indirect=True)


def found(cluster, name, phrase):
    return [hit["id"] for hit in es_keyphrase.search(cluster, name, phrase, size=30)["hits"]]


def scores(cluster, name, text):
    return {hit["id"]: hit["score"] for hit in es_keyphrase.similar(cluster, name, text, size=30)}


def roles(cluster, name):
    return {v["role"]: v["version"] for v in es_keyphrase.status(cluster, name)["versions"]}


def assert_answers(cluster, name, text, then, tolerance=1e-4):
    assert {phrase: found(cluster, name, phrase) for phrase in then["search"]} == then["search"]
    assert scores(cluster, name, text) == pytest.approx(then["similar"], abs=tolerance)
    for method, labels in then["labels"].items():
        ranking = es_keyphrase.classify(cluster, name, text, method=method)["ranking"]
        assert {row["label"]: row["score"] for row in ranking} == pytest.approx(labels, abs=0.01)
    assert es_keyphrase.status(cluster, name)["stale"] == 0


def curation(cluster, name):
    return [(row["kind"], row["text"]) for row in es_keyphrase.curate(cluster, name)]


def test_old_indices_answer_as_they_did_and_need_no_write(proxy, through, old):
    for kind, name in (("own", old.own), ("copy", old.source)):
        then = old.answers[kind]
        assert_answers(through, name, old.text, then)
        assert roles(through, name) == then["versions"]
        assert curation(through, name) == [(row["kind"], row["text"]) for row in then["curation"]]
        assert es_keyphrase.export_model(through, name).version == then["versions"]["live"]
        assert es_keyphrase.enrich(through, name)["written"] == 0
    assert {old.own, old.copy} <= set(es_keyphrase.indices(through))
    assert proxy.writes() == []


@latest_only
def test_an_old_index_lists_its_phrases_and_says_that_it_knows_no_negation(cluster, old):
    assert (
        es_keyphrase.phrases(cluster, old.own, top=3) == es_keyphrase.phrases(cluster, old.own)[:3]
    )
    assert es_keyphrase.search(cluster, old.own, facets=True)["facets"]["phrases"]
    with pytest.raises(ModelError, match="did not mark negated"):
        es_keyphrase.search(cluster, old.own, "fever", mentions="affirmed")


def test_enrich_writes_what_the_release_wrote(cluster, es, old):
    before = indices.ours(es, old.own)
    indices.put(es, old.own, indices.theirs(es, old.own))
    indices.put(es, old.source, {"new": NEW})

    es_keyphrase.enrich(cluster, old.own)
    assert es_keyphrase.enrich(cluster, old.copy)["written"] == 1

    for id, ours in indices.ours(es, old.own).items():
        assert (ours["stems"], ours["model"]) == (before[id]["stems"], before[id]["model"])
        assert ours["b"]["vector"] == before[id]["b"]["vector"]
    assert_answers(cluster, old.own, old.text, old.answers["own"])
    assert indices.ours(es, old.copy)["new"]["keywords"] == ["watery diarrhoea"]
    assert "new" in scores(cluster, old.copy, NEW["title"])


@pytest.mark.parametrize("old", ["0.3.0"], indirect=True)
def test_an_index_in_the_present_formats_answers_and_is_enriched_as_it_was(cluster, es, old):
    then, before = old.answers["own"], indices.ours(es, old.own)
    assert_answers(cluster, old.own, old.text, then)
    assert roles(cluster, old.own) == then["versions"]
    indices.put(es, old.own, indices.theirs(es, old.own))

    es_keyphrase.enrich(cluster, old.own, predict=True, min_confidence=0.25)

    for id, ours in indices.ours(es, old.own).items():
        for key in ("stems", "negation", "phrases", "keywords", "labels", "b"):
            assert ours[key] == before[id][key]
    assert indices.ours(es, old.own)["letter-74"]["predicted"] == before["letter-74"]["predicted"]
    assert es_keyphrase.record(cluster, old.own, "letter-03")["labels"] == ["new"]


def test_rollback_and_remove_work_before_any_mine(cluster, es, old, quick):
    theirs = indices.theirs(es, old.own)

    es_keyphrase.rollback(cluster, old.own)
    assert_answers(cluster, old.own, old.text, old.answers["own after rollback"])
    assert "tokens" not in str(es.indices.get_mapping(index=old.own))

    es_keyphrase.remove(cluster, old.own)
    assert indices.theirs(es, old.own) == theirs
    assert not any(indices.ours(es, old.own).values())
    assert not es.indices.exists(index=f"{old.own}.keyphrase-model")


@pytest.mark.parametrize("kind", ["own", "copy"])
def test_mine_moves_an_index_over_and_rollback_brings_the_model_back(cluster, es, old, kind, quick):
    name, then = getattr(old, kind), old.answers[kind]
    curated, theirs = curation(cluster, name), indices.theirs(es, name)

    es_keyphrase.mine(cluster, name)

    assert es_keyphrase.export_model(cluster, name).analysis == 2
    assert curation(cluster, name) == curated
    assert all(row["mined"] for row in es_keyphrase.curate(cluster, name))
    assert indices.theirs(es, name) == theirs
    assert es_keyphrase.status(cluster, name)["stale"] == 0
    for ours in indices.ours(es, name).values():
        (slot,) = filter(None, (ours.get("a"), ours.get("b")))
        assert not slot.get("vector")
    if kind == "own":
        assert indices.ours(es, name)["letter-74"]["hash"]["predicted"].endswith(":0.25")
    assert found(cluster, name, "watery diarrhoea") == then["search"]["watery diarrhoea"]

    es_keyphrase.rollback(cluster, name)

    assert roles(cluster, name)["live"] == then["versions"]["live"]
    # The paper's vectors are stored exactly; the default's weights are now rounded to tiers.
    assert_answers(cluster, name, old.text, then, 0.1 if kind == "own" else 1e-3)
    assert '"vector": [{' not in json.dumps(indices.ours(es, name))


@latest_only
def test_no_query_fails_or_misses_while_mine_moves_an_index(node_url, cluster, old):
    expected, done = old.answers["own"]["search"], threading.Event()

    def query_loop():
        reader, versions = es_keyphrase.connect(node_url), set()
        while not done.wait(0.05):
            for phrase in ("X-ray", "διάρροια", "heart attack"):
                assert set(found(reader, old.own, phrase)) == set(expected[phrase])
            assert {"letter-01", "letter-03", "letter-04"} <= set(scores(reader, old.own, old.text))
            versions.add(es_keyphrase.about(reader, old.own)["version"])
        return versions

    with ThreadPoolExecutor(1) as pool:
        loop = pool.submit(query_loop)
        try:
            es_keyphrase.mine(cluster, old.own, max_rate=20)
        finally:
            done.set()

    assert len(loop.result()) == 2


@latest_only
def test_a_move_that_stopped_can_be_undone_and_made_again(proxy, through, cluster, old, quick):
    proxy.on("^PUT .*/_doc/state", faults.answer(400), skip=1)
    with pytest.raises(ClusterError):
        es_keyphrase.mine(through, old.own)
    assert scores(cluster, old.own, old.text) == pytest.approx(old.answers["own"]["similar"], 1e-4)
    assert es_keyphrase.enrich(cluster, old.own)["written"] == 0

    es_keyphrase.rollback(cluster, old.own)
    assert_answers(cluster, old.own, old.text, old.answers["own"])

    es_keyphrase.mine(cluster, old.own)
    assert es_keyphrase.status(cluster, old.own)["coverage"] == 1


def test_an_old_model_imports_into_a_new_index_and_its_own(cluster, es, old, quick, tmp_path):
    file, new = tmp_path / "old.model", f"{old.own}-new"
    es_keyphrase.export_model(cluster, old.copy, file)
    indices.create(es, new, indices.stored(es, old.source))

    es_keyphrase.import_model(cluster, new, file, in_place=True)
    es_keyphrase.import_model(cluster, old.copy, file)

    for name in (new, old.copy):
        assert_answers(cluster, name, old.text, old.answers["copy"], 1e-3)
        assert '"vector": [{' not in json.dumps(indices.ours(es, name))


@latest_only
def test_a_moved_index_reindexes_into_one_with_no_mapping(cluster, es, old, quick):
    es_keyphrase.mine(cluster, old.own)

    indices.create(es, f"{old.own}-2", indices.stored(es, old.own))

    fields = cluster.call("GET", f"/{old.own}-2/_field_caps?fields=keyphrase.*")["fields"]
    assert not [name for name in fields if ".vector" in name]


@latest_only
def test_a_rollover_with_the_old_template_is_completed(cluster, es, old, model, quick):
    alias, mappings = f"{old.own}-alias", old.indices[old.own]["mappings"]
    indices.create(es, f"{alias}-1", indices.records(9), aliases={alias: {}})
    es_keyphrase.import_model(cluster, alias, model, in_place=True)
    rows = es_keyphrase.enrich_documents(cluster, alias, [{"id": "late", "text": "Mild asthma."}])
    indices.create(
        es, f"{alias}-2", {"late": rows[0]["document"]}, aliases={alias: {}}, mappings=mappings
    )

    with pytest.raises(es_keyphrase.ModelError, match="lacks our mapping"):
        es_keyphrase.similar(cluster, alias, "Mild asthma")
    assert es_keyphrase.enrich(cluster, alias)["written"] == 1

    assert "late" in scores(cluster, alias, "Mild asthma")


@latest_only
def test_a_role_for_the_old_model_index_alone_still_serves(proxy, through, old):
    proxy.on("keyphrase-models", faults.answer(403, "security_exception"), times=indices.ALWAYS)

    assert found(through, old.own, "X-ray") == ["letter-74"]


@latest_only
def test_a_decision_on_an_old_index_outlasts_the_move_and_a_remove(cluster, old, quick):
    id = next(iter(old.answers["own"]["similar"]))
    es_keyphrase.decide(cluster, old.own, [{"id": id, "labels": ["new"]}], new_labels=True)
    assert es_keyphrase.record(cluster, old.own, id)["labels"] == ["new"]

    es_keyphrase.mine(cluster, old.own)
    assert es_keyphrase.record(cluster, old.own, id)["labels"] == ["new"]

    es_keyphrase.remove(cluster, old.own)
    es_keyphrase.mine(cluster, old.own, in_place=True)
    assert es_keyphrase.record(cluster, old.own, id)["labels"] == ["new"]

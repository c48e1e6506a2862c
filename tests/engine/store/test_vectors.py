"""Vectors as tokens, and what our fields do to the user's own queries."""

import numpy as np
import pytest
from harness import indices

import es_keyphrase
from es_keyphrase.core.sparse import Sparse, pointers
from es_keyphrase.engine.store import vectors
from es_keyphrase.engine.store.layout import misread, record_label, stored_label
from es_keyphrase.engine.store.vectors import ONE_TIER, TWO_TIERS
from es_keyphrase.text.records import Record


def rows(*each):
    ids = np.array([id for row in each for id in row], np.int32)
    weights = np.array([weight for row in each for weight in row.values()], np.float32)
    return Sparse(pointers(list(map(len, each))), ids, weights)


def as_stored(unit, tiers):
    """What the cluster scores in place of unit vectors: each weight is its nearest tier."""
    weights = np.take(tiers, abs(unit.values[:, None] - np.array(tiers)).argmin(axis=1))
    rows = np.repeat(np.arange(unit.n_rows), np.diff(unit.ptr))
    return unit._replace(values=weights / np.sqrt(np.bincount(rows, weights**2))[rows])


def test_a_token_is_the_phrase_and_its_tier_in_base_62():
    light, heavy = TWO_TIERS

    tokens, norms = vectors.encode(rows({}, {0: 0.1, 31: 0.9}, {}, {4_999_999: 1.0}, {}), TWO_TIERS)

    assert tokens == [None, "_0 _11", None, "_FXsj", None]
    assert norms == [None, pytest.approx(np.hypot(light, heavy)), None, pytest.approx(heavy), None]


@pytest.mark.parametrize("tiers", [ONE_TIER, TWO_TIERS])
def test_the_clauses_over_the_norm_are_the_cosine_of_the_stored_vector(tiers):
    chance = np.random.default_rng(0)
    ids = chance.choice(5_000_000, 40, replace=False)
    stored = rows(dict(zip(ids[:30], chance.uniform(0.05, 0.4, 30), strict=True)))
    query = chance.uniform(0.05, 0.4, 30)

    (tokens,), (norm,) = vectors.encode(stored, tiers)
    clauses = [one["term"]["f"] for one in vectors.term_clauses("f", ids[10:], query, tiers)]

    score = sum(clause["boost"] for clause in clauses if clause["value"] in tokens.split())
    assert score / norm == pytest.approx(as_stored(stored, tiers).values[10:] @ query[:20])


def test_no_norm_is_a_number_of_three_decimals_or_fewer():
    sizes = range(1, 1_025)
    norms = np.float32(
        vectors.encode(rows(*(dict.fromkeys(range(n), 0.1) for n in sizes)), ONE_TIER)[1]
    )

    assert not (norms == np.float32(norms.astype(float).round(3))).any()


@pytest.mark.parametrize("label", ["2024-01-15", "2024-01", "_2024-01", "2024/01/15 10:00:00"])
def test_a_label_that_reads_as_a_date_is_marked_and_comes_back(label):
    assert stored_label(label) == f"_{label}"
    assert record_label(stored_label(label)) == label


@pytest.mark.parametrize("label", ["155.0", "0010", "E11.9", "_private", "2024 report"])
def test_any_other_label_is_stored_as_it_is(label):
    assert stored_label(label) == record_label(label) == label


def test_dates_and_numbers_are_no_phrases():
    values = ["2024-01-15T10:00:00Z", "2.5", "1e5", "47", "3D printing", "covid-19", "2024 budget"]

    assert misread(values) == set(values[:4])


def test_the_cluster_scores_the_stored_vector_exactly(cluster, mined, model, documents):
    records = [model.settings.fields.record(source, id) for id, source in documents.items()]
    stored = as_stored(model.read(records).vectors(), TWO_TIERS)
    text = "The patient reports mild asthma and chest pain."
    query = dict(zip(*model.read([Record.of(text)]).queries().row(0), strict=True))
    cosines = {
        record.id: sum(query.get(id, 0) * weight for id, weight in zip(*stored.row(i), strict=True))
        for i, record in enumerate(records)
    }

    hits = es_keyphrase.classify(cluster, mined, text, neighbours=30)["neighbours"]

    assert len(hits) >= 10
    expected = {id: cosine for id, cosine in cosines.items() if cosine}
    assert {hit["id"]: hit["score"] for hit in hits} == pytest.approx(expected, rel=1e-5)


def test_a_vector_that_another_model_left_is_not_scored(cluster, es, mined):
    es.update(index=mined, id="r0", doc={"keyphrase": {"a": {"model": "_other"}}}, refresh=True)

    hits = es_keyphrase.similar(
        cluster, mined, "The patient reports asthma, cough, wheeze", size=30
    )

    assert {"r0", "r3"} & {hit["id"] for hit in hits} == {"r3"}


def test_queries_over_all_fields_work_and_typed_words_match_nothing_hidden(es, mined, model):
    def total(query):
        return es.count(index=mined, query=query)["count"]

    ours = indices.ours(es, mined)["r20"]
    hidden = [*ours["a"]["tokens"].split(), ours["id"], ours["model"], "_troponin"]
    typed = [value.lstrip("_") for value in hidden] + [str(ours["a"]["norm"])]
    private = ["keyphrase.stems", "keyphrase.id", "keyphrase.model", "keyphrase.a.*"]

    assert model.version in typed
    for word in typed:
        assert total({"multi_match": {"query": word, "fields": private}}) == 0
    assert total({"query_string": {"query": typed[-1]}}) == 0
    for field in ("keyphrase", "keyphrase.a", "keyphrase.*"):
        assert total({"exists": {"field": field}}) == 30
    for kind in ("best_fields", "cross_fields", "phrase"):
        for fields in ("*.*", "key*"):
            assert total({"multi_match": {"query": "lung", "fields": [fields], "type": kind}}) == 10
            assert total({"multi_match": {"query": "a yak", "fields": [fields], "type": kind}}) == 0

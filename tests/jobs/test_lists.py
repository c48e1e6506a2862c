"""Lists and facets on a real node: what sets a subset apart, with true and present counts."""

import pytest

import es_keyphrase

TOPICS = {
    "heart": "He was treated for atrial fibrillation (AF) with a pacemaker",
    "lung": "She was treated for pleural effusion (PE) with a drain",
    "clot": "He was treated for pulmonary embolism (PE) with heparin",
}
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"]


def ward_records():
    """Every record names the blood pressure, so it is the commonest term and the least telling."""
    records = [
        {
            "id": f"{label}-{n}",
            "text": f"{topic} on {day}. The blood pressure of this {label} case rose on {day}.",
            "labels": [label, *["urgent"] * (n < 2)],
            "ward": "north" if label == "lung" else "south",
            "patient": f"{label}-{n // 2}",
        }
        for label, topic in TOPICS.items()
        for n, day in enumerate(DAYS)
    ]
    return [*records, {"id": "short", "text": "Known AF.", "labels": ["heart"], "patient": "x"}]


def mined(cluster, es, name, **options):
    es.indices.create(index=name, settings={"number_of_shards": 3})
    es_keyphrase.index(cluster, name, ward_records(), in_place=True, **options)
    return name


@pytest.fixture(scope="module")
def wards(cluster, es, module_index_name):
    return mined(cluster, es, module_index_name, group_field="patient")


def texts(rows):
    return [row["text"] for row in rows]


def test_the_list_holds_whole_terms_unless_all_is_asked_for(cluster, wards):
    listed = texts(es_keyphrase.phrases(cluster, wards))
    features = texts(es_keyphrase.phrases(cluster, wards, all=True))

    assert {"atrial fibrillation", "pleural effusion", "blood pressure"} <= set(listed)
    assert "treated for atrial" in set(features) - set(listed)


def test_asking_for_each_feature_and_reading_the_records_agree(cluster, letters):
    asked = es_keyphrase.phrases(cluster, letters, all=True, top=70)

    assert asked == es_keyphrase.phrases(cluster, letters, all=True)[:70]


@pytest.mark.parametrize("subset", [{"label": "lung"}, {"filter": {"match": {"ward": "north"}}}])
def test_a_subset_lists_what_sets_it_apart(cluster, wards, subset):
    rows = es_keyphrase.phrases(cluster, wards, **subset)

    assert "pleural effusion" in texts(rows[:3])
    assert "blood pressure" not in texts(rows[:3])
    assert "atrial fibrillation" not in texts(rows)


def test_facets_rank_by_distinctiveness_and_survey_the_index_with_no_phrase(cluster, wards):
    subset = es_keyphrase.search(cluster, wards, "pacemaker", facets=True, facet_size=3)
    whole = es_keyphrase.search(cluster, wards, facets=True)

    values = [row["value"] for row in subset["facets"]["phrases"]]
    assert "atrial fibrillation" in values
    assert "blood pressure" not in values
    assert whole["total"] == len(ward_records())
    assert {"value": "blood pressure", "count": 18} in whole["facets"]["phrases"]


@pytest.mark.parametrize("criteria", [{}, {"phrase": "treated"}, {"with_labels": ["urgent"]}])
def test_choosing_a_facet_value_gives_its_count(cluster, wards, criteria):
    facets = es_keyphrase.search(cluster, wards, **criteria, facets=True, facet_size=3)["facets"]

    assert facets["labels"]
    for name, rows in facets.items():
        option = "with_labels" if name == "labels" else name
        for row in rows:
            narrower = {**criteria, option: [*criteria.get(option, ()), row["value"]]}
            assert es_keyphrase.search(cluster, wards, **narrower)["total"] == row["count"]


@pytest.mark.parametrize("label", [None, "heart"])
def test_choosing_a_listed_term_gives_its_count(cluster, wards, label):
    for row in es_keyphrase.phrases(cluster, wards, label=label, top=5):
        found = es_keyphrase.search(cluster, wards, phrases=row["text"], labels=label)
        assert found["total"] == row["records"]


def test_an_index_of_keywords_alone_lists_its_terms_and_features(cluster, es, index_name):
    for record in ward_records():
        es.index(index=index_name, id=record["id"], document=record)
    es.indices.refresh(index=index_name)
    es_keyphrase.mine(cluster, index_name, in_place=True, only="keywords")

    assert "pleural effusion" in texts(es_keyphrase.phrases(cluster, index_name, top=15))
    assert "She" not in texts(es_keyphrase.phrases(cluster, index_name))
    clots = texts(es_keyphrase.phrases(cluster, index_name, label="clot"))
    assert "pulmonary embolism" in clots
    assert "pleural effusion" not in clots
    assert "effusion" in texts(es_keyphrase.phrases(cluster, index_name, all=True))


def test_abbreviations_are_listed_and_accepted_unless_ambiguous(cluster, es, index_name):
    index = mined(cluster, es, index_name)

    offered = es_keyphrase.curate(cluster, index)
    saved = es_keyphrase.curate(cluster, index, accept_abbreviations=True)

    assert {(row["kind"], row["text"], row["means"]) for row in offered} == {
        ("abbreviation", "AF", "atrial fibrillation"),
        ("ambiguous abbreviation", "PE", "pleural effusion"),
        ("ambiguous abbreviation", "PE", "pulmonary embolism"),
    }
    assert [(row["kind"], row["text"]) for row in saved] == [("synonym", "AF")]
    assert texts(es_keyphrase.curate(cluster, index)) == ["AF", "PE", "PE"]
    [row] = es_keyphrase.suggest(cluster, index, "atrial f")
    assert row["count"] == es_keyphrase.search(cluster, index, row["text"])["total"] == 7


@pytest.mark.parametrize("options", [{"group_field": "patient"}, {"preset": "paper"}])
def test_no_list_shows_what_too_few_present_records_share(cluster, es, index_name, options):
    index = mined(cluster, es, index_name, **options)

    def shown():
        return str(
            [
                es_keyphrase.phrases(cluster, index),
                es_keyphrase.phrases(cluster, index, all=True),
                es_keyphrase.phrases(cluster, index, all=True, label="heart", top=10),
                es_keyphrase.phrases(cluster, index, label="heart"),
                es_keyphrase.terms(cluster, index),
                es_keyphrase.suggest(cluster, index, "atr"),
                es_keyphrase.curate(cluster, index),
                es_keyphrase.search(cluster, index, facets=True, facet_size=100)["facets"],
            ]
        )

    assert "atrial" in shown()

    # One record is left, or the two of one patient.
    for n in range(2 if "group_field" in options else 1, len(DAYS)):
        es.delete(index=index, id=f"heart-{n}", refresh=True)

    assert "atrial" not in shown()
    assert "pleural" in shown()

"""Affirmed and negated mentions, decided on a real node."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import es_keyphrase
from es_keyphrase import SettingsError
from es_keyphrase.engine.query.phrases import Wording, occurs
from es_keyphrase.engine.store.layout import Layout
from es_keyphrase.engine.store.stems import NEGATED, Sentences, of_both_models

AFFIRMED = ["She has fever.", "No cough but high fever."]
DENIED = [
    "No fever.",
    "Denies fever.",
    "Fever: no",
    "Negative for fever.",
    "No cough, nausea, rash or fever.",
    "Seen today with 500mg of aspirin. Fever was ruled out.",
]
BOTH = "No fever on Monday. High fever since."
OTHERS = [
    "Ασθενής χωρίς πυρετό.",
    "Δεν έχει πυρετό.",
    "Έχει υψηλό πυρετό.",
    "No change in the effusion.",
    "The parcel has not arrived.",
    "Diabetes without complications.",
]
WORDS = ["artery", "narrow", "pain", "no", "but", "without", "the", "5mg"]


@pytest.fixture(scope="module")
def index(cluster, module_index_name):
    dice = random.Random(3)
    made = [
        " ".join(f"The {' '.join(dice.choices(WORDS, k=dice.randint(1, 8)))}." for _ in range(3))
        for _ in range(60)
    ]
    texts = dict.fromkeys([*AFFIRMED, *DENIED, BOTH, *OTHERS, *made])
    records = [{"id": text, "text": text, "labels": [str(text in DENIED)]} for text in texts]
    es_keyphrase.index(cluster, module_index_name, records)
    return module_index_name


def found(cluster, index, *phrase, **options):
    result = es_keyphrase.search(cluster, index, *phrase, size=100, **options)
    assert result["total"] == len(result["hits"])
    return {hit["id"]: hit for hit in result["hits"]}


@pytest.mark.parametrize(
    ("phrase", "affirmed", "negated"),
    [
        ("fever", [*AFFIRMED, BOTH], [*DENIED, BOTH]),
        ("πυρετός", OTHERS[2:3], OTHERS[:2]),
        ("effusion", ["No change in the effusion."], []),
        ("parcel arrived", [], ["The parcel has not arrived."]),
        ("diabetes without complications", ["Diabetes without complications."], []),
    ],
)
def test_mentions_choose_the_records(cluster, index, phrase, affirmed, negated):
    assert found(cluster, index, phrase, mentions="affirmed").keys() == set(affirmed)
    assert found(cluster, index, phrase, mentions="negated").keys() == set(negated)
    assert found(cluster, index, phrase).keys() == {*affirmed, *negated}


def test_each_span_and_mark_says_whether_it_is_negated(cluster, index):
    every = found(cluster, index, "fever")[BOTH]
    affirmed = found(cluster, index, "fever", mentions="affirmed")[BOTH]

    assert every["phrases"][0]["negated"] == every["snippets"][0]["negated"] == [True, False]
    assert affirmed["phrases"][0]["spans"] == every["phrases"][0]["spans"][1:]


def test_evidence_says_it_too(cluster, index):
    [hit] = es_keyphrase.similar(cluster, index, "nausea", evidence=True)

    assert [(row["text"], row["negated"]) for row in hit["phrases"]] == [("nausea", [True])]


def test_an_excluded_phrase_counts_the_same_mentions(cluster, index):
    kept = found(cluster, index, "high fever", none_of="cough", mentions="affirmed")

    assert kept.keys() == {"No cough but high fever.", BOTH}


def test_facets_pages_and_the_query_agree(cluster, es, index):
    asked = {"phrase": "fever", "mentions": "negated"}

    pages = [es_keyphrase.search(cluster, index, **asked, size=4, offset=at) for at in (0, 4)]
    facets = es_keyphrase.search(cluster, index, **asked, facets=True)["facets"]
    query = es_keyphrase.phrase_query(cluster, index, **asked)

    assert sorted(hit["id"] for page in pages for hit in page["hits"]) == sorted([*DENIED, BOTH])
    assert facets["labels"] == [{"value": "True", "count": 6}, {"value": "False", "count": 1}]
    assert es.count(index=index, query=query)["count"] == 7


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["artery", "pain", "no", "5mg", "pain. The"]), min_size=1, max_size=3)
)
def test_the_cluster_and_the_flags_agree(cluster, index, words):
    phrase = " ".join(words)

    flags = {id: hit["phrases"][0]["negated"] for id, hit in found(cluster, index, phrase).items()}

    for mentions, flag in (("affirmed", False), ("negated", True)):
        expected = {id for id, own in flags.items() if flag in own}
        assert found(cluster, index, phrase, mentions=mentions).keys() == expected


def test_the_marks_cost_no_entry_for_an_affirmed_stem(es, index):
    held = es.termvectors(index=index, id=BOTH, fields=["keyphrase.negation"])

    assert held["term_vectors"]["keyphrase.negation"]["terms"].keys() == {NEGATED}


def test_a_search_for_any_mention_never_reads_the_marks():
    assert "negation" not in str(occurs(Layout(), Wording(("fever",), 2)))


def test_the_sentences_of_two_models_keep_their_marks_in_place():
    new = Sentences(["_no _fever", "_well _now"], [f"a {NEGATED}"])
    former = Sentences(["_no _fevers", "_well _now"], [f"a {NEGATED}"])

    assert of_both_models(new, former) == (
        ["_no _fever", "_well _now", "_no _fevers"],
        [f"a {NEGATED}", "a a", f"a {NEGATED}"],
    )


def test_a_language_with_no_cues_says_so(cluster, index_name):
    records = [{"id": "1", "text": "Kuume nousi. No fever."}]
    es_keyphrase.index(cluster, f"{index_name}-alone", records, languages=["armenian"])
    es_keyphrase.index(cluster, index_name, records, languages=["english", "armenian"])

    with pytest.raises(SettingsError, match="no negation cues for armenian"):
        es_keyphrase.search(cluster, f"{index_name}-alone", "kuume", mentions="affirmed")
    [note] = es_keyphrase.search(cluster, index_name, "kuume", mentions="affirmed")["notes"]
    assert "no negation cues for armenian" in note

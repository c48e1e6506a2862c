"""Which phrases are terms, how they are spelled and ranked, and which a record holds."""

import random

import numpy as np
import pytest

import es_keyphrase as kp
from es_keyphrase.core.errors import ModelError
from es_keyphrase.extraction.terms import Terms
from es_keyphrase.extraction.terms.ranking import distinctiveness, without_repeats
from es_keyphrase.mining.settings import Curation
from es_keyphrase.model.packing import unpack
from es_keyphrase.text.records import Record

FINDINGS = {
    "heart": ["coronary artery disease", "chest pain", "shortness of breath"],
    "sugar": ["diabetes mellitus type 2", "foot ulcer", "insulin pump"],
}
FRAMES = [
    "A {age}-year-old gentleman came with {0}, and {1} was found in 47,000 checks.",
    "The nurse described the {0}. He was prepped and draped. There is a risk of {1}.",
    "She suffers from {0} and had hypertension, nausea, and {1}.",
]


def letters(count=36):
    chance = random.Random(0)
    for number in range(count):
        label = list(FINDINGS)[number % 2]
        found = chance.sample(FINDINGS[label], 2)
        text = chance.choice(FRAMES).format(*found, age=chance.choice([55, 70]))
        yield {"text": text, "labels": [label]}


@pytest.fixture(scope="module")
def model():
    return kp.train(list(letters()))


def trained(*texts, **options):
    return kp.train([{"text": text} for text in texts], **options)


def shown(model, label=None):
    return [row["text"] for row in model.terms.rows(label)]


def held(model, text):
    return model.read([Record.of(text)]).facets()[0]


def test_terms_are_whole_noun_phrases(model):
    assert {*FINDINGS["heart"], *FINDINGS["sugar"]} <= set(shown(model))
    unwanted = {"artery disease", "coronary artery", "mellitus type", "diabetes mellitus type"}
    unwanted |= {"year-old gentleman", "55-year-old gentleman", "47,000", "prepped", "draped"}
    assert not unwanted & {*shown(model), *model.completions.texts}


def test_a_class_lists_what_sets_it_apart_with_its_own_counts(model):
    rows = list(model.terms.rows("sugar"))
    assert {row["text"] for row in rows[:3]} == set(FINDINGS["sugar"])
    assert not set(FINDINGS["heart"]) & {row["text"] for row in rows}
    for row in rows[:3]:
        assert row["classes"] == ["sugar"]
        assert row["records"] == sum(row["text"] in it["text"] for it in letters())


def test_any_subset_is_ranked_by_distinctiveness_and_not_by_count(model):
    ids = model.terms.ids_of(["chest pain", "no such term", "foot ulcer", "insulin pump"])
    places, scores = model.terms.distinctive(ids, [9, 9, 5, 1], 10, [90, 9, 6, 20], 100)
    assert places.tolist() == [2]
    assert scores[0] > 0


def test_distinctiveness_by_hand():
    (score,) = distinctiveness(np.array([5]), 10, np.array([6]), 100)
    assert score == pytest.approx(4.25 / 10 * np.log(0.5 / (2.06 / 92)))


def test_a_near_repeat_of_a_better_entry_is_left_out():
    ranked = [(0, "toni blair", 50), (1, "blair", 60), (2, "pain", 90), (3, "chest pain", 20)]
    assert list(without_repeats(ranked)) == [0, 2, 3]


def test_a_record_carries_every_term_that_it_holds_in_one_spelling(model):
    text = "FOOT ULCERS and Chest Pains, with pulmonary hypertension. Insulin, pump."
    assert set(held(model, text)) == {"foot ulcer", "chest pain", "hypertension"}


def test_counts_are_those_of_the_records_that_carry_each_term(model):
    carried = model.read([Record.of(it["text"]) for it in letters()]).facets()
    for row in model.terms.rows():
        assert row["records"] == sum(row["text"] in terms for terms in carried)


def test_a_span_is_widened_to_the_term_round_it(model):
    corpus = model.analyzer.analyze_texts(["Signs of coronary artery disease in a semi-zebra"])
    first, last, term = model.terms.widened(corpus, np.array([3, 5]), np.array([4, 7]))
    assert corpus.wordings(first, last) == [
        "coronary artery disease",
        "semi-zebra",
    ]
    assert [model.terms.texts[term[0]], term[1]] == ["coronary artery disease", -1]


def test_keywords_take_the_spelling_of_the_collection(model):
    (best,) = model.read([Record.of("FOOT ULCERS")]).keywords(1)[0]
    assert (best["text"], best["spans"]) == ("foot ulcer", [[0, 11]])


def test_a_keyword_is_not_respelled_as_another_word_with_its_stem():
    model = trained("The organ is old.", "He plays the organ.")
    found = model.read([Record.of("organization"), Record.of("organs")]).keywords(1)
    assert [rows[0]["text"] for rows in found] == ["organization", "organ"]
    model = trained("The transfer is late.", "He made the transfer.")
    assert model.read([Record.of("transferring")]).keywords(1)[0][0]["text"] == "transfer"


def test_greek_is_cited_in_the_nominative():
    model = trained(
        "Η νίκη του Παναθηναϊκού.", "Το γήπεδο του Παναθηναϊκού.", "Έχασε ο Παναθηναϊκός."
    )
    assert held(model, "Φίλοι του Παναθηναϊκού") == ["Παναθηναϊκός"]


def test_capitals_stay_in_names_and_go_where_a_sentence_forced_them():
    model = trained(
        "Atrial flutter was seen in New York. The atrial wall is thin.",
        "Atrial flutter is rare in New York.",
    )
    assert {"atrial flutter", "New York"} <= set(shown(model))


def test_markup_and_addresses_make_no_term():
    page = '<p>The <b>heat</b> <a href="/x">pump</a>. Write to jo.bloggs@example.org.</p>'
    assert shown(trained(page, page + " Soon.")) == ["heat pump"]


def test_what_one_group_alone_holds_is_nowhere_in_the_terms():
    texts = ["The gout of Zyxwvu Qqq (ZQ).", "A visit by Zyxwvu Qqq (ZQ).", "The gout is better."]
    records = [{"text": it, "patient": who} for it, who in zip(texts, "112", strict=True)]
    model = kp.train(records, group_field="patient")
    assert model.terms.texts == ["gout"]
    assert model.terms.abbreviations == []
    assert b"zyxwvu" not in bytes(model.parts["terms"]).lower()


def test_terms_obey_the_curation():
    curation = Curation(
        blocked=("chest pains",),
        pinned=("Not Draped", "47,000 checks"),
        stop_words=("insulin",),
        synonyms={"CAD": "coronary artery disease", "foot ulcer": "diabetic foot"},
    )
    model = kp.train(list(letters()), curation=curation)
    assert {"47,000 checks", "diabetic foot"} <= set(shown(model))
    assert not {"chest pain", "insulin pump", "foot ulcer"} & set(model.terms.texts)
    text = "Chest pain, CAD, a foot ulcer; not draped"
    assert set(held(model, text)) == {"coronary artery disease", "diabetic foot", "Not Draped"}
    keywords = {row["text"].lower() for row in model.read([Record.of(text)]).keywords()[0]}
    assert "chest pain" not in keywords
    assert "coronary artery disease" in keywords


def test_the_paper_preset_has_no_terms():
    assert kp.train(list(letters(8)), preset="paper").terms is None


@pytest.mark.parametrize("texts", [["asthma"], ["of the", "of the"], ["12", "12", "a", ""]])
def test_a_collection_with_nothing_to_share_has_no_terms(texts):
    model = trained(*texts)
    assert shown(model) == held(model, "asthma of the 12") == model.completions.texts == []


@pytest.mark.parametrize("name", ["entries", "class_terms"])
def test_stored_numbers_that_point_outside_are_refused(model, name):
    arrays = dict(unpack(model.parts["terms"])[1])
    arrays[name] = arrays[name] + np.int32(10_000)
    with pytest.raises((ValueError, ModelError)):
        Terms(arrays, model.classes, model.boilerplate)


def test_a_gapped_feature_is_worded_as_most_of_its_records_word_it():
    texts = ["Cataract in each eye."] + ["A cataract, right eye; a well-child check."] * 3
    texts += ["Pain, Zyxwvu knee.", "Pain, Qqq knee."]
    wordings = {row["key"]: row["text"] for row in trained(*texts).listing.rows()}
    assert wordings["cataract eye"] == "cataract, right eye"
    assert wordings["well check"] == "well-child check"
    assert wordings["pain knee"] == "Pain knee"  # what stands in the gap is one record's own


def test_a_small_class_has_terms_though_an_even_sample_would_miss_it(monkeypatch):
    monkeypatch.setattr("es_keyphrase.extraction.learning._COUNTED_WORDS", 1)
    monkeypatch.setattr("es_keyphrase.extraction.learning._LEAST_RECORDS", 20)
    records = list(letters(100))
    records[1:4] = [{"text": "A case of yellow fever.", "labels": ["tropics"]}] * 3
    assert shown(kp.train(records), "tropics") == ["yellow fever"]


def test_a_spelling_does_not_lose_by_being_written_with_and_without_a_capital():
    wordings = ["Windows"] * 3 + ["windows"] * 2 + ["window"] * 3
    model = trained(*(f"It is in {it}, as of {n}." for n, it in enumerate(wordings)))
    assert held(model, "window") == ["Windows"]


def test_the_nominative_of_a_rarer_word_with_the_same_stem_does_not_win():
    texts = ["Πήγε στον αγώνα.", "Μετά τον αγώνα.", "Έληξε ο αγώνας.", "Ήταν τα αγωνίσματα."]
    assert held(trained(*texts, "Για τα αγωνίσματα."), "αγώνες") == ["αγώνας"]


def test_a_repeated_sentence_gives_no_term_with_its_verb():
    model = trained(*["The remote login fails. The canteen menu lacks vegan meals."] * 3)
    assert not [text for text in model.terms.texts[: model.terms.n_whole] if "ails" in text]
    assert not [text for text in shown(model) if "lacks" in text]


def test_a_list_has_one_of_a_roman_and_an_arabic_numeral():
    ranked = [(0, "type 2 diabet", 9), (1, "type ii diabet", 5), (2, "type 3 diabet", 4)]
    assert list(without_repeats(ranked)) == [0, 2]

"""The Authority list, against the paper's algorithm written out plainly."""

import math
import random
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

import es_keyphrase
from es_keyphrase import InputError, SettingsError
from es_keyphrase.core import limits
from es_keyphrase.mining import spelling
from es_keyphrase.mining.settings import MiningSettings
from es_keyphrase.model import Curation, Settings, learn
from es_keyphrase.text.records import Record


def occurring(sentences, length, window):
    return {
        tuple(words[i] for i in places)
        for words in sentences
        for places in combinations(range(len(words)), length)
        if places[-1] - places[0] < window and len({words[i] for i in places}) == length
    }


def reference(docs, support, window, share):
    """Return each Authority phrase with its classes. `docs` pairs sentences with labels."""
    classes = sorted({label for _, labels in docs for label in labels})
    frequent = {}
    for label in classes:
        own = [sentences for sentences, labels in docs if label in labels]
        level = {()}
        for length, width in enumerate((1, *window), 1):
            held = [occurring(sentences, length, width) for sentences in own]
            level = {
                phrase
                for phrase in set().union(*held)
                if set(combinations(phrase, length - 1)) <= level
                and Fraction(sum(phrase in it for it in held), len(own))
                >= Fraction(str(support[length - 1]))
            }
            for phrase in level if length > 1 else ():
                frequent.setdefault(" ".join(phrase), []).append(label)
    return {key: it for key, it in frequent.items() if len(it) / len(classes) <= share}


def random_docs(dice):
    vocabulary = [f"w{i}" for i in range(dice.randint(4, 9))]
    return [
        (
            [dice.choices(vocabulary, k=dice.randint(1, 9)) for _ in range(dice.randint(1, 3))],
            sorted({"ABCD"[i % 4], *dice.choices("ABCD", k=dice.random() < 0.2)}),
        )
        for i in range(dice.randint(8, 40))
    ]


def records(**classes):
    return [{"text": text, "labels": label} for label, texts in classes.items() for text in texts]


def listed(model):
    return {row["text"]: row for row in model.listing.rows()}


@pytest.mark.parametrize("seed", range(25))
def test_paper_preset_equals_brute_force(seed, monkeypatch):
    monkeypatch.setattr(spelling, "min_shared", lambda n_records: 1)
    dice = random.Random(seed)
    docs = random_docs(dice)
    support = [dice.choice([0, 0.1, 0.2, 0.3, 0.5]) for _ in range(4)]
    window = [dice.randint(length, 7) for length in (2, 3, 4)]
    share = dice.choice([0.25, 0.5, 1])
    inputs = [
        {"text": "! ".join(" of the ".join(words) for words in sentences), "labels": labels}
        for sentences, labels in docs
    ]

    model = es_keyphrase.train(
        [{"id": str(i), **it} for i, it in enumerate(inputs)],
        preset="paper",
        support=support,
        window=window,
        max_class_share=share,
    )

    expected = reference(docs, support, window, share)
    rows = list(model.listing.rows())
    assert {row["key"]: row["classes"] for row in rows} == expected
    assert model.listing.terms() == sorted({stem for key in expected for stem in key.split()})
    for row in rows:
        assert row["weight"] == pytest.approx(math.log2(4 / len(row["classes"])), abs=1e-5)
    sizes = np.diff(model.read([Record.of(it["text"]) for it in inputs]).vectors().ptr)
    for (sentences, _), size in zip(docs, sizes, strict=True):
        held = [occurring(sentences, n, width) for n, width in enumerate(window, 2)]
        assert size == sum(" ".join(phrase) in expected for phrase in set().union(*held))


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_long_phrase_is_mined_whole(preset):
    model = es_keyphrase.train(
        records(
            liver=[f"Case {i}. He has right upper quadrant pain." for i in range(4)],
            lung=[f"Case {i}. She has shortness of breath." for i in range(4)],
        ),
        preset=preset,
    )
    rows = listed(model)
    assert rows["right upper quadrant pain"]["classes"] == ["liver"]
    assert rows["shortness of breath"]["records"] == 4


def test_phrase_even_over_all_classes_weighs_nothing():
    texts = {label: [f"Patient reports. {label} {i}" for i in range(3)] for label in ("ab", "cd")}
    model = es_keyphrase.train(records(**texts))
    assert listed(model)["Patient reports"]["weight"] == 0
    assert model.read([Record.of("patient reports")]).vectors().ptr.tolist() == [0, 0]


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_records_without_labels_get_phrases(preset):
    texts = ["Acute renal failure.", "Acute renal failure again.", "Hip fracture."]
    model = es_keyphrase.train([{"text": text} for text in texts], preset=preset)
    assert listed(model)["Acute renal failure"]["weight"] > 0
    assert listed(model)["Acute renal failure"]["classes"] == []


def test_unlabelled_records_add_phrases_beside_the_labelled():
    unlabelled = [{"text": f"Hip fracture {i}"} for i in range(2)]
    model = es_keyphrase.train(records(a=["Mild asthma"], b=["Gastric ulcer"]) + unlabelled)
    assert listed(model)["Hip fracture"]["weight"] > 0


def test_words_of_one_record_or_one_group_are_never_shown():
    inputs = [
        {"text": "Severe Zyxwvu pain", "patient": "1"},
        {"text": "Zyxwvu has severe Qqq pain", "patient": "1"},
        {"text": "Severe Rrr pain", "patient": "2"},
    ]
    model = es_keyphrase.train(inputs, group_field="patient")
    assert set(listed(model)) == {"Severe", "pain", "Severe pain"}
    assert not {"Zyxwvu", "Qqq", "Rrr"} & set(" ".join(model.terms.texts).split())
    assert b"yxwvu" not in b"".join(model.parts.values())


@pytest.mark.parametrize(("count", "needed"), [(3, 2), (9_999, 2), (100_000, 6), (10**8, 10)])
def test_larger_collections_need_more_records_to_show_a_phrase(count, needed):
    assert spelling.min_shared(count) == needed


def test_curation_shapes_the_list():
    curation = Curation(
        blocked=("case reports",),
        pinned=("rare tropical fever",),
        stop_words=("kindly",),
        synonyms={"AAA": "abdominal aortic aneurysm", "ανεύρυσμα": "aneurysm"},
    )
    model = es_keyphrase.train(
        records(
            a=["Case report. AAA repair", "Case report. Abdominal aortic aneurysm kindly repair"],
            b=["Hip fracture kindly", "Hip fracture"],
        ),
        curation=curation,
    )
    keys = {row["key"]: row for row in model.listing.rows()}
    assert keys["abdomin aortic aneurysm repair"]["records"] == 2
    assert keys["rare tropic fever"]["weight"] > 0
    assert not {"case report", "kind", "aaa"} & keys.keys()
    reading = model.read([Record.of("Big AAA"), Record.of("Big abdominal aortic ανεύρυσμα")])
    vectors = reading.vectors()
    assert vectors.row(0)[0].tolist() == vectors.row(1)[0].tolist()
    rows = reading.evidence(vectors.ptr, vectors.ids)[0]
    assert ("AAA", "aortic aneurysm", [[4, 7]]) in [
        (it["text"], it["key"], it["spans"]) for it in rows
    ]


@pytest.mark.parametrize(
    ("classes", "stored", "asked"),
    [(0, [32] * 3, [24] * 3), (3, [32] * 3, [24] * 3), (4, [24, 36, 48], [16, 24, 32])],
)
def test_a_long_text_keeps_more_phrases_where_classes_are_many(classes, stored, asked):
    def text(first, words):
        return " ".join(f"w{n}" for n in range(first, first + words))

    labels = [(str(n % classes),) if classes else () for n in range(12)]
    records = [Record(str(n), (("text", text(100 * n, 100)),), labels[n]) for n in range(12)]

    reading = learn(records, Settings()).read([Record.of(text(0, n)) for n in (100, 288, 1_200)])

    assert np.diff(reading.vectors().ptr).tolist() == stored
    assert np.diff(reading.queries().ptr).tolist() == asked


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"support": [0.1, 0.1]}, "`support=`"),
        ({"support": [5, 5, 5, 5]}, "`support=`"),
        ({"support": [float("nan")] * 4}, "`support=`"),
        ({"window": [1, 4, 5]}, "`window=`"),
        ({"window": [500, 500, 500]}, "`window=`"),
        ({"max_class_share": 0}, "`max_class_share=`"),
        ({"preset": "fast"}, "preset"),
        ({"text_fields": ["labels"]}, "text.field"),
        ({"lable_field": "x"}, "label_field"),
    ],
)
def test_bad_settings_name_the_option(options, named):
    with pytest.raises(SettingsError, match=named):
        es_keyphrase.train(records(a=["text"]), **options)


def test_settings_that_explode_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "PHRASES", 1_000)
    text = " ".join(f"w{i}" for i in range(100))
    with pytest.raises(SettingsError, match="Raise `support=`"):
        es_keyphrase.train(records(a=[text]), preset="paper", window=[12, 12, 12])


def test_class_share_that_no_phrase_can_meet_is_refused():
    with pytest.raises(SettingsError, match=r"0\.5 or more"):
        es_keyphrase.train(records(a=["mild asthma"], b=["hip fracture"]), max_class_share=0.4)


def test_budget_keeps_the_commonest_phrases():
    texts = [" ".join(f"w{i}" for i in range(300))] * 2 + ["hip fracture"] * 3
    settings = Settings(mining=MiningSettings(budget=100))
    rows = list(learn([Record.of(text) for text in texts], settings).listing.rows())
    assert "hip fracture" in [row["text"] for row in rows]
    assert sum(len(row["key"].split()) == 2 for row in rows) == 100


def test_no_text_is_refused():
    with pytest.raises(InputError, match=r"text.field"):
        es_keyphrase.train(records(a=["", "?!"]))

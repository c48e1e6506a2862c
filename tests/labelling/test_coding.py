"""Whole vocabularies, hierarchies, reasons, corrections and unrelated text, with no cluster."""

import csv
import json
import random
from importlib.resources import files

import pytest
from harness.command import invoke

import es_keyphrase
from es_keyphrase import LimitError, Model
from es_keyphrase.core import limits
from es_keyphrase.files import Vocabulary
from es_keyphrase.labelling.hierarchy import Hierarchy
from es_keyphrase.labelling.signals import topics
from es_keyphrase.text.records import Record

FINDINGS = {
    "E11.9": "diabetes mellitus",
    "E11.65": "marked hyperglycaemia",
    "I10": "arterial hypertension",
    "J45.9": "bronchial asthma",
    "R50.9": "fever",
    "R51": "headache",
    "N18.3": "renal insufficiency",
    "D64.9": "anaemia",
}
FILLER = ["Seen in the clinic", "Slept well", "Family informed", "Review next week", "Walks daily"]


def letters(count, seed):
    """Each letter affirms one to three findings, which are its codes, and denies another."""
    dice = random.Random(seed)
    for number in range(count):
        denied, *codes = dice.sample(sorted(FINDINGS), dice.randint(2, 4))
        sentences = [f"Has {FINDINGS[code]}" for code in codes] + dice.sample(FILLER, 2)
        sentences.append(f"No {FINDINGS[denied]}")
        dice.shuffle(sentences)
        yield {"id": str(number), "text": ". ".join(sentences) + ".", "labels": codes}


def answer(model, text, **options):
    return next(es_keyphrase.annotate(model, [{"text": text}], **options))


def labels(rows):
    return [row["label"] for row in rows]


@pytest.fixture(scope="module")
def coder():
    return es_keyphrase.train(letters(150, 0))


@pytest.fixture(scope="module")
def sample():
    return es_keyphrase.train(files("es_keyphrase") / "sample" / "letters.jsonl")


def test_each_code_has_its_own_phrase_first_and_a_denied_finding_gets_none(coder):
    tests = list(letters(20, 1))
    for test, row in zip(tests, es_keyphrase.annotate(coder, tests), strict=True):
        assert sorted(labels(row["labels"])) == sorted(test["labels"])
        for label in row["labels"]:
            first = label["phrases"][0]
            assert first["text"] in FINDINGS[label["label"]]
            assert test["text"][slice(*first["spans"][0])] == first["text"]


def test_the_ranking_goes_past_a_long_decision(coder):
    row = answer(coder, ". ".join(f"Has {it}" for it in list(FINDINGS.values())[:6]))
    assert len(row["labels"]) == 6
    assert labels(row["ranking"])[:6] == labels(row["labels"])
    assert len(row["ranking"]) == 8


def test_a_few_words_get_their_own_code_alone(coder):
    assert labels(answer(coder, "Headache")["labels"]) == ["R51"]


def test_a_parent_covers_its_children(coder):
    text = "Has diabetes mellitus. Has fever. Slept well."
    assert labels(answer(coder, text, labels=["E11"])["ranking"]) == ["E11.9", "E11.65"]
    without = answer(coder, text, exclude_labels=["E11"])
    assert labels(without["labels"]) == ["R50.9"]
    assert not any(label.startswith("E11") for label in labels(without["ranking"]))


@pytest.mark.parametrize(
    ("classes", "broader"),
    [
        (["E11.65", "E11.9", "I10"], ["E11", "E11", "I10"]),
        (["E1165", "I10", "J459"], ["E11", "I10", "J45"]),
        (["C100", "C101", "C1011"], ["C100", "C101", "C1011"]),
        (["rec.sport.hockey", "1.10", "billing"], ["rec.sport", "1", "billing"]),
    ],
)
def test_parents_are_read_from_codes(classes, broader):
    assert list(map(Hierarchy(classes, Vocabulary(())).broader, classes)) == broader


def test_a_vocabularys_parents_come_before_the_codes_and_may_loop(tmp_path):
    (tmp_path / "names.csv").write_text("label,name,parent\na.1,Cat,b\nb,Pet,c\nc,Animal,b\n")
    hierarchy = Hierarchy(["a.1", "b", "c"], Vocabulary.of(tmp_path / "names.csv"))
    assert hierarchy.ancestors("a.1") == ["b", "c"]
    assert set(hierarchy.covered(["c"])) == {"a.1", "b", "c"}


def test_evaluation_also_judges_by_parent_and_leads_with_plain_words(coder):
    tests = [
        {"text": "Has diabetes mellitus. Has fever. Slept well.", "labels": ["E11.65", "R50.9"]},
        {"text": "Has headache. Has anaemia. Walks daily.", "labels": ["R51", "D64.9"]},
    ]
    result = es_keyphrase.evaluate_model(coder, tests)
    assert (result["micro_f1"], result["parents"]["micro_f1"]) == (0.75, 1)
    page = es_keyphrase.html_report(result)
    assert page.index("Of the labels given, 75.0% are right") < page.index("by parent")
    assert page.index("<td>micro-F1") < page.index("<td>accuracy")


def test_sheets_and_tables_give_each_label_its_evidence(coder, tmp_path):
    coder.save(tmp_path / "model")
    (tmp_path / "in.jsonl").write_text(json.dumps({"text": "Has fever. Has anaemia. Slept well."}))
    command = "annotate", tmp_path / "model", tmp_path / "in.jsonl"
    table = invoke(*command, env={"COLUMNS": "200"}).stdout
    invoke(*command, "-o", tmp_path / "out.csv")
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    for reason in ("R50.9: fever", "D64.9: anaemia"):
        assert reason in table
        assert reason in row["evidence"]


@pytest.mark.parametrize(
    "text",
    [
        "The minister told parliament on Monday that the budget would raise taxes on fuel, and "
        "the opposition called for an early election after a week of strikes in the ports.",
        "Invoice 2231. Twelve office chairs and two desks, delivered to the warehouse. Payment is "
        "due within thirty days by bank transfer. Prices include tax.",
    ],
)
def test_unrelated_text_gets_no_label(sample, text):
    row = answer(sample, text)
    assert (row["labels"], row["unrelated"]) == ([], True)


@pytest.mark.parametrize(
    ("text", "label"),
    [("Watery diarrhoea", "0010"), ("Raised troponin", "410.9"), ("Παραγωγικός βήχας", "486")],
)
def test_a_short_text_on_the_subject_gets_its_label(sample, text, label):
    assert labels(answer(sample, text)["labels"]) == [label]


def test_a_near_copy_of_a_corrected_record_gets_its_labels_but_a_mere_neighbour_does_not(sample):
    stored = (
        "Fever and productive cough for five days, with crackles and consolidation of the right "
        "lower lobe on the chest film. Antibiotics were started and oxygen was given."
    )
    corrected = sample.read([Record.of(stored)])

    def given(text):
        reading = sample.read([Record.of(text)])
        hits = [(float(reading.nearest(corrected, 1).values[0]), ["151"]), *[(0.3, ["486"])] * 20]
        return labels(reading.classify("auto", [hits])[0]["labels"])

    assert given(stored.replace("five", "six")) == ["151"]
    assert given("Productive cough and fever, pleuritic pain, purulent sputum.") == ["486"]


def test_a_name_whose_words_stand_apart_is_not_shown_as_one_stretch():
    named = es_keyphrase.train(letters(30, 0), label_names={"B67.8": "Echinococcosis of liver"})
    text = "Liver with daughter cysts, and serology for echinococcosis"
    (label,) = answer(named, text, labels=["B67.8"])["labels"]
    assert {phrase["text"] for phrase in label["phrases"]} == {"Liver", "echinococcosis"}


def test_word_forms_count_where_they_tell_classes_apart(coder):
    """The classes differ only in the last word's ending, too late in the text for sub-words."""
    dice, endings = random.Random(0), {"one": "ος", "many": "οι"}
    nouns = ["δρόμ", "νόμ", "φόρ", "χώρ", "κήπ", "τοίχ"]

    def written(label):
        words = [dice.choice(nouns) + dice.choice(["ος", "ου", "οι", "ων"]) for _ in range(100)]
        return {"text": " ".join(words) + f". Υπάλληλ{endings[label]}", "labels": label}

    model = es_keyphrase.train([written(label) for label in [*endings] * 20])
    rows = es_keyphrase.annotate(model, [written(it) for it in [*endings] * 5], only="labels")
    assert [row["labels"][0]["label"] for row in rows] == [*endings] * 5
    assert "forms" in model.parts
    assert "forms" not in coder.parts


def coined(number):
    return "".join(random.Random(number).choices(["ka", "lo", "mi", "ru", "te", "vo", "zu"], k=7))


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    """600 subjects, of which 300 have titles. A title holds a subject's name or its jargon."""
    folder, dice = tmp_path_factory.mktemp("catalogue"), random.Random(0)
    lines = [f"s{n},{coined(n)},{coined(n + 1_000)}\n" for n in range(600)]
    (folder / "names.csv").write_text("label,name,synonyms\n" + "".join(lines))
    titles = []
    for number in range(900):
        subjects = [number % 300, dice.randrange(300)]
        words = [coined(n + dice.choice([0, 2_000])) for n in subjects]
        titles.append({"text": "Studies in " + " and ".join(words)})
        titles[-1]["labels"] = [f"s{n}" for n in subjects]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(topics, "_FEWEST", 600)
        es_keyphrase.train(titles, folder / "model", label_names=folder / "names.csv")
    return Model.load(folder / "model")


@pytest.mark.parametrize(
    ("word", "subject"), [(2_007, "s7"), (7, "s7"), (450, "s450"), (1_450, "s450")]
)
def test_a_subject_is_found_by_its_examples_its_name_or_a_synonym(catalogue, word, subject):
    best = answer(catalogue, f"Studies in {coined(word)}")["labels"][0]
    assert (best["label"], best["name"]) == (subject, coined(int(subject[1:])))
    assert coined(word) in best["phrases"][0]["text"]


def test_among_many_classes_only_a_shortlist_is_weighed(catalogue):
    reading = catalogue.read([Record.of(f"Studies in {coined(7)}")])
    assert {"topics", "names", "triggers"} <= catalogue.parts.keys()
    assert 5 < len(reading.classify(top=600)[0]["ranking"]) < 200
    assert labels(reading.classify(only=["s599"])[0]["ranking"]) == ["s599"]


def test_too_many_classes_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "CLASSES", 7)
    with pytest.raises(LimitError, match="8 distinct labels"):
        es_keyphrase.train(letters(50, 0))

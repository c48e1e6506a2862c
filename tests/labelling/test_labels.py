"""Labels with no cluster: `train`, `annotate`, calibration and the vote."""

import json
import random
import subprocess
import sys
from importlib.resources import files

import numpy as np
import pytest

import es_keyphrase
from es_keyphrase import InputError, ModelError, SettingsError
from es_keyphrase.core import kernel, limits
from es_keyphrase.evaluation.metrics import calibration_error
from es_keyphrase.labelling.folds import assign_folds
from es_keyphrase.model import balanced_sample
from es_keyphrase.text.records import Record

TOPICS = {
    "0010": ["cholera", "watery stool", "dehydration", "vibrio culture"],
    "10": ["hip fracture", "femoral neck", "fall at home", "orthopaedic surgery"],
    "155.0": ["liver tumour", "hepatocellular carcinoma", "cirrhosis", "jaundice"],
    "155": ["οξεία παγκρεατίτιδα", "αμυλάση ορού", "κοιλιακό άλγος", "χολολιθίαση"],
}
FILLER = ["patient admitted", "seen today", "stable overnight", "family informed", "review soon"]


def written(count, seed, labels_each=1, noise=0.0):
    dice = random.Random(seed)
    for i in range(count):
        labels = dice.sample(sorted(TOPICS), dice.randint(1, labels_each))
        pieces = [it for label in labels for it in dice.sample(TOPICS[label], 2)]
        pieces += dice.sample(FILLER, 2)
        dice.shuffle(pieces)
        if dice.random() < noise:
            labels = [dice.choice(sorted(TOPICS))]
        yield {"id": str(i), "text": ". ".join(pieces) + f". Bed {seed}x{i}", "labels": labels}


@pytest.fixture(scope="module")
def model():
    return es_keyphrase.train(written(200, 1))


def answer(model, text, **options):
    return next(es_keyphrase.annotate(model, [{"text": text}], **options))


def labels(row):
    return [it["label"] for it in row["labels"]]


def test_codes_stay_text_and_come_with_evidence(model):
    assert model.classes == ("0010", "10", "155", "155.0")
    record = {"title": "Liver tumours", "text": "Seen today 😀 with marked cirrhosis."}
    (row,) = es_keyphrase.annotate(model, [record])
    assert labels(row) == ["155.0"]
    assert sum(it["score"] for it in row["ranking"]) == pytest.approx(1, abs=1e-4)
    spans = {(it["field"], record[it["field"]][slice(*it["spans"][0])]) for it in row["phrases"]}
    assert {("title", "Liver tumours"), ("text", "cirrhosis")} <= spans


@pytest.mark.parametrize("text", ["", "   ", "qzxv wkjh", "at the", "hepatocellulr"])
def test_no_known_phrase_gives_no_label(model, text):
    row = answer(model, text)
    assert (row["labels"], row["ranking"], row["phrases"]) == ([], [], [])


def test_unseen_word_counts_through_its_letters(model):
    assert labels(answer(model, "Patient admitted with hepatocarcinoma")) == ["155.0"]


def test_min_confidence_abstains_but_still_ranks(model):
    row = answer(model, "Patient admitted", min_confidence=0.9)
    assert row["labels"] == []
    assert len(row["ranking"]) == 4


def test_labels_can_be_ruled_in_and_out(model):
    text = "Liver tumour with cirrhosis and dehydration"
    assert labels(answer(model, text, exclude_labels=["155.0"])) == ["0010"]
    row = answer(model, text, labels=["10", "0010"])
    assert [it["label"] for it in row["ranking"]] == ["0010", "10"]
    with pytest.raises(SettingsError, match=r"no label '155\.00'"):
        answer(model, text, exclude_labels=["155.00"])


def test_a_stray_known_word_is_no_ground_for_certainty():
    letters = es_keyphrase.train(files("es_keyphrase") / "sample" / "letters.jsonl")
    for text in ("Wrist fracture after a fall. Drinks water.", "Acute appendicitis"):
        assert answer(letters, text, min_confidence=0.8)["labels"] == []
    text = "Fever, productive cough and consolidation of the right lower lobe."
    assert labels(answer(letters, text, min_confidence=0.8)) == ["486"]


@pytest.mark.parametrize("option", ["label_field", "keyword_field", "group_field", "text_fields"])
def test_mistyped_field_is_refused(option):
    value = ["text", "typo"] if option == "text_fields" else "typo"
    with pytest.raises(InputError, match="No record has anything in 'typo'"):
        es_keyphrase.train(written(5, 0), **{option: value})


def test_paper_preset_learns_from_single_records_and_names():
    inputs = [{"text": "asthma wheeze", "labels": "a"}, {"text": "hip fracture", "labels": "b"}]
    paper = es_keyphrase.train(inputs, preset="paper", label_names={"c": "Migraine with aura"})
    texts = ("asthma wheeze", "hip fracture", "migraine with aura")
    assert [labels(answer(paper, text)) for text in texts] == [["a"], ["b"], ["c"]]


def test_rows_before_a_broken_line_are_delivered(model, tmp_path):
    good = "".join(json.dumps(it) + "\n" for it in written(3, 0))
    (tmp_path / "in.jsonl").write_text(good + '{"id": "4", "text":\n')
    rows = es_keyphrase.annotate(model, tmp_path / "in.jsonl")
    assert [next(rows)["id"] for _ in range(3)] == ["0", "1", "2"]
    with pytest.raises(InputError, match="line 4"):
        next(rows)


def test_several_labels_a_record():
    several = es_keyphrase.train(written(300, 2, labels_each=3))
    tests = list(written(40, 3, labels_each=3))
    rows = es_keyphrase.annotate(several, tests, only="labels")
    assert [sorted(labels(row)) for row in rows] == [sorted(it["labels"]) for it in tests]


def test_scores_are_probabilities_under_label_noise():
    noisy = es_keyphrase.train(written(1_500, 4, noise=0.4))
    tests = list(written(1_500, 5, noise=0.4))
    best = [row["labels"][0] for row in es_keyphrase.annotate(noisy, tests, only="labels")]
    right = np.array([it["label"] in test["labels"] for it, test in zip(best, tests, strict=True)])
    assert right.mean() == pytest.approx(0.7, abs=0.04)
    assert calibration_error(np.array([it["score"] for it in best]), right) < 0.05


def test_class_with_one_example_or_only_a_name_is_found():
    rare = {"text": "Snake bite with envenomation", "labels": "989.5"}
    names = {"493": "Bronchial asthma", "10": "Fracture of hip"}
    named = es_keyphrase.train([*written(100, 6), rare], label_names=names)
    assert labels(answer(named, "Patient admitted after a snake bite")) == ["989.5"]
    best = answer(named, "Seen today for bronchial asthma")["labels"][0]
    assert (best["label"], best["name"]) == ("493", "Bronchial asthma")


def test_encoding_reaches_the_label_names(tmp_path):
    (tmp_path / "names.csv").write_text("label,name\n493,Άσθμα\n", encoding="cp1253")
    named = es_keyphrase.train(
        written(20, 0), encoding="cp1253", label_names=tmp_path / "names.csv"
    )
    assert named.settings.label_names == {"493": "Άσθμα"}


def test_many_classes():
    inputs = [
        {"text": f"Topic t{c} and u{c}. Note n{i}", "labels": f"c{c}"}
        for c in range(300)
        for i in range(3)
    ]
    many = es_keyphrase.train(inputs)
    rows = es_keyphrase.annotate(many, [{"text": f"t{c} again"} for c in range(300)])
    assert [labels(row) for row in rows] == [[f"c{c}"] for c in range(300)]


def test_stop_words_are_kept_only_where_validation_gains(model):
    inputs = [
        {"text": f"money {word} account n{i}", "labels": word}
        for word in ("to", "from")
        for i in range(20)
    ]
    short = es_keyphrase.train(inputs)
    assert short.summary["stop_words_kept"]
    assert labels(answer(short, "money from account")) == ["from"]
    assert not es_keyphrase.train(written(100, 7), preset="paper").summary["stop_words_kept"]


@pytest.mark.parametrize("method", ["neighbours", "auto"])
def test_label_added_since_mining_can_win_the_vote(model, method):
    hits = [[(0.9, ["new"]), (0.8, ["new"]), (0.2, ["10"])]]
    (row,) = model.read([Record.of("Hip fracture")]).classify(method, hits)
    assert labels(row) == ["new"]


def test_no_neighbours_gives_no_vote(model):
    assert model.read([Record.of("Hip fracture")]).classify("neighbours", [[]])[0]["labels"] == []


def test_too_few_labels_are_reported(caplog):
    single = es_keyphrase.train([{"text": "Mild asthma", "labels": "493"}])
    assert "too few labelled records" in caplog.text
    assert answer(single, "asthma")["labels"] == []
    with pytest.raises(ModelError, match="too few labelled records"):
        answer(single, "asthma", only="labels")


def test_folds_keep_copies_and_groups_together():
    records = [Record(str(i), (("text", f"Note {i}"),), ("a",)) for i in range(50)]
    records[0].texts, records[1].texts = (("text", "Οξεία 0"),), (("text", " ΟΞΕΙΑ, 0!"),)
    records[1].group = records[2].group = records[3].group = "patient"
    folds = assign_folds(records, 5)
    assert len(set(folds[:4])) == 1
    assert np.bincount(folds).min() >= 9


def test_sample_keeps_rare_classes_and_true_sizes(monkeypatch):
    monkeypatch.setattr(limits, "LEARN_RECORDS", 100)
    records = [Record(str(i), (), ("rare" if i % 500 == 0 else "big",)) for i in range(5_000)]
    sample, weights = balanced_sample(iter(records))
    assert 90 < len(sample) <= 100
    assert sum(it.labels == ("rare",) for it in sample) == 10
    assert sum(weights) == pytest.approx(5_000)
    assert np.mean([int(it.id) for it in sample]) == pytest.approx(2_500, rel=0.25)


def test_interpreted_and_compiled_answers_agree(model, monkeypatch):
    tests, scores = list(written(5, 8)), []
    for spent in (-np.inf, np.inf):
        monkeypatch.setattr(kernel, "_interpreted", spent)
        rows = list(es_keyphrase.annotate(model, tests))
        scores.append([it["score"] for row in rows for it in row["ranking"]])
    assert scores[0] == pytest.approx(scores[1], abs=1e-5)


def test_commands_stream_one_row_a_record(cli, tmp_path):
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(it) + "\n" for it in written(60, 9)))
    trained = cli("train", "in.jsonl", "-o", "m", "--json", cwd=tmp_path).rows
    assert trained[0]["classes"] == 4
    for options, keys in [
        ([], {"id", "labels", "ranking", "phrases", "keywords"}),
        (["--only", "labels"], {"id", "labels", "ranking"}),
        (["--only", "keywords"], {"id", "keywords"}),
    ]:
        rows = cli("annotate", "m", "in.jsonl", "--json", *options, cwd=tmp_path).rows
        assert [row["id"] for row in rows] == [str(i) for i in range(60)]
        assert set(rows[0]) == keys
    table = cli("annotate", "m", "-", stdin='{"text": "\\u001b[2J jaundice"}', cwd=tmp_path)
    assert "155.0" in table.stdout


def test_json_rows_survive_half_a_character(cli, letters):
    (row,) = cli("classify", letters, "productive \udcff cough and consolidation", "--json").rows
    assert labels(row) == ["486"]


def test_one_short_text_loads_no_compiler(model, tmp_path):
    model.save(tmp_path / "m")
    script = (
        "import sys, es_keyphrase\n"
        "list(es_keyphrase.annotate(sys.argv[1], [{'text': 'Liver tumour with jaundice'}]))\n"
        "print([it for it in ('numba', 'scipy', 'elasticsearch', 'rich') if it in sys.modules])"
    )
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path / "m"], text=True)
    assert output.strip() == "[]"

"""Labels by meaning: with `embeddings=`, through every interface."""

import json
import pickle
import random
import sys
from importlib.resources import files

import pytest
from fastapi.testclient import TestClient
from harness.command import invoke, run
from harness.encoders import NAME, toy_encoder

import es_keyphrase as kp
from es_keyphrase.labelling import encoder
from es_keyphrase.labelling.encoder import Encoder
from es_keyphrase.labelling.shortlist import FEW_CLASSES
from es_keyphrase.web.app import create_app

SAMPLE = (files("es_keyphrase") / "sample/letters.jsonl").read_text(encoding="utf-8")
LETTERS = [it for it in map(json.loads, SAMPLE.splitlines()) if it.get("labels")]
ENGLISH = [it for it in LETTERS if it["title"].isascii()]
HEART = "A heart attack."  # in words that the letters hardly use
INVOICE = "Payment for two office chairs is overdue, so a reminder goes to your accountant."

# A toy encoder that knows three subjects in two languages, and a fourth that no record is about.
SUBJECTS = {
    "heart": ("heart chest artery pulse valve", "καρδιά στήθος αρτηρία σφυγμός βαλβίδα"),
    "lung": ("lung cough breath sputum wheeze", "πνεύμονας βήχας αναπνοή πτύελα συριγμός"),
    "skin": ("skin rash itch blister mole", "δέρμα εξάνθημα κνησμός φυσαλίδα σπίλος"),
    "money": ("invoice payment tax", "τιμολόγιο πληρωμή φόρος"),
}


def labels(model, *texts):
    rows = kp.annotate(model, [{"text": text} for text in texts], only="labels")
    return [[it["label"] for it in row["labels"]] for row in rows]


def toy_records(*label_sets):
    chance = random.Random(0)
    return [
        {
            "text": " ".join(w for it in own for w in chance.sample(SUBJECTS[it][0].split(), 4)),
            "labels": own,
        }
        for own in label_sets * 10
    ]


@pytest.fixture(scope="module")
def model():
    return kp.train(ENGLISH, embeddings=NAME)


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    meanings = [" ".join(words).split() for words in SUBJECTS.values()]
    return toy_encoder(tmp_path_factory.mktemp("toy"), meanings)


@pytest.fixture(scope="module")
def mined(cluster, module_index_name):
    kp.index(cluster, module_index_name, ENGLISH, embeddings=NAME)
    return module_index_name


def test_a_text_in_other_words_gets_its_label_and_an_unrelated_one_none(model):
    assert labels(kp.train(ENGLISH), HEART) != [["410.9"]]
    assert labels(model, HEART, INVOICE, "", "42") == [["410.9"], [], [], []]


def test_evidence_is_still_phrases(model):
    text = "Crushing chest pain with raised troponin."
    [row] = kp.annotate(model, [{"text": text}])

    assert row["phrases"]
    assert all(it["text"] in text for it in row["phrases"])


def test_a_saved_or_pickled_model_answers_alike_and_names_its_encoder(model, tmp_path):
    model.save(tmp_path / "model")
    expected = list(kp.annotate(model, ENGLISH[:3]))

    for copy in (kp.Model.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert list(kp.annotate(copy, ENGLISH[:3])) == expected
        assert str(copy.settings.embeddings).startswith(f"{NAME}@")


def test_another_language_is_labelled_if_it_is_on_the_subject(toy):
    model = kp.train(toy_records(["heart"], ["lung"], ["skin"]), embeddings=toy)
    texts = [greek for _, greek in SUBJECTS.values()]

    assert labels(model, *texts) == [["heart"], ["lung"], ["skin"], []]
    assert not any("unrelated" in it for it in kp.annotate(model, [{"text": texts[0]}]))


def test_another_language_gets_several_labels(toy):
    sets = ["heart"], ["lung"], ["skin"], ["heart", "lung"], ["lung", "skin"], ["heart", "skin"]
    model = kp.train(toy_records(*sets), embeddings=toy)

    found = labels(model, "καρδιά αρτηρία βήχας πτύελα", "δέρμα κνησμός", "τιμολόγιο φόρος")
    assert list(map(sorted, found)) == [["heart", "lung"], ["skin"], []]


def test_among_many_classes_a_name_alone_is_enough(toy):
    names = {f"other{n}": f"unused{n}" for n in range(FEW_CLASSES)} | {"skin": "skin rash"}
    model = kp.train(toy_records(["heart"], ["lung"]), embeddings=toy, label_names=names)

    assert labels(model, "δέρμα κνησμός", "καρδιά αρτηρία") == [["skin"], ["heart"]]


def test_what_a_label_is_called_counts_where_the_examples_do_not_tell(toy):
    records = [{"text": "heart lung skin rash", "labels": [it]} for it in ("chest_valve", "cough")]
    model = kp.train(records, embeddings=toy)

    assert labels(model, "pulse skin rash", "wheeze skin rash") == [["chest_valve"], ["cough"]]


def test_a_language_that_the_encoder_lacks_is_left_to_the_phrases(caplog):
    model = kp.train(LETTERS, embeddings=NAME)
    lung = "Υψηλός πυρετός και παραγωγικός βήχας, με πύκνωση στην ακτινογραφία θώρακος."
    football = "Η ομάδα κέρδισε το κύπελλο στην παράταση και οι φίλαθλοι πανηγύρισαν στο γήπεδο."

    assert caplog.text.count("cannot read 32 of the 72 labelled records") == 1
    assert labels(model, lung, football, HEART) == [["486"], [], ["410.9"]]


def test_only_labelled_records_are_encoded_and_each_once(toy, monkeypatch):
    records, read, encode = toy_records(["heart"], ["lung"]), [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda *it: read.extend(it[1]) or encode(*it))
    told = []

    kp.train(
        [*records, {"text": "tax invoice"}], embeddings=toy, progress=lambda *it: told.append(it)
    )

    assert ("Encoding", len(records), len(records)) in told
    texts = [it["text"] for it in records]
    assert sorted(it for it in read if it in [*texts, "tax invoice"]) == sorted(texts)


def test_without_the_option_no_library_of_the_extra_is_loaded():
    program = (
        "import sys, es_keyphrase as kp;"
        "rows = [{'text': it * 2, 'labels': [it]} for it in ('heart ', 'lung ')];"
        "list(kp.annotate(kp.train(rows), rows));"
        "print({'onnxruntime', 'tokenizers', 'huggingface_hub'} & set(sys.modules))"
    )

    assert run(program, command=[sys.executable, "-c"]).stdout == "set()\n"


def test_the_commands_that_need_no_cluster(toy, tmp_path):
    taught, asked, saved = tmp_path / "a.jsonl", tmp_path / "b.jsonl", tmp_path / "a.keyphrase"
    taught.write_text("\n".join(map(json.dumps, toy_records(["heart"], ["lung"]))))
    asked.write_text(
        "\n".join(json.dumps({"text": SUBJECTS[it][1], "labels": it}) for it in ("heart", "lung"))
    )

    assert invoke("train", taught, "-o", saved, "--embeddings", toy).returncode == 0
    rows = run("annotate", saved, asked, "--json").rows  # a new process has to find the folder
    [figures] = invoke("evaluate", taught, "--file", asked, "--embeddings", toy, "--json").rows

    assert [row["labels"][0]["label"] for row in rows] == ["heart", "lung"]
    assert figures["accuracy"] == 1


@pytest.mark.parametrize("method", ["auto", "weights"])
def test_classify_in_python_and_by_rest(cluster, mined, method):
    with TestClient(create_app(cluster, no_token=True), base_url="http://localhost") as client:
        body = {"text": HEART, "method": method}
        answer = client.post(f"/api/indices/{mined}/classify", json=body).json()

    assert [it["label"] for it in answer["labels"]] == ["410.9"]
    assert kp.classify(cluster, mined, HEART, method=method)["labels"] == answer["labels"]
    assert kp.classify(cluster, mined, INVOICE, method=method)["labels"] == []


def test_enrich_predicts_by_meaning(cluster, es, mined):
    es.index(index=mined, id="new", document={"text": HEART}, refresh=True)

    kp.enrich(cluster, mined, predict=True)

    assert es.get(index=mined, id="new")["_source"]["keyphrase"]["predicted"] == ["410.9"]


def test_the_option_is_remembered_until_it_is_cleared(cluster, index_name, toy):
    def answer():
        return [it["label"] for it in kp.classify(cluster, index_name, "βήχας πτύελα")["labels"]]

    records = toy_records(["heart"], ["lung"])
    kp.index(cluster, index_name, records, embeddings=toy)
    kp.index(cluster, index_name, records[:1], embeddings=toy)  # the same one is no change
    kp.mine(cluster, index_name)
    assert answer() == ["lung"]

    kp.mine(cluster, index_name, clear="embeddings")
    assert answer() == []


def test_without_its_encoder_an_index_is_still_served_and_searched(cluster, index_name, tmp_path):
    folder = toy_encoder(tmp_path / "gone", [["heart", "pulse"], ["lung", "cough"]])
    kp.index(cluster, index_name, toy_records(["heart"], ["lung"]), embeddings=folder)
    (folder / "model.onnx").unlink()
    encoder._opened.cache_clear()

    kp.prepare(cluster, [index_name])

    assert list(kp.search(cluster, index_name, "cough"))
    with pytest.raises(kp.ModelError, match="folder named 'gone'"):
        kp.classify(cluster, index_name, "cough")

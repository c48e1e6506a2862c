"""Encoders: finding them, reading texts with them, and what a stranger's model cannot make us do.

Most tests use a toy encoder, a table with one axis for each word, whose vectors are known.
"""

import json
import shutil
from dataclasses import asdict, replace

import huggingface_hub
import numpy as np
import onnx
import pytest
from harness.encoders import NAME, toy_encoder

from es_keyphrase import ModelError, SettingsError
from es_keyphrase.labelling import encoder_files
from es_keyphrase.labelling.encoder import open_encoder
from es_keyphrase.labelling.encoder_files import ALLOWED, Pinned, folder_of, pin
from es_keyphrase.model import Settings
from es_keyphrase.model.packing import decoding

WORDS = [["heart"], ["lung"], ["liver"]]


@pytest.fixture
def folder(tmp_path):
    return toy_encoder(tmp_path / "toy", WORDS)


@pytest.fixture
def move_house(tmp_path, monkeypatch):
    """A function after which we are a user who has never chosen an encoder."""

    def move():
        monkeypatch.setenv("ES_KEYPHRASE_HOME", str(tmp_path / "another home"))
        monkeypatch.setattr(encoder_files, "_chosen", {})

    return move


def encode(name, *texts):
    return open_encoder(pin(str(name))).encode(texts)


def test_texts_of_one_meaning_are_near():
    heart, infarct, invoice = encode(NAME, "A heart attack", "Myocardial infarction", "An invoice")

    assert heart @ heart == pytest.approx(1)
    assert heart @ infarct > 0.5 > heart @ invoice


def test_a_vector_does_not_depend_on_the_batch():
    encoder = open_encoder(pin(NAME))
    texts = [f"Cough for {n} days" + " and fever" * (n % 4) for n in range(40)]
    together = encoder.encode(texts)
    encoder._remembered.clear()

    assert (together[[3, 39]] == encoder.encode([texts[3], texts[39]])).all()


@pytest.mark.parametrize(
    "text", ["", " \n", "12.5 + 3 = ?", "\ud800", "Υψηλός πυρετός και βήχας", "ไข้สูงและไอ"]
)
def test_no_words_or_an_unknown_script_give_no_vector(text):
    assert not encode(NAME, text).any()


def test_accents_and_a_foreign_word_are_read():
    assert encode(NAME, "Café fermé à côté", "The β blocker was stopped").any(axis=1).all()


@pytest.mark.parametrize("length", [200, 100_000])
def test_a_long_text_is_read_to_its_end(folder, length):
    [vector] = encode(folder, "heart " * length + "lung " * length)

    assert vector[:3] == pytest.approx([0.5**0.5, 0.5**0.5, 0], abs=0.05)


def test_pooling_is_as_the_folder_says(folder):
    [mean] = encode(folder, "heart lung lung")
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    [first] = encode(folder, "heart lung lung")

    assert mean[:3] == pytest.approx(np.array([1, 2, 0]) / 5**0.5)
    assert first[:3].tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("model.onnx", None, "has no model.onnx"),
        ("tokenizer.json", None, "has no tokenizer.json"),
        ("model.onnx", "version https://git-lfs", "cannot be run"),
        ("tokenizer.json", "{", "cannot be run"),
        ("modules.json", json.dumps([{"type": "models.Dense"}]), "Dense layer"),
    ],
)
def test_a_broken_folder_is_explained(folder, name, content, message):
    (folder / name).write_text(content) if content else (folder / name).unlink()

    with pytest.raises((SettingsError, ModelError), match=message):
        Settings().updated(embeddings=folder)


@pytest.mark.parametrize("name", ["", "/no/such/folder", "MiniLM", 7])
def test_a_wrong_name_is_explained(name):
    with pytest.raises(SettingsError, match="`embeddings=`"):
        Settings().updated(embeddings=name)


def test_the_extra_is_named_where_it_is_missing(monkeypatch):
    monkeypatch.setattr(encoder_files, "find_spec", lambda name: None)

    with pytest.raises(ModelError, match=r"\.\[embeddings\]"):
        pin(NAME)


def test_a_chosen_folder_is_found_again_but_its_path_is_not_stored(folder, monkeypatch):
    pinned = pin(str(folder))
    monkeypatch.setattr(encoder_files, "_chosen", {})

    assert folder_of(pinned) == folder
    assert str(folder.parent) not in str(asdict(pinned))


def test_a_changed_folder_is_refused_and_a_copy_serves(folder, tmp_path, monkeypatch):
    pinned, copy = pin(str(folder)), shutil.copytree(folder, tmp_path / "copy")
    toy_encoder(folder, WORDS[::-1])

    with pytest.raises(ModelError, match=f"has changed. Set {ALLOWED}"):
        folder_of(pinned)
    monkeypatch.setenv(ALLOWED, str(copy))
    assert folder_of(pinned) == copy


def test_a_model_cannot_point_at_a_folder(folder, move_house, monkeypatch):
    pinned = pin(str(folder))
    move_house()
    monkeypatch.chdir(folder.parent)

    for name in (folder.name, str(folder)):
        with pytest.raises(ModelError, match="not on this machine"):
            folder_of(replace(pinned, name=name))


def test_a_model_causes_a_download_only_where_the_user_allows_it(folder, move_house, monkeypatch):
    pinned = replace(pin(str(folder)), name="someone/encoder", revision="a" * 40)
    move_house()
    asked = []

    def download(name, revision, **_):
        asked.append((name, revision))
        return folder

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)

    with pytest.raises(ModelError, match=f"{ALLOWED}=someone/encoder"):
        folder_of(pinned)
    assert asked == []
    monkeypatch.setenv(ALLOWED, "someone/encoder")
    assert folder_of(pinned) == folder
    assert asked == [("someone/encoder", "a" * 40)]


def test_a_downloaded_encoder_needs_no_network(move_house, monkeypatch):
    pinned = pin(NAME)
    move_house()
    monkeypatch.delattr(encoder_files, "_download")

    assert folder_of(pinned).name == pinned.revision


@pytest.mark.parametrize(
    "change",
    [
        {"graph": "/elsewhere/model.onnx"},
        {"graph": "../model.onnx"},
        {"graph": "notes.txt"},
        {"checksum": "../node.json"},
        {"revision": "../.."},
        {"name": "../elsewhere"},
        {"name": "\x1b[2J", "revision": None},
        {"name": 3, "revision": None},
    ],
)
def test_a_stored_encoder_names_no_path(change):
    stored = asdict(Pinned("some/one", "a" * 40, "onnx/model.onnx", "b" * 64))
    assert asdict(Pinned.from_json(stored)) == stored

    with pytest.raises(ModelError, match="damaged"), decoding():
        Pinned.from_json(stored | change)


def test_weights_are_read_beside_the_graph_and_nowhere_else(folder):
    graph = folder / "model.onnx"
    apart = {"save_as_external_data": True, "size_threshold": 0}
    onnx.save(onnx.load(graph), graph, location="model.onnx_data", **apart)
    assert encode(folder, "lung")[0, 1] == 1

    (folder / "model.onnx_data").rename(folder.parent / "outside")
    model = onnx.load(graph, load_external_data=False)
    model.graph.initializer[0].external_data[0].value = "../outside"
    graph.write_bytes(model.SerializeToString())
    with pytest.raises(ModelError, match="cannot be run"):
        encode(folder, "lung")

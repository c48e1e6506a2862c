"""A model on disk: private, whole, and never trusted."""

import pickle
import random
import struct
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest

import es_keyphrase
from es_keyphrase import Model, ModelError
from es_keyphrase.model.packing import FORMAT, pack, unpack
from es_keyphrase.text.records import Record

LETTERS = files("es_keyphrase") / "sample" / "letters.jsonl"
TEXTS = [{"text": "Watery diarrhoea and dehydration. Καρκίνος του στομάχου."}]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "letters.model"
    return es_keyphrase.train(LETTERS, path), path


def use(model):
    rows = list(es_keyphrase.annotate(model, TEXTS))
    queries = model.read([Record.of(TEXTS[0]["text"])]).queries().ids.tolist()
    return rows, queries, list(model.listing.rows()), model.completions.texts


def test_loaded_model_answers_alike_and_is_private(saved):
    model, path = saved
    assert use(Model.load(path)) == use(model)
    assert Model.load(path).settings == model.settings
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("format", "vector"),
    [
        (1, {5: 0.5709, 3: 0.5626, 9: 0.4901, 6: 0.3425}),
        (2, {11: 0.5547, 7: 0.5466, 21: 0.5318, 15: 0.3328}),
    ],
)
def test_a_model_of_each_released_format_opens_whole(format, vector, tmp_path):
    """The files were trained on a few model-written sentences, and are never written again."""
    path = Path(__file__).parent / "released" / f"format-{format}.model"
    model = Model.load(path)
    model.save(tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == path.read_bytes()
    reading = model.read([Record.of("A productive cough and fever")])
    for found in reading.vectors(), reading.queries():  # which must fit the records stored before
        assert dict(zip(*found.row(0), strict=True)) == pytest.approx(vector, abs=1e-4)
    texts = [{"text": "A productive cough"}, {"text": "ΟΞΕΙΑ ΠΑΓΚΡΕΑΤΙΤΙΔΑ"}]
    first, second = es_keyphrase.annotate(model, texts)
    assert (first["labels"][0]["name"], second["labels"][0]["label"]) == ("Pneumonia", "577.0")
    assert "product cough" in [phrase["key"] for phrase in first["phrases"]]
    assert "οξ παγκρεατιτιδ" in [phrase["key"] for phrase in second["phrases"]]
    assert first["keywords"][0]["text"] == "productive cough"
    assert "productive cough" in [row["text"].lower() for row in model.listing.rows()]


def test_same_records_give_the_same_answers(saved):
    assert use(es_keyphrase.train(LETTERS)) == use(saved[0])


def test_training_never_overwrites_a_file_that_is_no_model(tmp_path):
    (tmp_path / "records.jsonl").write_text('{"text": "precious"}')
    with pytest.raises(ModelError, match="not a model"):
        es_keyphrase.train(LETTERS, tmp_path / "records.jsonl")
    assert "precious" in (tmp_path / "records.jsonl").read_text()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: b"", "not a model"),
        (lambda data: b'{"text": "records"}', "not a model"),
        (lambda data: data[:10], "damaged"),
        (lambda data: data[:-100], "damaged"),
        (lambda data: data[:5000] + bytes([data[5000] ^ 1]) + data[5001:], "damaged"),
        (lambda data: data[:8] + struct.pack("<I", FORMAT + 1) + data[12:], "newer"),
    ],
)
def test_bad_file_is_named_for_what_it_is(saved, tmp_path, change, message):
    (tmp_path / "bad").write_bytes(change(saved[1].read_bytes()))
    with pytest.raises(ModelError, match=message):
        Model.load(tmp_path / "bad")


def test_model_of_another_stemmer_says_so(saved):
    header = {**unpack(saved[0].parts["header"])[0], "stemmer": "PyStemmer 2.2.0.3"}
    with pytest.raises(ModelError, match=r"made with PyStemmer 2\.2\.0\.3"):
        use(Model({**saved[0].parts, "header": pack(header)}))


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (("classes", 0), []),
        (("calibrations", 0, "multi"), 2**62),
        (("calibrations", 0, "method"), "weights"),
        (("settings", "mining", "binary"), {}),
        (("settings", "curation", "stop_words"), [1]),
    ],
)
def test_wrong_header_under_a_right_checksum_is_damage(saved, path, value):
    header = place = unpack(saved[0].parts["header"])[0]
    for step in path[:-1]:
        place = place[step]
    place[path[-1]] = value
    with pytest.raises(ModelError, match="damaged"):
        Model({**saved[0].parts, "header": pack(header)})


def test_parts_of_two_models_do_not_mix(saved):
    other = es_keyphrase.train(LETTERS)
    with pytest.raises(ModelError, match="damaged"):
        use(Model({**saved[0].parts, "labels": other.parts["labels"]}))


def mutate(array, dice):
    choice = dice.randrange(5)
    if choice == 0 or not array.size:
        return array.ravel()[: array.size // 2]
    if choice == 1:
        return array.astype(dice.choice(["f4", "i2", "u8", "?"]))
    if choice == 2:
        return array[None]
    changed = array.copy()
    raw = changed.reshape(-1).view(np.uint8)
    raw[dice.randrange(len(raw))] = dice.choice([0, 127, 255])
    return changed if choice == 3 else np.ascontiguousarray(np.flip(array))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_wrong_arrays_under_a_right_checksum_never_crash(saved):
    dice, refused = random.Random(0), 0
    for _ in range(150):
        part = dice.choice(["phrases", "listing", "labels", "keywords"])
        version, arrays = unpack(saved[0].parts[part])
        name = dice.choice(sorted(arrays))
        arrays[name] = mutate(arrays[name], dice)
        try:
            use(Model({**saved[0].parts, part: pack(version, arrays)}))
        except ModelError:
            refused += 1
    assert refused > 60


def test_a_model_in_use_can_be_pickled():
    records = [
        {"text": f"{text} {n}", "labels": text} for text in ("gout", "flu") for n in range(6)
    ]
    used = es_keyphrase.train(records)
    answers = list(es_keyphrase.annotate(used, records))

    assert list(es_keyphrase.annotate(pickle.loads(pickle.dumps(used)), records)) == answers

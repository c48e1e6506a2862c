"""What a reader sees of keywords, and what the model learns."""

import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from es_keyphrase.core import kernel
from es_keyphrase.core.errors import SettingsError
from es_keyphrase.core.hashing import hash_strings
from es_keyphrase.evaluation.scoring import score_keywords
from es_keyphrase.extraction import KeywordModel, KeywordSettings, learn_keywords
from es_keyphrase.extraction.bayes import SHIPPED
from es_keyphrase.extraction.features import FEATURES
from es_keyphrase.text.analyzer import Analyzer
from es_keyphrase.text.records import Record

ANALYZER = Analyzer()
BACKGROUND = ["The patient has mild asthma.", "The patient broke a hip.", "Ο ασθενής έχει πυρετό."]
METHODS = pytest.mark.parametrize("method", ["bayes", "paper"])


def learned(texts=BACKGROUND, gold=(), analyzer=ANALYZER, stop_words=(), **options):
    """Return a model that shows every candidate; test_choosing.py covers leaving repeats out."""
    corpus = analyzer.analyze_texts(texts)
    chosen = KeywordSettings(repeats=True, **options)
    return learn_keywords(corpus, gold, chosen, analyzer, stop_words)


def rows(text, model=None, top=100, analyzer=ANALYZER):
    return (model or learned()).extract(analyzer.analyze_texts([text]), analyzer, top)[0]


def texts(text, *args, **options):
    return [row["text"] for row in rows(text, *args, **options)]


def made_up(count, seed):
    """Return texts and their keywords: mostly what follows "due to", in the last sentence."""
    chance = random.Random(seed)

    def phrase():
        return " ".join("".join(chance.choices("bdfgkmnprt", k=5)) + "a" for _ in range(2))

    made = []
    for _ in range(count):
        a, b, c, d, cause = (phrase() for _ in range(5))
        text = f"{a.title()}. The {a} was near the {b}. A {c} is a {d}. It was due to {cause}."
        made.append((text, [cause if chance.random() < 0.7 else b]))
    return [text for text, _ in made], [gold for _, gold in made]


def first_keywords(model, seed=99):
    new, gold = made_up(300, seed)
    found = model.extract(ANALYZER.analyze_texts(new), ANALYZER, 1)
    right = [row["text"] in wanted for (row,), wanted in zip(found, gold, strict=True)]
    return np.mean(right), np.mean([row["score"] for (row,) in found])


def test_a_keyword_is_an_unbroken_stretch_of_one_sentence():
    found = texts("He reports a cough. Fever began in the night, rash followed.")
    assert {"cough", "Fever", "night"} <= set(found)
    assert not {"cough fever", "began night", "night rash"} & {text.lower() for text in found}


def test_a_keyword_does_not_run_from_one_field_into_the_next():
    record = Record("1", (("title", "Gastric"), ("text", "ulcer")))
    found = learned().extract(ANALYZER.analyze([record]), ANALYZER, 10)[0]
    assert {row["text"] for row in found} == {"Gastric", "ulcer"}


@pytest.mark.parametrize("text", ["Narrowed coronary arteries", "οξεία παγκρεατίτιδα"])
def test_words_are_shown_as_written(text):
    found = texts(text)
    assert text in found
    assert all(keyword in text for keyword in found)


@METHODS
@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("", []),
        ("  \n", []),
        ("of the and", []),
        ("?!", []),
        ("12 3.5", []),
        ("asthma", ["asthma"]),
    ],
)
def test_no_candidate_or_only_one(method, text, wanted):
    assert texts(text, learned(method=method)) == wanted


@METHODS
@pytest.mark.parametrize("collection", [[], [""], ["of the"], ["asthma"]])
def test_a_collection_with_next_to_no_text_still_gives_a_model(method, collection):
    model = learned(collection, [["asthma"]] * len(collection), method=method)
    assert texts("asthma", model) == ["asthma"]
    assert model.extract(ANALYZER.analyze([]), ANALYZER, 10) == []


def test_inflections_are_one_keyword_with_all_their_spans():
    found = rows("Gastric ulcer. Two gastric ulcers. GASTRIC ULCER.", top=3)
    assert [row["text"].lower().rstrip("s") for row in found].count("gastric ulcer") == 1
    assert found[0]["spans"] == [[0, 13], [19, 33], [35, 48]]
    assert len(found) == 3


def test_an_inflected_link_makes_no_second_keyword():
    found = texts("Καρκίνος του μαστού. Ιστορικό: καρκίνος των μαστών, καρκίνος μαστού.")
    assert sum("αρκίνος" in text and "μαστ" in text for text in found) == 1


def test_the_commonest_spelling_is_shown():
    assert texts("Aids clinic. AIDS is rare. AIDS is treated.", top=20).count("AIDS") == 1
    assert texts("ulcers, Ulcer, Ulcer") == ["Ulcer"]
    assert texts("ASTHMA. Asthma, asthma.") == ["asthma"]


def test_a_line_break_inside_a_keyword_is_shown_as_a_space():
    text = "The man came in with a badly bleeding gastric\nulcer and was sent to the ward at once."
    (row,) = [row for row in rows(text) if row["text"] == "gastric ulcer"]
    assert [text[a:b] for a, b in row["spans"]] == ["gastric\nulcer"]


@pytest.mark.parametrize(
    ("text", "wanted", "unwanted"),
    [
        ("He has shortness of breath.", {"shortness of breath"}, {"shortness of", "of breath"}),
        ("COVID-19 with raised IL-6 and HbA1c.", {"COVID-19", "IL-6", "HbA1c"}, {"COVID", "IL"}),
        ("Old MI. Free T4 normal. CT clear.", {"MI", "T4", "CT"}, set()),
        ("High in-hospital mortality.", {"in-hospital mortality"}, {"hospital mortality"}),
        ("He has type 2 diabetes.", {"type 2 diabetes"}, {"2 diabetes", "2"}),
        ("She has hepatitis A now.", {"hepatitis A"}, {"A"}),
        ("He has relapsed ALL, as all knew.", {"relapsed ALL", "ALL"}, {"all knew"}),
        ("Aspirin 100 mg, then 75mg.", {"Aspirin"}, {"mg", "75mg", "100"}),
        ("right upper quadrant pain crisis", {"right upper quadrant pain"}, set()),
    ],
)
def test_where_keywords_start_and_end(text, wanted, unwanted):
    found = texts(text)
    assert wanted <= set(found)
    assert not unwanted & set(found)
    assert max(len(keyword.split()) for keyword in found) <= 4


def test_an_elided_article_is_no_part_of_a_keyword():
    french = Analyzer(["french"])
    found = texts("L'émotion et la fusion d’articles.", learned(analyzer=french), analyzer=french)
    assert {"émotion", "fusion d’articles", "articles"} <= set(found)
    assert "L'émotion" not in found


def test_function_words_of_a_language_that_was_not_named_are_found_by_frequency():
    nouns = ["".join(letters) + "ione" for letters in zip("bcdfglmnpr", "aeiouaeiou", strict=True)]
    chance = random.Random(0)
    collection = ["la {} di {} con il {}.".format(*chance.sample(nouns, 3)) for _ in range(400)]
    found = texts("la frattura di femore", learned(collection))
    assert set(found) == {"frattura", "femore", "frattura di femore"}


@METHODS
def test_a_users_stop_words_are_in_no_keyword(method):
    model = learned(stop_words=["patient"], method=method)
    stored = KeywordModel.from_arrays(model.to_arrays(), model.settings)
    assert texts("Patients: asthma patient", stored) == ["asthma"]


def test_spans_in_other_fields_are_kept():
    record = Record("1", (("title", "Asthma"), ("text", "He has asthma; the asthma is mild.")))
    found = learned().extract(ANALYZER.analyze([record]), ANALYZER, 10)[0]
    (row,) = [row for row in found if row["text"] == "asthma"]
    assert (row["field"], row["spans"]) == ("text", [[7, 13], [19, 25]])
    assert row["elsewhere"] == {"title": [[0, 6]]}


def test_untaught_the_subject_beats_what_every_record_says():
    opening = "The patient was admitted to the general ward with {0}. The {0} has settled."
    collection = [opening.format(gold) for (gold,) in made_up(100, 0)[1]]
    found = texts(opening.format("acute pancreatitis"), learned(collection))
    assert found[0] == "acute pancreatitis"
    assert found.index("general ward") > 0


def test_a_large_collection_is_counted_on_an_even_sample(monkeypatch):
    monkeypatch.setattr(sys.modules[learn_keywords.__module__], "_COUNTED_WORDS", 600)
    statistics = learned(["mild asthma"] * 1_000 + ["hip fracture"] * 1_000).ranker.statistics
    assert statistics.records == 300
    assert statistics.stems.values[:, 0].tolist() == [150] * 4


def test_what_one_record_alone_holds_is_not_stored():
    shared = ["mild asthma", "mild asthma", "mild asthma"]
    plain, named = learned(shared), learned([*shared[:2], "mild asthma. Zbigniew Kowalski"])
    for table in ("stems_keys", "phrases_keys"):
        assert plain.to_arrays()[table].tolist() == named.to_arrays()[table].tolist()
    assert not np.isin(
        hash_strings(["zbigniew", "kowalski"]), named.to_arrays()["words_keys"]
    ).any()


def test_teaching_finds_what_the_shipped_tables_miss_and_is_calibrated():
    collection, gold = made_up(400, 1)
    untaught, taught = learned(collection), learned(collection, gold)
    assert (untaught.taught, taught.taught) == (0, 400)
    assert first_keywords(untaught)[0] < 0.1
    right, score = first_keywords(taught)
    assert right > 0.6
    assert score == pytest.approx(right, abs=0.1)


def test_records_without_keywords_are_not_examples():
    collection, gold = made_up(600, 2)
    model = learned(collection, [keywords if i < 150 else [] for i, keywords in enumerate(gold)])
    right, score = first_keywords(model)
    assert model.taught == 150
    assert score == pytest.approx(right, abs=0.15)


def test_one_odd_example_does_not_undo_the_shipped_tables():
    model = learned(BACKGROUND, [["broke"] if "broke" in text else [] for text in BACKGROUND])
    text = "Gastric ulcer. He was treated for a gastric ulcer, and the gastric ulcer healed."
    assert model.taught == 1
    assert texts(text, model)[0] == "gastric ulcer"


def test_keywords_that_no_text_holds_leave_the_model_untaught():
    model = learned(BACKGROUND, [["pulmonology"], ["???"], []])
    assert model.taught == 0
    assert rows("Mild asthma in a child.", model) == rows("Mild asthma in a child.")


@METHODS
def test_answers_do_not_depend_on_batch_thread_or_storage(method):
    collection, gold = made_up(60, 3)
    model = learned(collection, gold, method=method)
    together = model.extract(ANALYZER.analyze_texts(collection), ANALYZER, 10)
    stored, fresh = KeywordModel.from_arrays(model.to_arrays(), model.settings), Analyzer()
    with ThreadPoolExecutor(4) as pool:
        apart = list(pool.map(lambda text: rows(text, stored, 10, fresh), collection[::-1]))
    assert apart[::-1] == together


def test_interpreted_and_compiled_kernels_agree(monkeypatch):
    collection, gold = made_up(60, 4)
    kernel.warm()
    model = learned(collection, gold)
    text = f"{collection[0]} Shortness of breath, COVID-19 and in-hospital falls. {collection[1]}"
    compiled = rows(text, model)
    monkeypatch.setattr(kernel, "_interpreted", -1e9)
    assert rows(text, model) == compiled


@METHODS
def test_damaged_arrays_are_refused(method):
    model = learned(*made_up(20, 5), method=method)
    arrays = model.to_arrays()
    for name, array in arrays.items():
        damages = [None, array.astype(bool), array[None]]
        if array.size and array.dtype.kind == "f":
            damages.append(array * np.float32("nan"))
        if name.endswith("_keys") and array.size > 1:
            damages += [array[::-1], array[1:]]
        for damaged in damages:
            with pytest.raises(ValueError, match="keyword"):
                KeywordModel.from_arrays({**arrays, name: damaged}, model.settings)
    with pytest.raises(ValueError, match="format 99"):
        KeywordModel.from_arrays({**arrays, "header": np.array([99, 0])}, model.settings)


def test_bad_settings_are_refused():
    with pytest.raises(SettingsError, match="at least one"):
        rows("asthma", top=0)
    with pytest.raises(SettingsError, match="'bayes' or 'paper'"):
        KeywordSettings(method="rake")


def test_the_shipped_tables_are_numbers_for_todays_features():
    shipped = orjson.loads(SHIPPED.read_bytes())
    assert shipped["features"] == list(FEATURES)
    for tables in shipped["tables"].values():
        assert all(np.array(values).dtype == np.float64 for values in tables.values())


PIECES = st.sampled_from([*"-'.,\n(", " ", " ", " ", "of", "the", "Ulcer", "ulcers", "2", "ιού"])


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(PIECES | st.text(max_size=3), max_size=40).map("".join))
def test_any_text_gives_ordered_distinct_keywords_whose_spans_slice_back(text):
    found = rows(text)
    scores = [row["score"] for row in found]
    assert scores == sorted(scores, reverse=True)
    assert all(0 < score <= 1 for score in scores)
    assert len({row["text"] for row in found}) == len(found)
    for row in found:
        assert "".join(row["text"].split()) in {"".join(text[a:b].split()) for a, b in row["spans"]}


@pytest.mark.parametrize("unit", ["gastric ulcer ", "ab-", "Gastric ulcer of the {}. "])
def test_a_five_megabyte_record_is_handled(unit):
    text = "".join(unit.format(f"w{i % 50_000}x") for i in range(5_000_000 // len(unit)))
    found = rows(text, top=10)
    if unit == "ab-":
        assert found == []
    else:
        assert max(len(row["spans"]) for row in found) >= 200_000


def test_a_short_text_loads_no_compiler():
    script = (
        "import sys\n"
        "from es_keyphrase.extraction import KeywordSettings, learn_keywords\n"
        "from es_keyphrase.text.analyzer import Analyzer\n"
        "analyzer = Analyzer()\n"
        "corpus = analyzer.analyze_texts(['He came with chest pain and shortness of breath.'])\n"
        "model = learn_keywords(corpus, [], KeywordSettings(), analyzer)\n"
        "assert model.extract(corpus, analyzer, 10)[0]\n"
        "print({'numba', 'scipy', 'sklearn'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "set()\n", done.stderr


def test_scores_follow_the_definition():
    found = [["Gastric ulcers", "gastric ulcer", "a", "b", "c", "fever", "cough"], ["x"], []]
    gold = [["gastric ulcer", "Fevers", "fever", "cough", "not in the text"], [], ["asthma"]]
    five, ten = score_keywords(found, gold, ANALYZER)
    assert five == pytest.approx({"top": 5, "precision": 0.2, "recall": 0.25, "f1": 2 / 9})
    assert ten == pytest.approx({"top": 10, "precision": 0.15, "recall": 0.375, "f1": 3 / 14})
    assert score_keywords([], [], ANALYZER)[0]["f1"] == 0

"""A record's keywords repeat no better one, and need no model."""

import pytest

import es_keyphrase as kp
from es_keyphrase.core.errors import InputError, SettingsError


def texts(text, **options):
    return [row["text"] for row in kp.extract_keywords(text, **options)]


def test_one_name_is_one_keyword():
    found = texts(
        "US tycoon Malcolm Glazer has bid for the club. Mr Glazer needs the board. Fans oppose "
        "Glazer, and the debt in the offer by Malcolm Glazer is high. Mr Glazer gave no comment.",
        top=20,
    )
    assert sum("Glazer" in text for text in found) == 1


def test_two_people_with_one_surname_are_two_keywords():
    found = texts("It was said by Tony Blair, and later it was denied by Cherie Blair.")
    assert {"Tony Blair", "Cherie Blair"} <= set(found)


@pytest.mark.parametrize("phrase", ["shortness of breath", "type 2 diabetes", "gastric ulcer"])
def test_a_part_that_never_stands_alone_gives_way_to_the_whole(phrase):
    assert texts(f"He has {phrase}.") == texts(f"He has {phrase}.", top=1) == [phrase]


def test_two_things_joined_by_and_stay_two():
    assert texts("Chest pain and fever.") == ["Chest pain", "fever"]


def test_a_word_that_also_stands_alone_is_no_repeat():
    found = texts("Lung cancer is one cancer. The cancer spread. A cancer can return. Lung cancer.")
    assert {"lung cancer", "cancer"} <= {text.lower() for text in found}


def test_no_verb_and_no_piece_of_an_address_is_a_keyword():
    text = "We discussed and mailed jo.bloggs@example.org on the boiler: https://example.org/help"
    assert texts(text) == ["boiler"]


def test_rows_have_falling_scores_and_spans_that_slice_the_text():
    text = "The <b>heat</b> pump failed. A new heat pump needs a valve."
    rows = kp.extract_keywords(text, top=2)
    assert [text[a:b] for a, b in rows[0]["spans"]] == ["heat</b> pump", "heat pump"]
    assert rows[0]["text"] == "heat pump"
    assert 1 >= rows[0]["score"] >= rows[1]["score"] > 0


def test_the_language_is_recognised_or_named():
    text = "Paciente con fiebre que acude por edema de los tobillos."
    assert texts(text) == texts(text, languages="spanish")
    assert "fiebre" in texts(text)


def test_a_vocabulary_needs_no_model_either():
    assert texts("Two heart attacks.", vocabulary={"Infarction": ["heart attack"]}) == [
        "Infarction"
    ]


def test_many_records_get_what_each_would_alone():
    records = [{"key": "a", "body": "A gastric ulcer."}, {"key": "b", "body": "The heat pump."}]
    rows = list(kp.extract_keywords_many(records, text_fields="body", id_field="key"))
    assert [(row["id"], [it["text"] for it in row["keywords"]]) for row in rows] == [
        (record["key"], texts(record["body"])) for record in records
    ]
    assert list(kp.extract_keywords_many([])) == []


def test_bad_input_is_named():
    assert texts("") == []
    with pytest.raises(InputError, match="extract_keywords_many"):
        kp.extract_keywords(["a text"])
    with pytest.raises(SettingsError, match="top"):
        kp.extract_keywords("a text", top=0)


def test_a_vague_word_or_a_verb_is_a_keyword_only_where_nothing_is_better():
    assert texts("In a way, the people have a need for it on the glacier.") == ["glacier"]
    assert texts("The people.") == ["people"]


@pytest.mark.parametrize(
    ("text", "wanted", "unwanted"),
    [
        ("医生认为肺部感染的可能性很大，建议使用抗生素。", {"肺部感染", "抗生素"}, "的很认议"),
        ("机器学习和深度学习是和平的目的。", {"机器学习", "深度学习", "和平"}, "是"),
        (
            "新しいコンピュータは人工知能の研究に使われます。",
            {"コンピュータ", "人工知能"},
            "新使はの",
        ),
    ],
)
def test_chinese_and_japanese_are_parted_at_their_function_words(text, wanted, unwanted):
    found = texts(text)
    assert wanted <= set(found)
    assert set(unwanted).isdisjoint("".join(found))


def test_a_greek_verb_is_in_no_keyword_but_a_loan_word_that_ends_alike_is():
    assert set(texts("Ο κανονισμός επιτρέπει το βόλεϊ.")) == {"κανονισμός", "βόλεϊ"}

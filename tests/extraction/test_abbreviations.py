"""Abbreviations and their meanings, as records define them."""

import pytest

import es_keyphrase as kp


def learned(*texts, **options):
    model = kp.train([{"text": text} for text in texts], **options)
    return {
        row["abbreviation"]: ([meaning["text"] for meaning in row["meanings"]], row["ambiguous"])
        for row in model.terms.abbreviations
    }


@pytest.mark.parametrize(
    ("text", "short", "meaning"),
    [
        ("Severe pain in the right upper quadrant (RUQ).", "RUQ", "right upper quadrant"),
        ("Pain in the RUQ (Right Upper Quadrant)", "RUQ", "Right Upper Quadrant"),
        ("He had an electrocardiogram (ECG).", "ECG", "electrocardiogram"),
        ("A low quality of life (QoL; 3 of 10).", "QoL", "quality of life"),
        ("Two ventricular assist devices (VADs).", "VAD", "ventricular assist devices"),
        ("Είχε οξύ έμφραγμα του μυοκαρδίου (ΟΕΜ).", "ΟΕΜ", "οξύ έμφραγμα του μυοκαρδίου"),
    ],
)
def test_a_definition_is_read_either_way_round(text, short, meaning):
    assert learned(text, text) == {short: ([meaning], False)}


@pytest.mark.parametrize(
    "text", ["He lives in a big city (USA).", "The MRI (done last week).", "See table (II)."]
)
def test_other_brackets_define_nothing(text):
    assert learned(text, text) == {}


def test_several_meanings_are_marked_and_never_merged():
    texts = ["The heart rate (HR)."] * 3 + ["The hazard ratio (HR)."] * 2
    assert learned(*texts) == {"HR": (["heart rate", "hazard ratio"], True)}


def test_a_meaning_that_one_record_holds_makes_it_ambiguous_but_is_not_shown():
    texts = ["The heart rate (HR)."] * 2 + ["Seen by Helen Rook (HR)."]
    assert learned(*texts) == {"HR": (["heart rate"], True)}


def test_wordings_of_one_meaning_are_not_two_meanings():
    texts = ["The left ventricle (LV)."] * 2 + ["The left ventricular (LV) wall."]
    assert learned(*texts) == {"LV": (["left ventricle"], False)}


def test_one_that_is_also_a_word_is_ambiguous():
    assert learned(*["In the operating room (OR)."] * 2) == {"OR": (["operating room"], True)}


def test_a_roman_numeral_is_never_merged_with_what_it_seems_to_abbreviate():
    assert learned(*["An inferior infarct (II)."] * 2) == {"II": (["inferior infarct"], True)}

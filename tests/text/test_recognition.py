"""The language of records, when the user named none. All texts are model-written."""

import pytest

import es_keyphrase
from es_keyphrase.text.languages import DEFAULT
from es_keyphrase.text.recognition import recognised
from es_keyphrase.text.records import Record

SPANISH = (
    "La paciente acude por un edema de las piernas que empeora con el calor y una tos del fumador."
)
ENGLISH = "The patient came in with a swelling of the legs that is worse in the heat and at night."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (SPANISH, ("spanish",)),
        (
            "Le patient est venu pour une douleur dans les jambes qui augmente avec la marche.",
            ("french",),
        ),
        (
            "Der Patient kam mit einer Schwellung, die bei der Arbeit und in der Nacht zunimmt.",
            ("german",),
        ),
        (
            "Он сказал, что это было уже после того, как она пришла, когда все спали.",
            ("russian", "english"),
        ),
        (ENGLISH, DEFAULT),
        ("Ο ασθενής προσήλθε με οίδημα στα πόδια και με βήχα από την Τρίτη.", DEFAULT),
        ("Pacjent ma na nodze obrzęk i przyszedł do lekarza po pomoc, ale to za późno.", DEFAULT),
        ("Los Angeles, Las Vegas, El Paso: annual report, de facto rules, budget figures", DEFAULT),
        ("", DEFAULT),
    ],
)
def test_the_language_is_told_by_its_stop_words(text, expected):
    assert recognised([Record.of(text)], DEFAULT) == expected


def test_a_language_that_the_user_named_stays():
    assert recognised([Record.of(SPANISH)], ("english",)) == ("english",)


def test_a_minority_language_gets_a_message_that_names_the_option(caplog):
    assert recognised([Record.of(it) for it in (ENGLISH, ENGLISH, SPANISH)], DEFAULT) == DEFAULT
    assert "english and spanish in `languages=`" in caplog.text


def test_a_model_learns_in_the_recognised_language(tmp_path, caplog):
    es_keyphrase.train([{"id": str(i), "text": SPANISH} for i in range(3)], tmp_path / "model")
    assert es_keyphrase.Model.load(tmp_path / "model").settings.languages == ("spanish",)
    assert "seem to be in Spanish" in caplog.text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Paciente con diabetes que acude por edema de miembros inferiores.", ("spanish",)),
        ("La fusion des articles est dans le corpus.", ("french",)),
        ("De novo von Willebrand disease", DEFAULT),
    ],
)
def test_one_text_needs_less_evidence_and_gets_no_message(text, expected, caplog):
    assert recognised([Record.of(text)], DEFAULT, alone=True) == expected
    assert not caplog.text

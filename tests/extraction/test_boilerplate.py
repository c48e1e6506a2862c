"""Footers, signatures and headings are told from what records are about."""

import random

import numpy as np
import pytest

import es_keyphrase as kp
from es_keyphrase.extraction.repetition import learn_boilerplate
from es_keyphrase.text.analyzer import Analyzer
from es_keyphrase.text.records import Record

ANALYZER = Analyzer()
FOOTER = (
    "\n\nKind regards,\nThe Acme Helpdesk\n\nThis message is confidential and meant for the named "
    "recipient. Report mistakes to the compliance office, case {}."
)
TOPICS = [
    "printer toner tray cartridge",
    "invoice refund payment receipt",
    "password login account lockout",
    "parcel courier delivery depot",
    "laptop battery charger screen",
    "holiday leave calendar approval",
]


def body(number):
    a, b, c, d = random.Random(number).sample(TOPICS[number % 6].split(), 4)
    return f"The {a} of the {b} is broken. Please look at the {c} and the {d}."


def masked(texts, text=None, groups=None):
    """Return the words of `text`, by default the first, that the texts make boilerplate."""
    groups = np.arange(len(texts)) if groups is None else np.array(groups)
    boilerplate = learn_boilerplate(ANALYZER.analyze_texts(texts), groups)
    corpus = ANALYZER.analyze_texts([texts[0] if text is None else text])
    return " ".join(corpus.lexicon.forms[it] for it in corpus.form[boilerplate.mask(corpus)])


MAILS = [body(n) + (FOOTER.format(n) if n < 12 else "") for n in range(60)]


def test_a_footer_is_masked_and_nothing_else():
    words = masked(MAILS)
    assert words.startswith("Kind regards The Acme Helpdesk This message")
    assert words.endswith("office case 0")
    assert masked(MAILS, body(7)) == ""


def test_a_footer_makes_no_term_and_no_keyword():
    model = kp.train([{"text": text} for text in MAILS])
    reading = model.read([Record.of(MAILS[0])])
    keywords = [row["text"] for row in reading.keywords(20)[0]]
    assert "printer" in " ".join(keywords)
    for text in [*keywords, *reading.facets()[0], *model.terms.texts]:
        assert text.lower() not in FOOTER.lower()


def test_a_text_that_is_only_boilerplate_keeps_its_words():
    assert masked(MAILS, FOOTER.format(1)) == ""


def test_what_one_group_repeats_is_not_boilerplate():
    assert masked(MAILS, groups=[0] * 12 + list(range(12, 60))) == ""


def test_copies_of_a_record_are_not_boilerplate():
    assert masked([body(0)] * 10 + MAILS[12:], body(0) + " It is urgent.") == ""


def test_a_sentence_that_moves_about_is_not_boilerplate():
    said = "The whole team agreed that the shared roof should be mended first."
    texts = [" ".join([body(n)] * (n % 3) + [said] + [body(n)] * (2 - n % 3)) for n in range(12)]
    assert masked(texts + MAILS[12:]) == ""


@pytest.mark.parametrize(
    "ending",
    ["\n\nAcute myeloid leukaemia.", "\nIt was put down to a faulty printer toner tray cartridge."],
)
def test_a_conclusion_that_records_share_is_not_boilerplate(ending):
    assert masked([body(6 * n) + ending for n in range(8)] + MAILS[12:]) == ""


def test_the_headings_of_a_form_are_masked_only_as_headings():
    forms = [f"CHIEF COMPLAINT: {body(n)}\nHistory: none." for n in range(8)]
    assert masked(forms) == "CHIEF COMPLAINT History"
    assert masked(forms, "Chief complaint: a history of gout.") == "Chief complaint"


def test_a_heading_is_no_term_even_where_prose_uses_it():
    texts = [f"CHIEF COMPLAINT: {body(n)}" for n in range(8)]
    model = kp.train([{"text": it} for it in texts + ["He has a chief complaint of gout."] * 2])
    assert "chief complaint" not in [text.lower() for text in model.terms.texts]


def test_the_subject_that_opens_some_headlines_is_no_heading():
    titles = [f"{'Brexit' if n < 10 else 'Re'}: {TOPICS[n % 6]}" for n in range(40)]
    assert [masked(titles, title) for title in (titles[0], titles[-1])] == ["", "Re"]


def test_the_name_under_a_closing_is_masked_with_it():
    mails = [f"Hi team,\n{body(n)}\n\nBest regards,\nSue" for n in range(12)]
    assert masked(mails, "Hi team,\nThe tray jams.\nBest regards,\nRaj Patel").split() == [
        *("Hi", "team", "Best", "regards", "Raj", "Patel")
    ]
    assert masked(mails, "Hi team,\nCall Raj about the tray.") == "Hi team"

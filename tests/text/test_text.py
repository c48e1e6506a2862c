"""Words, stems, stop words and sentences."""

import logging
import unicodedata

import numpy as np
import pytest
import Stemmer
from hypothesis import example, given, settings
from hypothesis import strategies as st

import es_keyphrase
from es_keyphrase import SettingsError
from es_keyphrase.core import kernel
from es_keyphrase.text import analyzer
from es_keyphrase.text.analyzer import Analyzer

seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)
ANALYZER = Analyzer()


def words(text):
    return [row["text"] for row in es_keyphrase.analyze(text)]


def stems(text, **options):
    return [row["stem"] for row in es_keyphrase.analyze(text, **options)]


def kept(text, **options):
    return [row["text"] for row in es_keyphrase.analyze(text, **options) if not row["stop"]]


def sentence_starts(text):
    firsts = {}
    for row in es_keyphrase.analyze(text):
        firsts.setdefault(row["sentence"], row["text"])
    return list(firsts.values())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("COVID-19 pneumonia with raised IL-6 and HbA1c.", "COVID-19 pneumonia raised IL-6 HbA1c"),
        ("Old MI. Free T4 normal. CT clear.", "Old MI Free T4 normal CT clear"),
        ("Stent of 2.5 mm, code I21.9, Hb 12,5", "Stent 2.5 mm code I21.9 Hb 12,5"),
        ("a 71-year-old with Crohn's disease", "71 year old Crohn's disease"),
        ("WBC 12 × 10⁹/L, 2 m², fever¹", "WBC 12 10⁹ L 2 m² fever"),
        ("right upper quadrant pain, old infarct", "right upper quadrant pain old infarct"),
        ("high fever, stress test, back, system", "high fever stress test back system"),
        ("no chest pain, not tender, without fever", "no chest pain not tender without fever"),
        ("δεν έχει πυρετό, χωρίς πυρετό", "δεν πυρετό χωρίς πυρετό"),
        ("a case of hepatitis A and type I diabetes", "case hepatitis A type I diabetes"),
        ("severe AS seen on US", "severe AS seen US"),
        ("PAIN AS IN THE CHEST", "PAIN CHEST"),
    ],
)
def test_words_that_matter_are_kept_whole(text, expected):
    assert kept(text) == expected.split()


@pytest.mark.parametrize(
    "spellings",
    [
        ["καρκίνος", unicodedata.normalize("NFD", "καρκίνος"), "ΚΑΡΚΙΝΟΣ", "Kαρκίνος", "καρκίνου"],
        ["αναιμία", "Aναιμία", "ANAIMIΑ"],
        ["ιός", "ιού", "ιό", "ιών"],
        ["IL-6", "il6", "IL‑6", "ＩＬ-６"],
        ["Crohn's", "Crohn’s", "crohn"],
        ["Sjögren", "SJOGREN"],
        ["ﬁbrosis", "fibrosis", "fibro\u00adsis"],
        ["Hb", "Ηb"],
        ["B12", "Β12"],
        ["B", "Β"],
        ["II", "ΙΙ"],
        ["µg", "μg"],
        ["CO₂", "CO2"],
        ["b.i.d.", "BID"],
    ],
)
def test_equivalent_spellings_share_one_stem(spellings):
    assert len({tuple(stems(spelling)) for spelling in spellings}) == 1
    assert len(stems(spellings[0])) == 1


@pytest.mark.parametrize(
    "forms",
    [
        "αναιμία αναιμίας αναιμίες αναιμιών",
        "γαστρικός γαστρικού γαστρικό γαστρική γαστρικά γαστρικών γαστρικούς",
        "χρόνιος χρόνιου χρόνια χρόνιας",
        "λοίμωξη λοίμωξης λοιμώξεις λοιμώξεων λοιμώξεως",
        "κάταγμα κατάγματος κατάγματα καταγμάτων",
        "οξύς οξύ οξεία οξείας οξέος",
        "κακοήθης κακοήθη κακοήθεις κακοήθους",
        "οζίδιο οζιδίου οζίδια",
        "παιδί παιδιού παιδιά παιδιών",
        "ήπαρ ήπατος",
        "πάγκρεας παγκρέατος",
        "μυς μυός μύες",
        "χορηγεί χορηγούνται χορηγήθηκε",
    ],
)
def test_greek_inflections_share_one_stem(forms):
    assert len(set(stems(forms))) == 1


@pytest.mark.parametrize(
    "text",
    [
        "πνευμονία πνεύμονας",
        "ιός Ι",
        "ΚΑ Κ ΑΑ ΑΗ Α μη μας",
        "IL-6 IL-2",
        "ιού ους ίδιο",
        "10⁹ 109 10₉",
        "1½ 11",
        "2.5 25",
        "HBA ΗΒΑ",
        "ισαισα x",
    ],
)
def test_different_words_keep_different_stems(text):
    found = stems(text)
    assert all(found)
    assert len(set(found)) == len(text.split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("He has a cough. Fever began! Why? Unknown", "He Fever Why Unknown"),
        ("chest pain. fever began", "chest fever"),
        ("Seen by Dr. Smith vs. Mr. J. Jones, e.g. Monday. Well.", "Seen Well"),
        ("Gave 2.5 mg. Code I21.9 noted. It was 5. Then", "Gave Code It Then"),
        ("Take 1 tab. daily p.o. b.i.d. with food. Rest", "Take Rest"),
        ("Cough, fever etc. Then better", "Cough Then"),
        ("Grew E. coli. Low vitamin D. Patient well", "Grew Low Patient"),
        ("Room No. 5 was free. He said no. Then left", "Room He Then"),
        ("He has MS. Patient walks", "He Patient"),
        ("Chest pain.Fever since, see example.com now", "Chest Fever"),
        ('He said "stop." Then (he left.) Later', "He Then Later"),
        ("Ο κ. Παπάς έχει χρόν. νεφρ. ανεπάρκεια, π.χ. Άλγος. Πονά; Όχι", "Ο Πονά Όχι"),
        ("Α.Π. 120/80. Γ.Ν. Αθηνών", "Α.Π Γ.Ν"),
        ("cough; fever; pain", "cough"),
        ("Plan:\n1. aspirin daily\n2) rest\n- fluids\n• review", "Plan 1 2 fluids review"),
        ("pain in the right upper\nquadrant since\r\nyesterday", "pain"),
        ("He was admitted last night with severe pain and a raised\nCRP level of forty", "He"),
        ("Asthma\nHip fracture\n\nfever", "Asthma Hip fever"),
        ("Diagnosis: long standing and poorly controlled asthma\nPlan: rest", "Diagnosis Plan"),
    ],
)
def test_sentences(text, expected):
    assert sentence_starts(text) == expected.split()


def test_each_word_goes_to_the_stemmer_of_its_script():
    assert stems("arteries αρτηρίες артерии") == ["arteri", "αρτηρι", "артерии"]
    assert stems("arterias артерии", languages=["Spanish", "russian"]) == ["arter", "артер"]


def test_other_languages_have_stop_words_and_keep_negation():
    assert kept("l'analyse de la fièvre sans toux", languages=["french"]) == [
        "analyse",
        "fièvre",
        "sans",
        "toux",
    ]
    assert kept("el dolor no cede sin agua", languages="spanish")[:2] == ["dolor", "no"]


@pytest.mark.parametrize("language", Stemmer.algorithms())
def test_every_snowball_language_works(language):
    assert all(stems("Testing δοκιμή тест परीक्षण اختبار", languages=[language]))


def test_unknown_language_lists_the_known():
    with pytest.raises(SettingsError, match=r"'klingon'.*english"):
        stems("text", languages=["klingon"])


def test_very_long_words_get_short_distinct_stems():
    first, second = stems("x" * 100_000 + "a " + "x" * 100_000 + "b")
    assert first != second
    assert len(first) == 64


def test_script_without_spaces_is_reported_without_its_text(caplog):
    with caplog.at_level(logging.WARNING):
        words("An English letter that names 東京 only once, in passing")
        assert not caplog.text
        words("患者は胸痛を訴えた")
    assert "cannot be segmented" in caplog.text
    assert "胸痛" not in caplog.text


def test_forgetting_cached_words_changes_nothing(monkeypatch):
    monkeypatch.setattr(analyzer, "_CACHED_FORMS", 1)
    own = Analyzer()
    first = own.analyze_texts(["narrowed arteries"])
    second = own.analyze_texts(["the artery narrows"])
    assert first.lexicon is not second.lexicon
    assert first.hash.tolist() == second.hash.tolist()[:0:-1]


tricky = st.text("aAsS1.,-'’ \n\r:;)(?ίΣςΑ\u0301\u00ad⁹½İßͺﷺ\0\ud800")
any_text = st.one_of(st.text(), tricky)


@seeded
@given(st.lists(any_text, max_size=3))
@example(["ʼ\u0301 ͺ ـ ﹰ 1⁺ a'"])
def test_any_text_gives_ordered_spans_and_usable_stems(texts):
    corpus = ANALYZER.analyze_texts(texts)
    lexicon = corpus.lexicon
    for doc, text in enumerate(texts):
        previous = 0
        for word in range(corpus.doc_ptr[doc], corpus.doc_ptr[doc + 1]):
            start, end = corpus.start[word], corpus.end[word]
            assert previous <= start < end <= len(text)
            assert text[start:end] == lexicon.forms[corpus.form[word]]
            stem = lexicon.stems[corpus.stem[word]]
            assert stem.split() == [stem]
            assert len(stem.encode()) < 1_000
            previous = end


@seeded
@given(any_text)
def test_composed_and_decomposed_text_give_the_same_stems(text):
    assert stems(unicodedata.normalize("NFC", text)) == stems(unicodedata.normalize("NFD", text))


@seeded
@given(st.text("abcsdéößάέϊΐαβσςπ1 .-'"))
def test_case_does_not_change_stems(text):
    text = " ".join(word for word in text.split() if "ß" not in word or word.isalpha())
    text = text.replace("-", "-1")  # a last hyphen is a sign, after capitals alone
    latin, greek = (
        "".join(it for it in text if (ord(it) < 0x370) == keep or not it.isalpha())
        for keep in (True, False)
    )
    assert stems(latin.upper()) == stems(latin)
    assert stems(greek.upper()) == stems(greek)


@settings(seeded, max_examples=60)
@given(st.lists(any_text, max_size=3))
def test_interpreted_and_compiled_analysis_agree(texts):
    results = []
    for spent in (-np.inf, np.inf):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(kernel, "_interpreted", spent)
            corpus = Analyzer().analyze_texts(texts)
            names = ("hash", "start", "end", "gap", "stop", "shape", "doc_ptr")
            results.append([getattr(corpus, name).tolist() for name in names])
    assert results[0] == results[1]


def test_analyze_command(cli):
    assert cli("analyze", "The ulcers. Οξεία", "--json").rows == [
        {"text": "The", "stem": "the", "start": 0, "end": 3, "sentence": 0, "stop": True},
        {"text": "ulcers", "stem": "ulcer", "start": 4, "end": 10, "sentence": 0, "stop": False},
        {"text": "Οξεία", "stem": "οξ", "start": 12, "end": 17, "sentence": 1, "stop": False},
    ]

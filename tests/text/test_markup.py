"""HTML, Markdown, addresses and words broken at a line end."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from es_keyphrase.text.analyzer import Analyzer
from es_keyphrase.text.corpus import SENTENCE

ANALYZER = Analyzer()


def read(text):
    """Return the words as a reader sees them, with `|` before each later sentence."""
    corpus = ANALYZER.analyze_texts([text])
    words = zip(corpus.form, corpus.gap >= SENTENCE, strict=True)
    return " ".join("| " * int(opens) + corpus.lexicon.forms[form] for form, opens in words)[2:]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<div class=\"a b\" data-x='1>2' hidden>One<br/>two</div><P>three", "One two | three"),
        ("<!DOCTYPE html><style>p {color: red}</style><title>T</title>body", "T | body"),
        ("un<b>believ</b>able H<sub>2</sub>O 10<sup>9</sup>", "unbelievable H2O 10⁹"),
        ("<td>left</td><td>right</td><o:p></o:p><note>x</note>", "left | right | x"),
        ("R&amp;D&nbsp;&#8220;na&#xEF;ve&#8221; &amp;eacute;t&eacute; AT&T;", "R D naïve été AT T"),
        ("&lt;b&gt; and `<div>` stay", "b and div stay"),
        ("a < b and c > d, x<y and y>z, <name>, p<0.05", "a b and c d x y and y z name p 0.05"),
        ("use the <script> tag <!-- like so", "use the script tag | like so"),
        ('![a cat](cat.png) [the **docs**](/x.md "Title") here', "a cat the docs here"),
        ("## Setup\nrun it\n```python\nprint\n```\ndone", "Setup | run it | print | done"),
        ("| heat | pump |\n|---|---|\n| a | b |", "heat | pump | a | b"),
        ("snake_case 2*3 x[1](y z)", "snake case 2 3 x 1 y z"),
        ("em-\r\n  bolism, hyper\u00ad\ntension, ασθε-\nνής", "embolism hypertension ασθενής"),
        (
            "state-of-\nthe-art, pre-\nand post, Coca-\nCola",
            "state of the art pre and post Coca Cola",
        ),
    ],
)
def test_only_what_a_reader_sees_gives_words(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    "address",
    [
        "jo.bloggs+it@mail.example.org",
        "https://example.org/a.Big?to=the#Top",
        "WWW.EXAMPLE.DE/Hilfe",
        "example.com/help",
        "ftp://10.0.0.1:21/x",
    ],
)
def test_an_address_is_flagged_whole_and_ends_no_sentence(address):
    corpus = ANALYZER.analyze_texts([f"Write ({address}) now, e.g. in ASP.NET or node.js"])
    flagged = corpus.address.nonzero()[0]
    assert corpus.wordings(np.array(flagged[:1]), np.array(flagged[-1:])) == [address]
    assert not corpus.stop[flagged].any()
    assert len(corpus.sentence_ptr) == 2


def test_an_address_needs_no_space_after_chinese_and_stays_in_its_own_text():
    corpus = ANALYZER.analyze_texts(["请联系a@example.org", "<b>See</b> www.example.org", "today"])

    assert corpus.address.tolist() == [False] * 3 + [True] * 3 + [False] + [True] * 3 + [False]


def test_a_stretch_is_worded_as_it_is_read():
    corpus = ANALYZER.analyze_texts(["", "<i>Caf&eacute;</i> [**heat** em-\nbolism](x) pump"])
    wordings = corpus.wordings(np.array([0, 0]), np.array([3, 1]))
    assert wordings == ["Café heat embolism pump", "Café heat"]


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(
    st.lists(
        st.lists(
            st.sampled_from(
                ["<b>", "</b>", "<p>", "&eacute;", "&amp;", "ab", " ", "-\n", "*", "# "]
            ),
        ).map("".join),
        max_size=3,
    )
)
def test_spans_are_ordered_and_records_do_not_affect_each_other(texts):
    corpus = ANALYZER.analyze_texts(texts)
    for doc, text in enumerate(texts):
        alone, words = ANALYZER.analyze_texts([text]), slice(*corpus.doc_ptr[doc : doc + 2])
        assert alone.hash.tolist() == corpus.hash[words].tolist()
        edges = [
            it for span in zip(corpus.start[words], corpus.end[words], strict=True) for it in span
        ]
        assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])
        assert all(text[start] in "a&" for start in alone.start)


def test_a_quoted_line_of_mail_is_no_row_of_a_table():
    assert read("The heat\n|> pump") == "The heat pump"

"""Reading a vocabulary, and assigning its terms."""

import gzip

import orjson
import pytest

from es_keyphrase.core.errors import InputError
from es_keyphrase.extraction import KeywordSettings, learn_keywords
from es_keyphrase.files import Concept, Vocabulary
from es_keyphrase.text.analyzer import Analyzer

ANALYZER = Analyzer()
INFARCTION = Concept("Myocardial infarction", ("heart attack", "MI"), "0410")
ASTHMA = Concept("Asthma", (), "493.0")


def assigned(text, terms, top=10, learned=None, method="bayes"):
    settings = KeywordSettings(method=method, vocabulary=learned and Vocabulary.of(learned))
    model = learn_keywords(ANALYZER.analyze_texts(["fever", "cough"]), [], settings, ANALYZER)
    vocabulary = terms and Vocabulary.of(terms)
    return model.extract(ANALYZER.analyze_texts([text]), ANALYZER, top, vocabulary)[0]


def saved(tmp_path, name, content):
    data = content.encode()
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    return tmp_path / name


@pytest.mark.parametrize("method", ["bayes", "paper"])
def test_synonyms_count_for_their_term(method):
    text = "Two heart attacks. Old MI, with fever. She has asthma."
    first, second = assigned(text, [ASTHMA, INFARCTION, "gout"], method=method)
    assert (first["text"], first["id"], second["id"]) == ("Myocardial infarction", "0410", "493.0")
    assert [text[a:b] for a, b in first["spans"]] == ["heart attacks", "MI"]
    assert 1 >= first["score"] >= second["score"] > 0


@pytest.mark.parametrize(
    ("term", "text", "found"),
    [
        ("gastric ulcer", "GASTRIC ULCERS", True),
        ("καρκίνος του μαστού", "ΚΑΡΚΙΝΟ ΤΟΥ ΜΑΣΤΟΥ", True),
        ("acute on chronic left heart failure", "Acute on chronic left heart failure.", True),
        ("no known allergies", "He has no known allergy.", True),
        ("Diabetes mellitus, type 2", "diabetes mellitus type 2", True),
        ("Diabetes mellitus, type 2", "diabetes mellitus, type 2", True),
        ("non-small cell", "non small cells", True),
        ("HIV", "HIV-positive", True),
        ("IT", "The IT department", True),
        ("IT", "It is late", False),
        ("IL-6", "IL-2", False),
        ("cough fever", "A cough. Fever began.", False),
        ("cough fever", "cough, fever", False),
        ("blood pressure", "blood under pressure", False),
        ("asthma", "", False),
    ],
)
def test_terms_match_on_stems(term, text, found):
    assert [row["text"] for row in assigned(text, [term])] == [term] * found


def test_of_terms_that_share_stems_the_one_spelled_as_the_text_wins():
    assert [row["text"] for row in assigned("hepatitis", ["hepatic", "hepatitis"])] == ["hepatitis"]


def test_acronyms_match_only_in_capitals():
    terms = {"Leukaemia": ["ALL"], "AIDS": [], "Seasonal affective disorder": ["SAD"]}
    assert assigned("All tests were normal. Hearing aids, an AID. A sad life.", terms) == []
    assert {row["text"] for row in assigned("She has ALL, AIDS and two SADs.", terms)} == {*terms}
    assert assigned("", terms) == []


def test_a_vocabulary_in_capitals_matches_ordinary_words():
    terms = ["ΑΣΘΜΑ", "ULCER"]
    assert {row["text"] for row in assigned("άσθμα, ulcers", terms)} == {*terms}


def test_a_json_file_may_map_terms_to_synonyms(tmp_path):
    path = saved(tmp_path, "v.json", '{"Myocardial infarction": ["MI"], "code": []}')
    assert Vocabulary.of(path).concepts == (
        Concept("Myocardial infarction", ("MI",)),
        Concept("code"),
    )


def test_a_synonym_inside_its_term_is_one_occurrence():
    (row,) = assigned("diabetes mellitus", {"diabetes mellitus": ["diabetes"]})
    assert row["spans"] == [[0, 17]]


def test_a_term_inside_another_is_returned_too():
    found = assigned("Lung cancer.", ["cancer", "lung cancer"])
    assert [row["text"] for row in found] == ["lung cancer", "cancer"]
    assert "id" not in found[0]
    assert len(assigned("Lung cancer.", ["cancer", "lung cancer"], top=1)) == 1


def test_a_learned_vocabulary_holds_until_a_call_gives_another():
    assert [row["text"] for row in assigned("gout, asthma", None, learned=["gout"])] == ["gout"]
    assert [row["text"] for row in assigned("gout, asthma", [ASTHMA], learned=["gout"])] == [
        "Asthma"
    ]


def test_settings_survive_json():
    settings = KeywordSettings(distance=True, vocabulary=Vocabulary.of([INFARCTION, "gout"]))
    assert KeywordSettings.from_json(orjson.loads(orjson.dumps(settings.to_json()))) == settings


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("v.csv", "id,term,synonyms\n0410,Myocardial infarction,heart attack|MI\n493.0,Asthma,\n"),
        (
            "v.csv.gz",
            "\ufeffOur terms\r\n\r\nCode;Name;Synonyms\r\n"
            '0410;Myocardial infarction;"heart attack; MI"\r\n493.0;Asthma;\r\n',
        ),
        (
            "v.tsv",
            "term\tsynonym\tid\nMyocardial infarction\theart attack\t0410\n"
            "Myocardial infarction\tMI\t0410\nAsthma\t\t493.0\n",
        ),
        (
            "v.csv",
            "id,term,synonym 1,Synonym_2\n0410,Myocardial infarction,heart attack,MI\n"
            "493.0,Asthma,,\n",
        ),
        ("v.json", orjson.dumps(Vocabulary((INFARCTION, ASTHMA)).to_json()).decode()),
    ],
)
def test_tables_are_read_as_people_save_them(tmp_path, name, content):
    assert Vocabulary.of(saved(tmp_path, name, content)).concepts == (INFARCTION, ASTHMA)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("v.txt", "\ufeffgout\r\n\r\n code \r\nulcer, gastric\r\ngout\r\n"),
        ("v.csv", 'gout\ncode\n"ulcer, gastric"\n'),
        ("v.csv", 'Term\ngout\ncode\n"ulcer, gastric"\n'),
        ("v.json", '["gout", "code", "ulcer, gastric"]'),
    ],
)
def test_lists_are_read_whole(tmp_path, name, content):
    terms = Vocabulary.of(saved(tmp_path, name, content)).concepts
    assert terms == (Concept("gout"), Concept("code"), Concept("ulcer, gastric"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.csv", "id,term\n1,gout\n2,\n", "line 3: the term has no letter"),
        ("v.csv", "id,term\n1,gout\n1,asthma\n", "line 3: the id '1' already belongs"),
        ("v.csv", "id,term\n1,gout\n2,ulcer,gastric\n", "line 3: the header has 2 columns"),
        ("v.csv", 'id,term\n1,gout\n2,"asthma\n', "line 3"),
        ("v.tsv", "id\tterm\n1\tgout\n2 asthma\n", "line 3"),
        ("v.csv", "term,synonyms\ngout,??\n", "line 2: a synonym has no letter"),
        ("v.csv", "1,gout\n2,asthma\n", "line 1: .* Add a header"),
        ("v.txt", "gout\n\n---\n", "line 3: the term has no letter"),
        ("v.txt", "gout\n2\tasthma\n", "line 2: the term holds a tab"),
        ("v.txt", "gout\n" + "long " * 300, "line 2: the term is longer"),
        ("v.txt", "gou\0t", "line 1: the term holds control"),
        ("v.jsonl", '{"term": "gout"}\n{"id": "2"}\n', "line 2: the term has no letter"),
        ("v.jsonl", '{"term": "gout", "synonyms": 3}\n', "line 1: give the synonyms"),
        ("v.txt", "\n", "holds no terms"),
        ("v.csv", "id,term\n", "holds no terms"),
    ],
)
def test_a_malformed_file_is_refused_by_line(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        Vocabulary.of(saved(tmp_path, name, content))


@pytest.mark.parametrize(
    ("value", "message"),
    [(["gout", 3], "entry 2"), ([], "no terms"), (3, "a file or a list"), ("none.txt", "none.txt")],
)
def test_a_malformed_value_is_refused(value, message):
    with pytest.raises(InputError, match=message):
        Vocabulary.of(value)

"""Vocabularies with synonyms, parents and several languages, as label names and as keywords."""

import pytest

import es_keyphrase
from es_keyphrase import InputError, SettingsError
from es_keyphrase.files import Concept, Vocabulary

TURTLE = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.org/> .
:p1 a skos:Concept; skos:prefLabel "diabetes"@en, "διαβήτης"@el; skos:notation "E1";
    skos:narrower :p2 .
:p2 a skos:Concept; skos:prefLabel "type 2 diabetes"@en-GB; skos:altLabel "T2DM"@en;
    skos:notation "E11" .
:p3 a skos:Concept; skos:prefLabel "gone"@en; <http://www.w3.org/2002/07/owl#deprecated> true .
"""
URI = "http://example.org/"


def labels(path, used=(), languages=("english",)):
    vocabulary = Vocabulary.of(path, as_labels=True).in_languages(languages).for_labels(used)
    return [concept[:4] for concept in vocabulary.concepts]


@pytest.mark.parametrize(
    ("parent", "child"),
    [(f"{URI}p1", f"{URI}p2"), (f"<{URI}p1>", f"<{URI}p2>"), ("p1", "p2"), ("E1", "E11")],
)
def test_skos_ids_are_spelled_as_the_records_labels(save, parent, child):
    assert labels(save("v.ttl", TURTLE), [child]) == [
        ("diabetes", (), parent, ()),
        ("type 2 diabetes", ("T2DM",), child, (parent,)),
    ]


def test_the_first_language_names_a_concept_and_the_others_give_synonyms(save):
    path = save("v.ttl", TURTLE)
    assert labels(path, languages=("greek", "english"))[0][:2] == ("διαβήτης", ("diabetes",))
    with pytest.raises(SettingsError, match="names in el, en, and none in finnish"):
        labels(path, languages=("finnish",))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("v.tsv", f"<{URI}p1>\tdiabetes\tE1\n<{URI}p2>\tgout\n"),
        ("v.csv", f"uri,notation,label_fi,label_en\n{URI}p1,E1,,diabetes\n{URI}p2,,kihti,gout\n"),
        ("v.csv", f"label,name\n{URI}p1,diabetes\n{URI}p2,gout\n"),
    ],
)
@pytest.mark.parametrize("as_labels", [True, False])
def test_one_file_serves_as_label_names_and_as_keywords(save, name, content, as_labels):
    vocabulary = Vocabulary.of(save(name, content), as_labels=as_labels)
    assert vocabulary.in_languages(["english"]).names == {
        f"{URI}p1": "diabetes",
        f"{URI}p2": "gout",
    }


def test_a_table_of_labels_may_have_synonyms_and_parents(save):
    path = save("v.csv", "Code,Name,Parent,Synonyms\nE,Metabolic,,\nE11,Diabetes,E,T2DM|NIDDM\n")
    assert labels(path)[1] == ("Diabetes", ("T2DM", "NIDDM"), "E11", ("E",))


@pytest.mark.parametrize(
    "header", ["queue,meaning", "jono,merkitys", "QUEUE,Its meaning", "0,1", "col1,col2"]
)
def test_an_unknown_header_never_becomes_a_class(save, header):
    with pytest.raises(InputError, match="line 1: this row may be a header"):
        labels(save("v.csv", f"{header}\nbilling,invoices\nreturns,refunds\n"), ["billing"])


@pytest.mark.parametrize(
    ("content", "message"), [("gout\nasthma\n", "not valid RDF"), ("", "no skos:Concept")]
)
def test_a_file_that_is_no_skos_is_refused(save, content, message):
    with pytest.raises(InputError, match=message):
        Vocabulary.of(save("v.ttl", content))


def test_a_model_keeps_and_uses_a_skos_vocabulary(save, tmp_path):
    path = save("v.ttl", TURTLE)
    records = [{"text": "She has T2DM.", "labels": "p2"}, {"text": "Old diabetes.", "labels": "p1"}]
    es_keyphrase.train(records, tmp_path / "m", label_names=path, vocabulary=path)

    model = es_keyphrase.Model.load(tmp_path / "m")

    expected = Concept("type 2 diabetes", ("T2DM",), "p2", ("p1",), "E11")
    assert model.settings.label_vocabulary.concepts[1] == expected
    (row,) = es_keyphrase.annotate(model, records[:1], only="keywords")
    assert [(it["text"], it["id"]) for it in row["keywords"]] == [("type 2 diabetes", f"{URI}p2")]

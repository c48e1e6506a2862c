"""Listing, exporting and curating the Authority list, on a real node."""

import csv

import pytest

import es_keyphrase
from es_keyphrase import InputError, SettingsError

TEXTS = {
    "vascular": ["Ruptured AAA.", "Large abdominal aortic aneurysm.", "Ανεύρυσμα αορτής."],
    "=lung": ["Mild asthma. Kind regards.", "Mild asthma today. Kind regards.", "Night wheeze."],
}


@pytest.fixture
def index(cluster, index_name):
    records = [
        {"id": f"{label[0]}{n}", "text": text, "labels": [label]}
        for label, texts in TEXTS.items()
        for n, text in enumerate(texts)
    ]
    es_keyphrase.index(cluster, index_name, records)
    return index_name


def listed(cluster, index):
    return {row["text"].lower() for row in es_keyphrase.phrases(cluster, index, all=True)}


def found(cluster, index, phrase):
    return {hit["id"] for hit in es_keyphrase.search(cluster, index, phrase)["hits"]}


def test_a_class_lists_its_own_phrases_and_terms(cli, cluster, letters):
    rows = cli("phrases", letters, "--label", "122.8", "--json").rows
    terms = es_keyphrase.terms(cluster, letters, label="122.8")

    assert all("122.8" in row["classes"] for row in rows)
    assert [row["weight"] for row in rows] == sorted((row["weight"] for row in rows), reverse=True)
    assert {row["key"]: row["text"] for row in rows}["hydatid cyst"] == "hydatid cyst"
    assert {term["key"] for term in terms} == {stem for row in rows for stem in row["key"].split()}
    assert {term["key"]: term["text"] for term in terms}["albendazol"] == "albendazole"
    with pytest.raises(SettingsError, match="no label '10'"):
        es_keyphrase.phrases(cluster, letters, label="10")


def test_no_cell_of_the_csv_is_a_formula(cli, index, tmp_path):
    assert cli("phrases", index, "--all", "--csv", tmp_path / "list.csv").returncode == 0

    with (tmp_path / "list.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["classes"] for row in rows} == {"'=lung"}
    assert "mild asthma" in {row["key"] for row in rows}
    assert (tmp_path / "list.csv").stat().st_mode & 0o077 == 0


def test_a_block_hides_a_phrase_at_once(cluster, index):
    assert "kind regards" in listed(cluster, index)

    es_keyphrase.curate(cluster, index, block=["KIND REGARD", "mild asthmas"])

    facets = es_keyphrase.search(cluster, index, "asthma", facets=True)["facets"]
    offered = es_keyphrase.suggest(cluster, index, "mild")
    assert "kind regards" not in listed(cluster, index)
    assert "mild asthma" not in {row["value"].lower() for rows in facets.values() for row in rows}
    assert "mild asthma" not in {row["key"] for row in es_keyphrase.phrases(cluster, index)}
    assert "mild asthma" not in [row["key"] for row in offered]
    assert found(cluster, index, "kind regards") == {"=0", "=1"}


def test_synonyms_widen_a_search_at_once_in_every_direction(cluster, index, tmp_path):
    table = "term,means\nAAA,abdominal aortic aneurysm\nανεύρυσμα αορτής,abdominal aortic aneurysm"
    (tmp_path / "synonyms.csv").write_text(table, encoding="utf-8")

    es_keyphrase.curate(cluster, index, synonyms=tmp_path / "synonyms.csv")

    for phrase in ("aaa", "abdominal aortic aneurysms", "ανευρύσματος αορτής"):
        assert found(cluster, index, phrase) == {"v0", "v1", "v2"}
    [hit] = es_keyphrase.search(cluster, index, "ruptured abdominal aortic aneurysm")["hits"]
    assert hit["phrases"][0]["spans"] == [[0, len("Ruptured AAA")]]


def test_curation_survives_mining_and_shapes_the_model(cli, cluster, index):
    saved = cli(
        *("phrases", index, "--json", "--block", "mild asthma", "--pin", "night wheeze"),
        *("--stop-word", "regards", "--synonym", "AAA=abdominal aortic aneurysm"),
    ).rows

    for _ in range(2):
        es_keyphrase.mine(cluster, index)

    assert [row["mined"] for row in saved] == [False] * 4
    assert es_keyphrase.curate(cluster, index) == [{**row, "mined": True} for row in saved]
    phrases = listed(cluster, index)
    assert {"night wheeze", "asthma"} <= phrases
    assert not {"mild asthma", "regards", "kind regards"} & phrases
    assert [hit["id"] for hit in es_keyphrase.similar(cluster, index, id="v0")] == ["v1"]


def test_a_newer_entry_replaces_its_opposite_and_can_be_forgotten(cluster, index):
    es_keyphrase.curate(cluster, index, block=["mild asthma", "kind regards"])

    rows = es_keyphrase.curate(cluster, index, pin="Mild asthmas", forget="kind regard")

    assert [(row["kind"], row["text"]) for row in rows] == [("pinned", "Mild asthmas")]
    assert "kind regards" in listed(cluster, index)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"pin": "one two three four five"}, "1 to 4"),
        ({"pin": "of the"}, "1 to 4"),
        ({"block": "?!"}, "no word"),
        ({"stop_words": "kind regards"}, "not one word"),
        ({"synonyms": {"cyst": "cysts"}}, "two different terms"),
        ({"synonyms": {"AAA": ""}}, "two different terms"),
        ({"block": "cyst", "pin": "cysts"}, "both blocked and pinned"),
        ({"block": "cyst", "forget": "fever"}, "not curated"),
    ],
)
def test_an_entry_that_would_do_nothing_is_refused(cluster, letters, change, words):
    with pytest.raises(InputError, match=words):
        es_keyphrase.curate(cluster, letters, **change)

    assert es_keyphrase.curate(cluster, letters) == []

"""Type-ahead on a real node."""

import time

import pytest

import es_keyphrase
from es_keyphrase.engine.store.models import CACHE_SECONDS


def texts(cluster, index, prefix, **options):
    return [row["text"] for row in es_keyphrase.suggest(cluster, index, prefix, **options)]


@pytest.mark.parametrize(
    ("prefix", "expected"),
    [
        ("hepatoc", "hepatocellular carcinoma"),
        ("  CHEST   p", "chest pain"),
        ("shortness of b", "shortness of breath"),
        ("rice w", "rice-water stools"),
        ("covid-1", "COVID-19"),
        ("ΟΞΕΙΑ ΠΑΓ", "οξεία παγκρεατίτιδα"),
        ("οξει\u0301α παγκ", "οξεία παγκρεατίτιδα"),
        ("hydatid cysts", "hydatid cyst"),
        ("chests pa", "chest pain"),
    ],
)
def test_a_prefix_is_completed_in_readable_form(cluster, letters, prefix, expected):
    assert expected in texts(cluster, letters, prefix)


def test_a_finished_word_is_followed_by_another(cluster, letters):
    assert all(text.lower().startswith("chest ") for text in texts(cluster, letters, "chest "))


@pytest.mark.parametrize("prefix", ["", "c", "s", "no", "α", "κα"])
def test_suggestions_come_commonest_first_and_have_hits(cluster, letters, prefix):
    rows = es_keyphrase.suggest(cluster, letters, prefix, size=8)

    counts = [row["count"] for row in rows]
    assert counts == sorted(counts, reverse=True)
    assert counts[-1] >= 2
    for row in rows:
        assert es_keyphrase.search(cluster, letters, row["text"], size=0)["total"] >= row["count"]


@pytest.mark.parametrize("prefix", [".*", "[a-z", '"\\', "qzx", "Hartm", "\U0010ffff"])
def test_patterns_and_one_records_words_complete_to_nothing(cluster, letters, prefix):
    assert texts(cluster, letters, prefix) == []


def test_a_phrase_whose_records_are_gone_is_not_offered(cluster, es, index_name, cli):
    words = ["asthma", "asthma", "asthma", "astigmatism", "astigmatism"]
    es_keyphrase.index(
        cluster, index_name, [{"id": str(n), "text": w} for n, w in enumerate(words)]
    )
    for id in "012":
        es.delete(index=index_name, id=id, refresh=True)

    rows = cli("suggest", index_name, "ast", "--size", 1, "--json").rows

    assert [(row["text"], row["count"]) for row in rows] == [("astigmatism", 2)]


def test_a_common_phrase_that_was_edited_away_is_not_offered(cluster, index_name):
    def store(text):
        es_keyphrase.index(cluster, index_name, [{"id": str(n), "text": text} for n in range(12)])

    store("Asthma and wheeze.")
    assert "Asthma" in texts(cluster, index_name, "asth")

    store("Fracture and wheeze.")
    time.sleep(CACHE_SECONDS)

    assert texts(cluster, index_name, "asth") == []
    assert texts(cluster, index_name, "whee") == ["wheeze"]
    assert texts(cluster, index_name, "asth") == []

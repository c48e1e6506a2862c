"""Type-ahead on a real node."""

import pytest

import es_keyphrase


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


@pytest.mark.parametrize("prefix", ["", "c", "s", "α", "κα"])
def test_suggestions_come_commonest_first_with_the_count_of_their_search(cluster, letters, prefix):
    rows = es_keyphrase.suggest(cluster, letters, prefix, size=8)

    counts = [row["count"] for row in rows]
    assert counts == sorted(counts, reverse=True)
    assert counts[-1] >= 2
    for row in rows:
        assert es_keyphrase.search(cluster, letters, row["text"], size=0)["total"] == row["count"]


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
    assert "asthma" in map(str.lower, texts(cluster, index_name, "asth"))

    store("Fracture and wheeze.")

    assert texts(cluster, index_name, "asth") == []
    assert texts(cluster, index_name, "whee") == ["wheeze"]


@pytest.mark.parametrize("prefix", ["hepatcoel", "hepatocwl", "hepatcel", "hepattocel", "epatocel"])
def test_one_typing_error_is_forgiven(cluster, letters, prefix):
    assert "hepatocellular carcinoma" in texts(cluster, letters, prefix)


@pytest.mark.parametrize("prefix", ["hpeatcoel", "covid-29"])
def test_two_errors_or_another_number_are_not(cluster, letters, prefix):
    assert texts(cluster, letters, prefix) == []


def test_a_filter_limits_the_suggestions_and_their_counts(cluster, letters):
    only = {"term": {"keyphrase.labels": "122.8"}}

    rows = es_keyphrase.suggest(cluster, letters, "h", filter=only, size=2)

    assert "hydatid cyst" in [row["text"] for row in rows]
    for row in rows:
        assert (
            es_keyphrase.search(cluster, letters, row["text"], filter=only)["total"] == row["count"]
        )

"""Phrase search on a real node."""

import json
import random
from itertools import combinations

import pytest
from elasticsearch.dsl import Q
from hypothesis import given, settings
from hypothesis import strategies as st

import es_keyphrase
from es_keyphrase import InputError, LimitError, SettingsError
from es_keyphrase.core import limits

# Each word with its inflections. The reference below knows words by these, not by our analyser.
WORDS = {
    "artery": ["artery", "arteries", "Artery"],
    "narrow": ["narrow", "narrowed", "narrowing"],
    "pain": ["pain", "pains"],
    "no": ["no"],
    "καρκίνος": ["καρκίνος", "καρκίνου", "ΚΑΡΚΙΝΟΣ"],
}
FILLERS = ["the", "of", "του", "with"]

TEXTS = {
    "covid": "COVID-19 pneumonia with raised IL-6 and HbA1c.",
    "il2": "Raised IL-2.",
    "short": "Old MI. Free T4 normal. CT clear.",
    "virus": "λοίμωξη του ιού",
    "ear": "πόνος στο ους",
    "nfd": "καρκι\u0301νος πνεύμονα",
    "alike": "Kαρκίνος και Aναιμία",
    "power": "WBC 12 × 10⁹/L",
    "right": "Right upper quadrant pain.",
    "left": "Left upper quadrant pain.",
    "denied": "There is no chest pain.",
    "severe": "Severe chest pain.",
    "stent": "Stent of 2.5 mm, code I21.9.",
    "syntax": 'A "quoted" (bracket) AND field:value OR wild* {{template}} \\ here.',
    "astral": "😀😀 An 𝐀 then a swollen ankle.",
    "tight": "Renal failure.",
    "looser": "Renal graft failure. Renal graft failure. Renal graft failure. Renal graft failure.",
    "loosest": "Renal graft vessel failure.",
    "too-loose": "Renal graft vessel wall failure.",
    "split": "It is renal. Failure followed.",
    "saint": "He has a St. Jude valve.",
    "saints": "Seen at St Mary by a nurse of the night ward, Jude.",
    "spelled": "An xray was ordered by e-mail.",
    "reversed": "Failure, renal.",
}


def make_sentence(dice):
    words = dice.choices(list(WORDS), k=dice.randint(1, 7))
    written = [dice.choice(WORDS[word]) for word in words]
    for _ in range(dice.randint(0, 2)):
        written.insert(dice.randint(1, len(written)), dice.choice(FILLERS))
    return words, "The " + " ".join(written) + " of it."


def holds(sentences, phrase, window):
    return any(
        places[-1] - places[0] < window and [words[i] for i in places] == phrase
        for words in sentences
        for places in combinations(range(len(words)), len(phrase))
    )


@pytest.fixture(scope="module")
def random_records(cluster, module_index_name):
    dice, records, truth = random.Random(7), [], {}
    for number in range(120):
        words, texts = zip(*[make_sentence(dice) for _ in range(dice.randint(1, 4))], strict=True)
        records.append({"id": str(number), "title": texts[0], "text": " ".join(texts[1:])})
        truth[str(number)] = words
    es_keyphrase.index(cluster, f"{module_index_name}-random", records)
    return f"{module_index_name}-random", truth


@pytest.fixture(scope="module")
def cases(cluster, module_index_name):
    records = [{"id": id, "text": text} for id, text in TEXTS.items()]
    records.append({"id": "array", "text": ["A bruised", "elbow joint"]})
    es_keyphrase.index(cluster, module_index_name, records)
    return module_index_name


def ids(found):
    return [hit["id"] for hit in found["hits"]]


phrases = st.lists(st.sampled_from(list(WORDS)), min_size=1, max_size=4)
few = st.lists(phrases, max_size=2)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(phrases, few, few, st.none() | st.integers(4, 8))
def test_search_returns_exactly_the_brute_force_set(
    cluster, random_records, one, some, none, window
):
    index, truth = random_records

    def typed(phrase):
        return " of ".join(WORDS[word][-1] for word in phrase)

    def fits(sentences, phrase):
        return holds(sentences, phrase, window or len(phrase) + 2)

    found = es_keyphrase.search(
        cluster,
        index,
        typed(one),
        any_of=map(typed, some),
        none_of=map(typed, none),
        window=window,
        size=200,
    )

    expected = {
        id
        for id, sentences in truth.items()
        if fits(sentences, one)
        and (not some or any(fits(sentences, phrase) for phrase in some))
        and not any(fits(sentences, phrase) for phrase in none)
    }
    assert sorted(ids(found)) == sorted(expected)
    assert found["total"] == len(expected)
    assert all(hit["phrases"] and hit["snippets"][0]["marks"] for hit in found["hits"])


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("COVID-19", {"covid"}),
        ("il-6", {"covid"}),
        ("IL-2", {"il2"}),
        ("hba1c", {"covid"}),
        ("old MI", {"short"}),
        ("T4", {"short"}),
        ("CT", {"short"}),
        ("ιού", {"virus"}),
        ("ΚΑΡΚΙΝΟΣ", {"nfd", "alike"}),
        ("καρκι\u0301νου", {"nfd", "alike"}),
        ("αναιμια", {"alike"}),
        ("109", set()),
        ("10⁹", {"power"}),
        ("right upper quadrant pain", {"right"}),
        ("no chest pain", {"denied"}),
        ("stents 2.5 mm", {"stent"}),
        ("I21.9", {"stent"}),
        ("field:value OR wild*", {"syntax"}),
        ("wil*", set()),
        ('{{template}}"\\', {"syntax"}),
        ("St. Jude", {"saint"}),
        ("renal. Failure", {"split", "tight", "looser", "loosest"}),
        ("x-ray", {"spelled"}),
        ("email", {"spelled"}),
        ("bruised elbow", set()),
        ("elbow joints", {"array"}),
    ],
)
def test_a_phrase_finds_its_records_alone(cluster, cases, phrase, expected):
    found = es_keyphrase.search(cluster, cases, phrase)

    assert set(ids(found)) == expected
    assert all(hit["phrases"] for hit in found["hits"])


def test_one_tight_match_outranks_many_loose_ones(cluster, cases):
    order = ["tight", "looser", "loosest", "too-loose"]

    assert ids(es_keyphrase.search(cluster, cases, "renal failure")) == order[:3]
    assert ids(es_keyphrase.search(cluster, cases, "renal failure", window=2)) == order[:1]
    assert ids(es_keyphrase.search(cluster, cases, "renal failure", window=1_000)) == order


def test_spans_count_code_points_of_their_own_field(cluster, cases):
    [hit] = es_keyphrase.search(cluster, cases, "swollen ankles")["hits"]
    [inside] = es_keyphrase.search(cluster, cases, "elbow")["hits"]

    [[start, end]] = hit["phrases"][0]["spans"]
    assert TEXTS["astral"][start:end] == "swollen ankle"
    assert hit["snippets"] == [
        {
            "field": "text",
            "start": 0,
            "text": TEXTS["astral"],
            "marks": [[start, end]],
            "negated": [False],
            "more": False,
        }
    ]
    assert inside["phrases"] == [
        {"text": "elbow", "key": "elbow", "field": "text[1]", "spans": [[0, 5]], "negated": [False]}
    ]


def test_pages_cover_a_large_result_once(cluster, index_name):
    records = [{"id": f"{n:04}", "text": "Mild asthma."} for n in range(1_100)]
    es_keyphrase.index(cluster, index_name, records)

    def page(**options):
        return ids(es_keyphrase.search(cluster, index_name, "asthma", **options))

    everything = page(size=20_000)
    assert everything == [record["id"] for record in records]
    assert page(offset=10, size=5) == everything[10:15]
    assert page(offset=995, size=10) == everything[995:1_005]
    assert page(offset=15_000) == []


def test_filters_limit_the_hits(cluster, letters):
    def total(**criteria):
        return es_keyphrase.search(cluster, letters, "chest pain", **criteria)["total"]

    assert total(filter={"match": {"text": "smoker"}}) == 2
    assert [total(labels=it) for it in ("410.9", "410", ["410.9", "486"])] == [5, 5, 7]
    with pytest.raises(SettingsError, match="no label '41O'"):
        total(labels="41O")


def test_the_query_nests_in_the_callers_own(cluster, es, letters):
    query = es_keyphrase.phrase_query(cluster, letters, "chest pain", none_of="no chest pain")

    own = Q("bool", must=[Q(query)], must_not=[Q("ids", values=["letter-46"])])
    found = es.search(index=letters, query=own.to_dict())["hits"]["hits"]

    assert {hit["_id"][-2:] for hit in found} == {"48", "49", "50", "56", "75"}


def test_the_command_prints_rows_a_table_and_its_query(cli, es, letters):
    arguments = ["search", letters, "αξονική τομογραφία", "--not", "μάζα"]

    rows = cli(*arguments, "--json").rows
    shown = json.loads(cli(*arguments, "--show-query").stdout)

    assert [row["id"] for row in rows] == ["letter-16", "letter-70"]
    assert rows[0].keys() >= {"id", "score", "labels", "phrases"}
    assert rows[0]["labels"] == ["122.8"]
    assert es.search(index=letters, body=shown)["hits"]["total"]["value"] == 2
    assert "«αξονική τομογραφία»" in cli(*arguments).stdout


def test_a_phrase_of_stop_words_matches_nothing_and_says_so(cluster, letters, caplog):
    found = es_keyphrase.search(cluster, letters, ["fever", "of the ?!"])

    assert (found["total"], found["unsearchable"]) == (0, ["of the ?!"])
    assert "only stop words" in caplog.text
    assert es_keyphrase.search(cluster, letters, none_of="the")["total"] == 77


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({}, InputError, "nothing to search"),
        ({"phrase": "x" * (limits.PHRASE_CHARACTERS + 1)}, LimitError, "1,000 characters"),
        ({"phrase": "pain " * 51}, LimitError, "50 words"),
        ({"phrase": ["pain"] * 101}, LimitError, "100 phrases"),
        ({"any_of": [f"acute chest pain {n}" for n in range(90)]}, LimitError, "clauses"),
        ({"phrase": "acute chest pain", "window": 2}, SettingsError, "window of 3 or more"),
        ({"phrase": "pain", "window": 1_001}, SettingsError, "from 1 to 1,000"),
        ({"phrase": "pain", "size": -1}, SettingsError, "0 or more"),
        ({"phrase": "pain", "filter": "ward:B"}, SettingsError, "not a query"),
        ({"phrase": "pain", "labels": [155.0]}, InputError, "are text"),
    ],
)
def test_a_search_that_cannot_be_run_is_refused(cluster, letters, arguments, error, words):
    with pytest.raises(error, match=words):
        es_keyphrase.search(cluster, letters, **arguments)


def test_the_largest_search_allowed_fits_the_cluster(cluster, letters):
    many = [f"acute chest pain {n}" for n in range(74)]

    assert es_keyphrase.search(cluster, letters, any_of=[*many, "Hartmann"])["total"] == 1

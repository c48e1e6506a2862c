"""Similarity on a real node, against the paper's formula worked out here."""

import json
import math
import random
from itertools import combinations

import pytest

import es_keyphrase
from es_keyphrase import InputError, LimitError
from es_keyphrase.engine.query import neighbours

CLASSES = "ABCD"
PAPER = {"preset": "paper", "support": (0.05, 0.05, 0.05, 0.05), "max_class_share": 0.75}


def make_text(dice, label, sentences):
    """Words that are their own stems; each class shares some with the next."""
    start = 5 * CLASSES.index(label)
    words = [f"w{n}" for n in range(start, start + 12)]
    return "\n\n".join(" ".join(dice.sample(words, 7)) for _ in range(sentences))


def make_records(count, seed=0):
    dice = random.Random(seed)
    labels = [CLASSES[n % 4] for n in range(count)]
    return [
        {"id": str(n), "text": make_text(dice, label, dice.randint(2, 6)), "labels": [label]}
        for n, label in enumerate(labels)
    ]


def phrases_in(text, authority):
    found = set()
    for words in map(str.split, text.split("\n\n")):
        for length in (2, 3, 4):
            for places in combinations(range(len(words)), length):
                if places[-1] - places[0] < 5:
                    found.add(" ".join(words[i] for i in places))
    return found & authority.keys()


def formula(text, records, authority):
    q = {key: math.log2(4 / len(authority[key])) for key in phrases_in(text, authority)}
    norm = math.sqrt(sum(weight**2 for weight in q.values()))
    held = {record["id"]: phrases_in(record["text"], authority) for record in records}
    return {
        id: sum(q[key] for key in own & q.keys()) / (norm * math.sqrt(len(own)))
        for id, own in held.items()
        if own & q.keys()
    }


def mine_paper(cluster, index, records):
    es_keyphrase.index(cluster, index, records, **PAPER)
    return {row["key"]: row["classes"] for row in es_keyphrase.phrases(cluster, index)}


@pytest.fixture(scope="module")
def paper(cluster, module_index_name):
    records = make_records(160)
    return module_index_name, records, mine_paper(cluster, module_index_name, records)


def scores(hits):
    return {hit["id"]: hit["score"] for hit in hits}


def long_text():
    dice = random.Random(1)
    return "\n\n".join(make_text(dice, label, 60) for label in CLASSES)


@pytest.mark.parametrize("label", CLASSES)
def test_the_scripts_scores_equal_the_papers_formula(cluster, paper, label):
    index, records, authority = paper
    text = make_text(random.Random(label), label, 3)

    hits = es_keyphrase.similar(cluster, index, text, size=200)

    assert scores(hits) == pytest.approx(formula(text, records, authority), rel=1e-5)
    assert [hit["score"] for hit in hits] == sorted(scores(hits).values(), reverse=True)


@pytest.mark.parametrize(("page", "size"), [(1_000, 200), (20, 3)])
def test_the_score_is_exact_past_the_clause_limit(cluster, paper, monkeypatch, page, size):
    index, records, authority = paper
    monkeypatch.setattr(neighbours, "PAGE", page)  # short pages take several rounds
    assert len(phrases_in(long_text(), authority)) > 1_024

    hits = es_keyphrase.similar(cluster, index, long_text(), size=size, evidence=True)

    best = sorted(formula(long_text(), records, authority).items(), key=lambda item: -item[1])
    assert scores(hits) == pytest.approx(dict(best[:size]), rel=1e-5)
    assert hits[0]["phrases"]


@pytest.mark.parametrize("script", [True, False])
def test_the_query_scores_alike_inside_the_callers_own(cluster, es, paper, script):
    index, records, authority = paper
    text = records[0]["text"]

    query = es_keyphrase.similar_query(cluster, index, text, script=script)
    own = {"bool": {"must": query, "filter": {"ids": {"values": ["0", "4"]}}}}
    found = es.search(index=index, query=own)["hits"]["hits"]

    expected = formula(text, [records[0], records[4]], authority)
    assert {hit["_id"]: hit["_score"] for hit in found} == pytest.approx(expected, rel=1e-5)


def test_a_query_past_the_clause_limit_is_refused_or_cut_on_request(cluster, es, paper):
    with pytest.raises(LimitError, match="`max_phrases=`"):
        es_keyphrase.similar_query(cluster, paper[0], long_text())

    query = es_keyphrase.similar_query(cluster, paper[0], long_text(), max_phrases=900)
    assert es.count(index=paper[0], query=query)["count"] > 100


def test_scores_stay_exact_where_scripts_are_refused(start_node):
    strict = es_keyphrase.connect(start_node({"search.allow_expensive_queries": False}).url)
    records = make_records(160)
    authority = mine_paper(strict, "strict", records)
    text = records[1]["text"]
    scripted = {"script_score": {"query": {"match_all": {}}, "script": {"source": "1"}}}
    with pytest.raises(Exception, match="allow_expensive_queries"):
        strict.client.search(index="strict", query=scripted)
    built = es_keyphrase.similar_query(strict, "strict", text)
    assert strict.client.search(index="strict", query=built)["hits"]["hits"]

    for _ in range(2):
        hits = es_keyphrase.similar(strict, "strict", text, size=200)
        assert scores(hits) == pytest.approx(formula(text, records, authority), rel=1e-5)
    assert es_keyphrase.search(strict, "strict", "w5", facets=True)["total"]
    assert es_keyphrase.suggest(strict, "strict", "w")

    late = [{"id": "late", "text": text, "labels": ["2024-01"]}]
    es_keyphrase.index(strict, "strict", late)
    assert es_keyphrase.search(strict, "strict", labels="2024-01")["total"] == 1


def test_shards_and_routing_change_no_score(cluster, es, index_name):
    records, results = make_records(12), []
    for shards in (1, 3):
        index = f"{index_name}-{shards}"
        mappings = {"_routing": {"required": True}}
        es.indices.create(index=index, settings={"number_of_shards": shards}, mappings=mappings)
        for n, record in enumerate(records):
            es.index(index=index, id=record["id"], document=record, routing=f"ward-{n % 5}")
        es.indices.refresh(index=index)
        es_keyphrase.mine(cluster, index, in_place=True)
        results.append(scores(es_keyphrase.similar(cluster, index, id="5", size=12)))

    assert len(results[0]) > 3
    assert "5" not in results[0]
    assert results[1] == pytest.approx(results[0], rel=1e-5)


def test_dots_zero_weights_and_empty_records_do_no_harm(cluster, index_name):
    texts = {"I21.9": "Patient reports. Stent of 2.5 mm.", "J45": "Patient reports. Mild asthma."}
    records = [
        {"id": f"{label}-{n}", "text": text, "labels": [label]}
        for label, text in texts.items()
        for n in range(3)
    ]
    es_keyphrase.index(cluster, index_name, [*records, {"id": "empty", "text": "?"}])

    hits = es_keyphrase.similar(cluster, index_name, "Stent of 2.5 mm.")

    assert [hit["labels"] for hit in hits] == [["I21.9"]] * 3
    assert 0.95 < hits[0]["score"] <= 1  # the stored weights are rounded to tiers
    assert es_keyphrase.similar(cluster, index_name, "Patient reports.", min_score=0.3) == []
    assert es_keyphrase.similar(cluster, index_name, id="empty") == []


def test_shared_phrases_are_located_in_the_hit(cluster, es, letters):
    [hit] = es_keyphrase.similar(
        cluster, letters, "Hydatid cysts; daughter cyst", size=1, evidence=True
    )

    source = es.get(index=letters, id=hit["id"])["_source"]
    found = {source[row["field"]][a:b] for row in hit["phrases"] for a, b in row["spans"]}
    assert {"hydatid cyst", "daughter cysts"} <= found
    assert hit["snippets"][0]["marks"]


def test_labels_and_filters_limit_the_hits(cluster, letters):
    def ids(**scope):
        return set(scores(es_keyphrase.similar(cluster, letters, "pleuritic chest pain", **scope)))

    assert "letter-56" in ids(labels="486") <= {f"letter-{n}" for n in range(55, 64)}
    assert ids(filter={"ids": {"values": ["letter-46"]}}) == {"letter-46"}


def test_an_unknown_id_is_an_error(cluster, letters):
    with pytest.raises(InputError, match="no enriched record with the id 'letter-0'"):
        es_keyphrase.similar(cluster, letters, id="letter-0")


def test_the_command_takes_an_id_or_a_file(cli, es, letters):
    source = es.get(index=letters, id="letter-46", source=["id", "title", "text"])["_source"]
    lines = "\n".join(map(json.dumps, [source, {"id": "blank", "text": ""}]))

    by_id = cli("similar", letters, "--id", "letter-46", "--size", 3, "--json").rows
    by_file = cli("similar", letters, "--file", "-", "--size", 3, "--json", stdin=lines).rows
    shown = json.loads(cli("similar", letters, "--id", "letter-46", "--show-query").stdout)

    assert by_file == [{"id": "letter-46", "hits": by_id}, {"id": "blank", "hits": []}]
    direct = es.search(index=letters, body=shown)["hits"]["hits"][:3]
    assert {hit["_id"]: hit["_score"] for hit in direct} == pytest.approx(scores(by_id), rel=1e-5)
    assert "exactly one of" in cli("similar", letters, "text", "--id", "1").stderr


def test_evidence_leaves_out_lone_weak_words(cluster, index_name):
    texts = ["Last year, it showed a glacier.", "A volcano.", "A desert.", "A river.", "A forest."]
    es_keyphrase.index(
        cluster, index_name, [{"id": str(n), "text": it} for n, it in enumerate(texts)]
    )
    asked = "The glacier, as a year showed."
    hit = es_keyphrase.similar(cluster, index_name, asked, evidence=True)[0]
    assert [row["text"] for row in hit["phrases"]] == ["glacier"]

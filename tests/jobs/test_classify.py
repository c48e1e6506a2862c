"""Labels and keywords for new text, on a real node."""

import json

import pytest
from harness.proxy import Proxy

import es_keyphrase
from es_keyphrase import ModelError, SettingsError

METHODS = ["auto", "neighbours", "weights"]
HEART = "Crushing chest pain; troponin was raised and the ECG showed ST elevation."
LUNG = "Υψηλός πυρετός και παραγωγικός βήχας, με πύκνωση στην ακτινογραφία θώρακος."


def labels(rows):
    return [row["label"] for row in rows]


def neighbours(row):
    return [near["id"] for near in row["neighbours"]]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("text", "label"), [(HEART, "410.9"), (LUNG, "486")])
def test_an_answer_has_its_label_and_its_evidence(cluster, letters, method, text, label):
    row = es_keyphrase.classify(cluster, letters, text, method=method)

    assert labels(row["labels"]) == [label]
    assert row["labels"][0]["name"] in ("Acute myocardial infarction", "Pneumonia")
    assert len(row["ranking"]) == len(row["neighbours"]) == 5
    assert row["neighbours"][0]["labels"] == [label]
    assert all(near["labels"] for near in row["neighbours"])
    [start, end] = row["phrases"][0]["spans"][0]
    assert text[start:end].startswith(row["phrases"][0]["text"].split()[0])


@pytest.mark.parametrize("method", METHODS)
def test_text_with_no_evidence_gets_no_label(cluster, letters, method):
    records = [{"id": str(n), "text": text} for n, text in enumerate(["", "   ", "qzxv wkjh"])]

    rows = list(es_keyphrase.classify_many(cluster, letters, records, method=method))

    assert [(row["id"], row["labels"], row["neighbours"]) for row in rows] == [
        (id, [], []) for id in "012"
    ]


@pytest.mark.parametrize("method", METHODS)
def test_labels_can_be_ruled_in_or_out(cluster, letters, method):
    only = es_keyphrase.classify(cluster, letters, HEART, method=method, labels=["486", "151"])
    without = es_keyphrase.classify(cluster, letters, HEART, method=method, exclude_labels="410.9")

    assert labels(only["ranking"]) == ["486", "151"]
    assert "410.9" not in labels(without["ranking"])
    assert without["neighbours"]
    assert all(near["labels"] != ["410.9"] for near in only["neighbours"] + without["neighbours"])


def test_an_unsure_answer_abstains_but_keeps_its_ranking(cluster, letters):
    row = es_keyphrase.classify(cluster, letters, "vomiting and jaundice", min_confidence=0.99)

    assert row["labels"] == []
    assert row["ranking"]


def test_a_large_index_votes_alike_though_it_skips_records(cluster, letters, monkeypatch):
    def vote():
        return es_keyphrase.classify(
            cluster, letters, f"{HEART} {LUNG}", method="neighbours", exclude_labels="151"
        )

    monkeypatch.setattr("es_keyphrase.Model.neighbours", 8)
    exact = vote()
    monkeypatch.setattr("es_keyphrase.engine.query.neighbours._MANY_RECORDS", 0)
    monkeypatch.setattr("es_keyphrase.engine.query.neighbours._SPARE_HITS", 4)
    skipping = vote()

    assert neighbours(skipping) == neighbours(exact)
    assert [(it["label"], it["score"]) for it in skipping["ranking"]] == [
        (it["label"], pytest.approx(it["score"], abs=1e-4)) for it in exact["ranking"]
    ]


def test_a_filter_limits_the_vote(cluster, letters):
    chosen = {"ids": {"values": ["letter-56", "letter-75"]}}

    row = es_keyphrase.classify(cluster, letters, HEART, method="neighbours", filter=chosen)

    assert (labels(row["labels"]), neighbours(row)) == (["486"], ["letter-56"])


def test_a_record_is_not_its_own_neighbour_but_a_namesake_is(cluster, es, letters):
    itself = es.get(index=letters, id="letter-46", source=["id", "title", "text"])["_source"]
    namesake = {"id": "letter-46", "text": itself["text"][:120]}
    copy = {**itself, "id": "another"}

    rows = list(es_keyphrase.classify_many(cluster, letters, [itself, namesake, copy]))

    assert "letter-46" not in neighbours(rows[0])
    assert len(neighbours(rows[0])) == 5
    assert neighbours(rows[1])[0] == neighbours(rows[2])[0] == "letter-46"


def test_a_new_label_counts_without_mining_again(cluster, index_name):
    texts = {"lung": "Cough and wheeze.", "hip": "Hip fracture after a fall."}
    records = [{"id": f"{k}{n}", "text": texts[k], "labels": k} for k in texts for n in range(2)]
    es_keyphrase.index(cluster, index_name, records)

    corrected = [{**record, "labels": "bone"} for record in records[2:]]
    es_keyphrase.index(cluster, index_name, corrected)

    row = es_keyphrase.classify(cluster, index_name, "hip fracture", method="neighbours")
    assert labels(row["labels"]) == ["bone"]


def test_an_index_with_no_labels_says_so(cluster, index_name):
    es_keyphrase.index(cluster, index_name, [{"text": "Mild asthma."}, {"text": "Severe asthma."}])

    with pytest.raises(ModelError, match="`label_field=`"):
        es_keyphrase.classify(cluster, index_name, "asthma")


def test_a_bad_option_is_refused_before_any_record_is_read(cluster, letters):
    with pytest.raises(SettingsError, match="auto, neighbours, weights"):
        es_keyphrase.classify_many(cluster, letters, "missing.jsonl", method="vote")


@pytest.mark.module("lang-painless")
def test_a_query_is_one_round_trip_and_reads_no_stored_field(node_url, letters):
    sent = []
    with Proxy(node_url, watch=sent.append) as proxy:
        cluster = es_keyphrase.connect(proxy.url)
        es_keyphrase.classify(cluster, letters, HEART)
        es_keyphrase.similar(cluster, letters, HEART)

    searches = [json.loads(exchange.body) for exchange in sent if "_search" in exchange.target]
    assert [body["stored_fields"] for body in searches] == ["_none_", "_none_"]


def test_the_command_answers_a_text_or_each_record_in_order(cli, letters, tmp_path):
    texts = [HEART, LUNG] * 300
    lines = [json.dumps({"id": f"r{n}", "text": text}) for n, text in enumerate(texts)]
    (tmp_path / "new.jsonl").write_text("\n".join(lines))

    rows = cli("classify", letters, "--file", tmp_path / "new.jsonl", "--json").rows
    shown = cli("classify", letters, HEART).stdout

    assert [row["id"] for row in rows] == [f"r{n}" for n in range(600)]
    assert [labels(row["labels"]) for row in rows] == [["410.9"], ["486"]] * 300
    assert list(rows[0]) == ["id", "labels", "ranking", "phrases", "neighbours"]
    assert "410.9 Acute myocardial infarction" in shown
    assert "letter-46" in shown


def test_keywords_come_from_a_text_a_file_or_a_vocabulary(cli, cluster, letters, tmp_path):
    (tmp_path / "terms.txt").write_text("chest pains\nhip fracture\n")
    record = json.dumps({"id": "new", "text": HEART})

    one = es_keyphrase.keywords(cluster, letters, HEART, top=3)
    [filed] = cli("keywords", letters, "--file", "-", "--top", 3, "--json", stdin=record).rows
    [fixed] = cli("keywords", letters, HEART, "--vocabulary", tmp_path / "terms.txt", "--json").rows

    assert len(one["keywords"]) == 3
    assert all(keyword["text"] in HEART for keyword in one["keywords"])
    assert filed == {**one, "id": "new"}
    assert [keyword["text"] for keyword in fixed["keywords"]] == ["chest pains"]
    assert es_keyphrase.keywords(cluster, letters, "of the and")["keywords"] == []

"""Finding wrong labels."""

import csv
import random

import pytest
from harness import indices
from harness.command import invoke

import es_keyphrase as kp


@pytest.fixture
def noisy(cluster, es, index_name):
    """r0 has a wrong label, and so have r3 and its copies. Only `twin` disagrees with r1."""
    documents = indices.records(90)
    documents["r0"]["labels"] = documents["r3"]["labels"] = ["bone"]
    documents |= {f"same{number}": documents["r3"] for number in range(6)}
    documents["twin"] = {**documents["r1"], "labels": ["I21.9"]}
    indices.create(es, index_name, documents)
    kp.mine(cluster, index_name, in_place=True)
    return index_name


def test_wrong_labels_come_first_and_copies_do_not_vouch_for_them(cluster, noisy, node_url):
    rows = invoke("audit", noisy, "--top", 9, "--json", "--url", node_url).rows
    by_id = {row["id"]: row for row in rows}

    assert by_id.keys() == {"r0", "r3", "twin", *(f"same{number}" for number in range(6))}
    assert [row["score"] for row in rows] == sorted((row["score"] for row in rows), reverse=True)
    assert (by_id["r0"]["labels"], by_id["r0"]["suggested"]) == (["bone"], ["lung"])
    assert (by_id["r0"]["doubted"], by_id["r0"]["missing"]) == (["bone"], ["lung"])
    lung = " ".join(indices.TOPICS["lung"])
    assert by_id["r0"]["phrases"][0]["text"].lower() in lung
    assert by_id["twin"]["copies"] == [{"id": "r1", "labels": ["bone"]}]
    assert [row["id"] for row in kp.audit(cluster, noisy, copies=True)] == ["twin", "r1"]


def test_each_missing_label_has_its_own_evidence(cluster, es, index_name, node_url, tmp_path):
    findings = {"A": "asthma", "F": "fever", "G": "gout", "H": "headache", "R": "rash"}
    dice, documents = random.Random(0), {}
    for number in range(150):
        codes = dice.sample(sorted(findings), dice.randint(1, 3))
        text = " ".join(f"Has {findings[code]}." for code in codes) + f" Bed {number}."
        documents[str(number)] = {"text": text, "labels": codes}
    documents["wrong"] = {"text": "Has fever. Has gout. Bed 150.", "labels": ["A"]}
    indices.create(es, index_name, documents)
    kp.mine(cluster, index_name, in_place=True)
    sheet = tmp_path / "suspects.csv"
    invoke("audit", index_name, "--top", 1, "-o", sheet, "--url", node_url)

    (row,) = csv.DictReader(sheet.read_text("utf-8-sig").splitlines())
    assert sorted(row["evidence"].split(" | ")) == ["F: fever", "G: gout"]


def test_a_decided_record_is_not_listed_again(cluster, noisy):
    rows = [{"id": "r0", "labels": ["bone"]}, {"id": "twin", "labels": ["bone"]}]
    kp.decide(cluster, noisy, rows)

    assert not {"r0", "twin", "r1"} & {row["id"] for row in kp.audit(cluster, noisy)}
    with pytest.raises(kp.InputError, match="has a label to check"):
        kp.audit(cluster, noisy, filter={"term": {"views": -1}})

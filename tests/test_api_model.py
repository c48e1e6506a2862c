"""The check that every test's requests go through must itself tell right from wrong."""

import json

import pytest
from harness.api_model import mismatches


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values).encode()


def query(value):
    return "POST", "/letters/_search", lines({"query": value})


FEATURE = {"rank_feature": {"field": "vector.a", "linear": {}, "boost": 0.5}}
GUARDED = {"update": {"_id": "1", "if_seq_no": 3, "if_primary_term": 1}}


@pytest.mark.parametrize(
    "sent",
    [
        ("GET", "/"),
        ("GET", "/letters/_doc/_odd?realtime=false&filter_path=a,b"),
        ("GET", "/letters/_mapping?expand_wildcards=open,hidden"),
        query({"bool": {"should": [FEATURE], "filter": {"terms": {"labels": ["a"]}}}}),
        query({"term": {"labels": "a"}}),
        ("POST", "/_bulk?refresh=true", lines(GUARDED, {"doc": {}}, {"delete": {"_id": "2"}})),
        ("POST", "/letters/_msearch", lines({}, {"size": 1, "sort": ["_doc"]})),
        ("PUT", "/letters", lines({"mappings": {"properties": {"a": {"properties": {}}}}})),
    ],
)
def test_what_elasticsearch_accepts_passes(sent):
    assert mismatches(*sent) == []


@pytest.mark.parametrize(
    ("sent", "problem"),
    [
        (("POST", "/letters/_search/point_in_time"), "endpoint is unknown"),
        (("GET", "/_plugins"), "endpoint is unknown"),
        (("GET", "/_cluster/health?cluster_manager_timeout=1s"), "timeout is unknown"),
        (("POST", "/letters/_search?size=many"), "cannot be 'many'"),
        (("POST", "/letters/_search", lines({"size": 1.5})), "size is not a whole number"),
        (("POST", "/_bulk"), "body is missing"),
        (query({"bool": {"should": [{"neural": {}}]}}), "neural is unknown"),
        (query({"rank_feature": {"linear": {}}}), "field is missing"),
        (query({"match_all": {}, "match_none": {}}), "where one is allowed"),
        (query({"term": {"a": 1, "b": 2}}), "exactly one key"),
        (("POST", "/_bulk", lines({"index": {"_type": "doc"}}, {})), "_type is unknown"),
        (("POST", "/_bulk", lines(GUARDED, {"source": {}})), "source is unknown"),
        (("POST", "/_bulk", lines(GUARDED, {"doc": {}})[:-1]), "newline"),
        (("POST", "/_msearch", lines({}, {"sise": 1})), "sise is unknown"),
        (
            ("PUT", "/letters/_mapping", lines({"properties": {"a": {"type": "knn_vector"}}})),
            "unknown Property: 'knn_vector'",
        ),
    ],
)
def test_what_it_refuses_is_named_for_both_versions(sent, problem):
    eight, nine = mismatches(*sent)
    assert eight.startswith("Elasticsearch 8") and problem in eight
    assert nine.startswith("Elasticsearch 9") and problem in nine


def test_what_arrived_after_the_oldest_supported_release_is_refused():
    (found,) = mismatches("POST", "/letters/_search", lines({"retriever": {"standard": {}}}))
    assert found.startswith("Elasticsearch 8") and "retriever is unknown" in found

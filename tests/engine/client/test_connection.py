import logging
import socket
import traceback

import pytest
from elasticsearch import Elasticsearch
from harness import faults, indices
from harness.command import invoke

import es_keyphrase
from es_keyphrase import ClusterError, SettingsError
from es_keyphrase.core.json_text import dumps, loads


@pytest.fixture
def closed_port():
    """A port that is ours, and that nothing listens on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_unreachable_cluster_gives_one_message_without_the_password(closed_port):
    result = invoke("enrich", "x", "--url", f"http://ann:s3cret@127.0.0.1:{closed_port}")

    assert f"Cannot reach the cluster at http://127.0.0.1:{closed_port}" in indices.one_error(
        result
    )
    assert "s3cret" not in result.stderr


@pytest.mark.parametrize(
    "options",
    [
        {"url": "127.0.0.1:9200"},
        {"url": "ftp://ann:s3cret@127.0.0.1:9200"},
        {"url": "http://ann:12/s3cret@127.0.0.1:9200"},
        {"url": "http://127.0.0.1:9200", "user": "ann"},
        {"url": "http://127.0.0.1:9200", "api_key": "s3cret", "user": "a", "password": "s3cret"},
        {"url": "http://127.0.0.1:9200", "api_key": "s3cret\nx: y"},
        {"url": "https://127.0.0.1:9200", "ca_cert": "no-such.pem"},
        {"url": "http://127.0.0.1:9200", "cloud_id": "s3cret"},
        {"cloud_id": "s3cret"},
    ],
)
def test_bad_connection_settings_are_refused_without_quoting_secrets(options):
    with pytest.raises(SettingsError) as caught:
        es_keyphrase.connect(**options)

    assert "s3cret" not in "".join(traceback.format_exception(caught.value))


def test_callers_own_client_works_and_is_left_as_it_was(node_url, index_name, documents, model):
    client = Elasticsearch(node_url, max_retries=7)
    before = dict(vars(client)), dict(vars(client.transport)), dict(client._headers)

    report = es_keyphrase.import_model(client, index_name, model, in_place=True)

    assert report["written"] == len(documents)
    assert (vars(client), vars(client.transport), dict(client._headers)) == before


@pytest.mark.parametrize("name", ["", "a,b", "a*", "_all", "../_cluster", "a?b=c", "remote:a"])
def test_a_name_that_is_not_one_index_sends_nothing(proxy, through, name):
    for job in (es_keyphrase.enrich, es_keyphrase.remove, es_keyphrase.mine):
        with pytest.raises(SettingsError):
            job(through, name)

    assert proxy.requests == []


def test_a_failed_shard_is_an_error_never_a_shorter_result(proxy, through, index_name, documents):
    def lose_a_shard(request):
        status, reply = request.forward()
        for one in reply.get("responses", [reply]):
            one["_shards"] = {"total": 2, "successful": 1, "failed": 1}
        return status, reply

    proxy.on("search", lose_a_shard, times=indices.ALWAYS)
    through.patience = 0.1

    with pytest.raises(ClusterError, match="1 of 2 shards failed"):
        through.search(index_name, {})
    with pytest.raises(ClusterError, match="1 of 2 shards failed"):
        through.msearch(index_name, [{}, {}])


def test_only_the_overloaded_searches_of_a_batch_are_sent_again(
    proxy, through, index_name, documents
):
    def overload_second(request):
        status, reply = request.forward()
        reply["responses"][1] = faults.error(429, "es_rejected_execution_exception")[1]
        return status, reply

    proxy.on("_msearch", overload_second)

    replies = through.msearch(index_name, [{"size": 1}, {"size": 2}, {"size": 3}])

    assert [len(reply["hits"]["hits"]) for reply in replies] == [1, 2, 3]
    assert proxy.requests[-1].body == b'{}\n{"size":2}\n'


def test_query_text_reaches_no_error_and_no_log(cluster, index_name, documents, caplog):
    caplog.set_level(logging.DEBUG)
    query = {"query": {"term": {"views": "Zebedee"}}}

    with pytest.raises(ClusterError) as caught:
        cluster.search(index_name, query)

    assert "Zebedee" in caught.value.reasons
    assert "Zebedee" not in "".join(traceback.format_exception(caught.value)) + caplog.text


def test_json_that_orjson_refuses_still_travels():
    odd = {"text": "half \ud83d a pair", "big": 2**70}

    assert loads(dumps(odd)) == odd

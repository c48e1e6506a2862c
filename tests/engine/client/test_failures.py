"""Which failures are tried again, for how long, and the remedy that each is given."""

import json

import pytest
from harness import faults, indices

import es_keyphrase
from es_keyphrase import ClusterError
from es_keyphrase.engine.client import failures
from es_keyphrase.engine.write.bulk import Bulk, Tally, action

FLOOD = "index [a] blocked by: [TOO_MANY_REQUESTS/12/disk usage exceeded flood-stage watermark]"
NO_NEW_INDEX = "blocked by: [FORBIDDEN/10/cluster create-index blocked (api)]"


class Clock:
    """Stands in for `time`, and passes only in sleep."""

    now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(failures, "time", clock := Clock())
    return clock


@pytest.fixture
def job(mock_server):
    return es_keyphrase.connect(mock_server.url).patient()


def failed_shard(kind):
    shards = {"total": 2, "successful": 1, "failed": 1, "failures": [{"reason": {"type": kind}}]}
    return 200, {"_shards": shards}


@pytest.mark.parametrize(
    ("reply", "seconds", "remedy"),
    [
        (faults.error(503, "too_many_buckets_exception"), 0, "`filter=`"),
        (failed_shard("query_shard_exception"), 0, "`filter=`"),
        (faults.error(400, "index_closed_exception"), 0, "_open"),
        ((200, "a login page"), 0, "HTTP port"),
        (faults.error(413, "too_large"), 0, "client_max_body_size"),
        (faults.error(403, "index_create_block_exception", NO_NEW_INDEX), 2, "disk .* is full"),
        (faults.error(429, "cluster_block_exception", FLOOD), 2, "disk .* is full"),
        (faults.error(500, "i_o_exception", "No space left on device"), 2, "disk .* is full"),
        (faults.error(500, "null_pointer_exception"), 2, "health"),
        (failed_shard("illegal_state_exception"), 2, "health"),
        (failed_shard("no_shard_available_action_exception"), 90, "health"),
        (faults.error(500, "node_closed_exception"), 90, "health"),
        (faults.error(429, "circuit_breaking_exception"), 90, "short of memory"),
        ((502, {}), 90, "health"),
    ],
)
def test_a_request_is_retried_only_while_it_may_succeed(
    mock_server, job, clock, reply, seconds, remedy
):
    mock_server.on("", lambda request: reply, times=indices.ALWAYS)

    with pytest.raises(ClusterError, match=remedy):
        job.search("notes", {})

    assert seconds <= clock.now <= seconds * 2.5 + 0.001


def test_so_is_one_item_of_a_batch(mock_server, job, clock):
    _, item = faults.error(500, "null_pointer_exception")
    mock_server.on("_msearch", lambda request: (200, {"responses": [item]}), times=indices.ALWAYS)
    mock_server.on("_bulk", lambda _: (200, {"items": [{"index": item}]}), times=indices.ALWAYS)

    with pytest.raises(ClusterError, match="null_pointer"):
        job.msearch("notes", [{}])
    with pytest.raises(ClusterError, match="not written: 'r1'"):
        Bulk(job, Tally()).send([action("index", {"_index": "notes", "_id": "r1"}, b"{}")])

    assert clock.now < 10


def test_an_odd_error_at_the_end_of_an_outage_does_not_end_the_job(mock_server, job, clock):
    mock_server.on("", faults.answer(503), times=10)
    mock_server.on("", faults.answer(500))

    assert job.call("GET", "/") == {}


def test_reads_of_many_records_are_split_to_fit(mock_server, job):
    def echo(request):
        return (413, {}) if len(request.body) > 100 else (200, json.loads(request.body))

    mock_server.on("_mget", echo, times=indices.ALWAYS)
    wanted = [{"_id": str(number)} for number in range(50)]

    assert job.mget("notes", wanted) == wanted

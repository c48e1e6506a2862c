"""After each fault the user's fields are as their writer left them, and a re-run converges."""

import json
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import faults, indices

import es_keyphrase
from es_keyphrase import ClusterError, RejectedError
from es_keyphrase.engine.client.bodies import BodyLimit
from es_keyphrase.engine.query import scan
from es_keyphrase.engine.write import follow

NGINX_BYTES = 1 << 20
BUSY = "es_rejected_execution_exception"
NEXT_PAGE = "^POST /_search/scroll"


@pytest.fixture
def behind(cluster, es, index_name, model):
    """An index with a model and 50 records still to enrich, which must all end up intact."""
    es_keyphrase.import_model(cluster, index_name, model)
    documents = indices.records(50)
    indices.put(es, index_name, documents)
    yield index_name
    es_keyphrase.enrich(cluster, index_name)
    status = es_keyphrase.status(cluster, index_name)
    assert (status["enriched"], status["stale"]) == (50, 0)
    assert indices.theirs(es, index_name) == documents


def enriched(es, name):
    return sum(map(bool, indices.ours(es, name).values()))


def test_items_refused_once_are_sent_again_after_a_pause(proxy, through, behind):
    times = []
    proxy.on("_bulk", faults.failing_items({"r1", "r4", "r7"}, 429, BUSY))
    proxy.watch = lambda exchange: "_bulk" in exchange.target and times.append(time.monotonic())

    assert es_keyphrase.enrich(through, behind)["written"] == 50

    assert [request.body.count(b"\n") // 2 for request in proxy.seen("_bulk")] == [50, 3]
    assert times[1] - times[0] >= 0.1


def test_items_refused_always_end_the_job_with_their_count_and_ids(cli, proxy, es, behind):
    proxy.on("_bulk", faults.failing_items({"r1", "r4", "r7"}, 429, BUSY), times=indices.ALWAYS)

    result = cli("enrich", behind, "--url", proxy.url, env={"ES_KEYPHRASE_PATIENCE": 1})

    assert "3 records were not written: 'r1', 'r4', 'r7'" in indices.one_error(result)
    assert enriched(es, behind) == 47


def test_an_item_refused_for_good_is_listed_with_its_reason(proxy, through, es, behind):
    refuse = faults.failing_items({"r2"}, 400, "mapper_parsing_exception")
    proxy.on("_bulk", refuse, times=indices.ALWAYS)

    with pytest.raises(RejectedError) as caught:
        es_keyphrase.enrich(through, behind)

    assert caught.value.report["rejected"] == [{"id": "r2", "reason": "mapper_parsing_exception"}]
    assert enriched(es, behind) == 49


@pytest.mark.parametrize("status", [429, 500, 502, 503, 504])
def test_passing_errors_are_retried(proxy, through, es, behind, small_pages, status):
    rules = [
        proxy.on(pattern, faults.answer(status))
        for pattern in ("_bulk", NEXT_PAGE, r"_search\?scroll", "_doc/state", "_refresh")
    ]

    es_keyphrase.enrich(through, behind)

    assert all(rule.fired for rule in rules)
    assert enriched(es, behind) == 50


def test_a_time_out_and_a_lost_reply_write_nothing_twice(proxy, es, behind):
    def stall(request):
        reply = request.forward()
        indices.eventually(lambda: len(proxy.seen("_bulk")) > 1)  # the client has given up on it
        return reply

    before = max(seq_no for _, _, seq_no in indices.writes_so_far(es, behind))
    rules = [proxy.on("_bulk", stall), proxy.on("_bulk", faults.hang_up)]

    es_keyphrase.enrich(es_keyphrase.connect(proxy.url, timeout=2), behind)

    assert all(rule.fired for rule in rules)
    assert enriched(es, behind) == 50
    assert max(seq_no for _, _, seq_no in indices.writes_so_far(es, behind)) == before + 50


def test_batches_are_sized_in_bytes(proxy, through, behind, monkeypatch):
    monkeypatch.setattr(BodyLimit, "most", 10_000)

    es_keyphrase.enrich(through, behind)

    sizes = [len(request.body) for request in proxy.seen("_bulk")]
    assert len(sizes) > 2
    assert max(sizes) <= 10_000


def test_batches_shrink_to_what_the_cluster_accepts(proxy, through, es, behind):
    proxy.on("_bulk", faults.limited(6_000), times=indices.ALWAYS)

    assert es_keyphrase.enrich(through, behind)["written"] == 50


def test_index_mine_and_batches_work_behind_nginx_with_its_default_limit(proxy, es, index_name):
    proxy.on("", faults.limited(NGINX_BYTES), times=indices.ALWAYS)
    chance = random.Random(0)
    records = [
        {"id": id, **record, "text": " ".join(made_up_words(chance, 200)), "scan": "x" * 10_000}
        for id, record in indices.records(120).items()
    ]
    cluster = es_keyphrase.connect(proxy.url)

    assert es_keyphrase.index(cluster, index_name, records)["records"] == 120
    searches = [{"size": size, "query": {"match": {"text": " " * 100_000}}} for size in range(15)]
    assert len(es_keyphrase.connect(proxy.url).msearch(index_name, searches)) == 15

    model = sum(len(request.body) for request in proxy.seen("^PUT .*/_doc/"))
    assert model > NGINX_BYTES
    assert {"413 /_bulk", f"413 /{index_name}/_msearch"} <= {
        line.partition("?")[0] for line in proxy.answered
    }
    assert sum(line.startswith("413") for line in proxy.answered) < 12  # the limit is learned


def made_up_words(chance, number):
    syllables = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aeiou"]
    return ["".join(chance.sample(syllables, 5)) for _ in range(number)]


def test_a_scan_of_one_page_opens_no_scroll(proxy, through, behind):
    es_keyphrase.enrich(through, behind)

    assert proxy.seen("scroll") == []


def test_a_scroll_that_may_not_be_closed_is_reported_once_and_still_ends(
    proxy, through, behind, small_pages, caplog
):
    proxy.on("^DELETE /_search/scroll", faults.answer(403), times=indices.ALWAYS)

    es_keyphrase.enrich(through, behind)
    es_keyphrase.enrich(through, behind)

    assert caplog.text.count("scroll/clear") == 1
    for request in proxy.seen("^DELETE /_search/scroll"):
        (scroll_id,) = json.loads(request.body)["scroll_id"]
        with pytest.raises(ClusterError) as caught:
            through.call("POST", "/_search/scroll", {"scroll_id": scroll_id})
        assert caught.value.context_lost


@pytest.mark.parametrize("service", ["refuses", "ignores"])
def test_follow_makes_whole_passes_where_no_search_can_be_kept_to_a_shard(
    proxy, through, es, index_name, model, monkeypatch, service
):
    def ignore(request):
        return 200, es.search(index=index_name, body=json.loads(request.body)).body

    monkeypatch.setattr(follow, "PASS_SECONDS", 0.1)
    indices.create(es, index_name, indices.records(30), settings={"number_of_shards": 3})
    es_keyphrase.import_model(through, index_name, model, in_place=True)
    fault = faults.answer(400) if service == "refuses" else ignore
    rule, stop = proxy.on("preference=", fault, times=indices.ALWAYS), threading.Event()

    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(es_keyphrase.enrich, through, index_name, follow=True, stop=stop)
        try:
            indices.eventually(lambda: rule.fired)
            indices.put(es, index_name, indices.records(6, start=30))
            indices.eventually(lambda: enriched(es, index_name) == 36)
        finally:
            stop.set()
    assert job.result()["written"] == 6


def test_a_record_too_large_for_the_cluster_is_rejected_alone(proxy, through, es, behind):
    def limited(request):
        return (413, {}) if b'"r7"' in request.body else request.forward()

    proxy.on("_bulk", limited, times=indices.ALWAYS)

    with pytest.raises(RejectedError, match=r"records: 1\..*'r7' \(larger"):
        es_keyphrase.enrich(through, behind)
    assert enriched(es, behind) == 49


def fail_a_shard(request):
    status, reply = request.forward()
    reply["_shards"] = {"total": 2, "successful": 1, "failed": 1}
    del reply["hits"]["hits"][5:]
    return status, reply


@pytest.mark.parametrize("kind", ["expired", "failed shard", "lost page"])
def test_a_broken_scroll_is_resumed_without_redoing_work(
    proxy, through, es, behind, small_pages, kind
):
    def expire(request):
        es.clear_scroll(scroll_id=json.loads(request.body)["scroll_id"])
        return request.forward()

    fault = {"expired": expire, "failed shard": fail_a_shard, "lost page": faults.hang_up}[kind]
    rule = proxy.on(NEXT_PAGE, fault, skip=1)

    assert es_keyphrase.enrich(through, behind)["written"] == 50

    assert rule.fired
    assert sum(request.body.count(b"\n") for request in proxy.seen("_bulk")) == 100


def test_a_scroll_that_always_breaks_is_an_error(proxy, through, behind, small_pages, monkeypatch):
    monkeypatch.setattr(scan, "_RESTARTS", 2)
    proxy.on(NEXT_PAGE, fail_a_shard, times=indices.ALWAYS)

    for job in (es_keyphrase.enrich, es_keyphrase.mine):
        with pytest.raises(ClusterError, match="broke off before its end"):
            job(through, behind)


def kill_at_second_bulk(proxy, *arguments):
    """Run a command in pages of 10, and kill -9 it once it has written one."""
    reached, killed = threading.Event(), threading.Event()

    def hold(request):
        reached.set()
        killed.wait(60)
        raise ConnectionResetError

    proxy.on("_bulk", hold, skip=1, times=indices.ALWAYS)
    with indices.running(proxy.url, *arguments, "--max-rate", 20) as process:
        indices.eventually(lambda: reached.is_set() or process.poll() is not None, 120)
        indices.eventually(lambda: any("_bulk" in exchange for exchange in proxy.answered))
    killed.set()
    proxy.rules.clear()
    assert process.returncode == -9


def test_a_killed_enrich_resumes(proxy, cluster, behind):
    kill_at_second_bulk(proxy, "enrich", behind)

    assert es_keyphrase.enrich(cluster, behind)["written"] == 40


def test_a_killed_mine_resumes_with_its_model_and_blocks_nobody(proxy, cluster, mined, model):
    kill_at_second_bulk(proxy, "mine", mined)

    live, pending = es_keyphrase.status(cluster, mined)["versions"]
    assert (live["version"], pending["role"], pending["records"]) == (model.version, "pending", 10)
    assert len(es_keyphrase.similar(cluster, mined, "Asthma, hip fracture, chest pain")) == 10
    assert es_keyphrase.enrich(cluster, mined)["written"] == 0

    report = es_keyphrase.mine(cluster, mined)

    assert (report["model"], report["written"]) == (pending["version"], 20)


def test_a_killed_mine_can_be_rolled_back(proxy, cluster, es, mined, model):
    before = indices.ours(es, mined)
    kill_at_second_bulk(proxy, "mine", mined)

    report = es_keyphrase.rollback(cluster, mined)

    assert (report["model"], report["pending"], report["written"]) == (model.version, None, 10)
    for id, ours in indices.ours(es, mined).items():
        assert (ours["phrases"], ours["a"]) == (before[id]["phrases"], before[id]["a"])


@pytest.mark.module("lang-painless")
def test_a_killed_remove_resumes(proxy, cluster, es, mined, documents):
    kill_at_second_bulk(proxy, "remove", mined)

    assert es_keyphrase.remove(cluster, mined)["written"] == 20
    assert indices.stored(es, mined) == documents


def test_a_job_outlasts_a_node_restart_and_real_back_pressure(start_node):
    node = start_node({"indexing_pressure.memory.limit": "200kb"})
    direct = es_keyphrase.connect(node.url)
    es, documents = direct.client, indices.records(1_100)
    es.indices.create(index="notes")
    indices.put(es, "notes", documents)

    def go_down(request):
        node.stop()
        pool.submit(node.start)
        raise ConnectionResetError

    with ThreadPoolExecutor(1) as pool, faults.FaultProxy(node.url) as proxy:
        restart = proxy.on(NEXT_PAGE, go_down, skip=1)
        cluster = es_keyphrase.connect(proxy.url, patience=240)
        es_keyphrase.mine(cluster, "notes", in_place=True)

    assert restart.fired
    assert any(line.startswith("429 /_bulk") for line in proxy.answered)
    assert indices.theirs(es, "notes") == documents
    status = es_keyphrase.status(direct, "notes")
    assert (status["enriched"], status["stale"]) == (1_100, 0)

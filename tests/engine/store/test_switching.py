"""Changing models under queries and beside other jobs."""

import stat
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import faults, indices

import es_keyphrase
from es_keyphrase import ClusterError, ModelError, RejectedError
from es_keyphrase.engine.store import blobs
from es_keyphrase.engine.store.state import model_index

QUERY = "Mild asthma and a night cough"


@pytest.fixture(scope="module")
def others():
    """Two more models, whose phrase ids and weights differ from the usual one's."""
    rows = [list(indices.records(40, seed=seed).values()) for seed in (1, 2)]
    return [es_keyphrase.train(records) for records in rows]


def roles(cluster, name):
    return {v["role"]: v["version"] for v in es_keyphrase.status(cluster, name)["versions"]}


def stored_blobs(es, name):
    return {doc.get("blob") for doc in indices.stored(es, model_index(name)).values()} - {None}


def test_queries_see_one_whole_model_through_re_mines_and_a_rollback(node_url, cluster, mined):
    def answer(connection):
        rows = es_keyphrase.similar(connection, mined, QUERY, size=30)
        return frozenset((row["id"], round(row["score"], 4)) for row in rows)

    hits = {
        row["id"] for row in es_keyphrase.search(cluster, mined, "mild asthma", size=30)["hits"]
    }
    whole, seen, done = {answer(cluster)}, set(), threading.Event()

    def query_loop():
        reader = es_keyphrase.connect(node_url)
        while not done.wait(0.02):
            seen.add(answer(reader))
            found = es_keyphrase.search(reader, mined, "mild asthma", size=30)["hits"]
            assert {row["id"] for row in found} == hits
            row = es_keyphrase.classify(reader, mined, QUERY, method="neighbours")
            assert row["labels"][0]["label"] == "lung"

    with ThreadPoolExecutor(1) as pool:
        loop = pool.submit(query_loop)
        try:
            es_keyphrase.mine(cluster, mined, max_rate=20)
            whole.add(answer(cluster))
            es_keyphrase.mine(cluster, mined, languages=["french"], max_rate=30)
            whole.add(answer(cluster))
            es_keyphrase.rollback(cluster, mined, max_rate=30)
        finally:
            done.set()
        loop.result()

    assert all(whole)
    assert seen == whole
    assert len(whole) == 3


def test_a_reused_slot_keeps_nothing_of_the_older_model(cluster, es, mined, model, others, quick):
    for other in others:
        es_keyphrase.import_model(cluster, mined, other)
    fresh = f"{mined}-fresh"
    indices.create(es, fresh, indices.records(30))
    es_keyphrase.import_model(cluster, fresh, others[1], in_place=True)

    reused = indices.ours(es, mined)
    for id, ours in indices.ours(es, fresh).items():
        assert reused[id]["a"] == ours["a"]
    assert model.version not in str(reused)
    assert stored_blobs(es, mined) == {other.version for other in others}


def test_rollback_restores_the_previous_model_also_for_edited_records(
    cluster, es, mined, model, others, quick
):
    with pytest.raises(ModelError, match="none to go back to"):
        es_keyphrase.rollback(cluster, mined)
    before = indices.ours(es, mined)
    es_keyphrase.import_model(cluster, mined, others[0])
    es.index(
        index=mined, id="r0", document=indices.stored(es, mined)["r0"] | indices.records(2)["r1"]
    )
    es_keyphrase.enrich(cluster, mined)
    assert indices.ours(es, mined)["r0"]["a"] is None

    es_keyphrase.rollback(cluster, mined)

    after = indices.ours(es, mined)
    assert roles(cluster, mined) == {"live": model.version, "previous": others[0].version}
    assert after["r0"]["a"] == before["r1"]["a"]
    assert all(after[id]["phrases"] == before[id]["phrases"] for id in before if id != "r0")


def test_an_overtaken_job_stops_and_harms_nothing(
    proxy, through, cluster, es, mined, others, quick
):
    overtake = faults.first(lambda: es_keyphrase.import_model(cluster, mined, others[1]))
    proxy.on("_bulk", overtake)

    with pytest.raises(ClusterError, match="Another job"):
        es_keyphrase.import_model(through, mined, others[0])

    status = es_keyphrase.status(cluster, mined)
    assert (status["model"], status["enriched"], status["stale"]) == (others[1].version, 30, 0)
    assert others[0].version not in stored_blobs(es, mined)


def test_an_enrich_that_a_switch_overtakes_goes_on_with_the_new_model(
    proxy, through, cluster, es, mined, others, quick
):
    indices.put(es, mined, indices.records(5, start=30))
    proxy.on("_bulk", faults.first(lambda: es_keyphrase.import_model(cluster, mined, others[0])))

    assert es_keyphrase.enrich(through, mined)["model"] == others[0].version

    assert es_keyphrase.status(cluster, mined)["stale"] == 0


def test_records_written_during_a_re_mine_get_the_new_model(
    proxy, through, cluster, es, mined, others, quick
):
    def write(start):
        rows = [{"id": id, **doc} for id, doc in indices.records(3, start=start).items()]
        return faults.first(lambda: es_keyphrase.index(cluster, mined, rows))

    proxy.on("_bulk", write(30))
    proxy.on("^PUT .*/_doc/state", write(40), skip=1)

    es_keyphrase.import_model(through, mined, others[0])

    status = es_keyphrase.status(cluster, mined)
    assert (status["enriched"], status["stale"]) == (36, 0)


def test_jobs_at_once_beside_a_busy_writer_converge(node_url, cluster, es, mined, documents, quick):
    done = threading.Event()

    def write():
        for turn in range(10_000):
            id = f"r{turn * 7 % 30}"
            documents[id]["text"] = indices.records(1, turn, turn)[f"r{turn}"]["text"]
            es.update(index=mined, id=id, doc={"text": documents[id]["text"]}, retry_on_conflict=9)
            if done.wait(0.02):
                return

    with ThreadPoolExecutor(4) as pool:
        writer = pool.submit(write)
        jobs = [
            pool.submit(job, es_keyphrase.connect(node_url), mined, max_rate=30)
            for job in (es_keyphrase.mine, es_keyphrase.mine, es_keyphrase.enrich)
        ]
        failures = [str(job.exception()) for job in jobs if job.exception()]
        done.set()
        writer.result()

    assert len(failures) <= 1
    assert all("Another job" in failure for failure in failures)
    assert indices.theirs(es, mined) == documents
    es_keyphrase.enrich(cluster, mined)
    status = es_keyphrase.status(cluster, mined)
    assert (status["enriched"], status["stale"]) == (30, 0)
    assert set(roles(cluster, mined)) == {"live", "previous"}


def test_a_model_that_most_records_reject_does_not_go_live(proxy, through, mined, model, others):
    most = {f"r{i}" for i in range(20)}
    fault = faults.failing_items(most, 400, "mapper_parsing_exception")
    proxy.on("_bulk", fault, times=indices.ALWAYS)

    with pytest.raises(RejectedError):
        es_keyphrase.import_model(through, mined, others[0])

    assert roles(through, mined) == {"live": model.version, "pending": others[0].version}


def test_the_last_slice_of_a_mine_switches(cluster, mined, model):
    first = es_keyphrase.mine(cluster, mined, slice="1/2")
    second = es_keyphrase.mine(cluster, mined, slice="2/2")

    assert first["model"] == model.version
    assert (second["model"], second["pending"]) == (first["pending"], None)
    assert 0 < first["written"] == 30 - second["written"] < 30


def test_two_slices_on_two_nodes_give_what_one_job_gives(two_nodes, model):
    clusters = [es_keyphrase.connect(node.url) for node in two_nodes]
    es = clusters[0].client
    for name in ("whole", "sliced"):
        indices.create(es, name, indices.records(200), settings={"number_of_shards": 3})
        es_keyphrase.import_model(clusters[0], name, model, in_place=True, fill=False)
    es_keyphrase.enrich(clusters[0], "whole")

    with ThreadPoolExecutor(2) as pool:
        jobs = [
            pool.submit(es_keyphrase.enrich, cluster, "sliced", slice=f"{i}/2")
            for i, cluster in enumerate(clusters)
        ]

    written = [job.result()["written"] for job in jobs]
    assert 0 < written[0] == 200 - written[1] < 200
    assert indices.stored(es, "sliced") == indices.stored(es, "whole")


@pytest.mark.module("lang-painless")
def test_remove_takes_out_our_key_and_the_models(cli, cluster, es, mined, documents):
    result = cli("remove", mined)

    assert result.returncode == 0
    assert "until a reindex" in result.stderr
    assert indices.stored(es, mined) == documents
    assert not es.indices.exists(index=model_index(mined))
    assert es_keyphrase.mine(cluster, mined, in_place=True)["written"] == 30


def test_remove_without_scripts_sets_our_key_to_null(proxy, through, es, mined, documents, caplog):
    def no_scripts(request):
        ids = documents if b'"script"' in request.body else ()
        return faults.failing_items(ids, 400, "illegal_argument_exception")(request)

    proxy.on("_bulk", no_scripts, times=indices.ALWAYS)

    es_keyphrase.remove(through, mined)

    assert indices.stored(es, mined) == {
        id: {**d, "keyphrase": None} for id, d in documents.items()
    }
    assert "set to null" in caplog.text


def test_remove_never_takes_a_field_that_is_not_ours(cluster, es, index_name):
    documents = indices.create(es, index_name, {"1": {"keyphrase": {"hash": {"a": "theirs"}}}})

    with pytest.raises(ModelError, match="nothing was removed"):
        es_keyphrase.remove(cluster, index_name)

    assert indices.stored(es, index_name) == documents


def test_a_model_travels_by_file_into_a_new_index(cli, cluster, es, mined, model, tmp_path):
    file, new = tmp_path / "model.kp", f"{mined}-new"

    assert cli("export", mined, "-o", file).returncode == 0
    (report,) = cli("import", new, file, "--json").rows

    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert report["model"] == model.version
    es_keyphrase.index(cluster, new, [{"id": i, **d} for i, d in indices.theirs(es, mined).items()])
    assert indices.ours(es, new) == indices.ours(es, mined)


def test_a_model_of_many_chunks_comes_back_whole(node_url, cluster, index_name, model, monkeypatch):
    monkeypatch.setattr(blobs, "CHUNK_BYTES", max(map(len, model.parts.values())) // 10)
    es_keyphrase.import_model(cluster, index_name, model)

    exported = es_keyphrase.export_model(es_keyphrase.connect(node_url), index_name)

    assert dict(exported.parts) == dict(model.parts)


@pytest.mark.parametrize(
    ("id", "change", "said"),
    [
        ("state", {"format": 3}, "Upgrade"),
        ("state", {"live": {"slot": "a", "surprise": 1}}, "damaged"),
        ("{}-header-0", {"data": "AAAA"}, "remove.*keep_fields"),
        ("{}-phrases-0", {"data": None}, "damaged"),
    ],
)
def test_a_damaged_or_newer_store_says_so(node_url, es, mined, model, id, change, said):
    es.update(index=model_index(mined), id=id.format(model.version), doc=change)

    with pytest.raises(ModelError, match=said):
        es_keyphrase.classify(es_keyphrase.connect(node_url), mined, QUERY)

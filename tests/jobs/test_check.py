import json
import re
from urllib.parse import unquote

import pytest
from harness import faults, indices

import es_keyphrase
from es_keyphrase import ClusterError

GB = 1024**3
DISK = "cluster.routing.allocation.disk."

# The index privilege that Elasticsearch asks for each request that the jobs send.
NEEDS = [
    (r"PUT /([^/?]+)/_mapping", "manage"),
    (r"POST /([^/?]+)/_refresh", "maintenance"),
    (r"(?:PUT|DELETE) /([^/?]+)/_doc/", "write"),
    (r"(?:GET|POST) /([^/?*]+)/(?:_doc|_search|_mget|_field_caps)", "read"),
    (r"GET /([^/?]+)/_stats", "monitor"),
    (r"GET /([^_/?][^/?]*)", "view_index_metadata"),
    (r"PUT /([^/?]+)$", "create_index"),
    (r"DELETE /([^_/?][^/?]*)", "delete_index"),
]


def enforce(role):
    """A fault that refuses what the role does not grant, as a secured cluster would."""
    held = {
        (entry["names"][0], right) for entry in role["indices"] for right in entry["privileges"]
    }

    def fault(request):
        line = unquote(request.line)
        if re.match(r"GET /(_nodes|_cluster|$)", line):
            return faults.error(403, "security_exception")
        asked = [(m[1], right) for pattern, right in NEEDS if (m := re.match(pattern, line))][:1]
        if "/_bulk" in line:
            for operation, index in re.findall(
                rb'^{"(\w+)":{"_index":"([^"]+)', request.body, re.M
            ):
                asked.append((index.decode(), "delete" if operation == b"delete" else "index"))
        allowed = held.issuperset(asked) or "/*" in line
        return request.forward() if allowed else faults.error(403, "security_exception")

    return fault


def test_check_and_dry_run_say_what_would_happen_and_write_nothing(
    cli, proxy, index_name, documents
):
    (checked,) = cli("check", index_name, "--json", "--url", proxy.url).rows
    shown = cli("mine", index_name, "--in-place", "--dry-run", "--url", proxy.url)

    said = {finding["topic"]: finding["message"] for finding in checked["findings"]}
    assert checked["ok"]
    assert "30 records" in said["reads"]
    assert "keyphrase-model" in said["writes"]
    assert checked["disk_bytes"] > 0
    printed = [json.loads(line) for line in shown.stdout.splitlines() if line.startswith("{")]
    assert printed == [
        checked[key] for key in ("role", "opensearch_role", "mapping") if checked[key]
    ]
    assert proxy.writes() == []


def test_the_disk_estimate_is_no_lower_than_what_mining_adds(cluster, es, index_name, model):
    def size():
        es.indices.forcemerge(index=index_name, max_num_segments=1)
        es.indices.refresh(index=index_name)
        (copies,) = es.indices.segments(index=index_name)["indices"][index_name]["shards"].values()
        return sum(one["size_in_bytes"] for one in copies[0]["segments"].values() if one["search"])

    indices.create(es, index_name, indices.records(1_000), settings={"number_of_replicas": 0})
    before, estimate = size(), es_keyphrase.check(cluster, index_name)["disk_bytes"]

    es_keyphrase.import_model(cluster, index_name, model, in_place=True)

    assert estimate / 5 < size() - before < estimate


def test_check_exits_non_zero_with_the_reason(cli, es, index_name):
    indices.create(es, index_name, {"1": {"body": "Cough."}})

    assert "--text-field" in indices.one_error(cli("check", index_name))


def test_check_of_the_cluster_alone_refuses_an_old_server(proxy, through):
    assert es_keyphrase.check(through)["ok"]

    proxy.on("^GET /$", lambda request: (200, {"version": {"number": "7.17.0"}}))

    assert "too old" in es_keyphrase.check(through)["findings"][0]["message"]


@pytest.mark.parametrize("copy", [False, True])
def test_the_printed_role_and_mapping_are_enough(
    proxy, through, cluster, es, index_name, documents, copy, caplog
):
    concrete, index_name = index_name, f"{index_name}-alias"
    es.indices.put_alias(index=concrete, name=index_name)
    where = {"into": f"{index_name}-copy"} if copy else {"in_place": True}
    report = es_keyphrase.check(cluster, index_name, **where)
    assert "manage" not in report["role"]["indices"][0]["privileges"]
    cluster.call("PUT", report["mapping_path"], report["mapping"])
    proxy.on("", enforce(report["role"]), times=indices.ALWAYS)

    assert es_keyphrase.check(through, index_name, **where)["ok"]
    assert es_keyphrase.mine(through, index_name, **where)["written"] == 30
    es_keyphrase.mine(through, index_name, text_fields=["title", "text"], window=[2, 3, 4])
    es.delete(index=concrete, id="r0", refresh=True)
    assert es_keyphrase.enrich(through, index_name)["records"] == 29
    es_keyphrase.rollback(through, index_name)
    assert es_keyphrase.status(through, index_name)["stale"] == 0
    assert es_keyphrase.remove(through, index_name)["written"] == 29
    assert "may not be refreshed" not in caplog.text


def test_check_names_the_rights_that_are_missing(proxy, through, index_name, documents):
    reply = {"has_all_requested": False, "index": {index_name: {"read": True, "manage": False}}}
    proxy.on("_has_privileges", lambda request: (200, reply))

    report = es_keyphrase.check(through, index_name)

    assert not report["ok"]
    assert f"lacks manage on '{index_name}'" in report["findings"][-1]["message"]


@pytest.mark.parametrize(
    ("settings", "free", "fits"),
    [
        ({"watermark.high": "90%"}, 1_000 * GB + 1_000, False),
        ({"watermark.high": "90%"}, 1_001 * GB, True),
        ({"watermark.high": "0.5"}, 4_000 * GB, False),
        ({"watermark.high": "50gb"}, 50 * GB, False),
        ({"watermark.high": "90%", "watermark.high.max_headroom": "150gb"}, 151 * GB, True),
        ({"watermark.high": "90%", "watermark.high.max_headroom": "-1"}, 151 * GB, False),
        ({"watermark.high": "90%", "threshold_enabled": "false"}, GB, True),
    ],
)
def test_mine_refuses_to_cross_the_high_watermark(
    proxy, through, index_name, documents, settings, free, fits
):
    disk = {"total_in_bytes": 10_000 * GB, "available_in_bytes": free}
    nodes = {"nodes": {"n": {"roles": ["data_hot"], "fs": {"total": disk}}}}
    layers = {
        "defaults": {},
        "persistent": {DISK + k: v for k, v in settings.items()},
        "transient": {},
    }
    proxy.on("/_nodes/stats", lambda request: (200, nodes), times=2)
    proxy.on("/_cluster/settings", lambda request: (200, layers), times=2)

    assert es_keyphrase.check(through, index_name)["ok"] == fits

    if not fits:
        with pytest.raises(ClusterError, match="high watermark"):
            es_keyphrase.mine(through, index_name, in_place=True)
        assert proxy.writes() == []


def test_check_assumes_in_place_if_copies_are_hidden(proxy, through, index_name, documents):
    proxy.on(r"^POST /[^/]*%2A", faults.answer(403, "security_exception"), times=indices.ALWAYS)

    report = es_keyphrase.check(through, index_name)

    assert report["mapping_path"] == f"/{index_name}/_mapping"
    assert "in place is assumed" in str(report["findings"])

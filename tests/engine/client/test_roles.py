"""The role that `check` prints, held to Elasticsearch's own security where the server has it."""

import json
from pathlib import Path

import pytest
from harness import elastic, indices

import es_keyphrase
from es_keyphrase.engine.client import roles


@pytest.fixture
def log_in(cluster, server_url):
    """Return a function that connects with a role's rights and no others."""
    nodes = cluster.call("GET", "/_nodes/settings", params={"flat_settings": True})["nodes"]
    settings = next(iter(nodes.values()))["settings"]
    if settings.get("xpack.security.authc.anonymous.roles") != elastic.OPEN_ROLE:
        pytest.skip("needs the module x-pack-security, as `.ci/elasticsearch` sets it up")
    file = Path(settings["path.home"], "config/roles.yml")

    def connect(role):
        file.write_text(f"{elastic.OPEN_ROLE}: {json.dumps(role)}\n")
        user = es_keyphrase.connect("http://" + server_url.rpartition("@")[2])
        indices.eventually(lambda: roles.missing_rights(user, role, []) == [])
        return user

    return connect


@pytest.mark.parametrize("copy", [False, True])
def test_the_role_and_the_mapping_are_enough_for_every_job(
    log_in, cluster, es, index_name, documents, small_pages, caplog, copy
):
    where = {"into": f"{index_name}-copy"} if copy else {"in_place": True}
    report = es_keyphrase.check(cluster, index_name, **where)
    user = log_in(report["role"])
    if not copy:
        lacking = es_keyphrase.check(user, index_name, **where)["findings"][-1]["message"]
        assert f"lacks manage on '{index_name}'" in lacking
        cluster.call("PUT", report["mapping_path"], report["mapping"])

    assert es_keyphrase.check(user, index_name, **where)["ok"]
    assert es_keyphrase.mine(user, index_name, **where)["written"] == 30
    es_keyphrase.mine(user, index_name, window=[2, 3, 4])
    es.delete(index=index_name, id="r0")
    indices.put(es, index_name, indices.records(2, start=30))
    assert es_keyphrase.enrich(user, index_name)["records"] == 31
    assert es_keyphrase.search(user, index_name, "mild asthma")["total"]
    assert es_keyphrase.similar(user, index_name, "mild asthma and a night cough")
    assert es_keyphrase.suggest(user, index_name, "mil")
    es_keyphrase.rollback(user, index_name)
    assert es_keyphrase.status(user, index_name)["stale"] == 0
    assert es_keyphrase.remove(user, index_name)["written"] == 31
    assert "may not" not in caplog.text


def test_the_role_has_a_form_for_opensearch(cluster, index_name, documents):
    role = es_keyphrase.check(cluster, index_name, into=f"{index_name}-copy")["role"]

    source, *ours = roles.for_opensearch(role)["index_permissions"]

    assert source["index_patterns"] == [index_name]
    assert all(name == "read" or name.endswith("/get") for name in source["allowed_actions"])
    assert all({"read", "create_index"} <= set(grant["allowed_actions"]) for grant in ours)

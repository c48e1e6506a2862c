"""Indices that rebuild or hide `_source`, follow a leader, hold embeddings or match a template.

What the server under test cannot make is put into its description of an ordinary index.
"""

import json

import pytest
from harness import faults, indices

import es_keyphrase
from es_keyphrase import ClusterError
from es_keyphrase.engine.client.server import identify
from es_keyphrase.engine.store.layout import Layout
from es_keyphrase.engine.write.copy_mapping import copy_index
from es_keyphrase.engine.write.indices import Index

SEMANTIC = {"type": "semantic_text", "inference_id": "costly"}
MADE_BY_8_17 = {"index.version.created": "8521000"}
MADE_BY_9_2 = {"index.version.created": "9039000"}
SYNTHETIC = {"index.mapping.source.mode": "synthetic"}


def describe_as(proxy, name, settings=(), properties=(), **mappings):
    def fault(request):
        status, reply = request.forward()
        reply[name]["settings"].update(settings)
        reply[name]["mappings"].update(mappings)
        reply[name]["mappings"].setdefault("properties", {}).update(properties)
        return status, reply

    proxy.on(rf"^GET /{name}\?", fault, times=indices.ALWAYS)


def server_says(proxy, **version):
    proxy.on("^GET /$", lambda request: (200, {"version": version}), times=indices.ALWAYS)


def opensearch_release(cluster):
    """The major and minor version of the server if it is OpenSearch, or else nothing."""
    server = identify(cluster)
    is_opensearch = server and server.product == "OpenSearch"
    return tuple(map(int, server.version.split(".")[:2])) if is_opensearch else ()


def problems(report):
    return [finding["message"] for finding in report["findings"] if finding["status"] == "problem"]


@pytest.fixture
def template(es, index_name):
    """Give every index whose name starts with `index_name` this, from now on."""

    def put(**body):
        es.indices.put_index_template(
            name=index_name, index_patterns=[f"{index_name}*"], template=body
        )

    yield put
    es.indices.delete_index_template(name=index_name)


@pytest.mark.parametrize(
    ("described", "said"),
    [
        ({"settings": {"index.disable_sequence_numbers": "true"}}, "no sequence numbers"),
        ({"settings": {"index.mode": "time_series"}}, "accepts no updates"),
        ({"settings": {"index.mode": "columnar"}}, "no sequence numbers"),
        ({"settings": {"index.xpack.ccr.following_index": "true"}}, "follower"),
        ({"settings": {"index.plugins.replication.follower.leader_index": "a:b"}}, "follower"),
        ({"settings": SYNTHETIC}, "only from Elasticsearch 8.16"),
        ({"_source": {"mode": "synthetic"}}, "only from Elasticsearch 8.16"),
        ({"subobjects": False}, "flattens objects"),
        (
            {
                "settings": MADE_BY_8_17,
                "properties": {"text": {"type": "text", "copy_to": ["sem"]}, "sem": SEMANTIC},
            },
            "refuses partial updates",
        ),
    ],
)
def test_what_would_fail_after_learning_is_refused_before(
    proxy, through, index_name, documents, described, said
):
    describe_as(proxy, index_name, **described)
    server_says(proxy, number="8.14.3")

    with pytest.raises(ClusterError, match=f"{said}.*into=NEW") as refusal:
        es_keyphrase.mine(through, index_name, in_place=True)

    assert problems(es_keyphrase.check(through, index_name))[0] == str(refusal.value)
    assert proxy.writes() == []


@pytest.mark.outside_api_model
def test_derived_source_is_refused_in_place_and_can_be_copied(
    proxy, through, es, index_name, model
):
    if opensearch_release(through) >= (3, 2):
        properties = {"text": {"type": "text", "store": True}}
        settings = {"index.derived_source.enabled": True}
        es.indices.create(index=index_name, settings=settings, mappings={"properties": properties})
    else:
        describe_as(proxy, index_name, {"index.derived_source.enabled": "true"})
    indices.put(es, index_name, {"1": {"text": "Mild asthma."}})

    for fill in (True, False):
        with pytest.raises(ClusterError, match=r"derives _source.*into=NEW"):
            es_keyphrase.import_model(through, index_name, model, in_place=True, fill=fill)
    assert proxy.writes() == []

    es_keyphrase.import_model(through, index_name, model, into=f"{index_name}-copy")
    assert es_keyphrase.search(through, index_name, "mild asthma")["total"] == 1


@pytest.mark.parametrize(
    "version", [{"number": "8.16.0"}, {"number": "8.11.0", "build_flavor": "serverless"}]
)
def test_synthetic_source_is_told_to_keep_our_arrays_in_order(
    proxy, through, index_name, documents, version
):
    describe_as(proxy, index_name, SYNTHETIC)
    server_says(proxy, **version)

    report = es_keyphrase.check(through, index_name)

    assert report["ok"]
    assert report["mapping"]["properties"]["keyphrase"]["synthetic_source_keep"] == "all"


@pytest.mark.parametrize("mode", ["time_series", "columnar"])
def test_a_source_without_sequence_numbers_by_default_is_not_followed(
    proxy, through, index_name, documents, model, mode
):
    es_keyphrase.import_model(through, index_name, model, into=f"{index_name}-copy")
    describe_as(proxy, index_name, {"index.mode": mode})

    with pytest.raises(ClusterError, match="cannot be followed"):
        es_keyphrase.enrich(through, index_name, follow=True)


def test_a_full_disk_is_named_and_no_copy_is_advised(cluster, es, mined):
    es.indices.put_settings(index=mined, settings={"index.blocks.read_only_allow_delete": True})

    for job in (es_keyphrase.enrich, es_keyphrase.mine, es_keyphrase.remove):
        with pytest.raises(ClusterError, match="Free or add disk") as refusal:
            job(cluster, mined)
        assert "into=" not in str(refusal.value)
    assert "Free or add disk" in problems(es_keyphrase.check(cluster, mined))[0]


def test_a_copy_pays_for_no_inference(proxy, through, es, index_name, model, caplog):
    source = {"text": "Mild asthma.", "summary": "Wheeze.", "late_sem": "Cough.", "v_1": [0.5, 1.5]}
    indices.create(es, index_name, {"1": source}, mappings={"dynamic": False})
    describe_as(
        proxy,
        index_name,
        properties={
            "text": {"type": "text", "fields": {"sem": SEMANTIC}},
            "summary": {"type": "semantic", "model_id": "costly", "raw_field_type": "keyword"},
        },
        dynamic=True,
        dynamic_templates=[
            {"sem": {"match": "*_sem", "mapping": SEMANTIC}},
            {"vectors": {"match": "v_*", "mapping": {"type": "dense_vector", "dims": 2}}},
        ],
    )
    copy = f"{index_name}-copy"

    es_keyphrase.import_model(through, index_name, model, into=copy)

    assert "costly" not in str(es.indices.get_mapping(index=copy))
    assert indices.theirs(es, copy) == {"1": source}
    for query in ({"text.sem": "asthma"}, {"summary": "Wheeze."}, {"late_sem": "cough"}):
        assert es.count(index=copy, query={"match": query})["count"] == 1
    assert "queries on summary, text.sem need the original" in caplog.text


def test_semantic_text_in_its_first_form_is_copied_and_read_as_text(
    proxy, through, es, index_name, model
):
    chunks = [{"text": "Mild asthma.", "embeddings": {"lung": 1.5}}]
    value = {"text": "Mild asthma.", "inference": {"inference_id": "elser", "chunks": chunks}}
    source = {"title": "Cough", "text": value}
    indices.create(es, index_name, {"1": source}, mappings={"dynamic": False})
    properties = {"text": SEMANTIC, "title": {"type": "text", "copy_to": ["text"]}}
    describe_as(proxy, index_name, MADE_BY_8_17, properties)
    copy = f"{index_name}-copy"

    es_keyphrase.import_model(through, index_name, model, into=copy)

    assert indices.theirs(es, copy) == {"1": source}
    assert indices.ours(es, copy)["1"]["stems"] == ["_cough", "_mild _asthma"]


def test_check_says_that_a_copy_lacks_hidden_vectors(proxy, through, index_name, documents):
    describe_as(proxy, index_name, MADE_BY_9_2, {"v": {"type": "dense_vector"}})

    findings = es_keyphrase.check(through, index_name, into=f"{index_name}-copy")["findings"]

    assert any("does not hold them" in finding["message"] for finding in findings)


@pytest.mark.outside_api_model
def test_index_keeps_the_vectors_that_a_search_hides(proxy, through, es, mined):
    def hiding(request):
        asking = b'{"exclude_vectors":false}'
        status, reply = request.forward(request.body.replace(asking, b"true"))
        for hit in reply["hits"]["hits"] if asking in request.body else ():
            hit["_source"].update(v=[0.5], _inference_fields={"text": "of the old text"})
        return status, reply

    describe_as(proxy, mined, MADE_BY_9_2, {"v": {"type": "dense_vector"}})
    proxy.on("/_search", hiding, times=indices.ALWAYS)

    es_keyphrase.index(through, mined, [{"id": "r1", "text": "Cough."}])

    assert indices.stored(es, mined)["r1"]["v"] == [0.5]
    assert "_inference_fields" not in indices.stored(es, mined)["r1"]


def test_index_does_not_drop_the_fields_that_a_role_hides(proxy, through, es, mined):
    before = indices.stored(es, mined)
    proxy.on("/_update/", faults.answer(400, "security_exception"))

    with pytest.raises(ClusterError, match="replace=True"):
        es_keyphrase.index(through, mined, [{"id": "r1", "text": "Cough."}])

    assert indices.stored(es, mined) == before


def test_a_copy_of_a_source_without_subobjects_has_none_either(cluster, es, index_name, model):
    properties = {"text": {"type": "text"}, "time": {"type": "long"}, "time.max": {"type": "long"}}
    mappings = {"subobjects": False, "properties": properties}

    planned = copy_index([Index(index_name, {}, mappings)], Layout())["mappings"]

    assert planned["subobjects"] is False
    assert planned["properties"].keys() >= {*properties, "keyphrase.stems"}
    assert all(field["type"] != "object" for field in planned["properties"].values())
    if opensearch_release(cluster):
        return  # only Elasticsearch has the setting
    source = {"text": "Mild asthma.", "time": 1, "time.max": 9}
    indices.create(es, index_name, {"1": source}, mappings=mappings)
    es_keyphrase.import_model(cluster, index_name, model, into=f"{index_name}-copy")
    assert indices.theirs(es, f"{index_name}-copy") == {"1": source}
    assert es_keyphrase.search(cluster, index_name, "asthma", filter={"term": {"time.max": 9}})[
        "hits"
    ]
    assert es_keyphrase.enrich(cluster, index_name)["written"] == 0


@pytest.mark.parametrize(
    ("mappings", "said"),
    [
        ({"_source": {"excludes": ["views"]}}, "filters its _source"),
        ({"_routing": {"required": True}}, "requires routing"),
    ],
)
@pytest.mark.parametrize("may_ask", [True, False])
def test_a_template_that_would_spoil_the_copy_is_named(
    proxy, through, es, index_name, documents, model, template, mappings, said, may_ask
):
    template(mappings=mappings)
    copy = f"{index_name}-copy"
    if may_ask:
        assert said in problems(es_keyphrase.check(through, index_name, into=copy))[0]
    else:
        proxy.on("_simulate_index", faults.answer(403, "security_exception"), times=indices.ALWAYS)

    with pytest.raises(ClusterError, match=f"{said}.*no index template matches"):
        es_keyphrase.import_model(through, index_name, model, into=copy)

    assert proxy.writes() == [] if may_ask else not indices.stored(es, copy)


def test_a_templates_alias_is_taken_off_the_copy_even_on_a_second_try(
    proxy, through, es, index_name, model, template
):
    alias, copy = f"{index_name}-all", f"{index_name}-copy"
    template(aliases={alias: {}})
    indices.create(es, index_name, indices.records(6))

    def refuse_for_copy(request):
        about_copy = f'"{copy}"'.encode() in request.body
        return faults.error(403, "security_exception") if about_copy else request.forward()

    proxy.on("^POST /_aliases", refuse_for_copy, times=indices.ALWAYS)
    for _ in range(2):
        with pytest.raises(ClusterError, match="may not take off"):
            es_keyphrase.import_model(through, index_name, model, into=copy)
    proxy.rules.clear()

    es_keyphrase.import_model(through, index_name, model, into=copy)

    assert list(es.indices.get_alias(name=alias, expand_wildcards="all")) == [index_name]


def test_a_copy_opts_out_of_state_management_where_the_server_has_it(
    proxy, through, es, index_name, model
):
    indices.create(es, index_name, indices.records(3), settings={"number_of_shards": 2})
    copy = f"{index_name}-copy"

    es_keyphrase.import_model(through, index_name, model, into=copy)

    asked = json.loads(proxy.seen(f"^PUT /{copy}$")[0].body)["settings"]
    assert asked["index.plugins.index_state_management.auto_manage"] is False
    assert es.indices.get_settings(index=copy)[copy]["settings"]["index"]["number_of_shards"] == "2"

"""Whatever an index is like, its owner's fields and queries stay as they were."""

import pytest
from elasticsearch import helpers
from harness import faults, indices

import es_keyphrase
from es_keyphrase import ClusterError, SettingsError


def test_first_mine_needs_a_choice_which_is_then_remembered(
    proxy, through, es, index_name, documents
):
    with pytest.raises(SettingsError, match=r"in_place=.*into=NEW"):
        es_keyphrase.mine(through, index_name)
    assert proxy.writes() == []

    es_keyphrase.mine(through, index_name, in_place=True, text_fields=["text"])
    es_keyphrase.mine(through, index_name)

    assert indices.theirs(es, index_name) == documents
    assert es_keyphrase.export_model(through, index_name).settings.fields.text == ("text",)


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ({"mappings": {"_source": {"excludes": ["views"]}}}, "filters its _source.*into="),
        ({"mappings": {"_source": {"includes": ["text"]}}}, "filters its _source.*into="),
        ({"mappings": {"_source": {"enabled": False}}}, "_source disabled"),
        ({"mappings": {"properties": {"keyphrase": {"type": "text"}}}}, "object_name="),
        ({"mappings": {"properties": {"keyphrase.x": {"type": "text"}}}}, "object_name="),
    ],
)
def test_a_harmful_mapping_is_refused_before_the_first_write(
    proxy, through, es, index_name, body, said
):
    indices.create(es, index_name, indices.records(9), **body)

    with pytest.raises(ClusterError, match=said):
        es_keyphrase.mine(through, index_name, in_place=True)

    assert proxy.writes() == []
    assert not es_keyphrase.check(through, index_name)["ok"]


@pytest.mark.module("lang-painless")
def test_an_unmapped_field_with_our_name_is_found_and_another_name_works(
    proxy, through, es, index_name
):
    documents = indices.records(300)
    documents["r299"]["keyphrase"] = {"theirs": "keep this"}
    indices.create(es, index_name, documents, mappings={"dynamic": False})

    with pytest.raises(ClusterError, match="object_name="):
        es_keyphrase.mine(through, index_name, in_place=True)
    assert proxy.writes() == []

    es_keyphrase.mine(through, index_name, in_place=True, object_name="kp")
    assert indices.theirs(es, index_name, "kp") == documents
    es_keyphrase.remove(through, index_name)
    assert indices.stored(es, index_name) == documents


def test_external_versions_are_refused_and_the_helper_is_the_way_out(
    proxy, through, es, index_name
):
    def actions(version):
        for id, source in indices.records(30).items():
            head = {"_index": index_name, "_id": id, "_version": version}
            yield {**head, "_version_type": "external", "_source": source}

    helpers.bulk(es, actions(1_000), refresh=True)
    with pytest.raises(ClusterError, match=r"external versions.*into=.*enrich_actions"):
        es_keyphrase.mine(through, index_name, in_place=True)
    assert proxy.writes() == []

    es_keyphrase.mine(through, index_name, in_place=True, fill=False)
    helpers.bulk(es, es_keyphrase.enrich_actions(through, index_name, actions(1_001)), refresh=True)

    status = es_keyphrase.status(through, index_name)
    assert (status["enriched"], status["stale"]) == (30, 0)
    es_keyphrase.mine(through, index_name, fill=False)
    assert es_keyphrase.rollback(through, index_name, fill=False)["model"] == status["model"]
    with pytest.raises(ClusterError, match="external versions"):
        es_keyphrase.index(through, index_name, [{"id": "r0", "text": "Cough."}])
    with pytest.raises(ClusterError, match="keep_fields="):
        es_keyphrase.remove(through, index_name)
    es_keyphrase.remove(through, index_name, keep_fields=True)
    assert es.get(index=index_name, id="r0")["_version"] == 1_001


def test_a_write_block_is_refused(cluster, es, mined):
    es.indices.put_settings(index=mined, settings={"index.blocks.write": True})

    with pytest.raises(ClusterError, match="blocked for writes"):
        es_keyphrase.enrich(cluster, mined)


def test_an_edit_and_a_deletion_between_our_read_and_write_win(
    proxy, through, es, index_name, documents, model
):
    def write():
        es.update(index=index_name, id="r0", doc={"title": "", "text": "Hip fracture."})
        es.delete(index=index_name, id="r1")

    proxy.on("_bulk", faults.first(write))

    report = es_keyphrase.import_model(through, index_name, model, in_place=True)

    documents["r0"].update(title="", text="Hip fracture.")
    del documents["r1"]
    assert indices.theirs(es, index_name) == documents
    assert indices.ours(es, index_name)["r0"]["stems"] == ["_hip _fractur"]
    assert (report["written"], report["stale"]) == (29, 0)


def test_a_record_edited_without_pause_is_left_as_stale(proxy, through, es, mined):
    edits = iter(range(100))

    def edit():
        es.update(index=mined, id="r0", doc={"text": f"Edit {next(edits)}."}, refresh=True)

    edit()
    rule = proxy.on("_bulk", faults.first(edit), times=indices.ALWAYS)

    assert es_keyphrase.enrich(through, mined)["stale"] == 1

    assert indices.stored(es, mined)["r0"]["text"] == f"Edit {rule.fired}."
    proxy.rules.clear()
    assert es_keyphrase.enrich(through, mined)["written"] == 1


@pytest.fixture
def routed(es, index_name):
    """Six records routed by ward over three shards, two of them with one id."""
    es.indices.create(
        index=index_name,
        settings={"number_of_shards": 3},
        mappings={"_routing": {"required": True}},
    )
    wards = [f"ward-{i}" for i in range(20)]
    shard = {
        ward: es.search_shards(index=index_name, routing=ward)["shards"][0][0]["shard"]
        for ward in wards
    }
    apart = list({number: ward for ward, number in shard.items()}.values())
    for i, source in enumerate(indices.records(6).values()):
        es.index(index=index_name, id=f"r{i % 5}", routing=apart[i % 3], document=source)
    es.indices.refresh(index=index_name)
    return index_name


@pytest.mark.parametrize("copy", [False, True])
def test_custom_routing(cluster, es, routed, model, copy):
    into = f"{routed}-copy" if copy else None
    before = {(hit["_id"], hit["_routing"]): hit["_source"] for hit in indices.hits(es, routed)}

    es_keyphrase.import_model(cluster, routed, model, in_place=not copy, into=into)

    after = indices.hits(es, into or routed)
    assert len(after) == len(before) == 6
    for hit in after:
        ours = hit["_source"].pop("keyphrase")
        assert hit["_source"] == before[ours["id"][1:], hit["_routing"]]
    assert es_keyphrase.enrich(cluster, routed)["written"] == 0
    assert es_keyphrase.similar(cluster, routed, id="r1")


def test_an_alias_over_several_indices_and_one_that_joins_later(cluster, es, index_name, model):
    alias = {index_name: {}}
    first = indices.create(es, f"{index_name}-1", indices.records(9), aliases=alias)
    second = indices.create(es, f"{index_name}-2", indices.records(9, seed=1), aliases=alias)
    es_keyphrase.import_model(cluster, index_name, model, in_place=True)
    indices.create(es, f"{index_name}-3", indices.records(3), aliases=alias)
    es.indices.create(index=f"{index_name}-4", aliases=alias)

    assert es_keyphrase.enrich(cluster, index_name)["written"] == 3

    assert indices.theirs(es, f"{index_name}-1") == first
    assert indices.theirs(es, f"{index_name}-2") == second
    assert es_keyphrase.status(cluster, index_name)["enriched"] == 21
    assert es_keyphrase.search(cluster, f"{index_name}-3", "patient reports")["hits"]
    with pytest.raises(SettingsError, match=f"under the name '{index_name}'"):
        es_keyphrase.mine(cluster, f"{index_name}-1", in_place=True)


def test_a_filtered_alias_leaves_other_records_alone(cluster, es, index_name, documents, model):
    alias = f"{index_name}-few"
    es.indices.put_alias(index=index_name, name=alias, filter={"range": {"views": {"lt": 10}}})

    es_keyphrase.import_model(cluster, alias, model, in_place=True)

    touched = {id for id, ours in indices.ours(es, index_name).items() if ours}
    assert touched == {f"r{i}" for i in range(10)}


def test_strict_mapping_objects_and_arrays_of_text(cluster, es, index_name):
    documents = {
        id: {"note": {"parts": [{"body": doc["title"]}, {"body": doc["text"]}]}, "c": doc["labels"]}
        for id, doc in indices.records(30).items()
    }
    properties = {"note.parts.body": {"type": "text"}, "c": {"type": "keyword"}}
    mappings = {"dynamic": "strict", "_meta": {"owner": "app"}, "properties": properties}
    indices.create(es, index_name, documents, mappings=mappings)

    es_keyphrase.mine(
        cluster, index_name, in_place=True, text_fields=["note.parts.body"], label_field="c"
    )

    assert indices.theirs(es, index_name) == documents
    assert len(indices.with_stem(es, index_name, "patient")) == 30
    mapping = es.indices.get_mapping(index=index_name)[index_name]["mappings"]
    assert (mapping["_meta"], mapping["dynamic"]) == ({"owner": "app"}, "strict")


@pytest.mark.module("ingest-common")
def test_ingest_pipelines_do_not_run_again(cluster, es, index_name, model):
    es.ingest.put_pipeline(id=index_name, processors=[{"append": {"field": "runs", "value": "x"}}])
    try:
        settings = {"default_pipeline": index_name, "final_pipeline": index_name}
        indices.create(es, index_name, indices.records(6), settings=settings)
        before = indices.stored(es, index_name)

        es_keyphrase.import_model(cluster, index_name, model, in_place=True)
        assert indices.theirs(es, index_name) == before
        es_keyphrase.remove(cluster, index_name)

        assert indices.stored(es, index_name) == before
        assert before["r0"]["runs"] == ["x", "x"]
    finally:
        es.indices.delete(index=index_name)
        es.ingest.delete_pipeline(id=index_name)


def test_the_applications_queries_find_what_they_found(cluster, es, index_name, documents, model):
    queries = [
        {"query_string": {"query": "fractur"}},
        {"query_string": {"query": "asthma AND cough"}},
        {"query_string": {"query": "4096"}},
        {"simple_query_string": {"query": "troponin | densiti"}},
        {"multi_match": {"query": "plaster"}},
        {"match_phrase": {"text": "chest pain"}},
    ]

    def found():
        replies = [es.search(index=f"{index_name}*", query=query, size=99) for query in queries]
        return [{hit["_id"] for hit in reply["hits"]["hits"]} for reply in replies]

    before = found()
    es_keyphrase.import_model(cluster, index_name, model, in_place=True)

    assert found() == before
    assert es.count(index=f"{index_name}*")["count"] == len(documents)


@pytest.mark.module("data-streams")
def test_a_data_stream_is_refused_in_place_and_can_be_copied(cluster, es, index_name, model):
    patterns = [index_name, f"{index_name}-stream"]
    es.indices.put_index_template(name=index_name, index_patterns=patterns, data_stream={})
    try:
        for source in indices.records(3).values():
            es.index(index=index_name, document={**source, "@timestamp": "2024-01-01"})
        with pytest.raises(ClusterError, match=r"data stream.*into="):
            es_keyphrase.import_model(cluster, index_name, model, in_place=True)

        with pytest.raises(ClusterError, match=r"data streams only.*another name"):
            es_keyphrase.import_model(cluster, f"{index_name}-stream", model)

        report = es_keyphrase.import_model(cluster, index_name, model, into=f"{index_name}-copy")

        assert report["records"] == 3
    finally:
        es.indices.delete_data_stream(name=index_name)
        es.indices.delete_index_template(name=index_name)


def test_a_job_stops_when_its_index_is_deleted(proxy, through, es, index_name, documents, model):
    proxy.on("_bulk", faults.first(lambda: es.indices.delete(index=index_name)))

    with pytest.raises(ClusterError, match="was deleted while"):
        es_keyphrase.import_model(through, index_name, model, in_place=True)


def test_a_name_with_an_underscore_keeps_all_our_fields_out_of_their_queries(
    cluster, es, index_name, documents, model
):
    es.index(index=index_name, id="new", document={"text": "A hip fracture."}, refresh=True)
    kinds = ("query_string", "simple_query_string", "multi_match")
    queries = [{kind: {"query": words}} for kind in kinds for words in ("bone", "hip fracture")]

    def found():
        replies = [es.search(index=index_name, query=query, size=99) for query in queries]
        return [{hit["_id"] for hit in reply["hits"]["hits"]} for reply in replies]

    before = found()
    assert "object_name=_keyphrase" in str(es_keyphrase.check(cluster, index_name)["findings"])
    es_keyphrase.import_model(cluster, index_name, model, in_place=True, object_name="_keyphrase")
    es_keyphrase.enrich(cluster, index_name, predict=True)

    assert found() == before
    assert es.count(index=index_name, query={"term": {"_keyphrase.predicted": "bone"}})["count"]
    assert es_keyphrase.search(cluster, index_name, "hip fracture")["hits"]

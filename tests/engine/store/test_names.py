"""Other names for mined records, and the name of the model index."""

import pytest
from harness import faults, indices

import es_keyphrase
from es_keyphrase import ClusterError, ModelError, SettingsError
from es_keyphrase.engine.store import blobs
from es_keyphrase.engine.store.state import model_index

pytestmark = pytest.mark.usefixtures("quick")

SECRET = {"text": "A case of leprosy in Zebedee Quillfeather.", "labels": ["leprosy"], "views": 99}
OURS = {"range": {"views": {"lt": 99}}}
LEARNED = {
    "phrases": lambda cluster, name: es_keyphrase.phrases(cluster, name),
    "suggest": lambda cluster, name: es_keyphrase.suggest(cluster, name, "lep"),
    "classify": lambda cluster, name: es_keyphrase.classify(cluster, name, "A case of asthma"),
    "many": lambda cluster, name: list(es_keyphrase.classify_many(cluster, name, [{"text": "A"}])),
    "curate": es_keyphrase.curate,
    "export": lambda cluster, name: es_keyphrase.export_model(cluster, name).classes,
    "status": es_keyphrase.status,
    "predict": lambda cluster, name: es_keyphrase.enrich_documents(cluster, name, [], predict=True),
}
FORBIDDEN = faults.answer(403, "security_exception")


def assert_hides_what_was_learned(cluster, name, remedy):
    for job in LEARNED.values():
        with pytest.raises(ModelError, match=remedy):
            job(cluster, name)
    shown = [
        es_keyphrase.about(cluster, name),
        es_keyphrase.search(cluster, name, any_of=["asthma", "case"], facets=True),
        es_keyphrase.similar(cluster, name, "A case of mild asthma", evidence=True),
        es_keyphrase.search(cluster, name, facets=True),
    ]
    assert shown[1]["hits"]
    assert shown[2]
    assert "lepro" not in str(shown).lower()
    for label in ("leprosy", "unheard-of"):
        with pytest.raises(SettingsError, match=f"^There is no label '{label}'. Write it exactly"):
            es_keyphrase.search(cluster, name, "case", labels=label)
    known = shown[1]["hits"][0]["labels"]
    assert es_keyphrase.search(cluster, name, labels=known)["hits"]
    typed = SECRET["text"].swapcase()
    found = es_keyphrase.keywords(cluster, name, typed)["keywords"]
    assert found and all(row["text"] in typed for row in found)


@pytest.fixture
def tenants(cluster, es, index_name):
    """A mined alias over the indices of two tenants."""
    indices.create(es, f"{index_name}-a", indices.records(30), aliases={index_name: {}})
    indices.create(es, f"{index_name}-b", dict.fromkeys("xyz", SECRET), aliases={index_name: {}})
    es_keyphrase.mine(cluster, index_name, in_place=True)
    return index_name


def test_a_narrower_name_shows_nothing_of_the_records_that_it_hides(cluster, es, tenants):
    both = f"{tenants}-a,{tenants}-b"
    es.indices.put_alias(index=both, name=f"{tenants}-ours", filter=OURS)
    es.indices.put_alias(index=both, name=f"{tenants}-all")

    for name in (f"{tenants}-ours", f"{tenants}-a"):
        assert_hides_what_was_learned(cluster, name, "`into=NEW`")
    assert "leprosy" in LEARNED["export"](cluster, f"{tenants}-all")

    es_keyphrase.mine(cluster, f"{tenants}-ours", into=f"{tenants}-copy")
    assert "lepro" not in str([job(cluster, f"{tenants}-ours") for job in LEARNED.values()]).lower()


def test_a_filter_that_came_after_mining_needs_a_new_model(cluster, es, tenants):
    es.indices.put_alias(index=f"{tenants}-a,{tenants}-b", name=tenants, filter=OURS)
    assert_hides_what_was_learned(cluster, tenants, f"es-keyphrase mine {tenants}")

    es_keyphrase.mine(cluster, tenants)
    assert "lepro" not in str([job(cluster, tenants) for job in LEARNED.values()]).lower()

    es_keyphrase.rollback(cluster, tenants)
    assert_hides_what_was_learned(cluster, tenants, f"es-keyphrase mine {tenants}")


def test_a_refused_search_for_copies_is_not_taken_for_none(
    proxy, through, cluster, index_name, documents, model
):
    es_keyphrase.import_model(cluster, index_name, model, into=f"{index_name}-copy")
    proxy.on(r"%2A\.keyphrase-model.*/_search", FORBIDDEN, times=indices.ALWAYS)

    for job in (es_keyphrase.status, es_keyphrase.enrich, es_keyphrase.remove):
        with pytest.raises(ModelError, match="may not search"):
            job(through, index_name)
    with pytest.raises(ModelError, match="may not search"):
        es_keyphrase.indices(through)
    assert es_keyphrase.status(through, f"{index_name}-copy")["coverage"] == 1


def test_a_role_for_the_model_index_alone_can_mine(proxy, through, index_name, documents, model):
    proxy.on(r"keyphrase-model/", FORBIDDEN, times=indices.ALWAYS)

    assert es_keyphrase.import_model(through, index_name, model, in_place=True)["written"] == 30


@pytest.fixture
def template(es, index_name):
    def put(pattern, **body):
        es.indices.put_index_template(name=index_name, index_patterns=[pattern], template=body)

    yield put
    es.indices.delete_index_template(name=index_name)


def test_a_template_for_the_users_indices_does_not_shape_ours(
    cluster, es, index_name, documents, model, template
):
    mappings = {"properties": {"source": {"properties": {"host": {"type": "keyword"}}}}}
    template(f"{index_name}*", mappings=mappings, aliases={f"{index_name}-all": {}})

    es_keyphrase.import_model(cluster, index_name, model, in_place=True)

    assert not es.indices.exists_alias(name=f"{index_name}-all")


def test_what_a_wider_template_gave_is_undone_by_whichever_run_may(
    proxy, through, cluster, es, index_name, documents, model, template, server_is_opensearch
):
    theirs = f"{index_name}-all"
    # Elasticsearch lets no request overrule these two; the next test covers that.
    overruled = {"_routing": {"required": True}, "_source": {"includes": ["text"]}}
    mappings = overruled if server_is_opensearch else {}
    template(f"*{index_name}*", mappings=mappings, aliases={theirs: {}})
    proxy.on("/_aliases", FORBIDDEN, times=indices.ALWAYS)

    for _ in range(2):
        with pytest.raises(ClusterError, match="has an alias or a lifecycle policy"):
            es_keyphrase.import_model(through, index_name, model, in_place=True)
    es_keyphrase.import_model(cluster, index_name, model, in_place=True)
    assert not es.indices.exists_alias(name=theirs)

    es.indices.put_alias(index=model_index(index_name), name=theirs)
    es_keyphrase.enrich(cluster, index_name)
    assert not es.indices.exists_alias(name=theirs)


@pytest.mark.parametrize(
    ("mappings", "refused_by"),
    [
        ({"properties": {"source": {"properties": {"host": {"type": "keyword"}}}}}, "OpenSearch"),
        ({"_routing": {"required": True}}, "Elasticsearch"),
        ({"_source": {"includes": ["text"]}}, "Elasticsearch"),
        ({"_source": {"excludes": ["curation"]}}, "Elasticsearch"),
    ],
)
def test_a_template_that_cannot_be_overruled_is_refused_with_a_way_that_works(
    cluster,
    es,
    index_name,
    documents,
    model,
    template,
    server_is_opensearch,
    mappings,
    refused_by,
    request,
):
    template(f"*{index_name}*", mappings=mappings)

    if refused_by == ("OpenSearch" if server_is_opensearch else "Elasticsearch"):
        with pytest.raises(ClusterError, match="empty template of higher priority"):
            es_keyphrase.import_model(cluster, index_name, model, in_place=True)

        ours = f"{index_name}-models"
        patterns = [model_index(index_name)]
        es.indices.put_index_template(name=ours, index_patterns=patterns, priority=9)
        request.addfinalizer(lambda: es.indices.delete_index_template(name=ours))

    assert es_keyphrase.import_model(cluster, index_name, model, in_place=True)["written"]
    es_keyphrase.curate(cluster, index_name, block="chest pain")
    assert "chest pain" in [row["text"] for row in es_keyphrase.curate(cluster, index_name)]


def test_a_lifecycle_policy_is_taken_off_the_model_index(proxy, through, mined):
    def with_policy(request):
        status, reply = request.forward()
        reply[model_index(mined)]["settings"]["index.lifecycle.name"] = "delete-after-a-week"
        return status, reply

    proxy.on(r"^GET /%40[^/]*\?flat_settings", with_policy)
    removal = proxy.on("/_ilm/remove", lambda request: (200, {}))

    es_keyphrase.enrich(through, mined)

    assert removal.fired == 1


def test_a_long_curation_and_other_documents_are_never_cleared_away(
    node_url, cluster, es, mined, monkeypatch
):
    monkeypatch.setattr(blobs, "CHUNK_BYTES", 20_000)
    monkeypatch.setattr(blobs, "_ORPHAN_SECONDS", -9)
    blocked = [f"unwanted phrase{number}" for number in range(1_000)]
    es_keyphrase.curate(cluster, mined, block=blocked)
    es.index(index=model_index(mined), id="note", document={"stored": 0}, refresh=True)

    es_keyphrase.enrich(cluster, mined, vocabulary=["asthma"])

    stored = indices.stored(es, model_index(mined))
    assert len(str(stored["state"])) < 2_000
    assert "note" in stored
    rows = es_keyphrase.curate(es_keyphrase.connect(node_url), mined)
    assert [row["text"] for row in rows] == blocked

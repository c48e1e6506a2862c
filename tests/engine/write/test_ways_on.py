"""The ways on that we name for an index that lacks our mapping, or has no room for it, work."""

import pytest
from harness import indices
from harness.following import following

import es_keyphrase
from es_keyphrase import ClusterError


def carry(es, source, name, **body):
    """Write an index's records to a new one as they are stored, which is what a reindex does."""
    indices.create(es, name, indices.stored(es, source), **body)
    return name


def said(report, status):
    return " ".join(it["message"] for it in report["findings"] if it["status"] == status)


def facet(es, name, field):
    reply = es.search(index=name, size=0, aggs={"top": {"terms": {"field": field}}})
    return [bucket["key"] for bucket in reply["aggregations"]["top"]["buckets"]]


def test_check_names_the_way_on_after_a_reindex_and_it_works(cluster, es, mined, documents):
    new = carry(es, mined, f"{mined}-new")

    report = es_keyphrase.check(cluster, new)

    assert report["ok"]
    assert f"Run `mine` on {new!r} with `in_place=True`" in said(report, "note")
    assert "keyphrase.keywords.ours" in said(report, "note")
    cluster.call("PUT", report["mapping_path"], report["mapping"])
    es_keyphrase.mine(cluster, new, in_place=True)
    assert es_keyphrase.search(cluster, new, "patient reports")["total"] == 30
    assert facet(es, new, "keyphrase.keywords.ours")
    assert indices.theirs(es, new) == documents
    assert "guessed" not in said(es_keyphrase.check(cluster, new), "note")


def test_check_names_the_way_on_after_a_rollover_and_it_works(cluster, es, index_name, model):
    first, second = f"{index_name}-000001", f"{index_name}-000002"
    indices.create(es, first, indices.records(30), aliases={index_name: {"is_write_index": True}})
    es_keyphrase.import_model(cluster, index_name, model, in_place=True)
    es.indices.rollover(alias=index_name)
    es.index(index=index_name, id="r0", document=indices.stored(es, first)["r0"], refresh=True)

    report = es_keyphrase.check(cluster, index_name)

    assert report["ok"]
    assert f"reached {second!r}" in said(report, "note")
    es_keyphrase.mine(cluster, index_name, in_place=True)
    assert es_keyphrase.search(cluster, index_name, "patient reports")["total"] == 31


def test_values_that_were_carried_in_unmapped_become_searchable(cluster, es, mined, model):
    new = carry(es, mined, f"{mined}-new", mappings={"dynamic": False})
    assert es_keyphrase.check(cluster, new)["ok"]

    es_keyphrase.import_model(cluster, new, model, in_place=True)

    assert es_keyphrase.search(cluster, new, "patient reports")["total"] == 30
    assert es_keyphrase.enrich(cluster, new)["written"] == 0


@pytest.mark.module("lang-painless")
def test_remove_clears_values_that_no_mapping_shows(cluster, es, mined, documents):
    new = carry(es, mined, f"{mined}-new", mappings={"dynamic": False})

    assert es_keyphrase.remove(cluster, new)["written"] == 30

    assert indices.stored(es, new) == documents


def test_an_index_at_its_limit_on_fields_is_refused_with_ways_that_work(
    proxy, through, es, index_name, model
):
    limit = "index.mapping.total_fields.limit"
    indices.create(es, index_name, indices.records(9), settings={limit: 10})

    with pytest.raises(ClusterError, match=rf"would have 38\. Raise its {limit}"):
        es_keyphrase.import_model(through, index_name, model, in_place=True)
    assert proxy.writes() == []

    assert es_keyphrase.import_model(through, index_name, model, into=f"{index_name}-copy")["model"]
    es.indices.put_settings(index=index_name, settings={limit: 38})
    assert es_keyphrase.import_model(through, index_name, model, in_place=True)["written"] == 9


def test_follow_indexes_values_that_were_carried_in_unmapped(cluster, es, index_name, model):
    first = f"{index_name}-1"
    indices.create(es, first, indices.records(3), aliases={index_name: {}})
    es_keyphrase.import_model(cluster, index_name, model, in_place=True)
    carry(es, first, f"{index_name}-2", mappings={"dynamic": False}, aliases={index_name: {}})

    with following(cluster, index_name):
        indices.eventually(lambda: len(indices.with_stem(es, f"{index_name}-2", "patient")) == 3)

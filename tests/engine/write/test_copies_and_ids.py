import json

import pytest
from elasticsearch import helpers
from harness import indices

import es_keyphrase
from es_keyphrase import ClusterError, InputError
from es_keyphrase.core.errors import RejectedError
from es_keyphrase.engine.client import verbatim

OWN = {"text": "The owner's own note."}
NUMBERS = '"big":123456789012345678901234567890,"sums":[12345678901234567.89,1.10,1e3]'
UNINDEXED = {name: {"type": "object", "enabled": False} for name in ("big", "sums")}


def raw(cluster, index, id):
    return verbatim.write(cluster.keeping_digits().call("GET", f"/{index}/_source/{id}")).decode()


def test_an_index_that_took_the_copys_name_is_refused(cluster, es, index_name, documents, model):
    copy = f"{index_name}-copy"
    es_keyphrase.import_model(cluster, index_name, model, into=copy)
    es.indices.delete(index=copy)
    es.index(index=copy, id="r1", document=OWN, refresh=True)
    with pytest.raises(ClusterError, match="not our copies"):
        es_keyphrase.enrich(cluster, index_name)
    assert es.get(index=copy, id="r1")["_source"] == OWN


def test_a_foreign_document_in_the_copy_stays(cluster, es, index_name, documents, model):
    copy = f"{index_name}-copy"
    es_keyphrase.import_model(cluster, index_name, model, into=copy)
    for id in ("r1", "own"):
        es.index(index=copy, id=id, document=OWN, refresh=True)
    with pytest.raises(RejectedError, match=r"'r1'.*not our copy"):
        es_keyphrase.enrich(cluster, index_name)
    assert [es.get(index=copy, id=id)["_source"] for id in ("r1", "own")] == [OWN, OWN]


def test_a_copy_keeps_every_digit(cluster, es, index_name, model):
    copy = f"{index_name}-copy"
    es.indices.create(index=index_name, mappings={"properties": UNINDEXED})
    es.index(index=index_name, id="n", body=f'{{"text":"Asthma.",{NUMBERS}}}', refresh=True)
    es_keyphrase.import_model(cluster, index_name, model, into=copy)
    assert NUMBERS in raw(cluster, copy, "n")
    assert es_keyphrase.enrich(cluster, copy)["written"] == 0

    edited = NUMBERS.replace("567.89", "567.88")
    es.index(index=index_name, id="n", body=f'{{"text":"Asthma.",{edited}}}', refresh=True)
    es_keyphrase.enrich(cluster, copy)
    assert edited in raw(cluster, copy, "n")


def test_index_replaces_a_record_where_it_lives(cluster, es, index_name, model):
    old, new = f"{index_name}-1", f"{index_name}-2"
    es.indices.create(index=old, settings={"number_of_shards": 3}, aliases={index_name: {}})
    es.indices.create(index=new, aliases={index_name: {"is_write_index": True}})
    for name, id, routing in ((old, "a", "x"), (old, "twin", "y"), (new, "twin", None)):
        es.index(index=name, id=id, routing=routing, document=OWN, refresh=True)
    es_keyphrase.import_model(cluster, index_name, model, in_place=True)

    records = [{"id": id, "text": "Mild asthma."} for id in ("a", "twin", "b")]
    with pytest.raises(RejectedError, match=r"'twin'.*Several stored records"):
        es_keyphrase.index(cluster, index_name, records)

    hits = es.search(index=index_name)["hits"]["hits"]
    assert {(h["_index"], h["_id"], h.get("_routing"), h["_source"]["text"]) for h in hits} == {
        (old, "a", "x", "Mild asthma."),
        (old, "twin", "y", OWN["text"]),
        (new, "twin", None, OWN["text"]),
        (new, "b", None, "Mild asthma."),
    }


def test_index_sees_a_change_in_the_last_digit(cluster, es, mined, tmp_path):
    es.indices.put_mapping(index=mined, properties=UNINDEXED)
    file = tmp_path / "one.jsonl"
    edited = NUMBERS.replace("567.89", "567.88")
    for numbers, written in ((NUMBERS, 1), (NUMBERS, 0), (edited, 1)):
        file.write_text(f'{{"id":"n","text":"Asthma.",{numbers}}}')
        assert es_keyphrase.index(cluster, mined, file)["written"] == written
        assert numbers in raw(cluster, mined, "n")


def test_facets_count_a_group_once(cluster, es, index_name):
    records = [{"id": id, "patient": id, **doc} for id, doc in indices.records(60).items()]
    letter = {"text": "Zebulon Quarrington. Zebulon Quarrington has asthma.", "patient": "z"}
    records += [{"id": f"z{i}", **letter} for i in range(6)]
    es_keyphrase.index(cluster, index_name, records, group_field="patient")

    def values():
        found = es_keyphrase.search(cluster, index_name, "asthma", facets=True, facet_size=100)
        return str(found["facets"]["keywords"] + found["facets"]["phrases"]).lower()

    assert "asthma" in values()
    assert "quarrington" not in values()
    for i in range(6):
        es.update(index=index_name, id=f"z{i}", doc={"patient": f"z{i}"})
    assert es_keyphrase.enrich(cluster, index_name)["written"] == 6
    assert "quarrington" in values()


def test_queries_over_all_fields_do_not_match_ids(cluster, es, mined):
    for kind in ("query_string", "multi_match"):
        assert es.count(index=mined, query={kind: {"query": "r7"}})["count"] == 0
    near = [hit["id"] for hit in es_keyphrase.similar(cluster, mined, id="r7")]
    assert near
    assert "r7" not in near
    assert all(id.startswith("r") for id in near)


def test_show_query_prints_any_value(cli, mined):
    query = {"term": {"n": 10**30}}
    options = "--show-query", "--filter", json.dumps(query), "--with-label", "\udcff"
    filters = json.loads(cli("search", mined, "pain", *options).stdout)["query"]["bool"]["filter"]
    assert filters == [query, {"terms": {"keyphrase.labels": ["\udcff"]}}]


def test_enrich_actions_takes_what_the_bulk_helper_does(cluster, es, mined):
    es.indices.put_mapping(index=mined, properties=UNINDEXED)
    es.indices.put_alias(index=mined, name=f"{mined}-alias")
    elsewhere = {"_index": f"{mined}-log", "_source": OWN}
    given = [f'{{"text":"Asthma.",{NUMBERS}}}', {"_index": f"{mined}-alias", **OWN}, elsewhere]
    text, aliased, other = es_keyphrase.enrich_actions(cluster, mined, given)
    assert other == elsewhere
    assert "keyphrase" in aliased
    helpers.bulk(es, [text], index=mined)
    assert f'{NUMBERS},"keyphrase":' in raw(cluster, mined, text["_id"])


@pytest.mark.parametrize("action", [{"_source": None}, "[1]", "{", 7])
def test_enrich_actions_names_a_bad_action(cluster, mined, action):
    with pytest.raises(InputError, match="JSON"):
        list(es_keyphrase.enrich_actions(cluster, mined, [action]))


def test_a_copy_can_be_reindexed_whatever_its_ids_look_like(cluster, es, index_name, model):
    indices.create(es, index_name, dict.fromkeys(["2024-01-01", "letter"], OWN))
    es_keyphrase.import_model(cluster, index_name, model, into=f"{index_name}-copy")

    for id, source in sorted(indices.stored(es, f"{index_name}-copy").items()):
        es.index(index=f"{index_name}-plain", id=id, document=source)

    assert len(indices.stored(es, f"{index_name}-plain")) == 2


def test_an_origin_in_format_1_still_names_its_record(cluster, es, index_name, documents, model):
    copy = f"{index_name}-copy"
    es_keyphrase.import_model(cluster, index_name, model, into=copy)
    for id, source in indices.stored(es, copy).items():
        parts = json.loads(source["keyphrase"]["origin"]["record"])
        origin = dict(zip(("index", "id", "routing", "hash"), parts, strict=True))
        source["keyphrase"]["origin"] = origin
        es.index(index=copy, id=id, document=source)
    es.indices.refresh(index=copy)
    es.delete(index=index_name, id="r0")

    report = es_keyphrase.enrich(cluster, copy)

    assert (report["written"], report["deleted"]) == (0, 1)

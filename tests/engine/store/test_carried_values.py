"""Our values in an index that lacks our mapping: after a reindex, a restore or a rollover."""

import pytest
from elasticsearch import helpers
from harness import faults, indices

import es_keyphrase
from es_keyphrase import ClusterError, ModelError, SettingsError

pytestmark = pytest.mark.usefixtures("quick")

AS_KEYWORDS = {"strings": {"match_mapping_type": "string", "mapping": {"type": "keyword"}}}


def answers(cluster, name):
    result = es_keyphrase.search(cluster, name, "mild asthma", size=99, facets=True)
    similar = es_keyphrase.similar(cluster, name, "Mild asthma and a night cough", size=99)
    vote = es_keyphrase.classify(cluster, name, "A hip fracture", method="neighbours")
    status = es_keyphrase.status(cluster, name)
    assert (status["coverage"], status["stale"]) == (1, 0)
    return (
        {hit["id"] for hit in result["hits"]},
        result["facets"],
        {hit["id"]: round(hit["score"], 4) for hit in similar},
        vote["labels"][0]["label"],
    )


@pytest.mark.module("reindex")
def test_a_plain_reindex_copies_every_record_and_mine_adopts_the_new_index(cluster, es, index_name):
    new, documents = f"{index_name}-new", indices.records(500)
    for number, source in enumerate(documents.values()):
        source["text"] += " " + " ".join(f"word{(number * 7 + i) % 1_500}" for i in range(9))
    indices.create(es, index_name, documents)
    es_keyphrase.mine(cluster, index_name, in_place=True)

    reply = es.reindex(source={"index": index_name}, dest={"index": new}, refresh=True)

    assert (reply["created"], reply["failures"]) == (500, [])
    assert es_keyphrase.check(cluster, new)["ok"]
    es_keyphrase.mine(cluster, new, in_place=True)
    assert indices.theirs(es, new) == documents
    totals = [es_keyphrase.search(cluster, n, "mild asthma")["total"] for n in (new, index_name)]
    assert totals[0] == totals[1] > 0


@pytest.mark.parametrize(
    "mappings",
    [{}, {"dynamic": False}, {"dynamic_templates": [AS_KEYWORDS]}, {"numeric_detection": True}],
)
def test_an_index_that_got_our_values_first_answers_alike(cluster, es, mined, model, mappings):
    new = f"{mined}-new"
    indices.create(es, new, indices.stored(es, mined), mappings=mappings)

    es_keyphrase.import_model(cluster, new, model, in_place=True)

    assert answers(cluster, new) == answers(cluster, mined)
    assert es_keyphrase.enrich(cluster, new)["written"] == 0


def test_an_adopted_index_keeps_sentences_and_negation_apart(cluster, es, mined, model):
    texts = {"yes": "Chest pain.", "no": "Seen today. No chest pain.", "apart": "Chest. Pain."}
    given = [{"_id": id, "text": text} for id, text in texts.items()]
    rows = es_keyphrase.enrich_documents(cluster, mined, given)
    indices.create(es, f"{mined}-new", {row["id"]: row["document"] for row in rows})

    es_keyphrase.import_model(cluster, f"{mined}-new", model, in_place=True)

    for mentions, id in (("affirmed", "yes"), ("negated", "no")):
        result = es_keyphrase.search(
            cluster, f"{mined}-new", "chest pain", window=500, mentions=mentions
        )
        assert [hit["id"] for hit in result["hits"]] == [id]


def test_values_under_a_guessed_mapping_can_be_copied_and_removed(
    cluster, es, mined, model, documents
):
    new = f"{mined}-new"
    indices.create(es, new, indices.stored(es, mined))

    es_keyphrase.import_model(cluster, new, model, into=f"{new}-copy")
    assert answers(cluster, f"{new}-copy") == answers(cluster, mined)
    es_keyphrase.remove(cluster, f"{new}-copy")

    es_keyphrase.remove(cluster, new)
    assert indices.theirs(es, new) == documents
    assert not any(indices.ours(es, new).values())


def test_no_value_of_ours_is_taken_for_a_date_or_a_number(cluster, es, index_name):
    days = ["2024-01-15", "undated"]
    documents = {
        id: {"text": "Seen on 2024-01-15 at bed 47. Mild asthma.", "labels": [days[number % 2]]}
        for number, id in enumerate(["2024-01-15", "7", "1e5", "a", "b", "c", "d", "e"])
    }
    documents["unlabelled"] = {"text": "Mild asthma."}
    theirs = {"properties": {"text": {"type": "text"}, "labels": {"type": "keyword"}}}
    indices.create(es, index_name, documents, mappings=theirs)
    copy, new = f"{index_name}-copy", f"{index_name}-new"
    es_keyphrase.mine(cluster, index_name, into=copy)
    es_keyphrase.enrich(cluster, copy, predict=True, vocabulary=["2024-01-15", "47", "asthma"])

    indices.create(es, new, indices.stored(es, copy), mappings=theirs | {"numeric_detection": True})

    fields = cluster.call("GET", f"/{new}/_field_caps?fields=keyphrase.*")["fields"]
    numbers = {
        name for name, kinds in fields.items() if kinds.keys() - {"text", "keyword", "object"}
    }
    assert all(name.endswith(("norm", "scores", "floor")) for name in numbers)
    result = es_keyphrase.search(cluster, copy, "asthma", labels=days[0], facets=True)
    assert [hit["labels"] for hit in result["hits"]] == [days[:1]] * 4
    assert [(row["value"], row["count"]) for row in result["facets"]["labels"]] == [(days[0], 4)]


@pytest.fixture
def alias(cluster, es, index_name, model):
    """A mined alias that can roll over, with no template."""
    aliases = {index_name: {"is_write_index": True}}
    indices.create(es, f"{index_name}-000001", indices.records(30), aliases=aliases)
    es_keyphrase.import_model(cluster, index_name, model, in_place=True)
    return index_name


def actions(cluster, alias, start):
    records = indices.records(15, start=start).items()
    plain = [{"_index": alias, "_id": id, "_source": source} for id, source in records]
    return list(es_keyphrase.enrich_actions(cluster, alias, plain))


def test_enrich_actions_maps_the_index_that_a_rollover_added(cluster, es, alias):
    es.indices.rollover(alias=alias)
    assert es_keyphrase.search(cluster, alias, "patient reports")["total"] == 30

    helpers.bulk(es, actions(cluster, alias, 30), refresh=True)

    assert es_keyphrase.search(cluster, alias, "patient reports")["total"] == 45
    assert es_keyphrase.enrich(cluster, alias)["written"] == 0


def test_a_writer_that_may_not_map_stores_its_records_plain(
    proxy, through, cluster, es, alias, caplog
):
    es.indices.rollover(alias=alias)
    proxy.on("^PUT .*/_mapping", faults.answer(403, "security_exception"), times=indices.ALWAYS)

    helpers.bulk(es, actions(through, alias, 30), refresh=True)

    assert "without our fields" in caplog.text
    with pytest.raises(ModelError, match=f"{alias}-000002.*es-keyphrase enrich"):
        es_keyphrase.search(cluster, alias, "patient reports")
    assert es_keyphrase.status(cluster, alias)["stale"] == 15
    assert es_keyphrase.enrich(cluster, alias)["written"] == 15
    assert es_keyphrase.search(cluster, alias, "patient reports")["total"] == 45


def test_rollovers_that_overtake_enriched_actions_are_adopted(cluster, es, alias):
    def overtaken(start):
        enriched = actions(cluster, alias, start)
        es.indices.rollover(alias=alias)
        helpers.bulk(es, enriched, refresh=True)
        with pytest.raises(ModelError, match="lacks our mapping"):
            es_keyphrase.search(cluster, alias, "patient reports")

    es_keyphrase.curate(cluster, alias, block="peak flow")
    overtaken(30)
    with pytest.raises(ClusterError, match=f"es-keyphrase mine {alias}"):
        es_keyphrase.enrich(cluster, alias)
    es_keyphrase.mine(cluster, alias)
    assert es_keyphrase.search(cluster, alias, "patient reports")["total"] == 45

    overtaken(45)
    assert es_keyphrase.enrich(cluster, alias)["written"] == 15

    assert es_keyphrase.search(cluster, alias, "patient reports")["total"] == 60
    assert answers(cluster, alias)[3] == "bone"
    assert [row["text"] for row in es_keyphrase.curate(cluster, alias)] == ["peak flow"]
    es_keyphrase.rollback(cluster, alias)
    assert answers(cluster, alias)[3] == "bone"


def move(es, alias, to):
    removal = {"remove": {"index": f"{alias}-000001", "alias": alias}}
    es.indices.update_aliases(actions=[removal, {"add": {"index": to, "alias": alias}}])


@pytest.mark.parametrize("with_values", [False, True])
def test_an_alias_moved_to_a_rebuilt_index_fails_every_read(cluster, es, alias, model, with_values):
    before = answers(cluster, alias)
    indices.create(
        es, f"{alias}-new", (indices.stored if with_values else indices.theirs)(es, alias)
    )
    move(es, alias, f"{alias}-new")

    for job in (
        *(es_keyphrase.search, es_keyphrase.phrase_query, es_keyphrase.suggest),
        *(es_keyphrase.similar, es_keyphrase.similar_query, es_keyphrase.classify),
    ):
        with pytest.raises(SettingsError, match="not the index that was mined"):
            job(cluster, alias, "asthma")
    for job in (es_keyphrase.status, es_keyphrase.enrich, es_keyphrase.phrases):
        with pytest.raises(SettingsError, match="not the index that was mined"):
            job(cluster, alias)

    rescued = es_keyphrase.export_model(cluster, alias)
    es_keyphrase.import_model(cluster, alias, rescued, in_place=True)
    assert answers(cluster, alias) == before


def test_an_empty_answer_means_that_nothing_matched(cluster, es, alias, caplog):
    assert es_keyphrase.search(cluster, alias, "zebra")["total"] == 0
    assert es_keyphrase.similar(cluster, alias, "zebra") == []
    assert "Nothing was found" not in caplog.text
    mappings = es_keyphrase.check(cluster, alias)["mapping"]
    zebra = {"z": {"text": "A zebra."}}
    indices.create(es, f"{alias}-new", zebra, mappings=mappings, aliases={alias: {}})

    for job in (es_keyphrase.search, es_keyphrase.similar):
        with pytest.raises(ModelError, match=f"no record of '{alias}-new' has our fields"):
            job(cluster, alias, "zebra")

    es_keyphrase.enrich(cluster, alias)
    indices.put(es, f"{alias}-new", {"y": {"text": "A yak."}})
    assert es_keyphrase.search(cluster, alias, "yak")["total"] == 0
    assert "some records" in caplog.text

import json

import pytest
from harness import faults, indices

import es_keyphrase
from es_keyphrase import ClusterError, InputError, RejectedError, SettingsError


def rows(number, **options):
    return [{"id": id, **doc} for id, doc in indices.records(number, **options).items()]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_index_mines_stores_and_is_searchable_on_return(cli, es, index_name):
    records = rows(30)

    (report,) = cli("index", index_name, "-", "--json", stdin=lines(records)).rows

    assert (report["records"], report["written"], report["rejected"]) == (30, 30, [])
    assert indices.with_stem(es, index_name, "asthma") == {
        record["id"] for record in records if "asthma" in record["text"]
    }
    assert indices.theirs(es, index_name) == {record["id"]: record for record in records}
    (status,) = cli("status", index_name, "--json").rows
    assert (status["model"], status["coverage"], status["stale"]) == (report["model"], 1.0, 0)
    assert report["model"] in cli("status", index_name).stdout


@pytest.mark.parametrize("with_ids", [True, False])
def test_index_twice_neither_doubles_nor_rewrites(cluster, es, index_name, with_ids):
    records = rows(30) if with_ids else list(indices.records(30).values())
    first = es_keyphrase.index(cluster, index_name, records)
    before = indices.writes_so_far(es, index_name)

    second = es_keyphrase.index(cluster, index_name, records)

    assert (second["records"], second["written"], second["model"]) == (30, 0, first["model"])
    assert indices.writes_so_far(es, index_name) == before


def test_an_export_with_its_own_id_field_is_stored_under_it(cluster, es, index_name):
    documents = indices.records(6)
    records = [{"_id": id, **document, "id": f"old-{id}"} for id, document in documents.items()]
    with pytest.raises(InputError, match="--id-field _id"):
        es_keyphrase.index(cluster, index_name, records)

    es_keyphrase.index(cluster, index_name, records, id_field="_id")

    assert indices.theirs(es, index_name) == {
        i: {**d, "id": f"old-{i}"} for i, d in documents.items()
    }


def test_a_changed_record_replaces_the_stored_one(cluster, es, mined):
    report = es_keyphrase.index(cluster, mined, [{"id": "r0", "text": "Fractured wrist."}])

    assert (report["records"], report["written"]) == (30, 1)
    assert indices.with_stem(es, mined, "wrist") == {"r0"}
    assert es_keyphrase.enrich(cluster, mined)["written"] == 0


@pytest.mark.parametrize(
    ("last", "said"),
    [
        ('{"id": "3", "text":', "line 2001"),
        ('{"id": "r100", "text": "Again."}', "duplicate id 'r100'"),
        (json.dumps({"id": "x" * 513, "text": "Long."}), "512 bytes"),
        ('{"id": "k", "text": "Own.", "keyphrase": "mine"}', "--object-name"),
    ],
)
def test_a_bad_last_line_stores_nothing(proxy, through, mined, tmp_path, last, said):
    file = tmp_path / "more.jsonl"
    file.write_text(lines(rows(2_000, start=100)) + last)

    for name in (mined, f"{mined}-new"):
        with pytest.raises(InputError, match=said):
            es_keyphrase.index(through, name, file)

    assert proxy.writes() == []


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["index", "{new}", "{file}", "--text-field", "body"], "body"),
        (["index", "{new}", "{file}", "--support", "2,2,2,2"], "support"),
        (["mine", "{new}", "--in-place"], "There is no index"),
        (["mine", "{old}", "--in-place", "--text-field", "body"], "body"),
        (["enrich", "{old}"], "has no model"),
    ],
)
def test_a_mistake_gives_one_message_and_writes_nothing(
    cli, proxy, index_name, documents, tmp_path, arguments, said
):
    file = tmp_path / "records.jsonl"
    file.write_text(lines(rows(30)))
    names = {"new": f"{index_name}-new", "old": index_name, "file": file}

    result = cli(*(word.format(**names) for word in arguments), "--url", proxy.url)

    assert said in indices.one_error(result)
    assert proxy.writes() == []


def test_other_settings_than_the_models_are_refused(cluster, mined):
    with pytest.raises(SettingsError, match="other settings"):
        es_keyphrase.index(cluster, mined, rows(3), languages=["french"])

    assert (
        es_keyphrase.index(cluster, mined, rows(3), text_fields=["title", "text"])["records"] == 30
    )


def test_someone_elses_records_need_consent_and_are_then_enriched(
    cluster, es, index_name, documents
):
    more = rows(6, start=30)
    with pytest.raises(SettingsError, match="--in-place"):
        es_keyphrase.index(cluster, index_name, more)
    assert indices.stored(es, index_name) == documents

    es_keyphrase.index(cluster, index_name, more, in_place=True)

    assert es_keyphrase.status(cluster, index_name)["enriched"] == 36


def test_a_filter_limits_what_the_first_index_learns_from(cluster, index_name):
    not_bone = {"bool": {"must_not": {"term": {"labels": "bone"}}}}

    report = es_keyphrase.index(cluster, index_name, rows(30), filter=not_bone)

    assert (report["records"], report["learned"]["classes"]) == (30, 2)
    assert es_keyphrase.status(cluster, index_name)["enriched"] == 30


def test_a_deleted_index_gets_a_new_model(cluster, es, mined, model):
    es.indices.delete(index=mined)

    report = es_keyphrase.index(cluster, mined, rows(12, seed=1))

    versions = es_keyphrase.status(cluster, mined)["versions"]
    assert [version["version"] for version in versions] == [report["model"]] != [model.version]


def test_a_record_that_the_cluster_refuses_is_listed_and_the_rest_are_stored(cluster, mined):
    records = rows(3, start=50)
    records[1]["views"] = "Zebedee"

    with pytest.raises(RejectedError, match=r"'r51'.*'views'") as caught:
        es_keyphrase.index(cluster, mined, records)

    assert caught.value.report["records"] == 32
    assert "Zebedee" not in f"{caught.value} {caught.value.report}"


def test_an_interrupted_load_goes_on_where_it_stopped(proxy, through, cluster, mined):
    records = rows(10, start=50)
    proxy.on("_bulk", faults.failing_items({"r52", "r55"}, 403, "cluster_block_exception"))
    with pytest.raises(ClusterError, match="2 records were not written: 'r52', 'r55'"):
        es_keyphrase.index(through, mined, records)

    report = es_keyphrase.index(cluster, mined, records)

    assert (report["written"], report["records"]) == (2, 40)


def test_dry_run_reads_the_input_and_writes_nothing(proxy, through, index_name):
    report = es_keyphrase.index(through, index_name, rows(7), dry_run=True)

    assert (report["stale"], report["written"], proxy.writes()) == (7, 0, [])

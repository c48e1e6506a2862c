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
    with pytest.raises(InputError, match="id_field=_id"):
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
        ('{"id": "k", "text": "Own.", "keyphrase": "mine"}', "object_name="),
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
    with pytest.raises(SettingsError, match="in_place=True"):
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


def load(cluster, index, tmp_path, content, name="a.csv", **options):
    (tmp_path / name).write_text(content, encoding="utf-8")
    return es_keyphrase.index(cluster, index, tmp_path / name, **options)


def matching(es, index, query):
    hits = es.search(index=index, query={"query_string": {"query": query}})["hits"]["hits"]
    return sorted(hit["_id"] for hit in hits)


def test_stored_fields_that_the_file_lacks_are_kept(cluster, es, mined, tmp_path):
    stored = {"text": "Gout.", "owner": "ann", "note": "old", "seen": {"ward": "B", "by": "jo"}}
    es.index(index=mined, id="x", document=stored, refresh=True)
    table = "id,text,note,seen.ward\nx,Asthma attack.,,C\n"

    load(cluster, mined, tmp_path, table)

    merged = {
        "id": "x",
        "text": "Asthma attack.",
        "owner": "ann",
        "seen": {"ward": "C", "by": "jo"},
    }
    assert indices.theirs(es, mined)["x"] == merged
    assert "x" in indices.with_stem(es, mined, "asthma")
    assert load(cluster, mined, tmp_path, table)["written"] == 0
    load(cluster, mined, tmp_path, "id,text\nx,Gout.\n", replace=True)
    assert indices.theirs(es, mined)["x"] == {"id": "x", "text": "Gout."}


def test_a_kept_number_keeps_its_digits(cluster, es, mined, tmp_path):
    line = '{"id": "x", "text": "Gout.", "amount": 12345678901234567.89}\n'
    load(cluster, mined, tmp_path, line, "a.jsonl")

    load(cluster, mined, tmp_path, "id,text\nx,Asthma.\n")

    source = cluster.keeping_digits().call("GET", f"/{mined}/_doc/x")["_source"]
    assert (source["text"], source["amount"].text) == ("Asthma.", "12345678901234567.89")


def test_a_record_written_while_the_file_loads_keeps_its_fields(cluster, es, mined):
    es.indices.put_settings(index=mined, settings={"refresh_interval": "-1"})

    def records():
        es.index(index=mined, id="late", document={"text": "Gout.", "owner": "ann"})
        yield {"id": "late", "text": "Asthma."}

    es_keyphrase.index(cluster, mined, records())

    assert indices.theirs(es, mined)["late"] == {"id": "late", "text": "Asthma.", "owner": "ann"}


def test_the_applications_own_object_is_left_alone(cluster, es, mined):
    own = {"text": "Gout.", "keyphrase": {"theirs": "yes"}}
    es.index(index=mined, id="x", document=own, refresh=True)

    with pytest.raises(RejectedError, match="not ours"):
        es_keyphrase.index(cluster, mined, [{"id": "x", "text": "Asthma."}])

    assert es.get(index=mined, id="x")["_source"] == own


PEOPLE = """id,text,age,seen,at,code,price
a,Asthma attack.,9,2024-01-05,2024-01-05 08:30,0010,9.90
b,Hip fracture.,70,2024-02-11,2024-02-11 09:00:10,10,10.50
c,Gout.,100,2023-12-31,2023-12-31T23:00:00Z,7,100.00
d,Gout again.,unknown,NA,,8,
"""


@pytest.mark.parametrize("exists", [False, True])
def test_numbers_and_dates_are_typed_and_codes_stay_text(
    cluster, es, index_name, model, tmp_path, exists
):
    if exists:
        es_keyphrase.import_model(cluster, index_name, model)

    load(cluster, index_name, tmp_path, PEOPLE)

    assert matching(es, index_name, "age:>=65") == ["b", "c"]
    assert matching(es, index_name, "price:>10") == ["b", "c"]
    assert matching(es, index_name, "seen:[2024-01-01 TO 2024-12-31]") == ["a", "b"]
    assert matching(es, index_name, "at:>=2024-01-01") == ["a", "b"]
    assert matching(es, index_name, "code:0010") == ["a"]
    first = indices.theirs(es, index_name)["a"]
    assert (first["age"], first["code"], first["price"]) == (9, "0010", "9.90")
    load(cluster, index_name, tmp_path, "id,text,age\ne,Gout.,65.5\nf,Gout.,64.5\n")
    assert matching(es, index_name, "age:>65") == ["b", "c", "e"]


def test_a_few_odd_values_leave_a_column_typed(cluster, es, index_name, model, tmp_path, caplog):
    es_keyphrase.import_model(cluster, index_name, model)
    table = (
        "id,text,age,dose,seen,left,fee\n"
        "a,Gout.,9,.5,2024/01/05,2024-01-05,$5\n"
        "b,Gout.,100,10,2024/11/05 10:30,2024-11-05,$70\n"
        "c,Gout.,>89,2,2023/12/05,0000-00-00,$9\n"
    )

    load(cluster, index_name, tmp_path, table)
    for id, weight in ("d", 1), ("e", 1.5):
        es_keyphrase.index(cluster, index_name, [{"id": id, "text": "Gout.", "weight": weight}])

    for query in ("age:>=65", "dose:>3", "seen:>2024-06-01", "left:>2024-06-01"):
        assert matching(es, index_name, query) == ["b"], query
    assert matching(es, index_name, "weight:>1.2") == ["e"]
    assert matching(es, index_name, 'age.keyword:">89"') == ["c"]
    assert "'age', 'left': a range passes over" in caplog.text
    assert "'fee': values such as" in caplog.text


def test_dates_in_json_are_typed(cluster, es, index_name):
    dated = [{**row, "visit": {"on": f"2024-0{1 + i % 2}-05"}} for i, row in enumerate(rows(10))]

    es_keyphrase.index(cluster, index_name, dated)

    months = {"m": {"date_histogram": {"field": "visit.on", "calendar_interval": "month"}}}
    buckets = es.search(index=index_name, size=0, aggs=months)["aggregations"]["m"]["buckets"]
    assert [bucket["doc_count"] for bucket in buckets] == [5, 5]


def test_a_doubtful_label_is_refused_before_it_is_stored(cluster, es, mined):
    with pytest.raises(InputError, match=r"'NA'.*`na=missing`"):
        es_keyphrase.index(cluster, mined, [{"id": "x", "text": "Gout.", "labels": "NA"}])
    assert not es.exists(index=mined, id="x")

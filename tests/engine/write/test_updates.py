"""Each update is checked against the record that it is about to change."""

import pytest
from harness import faults, indices
from harness.following import following

import es_keyphrase
from es_keyphrase import RejectedError
from es_keyphrase.engine.client import verbatim
from es_keyphrase.engine.write import digits, follow

AMOUNT = '"amount":12345678901234567.89'
NUMBERS = (
    f'{AMOUNT},"rows":[{{"a.b":[1.10,[0.1000000000000000000001]]}},null,0.0005,25000000.5],'
    '"big":123456789012345678901234567890'
)
UNINDEXED = {name: {"type": "object", "enabled": False} for name in ("rows", "big")}
THEIRS = {"note": "the application's own"}

scripts = pytest.mark.module("lang-painless")


def store(es, index, id, fields):
    es.index(index=index, id=id, body=f'{{"text":"Mild asthma.",{fields}}}', refresh=True)


def raw(cluster, index, id):
    return verbatim.write(cluster.keeping_digits().call("GET", f"/{index}/_source/{id}")).decode()


def rejected_by(job, *args, **options):
    with pytest.raises(RejectedError) as error:
        job(*args, **options)
    return {row["id"]: row["reason"] for row in error.value.report["rejected"]}


def refuse_scripts(proxy, ids):
    def fault(request):
        refused = ids if b'"script"' in request.body else ()
        return faults.failing_items(refused, 400, "illegal_argument_exception")(request)

    proxy.on("_bulk", fault, times=indices.ALWAYS)


@pytest.mark.parametrize(
    ("text", "at_risk", "rounded"),
    [
        *((text, False, False) for text in ("1.5", "0.0", "0.001", "1e3", "1.0E-4", "1e-07", "7")),
        *((text, True, False) for text in ("1.10", "0.0005", "25000000.5")),
        *((text, True, True) for text in ("9007199254740993.0", "1e400", "1.00000000000000001e5")),
    ],
)
def test_which_numbers_a_plain_update_would_change(text, at_risk, rounded):
    found = digits.at_risk(verbatim.read(f'{{"a":[{{"b":{text}}}]}}'))

    assert found == [(("a", 0, "b"), text)] * at_risk
    assert any(number.needs_more_than_a_double for number in found) == rounded


@scripts
def test_no_job_changes_a_number(cluster, es, index_name, model):
    indices.create(es, index_name, indices.records(30), mappings={"properties": UNINDEXED})
    store(es, index_name, "early", NUMBERS)
    es_keyphrase.import_model(cluster, index_name, model, in_place=True)
    store(es, index_name, "late", NUMBERS)

    for job in (es_keyphrase.enrich, es_keyphrase.mine, es_keyphrase.rollback):
        job(cluster, index_name)
        assert all(NUMBERS in raw(cluster, index_name, id) for id in ("early", "late"))
        assert es_keyphrase.status(cluster, index_name)["stale"] == 0
    assert {"early", "late"} <= indices.with_stem(es, index_name, "asthma")

    es_keyphrase.remove(cluster, index_name)
    assert raw(cluster, index_name, "late") == f'{{"text":"Mild asthma.",{NUMBERS}}}'


@scripts
def test_records_that_index_stored_keep_their_digits(cluster, index_name, model, tmp_path):
    file = tmp_path / "one.jsonl"
    file.write_text(f'{{"id":"n","text":"Mild asthma.",{AMOUNT}}}')
    es_keyphrase.import_model(cluster, index_name, model)
    es_keyphrase.index(cluster, index_name, file)

    for job in (es_keyphrase.mine, es_keyphrase.remove):
        assert job(cluster, index_name)["written"] == 1
        assert AMOUNT in raw(cluster, index_name, "n")


@scripts
def test_follow_keeps_a_number_and_the_term_that_it_is_found_by(cluster, es, mined, monkeypatch):
    monkeypatch.setattr(follow, "POLL_SECONDS", 0.1)
    es.indices.put_mapping(index=mined, properties={"release": {"type": "keyword"}})

    with following(cluster, mined):
        store(es, mined, "n", f'{AMOUNT},"release":1.10')
        indices.eventually(lambda: indices.ours(es, mined)["n"])

    assert AMOUNT in raw(cluster, mined, "n")
    assert es.count(index=mined, query={"term": {"release": "1.10"}})["count"] == 1


@scripts
def test_a_number_stored_between_our_read_and_write_is_kept(proxy, through, cluster, es, mined):
    store(es, mined, "n", '"amount":1')
    proxy.on("_bulk", faults.first(lambda: store(es, mined, "n", AMOUNT)))

    assert es_keyphrase.enrich(through, mined)["written"] == 1

    assert AMOUNT in raw(cluster, mined, "n")


def test_without_scripts_only_a_record_that_would_be_rounded_is_rejected(
    proxy, through, cluster, es, mined, documents
):
    store(es, mined, "long", AMOUNT)
    store(es, mined, "short", '"amount":1.10')
    before = raw(cluster, mined, "long")
    refuse_scripts(proxy, ["long", "short", *documents])

    rejected = rejected_by(es_keyphrase.enrich, through, mined)

    assert list(rejected) == ["long"]
    assert "would round" in rejected["long"]
    assert raw(cluster, mined, "long") == before
    assert indices.ours(es, mined)["short"]


@pytest.mark.parametrize(
    "write",
    [
        lambda es, index: es.index(index=index, id="r1", document={"keyphrase": THEIRS}),
        lambda es, index: es.index(index=index, id="r1", document={"keyphrase": {"keywords": []}}),
        lambda es, index: es.index(index=index, id="r1", document={"keyphrase": {"hash": {}}}),
        lambda es, index: es.update(index=index, id="r1", doc={"keyphrase": THEIRS}),
    ],
    ids=["own keys", "a key like ours", "a hash like ours", "merged into ours"],
)
def test_an_applications_own_object_is_left_alone_and_listed(cluster, es, mined, write):
    write(es, mined)
    es.update(index=mined, id="r2", doc={"text": "Broken wrist."})
    before = indices.stored(es, mined)["r1"]

    assert list(rejected_by(es_keyphrase.enrich, cluster, mined)) == ["r1"]
    assert indices.with_stem(es, mined, "wrist") == {"r2"}
    assert "not ours" in rejected_by(es_keyphrase.remove, cluster, mined)["r1"]

    assert indices.stored(es, mined)["r1"] == before
    assert [id for id, ours in indices.ours(es, mined).items() if ours] == ["r1"]
    with pytest.raises(es_keyphrase.ModelError, match="has no model"):
        es_keyphrase.status(cluster, mined)


def test_a_copy_does_not_drop_an_applications_own_object(cluster, es, index_name, model):
    copy = f"{index_name}-copy"
    indices.create(es, index_name, indices.records(3), mappings={"dynamic": False})
    es_keyphrase.import_model(cluster, index_name, model, into=copy)
    es.index(index=index_name, id="new", document={"text": "Cough.", "keyphrase": THEIRS})

    assert list(rejected_by(es_keyphrase.enrich, cluster, copy)) == ["new"]

    assert "new" not in indices.stored(es, copy)


def test_an_external_version_that_appears_later_is_never_raised(proxy, through, es, mined):
    def write():
        es.index(index=mined, id="r1", document={}, version=999, version_type="external")

    es.update(index=mined, id="r1", doc={"text": "Broken wrist."})
    proxy.on("_bulk", faults.first(write))

    with pytest.raises(es_keyphrase.ClusterError, match="external versions"):
        es_keyphrase.enrich(through, mined)

    assert es.get(index=mined, id="r1")["_version"] == 999


@pytest.mark.parametrize("name_is_theirs", [False, True])
def test_remove_passes_over_a_member_that_never_had_our_fields(
    cluster, es, index_name, model, name_is_theirs
):
    alias, first, late = {index_name: {}}, f"{index_name}-1", f"{index_name}-2"
    documents = indices.create(es, first, indices.records(3), aliases=alias)
    es_keyphrase.import_model(cluster, index_name, model, in_place=True)
    theirs = {"x": {"keyphrase": "theirs"} if name_is_theirs else {"text": "Cough."}}
    indices.create(es, late, theirs, aliases=alias)
    es.indices.put_settings(index=late, settings={"index.blocks.write": True})

    assert es_keyphrase.remove(cluster, index_name)["written"] == 3

    assert (indices.theirs(es, first), indices.stored(es, late)) == (documents, theirs)

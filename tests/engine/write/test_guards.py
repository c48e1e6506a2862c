"""What is refused before the first write, and which names a model may serve."""

import time

import pytest
from harness import indices

import es_keyphrase
from es_keyphrase import ClusterError, ModelError, SettingsError

FEW = {"range": {"views": {"lt": 10}}}
UNMAPPED = {"dynamic": False, "properties": {"views": {"type": "long"}}}


def plant(cluster, index, harm):
    """Add a last record that an update would harm, and return what the refusal says."""
    field, params, said = {
        "name": ('"keyphrase":"theirs"', "", "object_name="),
        "version": ('"n":1', "&version=99999&version_type=external", "external versions.*into="),
    }[harm]
    body = f'{{"text":"Cough.","views":5000,{field}}}\n'.encode()
    cluster.call("PUT", f"/{index}/_doc/last?refresh=true{params}", body)
    return said


@pytest.mark.parametrize("harm", ["name", "version"])
def test_every_job_finds_a_harm_in_the_last_record(
    proxy, through, cluster, es, index_name, model, harm
):
    indices.create(es, index_name, indices.records(1_010), mappings=UNMAPPED)
    said = plant(cluster, index_name, harm)
    es.indices.put_alias(index=index_name, name=f"{index_name}-few", filter=FEW)

    for job in (
        lambda: es_keyphrase.mine(through, index_name, in_place=True),
        lambda: es_keyphrase.mine(through, index_name, in_place=True, filter=FEW),
        lambda: es_keyphrase.mine(through, f"{index_name}-few", in_place=True),
        lambda: es_keyphrase.import_model(through, index_name, model, in_place=True),
        lambda: es_keyphrase.index(through, index_name, [{"id": "x", "text": "A."}], in_place=True),
    ):
        with pytest.raises(ClusterError, match=said):
            job()

    assert not es_keyphrase.check(through, index_name)["ok"]
    assert proxy.writes() == []


@pytest.mark.parametrize(("harm", "template"), [("name", False), ("version", True)])
def test_a_new_member_of_an_alias_is_scanned(cluster, es, index_name, model, harm, template):
    alias, late = {index_name: {}}, f"{index_name}-2"
    indices.create(es, f"{index_name}-1", indices.records(9), aliases=alias)
    es_keyphrase.import_model(cluster, index_name, model, in_place=True)
    mappings = es_keyphrase.check(cluster, index_name)["mapping"] if template else UNMAPPED
    indices.create(es, late, indices.records(3), aliases=alias, mappings=mappings)
    said, before = plant(cluster, late, harm), indices.writes_so_far(es, late)

    with pytest.raises(ClusterError, match=said):
        es_keyphrase.enrich(cluster, index_name)
    assert indices.writes_so_far(es, late) == before

    if harm == "name":
        with pytest.raises(es_keyphrase.RejectedError, match="'last'"):
            es_keyphrase.remove(cluster, index_name)
        assert indices.stored(es, late)["last"]["keyphrase"] == "theirs"


def test_only_the_first_job_scans_the_index_beforehand(cluster, index_name, documents):
    stages = []

    def scans(job, **options):
        stages.clear()
        job(cluster, index_name, progress=lambda stage, *_: stages.append(stage), **options)
        return stages.count("Checking records")

    assert scans(es_keyphrase.mine, in_place=True) == 1
    assert scans(es_keyphrase.mine) == scans(es_keyphrase.enrich) == 0


def test_an_alias_over_two_models_borrows_neither(cluster, es, index_name, model):
    for name in (f"{index_name}-1", f"{index_name}-2"):
        indices.create(es, name, indices.records(9))
        es_keyphrase.import_model(cluster, name, model, in_place=True)
        es.indices.put_alias(index=name, name=index_name)

    with pytest.raises(ModelError, match=f"{index_name}-1', '{index_name}-2"):
        es_keyphrase.similar(cluster, index_name, id="r1")

    es.indices.put_alias(index=f"{index_name}-1", name=f"{index_name}-few", filter=FEW)
    assert es_keyphrase.search(cluster, f"{index_name}-few", "patient reports")["total"] == 9


def test_a_filtered_alias_serves_no_wider_name_and_is_removed_whole(
    cluster, es, index_name, documents, model
):
    alias = f"{index_name}-few"
    es.indices.put_alias(index=index_name, name=alias, filter=FEW)
    es_keyphrase.import_model(cluster, alias, model, in_place=True)

    with pytest.raises(ModelError, match=alias):
        es_keyphrase.search(cluster, index_name, "patient reports")
    with pytest.raises(ModelError, match=alias):
        es_keyphrase.status(cluster, index_name)

    es.update(index=index_name, id="r0", doc={"views": 99}, refresh=True)
    assert es_keyphrase.remove(cluster, alias)["written"] == 10
    assert not any(indices.ours(es, index_name).values())


def test_a_recreated_index_needs_a_new_choice(proxy, through, es, mined, model):
    es.indices.delete(index=mined)
    indices.create(es, mined, indices.records(9))

    for job in (
        lambda: es_keyphrase.mine(through, mined),
        lambda: es_keyphrase.enrich(through, mined),
        lambda: es_keyphrase.import_model(through, mined, model),
        lambda: es_keyphrase.index(through, mined, [{"id": "x", "text": "Cough."}]),
    ):
        with pytest.raises(SettingsError, match="in_place="):
            job()

    assert es_keyphrase.check(through, mined)["ok"]
    assert proxy.writes() == []
    assert es_keyphrase.mine(through, mined, in_place=True)["written"] == 9


def test_a_mine_without_fill_is_paced_and_states_its_coverage(cluster, mined, caplog):
    read_at = []

    def note(stage, done, total):
        if stage == "Reading records":
            read_at.append(time.monotonic())

    es_keyphrase.mine(cluster, mined, fill=False, max_rate=20, progress=note)

    assert read_at[-1] - read_at[0] > 0.8
    assert "covers 0 of 30 records" in caplog.text


def test_remove_refuses_another_object_name(cluster, es, mined):
    with pytest.raises(SettingsError, match="under 'keyphrase'"):
        es_keyphrase.remove(cluster, mined, object_name="other")

    assert all(indices.ours(es, mined).values())


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"filter": {"no_such_query": {}}}, "filter="),
        ({"filter": {"term": {"views": -1}}}, "no records that match"),
        ({"label_field": "nope"}, "label_field="),
        ({"group_field": "nope"}, "group_field="),
        ({"text_fields": ["text", "nope"]}, "text_fields="),
        ({"into": "kptest-unmade", "fill": False}, "fill=False"),
    ],
)
def test_check_and_mine_name_the_same_problem(cluster, index_name, documents, options, said):
    options = {"in_place": "into" not in options, **options}
    findings = es_keyphrase.check(cluster, index_name, **options)["findings"]

    with pytest.raises(es_keyphrase.KeyphraseError, match=said) as refusal:
        es_keyphrase.mine(cluster, index_name, **options)

    assert [it["message"] for it in findings if it["status"] == "problem"] == [str(refusal.value)]


def test_a_dry_run_heeds_every_option(cli, cluster, es, index_name):
    dry = ("mine", index_name, "--in-place", "--dry-run")
    es.indices.create(index=index_name)
    assert "no records" in indices.one_error(cli(*dry))

    plant(cluster, index_name, "version")
    assert "I/N" in indices.one_error(cli(*dry, "--slice", "9/2"))
    assert cli(*dry, "--no-fill").returncode == 0

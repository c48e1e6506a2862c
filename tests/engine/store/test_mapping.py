"""What a mapping lacks of ours, for mappings that the server under test may not be able to make."""

import pytest

from es_keyphrase import SettingsError
from es_keyphrase.engine.store.layout import Layout
from es_keyphrase.engine.store.mapping import additions, is_guessed, needs_multi_fields

TEXT = {"type": "text"}


@pytest.mark.parametrize("layout", [Layout(), Layout("_kp", adopted=True), Layout(format=1)])
def test_a_complete_mapping_lacks_nothing(layout):
    assert additions({}, layout) == layout.mapping()
    assert additions(layout.mapping(), layout) is None


def test_the_format_is_stamped_upwards_only():
    def stems(body):
        return body["properties"]["keyphrase"]["properties"].get("stems")

    assert stems(additions(Layout(format=1).mapping(), Layout()))["meta"] == {"es_keyphrase": "2"}
    assert stems(additions(Layout().mapping(), Layout(format=1))) is None


def test_guessed_runtime_fields_are_deleted_to_make_way_for_the_plain_mapping():
    ours = {f"keyphrase.{name}": {"type": "keyword"} for name in ("hash.keywords", "id")}
    mappings = {"dynamic": "runtime", "runtime": {**ours, "title": {"type": "keyword"}}}

    assert is_guessed(mappings, Layout())
    assert not needs_multi_fields(mappings, Layout())
    assert additions(mappings, Layout()) == {**Layout().mapping(), "runtime": dict.fromkeys(ours)}


@pytest.mark.parametrize(
    "field",
    [
        TEXT,
        {"properties": {"keywords": TEXT, "hash": TEXT}},
        {"properties": {"hash": {"properties": {"keywords": TEXT}}, "owner": TEXT}},
        {"type": "nested", "properties": {"hash": {"properties": {"keywords": TEXT}}}},
    ],
)
def test_an_applications_own_field_is_never_adopted(field):
    assert not is_guessed({"properties": {"keyphrase": field}}, Layout())


@pytest.mark.parametrize("name", ["_id", "_source", "a.b", "1st", ""])
def test_a_name_that_the_cluster_cannot_take_is_refused(name):
    with pytest.raises(SettingsError, match="cannot name"):
        Layout(name)

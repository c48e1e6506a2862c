"""Remembered options: kept, changed and cleared."""

from dataclasses import fields

import pytest
from harness.encoders import toy_encoder

from es_keyphrase import SettingsError
from es_keyphrase.mining.settings import Curation, MiningSettings
from es_keyphrase.model.settings import LearnOptions, Settings

CHANGES = {
    "text_fields": "body",
    "label_field": "codes",
    "keyword_field": "tags",
    "id_field": "key",
    "group_field": "patient",
    "na": "label",
    "label_case": "keep",
    "languages": "spanish",
    "preset": "paper",
    "support": [0.1] * 4,
    "window": [4, 5, 6],
    "max_class_share": 0.3,
    "label_names": {"486": "Pneumonia"},
    "filter": {"term": {"ward": "B"}},
    "vocabulary": ["chest pain"],
    "keyword_distance": True,
    "curation": Curation(blocked=("case report",)),
}


@pytest.mark.parametrize("name", [it.name for it in fields(LearnOptions) if it.name != "clear"])
def test_every_option_is_remembered_until_it_is_cleared(name, tmp_path):
    fresh = Settings().to_json()
    toy_encoder(tmp_path, [["heart"]])
    changed = Settings().updated(**{name: (CHANGES | {"embeddings": tmp_path})[name]})

    assert changed.to_json() != fresh
    assert changed.updated(**{name: None}).to_json() == changed.to_json()
    assert changed.updated(clear=name).to_json() == fresh


def test_a_cleared_threshold_is_the_presets_and_the_others_stay():
    settings = Settings().updated(preset="paper", support=[0.1] * 4, window=[4, 5, 6])

    mining = settings.updated(LearnOptions(clear=["support"])).mining

    assert (mining.support, mining.window) == (MiningSettings.paper().support, (4, 5, 6))


def test_an_option_is_cleared_by_either_of_its_names():
    options = LearnOptions(clear=["group-field", "language", "text_fields"], id_field="key")

    assert options.changed == ("id_field", "group_field", "languages", "text_fields")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"clear": "colour"}, "'colour', which no model remembers"),
        ({"clear": "group_field", "group_field": "patient"}, "both given and named"),
        ({"colour": "red"}, "no option 'colour'"),
    ],
)
def test_a_change_that_makes_no_sense_is_refused(given, message):
    with pytest.raises(SettingsError, match=message):
        Settings().updated(**given)

"""Probabilities for each labelled record, from folds that never saw it."""

import numpy as np
import pytest

from es_keyphrase import InputError
from es_keyphrase.model import Settings
from es_keyphrase.model.held_out import held_out_probabilities
from es_keyphrase.text.records import Record

TEXTS = {"hip": "Hip fracture after a fall", "lung": "Productive cough and wheeze"}


def records(count):
    return [
        Record(f"{label}{n}", (("text", f"{text}. Bed b{n}{label}"),), (label,))
        for n in range(count)
        for label, text in TEXTS.items()
    ]


def test_a_wrong_label_is_improbable_even_with_copies_of_its_record():
    wrong = Record("w", (("text", "Hip fracture after a fall. Ward zeta"),), ("lung",))
    given = [Record.of("No label"), *records(15), wrong, wrong, wrong]

    found = held_out_probabilities(given, Settings())

    assert found.records.tolist() == list(range(1, len(given)))
    assert (found.classes, found.multi, found.answered.all()) == (["hip", "lung"], False, True)
    own = np.array([found.classes.index(given[i].labels[0]) for i in found.records])
    stored = found.probabilities.values.reshape(-1, 2)[np.arange(len(own)), own]
    assert stored[-3:].max() < 0.3 < 0.7 < stored[:-3].min()


def test_too_few_records_are_refused():
    with pytest.raises(InputError, match="too few labelled records"):
        held_out_probabilities(records(2), Settings())

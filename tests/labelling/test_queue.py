"""The order in which records are offered for labelling."""

from harness import indices

from es_keyphrase.model.teaching import teaching_order
from es_keyphrase.text.records import Record


def test_a_class_with_few_examples_is_served_first(model):
    pool = [Record.of(phrases[0]) for phrases in indices.TOPICS.values()]
    for place, scarce in enumerate(indices.TOPICS):
        examples = dict.fromkeys(indices.TOPICS, 500) | {scarce: 1}
        assert teaching_order(model, pool, 1, (), examples) == [place]


def test_a_copy_of_a_decided_record_comes_last(model):
    pool = [Record.of(text) for text in ("Cough and a cast.", "Mild asthma.", "Beta blocker.")]
    assert teaching_order(model, pool, 3, (), {})[0] == 0
    assert teaching_order(model, pool, 3, pool[:1], {})[-1] == 0

"""Each step of the default weights, against numbers worked out by hand."""

from math import hypot, log, log2, sqrt

import numpy as np
import pytest

from es_keyphrase.core.sparse import Sparse, pointers
from es_keyphrase.mining import paper
from es_keyphrase.mining.authority import Pins, build, ids_of
from es_keyphrase.mining.settings import Curation, MiningSettings
from es_keyphrase.mining.stream import Streamer
from es_keyphrase.mining.weighting import Labelled, idf_and_q, prominence, unit_vectors
from es_keyphrase.text.analyzer import Analyzer
from es_keyphrase.text.records import Record

ANALYZER = Analyzer()
STREAMER = Streamer(ANALYZER, Curation(), False)


def rows(*lists, values=None):
    ids = np.array([id for row in lists for id in row], np.int32)
    values = np.ones(len(ids)) if values is None else values
    return Sparse(pointers([len(row) for row in lists]), ids, np.array(values, np.float32))


def labelled(labels, weights=None):
    weights = np.array(weights or [1] * len(labels), np.float32)
    n_classes = max(label for own in labels for label in own) + 1
    return Labelled(rows(*labels), n_classes, weights, np.arange(len(labels)))


def entropy(*masses):
    return -sum(mass / sum(masses) * log2(mass / sum(masses)) for mass in masses)


def terms(text):
    return STREAMER(ANALYZER.analyze_texts([text])).term


def four_classes(pinned=()):
    """Mine two records a class. `kiwi lime` is in both of class 0, and `plum` in one of each."""
    texts = ["kiwi lime. plum", "kiwi lime", *["fig. plum", "fig"] * 3]
    corpus = ANALYZER.analyze_texts(texts)
    known = labelled([[n // 2] for n in range(8)])
    pins = Pins([], [terms(text) for text in pinned])
    authority = build(corpus, STREAMER(corpus), known, MiningSettings(), pins)[0]
    return authority, lambda text: ids_of([terms(text)], authority.table)[0]


KIWI_IDF = 1 + log(9 / 3)
KIWI_Q = 2 - entropy(2.25, 0.25, 0.25, 0.25)


def test_q_is_balanced_for_class_size_and_smoothed():
    # Feature 0 is in class 0 alone. Feature 1 is in 1 of its 3 records, and in class 1's only one.
    counts = rows([0, 1], [0], [], [1])

    idf, q = idf_and_q(counts, 2, labelled([[0], [0], [0], [1]]))

    assert idf == pytest.approx([1 + log(5 / 3)] * 2)
    assert q == pytest.approx([1 - entropy(2.5, 0.5), 1 - entropy(0.5 + 0.5, 1.5 + 0.5)])


def test_a_sampled_record_counts_for_all_that_it_stands_for():
    idf, _ = idf_and_q(rows([0], [1]), 2, labelled([[0], [1]], weights=[9, 1]))

    assert idf == pytest.approx([1 + log(11 / 10), 1 + log(11 / 2)])


def test_a_feature_of_unlabelled_records_weighs_as_if_one_labelled_record_held_it():
    _, q = idf_and_q(rows([0], [], [1]), 2, labelled([[0], [1], []]))

    assert q == pytest.approx([1 - entropy(1.5, 0.5)] * 2)


def test_a_phrase_weighs_idf_times_root_q_less_for_each_further_word():
    authority, id_of = four_classes()

    assert authority.weight[id_of("kiwi")] == pytest.approx(KIWI_IDF * sqrt(KIWI_Q))
    assert authority.weight[id_of("kiwi lime")] == pytest.approx(0.6 * KIWI_IDF * sqrt(KIWI_Q))
    assert authority.weight[id_of("plum")] == 0


def test_a_pinned_phrase_keeps_at_least_its_idf():
    authority, id_of = four_classes(pinned=["plum", "kiwi lime"])

    assert authority.weight[id_of("plum")] == pytest.approx(1 + log(9 / 5))
    assert authority.weight[id_of("kiwi lime")] == pytest.approx(KIWI_IDF)


def test_the_idf_of_short_vectors_softens_with_the_number_of_classes():
    authority, id_of = four_classes()

    softened = KIWI_IDF ** (1 / sqrt(log2(4))) * sqrt(KIWI_Q)
    assert authority.similarity.weight[id_of("kiwi")] == pytest.approx(softened)


def test_a_word_counts_for_more_near_the_start_and_in_a_title():
    titled = Record("", (("title", "kiwi"), ("text", "lime " * 20)))
    corpus = ANALYZER.analyze([titled, Record.of("kiwi lime")])

    amounts = prominence(corpus, STREAMER(corpus))

    assert amounts[[0, 1, 20]] == pytest.approx([1 + 3 + 3, 1 + 60 / 21, 1 + 1.5])
    assert amounts[21:] == pytest.approx([1 + 3, 1 + 60 / 21])


def test_a_vector_damps_counts_keeps_the_heaviest_and_has_length_one():
    counts = rows([0, 1, 2, 3], values=[4, 1, 1, 9])
    weight = np.array([1, 3, 2, 0], np.float32)

    cut = unit_vectors(counts, weight, most=np.array([2]))
    binary = unit_vectors(counts, weight, binary=True)

    assert cut.ids.tolist() == [0, 1]
    assert cut.values == pytest.approx(np.array([1 + log(4), 3]) / hypot(1 + log(4), 3))
    assert binary.values == pytest.approx(np.array([1, 3, 2]) / sqrt(14))


def test_the_papers_formulas():
    class_freq = np.array([1, 2, 3])

    assert [paper.records_needed(share, 100) for share in (0, 0.07, 0.071)] == [1, 7, 8]
    assert paper.sets_classes_apart(class_freq, 4, 0.5).tolist() == [True, True, False]
    assert paper.query_weights(class_freq, 4) == pytest.approx([2, 1, log2(4 / 3)])

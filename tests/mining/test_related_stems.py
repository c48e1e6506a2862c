"""The stems that tell a record, against numbers worked out by hand."""

from math import hypot, log, sqrt

import numpy as np
import pytest

from es_keyphrase.mining.related import Related, related_arrays
from es_keyphrase.mining.settings import Curation
from es_keyphrase.mining.stream import Streamer
from es_keyphrase.text.analyzer import Analyzer

ANALYZER = Analyzer()
STREAMER = Streamer(ANALYZER, Curation(), False)


def stream_of(*texts):
    return STREAMER(ANALYZER.analyze_texts(texts))


def telling(mined, text, blocked=(), boilerplate=()):
    arrays = related_arrays(stream_of(*mined), len(mined), [stream_of(it).term for it in blocked])
    corpus = ANALYZER.analyze_texts([text])
    masked = np.isin(np.arange(len(corpus.form)), boilerplate)
    return Related(arrays).telling(corpus, STREAMER(corpus), masked)


def words(prefix, count):
    return " ".join(f"{prefix}{n}" for n in range(count))


def test_a_stem_weighs_its_idf_and_its_repeats_count_in_the_query_alone():
    found = telling(["kiwi lime", "lime", "lime fig", "fig"], "kiwi lime lime")

    kiwi, lime = log(1 + 3.5 / 1.5), log(1 + 1.5 / 3.5)
    query = np.array([kiwi, lime * sqrt(1 + log(2))])
    assert found.stored.values == pytest.approx([kiwi, lime])
    assert found.norms == pytest.approx([hypot(kiwi, lime)])
    assert found.boosts.values == pytest.approx([kiwi, lime] * query / hypot(*query))


def test_rare_stems_cannot_crowd_out_shared_ones_and_unseen_ones_come_last():
    shared, single = words("s", 50), words("r", 50)

    found = telling([shared, shared, single, "fig"], f"{words('u', 50)} {single} {shared}")

    kinds = np.arange(150) // 50
    assert np.bincount(kinds[np.isin(found.term_ids, found.stored.ids)]).tolist() == [0, 16, 32]


def test_blocked_words_and_boilerplate_tell_nothing():
    found = telling(["kiwi lime fig", "plum"], "kiwi lime fig", blocked=["kiwi"], boilerplate=[2])

    assert found.stored.ids.tolist() == [found.term_ids[1]]

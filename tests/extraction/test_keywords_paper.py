"""The paper's Gaussian naive Bayes, against the same method written out word by word."""

import math
import random
from itertools import pairwise
from statistics import NormalDist, fmean, pstdev

import pytest

from es_keyphrase.extraction import KeywordSettings, learn_keywords
from es_keyphrase.text.analyzer import Analyzer

ANALYZER = Analyzer()
WORDS = [first + last for first in ("bak", "dom", "fir", "gut", "lan") for last in "bdgkmnptv"]
IGNORED = ["the", "of", "12"]


def document(chance):
    """Return paragraphs of sentences of words."""
    return [
        [chance.choices(WORDS + IGNORED * 4, k=chance.randint(2, 8)) for _ in range(2)]
        for _ in range(chance.randint(1, 3))
    ]


def flat(paragraphs):
    return [word for sentences in paragraphs for sentence in sentences for word in sentence]


def written(paragraphs):
    return "\n\n".join(" ".join(" ".join(s) + "!" for s in sentences) for sentences in paragraphs)


def features(paragraphs, others):
    words, found = flat(paragraphs), {}
    for sentences in paragraphs:
        paragraph = flat([sentences])
        for sentence in sentences:
            for word in sentence:
                if word in found or word in IGNORED:
                    continue
                held = sum(word in flat(other) for other in others)
                places = [i / len(words) for i, each in enumerate(words) if each == word]
                found[word] = [
                    len(places) / len(words) * -math.log((held + 1) / (len(others) + 1)),
                    places[0],
                    paragraph.index(word) / len(paragraph),
                    sentence.index(word) / len(sentence),
                    fmean([b - a for a, b in pairwise(places)] or [1]),
                ]
    return found


def extracted(collection, gold, new, distance=False):
    settings = KeywordSettings(distance=distance).paper()
    model = learn_keywords(ANALYZER.analyze_texts(collection), gold, settings, ANALYZER)
    return model.extract(ANALYZER.analyze_texts([new]), ANALYZER, 100)[0]


@pytest.mark.parametrize("distance", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_probabilities_equal_the_formula(seed, distance):
    chance = random.Random(seed)
    new, *collection = (document(chance) for _ in range(25))
    gold = [[" ".join(flat(paragraphs)[:3])] for paragraphs in collection]
    sides = {True: [], False: []}
    for i, paragraphs in enumerate(collection):
        for word, values in features(paragraphs, collection[:i] + collection[i + 1 :]).items():
            sides[word in gold[i][0].split()].append(values[: 4 + distance])

    def likelihood(values, side):
        columns = zip(*sides[side], strict=True)
        curves = [NormalDist(fmean(column), pstdev(column)) for column in columns]
        return math.prod(curve.pdf(value) for curve, value in zip(curves, values, strict=False))

    wanted = {
        word: likelihood(values, True) / (likelihood(values, True) + likelihood(values, False))
        for word, values in features(new, collection).items()
    }
    rows = extracted(map(written, collection), gold, written(new), distance)
    assert {row["text"]: row["score"] for row in rows} == pytest.approx(wanted, abs=2e-4)
    assert [row["text"] for row in rows] == sorted(wanted, key=wanted.get, reverse=True)


def test_untaught_words_go_by_tf_idf_and_then_by_position():
    rows = extracted(["fever", "fever", "hip"], [], "fever rash cough cough hip itch")
    assert [row["text"] for row in rows] == ["cough", "rash", "itch", "hip", "fever"]
    assert sum(row["score"] for row in rows) == pytest.approx(1, abs=1e-3)

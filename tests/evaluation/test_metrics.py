"""The figures of `evaluate`, against hand-worked cases and scikit-learn."""

import random

import pytest
from sklearn import metrics as reference
from sklearn.preprocessing import MultiLabelBinarizer

from es_keyphrase.evaluation.metrics import Confidence, LabelCounts, Neighbourhood


@pytest.mark.parametrize("most", [1, 3])
def test_scores_equal_scikit_learn(most):
    chance = random.Random(most)
    gold = [chance.sample("ABCDE", chance.randint(1, most)) for _ in range(200)]
    given = [chance.sample("BCDEF", chance.randint(0, most)) for _ in range(200)]
    decisions = LabelCounts()
    for labels, decided in zip(gold, given, strict=True):
        decisions.add(labels, decided, decided)

    truth, answers = map(MultiLabelBinarizer(classes=[*"ABCDEF"]).fit_transform, (gold, given))
    scores = decisions.scores()
    micro = reference.precision_recall_fscore_support(truth, answers, average="micro")[:3]
    assert (scores["precision"], scores["recall"], scores["micro_f1"]) == pytest.approx(micro)
    assert scores["accuracy"] == pytest.approx(reference.accuracy_score(truth, answers))
    assert scores["macro_f1"] == pytest.approx(reference.f1_score(truth, answers, average="macro"))
    rows = sorted(decisions.classes({}), key=lambda row: row["label"])
    each = reference.precision_recall_fscore_support(truth, answers, average=None, zero_division=0)
    for key, values in zip(("precision", "recall", "f1", "records"), each, strict=True):
        assert [row[key] for row in rows] == pytest.approx(values)


def test_top_k_and_confusions():
    decisions = LabelCounts()
    decisions.add(["A"], ["A"], "ABCDE")
    decisions.add(["C"], ["A"], "ABCDE")
    decisions.add(["C"], ["A"], "ABDEC")
    decisions.add(["B"], ["D"], "DACEF")
    decisions.add(["A"], [], "ABCDE")

    assert decisions.scores()["top_k"] == {"1": 0.2, "3": 0.4, "5": 0.6}
    assert decisions.confusions() == [
        {"label": "C", "predicted": "A", "records": 2},
        {"label": "B", "predicted": "D", "records": 1},
    ]


def test_coverage_and_calibration():
    confidence = Confidence()
    for decided in ([(1.0, True), (0.3, False)], [(0.9, False)], [(0.5, True)], []):
        confidence.add(decided)

    curve = {r["min_confidence"]: (r["coverage"], r["precision"]) for r in confidence.coverage()}
    assert [curve[0.0], curve[0.5], curve[0.55], curve[0.99]] == [
        *((0.75, 0.5), (0.75, 2 / 3), (0.5, 0.5), (0.25, 1.0))
    ]
    # One bin promises 1.9 right answers and has 1; the other promises 0.5 and has 1.
    assert confidence.calibration_error() == pytest.approx((0.9 + 0.5) / 3)


def test_same_class_neighbours():
    neighbourhood = Neighbourhood()
    neighbourhood.add(["A"], [["A"], ["B"], ["B", "A"], ["B"], ["B"], ["A"], *[["B"]] * 4, ["A"]])
    neighbourhood.add(["A"], [])

    five, ten = neighbourhood.rows()
    assert (five["records"], five["mean"]) == ([1, 0, 1, 0, 0, 0], 1.0)
    assert (ten["records"][:4], ten["mean"]) == ([1, 0, 0, 1], 1.5)

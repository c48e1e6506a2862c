"""How good a set of answers is. docs/evaluation.md defines each figure."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NotRequired

import numpy as np
from numpy.typing import ArrayLike
from typing_extensions import TypedDict

TOP_K = (1, 3, 5)
NEAREST = (5, 10)
THRESHOLDS = (*(step / 20 for step in range(20)), 0.99)
_BINS = 10
_CONFUSIONS = 20


class ClassRow(TypedDict):
    label: str
    name: NotRequired[str]
    records: int
    predicted: int
    precision: float
    recall: float
    f1: float


class ConfusionRow(TypedDict):
    """`records` records have the label `label` and were given `predicted` in its place."""

    label: str
    predicted: str
    records: int


class CoverageRow(TypedDict):
    min_confidence: float
    coverage: float
    precision: float
    recall: float
    records: int  # that keep a label
    right: int  # labels
    wrong: int


class CalibrationRow(TypedDict):
    confidence: float
    accuracy: float
    records: int


class NeighbourRow(TypedDict):
    """`records[n]` records have n records of their own class among their `best` nearest."""

    best: int
    mean: float
    records: list[int]


class Scores(TypedDict, total=False):
    accuracy: float
    micro_f1: float
    macro_f1: float
    precision: float
    recall: float
    top_k: dict[str, float]


class LabelCounts:
    """A running count of right and wrong labels, record by record."""

    def __init__(self) -> None:
        self.records = 0
        self._exact = 0
        self._gold: Counter[str] = Counter()
        self._given: Counter[str] = Counter()
        self._right: Counter[str] = Counter()
        self._first_right: Counter[int] = Counter()
        self._confused: Counter[tuple[str, str]] = Counter()

    def add(self, gold: Collection[str], decided: Sequence[str], ranking: Sequence[str]) -> None:
        """Count one record. With nothing decided it is a miss in every figure."""
        self.records += 1
        self._exact += set(gold) == set(decided)
        self._gold.update(gold)
        self._given.update(decided)
        self._right.update(label for label in decided if label in gold)
        places = (place for place, label in enumerate(ranking, 1) if label in gold)
        if decided and (place := next(places, 0)):
            self._first_right[place] += 1
        # Of several wrong labels the best stands for the record, or pairs would swamp the list.
        if wrong := [label for label in decided if label not in gold]:
            self._confused.update((label, wrong[0]) for label in gold if label not in decided)

    @property
    def due(self) -> int:
        """How many labels the records really have."""
        return self._gold.total()

    def scores(self) -> Scores:
        right, gold, given = self._right.total(), self.due, self._given.total()
        classes = self.classes({})
        return {
            "accuracy": _share(self._exact, self.records),
            "micro_f1": _share(2 * right, gold + given),
            "macro_f1": _share(sum(row["f1"] for row in classes), len(classes)),
            "precision": _share(right, given),
            "recall": _share(right, gold),
            "top_k": {
                str(k): _share(sum(self._first_right[p] for p in range(1, k + 1)), self.records)
                for k in TOP_K
            },
        }

    def classes(self, names: Mapping[str, str]) -> list[ClassRow]:
        """Return the figures of each label that a record has or was given, the largest first."""
        rows = []
        for label in sorted(self._gold | self._given, key=lambda name: (-self._gold[name], name)):
            right, gold, given = self._right[label], self._gold[label], self._given[label]
            row: ClassRow = {
                "label": label,
                "records": gold,
                "predicted": given,
                "precision": _share(right, given),
                "recall": _share(right, gold),
                "f1": _share(2 * right, gold + given),
            }
            if label in names:
                row["name"] = names[label]
            rows.append(row)
        return rows

    def confusions(self) -> list[ConfusionRow]:
        commonest = sorted(self._confused.items(), key=lambda item: (-item[1], item[0]))
        return [
            {"label": label, "predicted": predicted, "records": count}
            for (label, predicted), count in commonest[:_CONFUSIONS]
        ]


class Confidence:
    """A running count of what scores promise against what they deliver."""

    def __init__(self) -> None:
        self._records = self._due = 0
        # For each threshold, what lies between it and the next: records, labels, right labels.
        self._steps = [[0, 0, 0] for _ in THRESHOLDS]
        # For each bin of the best label's score: records, their scores, right ones.
        self._bins = [[0.0, 0.0, 0.0] for _ in range(_BINS)]

    def add(self, decided: Sequence[tuple[float, bool]], due: int = 1) -> None:
        """Count one record's labels, best first, each as its score and whether it is right.

        `due` is how many labels the record really has.
        """
        self._records += 1
        self._due += due
        for place, (score, right) in enumerate(decided):
            step = self._steps[bisect_right(THRESHOLDS, score) - 1]
            step[1] += 1
            step[2] += right
            if place == 0:
                step[0] += 1
                bin = self._bins[min(int(score * _BINS), _BINS - 1)]
                bin[:] = bin[0] + 1, bin[1] + score, bin[2] + right

    def coverage(self) -> list[CoverageRow]:
        """Return what each minimum confidence gives, as far up as any label reaches."""
        kept = np.cumsum(self._steps[::-1], axis=0)[::-1].tolist()
        return [
            {
                "min_confidence": threshold,
                "coverage": records / self._records,
                "precision": right / labels,
                "recall": right / self._due,
                "records": records,
                "right": right,
                "wrong": labels - right,
            }
            for threshold, (records, labels, right) in zip(THRESHOLDS, kept, strict=True)
            if labels
        ]

    def calibration(self) -> list[CalibrationRow]:
        return [
            {"confidence": scores / records, "accuracy": right / records, "records": int(records)}
            for records, scores, right in self._bins
            if records
        ]

    def calibration_error(self) -> float:
        """Return the mean distance, over bins weighted by size, between score and accuracy."""
        distance = sum(abs(scores - right) for _, scores, right in self._bins)
        return _share(distance, sum(records for records, _, _ in self._bins))


class Neighbourhood:
    """A running count of same-class records among the nearest: the first paper's Table 2."""

    def __init__(self) -> None:
        self._counts = {best: [0] * (best + 1) for best in NEAREST}

    def add(self, gold: Collection[str], nearest: Sequence[Iterable[str]]) -> None:
        """Count one record, given its neighbours' labels, nearest first."""
        same = [any(label in gold for label in labels) for labels in nearest[: max(NEAREST)]]
        for best, counts in self._counts.items():
            counts[sum(same[:best])] += 1

    def rows(self) -> list[NeighbourRow]:
        return [
            {
                "best": best,
                "mean": _share(sum(n * count for n, count in enumerate(counts)), sum(counts)),
                "records": counts,
            }
            for best, counts in self._counts.items()
        ]


def calibration_error(scores: ArrayLike, right: ArrayLike) -> float:
    """Return the expected calibration error of answers' best scores, (n,), and truths, (n,)."""
    confidence = Confidence()
    for pair in zip(np.asarray(scores).tolist(), np.asarray(right).tolist(), strict=True):
        confidence.add([pair])
    return confidence.calibration_error()


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0

"""Judging a model's answers batch by batch, and the result that they add up to."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import cast

from ..core.errors import InputError
from ..core.rows import Answer, Method
from ..model import Hits, Reading, Settings
from ..text.records import Fields, Record
from .metrics import (
    CalibrationRow,
    ClassRow,
    Confidence,
    ConfusionRow,
    CoverageRow,
    LabelCounts,
    Neighbourhood,
    NeighbourRow,
    Scores,
)
from .scoring import CUTS, KeywordScore, score_keywords

_PEER_SHARE = 0.3
_TOO_FEW = "There are too few labelled records to learn labels from: two classes are needed."


class Evaluation(Scores, total=False):
    """Shares run from 0 to 1. A figure that could not be measured is left out."""

    subject: str
    records: int
    folds: int
    sampled_from: int
    repeated: int

    labelled: int
    labels_per_record: float
    method: Method
    calibration_error: float
    unseen_labels: list[str]
    classes: list[ClassRow]
    confusions: list[ConfusionRow]
    coverage: list[CoverageRow]
    calibration: list[CalibrationRow]
    neighbours: list[NeighbourRow]
    parents: Scores
    more_like_this: Scores

    with_keywords: int
    keywords: list[KeywordScore]


class EvaluationTally:
    """The counts of one evaluation, over all its batches or folds.

    `can_label` says whether there were two classes to learn; if not, only keywords are judged.
    """

    def __init__(self, method: Method, can_label: bool) -> None:
        self.method, self.can_label = method, can_label
        self.records = self.repeated = self._labelled = self._with_keywords = 0
        self._decisions, self._peer = LabelCounts(), LabelCounts()
        self._parents, self._has_parents = LabelCounts(), False
        self._confidence = Confidence()
        self._neighbourhood: Neighbourhood | None = None
        self._unseen: set[str] = set()
        self._keywords: list[tuple[int, list[KeywordScore]]] = []

    def add(self, records: Sequence[Record], reading: Reading, hits: Hits | None) -> None:
        """Judge a model's reading of records, with their neighbours where those are known."""
        self.records += len(records)
        if count := sum(bool(record.keywords) for record in records):
            found = [
                [it["text"] for it in rows] for rows in reading.keywords(max(CUTS), spans=False)
            ]
            gold = [record.keywords for record in records]
            self._keywords.append((count, score_keywords(found, gold, reading.model.analyzer)))
            self._with_keywords += count
        if count := sum(bool(record.labels) for record in records):
            self._labelled += count
            if self.can_label:
                self._add_labels(records, reading, hits)

    def _add_labels(self, records: Sequence[Record], reading: Reading, hits: Hits | None) -> None:
        known, parent = reading.model.class_ids, cache(reading.model.hierarchy.broader)
        answers: list[Answer] = [{"labels": [], "ranking": []}] * len(records)
        if reading.model.can_label:  # a fold may have held all but one of the classes
            answers = reading.classify(self.method, hits, evidence=False)
        for number, (record, answer) in enumerate(zip(records, answers, strict=True)):
            if not (gold := record.labels):
                continue
            decided, ranking = answer["labels"], [row["label"] for row in answer["ranking"]]
            own = [gold, [row["label"] for row in decided], ranking]
            broader = [list(dict.fromkeys(map(parent, labels))) for labels in own]
            self._decisions.add(*own)
            self._parents.add(*broader)
            self._has_parents |= any(parent(label) != label for label in gold)
            judged = [(row["score"], row["label"] in gold) for row in decided]
            self._confidence.add(judged, len(gold))
            self._unseen.update(label for label in gold if label not in known)
            if hits is not None:
                self._neighbourhood = self._neighbourhood or Neighbourhood()
                self._neighbourhood.add(gold, [labels for _, labels in hits[number]])

    def add_peer(self, records: Sequence[Record], hits: Hits, several: bool) -> None:
        """Judge a plain vote, by squared score, of the hits of `more_like_this`."""
        for record, found in zip(records, hits, strict=True):
            if not record.labels:
                continue
            votes: dict[str, float] = defaultdict(float)
            for score, labels in found:
                for label in labels:
                    votes[label] += score**2
            ranking = sorted(votes, key=lambda label: -votes[label])
            least = _PEER_SHARE * sum(score**2 for score, _ in found)
            others = [label for label in ranking[1:] if several and votes[label] >= least]
            self._peer.add(record.labels, ranking[:1] + others, ranking)

    def result(self, subject: str, settings: Settings) -> Evaluation:
        check_judgeable(settings.fields, self._labelled, self.can_label, self._with_keywords)
        if self._labelled and not self.can_label:
            logging.getLogger("es_keyphrase").warning(f"Only keywords were judged. {_TOO_FEW}")
        result: Evaluation = {"subject": subject, "records": self.records}
        if self.repeated:
            result["repeated"] = self.repeated
        if self._decisions.records:
            result.update(cast(Evaluation, self._decisions.scores()))
            result |= {
                "labelled": self._decisions.records,
                "labels_per_record": self._decisions.due / self._decisions.records,
                "method": self.method,
                "calibration_error": self._confidence.calibration_error(),
                "unseen_labels": sorted(self._unseen),
                "classes": self._decisions.classes(settings.label_names),
                "confusions": self._decisions.confusions(),
                "coverage": self._confidence.coverage(),
                "calibration": self._confidence.calibration(),
            }
        if self._has_parents:
            result["parents"] = self._parents.scores()
        if self._neighbourhood:
            result["neighbours"] = self._neighbourhood.rows()
        if self._peer.records:
            result["more_like_this"] = self._peer.scores()
        if self._with_keywords:
            result["with_keywords"] = self._with_keywords
            result["keywords"] = [self._keyword_means(place) for place in range(len(CUTS))]
        return result

    def _keyword_means(self, place: int) -> KeywordScore:
        parts = [(count / self._with_keywords, scores[place]) for count, scores in self._keywords]
        return {
            "top": CUTS[place],
            "precision": sum(share * row["precision"] for share, row in parts),
            "recall": sum(share * row["recall"] for share, row in parts),
            "f1": sum(share * row["f1"] for share, row in parts),
        }


def check_judgeable(fields: Fields, labelled: int, can_label: bool, with_keywords: int) -> None:
    if with_keywords or (labelled and can_label):
        return
    if labelled:
        raise InputError(f"{_TOO_FEW} Label records of another class, or check `label_field=`.")
    raise InputError(
        f"No record has labels in {fields.label!r} or keywords in {fields.keyword!r} to compare "
        "answers with. Name their field with `label_field=` or `keyword_field=`."
    )

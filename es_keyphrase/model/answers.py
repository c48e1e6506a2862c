"""Labels for a batch of records, with their reasons."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..core.options import Options, as_texts, option
from ..core.rows import Answer, LabelRow, Method, PhraseRow
from ..core.sparse import Bools, Floats, Ints, Sparse, best_places, marked_in_runs, pointers
from ..labelling.findings import examine
from ..labelling.protocol import Batch, Neighbours
from ..labelling.signals import Weights

if TYPE_CHECKING:
    from .reading import Reading

Hits = Sequence[Sequence[tuple[float, Sequence[str]]]]
"""For each record, the similarity and the labels of each of its nearest labelled records."""

_EVIDENCE = 5


@dataclass(frozen=True, kw_only=True)
class DecisionOptions(Options):
    """What narrows the labels that a job gives."""

    min_confidence: float = option(
        0.0, "Choose no label that is less likely than this.", metavar="P", least=0, most=1
    )
    labels: tuple[str, ...] = option(
        (),
        "Give only these labels, or those below them.",
        flag="--label",
        metavar="LABEL",
        convert=as_texts,
    )
    exclude_labels: tuple[str, ...] = option(
        (),
        "Never give these labels, or those below them.",
        flag="--exclude-label",
        metavar="LABEL",
        convert=as_texts,
    )


def classify(
    reading: "Reading",
    method: Method = "weights",
    hits: Hits | None = None,
    *,
    only: Collection[str] | None = None,
    exclude: Collection[str] | None = None,
    min_confidence: float = 0.0,
    top: int = 5,
    evidence: bool = True,
) -> list[Answer]:
    """Label each record. `neighbours` and `auto` need `hits`."""
    model = reading.model
    labeller, batch = model.labeller, Batch(reading.corpus, model.authority, reading.found)
    classes: Sequence[str] = model.classes
    if method != "weights":
        classes, batch.neighbours = _neighbours(model.class_ids, hits or [()] * len(reading))
    opinions = {signal: signal.opinion(batch) for signal in labeller.signals(method)}
    allowed = _allowed(classes, only, exclude)
    findings = examine(batch, opinions, labeller.multi, len(model.classes), allowed)
    calibration = labeller.calibration(method)
    probabilities = calibration.probabilities(findings)
    answered = findings.answerable
    if method == "neighbours":
        answered &= (findings.cues["vote.share"] * findings.open).any(axis=1)
    decision = calibration.decide(probabilities)
    chosen = decision & (probabilities >= min_confidence) & findings.open
    n_chosen = chosen.sum(axis=1) * answered
    n_ranked = np.maximum(n_chosen, np.minimum(top, findings.open.sum(axis=1))) * answered
    best = _best(np.where(findings.open, probabilities, -1), int(n_ranked.max(initial=1)))
    scores = np.take_along_axis(probabilities, best, axis=1).round(6)

    names = reading.model.settings.label_names
    answers: list[Answer] = []
    ranked_ids = np.take_along_axis(findings.shortlist.classes, best, axis=1)
    columns = ranked_ids.tolist(), scores.tolist(), n_chosen.tolist(), n_ranked.tolist()
    for ids, values, decided, ranked in zip(*columns, strict=True):
        ranking: list[LabelRow] = [
            {"label": classes[ids[k]], "score": values[k]} for k in range(ranked)
        ]
        for row in ranking if names else ():
            if row["label"] in names:
                row["name"] = names[row["label"]]
        answers.append({"labels": ranking[:decided], "ranking": ranking})
    if evidence:
        counts = (_EVIDENCE + 2 * np.maximum(n_chosen - 1, 0)) * (n_ranked > 0)
        for answer, rows in zip(answers, _reasons(reading, decision, counts, method), strict=True):
            answer["phrases"] = rows
    return answers


def _neighbours(class_ids: Mapping[str, int], hits: Hits) -> tuple[list[str], Neighbours]:
    """Return the classes, followed by the labels that only neighbours carry, and the hits."""
    ids = dict(class_ids)
    flat = [hit for row in hits for hit in row]
    labels = np.array([ids.setdefault(it, len(ids)) for _, own in flat for it in own], np.int32)
    similarities = np.array([score for score, _ in flat], np.float32)
    return list(ids), Neighbours(
        Sparse(pointers(list(map(len, hits))), np.arange(len(flat)), similarities),
        Sparse(pointers([len(own) for _, own in flat]), labels, np.ones(len(labels), np.float32)),
    )


def _reasons(
    reading: "Reading", labels: Bools, counts: Ints, method: Method
) -> list[list[PhraseRow]]:
    """Return the phrases that speak most for each record's labels, or else its heaviest."""
    phrases = reading.whole
    values = phrases.values
    if method != "neighbours":
        weights = reading.model.labeller.signals("weights")[0]
        assert isinstance(weights, Weights)
        support = weights.support(phrases, labels)
        supported = marked_in_runs(support > 0, phrases.ptr) > 0
        values = np.where(supported.repeat(np.diff(phrases.ptr)), support, values)
    positive = marked_in_runs(values > 0, phrases.ptr)
    ptr, places = best_places(values, phrases.ptr, np.minimum(counts, positive))
    return reading.evidence(ptr, phrases.ids[places])


def _allowed(
    classes: Sequence[str], only: Collection[str] | None, exclude: Collection[str] | None
) -> Bools:
    if not only and not exclude:
        return np.ones(len(classes), np.bool_)
    wanted, unwanted = ({it} if isinstance(it, str) else set(it or ()) for it in (only, exclude))
    return np.array([(not wanted or it in wanted) and it not in unwanted for it in classes])


def _best(probabilities: Floats, count: int) -> Ints:
    """Return each row's `count` likeliest columns, best first."""
    if probabilities.shape[1] <= 4 * count:
        return np.argsort(-probabilities, axis=1, kind="stable")[:, :count]
    best = np.sort(np.argpartition(-probabilities, count, axis=1)[:, :count])
    order = np.argsort(-np.take_along_axis(probabilities, best, axis=1), axis=1, kind="stable")
    return np.take_along_axis(best, order, axis=1)

"""Labels for a batch of records, with their reasons."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from ..core.options import Options, as_texts, option
from ..core.rows import Answer, LabelRow, Method
from ..core.sparse import Bools, Floats, Ints, Sparse, owners, pointers
from ..labelling.copies import copied, with_copies
from ..labelling.findings import Findings, examine
from ..labelling.paper import vote
from ..labelling.protocol import Batch, Neighbours, Opinion, Signal
from ..labelling.reasons import Reasons, of_strengths, together
from ..labelling.shortlist import cells
from .grounds import in_turn, label_phrases
from .labeller import Labeller

if TYPE_CHECKING:
    from .model import Model
    from .reading import Reading

Hits = Sequence[Sequence[tuple[float, Sequence[str]]]]
"""For each record, the similarity and the labels of each of its nearest labelled records."""

_ALTERNATIVES = 3  # ranked after a decision that fills the ranking by itself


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
    batch = Batch(reading.corpus, model.authority, reading.found)
    classes: Sequence[str] = model.classes
    if method != "weights":
        classes, batch.neighbours = _neighbours(model.class_ids, hits or [()] * len(reading))
    opinions = {signal: signal.opinion(batch) for signal in model.labeller.signals(method)}
    findings = examine(batch, opinions, model.labeller.scheme, _allowed(classes, only, exclude))
    probabilities, decision, ranked = _weighed(model.labeller, method, batch, findings)

    n_decided = decision.sum(axis=1)
    n_chosen = (decision & (probabilities >= min_confidence)).sum(axis=1)
    n_ranked = np.where(n_chosen < max(top, 2), top, n_chosen + _ALTERNATIVES)
    n_ranked = np.minimum(n_ranked, findings.open.sum(axis=1)) * ranked
    count = int(np.maximum(n_ranked, n_decided).max(initial=1))
    places = _best(np.where(findings.open, probabilities, -1), count)
    best = np.take_along_axis(findings.shortlist.classes, places, axis=1)
    scores = np.take_along_axis(probabilities, places, axis=1).round(6)

    names = model.settings.label_names
    answers: list[Answer] = []
    columns = best.tolist(), scores.tolist(), n_chosen.tolist(), n_ranked.tolist()
    for ids, values, chosen, shown in zip(*columns, strict=True):
        ranking: list[LabelRow] = [
            {"label": classes[ids[k]], "score": values[k]} for k in range(shown)
        ]
        for row in ranking if names else ():
            if row["label"] in names:
                row["name"] = names[row["label"]]
        answers.append({"labels": ranking[:chosen], "ranking": ranking})
    for doc in np.flatnonzero(ranked & (n_decided == 0)).tolist():
        answers[doc]["unrelated"] = True
    if evidence:
        kept = np.arange(best.shape[1]) < n_decided[:, None]
        decided = Sparse(pointers(n_decided), best[kept], scores[kept])
        phrases = label_phrases(
            reading, _reasons(model, batch, opinions, decided), len(decided.ids)
        )
        for answer, (start, end) in zip(answers, pairwise(decided.ptr.tolist()), strict=True):
            own = zip(answer["labels"], phrases[start:end], strict=False)
            answer["labels"] = [{**row, "phrases": rows} for row, rows in own]
            answer["phrases"] = in_turn(phrases[start:end])
    return answers


def _weighed(
    labeller: Labeller, method: Method, batch: Batch, findings: Findings
) -> tuple[Floats, Bools, Bools]:
    """Return the probabilities and the decision, (n_docs, width), and which records are ranked.

    A text on another subject is ranked, with scores near even, but no label is decided for it.
    """
    ranked = findings.answerable
    if method == "neighbours":
        ranked &= (findings.cues["vote.share"] * findings.open).any(axis=1)
    if labeller.subject:
        related = labeller.subject.covers(batch.corpus)
        findings = findings._replace(evidence=findings.evidence * related)
    calibration = labeller.calibration(method)
    probabilities, answered = calibration.probabilities(findings), findings.answerable
    if method == "auto" and batch.neighbours is not None:
        amount, votes = copied(batch, batch.neighbours)
        probabilities = with_copies(probabilities, findings, amount, votes, calibration.multi)
        answered |= amount == 1
    decision = calibration.decide(probabilities) & findings.open
    return probabilities, decision & (answered & ranked)[:, None], ranked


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
    model: "Model", batch: Batch, opinions: Mapping[Signal, Opinion], decided: Sparse
) -> Reasons:
    """Ask every signal that can point at words, whichever method chose the labels."""
    asked = (opinions.get(it) or it.opinion(batch) for it in model.labeller.signals("weights"))
    reasons = together([opinion.reasons(decided) for opinion in asked if opinion.reasons])
    if batch.neighbours is None:
        return reasons
    # A label that only neighbours speak for gets the phrases by which they were found.
    doc = owners(decided.ptr)
    queries = batch.authority.queries(batch.found).take(doc)
    carried = np.isin(cells(decided), cells(vote(*batch.neighbours)))
    bare = carried & (np.bincount(reasons.label, minlength=len(doc)) == 0)
    queries = queries._replace(values=queries.values * bare[owners(queries.ptr)])
    return together([reasons, of_strengths(batch.found, queries, doc)])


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

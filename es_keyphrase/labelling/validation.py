"""Choosing what depends on the data by testing on held-out training records."""

from typing import NamedTuple, get_args

import numpy as np

from ..core.rows import Method
from ..core.sparse import Bools, Floats, Ints, owners
from ..mining.authority import Pins, build
from ..mining.settings import MiningSettings
from ..mining.stream import Streamer
from ..mining.weighting import Labelled
from ..text.corpus import Corpus
from .calibration import Calibration, calibrate
from .linear import learn_linear
from .neighbours import NEIGHBOURS, nearest, vote

FOLDS = 5
FEWEST = 10  # held-out records, below which scores keep their default calibration
_ENOUGH = 1_500  # labels on held-out records
_MOST_CELLS = 3_000_000  # held-out records times classes


class Trial(NamedTuple):
    """What a model learned without some records says of them; arrays of (n_docs, n_classes)."""

    margins: Floats
    votes: Floats
    evidence: Floats  # (n_docs,)
    truth: Bools
    weights: Floats  # (n_docs,)
    unanswered: Floats  # the weights of the records with no known phrase, which are left out above


class Validated(NamedTuple):
    calibrations: dict[Method, Calibration]
    scores: dict[Method, float]  # micro-F1 on the held-out records; empty with too few
    records: int


def held_out(fold: Ints, known: Labelled) -> list[Ints]:
    """Return the labelled records of as many folds as it takes to have enough of them."""
    chosen: list[Ints] = []
    counts = np.diff(known.labels.ptr)[: len(fold)]
    labelled, total = counts > 0, 0
    most = max(_MOST_CELLS // known.n_classes, _ENOUGH)
    for number in range(FOLDS):
        docs = np.flatnonzero(labelled & (fold == number))
        if total < _ENOUGH and 0 < len(docs) < labelled.sum():
            chosen.append(docs[np.linspace(0, len(docs) - 1, min(len(docs), most)).astype(int)])
            total += int(counts[chosen[-1]].sum())
    return chosen


def try_fold(
    corpus: Corpus,
    known: Labelled,
    fold: Ints,
    tested: Ints,
    streamer: Streamer,
    settings: MiningSettings,
    pins: Pins,
    multi: bool,
) -> Trial:
    """Mine and train without the fold of the `tested` records, then score them."""
    outside = np.ones(len(corpus), np.bool_)
    outside[: len(fold)] = fold != fold[tested[0]]
    docs = np.flatnonzero(outside)
    part, seen = corpus.take(docs), known.take(docs)
    authority, _, found = build(part, streamer(part), seen, settings, pins)
    found = found.unplaced()
    linear = learn_linear(part, found, authority, seen, multi)
    voters = np.flatnonzero(np.diff(seen.labels.ptr) * seen.weights)
    stored = authority.stored(found).take(voters)

    part, answers = corpus.take(tested), known.take(tested)
    found = authority.find(part, streamer(part))
    vectors = authority.whole(found.counts)
    hits = nearest(authority.queries(found), stored, len(authority.table), NEIGHBOURS)
    truth = np.zeros((len(tested), known.n_classes), np.bool_)
    truth[owners(answers.labels.ptr), answers.labels.ids] = True
    evidence = authority.evidence(part, found)
    answered = evidence > 0
    return Trial(
        linear.scores(part, found, vectors)[answered],
        vote(hits, seen.labels.take(voters), known.n_classes)[answered],
        evidence[answered],
        truth[answered],
        answers.weights[answered],
        answers.weights[~answered],
    )


def validate(trials: list[Trial], multi: bool) -> Validated:
    """Calibrate every method on the trials, and score it there."""
    methods: tuple[Method, ...] = get_args(Method)
    count = sum(len(trial.weights) for trial in trials)
    if count < FEWEST:
        return Validated({method: Calibration.default(method, multi) for method in methods}, {}, 0)
    margins, votes, evidence, truth, weights, unanswered = map(
        np.concatenate, zip(*trials, strict=True)
    )
    calibrations, scores = {}, {}
    for method in methods:
        calibrations[method] = fit = calibrate(
            method, multi, margins, votes, evidence, truth, weights
        )
        chosen = fit.decide(fit.probabilities(margins, votes, evidence))
        both = weights @ (chosen.sum(axis=1) + truth.sum(axis=1)) + 2 * unanswered.sum()
        scores[method] = round(float(2 * weights @ (chosen & truth).sum(axis=1) / both), 4)
    return Validated(calibrations, scores, count + len(unanswered))

"""Choosing what depends on the data by testing on held-out training records."""

from typing import NamedTuple, get_args

import numpy as np

from ..core.rows import Method
from ..core.sparse import Floats, Ints, Sparse, end_to_end
from ..mining.authority import Pins, build
from ..mining.settings import MiningSettings
from ..mining.stream import Streamer
from ..mining.weighting import Labelled
from .calibration import Calibration, Truth, calibrate
from .findings import Findings, examine, joined
from .neighbours import NEIGHBOURS, nearest
from .protocol import Batch, Neighbours, Scheme, Signal, Source
from .signals import KINDS, cues_of, used_by

FOLDS = 5
FEWEST = 10  # held-out records, below which scores keep their default calibration
METHODS: tuple[Method, ...] = get_args(Method)
_ENOUGH = 1_500  # labels on held-out records
_MOST_CELLS = 1_000_000  # held-out records times classes
_MOST_SHORTLISTED = 6_000  # held-out records, however many the classes


class Course(NamedTuple):
    """The records to learn from, and one way of mining them."""

    source: Source
    known: Labelled
    scheme: Scheme
    streamer: Streamer
    mining: MiningSettings
    pins: Pins


class Trial(NamedTuple):
    """What a model learned without some records says of them."""

    findings: dict[Method, Findings]
    labels: Sparse  # (n_docs, n_classes), their own
    weights: Floats  # (n_docs,)


class Validated(NamedTuple):
    calibrations: dict[Method, Calibration]  # empty with too few held-out records
    scores: dict[Method, float]  # micro-F1 on those records
    records: int


def learn_signals(batch: Batch, known: Labelled, scheme: Scheme) -> list[Signal]:
    """Learn every signal that applies."""
    return [signal for kind in KINDS if (signal := kind.learn(batch, known, scheme)) is not None]


def default_calibrations(signals: list[Signal], scheme: Scheme) -> dict[Method, Calibration]:
    return {
        method: Calibration.default(method, scheme, cues_of(used_by(method, signals), scheme.multi))
        for method in METHODS
    }


def held_out(fold: Ints, known: Labelled, every: bool = False) -> list[Ints]:
    """Return the labelled records of as many folds as it takes to have enough, or of `every`."""
    chosen: list[Ints] = []
    counts = np.diff(known.labels.ptr)[: len(fold)]
    labelled, total = counts > 0, 0
    most = len(fold) if every else max(_MOST_CELLS // known.n_classes, _MOST_SHORTLISTED)
    for number in range(int(fold.max(initial=0)) + 1):
        docs = np.flatnonzero(labelled & (fold == number))
        if (every or total < _ENOUGH) and 0 < len(docs) < labelled.sum():
            chosen.append(docs[np.linspace(0, len(docs) - 1, min(len(docs), most)).astype(int)])
            total += int(counts[chosen[-1]].sum())
    return chosen


def try_fold(
    course: Course, fold: Ints, tested: Ints, methods: tuple[Method, ...] = METHODS
) -> Trial:
    """Mine and learn without the fold of the `tested` records, then examine them."""
    source, known, scheme, streamer, mining, pins = course
    outside = np.ones(len(source.corpus), np.bool_)
    outside[: len(fold)] = fold != fold[tested[0]]
    docs = np.flatnonzero(outside)
    part, seen = source.corpus.take(docs), known.take(docs)
    authority, _, found = build(part, streamer(part), seen, mining, pins)
    taught = Batch(part, authority, found, source=source, rows=docs)
    signals = learn_signals(taught, seen, scheme)

    part = source.corpus.take(tested)
    batch = Batch(part, authority, authority.find(part, streamer(part)), source=source, rows=tested)
    if methods != ("weights",):
        voters = np.flatnonzero(np.diff(seen.labels.ptr) * seen.weights)
        stored, queries = authority.stored(found).take(voters), authority.queries(batch.found)
        hits = nearest(queries, stored, len(authority.table), NEIGHBOURS)
        batch.neighbours = Neighbours(hits, seen.labels.take(voters))
    asked = dict.fromkeys(signal for method in methods for signal in used_by(method, signals))
    opinions = {signal: signal.opinion(batch) for signal in asked}
    everything = np.ones(known.n_classes, np.bool_)
    findings = {}
    for method in methods:
        own = {signal: opinions[signal] for signal in used_by(method, signals)}
        findings[method] = examine(batch, own, scheme, everything)
    return Trial(findings, known.labels.take(tested), known.weights[tested])


def validate(trials: list[Trial], scheme: Scheme) -> Validated:
    """Calibrate each method of the trials on them, and score it there."""
    if sum(int((next(iter(it.findings.values())).answerable).sum()) for it in trials) < FEWEST:
        return Validated({}, {}, 0)
    labels = end_to_end([trial.labels for trial in trials])
    weights, due = np.concatenate([trial.weights for trial in trials]), np.diff(labels.ptr)
    calibrations, scores = {}, {}
    for method in trials[0].findings:
        findings = joined([trial.findings[method] for trial in trials])
        right = findings.shortlist.pick(labels) > 0
        docs = np.flatnonzero(findings.answerable)
        if not len(docs):
            continue
        findings, truth = findings.take(docs), Truth(right[docs], due[docs], weights[docs])
        calibrations[method] = fitted = calibrate(method, scheme, findings, truth)
        chosen = fitted.decide(fitted.probabilities(findings))
        # A record that gets no answer counts as one wrong label.
        given = np.ones(len(due))
        given[docs] = chosen.sum(axis=1)
        hits = truth.weights @ (chosen & truth.right).sum(axis=1)
        scores[method] = round(float(2 * hits / (weights @ (given + due))), 4)
    return Validated(calibrations, scores, len(weights))

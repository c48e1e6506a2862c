"""Margins and votes to probabilities, by a few coefficients fitted on held-out records.

With one label a record, the probabilities are a softmax over the classes; with several, each
class has its own. The blend of `auto` is nothing more than a fit to both margins and votes.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..core.logistic import fit, link
from ..core.rows import Method
from ..core.sparse import Bools, Floats

_CLOSE = 0.5  # a gap to the best margin counts less and less from about here


class _Signal(NamedTuple):
    """`start` also serves when there is too little to validate on.

    Floors keep the order of margins and of votes, and keep votes counting.
    """

    of: Callable[[Floats], Floats]
    start: float
    floor: float


def _best(values: Floats) -> Floats:
    best: Floats = values.max(axis=1, keepdims=True)
    return best


# The last of each list is for records with several labels only.
_OF_MARGINS = [
    _Signal(lambda margins: margins, 4, 0.2),
    _Signal(lambda margins: -np.log1p((_best(margins) - margins) / _CLOSE), 0, 0),
    _Signal(lambda margins: np.minimum(margins, 0), 0, 0),
]
_OF_VOTES = [
    _Signal(lambda votes: votes, 3, 0.3),
    _Signal(np.sqrt, 2, 0),
    _Signal(lambda votes: votes / np.maximum(_best(votes), 1e-9), 1, 0),
]


def _signals(method: Method, multi: bool) -> list[tuple[_Signal, bool]]:
    """Return a method's signals, each with whether it is made of votes."""
    margins = [(it, False) for it in _OF_MARGINS[: 2 + multi] if method != "neighbours"]
    votes = [(it, True) for it in _OF_VOTES[: 2 + multi] if method != "weights"]
    constant = _Signal(np.ones_like, -4 if votes else 0, -math.inf), False
    return margins + votes + [constant] * multi


def _odds(p: Floats) -> Floats:
    """Log-odds, bounded so that near-certain answers do not rule a fit."""
    p = np.clip(p, 1e-4, 1 - 1e-4)
    return np.log(p / (1 - p))


@dataclass(frozen=True)
class Calibration:
    method: Method
    multi: bool
    coefficients: tuple[float, ...]
    # A softmax is too sure of easy records and too shy of hard ones, so the best label's
    # log-odds get a slope and an offset of their own.
    correction: tuple[float, ...] = (1.0, 0.0)
    threshold: float = 0.5  # with several labels, those after the best need this probability
    # Validation says nothing of a text with less evidence than nearly all the held-out records
    # had, so below this amount the odds are drawn towards even.
    usual_evidence: float = 1.0

    def __post_init__(self) -> None:
        numbers = (*self.coefficients, *self.correction, self.threshold, self.usual_evidence)
        if not isinstance(self.multi, bool) or not self.usual_evidence > 0:
            raise ValueError("the calibration is out of range")
        expected = len(_signals(self.method, self.multi)) + 4
        if len(numbers) != expected or not all(map(math.isfinite, numbers)):
            raise ValueError("the calibration does not fit its method")

    @classmethod
    def default(cls, method: Method, multi: bool) -> "Calibration":
        return cls(method, multi, tuple(signal.start for signal, _ in _signals(method, multi)))

    def signals(self, margins: Floats, votes: Floats) -> list[Floats]:
        pairs = _signals(self.method, self.multi)
        return [signal.of(votes if of_votes else margins) for signal, of_votes in pairs]

    def probabilities(
        self, margins: Floats, votes: Floats, evidence: Floats, allowed: Bools | None = None
    ) -> Floats:
        """Return (n_docs, n_classes); a class that is not allowed gets 0."""
        logits = np.zeros(margins.shape)
        for coefficient, signal in zip(
            self.coefficients, self.signals(margins, votes), strict=True
        ):
            logits += coefficient * signal
        trust = np.sqrt(np.clip(evidence / self.usual_evidence, 1e-4, 1))[:, None]
        logits = np.minimum(logits, logits * trust) if self.multi else logits * trust
        if allowed is not None:
            logits[:, ~allowed] = -1e9
        p = link(logits, self.multi)
        if self.multi:
            return p
        best = np.arange(len(p)), p.argmax(axis=1)
        slope, offset = self.correction
        corrected = link(slope * _odds(p[best]) + offset, True)
        p[best] = 0
        rest = p.sum(axis=1)
        p /= np.maximum(rest, 1e-300)[:, None]
        # The best label stays a little ahead of the next, however the rest is shared out.
        second = p.max(axis=1)
        corrected = np.where(rest > 0, np.maximum(corrected, second / (1 + second) + 1e-5), 1)
        p *= 1 - corrected[:, None]
        p[best] = corrected
        return p

    def decide(self, probabilities: Floats) -> Bools:
        chosen = probabilities >= (self.threshold if self.multi else np.inf)
        chosen[np.arange(len(chosen)), probabilities.argmax(axis=1)] = True
        return chosen


def calibrate(
    method: Method,
    multi: bool,
    margins: Floats,
    votes: Floats,
    evidence: Floats,
    truth: Bools,
    weights: Floats,
) -> Calibration:
    """Fit to held-out records: arrays of (n_docs, n_classes), and two of (n_docs,)."""
    usual = float(np.sort(evidence)[len(evidence) // 20])
    found = replace(Calibration.default(method, multi), usual_evidence=usual)
    signals = np.stack(found.signals(margins, votes)).astype(np.float64)
    weights = (weights / weights.mean())[:, None]
    floors = np.array([signal.floor for signal, _ in _signals(method, multi)])
    start = np.array(found.coefficients, np.float64)
    found = replace(found, coefficients=fit(signals, truth, weights, multi, start, floors))
    p = found.probabilities(margins, votes, evidence)
    if multi:
        return replace(found, threshold=_best_threshold(p, truth, weights))
    right = np.take_along_axis(truth, p.argmax(axis=1)[:, None], axis=1)
    odds = _odds(_best(p))
    start, floors = np.array(found.correction), np.array([0.3, -math.inf])
    # Held firmly, or a few dozen records that all came out right would make every answer certain.
    signals = np.stack([odds, np.ones_like(odds)])
    correction = fit(signals, right, weights, True, start, floors, precision=10)
    return replace(found, correction=correction)


def _best_threshold(p: Floats, truth: Bools, weights: Floats) -> float:
    """Return the threshold of the best micro-F1. For true probabilities that is half of it."""
    p = np.where(p == _best(p), 1.0, p)
    wanted = float((weights * truth).sum())
    likely = p >= 0.02
    p, right, weights = p[likely], truth[likely], np.broadcast_to(weights, p.shape)[likely]
    best = max(
        2 * (weights * right)[p >= cut].sum() / (weights[p >= cut].sum() + wanted)
        for cut in np.arange(0.02, 0.9, 0.02)
    )
    return max(float(best) / 2, 0.05)

"""Margins and votes to probabilities, by a few coefficients fitted on held-out records.

With one label a record, the probabilities are a softmax over the classes; with several, each
class has its own. The blend of `auto` is nothing more than a fit to both margins and votes.
"""

from dataclasses import dataclass

import numpy as np

from ..rows import Method
from ..sparse import Bools, Floats

# Each signal's starting coefficient, which also serves when there is too little to validate on,
# and its floor. Floors keep the order of margins and of votes, and keep votes counting.
_SIGNALS = {
    "margin": (4.0, 0.2),
    "behind": (0.0, 0.0),
    "vote": (3.0, 0.3),
    "root": (2.0, 0.0),
    "relative": (1.0, 0.0),
    "constant": (0.0, -np.inf),
}
_CLOSE = 0.5  # a gap to the best margin counts less and less from about here
_PRIOR = 0.1  # the precision that draws each coefficient to where it started


def _names(method: Method, multi: bool) -> list[str]:
    margins = [] if method == "neighbours" else ["margin", "behind"]
    votes = [] if method == "weights" else ["vote", "root", "relative"][: 2 + multi]
    return margins + votes + ["constant"] * multi


def _signals(names: list[str], margins: Floats, votes: Floats) -> list[Floats]:
    make = {
        "margin": lambda: margins,
        "behind": lambda: -np.log1p((margins.max(axis=1, keepdims=True) - margins) / _CLOSE),
        "vote": lambda: votes,
        "root": lambda: np.sqrt(votes),
        "relative": lambda: votes / np.maximum(votes.max(axis=1, keepdims=True), 1e-9),
        "constant": lambda: np.ones_like(margins),
    }
    return [make[name]() for name in names]  # type: ignore[no-untyped-call]


def _link(logits: Floats, multi: bool) -> Floats:
    if multi:
        return 0.5 + 0.5 * np.tanh(logits / 2)
    powers: Floats = np.exp(logits - logits.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Calibration:
    method: Method
    multi: bool
    coefficients: tuple[float, ...]
    threshold: float  # labels after the best are given from this probability on

    def __post_init__(self) -> None:
        if len(self.coefficients) != len(_names(self.method, self.multi)):
            raise ValueError("the calibration does not fit its method")

    @classmethod
    def default(cls, method: Method, multi: bool) -> "Calibration":
        start = {name: value for name, (value, _) in _SIGNALS.items()}
        start["constant"] = 0.0 if method == "weights" else -4.0
        return cls(method, multi, tuple(start[name] for name in _names(method, multi)), 0.5)

    def probabilities(self, margins: Floats, votes: Floats, allowed: Bools | None = None) -> Floats:
        """Return (n_docs, n_classes); a class that is not allowed gets 0."""
        signals = _signals(_names(self.method, self.multi), margins, votes)
        logits = np.zeros(margins.shape)
        for coefficient, signal in zip(self.coefficients, signals, strict=True):
            logits += coefficient * signal
        if allowed is not None:
            logits[:, ~allowed] = -1e9
        return _link(logits, self.multi)

    def decide(self, probabilities: Floats) -> Bools:
        chosen = probabilities >= (self.threshold if self.multi else np.inf)
        chosen[np.arange(len(chosen)), probabilities.argmax(axis=1)] = True
        return chosen


def calibrate(
    method: Method, multi: bool, margins: Floats, votes: Floats, truth: Bools, weights: Floats
) -> Calibration:
    """Fit to held-out records: arrays of (n_docs, n_classes), and each record's weight."""
    names = _names(method, multi)
    signals = np.stack(_signals(names, margins, votes)).astype(np.float64)
    weights = (weights / weights.mean())[:, None]
    target = truth if multi else truth / truth.sum(axis=1, keepdims=True)
    start = np.array(Calibration.default(method, multi).coefficients)
    floors = np.array([_SIGNALS[name][1] for name in names])
    flat = signals.reshape(len(names), -1)

    def evaluate(theta: Floats) -> tuple[float, Floats]:
        p = _link((theta @ flat).reshape(truth.shape), multi)
        likelihood = np.log(np.where(truth, p, 1 - p if multi else 1) + 1e-12)
        loss = -(weights * likelihood * (1 if multi else target)).sum()
        return float(loss + _PRIOR * ((theta - start) ** 2).sum() / 2), p

    theta = start
    loss, p = evaluate(theta)
    for _ in range(30):
        slope = flat @ (weights * (p - target)).ravel() + _PRIOR * (theta - start)
        curve = (flat * (weights * (p * (1 - p) if multi else p)).ravel()) @ flat.T
        if not multi:
            means = (signals * p).sum(axis=2)
            curve -= (means * weights.T) @ means.T
        curve += _PRIOR * np.eye(len(names))
        free = (theta > floors) | (slope < 0)
        step = np.zeros(len(names))
        step[free] = np.linalg.solve(curve[np.ix_(free, free)], slope[free])
        if step @ slope < 0.01:
            break
        for shrink in 0.5 ** np.arange(12):
            trial = np.maximum(theta - shrink * step, floors)
            trial_loss, trial_p = evaluate(trial)
            if trial_loss < loss:
                theta, loss, p = trial, trial_loss, trial_p
                break
        else:
            break
    threshold = _best_threshold(p, truth, weights) if multi else 0.5
    return Calibration(method, multi, tuple(theta.tolist()), threshold)


def _best_threshold(p: Floats, truth: Bools, weights: Floats) -> float:
    """Return the threshold of the best micro-F1. For true probabilities that is half of it."""
    p = np.where(p == p.max(axis=1, keepdims=True), 1.0, p)
    wanted = float((weights * truth).sum())
    likely = p >= 0.02
    p, right, weights = p[likely], truth[likely], np.broadcast_to(weights, p.shape)[likely]
    best = max(
        2 * (weights * right)[p >= cut].sum() / (weights[p >= cut].sum() + wanted)
        for cut in np.arange(0.02, 0.9, 0.02)
    )
    return max(float(best) / 2, 0.05)

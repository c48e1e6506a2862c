"""The signals' cues to probabilities, by coefficients fitted on held-out records.

With one label a record, the probabilities are a softmax over the shortlist; with several, each
class has its own. A method's blend of signals is nothing more than a fit to all their cues.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..core.logistic import fit, link
from ..core.rows import Method
from ..core.sparse import Bools, Floats
from .findings import Findings
from .protocol import Scheme
from .shortlist import row_best
from .signals import KINDS, cues_of

_CONSTANT = "constant"
_SURE = 1e-4
_PRECISION = 0.15  # holds coefficients back where a few held-out records all come out right
_CLOSED = -1e9  # the logit of a place that holds no class to give


class Truth(NamedTuple):
    """The real labels of held-out records."""

    right: Bools  # (n_docs, width): the shortlisted class is one of the record's
    due: Floats  # (n_docs,) how many labels it has, shortlisted or not
    weights: Floats  # (n_docs,) how many records it stands for


def _odds(p: Floats) -> Floats:
    """Log-odds, bounded so that near-certain answers do not rule a fit."""
    p = np.clip(p, _SURE, 1 - _SURE)
    return np.log(p / (1 - p))


@dataclass(frozen=True)
class Calibration:
    method: Method
    multi: bool
    coefficients: Mapping[str, float]  # by the cue's full name
    # The blend is too sure of easy records and too shy of hard ones, so the best label's
    # log-odds get a slope and an offset of their own.
    correction: tuple[float, ...] = (1.0, 0.0)
    threshold: float = 0.5  # with several labels, those after the best need this probability
    # Validation says nothing of a text with less evidence than nearly all the held-out records
    # had, so below this amount the odds are drawn towards even.
    usual_evidence: float = 1.0
    shortlisted: bool = False  # it was fitted to shortlists, and holds only for them

    def __post_init__(self) -> None:
        numbers = *self.coefficients.values(), *self.correction, self.threshold, self.usual_evidence
        if {type(self.multi), type(self.shortlisted)} != {bool} or not self.usual_evidence > 0:
            raise ValueError("the calibration is out of range")
        if len(self.correction) != 2 or not all(map(math.isfinite, numbers)):
            raise ValueError("the calibration is not whole")

    @classmethod
    def default(cls, method: Method, scheme: Scheme, cues: Collection[str]) -> "Calibration":
        """Return the blend of the named cues that serves when nothing has been validated."""
        declared = cues_of(KINDS, scheme.multi)
        coefficients = {name: declared[name].start for name in cues}
        if scheme.multi:  # a vote only ever adds to a logit, while a margin is mostly below zero
            coefficients[_CONSTANT] = 0 if method == "weights" else -4
        return cls(method, scheme.multi, coefficients, shortlisted=scheme.shortlisted)

    def weighs(self, signal: str) -> bool:
        return any(it for name, it in self.coefficients.items() if name.startswith(f"{signal}."))

    def probabilities(self, findings: Findings) -> Floats:
        """Return (n_docs, width); a place that is not open gets 0."""
        in_phrases = np.sqrt(np.clip(findings.evidence / self.usual_evidence, 1e-4, 1))
        trust = np.max([in_phrases, *findings.trust.values()], axis=0)[:, None]
        logits = np.full(findings.open.shape, self.coefficients.get(_CONSTANT, 0.0))
        for name, values in findings.cues.items():
            if findings.trust and name.partition(".")[0] not in findings.trust:
                # Where another signal has more to go on, the phrases tell classes apart less.
                mean = _row_mean(values, findings.open)
                values = mean + (values - mean) * in_phrases[:, None] / trust
            logits += self.coefficients.get(name, 0.0) * values
        logits = np.minimum(logits, logits * trust) if self.multi else logits * trust
        p = link(np.where(findings.open, logits, _CLOSED), self.multi)
        return self._each_corrected(p) if self.multi else self._all_corrected(p) * findings.open

    def _corrected(self, best: Floats) -> Floats:
        slope, offset = self.correction
        return link(slope * _odds(best) + offset, True)

    def _each_corrected(self, p: Floats) -> Floats:
        """Correct the best label, and each other the more as it comes near to that one."""
        best = np.clip(row_best(p), _SURE, 1 - _SURE)
        # A factor above 1/e keeps the labels in their order.
        factor = np.maximum(self._corrected(best) / best, 0.4)
        return np.minimum(p * factor ** (p / best), 1)

    def _all_corrected(self, p: Floats) -> Floats:
        """Correct the best label, and share what is left among the others as before."""
        best = np.arange(len(p)), p.argmax(axis=1)
        corrected = self._corrected(p[best])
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


def _row_mean(values: Floats, counted: Bools) -> Floats:
    totals = (values * counted).sum(axis=1, keepdims=True)
    mean: Floats = totals / np.maximum(counted.sum(axis=1, keepdims=True), 1)
    return mean


def calibrate(method: Method, scheme: Scheme, findings: Findings, truth: Truth) -> Calibration:
    """Fit to held-out records, all of them answerable."""
    amounts = np.sort(findings.evidence[findings.evidence > 0])
    usual = float(amounts[len(amounts) // 20]) if len(amounts) else 1.0
    found = replace(Calibration.default(method, scheme, findings.cues), usual_evidence=usual)
    truth = truth._replace(weights=truth.weights / truth.weights.mean())
    found = replace(found, coefficients=_fitted(found, findings, truth))
    p = found.probabilities(findings)
    right = np.take_along_axis(truth.right, p.argmax(axis=1)[:, None], axis=1)
    odds = _odds(row_best(p))
    start, floors = np.array(found.correction), np.array([0.3, -math.inf])
    # Held firmly, or a few dozen records that all came out right would make every answer certain.
    cues = np.stack([odds, np.ones_like(odds)])
    correction = fit(cues, right, truth.weights[:, None], True, start, floors, precision=10)
    found = replace(found, correction=correction)
    if scheme.multi:
        return replace(found, threshold=_best_threshold(found.probabilities(findings), truth))
    return found


def _fitted(default: Calibration, findings: Findings, truth: Truth) -> dict[str, float]:
    names, declared = list(default.coefficients), cues_of(KINDS, default.multi)
    start = np.array(list(default.coefficients.values()), np.float64)
    floors = np.array([declared[name].floor if name in declared else -math.inf for name in names])
    ones = np.ones(findings.open.shape, np.float32)
    cues = np.stack([findings.cues.get(name, ones) for name in names]).astype(np.float64)
    # A softmax learns nothing from a record whose label is not on its shortlist.
    rows = slice(None) if default.multi else truth.right.any(axis=1)
    examples = cues[:, rows], truth.right[rows], truth.weights[rows, None]
    fitted = fit(*examples, default.multi, start, floors, _PRECISION, findings.open[rows])
    return dict(zip(names, fitted, strict=True))


def _best_threshold(p: Floats, truth: Truth) -> float:
    """Return the threshold of the best micro-F1. For true probabilities that is half of it."""
    p = np.where(p == row_best(p), 1.0, p)
    wanted = float(truth.weights @ truth.due)
    likely = p >= 0.02
    weights = np.broadcast_to(truth.weights[:, None], p.shape)[likely]
    p, right = p[likely], truth.right[likely]
    best = max(
        2 * (weights * right)[p >= cut].sum() / (weights[p >= cut].sum() + wanted)
        for cut in np.arange(0.02, 0.9, 0.02)
    )
    return max(float(best) / 2, 0.05)

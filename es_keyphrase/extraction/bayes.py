"""Naive Bayes over binned features, each feature's evidence weighted by a logistic fit."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson

from ..core.kernel import kernel
from ..core.logistic import fit, link
from ..core.sparse import Bools, Floats, Ints
from .candidates import Candidates
from .counts import stored_array
from .features import FEATURES, Feature

BINS = 16
NO_EDGE = 1e11  # pads the edges of a feature that has fewer bins
SHIPPED = Path(__file__).parent / "likelihoods.json"

_ZERO = np.float32(0)
_PHRASE = len(Feature)
_BLOCK = 1024  # candidates scored at once, which stay in the processor's cache


class Firmness(NamedTuple):
    """How firmly tables hold on to their values against the evidence of new examples."""

    bins: float = 8.0  # as many keywords in each bin
    weights: float = 20.0  # the inverse of a weight's variance


@dataclass(frozen=True)
class Bayes:
    """The log odds of a keyword are a constant plus each feature's weighted log ratio."""

    edges: Floats  # (n_features, BINS - 1) float32: a value at an edge is in the bin above
    ratios: Floats  # (n_features, BINS) float32: log P(bin | keyword) / P(bin | other)
    weights: Floats  # (n_features + 1,) float32: the last is the constant
    calibration: Floats  # (2,) float32: a slope and a constant, from log odds to final ones

    @classmethod
    def blank(cls, edges: Floats) -> "Bayes":
        """Return tables that know nothing yet."""
        return cls(
            edges,
            np.zeros((len(edges), BINS), np.float32),
            np.zeros(len(edges) + 1, np.float32),
            np.array([1, 0], np.float32),
        )

    @cached_property
    def _evidence(self) -> Floats:
        return self.ratios * self.weights[:-1, None]

    def word_evidence(self, measures: Floats) -> Floats:
        """Return what each form adds to the log odds in each role: (n_forms, n_roles)."""
        columns = np.ascontiguousarray(measures.T)
        return _word_evidence(columns, self.edges[_PHRASE:], self._evidence[_PHRASE:])

    def log_odds(self, features: Floats, found: Candidates, form: Ints, by_role: Floats) -> Floats:
        """Score candidates by their phrase features and the `word_evidence` of their words."""
        evidence = self._evidence[:_PHRASE]
        base = np.float32(self.weights[-1] + evidence[:, 0].sum())
        steps = np.diff(evidence, axis=1)
        return _log_odds(
            features, self.edges, steps, base, found.start, found.end, found.first, form, by_role
        )

    def adapted(
        self, features: Floats, keyword: Bools, stands_for: Floats, firmness: Firmness
    ) -> "Bayes":
        """Move the tables towards some examples, the further the more there are.

        features: (n_features, n_examples). `stands_for`: how many candidates each example is.
        """
        bins = _bins(features, self.edges)
        known, other = (
            np.stack([np.bincount(row, stands_for * side, BINS + 1)[:BINS] for row in bins])
            for side in (keyword, ~keyword)
        )
        # The keywords that each bin would hold, were the present ratios right.
        expected = other * np.exp(self.ratios)
        expected *= known.sum(1, keepdims=True) / (expected.sum(1, keepdims=True) + 1e-9)
        ratios = self.ratios + np.log((known + firmness.bins) / (expected + firmness.bins))
        terms = np.vstack([_looked_up(ratios, bins), np.ones(len(keyword))])
        held = np.append(np.full(len(ratios), firmness.weights), 1.0)
        weights = _fitted(
            terms, keyword, stands_for, self.weights, np.full(len(held), -np.inf), held
        )
        return replace(self, ratios=ratios.astype(np.float32), weights=weights)

    def calibrated(self, odds: Floats, keyword: Bools, stands_for: Floats) -> "Bayes":
        """Fit the step from some examples' log odds to how often they are keywords."""
        terms = np.stack([odds, np.ones(len(odds))])
        # The slope's floor keeps scores falling down the list.
        start, floors, held = np.array([[1, 0], [0.1, -np.inf], [100, 1]])
        fitted = _fitted(terms, keyword, stands_for, start, floors, held)
        return replace(self, calibration=fitted)

    def probability(self, odds: Floats) -> Floats:
        slope, constant = self.calibration.tolist()
        return link(slope * odds.astype(np.float64) + constant, independent=True)

    def to_arrays(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name) for part in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Bayes":
        blank = cls.blank(np.empty((len(FEATURES), BINS - 1), np.float32)).to_arrays()
        return cls(
            **{name: stored_array(arrays, name, np.float32, a.shape) for name, a in blank.items()}
        )


@cache
def shipped() -> dict[str, Bayes]:
    """Return the tables for a text "alone", an "untaught" collection and a "taught" one."""
    return {
        name: Bayes.from_arrays({part: np.array(v, np.float32) for part, v in tables.items()})
        for name, tables in orjson.loads(SHIPPED.read_bytes())["tables"].items()
    }


def _bins(features: Floats, edges: Floats) -> Ints:
    """Return each value's bin, and BINS for NaN."""
    bins = np.isnan(features) * np.uint8(BINS)
    for edge in edges.T:
        bins += features >= edge[:, None]
    return bins


def _looked_up(table: Floats, bins: Ints) -> Floats:
    padded = np.pad(table, ((0, 0), (0, 1)))
    return padded.take(bins + (BINS + 1) * np.arange(len(table), dtype=np.int16)[:, None])


def _fitted(
    terms: Floats, keyword: Bools, stands_for: Floats, start: Floats, floors: Floats, held: Floats
) -> Floats:
    """Return the logistic weights of `terms`, (n_terms, n_examples), held near `start`."""
    truth, weights = keyword[:, None], stands_for[:, None]
    found = fit(terms[:, :, None], truth, weights, True, start.astype(np.float64), floors, held)
    return np.array(found, np.float32)


@kernel
def _word_evidence(measures: Floats, edges: Floats, evidence: Floats) -> Floats:
    """Add up the evidence of each form's measures in each role: (n_forms, len(ROLES)) float32.

    measures: (n_measures, n_forms). edges, evidence: a row for each role and measure, in turn.
    """
    size = measures.shape[1]
    sums = np.zeros((len(edges) // len(measures), size), np.float32)
    bins = np.empty(size, np.uint8)
    for row in range(len(edges)):
        role, values = row // len(measures), measures[row % len(measures)]
        bins[:] = 0
        for edge in edges[row]:
            for form in range(size):
                bins[form] += values[form] >= edge
        for form in range(size):
            sums[role, form] += evidence[row, bins[form]]
    return np.ascontiguousarray(sums.T)


@kernel
def _log_odds(
    features: Floats,
    edges: Floats,
    steps: Floats,
    base: Any,
    start: Ints,
    end: Ints,
    first: Ints,
    form: Ints,
    by_role: Floats,
) -> Floats:
    """Add up each candidate's evidence: (n_candidates,) float32.

    features: (len(Feature), n_candidates). edges, steps: (n_features, BINS - 1), each bin's lower
    edge and what passing it adds to `base`. start, end, first: as in `Candidates`.
    form: (n_words,). by_role: (n_forms, len(ROLES)), from `word_evidence`.
    """
    odds = np.empty(len(first), np.float32)
    for c in range(len(first)):
        left, right = start[first[c]], end[first[c]] - 1
        if left == right:
            odds[c] = base + by_role[form[left], 0]
        else:
            odds[c] = base + by_role[form[left], 1] + by_role[form[right], 2]
    # A step for each edge passed, which needs no branch, is faster than finding the bin.
    for block in range(0, len(odds), _BLOCK):
        sums = odds[block : block + _BLOCK]
        for feature in range(len(features)):
            values = features[feature, block : block + _BLOCK]
            for k in range(BINS - 1):
                edge, step = edges[feature, k], steps[feature, k]
                if edge >= NO_EDGE / 2:
                    break
                for c in range(len(sums)):
                    sums[c] += step if values[c] >= edge else _ZERO
    return odds

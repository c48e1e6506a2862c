"""Fitting a handful of coefficients by maximum likelihood, with Newton's method."""

import numpy as np

from .sparse import Bools, Floats


def link(logits: Floats, independent: bool) -> Floats:
    """Return a sigmoid of each logit if they are independent, else a softmax of each row."""
    if independent:
        return 0.5 + 0.5 * np.tanh(logits / 2)
    powers: Floats = np.exp(logits - logits.max(axis=1, keepdims=True))
    powers /= powers.sum(axis=1, keepdims=True)
    return powers


def fit(
    inputs: Floats,
    truth: Bools,
    weights: Floats,
    independent: bool,
    start: Floats,
    floors: Floats,
    precision: float | Floats = 0.1,
    counted: Bools | None = None,
) -> tuple[float, ...]:
    """Return the coefficients, none under its floor, whose logits best explain the truth.

    inputs: (n_inputs, n_docs, n_classes). truth: (n_docs, n_classes). weights: (n_docs, 1).
    `precision`, one for all or one for each, draws the coefficients to where they started.
    `counted`, shaped as `truth`, leaves out the places that are false.
    """
    target = truth if independent else truth / truth.sum(axis=1, keepdims=True)
    left_out = 0.0 if counted is None else np.where(counted, 0, -1e9)
    flat = inputs.reshape(len(start), -1)

    def evaluate(theta: Floats) -> tuple[float, Floats]:
        p = link((theta @ flat).reshape(truth.shape) + left_out, independent)
        likelihood = np.log(np.where(truth, p, 1 - p if independent else 1) + 1e-12)
        loss = -(weights * likelihood * (1 if independent else target)).sum()
        return float(loss + (precision * (theta - start) ** 2).sum() / 2), p

    theta = start
    loss, p = evaluate(theta)
    for _ in range(30):
        slope = flat @ (weights * (p - target)).ravel() + precision * (theta - start)
        curve = (flat * (weights * (p * (1 - p) if independent else p)).ravel()) @ flat.T
        if not independent:
            means = (inputs * p).sum(axis=2)
            curve -= (means * weights.T) @ means.T
        curve += precision * np.eye(len(start))
        free = (theta > floors) | (slope < 0)
        step = np.zeros(len(start))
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
    return tuple(theta.tolist())

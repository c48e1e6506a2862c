"""Asking a method's signals about a batch of records."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..core.sparse import Bools, Floats, Ints, Sparse
from .protocol import Batch, Opinion, Scheme, Signal
from .shortlist import FEW_CLASSES, Shortlist, row_best
from .signals import Vote, cues_of

_STANDING = 8


class Findings(NamedTuple):
    """All that the calibration weighs."""

    shortlist: Shortlist
    cues: dict[str, Floats]  # by full name, each (n_docs, width)
    open: Bools  # (n_docs, width): the place holds a class that may be given
    evidence: Floats  # (n_docs,) how much the known phrases give to go on
    trust: dict[str, Floats]  # (n_docs,) for each signal that does not rest on those phrases

    @property
    def answerable(self) -> Bools:
        grounds: Bools = np.any([it > 0 for it in (self.evidence, *self.trust.values())], axis=0)
        return grounds & self.open.any(axis=1)

    def take(self, docs: Ints) -> "Findings":
        return Findings(
            self.shortlist._replace(classes=self.shortlist.classes[docs]),
            {name: values[docs] for name, values in self.cues.items()},
            self.open[docs],
            self.evidence[docs],
            {name: values[docs] for name, values in self.trust.items()},
        )


def examine(
    batch: Batch, opinions: Mapping[Signal, Opinion], scheme: Scheme, allowed: Bools
) -> Findings:
    """Shortlist classes for each record, and work out every cue for them.

    `allowed` marks the classes of the model, then those that only neighbours carry.
    """
    n_docs, n_learned = len(batch.corpus), len(scheme.classes)
    shortlist = Shortlist.of_all(n_docs, len(allowed))
    if scheme.shortlisted:
        proposals = [it.proposals for it in opinions.values() if it.proposals is not None]
        shortlist = Shortlist.of([*proposals, _standing(n_docs, allowed)], len(allowed))
    filled = shortlist.classes >= 0
    measured = {signal: opinion.measures(shortlist) for signal, opinion in opinions.items()}
    votes = next((it["share"] for signal, it in measured.items() if isinstance(signal, Vote)), None)
    cues = {}
    for signal, measures in measured.items():
        if not isinstance(signal, Vote) and (len(allowed) > n_learned or not filled.all()):
            learned = filled & (shortlist.classes < n_learned)
            measures = {name: _completed(it, learned, votes) for name, it in measures.items()}
        for name, cue in cues_of([signal], scheme.multi).items():
            if cue.measure in measures:
                cues[name] = cue.of(measures[cue.measure])
    trust = {signal.name: it.trust for signal, it in opinions.items() if it.trust is not None}
    return Findings(shortlist, cues, filled & allowed[shortlist.classes], batch.evidence, trust)


def _standing(n_docs: int, allowed: Bools) -> Sparse:
    """Propose for every record all the allowed classes if they are few, else enough to rank."""
    wanted = np.flatnonzero(allowed)
    wanted = wanted if len(wanted) <= FEW_CLASSES else wanted[:_STANDING]
    ptr, ids = np.arange(n_docs + 1) * len(wanted), np.tile(wanted, n_docs)
    return Sparse(ptr, ids, np.ones(len(ids), np.float32))


def _completed(values: Floats, learned: Bools, votes: Floats | None) -> Floats:
    """Give a measure to the places that a signal cannot judge.

    An empty place gets the row's worst. For a label added since mining its votes stand in: it
    ranges from the row's worst, with none, to its best, with as many as any label.
    """
    some = learned.any(axis=1, keepdims=True)
    low = np.where(some, -row_best(np.where(learned, -values, -np.inf)), 0)
    if votes is not None:
        high = np.where(some, row_best(np.where(learned, values, -np.inf)), 0)
        low = low + (high - low) * votes / np.maximum(row_best(votes), 1e-9)
    return np.where(learned, values, low)


def joined(parts: Sequence[Findings]) -> Findings:
    """Lay the findings of several batches end to end, with the cues that all of them have."""
    width = max(part.open.shape[1] for part in parts)

    def stacked(arrays: Sequence[np.ndarray], fill: int = 0) -> np.ndarray:
        margins = [((0, 0), (0, width - array.shape[1])) for array in arrays]
        padded = zip(arrays, margins, strict=True)
        return np.concatenate([np.pad(it, margin, constant_values=fill) for it, margin in padded])

    first = parts[0]
    names = [name for name in first.cues if all(name in part.cues for part in parts)]
    trusted = [name for name in first.trust if all(name in part.trust for part in parts)]
    return Findings(
        first.shortlist._replace(classes=stacked([it.shortlist.classes for it in parts], -1)),
        {name: stacked([part.cues[name] for part in parts]) for name in names},
        stacked([part.open for part in parts]),
        np.concatenate([part.evidence for part in parts]),
        {name: np.concatenate([part.trust[name] for part in parts]) for name in trusted},
    )

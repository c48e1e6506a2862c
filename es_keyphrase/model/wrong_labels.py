"""The labelled records whose labels are probably wrong."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..core.rows import Progress, silent
from ..core.sparse import Sparse, pointers
from ..labelling.doubt import Doubts, doubts
from ..labelling.folds import fingerprint
from ..text.records import Record
from .held_out import HeldOut, held_out_probabilities
from .settings import Settings

_COPIES = 20  # named for one record
# With several labels, a suggestion changes only those whose doubt is this great.
_DROPPED, _ADDED = 0.95, 0.7
_FAINT = 1e-9  # so that two labels with no probability at all have even odds


class WrongLabel(NamedTuple):
    record: Record
    suggested: list[str]  # the labels that it should have instead
    score: float
    copies: Sequence[Record]  # of its text, with other labels


def wrong_labels(
    records: Sequence[Record],
    settings: Settings,
    *,
    weights: Sequence[float] | None = None,
    keep_stop_words: bool = False,
    progress: Progress = silent,
) -> Iterator[WrongLabel]:
    """Yield the records that held-out models or their own copies disagree with, worst first."""
    held = held_out_probabilities(
        records, settings, weights=weights, keep_stop_words=keep_stop_words, progress=progress
    )
    judged = [records[place] for place in held.records.tolist()]
    ids = {label: i for i, label in enumerate(held.classes)}
    labels = np.array([ids[it] for one in judged for it in one.labels], np.int32)
    stored = Sparse(pointers([len(one.labels) for one in judged]), labels, np.ones(len(labels)))
    doubted = doubts(held.probabilities, stored, held.multi)
    scores = doubted.by_record() * held.answered
    copies = _disagreeing_copies(judged)
    # Of two copies that disagree, one is wrong: the odds are those of their labels.
    backing = 1 - scores + _FAINT
    for row, others in copies.items():
        rival = backing[others].max()
        scores[row] = max(scores[row], rival / (rival + backing[row]))
    for row in np.argsort(-scores, kind="stable").tolist():
        suggested = [held.classes[it] for it in _suggestion(held, doubted, row)]
        if row in copies or set(suggested) != set(judged[row].labels):
            theirs = [judged[other] for other in copies.get(row, ())]
            yield WrongLabel(judged[row], suggested, round(float(scores[row]), 6), theirs)


def _suggestion(held: HeldOut, doubted: Doubts, row: int) -> list[int]:
    """Return the classes that a record should have: its own, unless the models know better."""
    (own, wrong), (others, missing) = doubted.wrong.row(row), doubted.missing.row(row)
    if not held.answered[row]:
        return list(own)
    classes, probabilities = held.probabilities.row(row)
    best = int(classes[probabilities.argmax()])
    if not held.multi:
        return list(own) if best in own else [best]
    order = np.argsort(-missing)
    return [*own[wrong < _DROPPED], *others[order][missing[order] >= _ADDED]] or [best]


def _disagreeing_copies(records: Sequence[Record]) -> dict[int, list[int]]:
    """Return, by place, the records that have the same text as one and other labels."""
    by_text: defaultdict[int, defaultdict[frozenset[str], list[int]]]
    by_text = defaultdict(lambda: defaultdict(list))
    for place, record in enumerate(records):
        if record.size:
            by_text[fingerprint(record)][frozenset(record.labels)].append(place)
    copies = {}
    for sides in (it for it in by_text.values() if len(it) > 1):
        named = list(islice(sides.items(), _COPIES))
        for labels, places in sides.items():
            others = [it for theirs, own in named if theirs != labels for it in own[:_COPIES]]
            copies.update(dict.fromkeys(places, others[:_COPIES]))
    return copies

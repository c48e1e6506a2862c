"""Which unlabelled records a model would learn most from."""

from collections.abc import Sequence

import numpy as np

from ..core.rows import Answer
from ..labelling.queue import in_teaching_order, stem_vectors
from ..text.records import Record
from .model import Model
from .reading import Reading

_POOL_LEAST, _POOL_MOST, _POOL_A_ROW = 1_000, 20_000, 30


def pool_size(size: int) -> int:
    """Say from how many random records to choose `size`."""
    return min(max(_POOL_A_ROW * size, _POOL_LEAST), _POOL_MOST)


def teaching_order(
    model: Model, pool: Sequence[Record], size: int, decided: Sequence[Record] = ()
) -> list[int]:
    """Return the places in `pool` of the `size` records to label first.

    `decided` are records that were labelled lately, whose near-copies would teach nothing.
    """
    if not pool:
        return []
    corpus, uncertainty = model.analyzer.analyze([*pool, *decided]), np.ones(len(pool))
    if model.can_label:
        reading = Reading(model, corpus.take(np.arange(len(pool))))
        answers = reading.classify("weights", top=2, evidence=False)
        uncertainty = np.array([_uncertainty(it, model.labeller.scheme.multi) for it in answers])
    order: list[int] = in_teaching_order(stem_vectors(corpus), uncertainty, size).tolist()
    return order


def _uncertainty(answer: Answer, multi: bool) -> float:
    """Return 0 for a clear answer, and 1 for a tie or for none."""
    scores = [row["score"] for row in answer["ranking"]]
    if len(scores) < 2:
        return 1.0
    if multi:  # each label is a choice of its own, and the best is given however unlikely it is
        return max(1 - scores[0], *(2 * min(score, 1 - score) for score in scores))
    return 1 - (scores[0] - scores[1])

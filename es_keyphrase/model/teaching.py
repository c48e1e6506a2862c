"""Which unlabelled records a model would learn most from."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..core.rows import Answer
from ..labelling.queue import in_teaching_order, stem_vectors
from ..text.records import Record
from .model import Model
from .reading import Reading

_POOL_LEAST, _POOL_MOST, _POOL_A_ROW = 1_000, 20_000, 30
_LIKELY = 5  # labels of a record that are looked at
_PRIOR = 2  # examples added to each class's count
_FAVOUR = 3  # the most by which a record counts more, or less, for the size of its likely classes


def pool_size(size: int) -> int:
    """Say from how many random records to choose `size`."""
    return min(max(_POOL_A_ROW * size, _POOL_LEAST), _POOL_MOST)


def teaching_order(
    model: Model,
    pool: Sequence[Record],
    size: int,
    decided: Sequence[Record],
    examples: Mapping[str, int],
) -> list[int]:
    """Return the places in `pool` of the `size` records to label first.

    `decided` are records that were labelled lately, whose near-copies would teach nothing.
    `examples` counts each label's records: one more teaches most where there are few.
    """
    if not pool:
        return []
    corpus, need = model.analyzer.analyze([*pool, *decided]), np.ones(len(pool))
    if model.can_label:
        reading = Reading(model, corpus.take(np.arange(len(pool))))
        answers = reading.classify("weights", top=_LIKELY, evidence=False)
        scarcity = np.array([_scarcity(it, examples) for it in answers])
        need = np.clip(scarcity / np.median(scarcity), 1 / _FAVOUR, _FAVOUR) / _FAVOUR
        need *= [_uncertainty(it, model.labeller.scheme.multi) for it in answers]
    order: list[int] = in_teaching_order(stem_vectors(corpus), need, size).tolist()
    return order


def _scarcity(answer: Answer, examples: Mapping[str, int]) -> float:
    """Return one over the size of a record's class, averaged over its likely classes."""
    likely = [(row["score"], examples.get(row["label"], 0) + _PRIOR) for row in answer["ranking"]]
    total = sum(score for score, _ in likely)
    return sum(score / size for score, size in likely) / total if total else 1 / _PRIOR


def _uncertainty(answer: Answer, multi: bool) -> float:
    """Return 0 for a clear answer, and 1 for a tie or for none."""
    scores = [row["score"] for row in answer["ranking"]]
    if len(scores) < 2:
        return 1.0
    if multi:  # each label is a choice of its own, and the best is given however unlikely it is
        return max(1 - scores[0], *(2 * min(score, 1 - score) for score in scores))
    return 1 - (scores[0] - scores[1])

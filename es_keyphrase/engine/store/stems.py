"""A record's sentences as the field `stems` holds them, and the field that marks the negated ones.

`negation` has a token for each stem, so both fields count positions alike and an `intervals` query
can lay one over the other. Its analyzer drops the token of an affirmed stem as a stop word but
keeps its position, so only negated stems reach the index, and other searches never read it.
"""

from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from ...core.hashing import Letters
from ...model import Model
from ...text.corpus import Corpus
from .layout import STEM_MARKER

SENTENCE_GAP = 1_000
"""Positions between two sentences: the `position_increment_gap` of both fields."""

NEGATED = "\N{LATIN LETTER ALVEOLAR CLICK}"  # the analyzer keeps only letters, and nobody types it
_AFFIRMED = "a"
_MARKS = Letters.of([_AFFIRMED, NEGATED])


class Sentences(NamedTuple):
    """The values of one record's two fields. `negation` ends at the last negated stem."""

    stems: list[str]
    negation: list[str]


def marks_negation(model: Model) -> bool:
    """Models of the first analysis know no negation, and their records have no marks of it."""
    return model.analysis > 1


def stored_sentences(model: Model, corpus: Corpus) -> list[Sentences]:
    """Return both fields for each record of a corpus that the model analysed."""
    stems = corpus.sentence_strings(STEM_MARKER)
    negation = _negation(corpus) if marks_negation(model) else [[] for _ in stems]
    return list(map(Sentences, stems, negation))


def of_both_models(new: Sentences, former: Sentences) -> Sentences:
    """Hold the sentences of two models at once, so that searches by either miss nothing."""
    pairs = dict.fromkeys(
        (
            stems,
            " ".join([*marks.split(), *[_AFFIRMED] * (len(stems.split()) - len(marks.split()))]),
        )
        for one in (new, former)
        for stems, marks in zip_longest(*one, fillvalue="")
    )
    negation = [marks for _, marks in pairs] if new.negation or former.negation else []
    return Sentences([stems for stems, _ in pairs], negation)


def _negation(corpus: Corpus) -> list[list[str]]:
    negated, bounds = corpus.negated.take(corpus.searched.word), corpus.token_ptr
    past_each = np.append(0, np.flatnonzero(negated) + 1)
    ends = past_each[past_each.searchsorted(bounds[1:], "right") - 1]
    return corpus.by_sentence(negated.astype(np.int32), _MARKS, ends=ends)

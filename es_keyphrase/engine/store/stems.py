"""A record's sentences as the field `stems` holds them, and the field that marks the negated ones.

`negation` has a token for each stem, so both fields count positions alike and an `intervals` query
can lay one over the other. Its analyzer drops the token of an affirmed stem as a stop word but
keeps its position, so only negated stems reach the index, and other searches never read it.
"""

from itertools import pairwise, zip_longest
from typing import NamedTuple

import numpy as np

from ...core.sparse import owners, pointers
from ...model import Model
from ...text.corpus import SENTENCE, Corpus
from .layout import STEM_MARKER

SENTENCE_GAP = 1_000
"""Positions between two sentences: the `position_increment_gap` of both fields."""

NEGATED = "\N{LATIN LETTER ALVEOLAR CLICK}"  # the analyzer keeps only letters, and nobody types it
_AFFIRMED = "a"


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
    word = corpus.searched.word
    negated, doc_ptr = corpus.negated[word], word.searchsorted(corpus.doc_ptr)
    negated_before = pointers(negated)
    needed = negated_before[:-1] < negated_before[doc_ptr[1:]][owners(doc_ptr)]
    opens = np.diff(np.cumsum(corpus.gap >= SENTENCE)[word], prepend=0) > 0
    codes = np.empty((int(needed.sum()), 2), np.uint16)
    codes[:, 0] = np.where(opens[needed], ord("\n"), ord(" "))
    codes[:, 1] = np.where(negated[needed], ord(NEGATED), ord(_AFFIRMED))
    lines = codes.tobytes().decode("utf-16-le").split("\n")[1:]
    return [lines[a:b] for a, b in pairwise(pointers(opens & needed)[doc_ptr].tolist())]

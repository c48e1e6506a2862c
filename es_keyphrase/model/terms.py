"""Learning the parts of a model that people read: its keywords and its terms."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..extraction import learn_keywords
from ..extraction.boilerplate import Boilerplate
from ..extraction.repetition import learn_boilerplate
from ..extraction.terms.learning import Collection, Corrections, learn_terms
from ..mining.spelling import min_shared

if TYPE_CHECKING:
    from .learning import Lesson


def readable_parts(lesson: "Lesson") -> dict[str, dict[str, Any]]:
    """Return the arrays of the parts `keywords`, `boilerplate` and `terms`.

    The papers know neither boilerplate nor terms, so their preset has only the first.
    """
    settings, known, analyzer = lesson.settings, lesson.known, lesson.analyzer
    curation, size = settings.curation, len(lesson.records)
    # The lesson's corpus ends with label names and pinned phrases, which are no records.
    corpus = lesson.corpus if len(lesson.corpus) == size else lesson.corpus.take(np.arange(size))
    is_paper = settings.keywords.method == "paper"
    boilerplate = Boilerplate() if is_paper else learn_boilerplate(corpus, known.groups[:size])
    gold = [record.keywords for record in lesson.records]
    keywords = learn_keywords(
        corpus,
        gold,
        settings.keywords,
        analyzer,
        curation.stop_words,
        boilerplate=boilerplate,
    )
    parts = {"keywords": keywords.to_arrays()}
    if is_paper:
        return parts
    collection = Collection(
        keywords.boundaries.words(corpus),
        known.groups[:size],
        known.weights[:size],
        known.labels.take(np.arange(size)),
        known.n_classes,
        min_shared(float(known.weights.sum())),
    )
    corrections = Corrections(curation.blocked, curation.pinned, curation.synonyms)
    return parts | {
        "boilerplate": boilerplate.to_arrays(),
        "terms": learn_terms(collection, keywords, corrections, analyzer),
    }

"""Learning the parts of a model that people read: its keywords and its terms."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..extraction import learn_keywords
from ..extraction.boilerplate import Boilerplate
from ..extraction.repetition import learn_boilerplate
from ..extraction.terms.learning import Collection, Corrections, learn_terms
from ..mining.spelling import min_shared
from ..text.corpus import Corpus

if TYPE_CHECKING:
    from .learning import Lesson


def boilerplate_of(lesson: "Lesson") -> Boilerplate:
    """Learn what the records repeat. The papers know no boilerplate."""
    if lesson.settings.keywords.method == "paper":
        return Boilerplate()
    return learn_boilerplate(_records(lesson), lesson.known.groups[: len(lesson.records)])


def readable_parts(lesson: "Lesson") -> dict[str, dict[str, Any]]:
    """Return the arrays of the parts `keywords`, `boilerplate` and `terms`."""
    corpus, settings, known = _records(lesson), lesson.settings, lesson.known
    curation, analyzer, size = settings.curation, lesson.analyzer, len(lesson.records)
    gold = [record.keywords for record in lesson.records]
    keywords = learn_keywords(
        corpus,
        gold,
        settings.keywords,
        analyzer,
        curation.stop_words,
        boilerplate=lesson.boilerplate,
    )
    parts = {"keywords": keywords.to_arrays()}
    if settings.keywords.method == "paper":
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
        "boilerplate": lesson.boilerplate.to_arrays(),
        "terms": learn_terms(collection, keywords, corrections, analyzer),
    }


def _records(lesson: "Lesson") -> Corpus:
    """Return the lesson's corpus, less the label names and pinned phrases that end it."""
    corpus, size = lesson.corpus, len(lesson.records)
    return corpus.take(np.arange(size)) if len(corpus) > size else corpus

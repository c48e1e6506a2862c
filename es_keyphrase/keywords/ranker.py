"""The default method: a collection's statistics and the Bayes tables, applied to candidates."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..sparse import Floats
from ..text.corpus import Corpus
from .bayes import Bayes, overlap_terms
from .boundaries import Spellings, Words
from .candidates import Candidates
from .features import phrase_features
from .forms import PerForm
from .statistics import Statistics


class Ranker:
    """Threads may share one; it remembers what it has worked out for each form."""

    def __init__(self, statistics: Statistics, bayes: Bayes) -> None:
        self.statistics, self.bayes = statistics, bayes

        def describe(corpus: Corpus, forms: slice, spelled: Spellings) -> tuple[Floats, Floats]:
            measures = statistics.measures(corpus, forms, spelled)
            return measures, bayes.word_evidence(measures)

        self._forms = PerForm(describe)

    def terms(self, words: Words, found: Candidates) -> Floats:
        """Return the `overlap_terms` of every candidate."""
        form = words.corpus.form
        measures, by_role = self._forms(words.corpus, words.spelled)
        features = phrase_features(words, found, self.statistics, measures)
        odds = self.bayes.log_odds(features, found, form, by_role)
        return overlap_terms(found.start, found.end, found.owner, odds, len(form))

    def log_odds(self, words: Words, found: Candidates) -> Floats:
        terms = self.terms(words, found)
        return np.asarray((terms * self.bayes.overlap[:, None]).sum(axis=0))

    def to_arrays(self) -> dict[str, Any]:
        return self.statistics.to_arrays() | self.bayes.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Ranker":
        return cls(Statistics.from_arrays(arrays), Bayes.from_arrays(arrays))

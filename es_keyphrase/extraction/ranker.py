"""The default method: a collection's statistics and the Bayes tables, applied to candidates."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.kernel import kernel
from ..core.sparse import Floats, Ints
from ..text.corpus import Corpus
from ..text.per_form import PerForm
from .bayes import Bayes
from .boundaries import FormFacts, Words
from .candidates import Candidates
from .features import phrase_features
from .statistics import Statistics

_FRAGMENT = np.float32(0.8)  # taken from a fragment's log odds


class Ranker:
    """Threads may share one; it remembers what it has worked out for each form."""

    def __init__(self, statistics: Statistics, bayes: Bayes) -> None:
        self.statistics, self.bayes = statistics, bayes

        def describe(corpus: Corpus, forms: slice, facts: FormFacts) -> tuple[Floats, Floats]:
            measures = statistics.measures(corpus, forms, facts)
            return measures, bayes.word_evidence(measures)

        self._forms = PerForm(describe)

    def log_odds(self, words: Words, found: Candidates) -> Floats:
        """Return each candidate's log odds of being a keyword, before calibration."""
        form = words.corpus.form
        measures, by_role = self._forms(words.corpus, words.facts)
        features = phrase_features(words, found, self.statistics, measures)
        odds = self.bayes.log_odds(features, found, form, by_role)
        return _demote_fragments(found.start, found.end, found.owner, odds, len(form))

    def to_arrays(self) -> dict[str, Any]:
        return self.statistics.to_arrays() | self.bayes.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Ranker":
        return cls(Statistics.from_arrays(arrays), Bayes.from_arrays(arrays))


@kernel
def _demote_fragments(start: Ints, end: Ints, owner: Ints, odds: Floats, n_words: int) -> Floats:
    """Lower a candidate that only ever stands inside a likelier one, as `quadrant pain` may.

    start, end, owner: (n_occurrences,), as in `Candidates`. `odds` and the result: (n_candidates,).
    """
    lowered = np.full(len(odds), -np.inf, np.float32)
    # For each word, the best odds of what covers it and starts no later than the present word.
    cover = np.full(n_words, -np.inf, np.float32)
    left = 0
    while left < len(start):
        right = left + 1
        while right < len(start) and start[right] == start[left]:
            right += 1
        for i in range(right - 1, left - 1, -1):
            own = odds[owner[i]]
            here = own - _FRAGMENT if cover[end[i] - 1] > own else own
            lowered[owner[i]] = max(lowered[owner[i]], here)
            for word in range(start[i], end[i]):
                cover[word] = max(cover[word], own)
        left = right
    return lowered

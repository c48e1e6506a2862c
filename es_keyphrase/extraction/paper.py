"""The paper's method: Gaussian naive Bayes over single words.

Yasin Uzun, "Keyword Extraction Using Naive Bayes", Bilkent University.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.hashing import SEED, mix
from ..core.logistic import link
from ..core.sparse import Bools, Floats, Ints
from ..text.corpus import Corpus
from ..text.words import HAS_LOWER, HAS_UPPER
from .candidates import Candidates, gathered
from .counts import Counts, stored_array

_LEAST_VARIANCE = 1e-9  # keeps a feature that never varies from dividing by zero


@dataclass(frozen=True)
class Gaussian:
    """Document frequencies, and each feature's mean and variance among others and keywords."""

    records: int
    frequencies: Counts
    moments: Floats  # (2, 2, n_features) float64; n_features is 0 when untaught

    @classmethod
    def learn(
        cls, corpus: Corpus, found: Candidates, gold_doc: Ints, gold_stems: Ints, distance: bool
    ) -> "Gaussian":
        """Learn from the stems of the gold keywords, each beside the number of its record."""
        untaught = cls(len(corpus), Counts.counted(found.key), np.empty((2, 2, 0)))
        doc = found.doc
        taught = np.isin(doc, gold_doc)
        keyword: Bools = np.isin(mix(found.key, doc), mix(mix(SEED, gold_stems), gold_doc))[taught]
        if keyword.all() or not keyword.any():
            return untaught
        features = untaught.features(corpus, found, 5 if distance else 4, own=1)[taught]
        sides = features[~keyword], features[keyword]
        moments = [(side.mean(axis=0), side.var(axis=0) + _LEAST_VARIANCE) for side in sides]
        return cls(len(corpus), untaught.frequencies, np.array(moments))

    def features(self, corpus: Corpus, found: Candidates, size: int, own: int = 0) -> Floats:
        """Return the first `size` features, (n_candidates, size).

        They are TF x IDF; the first occurrence's relative place in its record, paragraph and
        sentence; and the mean distance to the previous occurrence, as a share of the record.
        `own` is 1 for records that the frequencies count, which are then left out of them.
        """
        length = np.diff(corpus.doc_ptr)[found.doc]
        held = self.frequencies.get(found.key)[:, 0].astype(np.float64)
        idf = np.log((self.records - own + 1) / (held - own + 1))
        at = found.start[found.first]
        columns = [found.count / length * idf]
        for ptr in (corpus.doc_ptr, corpus.paragraph_ptr, corpus.sentence_ptr):
            after = ptr.searchsorted(at, "right")
            columns.append((at - ptr[after - 1]) / (ptr[after] - ptr[after - 1]))
        last = np.zeros_like(at)
        np.maximum.at(last, found.owner, found.start)
        apart = (last - at) / length / np.maximum(found.count - 1, 1)
        columns.append(np.where(found.count > 1, apart, 1.0))
        return np.column_stack(columns[:size])

    def rank(self, corpus: Corpus, found: Candidates) -> tuple[Floats, Floats]:
        """Return each candidate's merit, which orders them, and its probability.

        Untaught, TF x IDF orders them, and a word's share of its record's total is its score.
        """
        size = self.moments.shape[2]
        features = self.features(corpus, found, max(size, 1))
        tf_idf = odds = features[:, 0]
        if size:
            mean, variance = self.moments[:, 0, None], self.moments[:, 1, None]
            other, keyword = -0.5 * (np.log(variance) + (features - mean) ** 2 / variance).sum(2)
            odds = keyword - other
            probability = link(odds, independent=True)
        else:
            probability = tf_idf / (np.bincount(found.doc, tf_idf)[found.doc] + 1e-12)
        merit = np.empty(len(odds))
        merit[np.lexsort((-tf_idf, -odds))] = -np.arange(len(odds))
        return merit, probability

    def to_arrays(self) -> dict[str, Any]:
        records = np.array([self.records], np.int64)
        frequencies = self.frequencies.to_arrays("frequencies")
        return {"records": records, "moments": self.moments, **frequencies}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Gaussian":
        records = int(stored_array(arrays, "records", np.int64, (1,))[0])
        frequencies = Counts.from_arrays(arrays, "frequencies", 1)
        moments = stored_array(arrays, "moments", np.float64, (2, 2, -1))
        if records < 0 or moments.shape[2] > 5 or (moments[:, 1] < _LEAST_VARIANCE).any():
            raise ValueError("the keyword means and variances are malformed")
        return cls(records, frequencies, moments)


def single_words(corpus: Corpus, stops: Ints) -> Candidates:
    """Find the words that are neither stop words nor numbers."""
    lettered = corpus.shape & (HAS_LOWER | HAS_UPPER) > 0
    at = np.flatnonzero(lettered & ~corpus.stop & ~corpus.address & ~np.isin(corpus.hash, stops))
    return gathered(corpus, at, at + 1, mix(SEED, corpus.hash[at]))

"""A learned keyword model: extraction, assignment and its stored form."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from ..core.errors import SettingsError
from ..core.rows import KeywordRow
from ..core.sparse import Bools, best_places
from ..files import Vocabulary
from ..text.analyzer import Analyzer
from ..text.corpus import Corpus
from .assigning import assign
from .bayes import Bayes, shipped
from .boilerplate import Boilerplate
from .boundaries import Boundaries
from .candidates import stretches
from .choosing import choose
from .counts import stored_array
from .keyword_rows import keyword_rows
from .paper import Gaussian, single_words
from .ranker import Ranker
from .settings import KeywordSettings
from .statistics import Statistics
from .terms import Terms

FORMAT = 1  # of the stored arrays; a change to the features or the word lists' kinds raises it


@dataclass(frozen=True)
class KeywordModel:
    """`taught` counts the records whose own keywords it learned from."""

    settings: KeywordSettings
    boundaries: Boundaries
    ranker: Ranker | Gaussian
    taught: int

    @classmethod
    def alone(cls, bayes: Bayes | None = None) -> "KeywordModel":
        """Return a model for texts that belong to no collection, by default the shipped one."""
        ranker = Ranker(Statistics.of_nothing(), bayes or shipped()["alone"])
        return cls(KeywordSettings(), Boundaries(), ranker, 0)

    def extract(
        self,
        corpus: Corpus,
        analyzer: Analyzer,
        top: int,
        vocabulary: Vocabulary | None = None,
        spans: bool = True,
        terms: Terms | None = None,
        masked: Bools | None = None,
    ) -> list[list[KeywordRow]]:
        """Return each record's best keywords; with a vocabulary, here or learned, its terms."""
        if top < 1:
            raise SettingsError(f"`top=` is {top}. Ask for at least one keyword.")
        vocabulary = vocabulary or self.settings.vocabulary
        words = self.boundaries.words(corpus, masked)
        if vocabulary:
            vocabulary = vocabulary.in_languages(analyzer.languages)
            found, concepts = assign(words, vocabulary, analyzer)
        elif isinstance(self.ranker, Gaussian):
            found = single_words(corpus, self.boundaries.stops)
        else:
            found = stretches(words)
        if isinstance(self.ranker, Gaussian):
            merit, probability = self.ranker.rank(corpus, found)
            bounds, chosen = best_places(merit, found.ptr, top)
            probability = probability[chosen]
        else:
            odds = self.ranker.log_odds(words, found)
            if vocabulary or self.settings.repeats:
                bounds, chosen = best_places(odds, found.ptr, top)
                odds = odds[chosen]
            else:
                bounds, chosen, odds = choose(words, found, odds, top, terms, self.taught > 0)
            probability = self.ranker.bayes.probability(odds)
        cited = None if vocabulary or terms is None else terms.spellings(found.key[chosen])
        rows = keyword_rows(corpus, found, chosen, probability, spans, cited)
        if vocabulary:
            for row, number in zip(rows, concepts[chosen].tolist(), strict=True):
                term = vocabulary.concepts[number]
                row["text"] = term.name
                if term.id is not None:
                    row["id"] = term.id
        return [rows[a:b] for a, b in pairwise(bounds.tolist())]

    def to_arrays(self) -> dict[str, Any]:
        return {
            "header": np.array([FORMAT, self.taught], np.int64),
            "stops": self.boundaries.stops,
            "links": self.boundaries.links,
            **self.ranker.to_arrays(),
        }

    @classmethod
    def from_arrays(
        cls,
        arrays: Mapping[str, Any],
        settings: KeywordSettings,
        boilerplate: Boilerplate | None = None,
    ) -> "KeywordModel":
        """Rebuild a model from `to_arrays`. Raises ValueError for anything else."""
        stamp, taught = stored_array(arrays, "header", np.int64, (2,)).tolist()
        if stamp != FORMAT:
            raise ValueError(f"the keyword tables have format {stamp}, not {FORMAT}")
        stops, links = (stored_array(arrays, name, np.int64, (-1,)) for name in ("stops", "links"))
        method = Gaussian if settings.method == "paper" else Ranker
        return cls(
            settings, Boundaries(stops, links, boilerplate), method.from_arrays(arrays), taught
        )

"""Learning a keyword model from analysed records and whatever keywords they carry."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..core.sparse import Bools, Floats, Ints, best_places, owners
from ..text.analyzer import Analyzer
from ..text.corpus import Corpus
from .bayes import Bayes, Firmness, shipped
from .boilerplate import Boilerplate
from .boundaries import Boundaries, Words, unlisted_links
from .candidates import Candidates, stretches, whole_keys
from .features import all_features
from .model import KeywordModel
from .paper import Gaussian, single_words
from .ranker import Ranker
from .settings import KeywordSettings
from .statistics import Gold, Statistics, count_collection, count_keywords

FOLDS = 5
_COUNTED_WORDS = 1_250_000  # a larger collection is counted on an even sample of this size
_TAUGHT_WORDS = 3_000_000
_LEAST_RECORDS = 200  # in a sample, however long they are
_OTHERS = 40  # examples of other candidates for each example of a keyword
_MOST_OTHERS = 200_000
_CALIBRATED = 15  # keywords of each record: scores must be right for those that people see


def learn_keywords(
    corpus: Corpus,
    gold: Sequence[Sequence[str]],
    settings: KeywordSettings,
    analyzer: Analyzer,
    extra_stop_words: Iterable[str] = (),
    tables: Mapping[str, Bayes] | None = None,
    boilerplate: Boilerplate | None = None,
) -> KeywordModel:
    """Learn from a corpus and each record's own keywords; `gold` may be empty.

    Records with no keywords add to the frequencies, and are not taken as examples.
    `tables` replaces the shipped tables.
    """
    stops = np.unique(analyzer.analyze_texts(extra_stop_words).hash)
    boundaries = Boundaries(stops, unlisted_links(corpus), boilerplate)
    if settings.method == "paper":
        named, doc = _analyzed(gold, analyzer)
        found = single_words(corpus, stops)
        doc = doc[owners(named.doc_ptr)]
        paper = Gaussian.learn(corpus, found, doc, named.hash, settings.distance)
        records = len(np.unique(doc)) if paper.moments.size else 0
        return KeywordModel(settings, boundaries, paper, records)

    tables = tables or shipped()
    lesson = KeywordLesson(corpus, gold, analyzer, boundaries)
    taught = lesson.taught()
    trials = lesson.trials(taught)
    if not any(trial.keyword.any() for trial in trials):
        ranker = Ranker(lesson.statistics(taught[:0]), tables["untaught"])
        return KeywordModel(settings, boundaries, ranker, 0)
    bayes = teach(tables["taught"], trials, Firmness())
    return KeywordModel(settings, boundaries, Ranker(lesson.statistics(taught), bayes), len(taught))


class HeldOutCandidates(NamedTuple):
    """Records with keywords, beside statistics that never saw them, as with new text."""

    statistics: Statistics
    words: Words
    found: Candidates
    keyword: Bools  # (n_candidates,)
    rows: Ints  # the candidates that serve as examples
    chance: Floats  # (n_rows,) the probability with which each was drawn
    weight: float = 1.0


def teach(prior: Bayes, trials: Sequence[HeldOutCandidates], firmness: Firmness) -> Bayes:
    """Fit the tables on the trials' examples, starting from `prior`."""
    keyword = np.concatenate([trial.keyword[trial.rows] for trial in trials])
    stands_for = np.concatenate([trial.weight / trial.chance for trial in trials])
    bayes = prior.adapted(examples(trials), keyword, stands_for, firmness)
    shown = []
    for trial in trials:
        odds = Ranker(trial.statistics, bayes).log_odds(trial.words, trial.found)
        _, rows = best_places(odds, trial.found.ptr, _CALIBRATED)
        shown.append((odds[rows], trial.keyword[rows], np.full(len(rows), trial.weight)))
    return bayes.calibrated(*map(np.concatenate, zip(*shown, strict=True)))


def examples(trials: Sequence[HeldOutCandidates]) -> Floats:
    """Return the features of the trials' examples: (n_features, n_examples)."""
    return np.hstack([all_features(t.words, t.found, t.rows, t.statistics) for t in trials])


@dataclass(frozen=True)
class KeywordLesson:
    """A collection and its keywords, from which parts can be counted or held out."""

    corpus: Corpus
    gold: Sequence[Sequence[str]]
    analyzer: Analyzer
    boundaries: Boundaries

    def taught(self) -> Ints:
        """Return the records to take examples from."""
        docs = np.array([doc for doc, texts in enumerate(self.gold) if texts], np.int64)
        return _sample(self.corpus, docs, _TAUGHT_WORDS)

    def statistics(self, taught: Ints, left_out: Ints | None = None) -> Statistics:
        """Count the collection, less `left_out`, and the keywords of `taught`."""
        docs: Ints = np.arange(len(self.corpus))
        docs = _sample(
            self.corpus, docs if left_out is None else np.delete(docs, left_out), _COUNTED_WORDS
        )
        words, found = self._read(docs)
        tables = count_collection(words, found)
        if len(taught):
            if not np.array_equal(taught, docs):
                words, found = self._read(taught)
            tables |= count_keywords(words, found, self._gold(taught))
        return replace(Statistics.of_nothing(), records=len(docs), **tables)

    def trials(self, taught: Ints) -> list[HeldOutCandidates]:
        """Hold out each fold of the taught records in turn."""
        if not len(taught):
            return []
        fold = self._folds(taught)
        return [
            self.trial(taught[fold == k], self.statistics(taught[fold != k], taught[fold == k]))
            for k in np.unique(fold)
        ]

    def trial(self, docs: Ints, statistics: Statistics) -> HeldOutCandidates:
        """Take every keyword of some records as an example, and a sample of other candidates."""
        words, found = self._read(docs)
        keyword = self._gold(docs).marks(found)
        wanted = np.clip(_OTHERS * keyword.sum(), 10_000 / FOLDS, _MOST_OTHERS / FOLDS)
        # A long record has thousands of hopeless candidates; repeated ones tell more.
        chance = np.minimum(found.count, 50) / max(np.minimum(found.count, 50).sum(), 1) * wanted
        chance = np.where(keyword, 1, np.minimum(chance, 1))
        rows = np.flatnonzero(np.random.default_rng(0).random(len(chance)) < chance)
        return HeldOutCandidates(statistics, words, found, keyword, rows, chance[rows])

    def _folds(self, docs: Ints) -> Ints:
        """Deal records into folds, copies of a text into the same one."""
        keys = whole_keys(self._words(self.corpus.take(docs)))
        return np.unique(keys, return_inverse=True)[1] % FOLDS

    def _words(self, corpus: Corpus) -> Words:
        return self.boundaries.words(corpus)

    def _read(self, docs: Ints) -> tuple[Words, Candidates]:
        corpus = self.corpus if len(docs) == len(self.corpus) else self.corpus.take(docs)
        words = self._words(corpus)
        return words, stretches(words)

    def _gold(self, docs: Ints) -> Gold:
        named, doc = _analyzed([self.gold[doc] for doc in docs.tolist()], self.analyzer)
        return Gold(doc, whole_keys(self._words(named)), named.hash)


def counted_records(corpus: Corpus) -> Ints:
    """Return the records on which a keyword model counts its frequencies."""
    return _sample(corpus, np.arange(len(corpus)), _COUNTED_WORDS)


def _sample(corpus: Corpus, docs: Ints, most_words: int) -> Ints:
    words = int(np.diff(corpus.doc_ptr)[docs].sum())
    size = max(len(docs) * most_words // max(words, 1), _LEAST_RECORDS)
    return docs if size >= len(docs) else docs[np.arange(size) * len(docs) // size]


def _analyzed(gold: Sequence[Sequence[str]], analyzer: Analyzer) -> tuple[Corpus, Ints]:
    """Return all keywords as records of a corpus, and the record that each came from."""
    named = analyzer.analyze_texts(text for texts in gold for text in texts)
    return named, np.repeat(np.arange(len(gold)), [len(texts) for texts in gold])

"""Finding a vocabulary's terms in text, by their stems."""

import numpy as np

from ..core.hashing import SEED, mix
from ..core.sparse import Ints
from ..files import Vocabulary
from ..text.analyzer import Analyzer
from ..text.corpus import PUNCTUATION, SEGMENT, SENTENCE, Corpus
from .boundaries import LINK, Boundaries, Words
from .candidates import Candidates, gathered
from .counts import Counts

_PAUSE = np.int64(1)  # marks a word that follows punctuation


def assign(words: Words, vocabulary: Vocabulary, analyzer: Analyzer) -> tuple[Candidates, Ints]:
    """Return one candidate for each term in each record, and the number of that term."""
    analysis = (*analyzer.languages, str(analyzer.version))
    if analysis not in vocabulary.matchers:
        vocabulary.matchers[analysis] = _Matcher(vocabulary, analyzer)
    matcher: _Matcher = vocabulary.matchers[analysis]
    start, end, key, term = matcher.find(words)
    own = ~(words.masked[start] | words.corpus.address[start])
    start, end, key, term = start[own], end[own], key[own], term[own]
    found = gathered(words.corpus, start, end, key, mix(SEED, term))
    return found, term[found.first]


class _Matcher:
    """Grows all stretches of text a word at a time, dropping those that start no term."""

    def __init__(self, vocabulary: Vocabulary, analyzer: Analyzer) -> None:
        terms = vocabulary.concepts
        # Where two wordings clash, the earlier wins: so every term comes before any synonym.
        wordings = [(term.name, n) for n, term in enumerate(terms)]
        wordings += [(text, n) for n, term in enumerate(terms) for text in term.synonyms]
        corpus = analyzer.analyze_texts(text for text, _ in wordings)
        numbers = np.array([n for _, n in wordings], np.int64)
        # Text may drop a term's punctuation, as in `E coli`, but may not add any.
        stems = [_running(corpus, corpus.hash), _running(corpus, _with_pauses(corpus))]
        self._prefixes = Counts.counted(np.concatenate(stems))
        held = np.diff(corpus.doc_ptr) > 0
        self._acronyms: dict[str, int] = {}
        if not _typed_in_capitals([text for text, _ in wordings]):
            for at in np.flatnonzero(np.diff(corpus.doc_ptr) == 1).tolist():
                form = corpus.form[corpus.doc_ptr[at]]
                word = corpus.lexicon.words[form]
                if corpus.lexicon.forms[form].isupper() and not any(map(str.isdigit, word)):
                    self._acronyms.setdefault(word, wordings[at][1])
                    held[at] = False
        last, numbers = corpus.doc_ptr[1:][held] - 1, numbers[held]
        whole = np.column_stack([keys[last] for keys in stems]).ravel()
        self._by_stems = _first_of(whole, numbers.repeat(2))
        facts = Boundaries().words(corpus).facts.word[corpus.form]
        self._by_words = _first_of(_running(corpus, facts)[last], numbers)

    def find(self, words: Words) -> tuple[Ints, Ints, Ints, Ints]:
        """Return each match's first word, end, phrase key and term, in the order of the text."""
        corpus = words.corpus
        paused, facts = _with_pauses(corpus), words.facts.word.take(corpus.form)
        open_ended = np.append(corpus.gap[1:], SEGMENT) < SENTENCE
        start = last = np.arange(len(corpus.form))
        stems = phrase = mix(SEED, corpus.hash)
        exact = mix(SEED, facts)
        acronym = self._acronym_terms(corpus)
        at = np.flatnonzero(acronym >= 0)
        matches = [(at, at + 1, phrase[at], acronym[at])]
        ordinary = ~corpus.stop & (acronym < 0)
        while len(start):
            alive = self._prefixes.rows(stems) >= 0
            start, last, stems, exact, phrase = (
                column[alive] for column in (start, last, stems, exact, phrase)
            )
            term = self._by_stems.get(stems)[:, 0].astype(np.int64)
            # `IT` is a term where the text has it in capitals, not in every `it`.
            hit = np.flatnonzero((term > 0) & ((last > start) | ordinary[start]))
            # `hepatic` and `hepatitis` share a stem: the term that is spelled as the text wins.
            closer = self._by_words.get(exact[hit])[:, 0]
            term = np.where(closer > 0, closer, term[hit]).astype(np.int64) - 1
            matches.append((start[hit], last[hit] + 1, phrase[hit], term))
            alive = open_ended[last]
            start, last, phrase = start[alive], last[alive] + 1, phrase[alive]
            stems, exact = mix(stems[alive], paused[last]), mix(exact[alive], facts[last])
            phrase = np.where(words.kind[last] == LINK, phrase, mix(phrase, corpus.hash[last]))
        start, end, key, term = map(np.concatenate, zip(*matches, strict=True))
        # A synonym inside a longer wording of the same term is not another occurrence.
        order = np.lexsort((-end, start, term))
        reach = (term * (len(facts) + 1) + end)[order]
        order = order[reach > np.maximum.accumulate(np.append(-1, reach))[:-1]]
        order = order[np.lexsort((end[order], start[order]))]
        return start[order], end[order], key[order], term[order]

    def _acronym_terms(self, corpus: Corpus) -> Ints:
        """Return the term of each word that is an acronym, in capitals; -1 for other words."""
        if not self._acronyms:
            return np.full(len(corpus.form), -1, np.int64)
        counts = np.bincount(corpus.form)
        terms = np.full(len(counts), -1, np.int64)
        forms, words = corpus.lexicon.forms, corpus.lexicon.words
        for form in np.flatnonzero(counts).tolist():
            if forms[form].removesuffix("s").isupper():
                word = words[form]
                if forms[form].endswith("s"):
                    word = word.removesuffix("s").removesuffix("'")
                terms[form] = self._acronyms.get(word, -1)
        return np.where(corpus.stop, -1, terms[corpus.form])


def _typed_in_capitals(wordings: list[str]) -> bool:
    """Say whether capitals are the vocabulary's style, and so mark no acronym."""
    small = sum(text != text.upper() for text in wordings)
    return not small or small < sum(text.isupper() and " " in text for text in wordings)


def _with_pauses(corpus: Corpus) -> Ints:
    return corpus.hash ^ (_PAUSE * ((corpus.gap >= PUNCTUATION) & (corpus.gap < SEGMENT)))


def _running(corpus: Corpus, values: Ints) -> Ints:
    """Return, for each word, the key of its record's values up to it."""
    keys: Ints = mix(SEED, values)
    goes_on = np.append(corpus.gap < SEGMENT, False)
    at = np.flatnonzero(corpus.gap == SEGMENT) + 1
    while len(at := at[goes_on[at]]):
        keys[at] = mix(keys[at - 1], values[at])
        at += 1
    return keys


def _first_of(keys: Ints, numbers: Ints) -> Counts:
    """Map each key to one more than the first number given for it."""
    distinct, first = np.unique(keys, return_index=True)
    return Counts(distinct, (numbers[first, None] + 1).astype(np.float32))

"""The words that phrases are made of: a Corpus less its stop words, with synonyms replaced."""

from typing import NamedTuple

import numpy as np

from ..core.hashing import SortedKeys
from ..core.kernel import kernel
from ..core.sparse import Bools, Ints, gather
from ..text.analyzer import Analyzer
from ..text.corpus import SENTENCE, Corpus
from .settings import Curation

_FAR = 255


class Stream(NamedTuple):
    """Terms in reading order."""

    term: Ints  # (n_terms,) int64, the stem's hash
    first: Ints  # (n_terms,) int32, the first word of the corpus that the term stands for
    last: Ints  # (n_terms,) int32, the last; another word only for a synonym
    room: Ints  # (n_terms,) uint8, how many terms follow in the sentence
    doc_ptr: Ints  # (n_docs + 1,)

    def take(self, docs: Ints) -> "Stream":
        ptr, at = gather(self.doc_ptr, docs)
        return Stream(self.term[at], self.first[at], self.last[at], self.room[at], ptr)


class Streamer:
    """Turns a Corpus into a Stream."""

    def __init__(self, analyzer: Analyzer, curation: Curation, keep_stop_words: bool) -> None:
        self.keeps_stop_words = keep_stop_words
        stop_words, synonyms = curation.stop_words, curation.synonyms
        self._extra = self._rules = None
        self.targets: Corpus | None = None
        if stop_words:
            self._extra = SortedKeys(np.unique(analyzer.analyze_texts(stop_words).hash))
        if synonyms:
            self.targets = analyzer.analyze_texts(synonyms.values())
            stems = map(self.targets.lexicon.stems.__getitem__, self.targets.stem.tolist())
            self._target_stems = dict(zip(self.targets.hash.tolist(), stems, strict=True))
            sources, targets = self(analyzer.analyze_texts(synonyms)), self(self.targets)
            usable = np.flatnonzero((np.diff(sources.doc_ptr) > 0) & (np.diff(targets.doc_ptr) > 0))
            heads = sources.term[sources.doc_ptr[usable]]
            order = np.lexsort((-np.diff(sources.doc_ptr)[usable], heads))  # longest first
            sources, targets = sources.take(usable[order]), targets.take(usable[order])
            self._rules = heads[order], sources.term, sources.doc_ptr, targets.term, targets.doc_ptr

    def __call__(self, corpus: Corpus) -> Stream:
        dropped = np.zeros_like(corpus.stop) if self.keeps_stop_words else corpus.stop
        if self._extra is not None:
            dropped = dropped | (self._extra.find(corpus.hash) >= 0)
        keys = corpus.lexicon.form_stem.values, corpus.lexicon.stem_hash.values
        term, first, room, ptr = _kept(dropped, corpus.gap, corpus.form, *keys, corpus.doc_ptr)
        if self._rules is None:
            return Stream(term, first, first, room, ptr)
        term, first, last, room = _replace(term, first, room, *self._rules)
        return Stream(term, first, last, room, first.searchsorted(corpus.doc_ptr.astype(np.int32)))

    def stems(self, corpus: Corpus, stream: Stream, places: Ints) -> list[str]:
        """Spell out some terms of a stream."""
        stems = list(
            map(corpus.lexicon.stems.__getitem__, corpus.stem[stream.first[places]].tolist())
        )
        if self.targets is None:
            return stems
        terms = stream.term[places].tolist()
        return list(map(self._target_stems.get, terms, stems))


@kernel
def _kept(
    dropped: Bools, gap: Ints, form: Ints, form_stem: Ints, stem_hash: Ints, doc_ptr: Ints
) -> tuple[Ints, Ints, Ints, Ints]:
    """Return the `term`, `first`, `room` and `doc_ptr` of the words that are not dropped.

    dropped, gap, form: (n_words,), as in Corpus. form_stem, stem_hash: the lexicon's tables.
    It works backwards, so that it knows how many terms follow each.
    """
    at = len(gap)
    for word in range(len(gap)):
        at -= int(dropped[word])
    term, words, room = np.empty(at, np.int64), np.empty(at, np.int32), np.empty(at, np.uint8)
    ptr = np.zeros(len(doc_ptr), np.int64)
    following = 0
    for doc in range(len(doc_ptr) - 1, 0, -1):
        ptr[doc] = at
        for word in range(doc_ptr[doc] - 1, doc_ptr[doc - 1] - 1, -1):
            if not dropped[word]:
                at -= 1
                term[at], words[at] = stem_hash[form_stem[form[word]]], word
                room[at] = min(following, _FAR)
                following += 1
            if gap[word] >= SENTENCE:
                following = 0
    return term, words, room, ptr


@kernel
def _replace(
    term: Ints,
    word: Ints,
    room: Ints,
    heads: Ints,
    source: Ints,
    source_ptr: Ints,
    target: Ints,
    target_ptr: Ints,
) -> tuple[Ints, Ints, Ints, Ints]:
    """Put each rule's target where its source stands; return `term`, `first`, `last` and `room`.

    term, word, room: (n_terms,), as in Stream. heads: (n_rules,), each source's first term, rising.
    source, target: the rules' stem hashes, in the runs of `source_ptr` and `target_ptr`.
    """
    rule_at = np.full(len(term), -1, np.int32)
    size = at = 0
    while at < len(term):
        used = made = 1
        rule = np.searchsorted(heads, term[at])
        while rule < len(heads) and heads[rule] == term[at]:
            wanted = source[source_ptr[rule] : source_ptr[rule + 1]]
            if len(wanted) <= int(room[at]) + 1 and (term[at : at + len(wanted)] == wanted).all():
                rule_at[at] = rule
                used, made = len(wanted), int(target_ptr[rule + 1] - target_ptr[rule])
                break
            rule += 1
        at += used
        size += made
    terms = np.empty(size, np.int64)
    first, last = np.empty(size, np.int32), np.empty(size, np.int32)
    rooms = np.ones(size, np.uint8)
    size = at = 0
    while at < len(term):
        rule, used, new = rule_at[at], 1, term[at : at + 1]
        if rule >= 0:
            used = int(source_ptr[rule + 1] - source_ptr[rule])
            new = target[target_ptr[rule] : target_ptr[rule + 1]]
        for value in new:
            terms[size], first[size], last[size] = value, word[at], word[at + used - 1]
            size += 1
        at += used
        rooms[size - 1] = min(room[at - 1], 1)
    for at in range(size - 2, -1, -1):
        if rooms[at]:
            rooms[at] = min(int(rooms[at + 1]) + 1, _FAR)
    return terms, first, last, rooms

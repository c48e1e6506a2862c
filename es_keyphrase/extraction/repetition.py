"""Learning a collection's boilerplate from what its records repeat.

Repetition alone is not enough: a diagnosis, a quotation and a copied record repeat too. A stock
sentence also keeps one place in its records, and those records are about different things.
"""

from itertools import chain, pairwise

import numpy as np

from ..core.sparse import Bools, Ints, gather, pointers
from ..text.corpus import PARAGRAPH, SEGMENT, Corpus
from ..text.marks import AFTER_LINE
from ..text.words import HAS_DIGIT
from .boilerplate import (
    Boilerplate,
    Runs,
    heading_styles,
    is_in_capitals,
    sentences_of,
    short_clauses,
)
from .counts import Counts, count_groups

_LEAST = 4  # groups of records that must repeat a sentence or a heading
_SENTENCE_SHARE = 0.0005  # of all groups, in a large collection; likewise the next four
_HEADING_SHARE = 0.005
_BARE_HEADING_SHARE = 0.15  # with no colon, a heading looks like an item of a list
_PREFIX_SHARE = 0.4  # of one that opens a text and has no fellow, such as `Re:`
_EVERYWHERE = 0.5  # a sentence this common needs no fixed place
_IN_PLACE = 0.6  # the share of a sentence's uses that must be as far from one edge of the text,
_SHIFT = 4  # give or take so many words
_SAME_HOLDERS = 0.6
_PASSAGE_WORDS = 8  # in a passage on lines of its own
_INLINE_WORDS = 18  # in any other
_FORMULA_WORDS = 4
_OWN_STEMS = 3  # that the typical holder must add to what most of them say
_COMPARED = 8  # records that hold a sentence
_MOST_SENTENCES = 3_000


def learn_boilerplate(corpus: Corpus, groups: Ints) -> Boilerplate:
    """Find the stock sentences and the headings. `groups`: (n_docs,), each record's group."""
    n_groups = len(np.unique(groups))
    if n_groups < _LEAST:
        return Boilerplate()
    return Boilerplate(_sentences(corpus, groups, n_groups), _headings(corpus, groups, n_groups))


def _headings(corpus: Corpus, groups: Ints, n_groups: int) -> Ints:
    """Return the keys of the short clauses that many records use as headings."""
    clauses, _, _ = _repeated(corpus, short_clauses(corpus), groups, _LEAST)
    clauses = clauses.only(~corpus.address[clauses.start])
    introduces, stands_out = heading_styles(corpus, clauses)
    sentences = corpus.sentence_ptr
    following = sentences.take(sentences.searchsorted(clauses.end, "right"), mode="clip")
    heads_text = stands_out & (following - clauses.end >= _PASSAGE_WORDS)
    # `Brexit:` opens a headline and is its subject. A form has more than one heading.
    segment = corpus.segment_ptr.searchsorted(clauses.start, "right") - 1
    lone = np.bincount(segment, introduces)[segment] == 1
    headline = lone & (corpus.gap[clauses.start] == SEGMENT)
    styles = [
        (introduces & ~headline, _HEADING_SHARE),
        (introduces, _PREFIX_SHARE),
        (introduces & is_in_capitals(corpus, clauses), 0),
        (heads_text, _BARE_HEADING_SHARE),
    ]
    keys = [
        _repeated(corpus, clauses.only(kept), groups, max(_LEAST, share * n_groups))[0].key
        for kept, share in styles
    ]
    return np.unique(np.concatenate(keys))


def _sentences(corpus: Corpus, groups: Ints, n_groups: int) -> Ints:
    """Return the keys of the stock sentences."""
    every = sentences_of(corpus)
    least = max(_LEAST, _SENTENCE_SHARE * n_groups)
    runs, number, held = _repeated(corpus, every, groups, least)
    segment = corpus.segment_ptr.searchsorted(runs.start, "right") - 1
    before = runs.start - corpus.segment_ptr[segment]
    after = corpus.segment_ptr[segment + 1] - runs.end
    fixed = _in_place(number, before, len(held)) | _in_place(number, after, len(held))
    fixed |= held >= max(_EVERYWHERE * n_groups, 5 * _LEAST)
    kept = fixed[number] & (before + after > 0)
    runs, number = runs.only(kept), number[kept]
    long = np.bincount(number, _in_passage(corpus, runs, held[number]), len(held))
    doubtful = np.flatnonzero(2 * long > np.bincount(number, minlength=len(held)))
    doubtful = doubtful[np.argsort(-held[doubtful], kind="stable")[:_MOST_SENTENCES]]

    order = np.argsort(number, kind="stable")
    ptr = pointers(np.bincount(number, minlength=len(held)))
    judge = _Judge(corpus, every)
    uses = (runs.only(order[ptr[it] : ptr[it + 1]]) for it in doubtful.tolist())
    return np.unique(np.array([own.key[0] for own in uses if judge.is_stock(own)], np.int64))


def _repeated(corpus: Corpus, runs: Runs, groups: Ints, least: float) -> tuple[Runs, Ints, Ints]:
    """Return the runs that `least` groups hold, a number for each one's key, and each's groups."""
    runs = runs.only((corpus.shape[runs.start] != HAS_DIGIT) | (runs.end - runs.start > 2))
    common = Counts.counted(runs.key, least=int(least))
    number = common.rows(runs.key)
    runs, number = runs.only(number >= 0), number[number >= 0]
    group = groups[corpus.doc_ptr.searchsorted(runs.start, "right") - 1]
    held = count_groups(number, group, len(common.keys))
    kept = held[number] >= least
    return runs.only(kept), number[kept], held


def _in_place(number: Ints, distance: Ints, size: int) -> Bools:
    """Tell for each of `size` sentences whether most of its uses are near their median distance."""
    uses = np.bincount(number, minlength=size)
    ranked = np.append(distance[np.lexsort((distance, number))], 0)
    median = ranked[pointers(uses)[:-1] + uses // 2]
    return np.bincount(number, abs(distance - median[number]) <= _SHIFT, size) > _IN_PLACE * uses


def _in_passage(corpus: Corpus, runs: Runs, held: Ints) -> Bools:
    """Tell which sentences belong to a passage too long for a name or a finding.

    A passage is a run of sentences that about as many groups, `held`, repeat.
    """
    fewer, more = np.sort([held, np.roll(held, 1)], axis=0)
    starts = (runs.start != np.roll(runs.end, 1)) | (fewer < _SAME_HOLDERS * more)
    starts |= corpus.gap[runs.start] == SEGMENT
    passage = np.cumsum(starts)
    words = runs.end - runs.start
    length = np.bincount(passage, words)[passage]
    new_line = np.append((corpus.gap >= PARAGRAPH) | (corpus.marks & AFTER_LINE > 0), True)
    opens, closes = new_line[runs.start], new_line[runs.end]
    set_off = (np.bincount(passage, opens) * np.bincount(passage, closes) > 0)[passage]
    # `Sent from my phone` is a line of its own, and half of it is stop words.
    stops = pointers(corpus.stop)
    formula = opens & closes & (words >= _FORMULA_WORDS)
    formula &= 2 * (stops[runs.end] - stops[runs.start]) >= words
    long: Bools = (length >= np.where(set_off, _PASSAGE_WORDS, _INLINE_WORDS)) | formula
    return long


class _Judge:
    """Compares the records that hold a sentence, to tell whether it says what they are about."""

    def __init__(self, corpus: Corpus, sentences: Runs) -> None:
        self._corpus, self._sentences = corpus, sentences
        self._sentence_ptr = sentences.start.searchsorted(corpus.doc_ptr)
        self._uses = np.bincount(corpus.stem)
        self._known: dict[bytes, list[set[int]] | None] = {}

    def is_stock(self, uses: Runs) -> bool:
        corpus = self._corpus
        holders = np.unique(corpus.doc_ptr.searchsorted(uses.start, "right") - 1)
        # The sentences of one footer have the same holders.
        if holders.tobytes() not in self._known:
            self._known[holders.tobytes()] = self._own_stems(holders)
        others = self._known[holders.tobytes()]
        if others is None:
            return False
        words = slice(uses.start[0], uses.end[0])
        stems = set(corpus.stem[words][~corpus.stop[words]].tolist())
        echoed = sum(len(stems & own) for own in others)
        return 2 * echoed <= len(stems) * len(others)

    def _own_stems(self, holders: Ints) -> list[set[int]] | None:
        """Return what some holders say besides what all do, or None if it is little or alike."""
        corpus = self._corpus
        size = min(len(holders), _COMPARED)
        ptr, held = gather(self._sentence_ptr, holders[np.arange(size) * len(holders) // size])
        _, which, counts = np.unique(self._sentences.key[held], False, True, True)
        own = counts[which] < 0.8 * size
        word_ptr, words = gather(corpus.sentence_ptr, held[own])
        content = ~corpus.stop[words]
        bounds = pointers(content)[word_ptr[pointers(own)[ptr]]]
        stems = corpus.stem[words[content]]
        sets = [set(stems[a:b].tolist()) for a, b in pairwise(bounds.tolist())]
        distinct, records = np.unique(np.fromiter(chain(*sets), np.int64), return_counts=True)
        usual = set(distinct[2 * records > size].tolist())
        if sorted(len(own - usual) for own in sets)[size // 2] < _OWN_STEMS:
            return None
        uses = np.unique(stems, return_counts=True)[1] * len(holders) / size
        # A stem marks a shared topic if most holders use it, and they give it most of its uses.
        topical = (2 * records > size) & (2 * uses > self._uses[distinct])
        alike = 2 * len(holders) <= len(corpus) and records[topical].sum() > 0.3 * records.sum()
        return None if alike else sets

"""Telling a whole noun phrase from a fragment, a verb or an adjective, with no tagger.

The collection is the evidence. A whole phrase often has no content word on either side of it. A
noun phrase follows articles and prepositions, where a verb follows auxiliaries and pronouns.
"""

from typing import NamedTuple

import numpy as np

from ...core.kernel import inline, kernel
from ...core.sparse import Bools, Floats, Ints, marked_in_runs, owners
from ...text.corpus import JOINED, PUNCTUATION, SEGMENT, SENTENCE
from ...text.marks import AFTER_COLON, AFTER_COMMA, AFTER_DASH, AFTER_POINT
from ...text.words import CAPITAL, HAS_DIGIT, HAS_UPPER, SINGLE
from ..boundaries import BREAK, LINK, NUMBER, PLAIN, WEAK, Words, is_acronym, on_list
from ..counts import count_groups, spanned, sums
from ..word_lists import (
    BINDER,
    FINITE,
    INTRODUCER,
    MODIFIER,
    NOUN,
    NUMBERED,
    OPENER,
    TITLE,
    VAGUE,
    VERB,
)

# What stands round an occurrence, as bits.
_OPENS = 1  # no content word before it
_CLOSES = 2  # none after it
IS_WHOLE = _OPENS | _CLOSES
_INTRODUCED = 4  # an article or a preposition before it
_IS_SUBJECT = 8  # it starts a sentence, or follows a colon
_IS_OBJECT = 16  # it follows a common verb
_IS_NAME = 32  # this and the next two are as in `Usage`
_IS_ITEM = 64
_IS_PREDICATE = 128

_WHOLE = 0.15  # the least share of a phrase's uses that are whole
_NOMINAL = 0.06  # and that are in a noun's place
_NOMINAL_WORD = 0.1  # the same for a single word
_CLOSING = 0.35  # the least `closing` of a single word
_SUBJECT = 0.5  # what starting a sentence counts for, since imperatives and adverbs do too
_OBJECT = 0.3  # and following a verb, which adjectives do too
_RARE = 6  # records
_INTRODUCERS = 0.04  # of all words: a language with fewer has cases or postpositions instead
_ITEMS = 3.0  # records that list a phrase between commas, which makes up for having no article
_SHORTEST = 3  # letters in the stem of a word that says something, unless it is an acronym


class Usage(NamedTuple):
    """How each phrase is used, with one vote for each record. Each array is (n_phrases,)."""

    records: Floats
    whole: Floats  # with no content word on either side
    nominal: Floats  # whole, and after an article or a preposition, or as a subject or a name
    closing: Floats  # the share with no content word after it, which is low for an adjective
    named: Floats  # with capitals that its place does not explain
    item: Floats  # alone beside a comma, as in a list
    predicate: Floats  # after a function word that introduces no noun: `was`, `we`, `very`


def capitals_forced(words: Words) -> Bools:
    """Tell where a capital says nothing: starting a sentence or an item, or after capitals."""
    corpus = words.corpus
    starts = (corpus.gap >= SENTENCE) | (
        corpus.marks & (AFTER_POINT | AFTER_COLON | AFTER_DASH) > 0
    )
    forced: Bools = starts | np.roll((corpus.shape & HAS_UPPER > 0) | words.masked, 1)
    return forced


def settings_of(words: Words, start: Ints, end: Ints) -> Ints:
    """Describe the place of each of some stretches by the bits `_OPENS` to `_IS_PREDICATE`."""
    corpus = words.corpus
    introducer = on_list(words, INTRODUCER)[corpus.form]
    has_articles = bool(np.count_nonzero(introducer) >= _INTRODUCERS * len(introducer))
    text = words.kind, words.gap, corpus.shape, corpus.marks, introducer, capitals_forced(words)
    return _settings(start, end, *text, has_articles)


def usage(settings: Ints, phrase: Ints, votes: Floats, size: int) -> Usage:
    """Sum up the occurrences of `size` phrases. The three arrays are (n_occurrences,)."""

    def tally(bits: int) -> Floats:
        at = np.flatnonzero(settings & bits == bits)
        return sums(phrase[at], votes[at], size)

    records = sums(phrase, votes, size)
    closing = tally(_CLOSES) / np.maximum(records, 1)
    # A rare phrase may show its start in one record and its end in another.
    whole, nominal = (
        np.where(
            records < _RARE,
            np.maximum(tally(it | _CLOSES), tally(it) * closing),
            tally(it | _CLOSES),
        )
        for it in (_OPENS, _INTRODUCED)
    )
    nominal += _SUBJECT * tally(_IS_SUBJECT | _CLOSES) + _OBJECT * tally(_IS_OBJECT | _CLOSES)
    return Usage(
        records, whole, nominal, closing, tally(_IS_NAME), tally(_IS_ITEM), tally(_IS_PREDICATE)
    )


@kernel
def _settings(
    start: Ints,
    end: Ints,
    kind: Ints,
    gap: Ints,
    shape: Ints,
    marks: Ints,
    introducer: Bools,
    forced: Bools,
    has_articles: bool,
) -> Ints:
    """start, end, and the result: (n_stretches,). The other arrays: (n_words,)."""
    settings = np.zeros(len(start), np.uint8)
    for stretch in range(len(start)):
        first, last = start[stretch], end[stretch] - 1
        after = min(last + 1, len(gap) - 1)
        gap_after = gap[after] if after > last else SEGMENT
        marks_after = marks[after] if after > last else 0
        runs_on = gap[first] < PUNCTUATION
        opens = not runs_on or (kind[first - 1] != PLAIN and kind[first - 1] != NUMBER)
        closes = gap_after >= PUNCTUATION or (kind[after] != PLAIN and kind[after] != NUMBER)
        name = shape[first] & shape[last] & CAPITAL > 0 and not forced[first]
        name = name and (closes or (last > first and not shape[after] & CAPITAL))
        if shape[last] & SINGLE and gap_after == PUNCTUATION and marks_after & AFTER_POINT:
            closes = name = False  # an initial
        introduced = runs_on and introducer[first - 1] if has_articles else opens
        subject = gap[first] >= SENTENCE or marks[first] & AFTER_COLON > 0
        subject = subject and (last > first or gap_after != PUNCTUATION)
        item = gap[first] == PUNCTUATION and gap_after >= PUNCTUATION
        item = item and (marks[first] | marks_after) & AFTER_COMMA > 0
        predicate = runs_on and not introduced and kind[first - 1] == BREAK
        is_object = runs_on and kind[first - 1] == WEAK and last > first
        settings[stretch] = (
            _OPENS * int(opens or name)
            + _CLOSES * int(closes or name)
            + _INTRODUCED * int(introduced or name)
            + _IS_SUBJECT * int(subject)
            + _IS_OBJECT * int(is_object)
            + _IS_NAME * int(name)
            + _IS_ITEM * int(item)
            + _IS_PREDICATE * int(predicate)
        )
    return settings


class Makeup(NamedTuple):
    """What each phrase is made of, in its chosen spelling. Each array is (n_phrases,)."""

    words: Ints  # that are no links; a compound counts as one
    links: Ints
    loose_links: Ints
    telling: Floats  # the share of its words that are not vague
    misshapen: Bools  # it has a verb, a word twice, or an end that no term has


def makeup(words: Words, start: Ints, end: Ints, is_name: Bools) -> Makeup:
    """Describe some stretches, of which those marked `is_name` may hold any word."""
    corpus = words.corpus
    ptr, at = spanned(start, end)
    form, is_link = corpus.form[at], words.kind[at] == LINK
    links = marked_in_runs(is_link, ptr)
    count = marked_in_runs(~is_link & (words.gap[at] != JOINED), ptr)
    loose = loose_links(words, start, end)

    stems = corpus.stem[at]
    letters = np.array(list(map(len, corpus.lexicon.stems)))[stems]
    letters = np.where(corpus.shape[at] & HAS_UPPER > 0, letters + 1, words.facts.letters[form])
    vague = on_list(words, VAGUE)[form] | (words.facts.kind[form] != PLAIN) | (letters < _SHORTEST)
    # `WHO` and `IT` are names where the analysis took them for no stop words.
    vague &= ~(is_acronym(corpus.shape[at]) & (words.facts.kind[form] >= LINK) & ~is_link)
    distinct = count_groups(owners(ptr)[~is_link], stems[~is_link], len(start))
    verbs = marked_in_runs((words.kind[at] == WEAK) & ~on_list(words, NOUN)[form], ptr)
    misshapen = (has_bad_ends(words, start, end) | (verbs > 0)) & ~(is_name & (count > 1))
    misshapen |= distinct < np.diff(ptr) - links
    misshapen |= on_list(words, TITLE)[corpus.form[start]]
    return Makeup(
        count, links, loose, marked_in_runs(~vague, ptr) / (np.diff(ptr) - links), misshapen
    )


def loose_links(words: Words, start: Ints, end: Ints) -> Ints:
    """Count each stretch's joints such as `and` and `with`, unlike `of` and `of the`."""
    return _loose_links(start, end, words.corpus.form, words.kind, words.facts.lists)


@kernel
def _loose_links(start: Ints, end: Ints, form: Ints, kind: Ints, lists: Ints) -> Ints:
    """start, end, and the result: (n_stretches,). form, kind: (n_words,). lists: (n_forms,)."""
    loose = np.zeros(len(start), np.int32)
    for stretch in range(len(start)):
        for i in range(start[stretch] + 1, end[stretch]):
            if kind[i] == LINK and kind[i - 1] != LINK and not lists[form[i]] & BINDER:
                loose[stretch] += 1
    return loose


def is_whole(used: Usage, made: Makeup) -> Bools:
    """Tell which phrases are whole noun phrases."""
    whole = used.whole >= np.maximum(_WHOLE * used.records, 0.3)
    least = np.where(made.words > 1, _NOMINAL, _NOMINAL_WORD) * used.records
    nominal = (used.nominal > least) | ((used.item >= _ITEMS) & (used.nominal > least / 2))
    nominal &= used.predicate < 2 * (used.nominal + used.item)
    nominal &= (made.words > 1) | (used.closing >= _CLOSING)
    accepted: Bools = whole & nominal & ~made.misshapen
    return accepted


def has_bad_ends(words: Words, start: Ints, end: Ints) -> Bools:
    """Tell which stretches start or end as no noun phrase does, or hold a finite verb."""
    corpus, facts = words.corpus, words.facts
    text = corpus.form, words.gap, corpus.shape, corpus.marks
    return _bad_ends(start, end, *text, facts.kind, facts.lists)


@kernel
def _bad_ends(
    start: Ints,
    end: Ints,
    form: Ints,
    gap: Ints,
    shape: Ints,
    marks: Ints,
    kinds: Ints,
    lists: Ints,
) -> Bools:
    """start, end: (n_stretches,). form, gap, shape, marks: (n_words,). kinds, lists: (n_forms,)."""
    bad = np.zeros(len(start), np.bool_)
    for stretch in range(len(start)):
        first, last = start[stretch], end[stretch] - 1
        bits = lists[form[first]]
        if first < last and gap[first + 1] == JOINED:  # a compound, unless an age: `40-year-old`
            opens_badly = shape[first] == HAS_DIGIT and lists[form[first + 1]] & OPENER > 0
        else:
            opens_badly = kinds[form[first]] == WEAK and not bits & NOUN
            opens_badly = opens_badly or _is_small_letter(shape[first])
        opens_badly = opens_badly or bits & OPENER > 0

        bits = lists[form[last]]
        verb = (kinds[form[last]] == WEAK or bits & VERB > 0) and not bits & NOUN
        stray = kinds[form[last]] == NUMBER or _is_small_letter(shape[last])
        if shape[last] & SINGLE and last + 1 < len(gap) and gap[last + 1] == PUNCTUATION:
            stray = stray or marks[last + 1] & AFTER_POINT > 0  # an initial, as in `Keith M. Ryan`
        stray = stray and gap[last] != JOINED and not lists[form[last - 1]] & NUMBERED
        for i in range(first, last + 1):
            apart = (i == first or gap[i] != JOINED) and (i == last or gap[i + 1] != JOINED)
            verb = verb or (apart and lists[form[i]] & FINITE > 0)
        bad[stretch] = opens_badly or verb or stray or bits & (MODIFIER | TITLE) > 0
    return bad


@inline
def _is_small_letter(shape: int) -> bool:
    return bool(shape & (SINGLE | HAS_UPPER) == SINGLE)

"""Telling a whole noun phrase from a fragment, a verb or an adjective, with no tagger.

The collection is the evidence. A whole phrase often has no content word on either side of it. A
noun phrase follows articles and prepositions, where a verb follows auxiliaries and pronouns.
"""

from typing import NamedTuple

import numpy as np

from ...core.sparse import Bools, Floats, Ints, gather, marked_in_runs
from ...text.corpus import JOINED, PUNCTUATION, SEGMENT, SENTENCE
from ...text.words import CAPITAL, HAS_DIGIT, HAS_LOWER, HAS_UPPER
from ..boundaries import BREAK, LINK, NUMBER, PLAIN, WEAK, Words, on_list
from ..counts import sums

_WHOLE = 0.15  # the least share of a phrase's uses that are whole
_NOMINAL = 0.06  # and that follow an article or a preposition, or are capitalised as a name
_INTRODUCERS = 0.04  # of all words: a language with fewer has cases or postpositions instead
_ITEMS = 4.0  # records that list a phrase between commas, which makes up for having no article
_SHORTEST = 3  # letters in a word that is a term alone, unless it has capitals


class Usage(NamedTuple):
    """How each phrase is used, with one vote for each record. Each array is (n_phrases,)."""

    records: Floats
    whole: Floats  # with no content word on either side
    nominal: Floats  # whole, and after an article or a preposition, or capitalised as a name
    named: Floats  # capitalised as a name
    item: Floats  # between two marks of punctuation


def usage(words: Words, start: Ints, end: Ints, phrase: Ints, votes: Floats, size: int) -> Usage:
    """Sum up the occurrences of `size` phrases. The four arrays are (n_occurrences,)."""
    corpus = words.corpus
    gap, kind = np.append(words.gap, np.uint8(SEGMENT)), np.append(words.kind, np.uint8(BREAK))
    capital = np.append(corpus.shape & CAPITAL > 0, False)
    pause = gap >= PUNCTUATION
    content = (kind == PLAIN) | (kind == NUMBER)
    introducer = np.append(on_list(words, "introducers")[corpus.form], False)
    # Each of these says something of the place before a word.
    opens = pause | ~np.roll(content, 1)
    closes = pause | ~content
    introduced = ~pause & np.roll(introducer, 1)
    if introducer.mean() < _INTRODUCERS:
        introduced = opens
    after_small = (gap < SENTENCE) & np.roll(np.append(corpus.shape, 0) & HAS_UPPER == 0, 1)
    name_opens = capital & after_small
    name_closes = np.roll(capital, 1) & (pause | ~capital)

    named = name_opens[start] & name_closes[end]
    whole = (opens[start] & closes[end]) | named
    subject = (gap[start] >= SENTENCE) & ((end - start > 1) | (gap[end] != PUNCTUATION))
    nominal = ((introduced[start] | subject) & closes[end]) | named
    item = (gap[start] == PUNCTUATION) & pause[end]
    tallies = (sums(phrase, votes * it, size) for it in (1, whole, nominal, named, item))
    return Usage(*tallies)


class Makeup(NamedTuple):
    """What each phrase is made of, in its chosen spelling. Each array is (n_phrases,)."""

    words: Ints  # that are no links; a compound counts as one
    loose_links: Ints  # such as `and` and `with`, unlike the `of` that binds a term together
    links: Ints
    vague: Bools  # none of its words says much
    misshapen: Bools  # it starts or ends with a word that no term does


def makeup(words: Words, start: Ints, end: Ints, is_name: Bools) -> Makeup:
    """Describe some stretches, of which those marked `is_name` may hold any word."""
    corpus, facts = words.corpus, words.facts
    bounds = np.column_stack([start, end]).ravel()
    ptr, at = gather(bounds, np.arange(0, len(bounds), 2))
    form, kind = corpus.form[at], words.kind[at]
    is_link = kind == LINK
    links = marked_in_runs(is_link, ptr)
    count = marked_in_runs(~is_link & (words.gap[at] != JOINED), ptr)
    loose = marked_in_runs(is_link & ~on_list(words, "binders")[form], ptr)
    vague = on_list(words, "vague")[form] | (facts.kind[form] != PLAIN)
    vague |= (facts.letters[form] < _SHORTEST) & (corpus.shape[at] & (HAS_UPPER | HAS_DIGIT) == 0)
    vague &= (
        (corpus.shape[at] & (HAS_UPPER | HAS_LOWER) != HAS_UPPER)
        | (facts.letters[form] != 3)
        | ~np.repeat(is_name, np.diff(ptr))
    )

    first, last = corpus.form[start], corpus.form[end - 1]
    nouns = on_list(words, "nouns")
    verbal = facts.verbal[last] & (facts.letters[last] > 4) & ~nouns[last]
    weak = (facts.kind == WEAK) & ~nouns
    compound = words.gap[end - 1] == JOINED
    bad_end = verbal | weak[last] | on_list(words, "modifiers")[last]
    bad_end |= (
        (words.kind[end - 1] == NUMBER)
        & ~compound
        & ~on_list(words, "numbered")[corpus.form[end - 2]]
        & (count > 1)
    )
    bad_start = (weak[first] & ~facts.verbal[first]) | on_list(words, "openers")[first]
    bad_start &= (words.gap.take(start + 1, mode="clip") != JOINED) | on_list(words, "openers")[
        first
    ]
    single_letter = (facts.letters[first] == 1) & (corpus.shape[start] & HAS_UPPER == 0)
    single_letter &= words.gap.take(start + 1, mode="clip") != JOINED
    misshapen = ((bad_end | bad_start) & ~(is_name & (count > 1))) | single_letter
    misshapen |= on_list(words, "titles")[first] & (count <= 2)
    return Makeup(count, loose, links, marked_in_runs(~vague, ptr) == 0, misshapen)


def is_whole(used: Usage, made: Makeup) -> Bools:
    """Tell which phrases are whole noun phrases."""
    whole = used.whole >= np.maximum(_WHOLE * used.records, 0.5)
    nominal = (used.nominal >= _NOMINAL * used.records) & (used.nominal > 0)
    nominal |= (used.item >= _ITEMS) & (made.words > 1)
    accepted: Bools = whole & nominal & ~made.misshapen
    return accepted

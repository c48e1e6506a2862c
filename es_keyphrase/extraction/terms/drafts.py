"""The phrases that may become terms: those that records share, and those that people typed."""

from collections.abc import Iterable
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...core.sparse import Bools, Floats, Ints, best_places, gather, pointers
from ...text.analyzer import Analyzer
from ...text.corpus import SEGMENT, Corpus
from ...text.marks import AFTER_COLON
from ..boilerplate import sentences_of
from ..boundaries import LINK, Boundaries, Words, on_list
from ..candidates import stretches
from ..counts import Counts, count_groups, marked, spanned, sums
from ..ranker import Ranker
from ..word_lists import ATTRIBUTION, VAGUE
from . import grammar
from .citing import best_occurrences, spellings
from .finding import keys_of

_KEYWORDS = 15  # of a record, whose spelling is worth keeping
# The least mean score of a term as a keyword, where a record's typical keyword has 1.
_WORD_SCORE = 0.25
_LISTED_WORD_SCORE = 0.05  # of a word that often stands in lists, as symptoms and drugs do
_PHRASE_SCORE = 0.05
_VAGUE_PHRASE_SCORE = 0.5  # of one whose words are all vague, such as `quality of life`
_IN_LISTS = 0.1  # of its uses
_CROWDED = 30_000  # words: a smaller collection has room in its lists for humbler terms
_SHARPNESS = 1.5  # the power of a score: being one record's subject beats passing mentions
_HIGHEST_SCORE = 2.5  # so that a title that a few records repeat does not outweigh a topic
_PART_VOTE = 0.05  # on the spelling, of a word inside a longer phrase
_PHRASE_PART_VOTE = 0.5  # and of several words there
_BOUND_COHESION = 0.04
_LOOSE_COHESION = 0.5
_LOOSE_RECORDS = 5


class Role(IntEnum):
    """What an entry serves as. `Terms` says more."""

    TERM = 0
    WHOLE = 1
    KEYWORD = 2
    UNSHOWN = 3


class Drafts(NamedTuple):
    """Phrases with their keys, as `keys_of` gives them, their spellings and their stems."""

    key: Ints
    beginnings: Ints
    texts: list[str]
    stems: list[str]

    @classmethod
    def at(cls, words: Words, start: Ints, end: Ints, texts: list[str] | None = None) -> "Drafts":
        """Take them from some stretches, by default in the spelling that those have."""
        word, stem = words.corpus.searched
        ptr, at = spanned(word.searchsorted(start), word.searchsorted(end))
        stems = list(map(words.corpus.lexicon.stems.__getitem__, stem[at].tolist()))
        joined = [" ".join(stems[a:b]) for a, b in pairwise(ptr.tolist())]
        texts = spellings(words, start, end) if texts is None else texts
        return cls(*keys_of(words, start, end), texts, joined)

    @classmethod
    def typed(cls, texts: Iterable[str], analyzer: Analyzer, boundaries: Boundaries) -> "Drafts":
        tidy = [" ".join(text.split()) for text in texts]
        corpus = analyzer.analyze_texts(tidy)
        return cls.at(boundaries.words(corpus), corpus.doc_ptr[:-1], corpus.doc_ptr[1:], tidy)


class Shared(NamedTuple):
    """The phrases that a sample's records share. Each array is (n_phrases,)."""

    drafts: Drafts
    role: Ints
    records: Floats  # of the sample
    merit: Floats  # the sum of its scores as their keyword, the high ones counting more


def shared_phrases(words: Words, groups: Ints, least: int, ranker: Ranker) -> Shared:
    """Judge and spell the phrases that `least` groups share."""
    found, table = stretches(words), ranker.statistics.phrases
    if len(words.corpus) != ranker.statistics.records:  # these are not the records that it counted
        table = Counts.counted(found.key, least=2)
    row, size = table.rows(found.key), len(table.keys)
    odds = ranker.log_odds(words, found)
    _, best = best_places(odds, found.ptr, _KEYWORDS)
    # Scores depend on how records are tagged and how long they are, so only ratios count.
    typical = ranker.bayes.probability(odds[best]).mean() if len(best) else 1.0
    known = np.flatnonzero(row >= 0)
    score = np.minimum(ranker.bayes.probability(odds[known]) / typical, _HIGHEST_SCORE)
    place = found.start[found.first[known]]
    score[_in_attributions(words)[place]] = 0
    copies = np.where(found.count[known] > 1, 1, _copies(words.corpus)[place])
    merit, total = (sums(row[known], it, size) for it in (score**_SHARPNESS / copies, score))
    enough = count_groups(row[known], groups[found.doc[known]], size) >= least

    at = np.flatnonzero(np.append(enough, False)[row].take(found.owner))
    owner = found.owner[at]
    start, end, phrase, votes = found.start[at], found.end[at], row[owner], 1 / found.count[owner]
    settings = grammar.settings_of(words, start, end)
    used = grammar.usage(settings, phrase, votes, size)
    # Of `testis` and `testicular`, which share a stem, the noun is the one that stands alone.
    part_vote = np.where(end - start > 1, _PHRASE_PART_VOTE, _PART_VOTE)
    votes = votes * np.where(settings & grammar.IS_WHOLE == grammar.IS_WHOLE, 1, part_vote)
    is_keyword = marked(row[best], size) & enough
    kept = is_keyword | (used.nominal > 0)
    used = grammar.Usage(*(column[kept] for column in used))
    at = np.flatnonzero(kept[phrase])
    number = pointers(kept)[phrase[at]]
    shown = at[best_occurrences(words, start[at], end[at], number, votes[at], int(kept.sum()))]
    start, end = start[shown], end[shown]

    made = grammar.makeup(words, start, end, 2 * used.named > used.records)
    whole = grammar.is_whole(used, made) & _holds_together(words, start, end, used, made, table)
    whole &= (made.telling > 0) | (made.words > 1)
    listed = used.item >= np.maximum(_IN_LISTS * used.records, 2)
    floor = np.select([made.words > 1, listed], [_PHRASE_SCORE, _LISTED_WORD_SCORE], _WORD_SCORE)
    floor *= min(len(words.kind) / _CROWDED, 1) ** 2
    telling = total[kept] >= floor * used.records
    telling &= (made.telling > 0) | (total[kept] >= _VAGUE_PHRASE_SCORE * used.records)
    role = np.select([whole & telling, whole, is_keyword[kept]], list(Role)[:-1], Role.UNSHOWN)
    useful = role < Role.UNSHOWN
    drafts = Drafts.at(words, start[useful], end[useful])
    merit = merit[kept] * (1 + made.telling) / 2
    return Shared(drafts, role[useful], used.records[useful], merit[useful])


def _in_attributions(words: Words) -> Bools:
    """Mark the sentences such as `Ann Lee wrote:`, which name a sender and not a subject."""
    corpus = words.corpus
    colons = np.flatnonzero(corpus.marks & AFTER_COLON)
    verbs = colons[on_list(words, ATTRIBUTION)[corpus.form[colons - 1]]] - 1
    sentences = corpus.sentence_ptr.searchsorted(verbs, "right") - 1
    return marked(gather(corpus.sentence_ptr, sentences)[1], len(corpus.form))


def _copies(corpus: Corpus) -> Ints:
    """Count for each word the copies of its text, if that is one sentence such as a title."""
    runs = sentences_of(corpus)
    alone = (corpus.gap[runs.start] == SEGMENT) & (
        np.append(corpus.gap, SEGMENT)[runs.end] == SEGMENT
    )
    counts = Counts.counted(runs.key[alone]).get(runs.key)[:, 0]
    return np.repeat(np.where(alone, counts, 1).astype(np.int32), runs.end - runs.start)


def _holds_together(
    words: Words, start: Ints, end: Ints, used: grammar.Usage, made: grammar.Makeup, table: Counts
) -> Bools:
    """Tell `quality of life` from `patients with asthma`, whose two sides mostly stand apart.

    Cohesion is a phrase's records over the geometric mean of those of its sides of a link.
    """
    linked = np.flatnonzero(made.links)
    start, end, records = start[linked], end[linked], used.records[linked]
    links = np.flatnonzero(words.kind == LINK)
    sides = (start, links[links.searchsorted(start)]), (links[links.searchsorted(end) - 1] + 1, end)
    left, right = (table.get(keys_of(words, *side)[0])[:, 0] for side in sides)
    cohesion = records / np.sqrt(np.maximum(left, records) * np.maximum(right, records))
    tight = (cohesion >= _LOOSE_COHESION) & (records >= _LOOSE_RECORDS)
    holds = np.ones(len(made.links), np.bool_)
    # `case of` and `history of` come before anything, as `and` does.
    vague_head = on_list(words, VAGUE)[words.corpus.form[start]] & (made.telling[linked] > 0)
    holds[linked] = np.where(
        (made.loose_links[linked] > 0) | vague_head, tight, cohesion >= _BOUND_COHESION
    )
    holds[linked] &= ~grammar.has_bad_ends(words, *sides[0])
    return holds

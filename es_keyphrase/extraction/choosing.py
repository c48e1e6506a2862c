"""Choosing a record's keywords from its scored candidates, so that none only repeats another."""

from typing import NamedTuple

import numpy as np

from ..core.kernel import inline, kernel
from ..core.sparse import Bools, Floats, Ints, best_places, marked_in_runs
from ..text.corpus import SENTENCE
from ..text.words import CAPITAL, HAS_LOWER
from .boundaries import LINK, Words, say_little
from .candidates import Candidates
from .terms import Terms
from .terms.grammar import has_bad_ends, loose_links
from .word_lists import TITLE

_POOL = 2  # times as many candidates as are wanted, since some will be repeats
_LEAST_CHOSEN = 10  # a shorter list is the start of this one, where a later candidate may step up
_CAPITALISED = CAPITAL | HAS_LOWER
# Added to the log odds of a term, of a phrase that few records share, and of a misshapen one.
_TERM, _UNKNOWN, _NOT_WHOLE = 0.25, -0.15, -0.35
_SURE = 0.0  # log odds from which a keyword is kept though it starts or ends as no term does
_COVERED = 0.65  # the share of a keyword's uses inside better ones, from which it only repeats them
# A longer wording takes the place of a part that never stands outside it, if its log odds are
# within so much of the part's: in general; more if it is a term; more if the part is one word.
_REACH, _TERM_REACH, _WORD_REACH = 0.5, 1.0, 1.5


class Choice(NamedTuple):
    """Each record's keywords, best first."""

    ptr: Ints  # (n_docs + 1,)
    chosen: Ints  # (n_keywords,) the candidates
    odds: Floats  # (n_keywords,)


class _Pool(NamedTuple):
    """Each record's likeliest candidates, best first. Each array is (n_pooled,)."""

    start: Ints  # the first word of the first occurrence
    end: Ints
    count: Ints  # type: ignore[assignment]
    entry: Ints  # its number among the terms, or -1
    odds: Floats  # minus infinity rules it out
    reach: Floats  # how far below a part of it it may score, and yet take that part's place
    is_name: Bools  # its last word always has a capital
    capitalised: Bools  # so have its other words


def choose(
    words: Words, found: Candidates, odds: Floats, top: int, terms: Terms | None, taught: bool
) -> Choice:
    """Take up to `top` of each record's candidates, by their log odds.

    Odds that were `taught` by the records' own keywords are trusted more: terms get no bonus,
    and a longer wording of a better keyword stays unless that one is a name.
    """
    most = min(max(top, _LEAST_CHOSEN), len(odds))
    ptr, pooled = best_places(odds, found.ptr, _POOL * most + 5)
    odds = odds[pooled]
    entry: Ints = np.full(len(pooled), -1, np.int32)
    if terms is not None:
        keys = found.key[pooled]
        entry = terms.finder.entries_of(keys)
        odds[terms.blocked.find(keys) >= 0] = -np.inf
        if not taught:
            by_entry = np.where(entry < len(terms), _TERM, _NOT_WHOLE * (entry >= terms.n_whole))
            odds += np.where(entry >= 0, by_entry, _UNKNOWN)
            order = best_places(odds, ptr, len(pooled))[1]
            pooled, odds, entry = pooled[order], odds[order], entry[order]
    pool = _described(words, found, pooled, odds, entry, 0 if terms is None else terms.n_whole)
    if not taught:
        pool.odds[_are_idle(words, pool, ptr, 0 if terms is None else len(terms))] = -np.inf
    content = (words.kind != LINK) & (words.facts.lists.take(words.corpus.form) & TITLE == 0)
    ptr, shown, ranked = _distinct(words.corpus.stem, content, pool, ptr, most, taught)
    if top < most:
        ptr, places = best_places(odds[ranked], ptr, top)
        shown, ranked = shown[places], ranked[places]
    return Choice(ptr, pooled[shown], odds[ranked])


def _described(
    words: Words, found: Candidates, pooled: Ints, odds: Floats, entry: Ints, n_whole: int
) -> _Pool:
    corpus, first = words.corpus, found.first[pooled]
    start, end = found.start[first], found.end[first]
    is_whole = (entry >= 0) & (entry < n_whole)
    is_name = _are_names(first, found.end, found.following, corpus.shape, corpus.gap)
    capitalised = corpus.shape[start] & corpus.shape[np.maximum(end - 2, start)] & CAPITAL > 0
    misshapen = has_bad_ends(words, start, end) & ~is_name & ~is_whole & (odds < _SURE)
    reach = np.where(loose_links(words, start, end) > 0, -np.inf, _REACH)
    reach[is_whole] = _REACH + _TERM_REACH
    odds = np.where(misshapen, np.float32("-inf"), odds)
    return _Pool(start, end, found.count[pooled], entry, odds, reach, is_name, capitalised)


def _are_idle(words: Words, pool: _Pool, ptr: Ints, n_terms: int) -> Bools:
    """Tell the lone words such as `way` and `need`, in the records that have anything better."""
    idle = (pool.end - pool.start == 1) & say_little(words, pool.start) & ~pool.is_name
    idle &= (pool.entry < 0) | (pool.entry >= n_terms)
    better = marked_in_runs(~idle & (pool.odds > -np.inf), ptr) > 0
    spare: Bools = idle & np.repeat(better, np.diff(ptr))
    return spare


@kernel
def _are_names(first: Ints, end: Ints, following: Ints, shape: Ints, gap: Ints) -> Bools:
    """Tell which candidates end in a capitalised word wherever they stand, once inside a sentence.

    first: (n_candidates,). end, following: as in `Candidates`. shape, gap: (n_words,).
    """
    names = np.zeros(len(first), np.bool_)
    for c in range(len(first)):
        at, inside = first[c], False
        while at >= 0 and shape[end[at] - 1] & _CAPITALISED == _CAPITALISED:
            inside = inside or bool(gap[end[at] - 1] < SENTENCE)
            at = following[at]
        names[c] = at < 0 and inside
    return names


@inline
def _holds(stem: Ints, content: Bools, start: Ints, end: Ints, outer: int, inner: int) -> bool:
    """Tell whether one candidate has every content word of another."""
    for i in range(start[inner], end[inner]):
        if content[i]:
            j = start[outer]
            while j < end[outer] and stem[j] != stem[i]:
                j += 1
            if j == end[outer]:
                return False
    return True


@inline
def _without(unwanted: Bools, shown: Ints, ranked: Ints, start: int, end: int) -> int:
    """Close up `shown` and `ranked` over their unwanted places from `start`; return the new end."""
    kept = start
    for place in range(start, end):
        if not unwanted[place]:
            shown[kept], ranked[kept] = shown[place], ranked[place]
            kept += 1
    return kept


@kernel
def _distinct(
    stem: Ints, content: Bools, pool: _Pool, ptr: Ints, top: int, keeps_longer: bool
) -> tuple[Ints, Ints, Ints]:
    """Go down each record's run of the pool, and keep up to `top` that add to those before.

    stem, content: (n_words,). ptr: (n_docs + 1,). Return the kept ones' boundaries, their places
    in the pool, and the places whose ranks they have.
    """
    start, end, count, entry, odds, reach, is_name, capitalised = pool
    new_ptr = np.zeros(len(ptr), np.int64)
    shown, ranked = np.empty(len(start), np.int64), np.empty(len(start), np.int64)
    is_part = np.zeros(len(start), np.bool_)  # it stands only inside the present candidate
    total = 0
    for doc in range(len(ptr) - 1):
        for c in range(ptr[doc], ptr[doc + 1]):
            if total - new_ptr[doc] == top:
                break
            if odds[c] == -np.inf:
                continue
            repeats, covered, parts = False, 0, 0
            for k in range(new_ptr[doc], total):
                kept, is_part[k] = shown[k], False
                if entry[c] >= 0 and entry[c] == entry[kept]:  # synonyms
                    repeats = True
                elif _holds(stem, content, start, end, kept, c):
                    covered += int(count[kept])
                    repeats |= bool(is_name[c] or covered >= _COVERED * count[c])
                elif _holds(stem, content, start, end, c, kept):
                    is_part[k] = count[c] >= count[kept]
                    parts += int(is_part[k])
                    repeats |= bool(is_name[kept] and not is_part[k])
                elif count[c] == 1 and start[c] < end[kept] and start[kept] < end[c]:
                    repeats = True  # the same words, cut at other places
                elif is_name[kept] and stem[end[c] - 1] == stem[end[kept] - 1]:
                    repeats |= not capitalised[c]  # `oppose Glazer`, unlike `Joel Glazer`
            if repeats:
                continue
            if not parts:
                shown[total] = ranked[total] = c
                total += 1
                continue
            best = new_ptr[doc]
            while not is_part[best]:
                best += 1
            alone = end[shown[best]] - start[shown[best]] == 1
            if float(odds[ranked[best]] - odds[c]) < reach[c] + _WORD_REACH * alone:
                shown[best], is_part[best] = c, False
                total = _without(is_part, shown, ranked, best, total)
            elif keeps_longer and not is_name[shown[best]]:
                shown[total] = ranked[total] = c
                total += 1
        new_ptr[doc + 1] = total
    return new_ptr, shown[:total], ranked[:total]

"""The abbreviations that records define, as `right upper quadrant (RUQ)` or the other way round.

The matching follows the idea of Schwartz and Hearst (2003), held to stricter terms: nearly every
word of a meaning must give its initial.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
from typing_extensions import TypedDict

from ...core.hashing import SortedKeys
from ...core.sparse import Bools, Ints
from ...text.corpus import JOINED, PUNCTUATION, SEGMENT
from ...text.folding import without_accents
from ...text.marks import AFTER_CLOSING, AFTER_COMMA, AFTER_OPENING, AFTER_SEMICOLON
from ...text.words import ADDRESS, HAS_UPPER, SINGLE
from ..boundaries import LINK, NUMBER, Words
from ..candidates import WORDS
from ..counts import count_groups
from .citing import best_occurrences
from .finding import LONGEST

_LETTERS = 10  # in an abbreviation
_READ = 20  # definitions of one abbreviation, spread evenly over the collection
_MOST_READ = 10_000
_NUMERAL = re.compile("X{0,3}(?:IX|IV|V?I{0,3})")  # the `II` of `type II` abbreviates nothing
_ROOT = 4  # letters of each word on which two wordings of one meaning agree
_AS_WORD = 0.1  # the share of its stem's uses in small letters that make one an ordinary word


class Meaning(TypedDict):
    """`records` counts those that were seen to define the abbreviation so."""

    text: str
    records: int


class Abbreviation(TypedDict):
    """One that is `ambiguous` has several meanings, or is also an ordinary word."""

    abbreviation: str
    meanings: list[Meaning]
    ambiguous: bool


class Definition(NamedTuple):
    """Where a record defines an abbreviation, in words of the corpus."""

    short: int
    start: int
    end: int


class Definitions:
    """The definitions in a corpus, gathered by abbreviation and then by meaning."""

    def __init__(self, words: Words) -> None:
        self._words = words
        stem = words.corpus.stem
        found = [it for place in _places(words) if (it := _definition(words, *place))]
        roots = [_roots(words, it) for it in found]
        # `HF with preserved EF` means what `heart failure with preserved ejection fraction` does.
        spelled_out = {
            stem[it.short]: own for it, own in zip(found[::-1], roots[::-1], strict=True)
        }
        gathered: defaultdict[int, dict[tuple[str, ...], list[Definition]]] = defaultdict(dict)
        for it, own in zip(found, roots, strict=True):
            inner = [word for word in range(it.start, it.end) if stem[word] in spelled_out]
            if inner:
                own = _roots(words, it, {word: spelled_out[stem[word]] for word in inner})
            gathered[int(stem[it.short])].setdefault(own, []).append(it)
        self._by_short = [sorted(it.values(), key=len, reverse=True) for it in gathered.values()]
        self._by_meaning = list(chain(*self._by_short))

    def meanings(self) -> tuple[Ints, Ints]:
        """Return the first word and the end of each meaning, in its commonest wording."""
        _, start, end = np.array(list(chain(*self._by_meaning)), np.int32).reshape(-1, 3).T.copy()
        size = len(self._by_meaning)
        entry = np.repeat(np.arange(size), list(map(len, self._by_meaning)))
        shown = best_occurrences(self._words, start, end, entry, np.ones(len(start)), size)
        return start[shown], end[shown]

    def are_long(self) -> Bools:
        """Tell which meanings have more words than a keyword may, and so were never candidates."""
        gap = self._words.gap
        lengths = [(gap[it[0].start : it[0].end] != JOINED).sum() for it in self._by_meaning]
        return np.array(lengths) > WORDS

    def rows(self, texts: list[str | None], groups: Ints, least: int) -> list[Abbreviation]:
        """List the abbreviations that `least` groups use, the commonest first.

        texts: each meaning's spelling, or None for one that too few groups share to show it.
        """
        corpus, facts = self._words.corpus, self._words.facts
        shorts = np.array([meanings[0][0].short for meanings in self._by_short], np.int64)
        number = SortedKeys(np.sort(corpus.hash[shorts])).find(corpus.lexicon.stem_hash.values)
        number = number[corpus.stem]
        uses = np.flatnonzero(number >= 0)
        capitals = corpus.shape[uses] & HAS_UPPER > 0
        group = groups[corpus.doc_ptr.searchsorted(uses[capitals], "right") - 1]
        users = count_groups(number[uses[capitals]], group, len(shorts))[number[shorts]]
        small, every = (
            np.bincount(number[it], None, len(shorts)) for it in (uses[~capitals], uses)
        )
        is_word = (small > np.maximum(_AS_WORD * every, 1))[number[shorts]]
        is_word |= facts.kind[corpus.form[shorts]] >= LINK
        rows: dict[int, Abbreviation] = {}
        text_of = iter(texts)
        for place, meanings in enumerate(self._by_short):
            shown = [(text, len(it)) for it in meanings if (text := next(text_of))]
            if shown and users[place] >= least:
                short = _singular(corpus.lexicon.forms[corpus.form[shorts[place]]])
                is_word[place] |= bool(_NUMERAL.fullmatch(short))
                rows[place] = {
                    "abbreviation": short,
                    "meanings": [{"text": text, "records": count} for text, count in shown],
                    "ambiguous": bool(is_word[place]) or len(meanings) > 1,
                }
        return [rows[place] for place in sorted(rows, key=lambda place: -users[place])]


def _singular(form: str) -> str:
    return form.removesuffix("s") if form[-2].isupper() else form


def _places(words: Words) -> Iterator[tuple[int, list[tuple[int, int]]]]:
    """Yield each word that may be an abbreviation, and the stretches that may be its meaning."""
    corpus = words.corpus
    gap, marks = np.append(corpus.gap, np.uint8(SEGMENT)), np.append(corpus.marks, np.uint8(0))
    opened = (marks == AFTER_OPENING) & (gap == PUNCTUATION)
    closed = (marks & (AFTER_CLOSING | AFTER_COMMA | AFTER_SEMICOLON) > 0) | (gap == SEGMENT)
    inside = opened[:-1] & closed[1:]
    at = np.flatnonzero(inside | opened[1:])
    at = at[corpus.shape[at] & (HAS_UPPER | SINGLE | ADDRESS) == HAS_UPPER]
    forms = [corpus.lexicon.forms[form] for form in corpus.form[at].tolist()]
    uses = Counter(it for it in forms if len(it) <= _LETTERS and sum(map(str.isupper, it)) > 1)
    seen: Counter[str] = Counter()
    read = 0
    for word, form in zip(at.tolist(), forms, strict=True):
        seen[form] += 1
        if form not in uses or (seen[form] - 1) % (uses[form] // _READ + 1):
            continue
        if (read := read + 1) > _MOST_READ:
            return
        initial = _initial(corpus.lexicon.words[corpus.form[word]])
        if inside[word]:
            low = max(word - LONGEST, 0)
            starts = []
            gaps, before = words.gap[low:word].tolist(), corpus.form[low:word].tolist()
            for place in reversed(range(word - low)):
                if (
                    gaps[place] != JOINED
                    and _initial(corpus.lexicon.words[before[place]]) == initial
                ):
                    starts.append(low + place)
                if gaps[place] >= PUNCTUATION:
                    break
            if starts:
                yield word, [(start, word) for start in starts]
        elif _initial(corpus.lexicon.words[corpus.form[word + 1]]) == initial:
            pauses = np.flatnonzero(gap[word + 2 : word + 2 + LONGEST] >= PUNCTUATION)
            yield word, [(word + 1, word + 2 + int(pause)) for pause in pauses[:1]]


def _initial(word: str) -> str:
    return without_accents(word[0])


def _definition(words: Words, short: int, stretches: list[tuple[int, int]]) -> Definition | None:
    """Return the first of the stretches that the word `short` abbreviates."""
    corpus, kinds = words.corpus, words.facts.kind
    folded, form = corpus.lexicon.words, corpus.form[short]
    letters = without_accents(folded[form])
    letters = (
        letters
        if _singular(corpus.lexicon.forms[form]) == corpus.lexicon.forms[form]
        else letters[:-1]
    )
    spare = 1 + len(letters) // 5 if len(letters) > 2 else 0
    for start, end in stretches:
        first = corpus.form[start]
        if words.kind[start] >= NUMBER:
            continue
        forms = corpus.form[start:end].tolist()
        parts = [(without_accents(folded[it]), bool(kinds[it] >= LINK)) for it in forms]
        substantial = len(parts) > 1 or (
            folded[first].isalpha() and len(folded[first]) > 3 * len(letters)
        )
        repeats = corpus.stem[short] in corpus.stem[start:end]
        if substantial and not repeats and _spells(letters, parts, spare, first=True):
            return Definition(short, start, end)
    return None


def _roots(
    words: Words, definition: Definition, replaced: dict[int, tuple[str, ...]] | None = None
) -> tuple[str, ...]:
    """Return how a meaning's content words start; `replaced` gives some words' roots instead."""
    corpus = words.corpus
    roots: list[str] = []
    for word in range(definition.start, definition.end):
        if replaced and word in replaced:
            roots += replaced[word]
        elif words.facts.kind[corpus.form[word]] < LINK:
            roots.append(without_accents(corpus.lexicon.words[corpus.form[word]])[:_ROOT])
    return tuple(roots)


def _spells(letters: str, parts: list[tuple[str, bool]], spare: int, first: bool = False) -> bool:
    """Tell whether the words give the letters in order, each word starting with its initial.

    parts: each word, and whether it is a function word. Those may give no letter, and so may
    `spare` other words, but not the first or the last.
    """
    if not parts or not letters:
        return not parts and not letters
    (word, is_link), rest = parts[0], parts[1:]
    if word[0] == letters[0]:
        at = 0
        for used in range(1, len(letters) + 1):
            if _spells(letters[used:], rest, spare):
                return True
            if used == len(letters) or (at := word.find(letters[used], at + 1)) < 0:
                break
    if first or not rest or not (is_link or spare):
        return False
    return _spells(letters, rest, spare - (not is_link))

"""The abbreviations that records define, as `right upper quadrant (RUQ)` or the other way round.

The matching follows the idea of Schwartz and Hearst (2003), held to stricter terms: nearly every
word of a meaning must give its initial.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from typing_extensions import TypedDict

from ...core.sparse import Ints
from ...text.corpus import JOINED, PUNCTUATION, SENTENCE
from ...text.folding import without_accents
from ...text.words import HAS_UPPER, SINGLE
from ..boundaries import LINK, Words
from ..marks import Marks, is_one_of
from .finding import LONGEST

_LETTERS = 10  # in an abbreviation
_READ = 20  # definitions of one abbreviation, spread evenly over the collection
_MOST_READ = 20_000
_ROOT = 4  # letters of each word on which two wordings of one meaning agree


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


def definitions(words: Words) -> list[list[list[Definition]]]:
    """Return for each abbreviation its meanings, and for each meaning where it is defined."""
    corpus = words.corpus
    found: defaultdict[int, defaultdict[tuple[str, ...], list[Definition]]]
    found = defaultdict(lambda: defaultdict(list))
    for short, bounds in _places(words):
        form = corpus.lexicon.forms[corpus.form[short]]
        letters = without_accents(corpus.lexicon.words[corpus.form[short]])
        if form.endswith("s") and form[-2].isupper():  # a plural
            letters = letters[:-1]
        for start, end in bounds:
            parts = _parts(words, start, end)
            if len(parts) > 1 or len(parts[0][0]) > 2 * len(letters):
                spare = 1 + len(letters) // 5 if len(letters) > 2 else 0
                if not parts[0][1] and _spells(letters, parts, spare, first=True):
                    roots = tuple(word[:_ROOT] for word, is_link in parts if not is_link)
                    found[int(corpus.stem[short])][roots].append(Definition(short, start, end))
                    break
    return [sorted(meanings.values(), key=len, reverse=True) for meanings in found.values()]


def is_ordinary_word(words: Words, shorts: Ints) -> list[bool]:
    """Tell which abbreviations share their stem with a word in small letters, as `CAT` may."""
    corpus = words.corpus
    small = np.bincount(corpus.stem, corpus.shape & HAS_UPPER == 0)
    stems = corpus.stem[shorts]
    often = small[stems] > np.maximum(0.1 * np.bincount(corpus.stem)[stems], 1)
    return list((often | (words.facts.kind[corpus.form[shorts]] >= LINK)).tolist())


def _places(words: Words) -> Iterator[tuple[int, list[tuple[int, int]]]]:
    """Yield each word that may be an abbreviation, and the stretches that may be its meaning."""
    corpus = words.corpus
    gap = np.append(corpus.gap, SENTENCE)
    paused = (gap[:-1] == PUNCTUATION) | (gap[1:] == PUNCTUATION)
    at = np.flatnonzero(paused & (corpus.shape & (HAS_UPPER | SINGLE) == HAS_UPPER))
    marks = Marks(corpus)
    first, second = marks.after(at, 2)
    inside = is_one_of(marks.before(at), "([") & is_one_of(first, ")];,") & (gap[at] < SENTENCE)
    outside = is_one_of(first, "(") | (is_one_of(first, " ") & is_one_of(second, "("))
    outside &= gap[at + 1] == PUNCTUATION
    at, inside = at[inside | outside], inside[inside | outside]
    forms = [corpus.lexicon.forms[form] for form in corpus.form[at].tolist()]
    short = {it: len(it) <= _LETTERS and sum(map(str.isupper, it)) > 1 for it in set(forms)}
    uses = Counter(forms)
    seen: Counter[str] = Counter()
    read = 0
    for word, form, bracketed in zip(at.tolist(), forms, inside.tolist(), strict=True):
        seen[form] += 1
        if not short[form] or (seen[form] - 1) % (uses[form] // _READ + 1):
            continue
        if (read := read + 1) > _MOST_READ:
            return
        if bracketed:
            starts = []
            for start in range(word - 1, max(word - 1 - LONGEST, -1), -1):
                if words.gap[start] != JOINED:
                    starts.append(start)
                if gap[start] >= PUNCTUATION:
                    break
            yield word, [(start, word) for start in starts]
        else:
            pauses = np.flatnonzero(gap[word + 2 : word + 2 + LONGEST] >= PUNCTUATION)
            yield word, [(word + 1, word + 2 + int(pause)) for pause in pauses[:1]]


def _parts(words: Words, start: int, end: int) -> list[tuple[str, bool]]:
    """Return each word of a stretch, without accents, and whether it is a function word."""
    folded, forms = words.corpus.lexicon.words, words.corpus.form[start:end].tolist()
    kinds = words.facts.kind
    return [(without_accents(folded[form]), bool(kinds[form] >= LINK)) for form in forms]


def _spells(letters: str, parts: list[tuple[str, bool]], spare: int, first: bool = False) -> bool:
    """Tell whether the words give the letters in order, each word starting with its initial.

    Function words may give none, and so may `spare` other words, but not the first or the last.
    """
    if not parts or not letters:
        return not parts and not letters
    (word, is_link), rest = parts[0], parts[1:]
    if word == letters and first:
        return False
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

"""A typed phrase as the sequences of stems by which a record may hold it."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice, pairwise
from typing import NamedTuple

from .analyzer import Analyzer
from .corpus import JOINED, SENTENCE, SPACE, Corpus
from .cues import cue_words
from .languages import word_lists
from .lemmas import families
from .marks import AFTER_LINE, AFTER_POINT
from .word_rules import POINTED_THOUSAND, WordRules2
from .words import ADDRESS, CAPITAL, DOTTED, HAS_LOWER, UNSPACED

Stems = tuple[str, ...]

_WAYS = 12
_STEMS = 100  # in all the ways together, so that a long phrase stays within a query's clauses
_NAME_AND_NUMBER = re.compile(r"([^\W\d_]+)([0-9][0-9.]*)|([0-9][0-9.]*)([^\W\d_])")
_THOUSANDS = re.compile("([1-9][0-9]{0,2})([0-9]{3})")
_SHORTEST_PART = 3  # letters that a prefix or a suffix must leave


class Way(NamedTuple):
    """Stems in order."""

    stems: Stems
    tight: bool = False  # nothing may stand between them, whatever the window
    breaks: tuple[int, ...] = ()  # the places in `stems` before which a sentence may have ended


class Sought(NamedTuple):
    ways: list[Way]  # the typed spelling first; none if nothing in the phrase can be searched for
    corpus: Corpus  # the phrase, analysed
    note: str = ""  # a warning, if far less is sought than was typed


class _Change(NamedTuple):
    """Other stems for the typed words from `first` to before `last`."""

    first: int
    last: int
    stems: Stems
    tight: bool = False


class _Lists(NamedTuple):
    kin: dict[str, list[str]]
    prefixes: tuple[str, ...]
    suffixes: tuple[str, ...]
    # By their first letters: how a closed compound begins, and its first part.
    pairs: dict[str, list[tuple[str, str]]]


def sought(analyzer: Analyzer, phrase: str) -> Sought:
    """Return what to look for in `Corpus.searched`: `x-ray` is also `xray`, and the reverse."""
    corpus = analyzer.analyze_texts([phrase])
    lexicon = corpus.lexicon
    own: list[Stems] = [()] * len(corpus.form)
    for word, stem in zip(*(it.tolist() for it in corpus.searched), strict=True):
        own[word] += (lexicon.stems[stem],)
    if not isinstance(lexicon.rules, WordRules2):
        return Sought([Way(sum(own, ()))] if any(own) else [], corpus)
    typed = _Typed(corpus, own, lexicon.rules)
    with lexicon.lock:
        changes = sorted(dict.fromkeys(typed.changes()))
    most = min(max(_STEMS // max(sum(map(len, own)), 1), 2), _WAYS)
    ways = map(typed.way, islice(_combinations(changes), 4 * _WAYS))
    distinct: dict[Stems, Way] = {}
    for way in ways:
        distinct.setdefault(way.stems, way)
    return Sought([way for way in distinct.values() if way.stems][:most], corpus, typed.note())


def _combinations(changes: list[_Change]) -> Iterator[tuple[_Change, ...]]:
    """Yield the sets of changes that do not overlap, the smallest first."""
    level: list[tuple[_Change, ...]] = [()]
    while level:
        yield from level
        level = [
            (*made, change)
            for made in level
            for change in changes
            if not made or change.first >= made[-1].last
        ]


class _Typed:
    """The words of one phrase. `own` holds the stems that each gives in a record."""

    def __init__(self, corpus: Corpus, own: list[Stems], rules: WordRules2) -> None:
        self.own, self.rules = own, rules
        self.forms: list[str] = [corpus.lexicon.forms[i] for i in corpus.form.tolist()]
        self.words = [corpus.lexicon.words[i] for i in corpus.form.tolist()]
        self.gap: list[int] = corpus.gap.tolist()
        self.marks: list[int] = corpus.marks.tolist()
        self.shape: list[int] = corpus.shape.tolist()
        self.languages = corpus.lexicon.languages
        self.lists = _lists(self.languages)
        # An address, or a run of Chinese, is one unit that only our cutting has parted.
        unit = any(bits & (ADDRESS | UNSPACED) for bits in self.shape)
        self.unbroken = unit and len(corpus.segment_texts[0].split()) == 1

    def way(self, changes: tuple[_Change, ...]) -> Way:
        parts = list(self.own)
        for change in changes:
            parts[change.first : change.last] = [
                change.stems,
                *[()] * (change.last - change.first - 1),
            ]
        stems: Stems = ()
        breaks = set()
        for i, part in enumerate(parts):
            if i and self._may_open_sentence(i):
                breaks.add(len(stems))
            stems += part
        tight = self.unbroken or any(change.tight for change in changes)
        return Way(stems, tight, tuple(sorted(breaks - {0, len(stems)})))

    def note(self) -> str:
        kept = [word for word, stems in zip(self.words, self.own, strict=True) if stems]
        if len(kept) == 1 and len(self.words) > 1 and kept[0] in cue_words(self.languages):
            return f"Only {kept[0]!r} was sought: the other words are stop words, never indexed."
        return ""

    def changes(self) -> Iterator[_Change]:
        for i, (form, word) in enumerate(zip(self.forms, self.words, strict=True)):
            if self.shape[i] & (ADDRESS | UNSPACED):
                continue
            for stems in self._other_readings(i, form, word):
                yield _Change(i, i + 1, stems)
            for parts in self._splits(word):
                # A record drops the `up` of `x up` if that is a stop word, and then any `x` fits.
                if not any(map(self.rules.is_stop_word, parts)):
                    stems = sum(map(self.rules.searched_by, parts), ())
                    yield _Change(i, i + 1, stems, tight=True)
        for i, (left, right) in enumerate(pairwise(self.words)):
            if self._may_be_one_word(left, right, i + 1):
                yield _Change(i, i + 2, self.rules.searched_by(left + right))

    def _may_open_sentence(self, i: int) -> bool:
        """A record tells where a line or a point ends a sentence by text that we lack here."""
        after_first_word = i == 1 and self.marks[i] & AFTER_POINT and self.shape[i] & CAPITAL
        return bool(self.gap[i] >= SENTENCE or self.marks[i] & AFTER_LINE or after_first_word)

    def _other_readings(self, i: int, form: str, word: str) -> Iterator[Stems]:
        rules = self.rules
        if form in rules.acronyms:
            if not rules.is_stop_word(word):
                if len(self.words) > 1:  # `PET scan` may stand in a record as `pet scan`
                    yield (rules.stem_of(word),)
            elif any(self._is_shouted(other) for other in range(len(self.words))):
                yield ()
        elif not self.own[i]:
            if not any(self.own) and [it for it in self.forms if it.isupper()] == [form]:
                yield (rules.stem_of(form),)  # alone, `AS` can only be a name
        elif word.upper() in rules.acronyms and not self.shape[i] & DOTTED:
            yield (rules.stem_of(word.upper()),)
        if self.own[i]:
            yield from ((rules.stem_of(other),) for other in self.lists.kin.get(word, ()))
        if POINTED_THOUSAND.fullmatch(word):
            yield from ((rules.stem_of(it),) for it in (word.replace(".", ""), word + "0"))
        elif self.own[i] and (thousands := _THOUSANDS.fullmatch(self.own[i][0])):
            yield (".".join(thousands.groups()), *self.own[i][1:])

    def _is_shouted(self, i: int) -> bool:
        """Tell a stop word in capitals, which shows that the others' capitals mean nothing."""
        return not self.own[i] and not self.shape[i] & HAS_LOWER

    def _splits(self, word: str) -> Iterator[tuple[str, str]]:
        if name := _NAME_AND_NUMBER.fullmatch(word):
            yield name[1] or name[3], name[2] or name[4]
        elif word.isdigit():
            if len(word) > 4 and (thousands := _THOUSANDS.fullmatch(word)):
                yield thousands[1], thousands[2]
        elif word.startswith(self.lists.prefixes) or word.endswith(self.lists.suffixes):
            heads = [head for head in self.lists.prefixes if word.startswith(head)]
            heads += [word.removesuffix(it) for it in self.lists.suffixes if word.endswith(it)]
            heads = [it for it in heads if min(len(it), len(word) - len(it)) > 1]
            heads = [it for it in heads if max(len(it), len(word) - len(it)) >= _SHORTEST_PART]
            yield from ((head, word[len(head) :]) for head in heads)
        pairs = self.lists.pairs.get(word[:_SHORTEST_PART], ())
        heads = [head for joined, head in pairs if word.startswith(joined)]
        yield from ((head, word[len(head) :]) for head in heads)

    def _may_be_one_word(self, left: str, right: str, second: int) -> bool:
        if (self.shape[second - 1] | self.shape[second]) & (ADDRESS | UNSPACED):
            return False
        if self.gap[second] > SPACE:
            return False
        if left[-1].isdigit() and right[0].isdigit():
            return self.gap[second] == SPACE and len(right) == 3 and len(left) <= 3
        if self.gap[second] == JOINED:
            return bool(self.marks[second])  # a hyphen, and no apostrophe
        if right[0].isdigit() and not self.own[second - 1] and len(left) > 1:
            return self.forms[second - 1].isupper()  # `HER 2`, but not `of 2`
        return (left, right) in self._splits(left + right)


@cache
def _lists(languages: tuple[str, ...]) -> _Lists:
    def joined(name: str) -> str:
        return ",".join(word_lists("spellings", it).get(name, "") for it in languages)

    kin = families(joined("kin"))
    pairs: dict[str, list[tuple[str, str]]] = {}
    for head, tail in families(joined("pairs")):
        closed = head + tail.removesuffix("e")
        pairs.setdefault(closed[:_SHORTEST_PART], []).append((closed, head))
    return _Lists(
        {word: [it for it in family if it != word] for family in kin for word in family},
        tuple(word for line in families(joined("prefixes")) for word in line),
        tuple(word for line in families(joined("suffixes")) for word in line),
        pairs,
    )

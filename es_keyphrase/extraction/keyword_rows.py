"""From scored candidates to the rows that a reader sees."""

import re
from itertools import pairwise

import numpy as np

from ..core.hashing import SEED, code_points, mix
from ..core.kernel import kernel
from ..core.rows import KeywordRow
from ..core.sparse import Floats, Ints, pointers
from ..text.corpus import Corpus
from ..text.words import CAPITAL, HAS_LOWER
from .candidates import Candidates

_SPELLINGS = 32  # of one keyword that are counted
_INFLECTION = 4  # letters, as in `transferring`
_UNTIDY = re.compile(r"[^\w '’-]|_|  |- ")
_SPACE = ord(" ")
# Latin, Greek and Cyrillic letters, and digits. The last entry answers for all that follows.
_PLAIN = np.array([*map(str.isalnum, map(chr, range(0x500))), False])
_WRAPPED = re.compile(r"(?<=[-‐])\s+")


def keyword_rows(
    corpus: Corpus,
    found: Candidates,
    chosen: Ints,
    probability: Floats,
    spans: bool,
    cited: list[str] | None = None,
) -> list[KeywordRow]:
    """Return a row for each chosen candidate, spelled as `cited` or else as its record does."""
    shown, every, ptr = _spell(
        found.start,
        found.end,
        found.following,
        found.first.take(chosen),
        corpus.form,
        corpus.gap,
        corpus.shape,
    )
    segment_of = np.repeat(np.arange(len(corpus.segment_texts)), np.diff(corpus.segment_ptr))
    start = found.start.take(shown)
    home = segment_of.take(start)
    segments = home.tolist()
    end = found.end.take(shown)
    texts = wordings(corpus, start, end) if cited is None else _respelled(corpus, start, end, cited)
    scores = probability.astype(np.float64).clip(1e-4, 1).round(4).tolist()
    if not spans:
        return [{"text": text, "score": score} for text, score in zip(texts, scores, strict=True)]

    start = found.start.take(every)
    places = np.column_stack([corpus.start.take(start), corpus.end.take(found.end.take(every) - 1)])
    owner = np.repeat(np.arange(len(chosen)), np.diff(ptr))
    segment = segment_of.take(start)
    here = segment == home.take(owner)
    listed = places[here].tolist()
    ends = np.bincount(owner[here], minlength=len(chosen)).cumsum().tolist()
    fields = corpus.segment_fields
    rows: list[KeywordRow] = [
        {"text": text, "score": score, "field": fields[segment], "spans": listed[a:b]}
        for text, score, segment, (a, b) in zip(
            texts, scores, segments, pairwise([0, *ends]), strict=True
        )
    ]
    away = (owner[~here].tolist(), segment[~here].tolist(), places[~here].tolist())
    for row, other, span in zip(*away, strict=True):
        rows[row].setdefault("elsewhere", {}).setdefault(fields[other], []).append(span)
    return rows


def _respelled(corpus: Corpus, start: Ints, end: Ints, cited: list[str]) -> list[str]:
    """Return each stretch as `cited`, unless that is empty or is another word with its stem.

    `organization` and `organ` start alike, unlike synonyms, but are more than an inflection apart.
    """
    lengths = np.fromiter(map(len, cited), np.int64, len(cited))
    apart = abs(corpus.end.take(start) - corpus.start.take(start) - lengths) > _INFLECTION
    texts = np.array(cited, object)
    texts[lengths == 0] = wordings(corpus, start[lengths == 0], end[lengths == 0])
    places = np.flatnonzero((lengths > 0) & apart & (end - start == 1))
    for place, own in zip(
        places.tolist(), wordings(corpus, start[places], end[places]), strict=True
    ):
        if cited[place].isalpha() and own.lower()[:3] == cited[place].lower()[:3]:
            texts[place] = own
    spelled: list[str] = texts.tolist()
    return spelled


def wordings(corpus: Corpus, start: Ints, end: Ints) -> list[str]:
    """Return some stretches as a reader sees them."""
    texts = corpus.stretches(start, end - 1)
    lengths = corpus.end.take(end - 1) - corpus.start.take(start)
    # Most are plain letters with single spaces, which a kernel tells much sooner than the pattern.
    for place in _not_plain(code_points("".join(texts)), pointers(lengths)).tolist():
        if _UNTIDY.search(texts[place]):
            texts[place] = " ".join(_WRAPPED.sub("", corpus.as_read(texts[place])).split())
    return texts


@kernel
def _not_plain(codes: Ints, ptr: Ints) -> Ints:
    """Return the strings, the runs of `ptr`, that hold more than `_PLAIN` and single spaces."""
    found = np.empty(len(ptr) - 1, np.int64)
    count = 0
    for string in range(len(found)):
        plain, spaced = True, False
        for code in codes[ptr[string] : ptr[string + 1]]:
            plain &= _PLAIN[min(code, len(_PLAIN) - 1)] | ((code == _SPACE) & (not spaced))
            spaced = code == _SPACE
        found[count] = string
        count += int(not plain)
    return found[:count]


@kernel
def _spell(
    start: Ints, end: Ints, following: Ints, heads: Ints, form: Ints, gap: Ints, shape: Ints
) -> tuple[Ints, Ints, Ints]:
    """Return the occurrence to show for each chain, then all their occurrences, with bounds.

    Among spellings that are as common, the one with the fewest capitals wins: the others are
    likelier to come from a heading or the start of a sentence.

    start, end, following: as in `Candidates`. heads: (n_chains,), the first occurrence of each.
    form, gap, shape: (n_words,).
    """
    shown = heads.copy()
    every = np.empty(len(start), np.int32)
    ptr = np.zeros(len(heads) + 1, np.int64)
    keys = np.empty(_SPELLINGS, np.int64)
    votes = np.empty(_SPELLINGS, np.int64)
    firsts = np.empty(_SPELLINGS, np.int32)
    total = 0
    for row in range(len(heads)):
        at, distinct = heads[row], 0
        while at >= 0:
            every[total] = at
            total += 1
            key, capitals = SEED, 0
            for i in range(start[at], end[at]):
                key = mix(key, 8 * int(form[i]) + (int(gap[i]) if i > start[at] else 0))
                if shape[i] & CAPITAL:
                    capitals += 1 if shape[i] & HAS_LOWER else 2
            slot = 0
            while slot < distinct and keys[slot] != key:
                slot += 1
            if slot == distinct and distinct < _SPELLINGS:
                keys[slot], votes[slot], firsts[slot] = key, -capitals, at
                distinct += 1
            if slot < distinct:
                votes[slot] += 1 << 16
            at = following[at]
        winner = 0
        for slot in range(1, distinct):
            if votes[slot] > votes[winner]:
                winner = slot
        shown[row], ptr[row + 1] = firsts[winner], total
    return shown, every[:total], ptr

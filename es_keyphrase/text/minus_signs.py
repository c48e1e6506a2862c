"""Findings that a sign denies, as in `Fever (-)`, `(-) fever` and `Fever: -`."""

import re

import numpy as np

from ..core.sparse import Bools
from .corpus import SENTENCE, Corpus
from .marks import (
    AFTER_CLOSING,
    AFTER_COLON,
    AFTER_COMMA,
    AFTER_DASH,
    AFTER_LINE,
    AFTER_OPENING,
    AFTER_SEMICOLON,
)

# A bare hyphen is a dash or a bullet, unless it is all that answers a label.
_MINUS = re.compile(r"\( ?[-−–] ?\)|\[ ?[-−–] ?\]|: ?[-−–](?=[ \t]*+(?:[,;\r\n]|\.?$))")
# Nothing of the sign's item follows it, but perhaps the next label; nothing of it goes before.
_LAST = re.compile(r"[ \t]*+(?:[^\w\s(\[]|[\r\n]|$|\w+: ?[(\[])")
_FIRST = re.compile(r"(?:^|[,;:.\n•*-])[ \t]*$")
_LED = re.compile(r"(?:^|[,;:.\n•*-])[ \t]*[(\[] ?[-+−–] ?[)\]][ \t]*\w[^.\n]*$")
_DASHES = frozenset("-−–")
_ENDS_LIST = AFTER_SEMICOLON | AFTER_COLON | AFTER_CLOSING | AFTER_LINE
_BRACKETS, _ANSWER = AFTER_OPENING | AFTER_CLOSING, AFTER_COLON | AFTER_DASH
_ITEM_WORDS, _LIST_WORDS = 6, 30
_NEAR = 80  # characters in which to look for the start of a line


def deny_by_signs(corpus: Corpus, negated: Bools) -> None:
    """Mark in `negated` the item that each minus sign follows, or else leads."""
    for segment in _suspect_segments(corpus):
        text, (first, end) = corpus.segment_texts[segment], corpus.segment_ptr[segment:][:2]
        for sign in _MINUS.finditer(text):
            before = text[max(sign.start() - _NEAR, 0) : sign.start()]
            # In `(+) cough (-) fever`, the line's first sign shows which way they all look.
            leads = not _LAST.match(text, sign.end()) and bool(
                _FIRST.search(before) or _LED.search(before)
            )
            place = sign.end() if leads else sign.start()
            word = int(first + corpus.start[first:end].searchsorted(place))
            negated[_item(corpus, word, leads, int(first), int(end))] = True


def _suspect_segments(corpus: Corpus) -> list[int]:
    """Return the segments that may have a sign, which spares nearly all text the pattern."""
    marks = corpus.marks
    inner = np.flatnonzero((marks & _BRACKETS == _BRACKETS) | (marks & _ANSWER == _ANSWER))
    found = set((corpus.segment_ptr.searchsorted(inner, "right") - 1).tolist())
    # No word records the punctuation at a segment's two ends.
    texts, ptr = corpus.segment_texts, corpus.segment_ptr
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    before, last = corpus.start.take(ptr[:-1], mode="clip"), corpus.end[ptr[1:] - 1]
    edged = np.flatnonzero((before > 2) | (lengths - last > 1)).tolist()
    found.update(i for i in edged if not _DASHES.isdisjoint(texts[i][:4] + texts[i][-6:]))
    return sorted(found)


def _item(corpus: Corpus, word: int, leads: bool, first: int, end: int) -> slice:
    """Return the list that starts at `word`, or the one item that ends before it."""
    pauses = _ENDS_LIST if leads else _ENDS_LIST | AFTER_COMMA

    def opens(at: int) -> bool:
        return bool(corpus.gap[at] >= SENTENCE or corpus.marks[at] & pauses)

    if leads:
        last = min(word + _LIST_WORDS, end)
        return slice(word, next(filter(opens, range(word + 1, last)), last))
    low = max(word - _ITEM_WORDS, first)
    return slice(next(filter(opens, range(word - 1, low, -1)), low), word)

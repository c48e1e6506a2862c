"""Findings that a sign denies, as in `Fever (-)`, `(-) fever` and `Fever: -`."""

import re

import numpy as np

from ..core.kernel import kernel
from ..core.sparse import Bools, Ints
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
    texts = corpus.segment_texts
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    inner, edged = _marked(corpus.marks, corpus.start, corpus.end, corpus.segment_ptr, lengths)
    # No word records the punctuation at a segment's two ends.
    at_edge = [i for i in edged.tolist() if not _DASHES.isdisjoint(texts[i][:4] + texts[i][-6:])]
    return [*inner.tolist(), *at_edge]


@kernel
def _marked(marks: Ints, start: Ints, end: Ints, ptr: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """Return the segments with a sign's marks between words, and the rest with room at an end.

    marks, start, end: (n_words,), in the runs of `ptr`. lengths: (n_segments,), in characters.
    """
    inner, edged = np.zeros(len(lengths), np.bool_), np.zeros(len(lengths), np.bool_)
    for segment in range(len(lengths)):
        first, last = ptr[segment], ptr[segment + 1] - 1
        for mark in marks[first : last + 1]:
            inner[segment] |= (mark & _BRACKETS == _BRACKETS) | (mark & _ANSWER == _ANSWER)
        if first <= last and not inner[segment]:
            edged[segment] = start[first] > 2 or lengths[segment] - end[last] > 1
    return np.flatnonzero(inner), np.flatnonzero(edged)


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

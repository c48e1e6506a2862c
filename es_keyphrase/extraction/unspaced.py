"""Where phrases end in Chinese and Japanese, which have no spaces to say so.

There is no dictionary. Japanese writes its particles and endings in hiragana, so what stands
between them is a noun or a compound. Chinese is parted at listed function words and verbs.
"""

import re
from functools import cache

import numpy as np

from ..core.sparse import Bools
from ..text.corpus import JOINED, Corpus
from ..text.words import UNSPACED
from .word_lists import word_list

_HIRAGANA = re.compile("(?P<parting>[ぁ-ゟ]+)")


def function_characters(corpus: Corpus) -> Bools:
    """Mark the characters that are in no keyword, and any that they leave standing alone."""
    unspaced = corpus.shape & UNSPACED > 0
    parting = np.zeros(len(unspaced), np.bool_)
    segments = np.unique(corpus.segment_ptr.searchsorted(np.flatnonzero(unspaced), "right") - 1)
    for segment in segments.tolist():
        text, (first, end) = corpus.segment_texts[segment], corpus.segment_ptr[segment:][:2]
        pattern = _HIRAGANA if _HIRAGANA.search(text) else _chinese()
        spans = [it.span() for it in pattern.finditer(text) if it["parting"]]
        for left, right in (first + corpus.start[first:end].searchsorted(spans)).tolist():
            parting[left:right] = True
    joined = (corpus.gap == JOINED) & ~parting & ~np.roll(parting, 1)
    marked: Bools = unspaced & (parting | ~(joined | np.roll(joined, -1)))
    return marked


@cache
def _chinese() -> re.Pattern[str]:
    """Match function words, and first the `nouns` that only hold the character of one."""
    nouns, breaks = (
        "|".join(sorted(word_list("chinese", name), key=len, reverse=True))
        for name in ("nouns", "breaks")
    )
    return re.compile(f"{nouns}|(?P<parting>{breaks})")

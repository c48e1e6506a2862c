"""Telling the language of records from their stop words, for users who named none."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import snowballstemmer

from .languages import DEFAULT, scripts, stop_list
from .markup import as_read
from .records import Record

_RECORDS = 200  # read, evenly spread
_CHARACTERS = 400  # of each text
_WORD = re.compile(r"[^\W\d_]{2,}")
_LEAST_SHARE = 0.1
# Short words such as `se` and `na` are in many languages, so some longer ones must show too.
_LONGER_IN_COLLECTION = 4
_LONGER_IN_ONE_TEXT = 1
_FEWEST = 3  # distinct stop words: those of `von Willebrand` and `de novo` are not enough

log = logging.getLogger("es_keyphrase")


class _Guess(NamedTuple):
    languages: tuple[str, ...] = DEFAULT
    minority: str = ""  # a language that is common, though less so than English


def recognised(
    records: Sequence[Record], languages: tuple[str, ...], *, alone: bool = False
) -> tuple[str, ...]:
    """Return the records' languages in place of the default ones. Others are the user's choice.

    alone: there is one text and no model to store, so less evidence does, and nothing is logged.
    """
    if languages != DEFAULT:
        return languages
    sample = records[:: len(records) // _RECORDS + 1]
    texts = [as_read(text[:_CHARACTERS]) for record in sample for _, text in record.texts]
    counts = Counter(_WORD.findall(" ".join(texts).lower()))
    if alone:
        return _guess(counts, _LONGER_IN_ONE_TEXT).languages
    languages, minority = _guess(counts, _LONGER_IN_COLLECTION)
    if minority:
        log.warning(
            "Many of the records seem to be in %s, but are read as English. To drop its stop words "
            "too, name both english and %s in `languages=`.",
            minority.title(),
            minority,
        )
    elif languages != DEFAULT:
        log.warning(
            "The records seem to be in %s, and are read so. Use `languages=` to choose yourself.",
            languages[0].title(),
        )
    return languages


def _guess(counts: Counter[str], least_longer: int) -> _Guess:
    held = {name: words.intersection(counts) for name, words in _stop_words().items()}
    usual, total = held["english"] | held["greek"], max(counts.total(), 1)

    def share(words: frozenset[str]) -> float:
        return sum(counts[word] for word in words) / total

    # Of two names for one list, such as dutch and dutch_porter, the first wins.
    others = [name for name in held if held[name] - usual]
    best = max(others, key=lambda name: share(held[name]), default="english")
    own = held[best] - usual
    longer = sum(len(word) > 2 for word in own)
    if share(own) < _LEAST_SHARE or len(own) < _FEWEST or longer < least_longer:
        return _Guess()
    english, rivals = share(held["english"] - held[best]), "LATIN" in scripts(best)
    if rivals and english > share(own):
        return _Guess(minority=best)
    present = {
        "english": not rivals or english > _LEAST_SHARE / 2,
        "greek": any("α" <= word[0] <= "ω" and len(word) > 3 for word in counts),
    }
    return _Guess((best, *(name for name in DEFAULT if present[name])))


@cache
def _stop_words() -> dict[str, frozenset[str]]:
    return {name: frozenset(stop_list(name).split()) for name in snowballstemmer.algorithms()}

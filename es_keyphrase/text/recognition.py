"""Telling the language of a collection from its stop words, for users who named none."""

import logging
import re
from collections import Counter
from collections.abc import Sequence

import snowballstemmer

from .languages import DEFAULT, scripts, stop_list
from .markup import as_read
from .records import Record

_RECORDS = 200  # read, evenly spread
_CHARACTERS = 400  # of each text
_WORD = re.compile(r"[^\W\d_]{2,}")
# Short words such as `se` and `na` are in many languages, so some longer ones must show too.
_LEAST_SHARE = 0.1
_LEAST_LONGER = 4

log = logging.getLogger("es_keyphrase")


def recognised(records: Sequence[Record], languages: tuple[str, ...]) -> tuple[str, ...]:
    """Return the records' languages in place of the default ones. Others are the user's choice."""
    if languages != DEFAULT:
        return languages
    sample = records[:: len(records) // _RECORDS + 1]
    texts = [as_read(text[:_CHARACTERS]) for record in sample for _, text in record.texts]
    counts = Counter(_WORD.findall(" ".join(texts).lower()))
    held = {name: counts.keys() & stop_list(name).split() for name in snowballstemmer.algorithms()}
    usual = held["english"] | held["greek"]

    def share(words: set[str]) -> float:
        return sum(counts[word] for word in words) / max(counts.total(), 1)

    # Of two names for one list, such as dutch and dutch_porter, the first wins.
    best = max(
        (name for name in held if held[name] - usual), key=lambda it: share(held[it]), default=""
    )
    own = held.get(best, set()) - usual
    if share(own) < _LEAST_SHARE or sum(len(word) > 2 for word in own) < _LEAST_LONGER:
        return languages
    english = share(held["english"] - held[best])
    rivals = "LATIN" in scripts(best)
    if rivals and english > share(own):
        log.warning(
            "Many of the records seem to be in %s, but are read as English. To drop its stop words "
            "too, name both english and %s in `languages=`.",
            best.title(),
            best,
        )
        return languages
    present = {
        "english": not rivals or english > _LEAST_SHARE / 2,
        "greek": any("α" <= word[0] <= "ω" and len(word) > 3 for word in counts),
    }
    log.warning(
        "The records seem to be in %s, and are read so. Use `languages=` to choose for yourself.",
        best.title(),
    )
    return (best, *(name for name in DEFAULT if present[name]))

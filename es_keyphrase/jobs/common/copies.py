"""Telling which texts are near-copies of each other."""

from collections import Counter
from itertools import chain, pairwise

import numpy as np

from ...core.hashing import mix
from ...model.reading import Reading

_SAME = (
    0.75  # the share of their word pairs that two copies have in common: one word in ten differs
)


def originals(reading: Reading) -> list[int]:
    """Return, for each record, the first that it nearly repeats, or else its own number.

    Boilerplate is left out, since a long footer would make copies of all short messages.
    """
    words = np.flatnonzero(~reading.boilerplate)
    stems, ptr = reading.corpus.hash[words], words.searchsorted(reading.corpus.doc_ptr)
    before = np.roll(stems, 1)
    before[ptr[ptr < len(stems)]] = 0
    keys = mix(before * 3, stems).tolist()  # without the 3, a pair would equal its reverse
    pairs = [set(keys[start:end]) for start, end in pairwise(ptr.tolist())]
    holders: dict[int, list[int]] = {}
    found = []
    for doc, own in enumerate(pairs):
        shared = Counter(chain.from_iterable(holders.get(key, ()) for key in own))
        alike = (it for it, n in shared.items() if 2 * n >= _SAME * (len(own) + len(pairs[it])))
        found.append(min(alike, default=doc))
        if found[-1] == doc:
            for key in own:
                holders.setdefault(key, []).append(doc)
    return found

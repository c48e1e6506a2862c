"""Web and e-mail addresses, whose pieces are searched but never shown."""

import re
from itertools import chain

import numpy as np

from ..core.kernel import kernel
from ..core.sparse import Ints, pointers
from .chunks import Chunk
from .words import ADDRESS

_TAIL = r"""[^\s<>"\0]*"""
_ADDRESS = re.compile(
    rf"""(?<![\w.+%-]) (?=[\w.+%-])
         (?: (?i: [a-z][a-z0-9+]{{1,15}}+:// | www\. ){_TAIL}
           | (?:mailto:)? [\w.+%-]++ @ [\w-]++ (?:\.[\w-]++)+
           | (?:[a-z0-9-]++\.)+ (?:com|org|net|edu|gov|info|io|eu|uk|gr)\b (?:[./]{_TAIL})? )
      | https?://{_TAIL}""",
    re.VERBOSE,
)


def mark_addresses(chunk: Chunk, runs: Ints, start: Ints, shape: Ints) -> None:
    """Add ADDRESS to the shape of each word of an address in one of the runs, (n_runs, 2)."""
    left, right = runs.T.copy()
    found = _ADDRESS.finditer(chunk.stretches(left, right))
    edges = np.fromiter(chain.from_iterable(map(re.Match.span, found)), np.int64)
    ptr = pointers(right - left + 1)
    run = ptr.searchsorted(edges, "right") - 1
    _mark(start, edges - ptr[run] + left[run], shape)


@kernel
def _mark(start: Ints, edges: Ints, shape: Ints) -> None:
    """start, shape: (n_words,). edges: the start and the end of each address in turn, rising."""
    word = 0
    for i in range(0, len(edges), 2):
        while word < len(start) and start[word] < edges[i + 1]:
            if start[word] >= edges[i]:
                shape[word] |= ADDRESS
            word += 1

"""Where phrases stand in a text."""

from itertools import pairwise

import numpy as np

from ..core.kernel import kernel
from ..core.rows import PhraseRow
from ..core.sparse import Ints
from ..text.corpus import Corpus
from .authority import Found
from .stream import Streamer


def phrase_rows(
    corpus: Corpus, streamer: Streamer, found: Found, ptr: Ints, ids: Ints
) -> list[list[PhraseRow]]:
    """Return a row for each wanted phrase and each field that holds it, record by record.

    Run i of `ptr` and `ids` lists the phrases wanted of record i.
    """
    stream, matches = found.stream, found.matches
    chosen, wanted = _occurrences(ids, ptr, matches.ids, matches.start, matches.doc_ptr)
    start, mask = matches.start[chosen], matches.mask[chosen]
    first, last = stream.first[start], stream.last[start + np.frexp(mask)[1] - 1]
    segment = corpus.segment_ptr.searchsorted(first, side="right") - 1
    spans = np.stack([corpus.start[first], corpus.end[last]], axis=1).tolist()

    heads = np.flatnonzero((np.diff(wanted, prepend=-1) != 0) | (np.diff(segment, prepend=-1) != 0))
    which, offset = (mask[heads, None] >> np.arange(16) & 1).nonzero()
    terms = start[heads][which] + offset
    stems = streamer.stems(corpus, stream, terms)
    lefts, rights = corpus.start[stream.first[terms]], corpus.end[stream.last[terms]]
    words = list(zip(lefts.tolist(), rights.tolist(), strict=True))

    rows: list[PhraseRow] = []
    for (a, b), (i, j), own, gapped in zip(
        pairwise([*heads.tolist(), len(spans)]),
        pairwise(which.searchsorted(np.arange(len(heads) + 1)).tolist()),
        segment[heads].tolist(),
        (mask[heads] & (mask[heads] + 1)).tolist(),
        strict=True,
    ):
        source = corpus.segment_texts[own]
        if gapped:  # the words between its own are no part of it
            text = " ".join([source[left:right] for left, right in dict.fromkeys(words[i:j])])
        else:
            text = source[spans[a][0] : spans[a][1]]
        rows.append(
            {
                "text": " ".join(text.split()),
                "key": " ".join(stems[i:j]),
                "field": corpus.segment_fields[own],
                "spans": spans[a:b],
            }
        )
    return [rows[a:b] for a, b in pairwise(wanted[heads].searchsorted(ptr).tolist())]


@kernel
def _occurrences(
    wanted: Ints, ptr: Ints, ids: Ints, start: Ints, doc_ptr: Ints
) -> tuple[Ints, Ints]:
    """Return the tightest match from each starting term, and its phrase's place in `wanted`.

    wanted, ptr: each record's run of phrase ids. ids, start, doc_ptr: as in Matches.
    """
    chosen = np.empty(len(ids), np.int64)
    places = np.empty(len(chosen), np.int64)
    count = 0
    for doc in range(len(ptr) - 1):
        for place in range(ptr[doc], ptr[doc + 1]):
            previous = -1
            for i in range(doc_ptr[doc], doc_ptr[doc + 1]):
                if ids[i] == wanted[place] and start[i] != previous and count < len(chosen):
                    previous = start[i]
                    chosen[count], places[count] = i, place
                    count += 1
    return chosen[:count], places[:count]

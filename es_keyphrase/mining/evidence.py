"""Where phrases stand in a text."""

from itertools import pairwise

import numpy as np

from ..core.kernel import kernel
from ..core.rows import PhraseRow
from ..core.sparse import Ints
from ..text.corpus import Corpus
from ..text.markup import as_read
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
    heads = row_heads(corpus, first, wanted)
    which, offset = (mask[heads, None] >> np.arange(16) & 1).nonzero()
    terms = start[heads][which] + offset
    stems = streamer.stems(corpus, stream, terms)
    lefts, rights = corpus.start[stream.first[terms]], corpus.end[stream.last[terms]]
    words = list(zip(lefts.tolist(), rights.tolist(), strict=True))

    texts, keys = [], []
    for (i, j), segment, gapped in zip(
        pairwise(which.searchsorted(np.arange(len(heads) + 1)).tolist()),
        _segments(corpus, first[heads]).tolist(),
        (mask[heads] & (mask[heads] + 1)).tolist(),
        strict=True,
    ):
        # The words between those of a gapped phrase are no part of it.
        pieces = dict.fromkeys(words[i:j]) if gapped else [(words[i][0], words[j - 1][1])]
        source = corpus.segment_texts[segment]
        text = " ".join([source[left:right] for left, right in pieces])
        texts.append(" ".join(as_read(text).split()))
        keys.append(" ".join(stems[i:j]))
    rows = span_rows(corpus, first, last, heads, texts, keys)
    return [rows[a:b] for a, b in pairwise(wanted[heads].searchsorted(ptr).tolist())]


def row_heads(corpus: Corpus, first: Ints, phrase: Ints) -> Ints:
    """Return the spans at which a new row starts: where the phrase or the field changes.

    first, phrase: (n_spans,), each span's first word and the number of its phrase.
    """
    changes = np.diff(phrase, prepend=-1) | np.diff(_segments(corpus, first), prepend=-1)
    return np.flatnonzero(changes)


def span_rows(
    corpus: Corpus, first: Ints, last: Ints, heads: Ints, texts: list[str], keys: list[str]
) -> list[PhraseRow]:
    """Gather spans, given by their first and last words, into a row for each of `heads`."""
    spans = np.stack([corpus.start[first], corpus.end[last]], axis=1).tolist()
    negated = corpus.negated[first].tolist()
    fields = map(corpus.segment_fields.__getitem__, _segments(corpus, first[heads]).tolist())
    bounds = pairwise([*heads.tolist(), len(spans)])
    return [
        {"text": text, "key": key, "field": field, "spans": spans[a:b], "negated": negated[a:b]}
        for text, key, field, (a, b) in zip(texts, keys, fields, bounds, strict=True)
    ]


def _segments(corpus: Corpus, words: Ints) -> Ints:
    return corpus.segment_ptr.searchsorted(words, side="right") - 1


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

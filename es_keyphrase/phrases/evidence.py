"""Where phrases stand in a text."""

from bisect import bisect_right

from ..rows import PhraseRow
from ..text.corpus import Corpus
from .authority import Found
from .stream import Streamer


def phrase_rows(
    corpus: Corpus, streamer: Streamer, found: Found, doc: int, ids: list[int]
) -> list[PhraseRow]:
    """Return a row for each of the phrases and each field of the record that holds it."""
    stream, matches = found.stream, found.matches
    low, high = matches.doc_ptr[doc : doc + 2].tolist()
    first_segment, end_segment = corpus.doc_segments[doc : doc + 2].tolist()
    bounds = corpus.segment_ptr[first_segment:end_segment].tolist()
    own = matches.ids[low:high]
    rows: list[PhraseRow] = []
    for phrase in ids:
        by_segment: dict[int, PhraseRow] = {}
        previous = -1
        for at in (own == phrase).nonzero()[0].tolist():
            start, mask = matches.start.item(low + at), matches.mask.item(low + at)
            if start == previous:  # a looser occurrence from the same word
                continue
            previous = start
            terms = [start + bit for bit in range(mask.bit_length()) if mask >> bit & 1]
            first, last = stream.first.item(start), stream.last.item(terms[-1])
            segment = first_segment + bisect_right(bounds, first) - 1
            span = [corpus.start.item(first), corpus.end.item(last)]
            if segment not in by_segment:
                source = corpus.segment_texts[segment]
                pieces = [span]
                if mask & (mask + 1):  # other words stand between its own
                    words = dict.fromkeys((stream.first[t], stream.last[t]) for t in terms)
                    pieces = [[corpus.start[left], corpus.end[right]] for left, right in words]
                by_segment[segment] = {
                    "text": " ".join(" ".join([source[a:b] for a, b in pieces]).split()),
                    "key": " ".join([streamer.stem(corpus, stream, term) for term in terms]),
                    "field": corpus.segment_fields[segment],
                    "spans": [],
                }
            if span not in by_segment[segment]["spans"][-1:]:
                by_segment[segment]["spans"].append(span)
        rows += by_segment.values()
    return rows

"""Where searched phrases stand in records, and the stretches of text that show them."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...core.hashing import hash_strings
from ...core.rows import PhraseRow
from ...engine.query.hits import Found
from ...engine.query.queries import Wording
from ...text.corpus import SENTENCE, Corpus
from ...text.records import Record
from .results import Hit, Snippet

_CONTEXT = 90  # characters on each side of a match
_SNIPPETS = 2


class Locator:
    """Finds phrases in a corpus by the rule that the cluster applies to `stems`."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._word = np.flatnonzero(~corpus.stop)
        self._hash = corpus.hash[self._word]
        self._sentence = np.cumsum(corpus.gap >= SENTENCE)[self._word]

    def rows(self, text: str, wordings: Sequence[Wording]) -> Iterator[tuple[int, PhraseRow]]:
        """Yield a record's number and a row, for each field that holds the phrase."""
        spans: dict[int, set[tuple[int, int]]] = {}
        for wording in wordings:
            for segment, start, end in self._occurrences(wording):
                spans.setdefault(segment, set()).add((start, end))
        segments = sorted(spans)
        docs = self._corpus.doc_segments.searchsorted(segments, "right") - 1
        for doc, segment in zip(docs.tolist(), segments, strict=True):
            row: PhraseRow = {
                "text": text,
                "key": " ".join(wordings[0].stems),
                "field": self._corpus.segment_fields[segment],
                "spans": [list(span) for span in sorted(spans[segment])],
            }
            yield doc, row

    def _occurrences(self, wording: Wording) -> Iterator[tuple[int, int, int]]:
        head, *rest = hash_strings(list(wording.stems))
        first = last = np.flatnonzero(self._hash == head)
        for key in rest:
            places = np.flatnonzero(self._hash == key)
            following = places.searchsorted(last, "right")
            goes_on = following < len(places)
            first, last = first[goes_on], places[following[goes_on]]
        fits = last - first < len(wording.stems) + wording.gaps
        fits &= self._sentence[first] == self._sentence[last]
        fits[:-1] &= last[:-1] != last[1:]  # of the matches that end together, the shortest
        first, last = self._word[first[fits]], self._word[last[fits]]
        corpus = self._corpus
        segments = corpus.segment_ptr.searchsorted(first, "right") - 1
        columns = segments, corpus.start[first], corpus.end[last]
        return zip(*(column.tolist() for column in columns), strict=True)


def hit_row(found: Found, record: Record | None = None, phrases: Sequence[PhraseRow] = ()) -> Hit:
    return {
        "id": found.id,
        "score": found.score,
        "labels": found.labels,
        "phrases": list(phrases),
        "snippets": snippets(record, phrases) if record else [],
    }


def snippets(record: Record, phrases: Sequence[PhraseRow]) -> list[Snippet]:
    """Cut the text round the tightest match of the first phrases, or else show its opening."""
    texts = dict(record.texts)
    anchors = [(row["field"], min(row["spans"], key=lambda s: s[1] - s[0])) for row in phrases]
    cuts: list[tuple[str, int, int]] = []
    for field, (start, end) in anchors or [(field, [0, 0]) for field, text in record.texts if text]:
        if not any(field == cut[0] and start < cut[2] and cut[1] <= end for cut in cuts):
            cuts.append((field, *_around(texts[field], start, end)))
            if len(cuts) == _SNIPPETS:
                break
    order = list(texts)
    cuts.sort(key=lambda cut: (order.index(cut[0]), cut[1]))
    if len(cuts) == 2 and cuts[0][0] == cuts[1][0] and cuts[0][2] >= cuts[1][1]:
        cuts = [(cuts[0][0], cuts[0][1], max(cuts[0][2], cuts[1][2]))]
    return [
        {
            "field": field,
            "start": left,
            "text": texts[field][left:right],
            "marks": _marks(phrases, field, left, right),
            "more": right < len(texts[field]),
        }
        for field, left, right in cuts
    ]


def _around(text: str, start: int, end: int) -> tuple[int, int]:
    """Widen a span, to stop at a space where there is one."""
    left = max(start - _CONTEXT, 0)
    right = end + 2 * _CONTEXT - (start - left)
    if left:
        left = text.find(" ", left, start) + 1 or left
    if right < len(text) and (space := text.rfind(" ", end, right)) > 0:
        right = space
    return left, min(right, len(text))


def _marks(phrases: Sequence[PhraseRow], field: str, left: int, right: int) -> list[list[int]]:
    """Return the spans inside a snippet, in order, with those that overlap joined."""
    marks: list[list[int]] = []
    spans = (span for row in phrases if row["field"] == field for span in row["spans"])
    for start, end in sorted(span for span in spans if left <= span[0] and span[1] <= right):
        if marks and start - left <= marks[-1][1]:
            marks[-1][1] = max(marks[-1][1], end - left)
        else:
            marks.append([start - left, end - left])
    return marks

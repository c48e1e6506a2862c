"""A collection's terms as a model holds them, and what they say of new text."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ...core.hashing import SortedKeys
from ...core.json_text import loads
from ...core.kernel import kernel
from ...core.rows import PhraseListing
from ...core.sparse import Bools, Floats, Ints, Sparse, check_rows, columns, pointers
from ...text.corpus import JOINED, Corpus
from ..boilerplate import Boilerplate
from ..boundaries import LINK, Boundaries, Words
from ..candidates import WORDS
from .abbreviations import Abbreviation
from .finding import Finder, Mentions
from .ranking import distinctiveness, without_repeats

_COLUMNS = {
    **dict.fromkeys(["keys", "stops", "links", "blocked"], "i8"),
    **dict.fromkeys(["entries", "records", "class_ptr", "class_terms", "class_records"], "i4"),
    **dict.fromkeys(["class_sizes", "sizes"], "i4"),
    **dict.fromkeys(["scores", "quality"], "f4"),
    **dict.fromkeys(["texts", "stems", "abbreviations"], "u1"),
}
_CLASSES_SHOWN = 10  # beside a term
_WIDENED = 2 * WORDS  # words before a span at which a term round it may start


class Completions(NamedTuple):
    """Phrases that a prefix may be completed to, commonest first."""

    texts: list[str]
    keys: list[str]
    counts: Ints


class Terms:
    """Entries by number: the terms, best first; other whole phrases; other shared keywords.

    Terms make the lists and the facets. The whole phrases, which say less, also serve as
    completions and to widen evidence. The shared keywords are here only for their spelling.
    """

    def __init__(
        self, arrays: Mapping[str, Any], classes: Sequence[str], boilerplate: Boilerplate
    ) -> None:
        columns(arrays, **_COLUMNS)
        self._arrays, self._classes = arrays, classes
        self._size, self.n_whole, self.total = arrays["sizes"].tolist()
        self.texts = _lines(arrays["texts"])
        self.records: Ints = arrays["records"]  # (n_whole,)
        self.scores: Floats = arrays["scores"]  # (n_terms,)
        self.blocked = SortedKeys(arrays["blocked"])  # keys, as candidates have them
        self.finder = Finder(arrays["keys"], arrays["entries"])
        self._boundaries = Boundaries(arrays["stops"], arrays["links"], boilerplate)
        self._by_class = Sparse(arrays["class_ptr"], arrays["class_terms"], arrays["class_records"])
        check_rows(self._by_class.ptr, self._by_class.ids, len(classes), self._size)
        agree = (
            len(arrays["keys"]) == len(arrays["entries"])
            and arrays["entries"].max(initial=-1) < len(self.texts)
            and self._size == len(self.scores) == len(arrays["quality"]) <= self.n_whole
            and self.n_whole == len(self.records) == len(self._stems) <= len(self.texts)
            and len(self._by_class.ids) == len(self._by_class.values)
            and len(classes) == len(arrays["class_sizes"])
        )
        if not agree:
            raise ValueError("the terms' columns differ in length")

    def __len__(self) -> int:
        return int(self._size)

    def key(self, term: int) -> str:
        """Return a term's stems, less stop words, as a search would seek them."""
        return self._stems[term]

    def ids_of(self, texts: Sequence[str]) -> Ints:
        """Return the number of each term, given as it is spelled here; -1 for other texts."""
        return np.array([self._by_text.get(text, -1) for text in texts], np.int64)

    def spellings(self, keys: Ints) -> list[str]:
        """Return how each of some candidates is spelled here, or "" if few records share it."""
        texts = self.texts
        return [texts[it] if it >= 0 else "" for it in self.finder.entries_of(keys).tolist()]

    def rows(self, label: str | None = None) -> Iterator[PhraseListing]:
        """List the terms, best first; or those that set a class apart, with its own counts."""
        ids: Ints = np.arange(len(self))
        counts: Any = self.records[: len(self)]
        scores = self.scores
        if label is not None:
            number = self._classes.index(label)
            ids, counts = self._by_class.row(number)
            scores = self._telling(ids, counts, int(self._arrays["class_sizes"][number]))
        for place in self._ranked(ids, counts, scores):
            term = int(ids[place])
            yield {
                "key": self._stems[term],
                "text": self.texts[term],
                "classes": self.classes_of(term, label),
                "weight": round(float(scores[place]), 6),
                "records": int(counts[place]),
            }

    def distinctive(
        self,
        ids: Any,
        counts: Any,
        size: int,
        background: Any = None,
        total: int | None = None,
    ) -> tuple[Ints, Floats]:
        """Rank the terms `ids`, which `counts` of a subset's `size` records hold.

        `background` and `total` are the same for the whole collection, by default as it was
        learned. Return places in `ids`, best first, with their scores. Left out are an id of -1,
        near-repeats, and terms that are no commoner in the subset than in the whole.
        """
        known = np.flatnonzero(np.asarray(ids) >= 0)
        ids, counts = np.asarray(ids, np.int64)[known], np.asarray(counts, np.int64)[known]
        if background is not None:
            background = np.asarray(background, np.int64)[known]
        scores = self._telling(ids, counts, size, background, total)
        places = np.fromiter(self._ranked(ids, counts, scores), np.int64)
        return known[places], scores[places]

    @cached_property
    def completions(self) -> Completions:
        order = np.argsort(-self.records, kind="stable")
        order = order[self.records[order] > 0]
        texts, keys = ([pool[i] for i in order.tolist()] for pool in (self.texts, self._stems))
        return Completions(texts, keys, self.records[order])

    @cached_property
    def abbreviations(self) -> list[Abbreviation]:
        """The abbreviations that the records define, the commonest first."""
        return list(loads(self._arrays["abbreviations"].tobytes()))

    def held(self, corpus: Corpus, masked: Bools | None = None) -> list[list[str]]:
        """Return the terms of each record, with those inside longer ones, less boilerplate."""
        found = self.finder.find(self._words(corpus, masked))
        ptr, ids = held_entries(found, corpus.doc_ptr, len(self))
        texts = list(map(self.texts.__getitem__, ids.tolist()))
        return [texts[a:b] for a, b in pairwise(ptr.tolist())]

    def widened(
        self, corpus: Corpus, first: Ints, last: Ints, masked: Bools | None = None
    ) -> tuple[Ints, Ints, Ints]:
        """Widen spans, given by their first and last words, to the longest whole phrase round each.

        Return the new first and last words, and each phrase's number in `texts`. A span that lies
        in no such phrase gets -1, loses the function words at its ends and gains the rest of a
        compound that it cuts.
        """
        words = self._words(corpus, masked)
        first, last = _trimmed(first.astype(np.int64), last.astype(np.int64), words.kind, words.gap)
        near = np.zeros(len(words.kind), np.bool_)
        near[(first[:, None] - np.arange(_WIDENED)).clip(0)] = True
        found = self.finder.find(words, np.flatnonzero(near))
        return _widest(first, last, *found.only(found.entry < self.n_whole))

    def _words(self, corpus: Corpus, masked: Bools | None) -> Words:
        return self._boundaries.words(corpus, masked)

    def _telling(
        self, ids: Ints, counts: Any, size: int, background: Any = None, total: int | None = None
    ) -> Floats:
        background = self.records[ids] if background is None else background
        total = self.total if total is None else total
        if size >= total:  # nothing is left to tell it from
            overall: Floats = self.scores[ids] * counts / np.maximum(self.records[ids], 1)
            return overall
        quality: Floats = self._arrays["quality"][ids]
        return distinctiveness(counts, size, background, total) * quality

    def _ranked(self, ids: Ints, counts: Any, scores: Floats) -> Iterator[int]:
        order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > 0)]
        stems = map(self._stems.__getitem__, ids[order].tolist())
        return without_repeats(zip(order.tolist(), stems, counts[order].tolist(), strict=True))

    def classes_of(self, term: int, label: str | None) -> list[str]:
        """Return the classes that a term sets apart most, with `label` among them."""
        classes, counts = self._by_term.row(term)
        sizes = self._arrays["class_sizes"][classes]
        lift = counts / sizes * self.total / max(self.records[term], 1)
        best = np.argsort(-counts * np.log(lift), kind="stable")[: np.count_nonzero(lift >= 1)]
        names = {self._classes[it] for it in classes[best[:_CLASSES_SHOWN]].tolist()}
        return sorted(names if label is None else names | {label})

    @cached_property
    def _by_term(self) -> Sparse:
        return self._by_class.transposed(len(self))

    @cached_property
    def _stems(self) -> list[str]:
        return _lines(self._arrays["stems"])

    @cached_property
    def _by_text(self) -> dict[str, int]:
        return {text: term for term, text in enumerate(self.texts[: len(self)])}


def pooled(lines: Sequence[str]) -> Ints:
    """Store lines of text as bytes."""
    return np.frombuffer("".join(f"{line}\n" for line in lines).encode(errors="replace"), np.uint8)


def _lines(pool: Any) -> list[str]:
    return str(pool, "utf-8").split("\n")[:-1]


def held_entries(found: Mentions, doc_ptr: Ints, size: int) -> tuple[Ints, Ints]:
    """Return each record's distinct entries below `size`, rising: boundaries, then numbers."""
    found = found.only(found.entry < size)
    doc = np.repeat(np.arange(len(doc_ptr) - 1), np.diff(found.start.searchsorted(doc_ptr)))
    pairs = np.sort(doc << 32 | found.entry)
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    ptr = pointers(np.bincount(pairs >> 32, minlength=len(doc_ptr) - 1))
    return ptr, (pairs & 0xFFFFFFFF).astype(np.int32)


@kernel
def _trimmed(first: Ints, last: Ints, kind: Ints, gap: Ints) -> tuple[Ints, Ints]:
    """Move the ends of spans, (n_spans,), off function words and out of compounds, in place.

    kind, gap: (n_words,). A span of function words alone stays as it is.
    """
    for span in range(len(first)):
        left, right = first[span], last[span]
        while left <= right and kind[left] >= LINK:
            left += 1
        if left > right:
            continue
        while kind[right] >= LINK:
            right -= 1
        while gap[left] == JOINED and first[span] - left < _WIDENED:
            left -= 1
        while right + 1 < len(gap) and gap[right + 1] == JOINED and right - last[span] < _WIDENED:
            right += 1
        first[span], last[span] = left, right
    return first, last


@kernel
def _widest(
    first: Ints, last: Ints, start: Ints, end: Ints, entry: Ints
) -> tuple[Ints, Ints, Ints]:
    """Give each span, (n_spans,), the ends and the entry of the longest `Mentions` round it."""
    chosen = np.full(len(first), -1, np.int64)
    for span in range(len(first)):
        left, right, longest = first[span], last[span], 0
        at = np.searchsorted(start, left - _WIDENED)
        while at < len(start) and start[at] <= left:
            if end[at] > right and end[at] - start[at] > longest:
                longest = end[at] - start[at]
                first[span], last[span], chosen[span] = start[at], end[at] - 1, entry[at]
            at += 1
    return first, last, chosen

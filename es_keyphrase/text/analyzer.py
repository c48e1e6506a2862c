"""Records to a Corpus."""

import logging
import os
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import Stemmer

from ..core.hashing import code_points
from ..core.kernel import kernel
from ..core.sparse import Bools, Ints, pointers
from ..core.threads import batched, overlap
from . import languages as known
from .characters import kinds_of
from .corpus import Corpus
from .lexicon import Lexicon
from .markup import Edit, edited, find_edits, stored_spans
from .records import Record
from .sentences import find_gaps
from .suspects import find_suspects, mark_addresses
from .words import PADDING, UNSPACED, cut

STEMMER = f"PyStemmer {Stemmer.version()}"
"""`snowballstemmer` hands its work to PyStemmer, so that one's release decides the stems."""

_CHUNK = 500_000  # characters cut at once: small enough to stay in the processor's cache
_MANY_CHUNKS = 8 * _CHUNK  # more than a streamed batch, which has a thread to itself
_CACHED_FORMS = 300_000
# Keys of spellings are never stored. A private seed keeps anyone from crafting two that collide.
_SEED = np.int64(int.from_bytes(os.urandom(7)))


class _Columns(NamedTuple):
    """The arrays of a Corpus that have an entry a word."""

    form: Ints
    stop: Bools
    start: Ints
    end: Ints
    gap: Ints
    marks: Ints
    shape: Ints


class _Chunk:
    """Texts joined into one, to be cut at once."""

    def __init__(self, texts: list[str], version: int) -> None:
        self.joined = PADDING.join(texts) + PADDING
        self.codes = code_points(self.joined)
        self.kinds = kinds_of(self.codes, version)
        self.offsets = pointers([len(text) + len(PADDING) for text in texts])

    def edits(self, texts: list[str], places: Ints) -> dict[int, list[Edit]]:
        """Return the edits of each text that has markup at some of the places."""
        segments = self.offsets.searchsorted(places, "right") - 1
        own = zip(segments.tolist(), (places - self.offsets[segments]).tolist(), strict=True)
        return {
            segment: edits
            for segment, pairs in groupby(own, itemgetter(0))
            if (edits := find_edits(texts[segment], (at for _, at in pairs)))
        }


class _Cut(NamedTuple):
    """A chunk as its reader sees it, and what `words.cut` makes of it."""

    chunk: _Chunk
    ptr: Ints  # the boundaries of its texts among the words
    stored_start: Ints  # in each word's own text, as it is stored
    stored_end: Ints
    start: Ints
    end: Ints
    shape: Ints
    keys: Ints


class Analyzer:
    """Cuts and stems text. Threads may share one; it remembers a bounded number of words.

    `version` 1 is the analysis of releases 0.1 and 0.2, which their models still need.
    """

    def __init__(
        self, languages: Sequence[str] = known.DEFAULT, version: int = known.VERSION
    ) -> None:
        self.languages, self.version = known.checked(languages), version
        self._lexicon = Lexicon(self.languages, version)
        self._suffixed = version > 1 and "turkish" in self.languages
        self._warned = False

    def analyze_texts(self, texts: Iterable[str]) -> Corpus:
        """Analyse each text, such as a typed phrase, as a record of its own."""
        return self._corpus([Record.of(text) for text in texts])

    def analyze(self, records: Sequence[Record]) -> Corpus:
        corpus = self._corpus(records)
        if not self._warned and np.bitwise_or.reduce(corpus.shape) & UNSPACED:
            self._warn_of_script(corpus, records)
        return corpus

    def _corpus(self, records: Sequence[Record]) -> Corpus:
        if len(self._lexicon.forms) > _CACHED_FORMS:
            self._lexicon = Lexicon(self.languages, self.version)
        lexicon = self._lexicon
        texts = [text for record in records for _, text in record.texts]
        if (size := sum(map(len, texts))) <= _CHUNK:
            words, segment_ptr = self._numbered(self._cut(texts), lexicon)
        else:
            chunks = batched(texts, len(texts), _CHUNK, len)
            # Words are numbered in order, so that the result does not depend on the threads.
            cuts = overlap(self._cut, chunks) if size > _MANY_CHUNKS else map(self._cut, chunks)
            parts, ptrs = zip(*[self._numbered(it, lexicon) for it in cuts], strict=True)
            words = _Columns(*map(np.concatenate, zip(*parts, strict=True)))
            segment_ptr = pointers(np.concatenate(list(map(np.diff, ptrs))))
        return Corpus(
            lexicon,
            *words,
            segment_ptr,
            pointers([len(record.texts) for record in records]),
            texts,
            [field for record in records for field, _ in record.texts],
        )

    def _cut(self, texts: list[str]) -> _Cut:
        chunk, version = _Chunk(texts, self.version), self.version
        offsets = chunk.offsets
        edits: dict[int, list[Edit]] = {}
        if version > 1:
            places, runs = find_suspects(chunk.codes, chunk.kinds)
            if len(places) and (edits := chunk.edits(texts, places)):
                read = [edited(it, edits[i]) if i in edits else it for i, it in enumerate(texts)]
                chunk = _Chunk(read, version)
                runs = find_suspects(chunk.codes, chunk.kinds)[1]
        start, end, shape, keys = cut(chunk.codes, chunk.kinds, _SEED, version, self._suffixed)
        if version > 1:
            mark_addresses(chunk.joined, runs, start, shape)
        stored = stored_spans(edits, offsets, start, end) if edits else (start, end)
        left, right, ptr = _in_segments(*stored, offsets)
        return _Cut(chunk, ptr, left, right, start, end, shape, keys)

    def _numbered(self, words: _Cut, lexicon: Lexicon) -> tuple[_Columns, Ints]:
        """Return a chunk's words, and the boundaries of its texts among them."""
        chunk, ptr, left, right, start, end, shape, keys = words
        form = lexicon.number(keys, chunk.joined, start, end)
        role = lexicon.form_role.values.take(form)
        gap, marks, stop = find_gaps(
            chunk.codes, chunk.kinds, start, end, shape, role, ptr, self.version
        )
        return _Columns(form, stop, left, right, gap, marks, shape.copy()), ptr

    def _warn_of_script(self, corpus: Corpus, records: Sequence[Record]) -> None:
        letters = corpus.end - corpus.start
        balance = pointers(np.where(corpus.shape & UNSPACED, 4 * letters, -letters))
        for doc in np.flatnonzero(np.diff(balance[corpus.doc_ptr]) > 0)[:1]:
            self._warned = True
            logging.getLogger("es_keyphrase").warning(
                "%s is in a script written without spaces, such as Chinese, Japanese or Thai, "
                "which cannot be segmented here: %s "
                "Put spaces between the words with a segmenter first.",
                f"Record {records[doc].id!r}" if records[doc].id else "The text",
                "each unbroken run counts as one word."
                if self.version == 1
                else "search finds any part of it, but its keywords are only rough.",
            )


@kernel
def _in_segments(start: Ints, end: Ints, offsets: Ints) -> tuple[Ints, Ints, Ints]:
    """Part the words into the segments that begin at `offsets`, which count characters.

    Return each word's start and end in its own segment, and the segments' boundaries in words.
    """
    left, right = np.empty(len(start), np.int32), np.empty(len(start), np.int32)
    ptr = np.zeros(len(offsets), np.int64)
    i = 0
    for segment in range(len(offsets) - 1):
        origin, limit = int(offsets[segment]), int(offsets[segment + 1])
        while i < len(start) and start[i] < limit:
            left[i], right[i] = start[i] - origin, end[i] - origin
            i += 1
        ptr[segment + 1] = i
    return left, right, ptr

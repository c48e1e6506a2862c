"""Records to a Corpus."""

import logging
import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import Stemmer

from ..core.sparse import Bools, Ints, pointers
from ..core.threads import batched, overlap
from . import languages as known
from .addresses import mark_addresses
from .chunks import Chunk
from .corpus import Corpus
from .lexicon import Lexicon
from .records import Record
from .sentences import find_gaps
from .suspects import find_suspects
from .words import UNSPACED, cut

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


class _Cut(NamedTuple):
    """A chunk as its reader sees it, and what `words.cut` makes of it."""

    chunk: Chunk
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
        chunk, version = Chunk.of(texts, self.version), self.version
        if version > 1:
            places, runs = find_suspects(chunk.codes, chunk.kinds)
            if len(places) and (read := chunk.without_markup(texts, places, version)) is not chunk:
                chunk, runs = read, find_suspects(read.codes, read.kinds)[1]
        start, end, shape, keys = cut(chunk.codes, chunk.kinds, _SEED, version, self._suffixed)
        if version > 1 and len(runs):
            mark_addresses(chunk, runs, start, shape)
        left, right, ptr = chunk.as_stored(start, end)
        return _Cut(chunk, ptr, left, right, start, end, shape, keys)

    def _numbered(self, words: _Cut, lexicon: Lexicon) -> tuple[_Columns, Ints]:
        """Return a chunk's words, and the boundaries of its texts among them."""
        chunk, ptr, left, right, start, end, shape, keys = words
        form = lexicon.number(keys, chunk, start, end)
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

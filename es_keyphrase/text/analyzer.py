"""Records to a Corpus."""

import logging
import os
import threading
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import Stemmer

from ..core.hashing import code_points
from ..core.kernel import kernel
from ..core.sparse import Bools, Ints, pointers
from ..core.threads import batched
from . import languages as known
from .characters import kinds_of
from .corpus import Corpus
from .lexicon import Lexicon
from .records import Record
from .sentences import find_gaps
from .words import PADDING, UNSPACED, cut

STEMMER = f"PyStemmer {Stemmer.version()}"

_CHUNK = 500_000  # characters cut at once: small enough to stay in the processor's cache
_CACHED_FORMS = 150_000
# Keys of spellings are never stored. A private seed keeps anyone from crafting two that collide.
_SEED = np.int64(int.from_bytes(os.urandom(7)))


class Analyzer:
    """Cuts and stems text. Threads may share one; it remembers a bounded number of words."""

    def __init__(self, languages: Sequence[str] = known.DEFAULT) -> None:
        self.languages = known.checked(languages)
        self._lexicon = Lexicon(self.languages)
        self._lock = threading.Lock()
        self._warned = False

    def analyze_texts(self, texts: Iterable[str]) -> Corpus:
        """Analyse each text as a record of its own."""
        return self.analyze([Record.of(text) for text in texts])

    def analyze(self, records: Sequence[Record]) -> Corpus:
        if len(self._lexicon.forms) > _CACHED_FORMS:
            self._lexicon = Lexicon(self.languages)
        lexicon = self._lexicon
        texts = [text for record in records for _, text in record.texts]
        if sum(map(len, texts)) <= _CHUNK:
            *words, segment_ptr, shapes = self._analyze(texts, lexicon)
        else:
            chunks = batched(texts, len(texts), _CHUNK, len)
            *parts, ptrs, bits = zip(*[self._analyze(it, lexicon) for it in chunks], strict=True)
            words, shapes = list(map(np.concatenate, parts)), max(bits)
            segment_ptr = pointers(np.concatenate(list(map(np.diff, ptrs))))
        form, stop, start, end, gap, shape = words
        corpus = Corpus(
            lexicon,
            form,
            stop,
            start,
            end,
            gap,
            shape,
            segment_ptr,
            pointers([len(record.texts) for record in records]),
            texts,
            [field for record in records for field, _ in record.texts],
        )
        if not self._warned and shapes >= UNSPACED:
            self._warn_of_script(corpus, records)
        return corpus

    def _analyze(self, texts: list[str], lexicon: Lexicon) -> tuple[Any, ...]:
        joined = PADDING.join(texts) + PADDING
        codes = code_points(joined)
        kinds = kinds_of(codes)
        start, end, shape, keys = cut(codes, kinds, _SEED)
        with self._lock:
            form = lexicon.number(keys, joined, start, end)
        offsets = pointers([len(text) + len(PADDING) for text in texts])
        return form, *_placed(
            codes, kinds, start, end, shape, form, lexicon.form_role.values, offsets
        )

    def _warn_of_script(self, corpus: Corpus, records: Sequence[Record]) -> None:
        letters = corpus.end - corpus.start
        balance = pointers(np.where(corpus.shape >= UNSPACED, 4 * letters, -letters))
        for doc in np.flatnonzero(np.diff(balance[corpus.doc_ptr]) > 0)[:1]:
            self._warned = True
            logging.getLogger("es_keyphrase").warning(
                "%s is in a script written without spaces, such as Chinese, Japanese or Thai, "
                "which cannot be segmented here: each unbroken run counts as one word. "
                "Put spaces between the words with a segmenter first.",
                f"Record {records[doc].id!r}" if records[doc].id else "The text",
            )


@kernel
def _placed(
    codes: Ints,
    kinds: Ints,
    start: Ints,
    end: Ints,
    shape: Ints,
    form: Ints,
    form_role: Ints,
    offsets: Ints,
) -> tuple[Bools, Ints, Ints, Ints, Ints, Ints, int]:
    """Part the words into the segments that begin at `offsets`, and find what stands between them.

    Return each word's stop flag, start and end in its segment, gap and shape; the segments'
    boundaries; and all the shapes' bits together.
    """
    left, right = np.empty(len(form), np.int32), np.empty(len(form), np.int32)
    role, shapes = np.empty(len(form), np.uint8), np.empty(len(form), np.uint8)
    ptr = np.zeros(len(offsets), np.int64)
    i = bits = 0
    for segment in range(len(offsets) - 1):
        origin, limit = int(offsets[segment]), int(offsets[segment + 1])
        while i < len(form) and start[i] < limit:
            left[i], right[i] = start[i] - origin, end[i] - origin
            role[i], shapes[i] = form_role[form[i]], shape[i]
            bits |= int(shape[i])
            i += 1
        ptr[segment + 1] = i
    gap, stop = find_gaps(codes, kinds, start, end, shape, role, ptr)
    return stop, left, right, gap, shapes, ptr, bits

"""Texts joined into one array of code points, as they are stored and as their reader sees them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..core.hashing import Letters, code_points
from ..core.kernel import inline, kernel
from ..core.sparse import Ints, pointers
from .characters import kinds_of
from .markup import find_edits
from .words import PADDING


class Splices(NamedTuple):
    """The `markup.Edit`s of a chunk, in order."""

    start: Ints  # (n_edits,), in the stored chunk
    end: Ints
    shown: Ints  # the code points that the reader sees instead
    shown_ptr: Ints  # (n_edits + 1,)


_NONE = np.empty(0, np.int64)
NO_SPLICES = Splices(_NONE, _NONE, np.empty(0, np.int32), np.zeros(1, np.int64))


class Chunk(NamedTuple):
    """Each text is followed by PADDING."""

    codes: Ints  # (n_characters,), as the reader sees them
    kinds: Ints
    offsets: Ints  # (n_texts + 1,), where each text begins in the stored chunk
    splices: Splices = NO_SPLICES

    @classmethod
    def of(cls, texts: Sequence[str], version: int) -> "Chunk":
        codes = code_points(PADDING.join([*(texts or [""]), ""]))
        offsets = pointers([len(text) + len(PADDING) for text in texts])
        return cls(codes, kinds_of(codes, version), offsets)

    def without_markup(self, texts: Sequence[str], places: Ints, version: int) -> "Chunk":
        """Take out the markup that starts at some of the places. With none, return this chunk."""
        bounds = places.searchsorted(self.offsets)
        counts = np.diff(bounds)
        own = (places - self.offsets[:-1].repeat(counts)).tolist()
        by_text = [
            find_edits(text, own[first:last]) if first < last else ()
            for text, (first, last) in zip(texts, pairwise(bounds.tolist()), strict=True)
        ]
        if not any(by_text):
            return self
        start, end, shown = zip(*[edit for edits in by_text for edit in edits], strict=True)
        origin = self.offsets[:-1].repeat(list(map(len, by_text)))
        splices = Splices(origin + start, origin + end, *Letters.of(shown))
        codes = _spliced(self.codes, *splices)
        codes.flags.writeable = False  # as `code_points` gives them, so kernels compile once
        return Chunk(codes, kinds_of(codes, version), self.offsets, splices)

    def stretches(self, start: Ints, end: Ints) -> str:
        """Return some stretches, each followed by the character zero, which none of them holds."""
        parted = _parted(start.astype(np.int64), end.astype(np.int64), self.codes)
        return str(parted.data, "utf-32-le", "surrogatepass")

    def as_stored(self, start: Ints, end: Ints) -> tuple[Ints, Ints, Ints]:
        """Return each word's start and end in its own stored text, and the texts' runs of words."""
        splices = self.splices
        return _as_stored(start, end, self.offsets, splices.start, splices.end, splices.shown_ptr)


@kernel
def _spliced(codes: Ints, start: Ints, end: Ints, shown: Ints, shown_ptr: Ints) -> Ints:
    """Return the code points with the `Splices` made."""
    read = np.empty(len(codes) + len(shown), np.int32)
    size = done = 0
    for edit in range(len(start)):
        size = _put(codes[done : start[edit]], read, size)
        size = _put(shown[shown_ptr[edit] : shown_ptr[edit + 1]], read, size)
        done = int(end[edit])
    return read[: _put(codes[done:], read, size)]


@kernel
def _parted(start: Ints, end: Ints, codes: Ints) -> Ints:
    """Return the code points of each stretch, and a zero after each."""
    parted = np.zeros(len(start) + (end - start).sum(), np.int32)
    size = 0
    for i in range(len(start)):
        size = _put(codes[start[i] : end[i]], parted, size) + 1
    return parted


@inline
def _put(values: Ints, into: Ints, at: int) -> int:
    """Copy `values` to a place in an array, and return where they end."""
    room = into[at : at + len(values)]
    for i in range(len(values)):  # Numba's assignment to a slice is several times slower
        room[i] = values[i]
    return at + len(values)


@kernel
def _as_stored(
    start: Ints, end: Ints, offsets: Ints, edit_start: Ints, edit_end: Ints, shown_ptr: Ints
) -> tuple[Ints, Ints, Ints]:
    """Return the result of `Chunk.as_stored`. start, end: (n_words,), in the chunk as it is read.

    A word takes in the markup inside it, but none at its two ends.
    """
    removed = np.zeros(len(edit_start) + 1, np.int64)  # before each edit, and after the last
    for edit in range(len(edit_start)):
        shown = shown_ptr[edit + 1] - shown_ptr[edit]
        removed[edit + 1] = removed[edit] + edit_end[edit] - edit_start[edit] - shown
    left, right = np.empty(len(start), np.int32), np.empty(len(start), np.int32)
    ptr = np.full(len(offsets), len(start), np.int64)
    ptr[0] = text = ended = begun = 0  # `ended` before the word starts, `begun` before it ends
    for i in range(len(start)):
        while ended < len(edit_end) and edit_end[ended] - removed[ended + 1] <= start[i]:
            ended += 1
        while begun < len(edit_start) and edit_start[begun] - removed[begun] < end[i]:
            begun += 1
        while start[i] + removed[ended] >= offsets[text + 1]:
            text += 1
            ptr[text] = i
        left[i] = start[i] + removed[ended] - offsets[text]
        right[i] = end[i] + removed[begun] - offsets[text]
    return left, right, ptr

"""Finding known phrases in text, and counting them record by record."""

from typing import NamedTuple

import numpy as np

from ..hashing import Table
from ..kernel import kernel
from ..sparse import Bools, Floats, Ints, Sparse
from .occurrences import Occurrences
from .settings import LONGEST, MiningSettings
from .stream import Stream


class Matches(NamedTuple):
    """Occurrences, record by record; those of one phrase in the order of the text."""

    ids: Ints  # int32, into the table
    start: Ints  # as in Occurrences
    mask: Ints
    doc_ptr: Ints


def match(stream: Stream, table: Table, grows: Ints, settings: MiningSettings) -> Matches:
    """Find the table's phrases. `grows` marks those that head a longer phrase of the table."""
    levels = []
    found = Occurrences.of_terms(stream)
    for i in range(LONGEST):
        ids = table.find(found.keys)
        alive, count = _sift(ids, found.mask, grows, 1 << settings.windows[i])
        levels.append((ids, found.start, found.mask, count))
        if i + 1 < LONGEST:
            found = found.extended(stream, alive, settings.reach[i + 1])
    all_ids, starts, masks, counts = zip(*levels, strict=True)
    return Matches(*_by_record(stream.term, all_ids, starts, masks, stream.doc_ptr, sum(counts)))


@kernel
def _sift(ids: Ints, mask: Ints, grows: Ints, too_wide: int) -> tuple[Bools, int]:
    """Strike out the ids that overstretch their window; tell which may still grow."""
    alive = np.zeros(len(ids), np.bool_)
    count = 0
    for i in range(len(ids) if len(grows) else 0):
        alive[i] = (ids[i] >= 0) & (grows[max(ids[i], 0)] != 0)
        if mask[i] >= too_wide:
            ids[i] = -1
        count += int(ids[i] >= 0)
    return alive, count


@kernel
def _by_record(
    term: Ints,
    level_ids: tuple[Ints, ...],
    level_starts: tuple[Ints, ...],
    level_masks: tuple[Ints, ...],
    doc_ptr: Ints,
    total: int,
) -> tuple[Ints, Ints, Ints, Ints]:
    ids, start = np.empty(total + 1, np.int32), np.empty(total + 1, np.int32)
    mask = np.empty(total + 1, np.uint16)
    ptr = np.zeros(len(doc_ptr), np.int64)
    cursors = np.zeros(LONGEST, np.int64)
    count = 0
    for doc in range(len(doc_ptr) - 1):
        for level in range(LONGEST):
            own_ids, starts, masks = level_ids[level], level_starts[level], level_masks[level]
            i = cursors[level]
            while i < len(starts) and starts[i] < doc_ptr[doc + 1]:
                ids[count], start[count], mask[count] = own_ids[i], starts[i], masks[i]
                count += int(own_ids[i] >= 0)
                i += 1
            cursors[level] = i
        ptr[doc + 1] = count
    return ids[:total], start[:total], mask[:total], ptr


def tally(ids: Ints, amounts: Floats, doc_ptr: Ints) -> Sparse:
    """Add up each record's amounts by id, leaving out negative ids."""
    return Sparse(*_tally(ids, amounts, doc_ptr))


@kernel
def _tally(ids: Ints, amounts: Floats, doc_ptr: Ints) -> tuple[Ints, Ints, Floats]:
    ptr = np.zeros(len(doc_ptr), np.int64)
    distinct = np.empty(len(ids), np.int32)
    totals = np.empty(len(ids), np.float32)
    slots = np.full(1, -1, np.int64)  # places in `distinct`; earlier records' count as empty
    count = 0
    for doc in range(len(doc_ptr) - 1):
        size = 16
        while size < 3 * (doc_ptr[doc + 1] - doc_ptr[doc]):
            size *= 2
        if size > len(slots):
            slots = np.full(size, -1, np.int64)
        first = count
        for i in range(doc_ptr[doc], doc_ptr[doc + 1]):
            wanted = int(ids[i])
            if wanted < 0:
                continue
            slot = (wanted * 40503 >> 4) & (size - 1)
            while slots[slot] >= first and distinct[slots[slot]] != wanted:
                slot = (slot + 1) & (size - 1)
            if slots[slot] < first:
                slots[slot], distinct[count], totals[count] = count, wanted, amounts[i]
                count += 1
            else:
                totals[slots[slot]] += amounts[i]
        ptr[doc + 1] = count
    return ptr, distinct[:count], totals[:count]

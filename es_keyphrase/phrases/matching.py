"""Finding known phrases in text, and counting them record by record."""

from typing import NamedTuple

import numpy as np

from ..hashing import SEED, Table, find, mix
from ..kernel import kernel
from ..sparse import Floats, Ints, Sparse
from .settings import LONGEST, MiningSettings
from .stream import Stream


class Matches(NamedTuple):
    """Occurrences, in the order of their first terms."""

    ids: Ints  # int32, into the table
    start: Ints  # int32, the first term's place in the stream
    mask: Ints  # uint16; bit i is set when the term at `start + i` is part of the phrase
    doc_ptr: Ints


def match(stream: Stream, table: Table, grows: Ints, settings: MiningSettings) -> Matches:
    """Find the table's phrases. `grows` marks those that head a longer phrase of the table."""
    limits = np.array([settings.windows, settings.reach])
    ids, start, mask = _walk(
        stream.term, stream.room, table.keys, table.buckets, table.shift, grows, limits
    )
    return Matches(ids, start, mask, start.searchsorted(stream.doc_ptr.astype(np.int32)))


@kernel
def _walk(
    term: Ints, room: Ints, keys: Ints, buckets: Ints, shift: int, grows: Ints, limits: Ints
) -> tuple[Ints, Ints, Ints]:
    ids = np.empty(2 * len(term) + 256, np.int32)
    start = np.empty(len(ids), np.int32)
    mask = np.empty(len(ids), np.uint16)
    key_at = np.empty(LONGEST + 1, np.int64)  # by depth: the key of the phrase so far,
    mask_at = np.zeros(LONGEST + 1, np.int64)  # its terms,
    offset_at = np.empty(LONGEST + 1, np.int64)  # and the next offset to try
    key_at[0] = SEED
    count = 0
    for first in range(len(term)):
        depth = offset_at[0] = 0
        while depth >= 0:
            offset = offset_at[depth]
            if offset > room[first] or offset >= (limits[1, depth] if depth else 1):
                depth -= 1
                continue
            offset_at[depth] = offset + 1
            key = mix(key_at[depth], term[first + offset])
            found = find(key, keys, buckets, shift)
            if found < 0:
                continue
            if offset < limits[0, depth]:
                if count == len(ids):
                    ids = np.concatenate((ids, ids))
                    start = np.concatenate((start, start))
                    mask = np.concatenate((mask, mask))
                ids[count], start[count], mask[count] = found, first, mask_at[depth] | 1 << offset
                count += 1
            if depth + 1 < LONGEST and grows[found]:
                key_at[depth + 1] = key
                mask_at[depth + 1] = mask_at[depth] | 1 << offset
                offset_at[depth + 1] = offset + 1
                depth += 1
    return ids[:count], start[:count], mask[:count]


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

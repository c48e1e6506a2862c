"""Finding known phrases in text, and counting them record by record."""

from typing import Any, NamedTuple

import numpy as np

from ..core.hashing import SortedKeys, find_all
from ..core.kernel import kernel, prefetch, run_of, unsigned, upcoming
from ..core.sparse import Floats, Ints, Sparse
from .occurrences import count_extensions, extend, single
from .settings import LONGEST, MiningSettings
from .stream import Stream


class Matches(NamedTuple):
    """Occurrences, record by record; those of one phrase in the order of the text."""

    ids: Ints  # int32, into the table
    start: Ints  # as in Occurrences
    mask: Ints
    doc_ptr: Ints


def match(stream: Stream, table: SortedKeys, grows: Ints, settings: MiningSettings) -> Matches:
    """Find the table's phrases. `grows` marks those that head a longer phrase of the table."""
    lookup = table.keys, table.buckets, table.shift, grows
    widths = np.array([settings.windows, settings.reach], np.int64)
    return Matches(*_match(stream.term, stream.room, stream.doc_ptr, *lookup, widths))


@kernel
def _match(
    term: Ints,
    room: Ints,
    doc_ptr: Ints,
    known: Ints,
    buckets: Ints,
    shift: int,
    grows: Ints,
    widths: Ints,
) -> tuple[Ints, Ints, Ints, Ints]:
    """Return the columns of Matches, a record at a time, which keeps its candidates in the cache.

    term, room, doc_ptr: as in Stream. known, buckets, shift: the table, as in SortedKeys.
    grows: (n_phrases,), 1 for the head of a longer phrase.
    widths: (2, LONGEST), each length's window, and its reach as the head of a longer phrase.
    """
    ids, start = np.empty(4 * len(term), np.int32), np.empty(4 * len(term), np.int32)
    mask = np.empty(4 * len(term), np.uint16)
    ptr = np.zeros(len(doc_ptr), np.int64)
    every = np.empty(0, np.bool_)
    count = 0
    for doc in range(len(doc_ptr) - 1 if len(known) else 0):
        origin, end = int(doc_ptr[doc]), int(doc_ptr[doc + 1])
        terms, rooms = term[origin:end], room[origin:end]
        keys, starts, masks = single(terms)
        for level in range(LONGEST):
            found = find_all(keys, known, buckets, shift)
            if count + len(found) > len(ids):
                size = 2 * count + len(found)
                ids, start, mask = _longer(ids, size), _longer(start, size), _longer(mask, size)
            alive = np.empty(len(found), np.bool_)
            too_wide = 1 << int(widths[0, level])
            for i in range(len(found)):
                prefetch(grows, upcoming(found, i))
                alive[i] = (found[i] >= 0) & (grows[unsigned(max(found[i], 0))] != 0)
                at = unsigned(count)
                ids[at], start[at], mask[at] = found[i], origin + starts[i], masks[i]
                count += int((found[i] >= 0) & (int(masks[i]) < too_wide))
            if level + 1 < LONGEST:
                reach = int(widths[1, level + 1])
                most = count_extensions(starts, masks, alive, rooms, reach)
                keys, starts, masks = extend(
                    keys, starts, masks, alive, terms, rooms, every, reach, most
                )
        ptr[doc + 1] = count
    return ids[:count], start[:count], mask[:count], ptr


@kernel
def _longer(array: Ints, size: int) -> Any:
    """Copy an array into the start of a new one of `size` elements."""
    longer = np.empty(size, array.dtype)
    for i in range(len(array)):
        longer[i] = array[i]
    return longer


def tally(ids: Ints, amounts: Floats, doc_ptr: Ints) -> Sparse:
    """Add up each record's amounts by id, leaving out negative ids."""
    return Sparse(*_tally(ids, amounts, doc_ptr))


@kernel
def _tally(ids: Ints, amounts: Floats, doc_ptr: Ints) -> tuple[Ints, Ints, Floats]:
    """Return the columns of a Sparse, each row in the order in which its ids first occur.

    ids, amounts: (n_occurrences,), in the runs of `doc_ptr`. `slots` is an open hash table.
    """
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
        for i in run_of(doc_ptr, doc):
            wanted = int(ids[i])
            if wanted < 0:
                continue
            slot = (wanted * 40503 >> 4) & (size - 1)
            held = slots[unsigned(slot)]
            while held >= first and distinct[unsigned(held)] != wanted:
                slot = (slot + 1) & (size - 1)
                held = slots[unsigned(slot)]
            if held < first:
                slots[unsigned(slot)] = count
                distinct[unsigned(count)], totals[unsigned(count)] = wanted, amounts[i]
                count += 1
            else:
                totals[unsigned(held)] += amounts[i]
        ptr[doc + 1] = count
    return ptr, distinct[:count], totals[:count]

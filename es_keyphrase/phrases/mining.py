"""The frequent phrases of each class, found level by level as in the first paper."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

import numpy as np

from .. import limits
from ..errors import SettingsError
from ..hashing import SEED, Interner, Table, mix
from ..kernel import kernel
from ..sparse import Bools, Ints, Sparse, owners, pointers
from .settings import LONGEST, MiningSettings
from .stream import Stream

_CLASS_TERMS = 3_000_000  # a larger class is mined on an even sample of its records
_CANDIDATE_PLACES = 30_000_000


@dataclass(frozen=True)
class Frequent:
    """The phrases that are frequent in some class, in the order of their keys."""

    keys: Ints  # (n_phrases,) int64
    heads: Ints  # (n_phrases,) int64, the key of the phrase less its last term
    lengths: Ints  # (n_phrases,) uint8
    class_ptr: Ints  # (n_phrases + 1,); a phrase's run of `classes` is ClassFreq long
    classes: Ints  # int32


def phrase_keys(terms: Ints) -> Ints:
    """Return the key of each row of stem hashes, (n_phrases, length)."""
    keys = np.full(len(terms), SEED)
    for column in terms.T:
        keys = mix(keys, column)
    return keys


def mine(
    stream: Stream, members: Sparse, settings: MiningSettings, pinned: Sequence[Ints] = ()
) -> Frequent:
    """Return L1 to L4 of every class. Row c of `members` lists the records of class c.

    Pinned phrases, given as stem hashes, and their heads form one more class after the last.
    """
    lists: list[Ints] = []
    total = 0
    sizes = np.diff(stream.doc_ptr)
    for label in range(members.n_rows):
        docs = members.row(label)[0]
        step = 1 + int(sizes[docs].sum()) // _CLASS_TERMS
        levels = _mine_class(stream.take(docs[::step]), settings)
        total += sum(map(len, levels))
        if total > 4 * limits.PHRASES:
            _refuse(settings)
        lists += levels
    for length in range(1, LONGEST + 1):
        rows = [terms[:length] for terms in pinned if len(terms) >= length]
        lists.append(_keys_and_heads(np.array(rows, np.int64).reshape(-1, length)))
    keys, heads = np.concatenate(lists).T
    order = np.argsort(keys)
    keys, source = keys[order], owners(pointers(list(map(len, lists))))[order]
    firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1])[: len(keys)])
    if len(firsts) > limits.PHRASES:
        _refuse(settings)
    lengths = (source[firsts] % LONGEST + 1).astype(np.uint8)
    ptr = np.append(firsts, len(keys))
    return Frequent(keys[firsts], heads[order[firsts]], lengths, ptr, source // LONGEST)


def _keys_and_heads(terms: Ints) -> Ints:
    heads = phrase_keys(terms[:, :-1])
    return np.stack([mix(heads, terms[:, -1]), heads], axis=1)


def _mine_class(stream: Stream, settings: MiningSettings) -> list[Ints]:
    """Return one class's frequent phrases of each length, as rows of a key and its head's."""
    n_docs = len(stream.doc_ptr) - 1
    # The margin keeps 0.07 x 100, which is 7.000000000000001, from asking for 8.
    needed = [max(int(np.ceil(share * n_docs - 1e-9)), 1) for share in settings.support]
    needed[1:] = [max(count, settings.min_records) for count in needed[1:]]
    doc = owners(stream.doc_ptr)
    places: Ints = np.arange(len(doc), dtype=np.int32)[:, None]  # (n_occurrences, length)
    keys = mix(SEED, stream.term)
    levels: list[Ints] = []
    for i in range(LONGEST):
        ids, fresh = Interner(len(keys) // 2).add(keys)
        records = _count_records(ids, places, doc, settings.windows[i], len(fresh))
        frequent = records >= needed[i]
        found = np.flatnonzero(frequent)
        terms = stream.term[places[fresh[found]]]
        if i > 1 and len(found):
            shorter = Table(np.sort(levels[-1][:, 0]))
            # Leaving out the last term gives the head, from which the candidate was grown.
            for left_out in range(i if settings.all_subsequences else 1):
                rest = phrase_keys(np.delete(terms, left_out, axis=1))
                frequent[found[shorter.find(rest) < 0]] = False
        levels.append(_keys_and_heads(terms[frequent[found]]))
        if i + 1 == LONGEST:
            break
        if i == 0:  # a word in too few records for any longer phrase need not be tried
            frequent &= records >= min(needed[1:])
            usable = frequent[ids]
        alive, reach = frequent[ids], settings.reach[i + 1]
        most = _count_extensions(places, alive, stream.room, reach)
        if most > _CANDIDATE_PLACES:
            _refuse(settings)
        places, keys = _extend(places, keys, alive, stream.term, stream.room, usable, reach, most)
    return levels


def _refuse(settings: MiningSettings) -> NoReturn:
    raise SettingsError(
        f"These settings would mine more than {limits.PHRASES:,} phrases. Raise --support "
        f"(now {','.join(map(str, settings.support))}) or narrow --window "
        f"(now {','.join(map(str, settings.window))})."
    )


@kernel
def _count_records(ids: Ints, places: Ints, doc: Ints, window: int, n_ids: int) -> Ints:
    """Count the records in which each candidate fits its window. Occurrences come in order."""
    counts = np.zeros(n_ids, np.int32)
    seen_in = np.full(n_ids, -1, np.int32)
    for i in range(len(ids)):
        here = doc[places[i, 0]]
        if seen_in[ids[i]] != here and places[i, -1] - places[i, 0] < window:
            seen_in[ids[i]] = here
            counts[ids[i]] += 1
    return counts


@kernel
def _count_extensions(places: Ints, alive: Bools, room: Ints, reach: int) -> int:
    total = 0
    for i in range(len(alive)):
        if alive[i]:
            first = int(places[i, 0])
            total += max(first + min(reach - 1, int(room[first])) - int(places[i, -1]), 0)
    return total


@kernel
def _extend(
    places: Ints,
    keys: Ints,
    alive: Bools,
    term: Ints,
    room: Ints,
    usable: Bools,
    reach: int,
    most: int,
) -> tuple[Ints, Ints]:
    """Add to each living occurrence each usable, new term that follows it within reach."""
    length = places.shape[1]
    longer = np.empty((most, length + 1), np.int32)
    longer_keys = np.empty(most, np.int64)
    count = 0
    for i in range(len(keys)):
        if not alive[i]:
            continue
        first = int(places[i, 0])
        for at in range(places[i, -1] + 1, first + min(reach - 1, int(room[first])) + 1):
            distinct = usable[at]
            for j in range(length):
                distinct &= term[places[i, j]] != term[at]
                longer[count, j] = places[i, j]
            longer[count, length] = at
            longer_keys[count] = mix(keys[i], term[at])
            count += int(distinct)
    return longer[:count], longer_keys[:count]

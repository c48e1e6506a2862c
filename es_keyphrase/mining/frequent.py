"""The frequent phrases of each class, found level by level as in the first paper."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

import numpy as np

from ..core import limits
from ..core.errors import SettingsError
from ..core.hashing import SEED, Interner, SortedKeys, mix
from ..core.kernel import kernel
from ..core.sparse import Ints, Sparse, owners, pointers
from .occurrences import Occurrences
from .paper import records_needed
from .settings import LONGEST, MiningSettings
from .stream import Stream

_CLASS_TERMS = 3_000_000  # a larger class is mined on an even sample of its records
_LEAST_BUDGET = 100
_CANDIDATE_PLACES = 30_000_000
_NONE = np.empty((0, 2), np.int64)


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


def frequent_phrases(
    stream: Stream, members: Sparse, settings: MiningSettings, pinned: Sequence[Ints] = ()
) -> Frequent:
    """Return L1 to L4 of every class. Row c of `members` lists the records of class c.

    Pinned phrases, given as stem hashes, and their heads form one more class after the last.
    """
    lists: list[Ints] = []
    total = 0
    sizes = np.diff(stream.doc_ptr)
    n_pools = max(int(np.count_nonzero(np.diff(members.ptr))), 1)
    most = settings.budget and max(settings.budget // n_pools, _LEAST_BUDGET)
    for label in range(members.n_rows):
        docs = members.row(label)[0]
        if not len(docs):  # as most labels of a whole vocabulary are
            lists += [_NONE] * LONGEST
            continue
        step = 1 + int(sizes[docs].sum()) // _CLASS_TERMS
        levels = _mine_class(stream.take(docs[::step]), settings, most)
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


def _mine_class(stream: Stream, settings: MiningSettings, most: int | None) -> list[Ints]:
    """Return one class's frequent phrases of each length, as rows of a key and its head's."""
    n_docs = len(stream.doc_ptr) - 1
    needed = [records_needed(share, n_docs) for share in settings.support]
    needed[1:] = [max(count, settings.min_records) for count in needed[1:]]
    doc = owners(stream.doc_ptr)
    found = Occurrences.of_terms(stream)
    levels: list[Ints] = []
    for i in range(LONGEST):
        ids, fresh = Interner(len(found.keys) // 2).add(found.keys)
        too_wide = 1 << settings.windows[i]
        records = _count_records(ids, found.start, found.mask, doc, too_wide, len(fresh))
        frequent = records >= needed[i]
        chosen = np.flatnonzero(frequent)
        terms = found.terms(stream, fresh[chosen], i + 1)
        valid = (terms[:, :-1] != terms[:, -1:]).all(axis=1)
        if i > 1 and len(chosen):
            shorter = SortedKeys(np.sort(levels[-1][:, 0]))
            # Leaving out the last term gives the head, from which the candidate was grown.
            for left_out in range(i if settings.all_subsequences else 1):
                valid &= shorter.find(phrase_keys(np.delete(terms, left_out, axis=1))) >= 0
        if i and most and len(chosen) > most:
            valid[np.argsort(-records[chosen] * valid, kind="stable")[most:]] = False
        frequent[chosen] = valid
        levels.append(_keys_and_heads(terms[valid]))
        if i + 1 == LONGEST:
            break
        if i == 0:  # a word in too few records for any longer phrase need not be tried
            frequent &= records >= min(needed[1:])
            usable = frequent.take(ids)
        alive, reach = frequent.take(ids), settings.reach[i + 1]
        places = found.count_extensions(stream, alive, reach)
        if not places:  # as in most classes of a few records
            return levels + [_NONE] * (LONGEST - len(levels))
        if places > _CANDIDATE_PLACES:
            _refuse(settings)
        found = found.extended(stream, alive, reach, usable, places)
    return levels


def _refuse(settings: MiningSettings) -> NoReturn:
    raise SettingsError(
        f"These settings would mine more than {limits.PHRASES:,} phrases. Raise `support=` "
        f"(now {','.join(map(str, settings.support))}) or narrow `window=` "
        f"(now {','.join(map(str, settings.window))})."
    )


@kernel
def _count_records(ids: Ints, start: Ints, mask: Ints, doc: Ints, too_wide: int, n: int) -> Ints:
    """Count the records in which each of `n` candidates fits its window.

    ids, start, mask: (n_occurrences,), the candidate that occurs, and where, as in Occurrences.
    doc: (n_terms,), each term's record. A mask of `too_wide` or more overreaches the window.
    """
    counts = np.zeros(n, np.int32)
    seen_in = np.full(n, -1, np.int32)
    for i in range(len(ids)):
        if seen_in[ids[i]] != doc[start[i]] and mask[i] < too_wide:
            seen_in[ids[i]] = doc[start[i]]
            counts[ids[i]] += 1
    return counts

"""Choosing the phrases to show, and a spelling for each from the records that were mined.

A phrase is shown only when enough records share it, so that a name in one letter stays there.
A spelling holds the phrase's own words and the stop words between them, never any other word.
"""

import math
from typing import Any

import numpy as np

from ..core.hashing import SortedKeys
from ..core.kernel import inline, kernel
from ..core.sparse import Bools, Floats, Ints, gather, owners, pointers
from ..text.corpus import JOINED, PUNCTUATION, Corpus
from .authority import Authority, Found, Pins, ids_of
from .frequent import Frequent
from .stream import Stream, Streamer
from .weighting import Labelled

# A spelling is a run of entries: a form's number, then these bits.
FLAG_BITS = 2
IS_TERM = 1
AFTER_HYPHEN = 2

_COMPLETIONS = 100_000
_UNBROKEN = 1e6  # added to a spelling's score, which is otherwise far smaller
_MOST_BETWEEN = 3  # stop words between two terms of an unbroken phrase


def min_shared(n_records: float) -> int:
    """How many records must hold a phrase: 2 up to 10,000 records, rising to 10 at a million."""
    return min(2 + int(4 * math.log10(max(n_records / 10_000, 1))), 10)


def listing_arrays(
    corpus: Corpus,
    streamer: Streamer,
    found: Found,
    frequent: Frequent,
    authority: Authority,
    known: Labelled,
    pins: Pins,
) -> dict[str, Any]:
    """Return what a Listing is made of."""
    stream, matches, n = found.stream, found.matches, len(authority.table)
    form = _term_forms(corpus, stream, streamer)
    linked = _links(stream.first, stream.last, corpus.gap, corpus.stop)
    usual = np.log1p(np.bincount(corpus.form, minlength=len(corpus.lexicon.forms)))
    order = np.argsort(known.groups, kind="stable")
    groups, records, score, best = _survey(
        *matches, order, known.groups, known.weights, usual.astype(np.float32)[form], linked, n
    )
    pinned = np.zeros(n, np.bool_)
    pinned[ids_of(pins.pinned, authority.table)] = True
    shown = (groups >= min_shared(float(known.weights.sum()))) | (pinned & (score > 0))
    shown[ids_of(pins.blocked, authority.table)] = False
    ids = np.flatnonzero(shown).astype(np.int32)

    start, mask = matches.start[best[ids]], matches.mask[best[ids]]
    ptr, entries = _spell(
        start, mask, form, linked, stream.first, stream.last, corpus.form, corpus.gap
    )
    used = np.zeros(len(corpus.lexicon.forms), np.bool_)
    used[entries >> FLAG_BITS] = True
    renumbered = (pointers(used)[:-1] << FLAG_BITS).astype(np.int32)
    entries = renumbered[entries >> FLAG_BITS] | entries & ((1 << FLAG_BITS) - 1)
    lexicon, forms = corpus.lexicon, np.flatnonzero(used)

    lengths = frequent.lengths[ids]
    ends = stream.first[start], stream.last[np.minimum(start + lengths - 1, len(form) - 1)]
    readable = (score[ids] >= _UNBROKEN) & ~corpus.stop[ends[0]] & ~corpus.stop[ends[1]]
    counts = np.rint(records[ids]).astype(np.int32)
    completions = np.flatnonzero(readable & (counts > 0))
    completions = completions[np.argsort(-counts[completions], kind="stable")[:_COMPLETIONS]]
    # A facet is worth more to a reader the longer it is and the more records it opens.
    facet = np.where(pinned[ids], 255, readable * 2 ** (lengths - 1.0) * np.log2(1 + counts))

    class_ptr, places = gather(frequent.class_ptr, ids)
    classes = frequent.classes[places]
    real = classes < known.n_classes
    class_counts = np.bincount(owners(class_ptr)[real], minlength=len(ids))
    return {
        "ids": ids,
        "records": counts,
        "facet": np.minimum(facet, 255).astype(np.uint8),
        "completions": completions.astype(np.int32),
        "class_ptr": pointers(class_counts).astype(np.int32),
        "classes": classes[real].astype(np.uint16),
        "spelling_ptr": ptr,
        "spelling": entries,
        "forms": _pool([lexicon.forms[i] for i in forms.tolist()]),
        "stems": _pool([lexicon.stems[i] for i in lexicon.form_stem.values[forms].tolist()]),
    }


def _pool(words: list[str]) -> Ints:
    return np.frombuffer("\n".join(words).encode(), np.uint8)


def _term_forms(corpus: Corpus, stream: Stream, streamer: Streamer) -> Ints:
    """Return the form of each term; for a synonym, that of the words it stands for."""
    form = corpus.form[stream.first]
    if streamer.targets is not None:
        keys, firsts = np.unique(streamer.targets.hash, return_index=True)
        replaced = np.flatnonzero(stream.term != corpus.hash[stream.first])
        form[replaced] = streamer.targets.form[firsts[SortedKeys(keys).find(stream.term[replaced])]]
    return form


@kernel
def _links(first: Ints, last: Ints, gap: Ints, stop: Bools) -> Bools:
    """Tell for each term whether only a few stop words part it from the one before."""
    linked = np.zeros(len(first), np.bool_)
    for at in range(1, len(first)):
        plain = first[at] - last[at - 1] <= _MOST_BETWEEN + 1
        for word in range(last[at - 1] + 1, first[at] + 1):
            plain &= gap[word] < PUNCTUATION and (stop[word] or word == first[at])
        linked[at] = plain
    return linked


@kernel
def _survey(
    ids: Ints,
    start: Ints,
    mask: Ints,
    doc_ptr: Ints,
    order: Ints,
    group: Ints,
    weights: Floats,
    usual: Floats,
    linked: Bools,
    n: int,
) -> tuple[Ints, Floats, Floats, Ints]:
    """Return each phrase's groups, records, best spelling's score, and that occurrence."""
    # One row a phrase, so that an occurrence costs one cache miss.
    table = np.zeros((n, 6), np.float64)  # groups, records, score, best, last doc, last group
    for doc in order:
        for i in range(doc_ptr[doc], doc_ptr[doc + 1]):
            row = table[ids[i]]
            if row[4] != doc + 1 and weights[doc] > 0:
                row[4] = doc + 1
                row[1] += weights[doc]
                if row[5] != group[doc] + 1:
                    row[5] = group[doc] + 1
                    row[0] += 1
            score = _score(int(start[i]), int(mask[i]), usual, linked)
            if score > row[2]:
                row[2], row[3] = score, i
    return table[:, 0].astype(np.int32), table[:, 1], table[:, 2], table[:, 3].astype(np.int64)


@inline
def _score(at: int, mask: int, usual: Floats, linked: Bools) -> float:
    """Prefer an unbroken occurrence, then the one whose words are in their commonest forms."""
    score, unbroken = 1 + float(usual[at]), True
    while mask > 1:
        mask >>= 1
        at += 1
        unbroken = unbroken and bool(mask & 1) and bool(linked[at])
        score += float(usual[at]) * (mask & 1)
    return score + _UNBROKEN * unbroken


@kernel
def _spell(
    start: Ints,
    mask: Ints,
    form: Ints,
    linked: Bools,
    first: Ints,
    last: Ints,
    word_form: Ints,
    gap: Ints,
) -> tuple[Ints, Ints]:
    ptr = np.zeros(len(start) + 1, np.int32)
    entries = np.empty(len(start) * (4 + 3 * _MOST_BETWEEN), np.int32)
    count = 0
    for i in range(len(start)):
        at, bits, follows = int(start[i]), int(mask[i]), False
        while bits:
            if bits & 1:
                joiner = 0
                if follows and linked[at]:
                    for word in range(last[at - 1] + 1, first[at] + 1):
                        joiner = AFTER_HYPHEN if gap[word] == JOINED else 0
                        if word < first[at]:
                            entries[count] = word_form[word] << FLAG_BITS | joiner
                            count += 1
                entries[count] = form[at] << FLAG_BITS | joiner | IS_TERM
                count += 1
            follows = bool(bits & 1)
            bits >>= 1
            at += 1
        ptr[i + 1] = count
    return ptr, entries[:count]

"""Choosing the phrases to show, and a spelling for each from the records that were mined.

A phrase is shown only when enough records share it, so that a name in one letter stays there.
It is worded as most of its records word it. Words that stand in its gaps are part of that wording
only if they are stop words, or if enough records share the whole wording too.
"""

import math
from typing import Any

import numpy as np

from ..core.hashing import SortedKeys
from ..core.kernel import kernel, prefetch, upcoming
from ..core.sparse import Bools, Floats, Ints, gather, owners, pointers
from ..text.corpus import JOINED, PUNCTUATION, Corpus
from ..text.marks import AFTER_COMMA
from .authority import Authority, Found, Pins, ids_of
from .frequent import Frequent
from .settings import LONGEST
from .stream import Stream, Streamer
from .weighting import Labelled

# A spelling is a run of entries: a form's number, then these bits.
FLAG_BITS = 2
IS_TERM = 1
AFTER_HYPHEN = 2

_COMPLETIONS = 100_000
_MOST_BETWEEN = 3  # stop words between two terms of an unbroken phrase
_MOST_IN_GAP = 5  # words of any kind that a wording shows between two terms
_COMMA = -1  # stands for a form

# The columns of `_survey`'s table. The last six describe the wording that leads the vote.
_GROUPS, _RECORDS, _LAST_DOC, _LAST_GROUP = range(4)
_WORDING, _LEAD, _SHARERS, _LAST_SHARER, _SCORE, _BEST = range(4, 10)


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
    # Summed over a stretch, these 32-bit values make a key of its stems.
    totals = pointers(corpus.hash >> 32)
    text = usual.astype(np.float32)[form], totals[stream.first], totals[stream.last + 1]
    table = _survey(*matches, order, known.groups, known.weights, *text, n)
    least = min_shared(float(known.weights.sum()))
    pinned = np.zeros(n, np.bool_)
    pinned[ids_of(pins.pinned, authority.table)] = True
    shown = (table[:, _GROUPS] >= least) | (pinned & (table[:, _SCORE] > 0))
    shown[ids_of(pins.blocked, authority.table)] = False
    ids = np.flatnonzero(shown).astype(np.int32)

    table = table[ids]
    best, whole = table[:, _BEST].astype(np.int64), table[:, _SHARERS] >= least
    start, mask = matches.start[best], matches.mask[best]
    words = corpus.form, corpus.gap, corpus.marks
    ptr, entries, unbroken = _spell(
        start, mask, whole, form, linked, stream.first, stream.last, *words
    )
    lexicon = corpus.lexicon
    used = np.zeros(len(lexicon.forms) + 1, np.bool_)  # the last stands for the comma
    used[entries >> FLAG_BITS] = True
    renumbered = (pointers(used)[:-1] << FLAG_BITS).astype(np.int32)
    entries = renumbered[entries >> FLAG_BITS] | entries & ((1 << FLAG_BITS) - 1)
    forms = np.flatnonzero(used[:-1])

    lengths = frequent.lengths[ids]
    ends = stream.first[start], stream.last[np.minimum(start + lengths - 1, len(form) - 1)]
    readable = unbroken & ~corpus.stop[ends[0]] & ~corpus.stop[ends[1]]
    counts = np.rint(table[:, _RECORDS]).astype(np.int32)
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
        "forms": _pool([lexicon.forms[i] for i in forms.tolist()] + [","]),
        "stems": _pool(
            [lexicon.stems[i] for i in lexicon.form_stem.values[forms].tolist()] + [","]
        ),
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
    """Tell for each term whether only a few stop words part it from the one before.

    first, last, and the result: (n_terms,), as in a `Stream`. gap, stop: (n_words,).
    """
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
    before: Ints,
    through: Ints,
    n: int,
) -> Floats:
    """Count the records of `n` phrases and elect their wordings: (n, 10), by the columns above.

    ids, start, mask, doc_ptr: the `Matches`. order, group, weights: (n_docs,), where `order` keeps
    each group together. usual, before, through: (n_terms,); how common a term's form is, and the
    running key of the text up to its start and its end.

    Each record has one vote. Boyer and Moore's count finds a majority in one pass, keeping only
    the wording that leads.
    """
    table = np.zeros((n, 10), np.float64)  # one row a phrase, so an occurrence costs one cache miss
    for doc in order:
        for i in range(doc_ptr[doc], doc_ptr[doc + 1]):
            prefetch(table, upcoming(ids, i))
            row = table[ids[i]]
            at, bits = int(start[i]), int(mask[i])
            score = 1 + float(usual[at])
            while bits > 1:
                at, bits = at + 1, bits >> 1
                score += float(usual[at]) * (bits & 1)
            wording = float(through[at] - before[start[i]])
            votes = row[_LAST_DOC] != doc + 1 and weights[doc] > 0
            if row[_SCORE] == 0 or (votes and row[_LEAD] == 0 and row[_WORDING] != wording):
                row[_WORDING], row[_SHARERS], row[_LAST_SHARER], row[_SCORE] = wording, 0, 0, 0
            agrees = row[_WORDING] == wording
            if agrees and score > row[_SCORE]:
                row[_SCORE], row[_BEST] = score, i
            if votes:
                row[_LAST_DOC] = doc + 1
                row[_RECORDS] += weights[doc]
                row[_GROUPS] += row[_LAST_GROUP] != group[doc] + 1
                row[_LAST_GROUP] = group[doc] + 1
                row[_LEAD] += 1 if agrees else -1
                if agrees:
                    row[_SHARERS] += row[_LAST_SHARER] != group[doc] + 1
                    row[_LAST_SHARER] = group[doc] + 1
    return table


@kernel
def _spell(
    start: Ints,
    mask: Ints,
    whole: Bools,
    form: Ints,
    linked: Bools,
    first: Ints,
    last: Ints,
    word_form: Ints,
    gap: Ints,
    marks: Ints,
) -> tuple[Ints, Ints, Bools]:
    """Return the spellings' boundaries and entries, and whether each is unbroken.

    start, mask, whole: (n_phrases,), an occurrence of each, and whether any word in its gaps may
    be shown. form, linked, first, last: (n_terms,). word_form, gap, marks: (n_words,).
    """
    ptr, unbroken = np.zeros(len(start) + 1, np.int32), np.ones(len(start), np.bool_)
    entries = np.empty(len(start) * 2 * LONGEST * (1 + _MOST_IN_GAP), np.int32)
    count = 0
    for i in range(len(start)):
        at, bits, previous = int(start[i]), int(mask[i]), -1
        while bits:
            if bits & 1:
                joiner = 0
                if previous >= 0:
                    adjoins = previous == at - 1 and bool(linked[at])
                    unbroken[i] &= adjoins
                    if adjoins or (whole[i] and first[at] - last[previous] <= _MOST_IN_GAP + 1):
                        for word in range(last[previous] + 1, first[at] + 1):
                            joiner = AFTER_HYPHEN if gap[word] == JOINED else 0
                            if marks[word] & AFTER_COMMA:
                                entries[count] = _COMMA << FLAG_BITS
                                count += 1
                            if word < first[at]:
                                entries[count] = word_form[word] << FLAG_BITS | joiner
                                count += 1
                entries[count] = form[at] << FLAG_BITS | joiner | IS_TERM
                count, previous = count + 1, at
            at, bits = at + 1, bits >> 1
        ptr[i + 1] = count
    return ptr, entries[:count].copy(), unbroken

"""Learning a collection's terms from how its records use each phrase, and from their keywords."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...core.json_text import dumps
from ...core.sparse import Bools, Floats, Ints, Sparse, gather, owners, pointers
from ...text.analyzer import Analyzer
from ..boundaries import Boundaries, Words
from ..counts import count_groups, marked, sums
from ..learning import counted_records
from ..model import KeywordModel
from ..ranker import Ranker
from .abbreviations import Definitions
from .drafts import Drafts, Role, shared_phrases
from .finding import Finder
from .glossary import held_entries, pooled
from .ranking import parts_of

_SAME_RECORDS = 0.7  # a term is only a part of a longer one that has this share of its records
_PHRASE_BONUS = 1.7  # times the quality of a term of several words
_DEFINED_BONUS = 2.0  # and of one that records abbreviate
_OF_EACH_CLASS = 40  # records that a sample should have
_FEW_RECORDS = 5  # in a class so small that one record's terms are worth listing


class Collection(NamedTuple):
    """The records to learn from. Each array is (n_docs,)."""

    words: Words
    groups: Ints
    weights: Floats  # how many records each stands for
    labels: Sparse
    n_classes: int
    least: int  # groups that must share a phrase for it to be shown


class Corrections(NamedTuple):
    """What people have said of the terms. `synonyms` maps a text to the one it stands for."""

    blocked: Sequence[str]
    pinned: Sequence[str]
    synonyms: Mapping[str, str]


def learn_terms(
    collection: Collection, keywords: KeywordModel, corrections: Corrections, analyzer: Analyzer
) -> dict[str, Any]:
    """Return the arrays that `Terms` are made of. `keywords` has the default method."""
    assert isinstance(keywords.ranker, Ranker)
    words, groups, weights = collection.words, collection.groups, collection.weights
    plain = Boundaries(keywords.boundaries.stops, keywords.boundaries.links)
    blocked, pinned, sources, targets = (
        Drafts.typed(texts, analyzer, plain)
        for texts in (*corrections[:2], corrections.synonyms, corrections.synonyms.values())
    )
    docs = _sample(collection)
    shared = shared_phrases(words.take(docs), groups[docs], collection.least, keywords.ranker)
    definitions = Definitions(words)
    meanings = Drafts.at(words, *definitions.meanings())

    drafts = _joined([targets, pinned, shared.drafts, meanings])
    finder, size = _finder(drafts, sources, targets), len(drafts.key)
    is_pinned, is_blocked, is_meaning = (
        marked(finder.entries_of(it.key), size) for it in (pinned, blocked, meanings)
    )
    is_phrase = np.array([" " in stems for stems in drafts.stems], np.bool_)
    role = np.concatenate(
        [
            np.full(len(targets.key) + len(pinned.key), Role.TERM),
            shared.role,
            np.where(definitions.are_long(), Role.TERM, Role.KEYWORD),
        ]
    )
    role[is_pinned | (is_meaning & is_phrase & (role == Role.WHOLE))] = Role.TERM

    ptr, held = held_entries(finder.find(words), words.corpus.doc_ptr, size)
    doc = owners(ptr)
    records = np.rint(sums(held, weights[doc], size)).astype(np.int32)
    rare = count_groups(held, groups[doc], size) < collection.least
    stock = _in_boilerplate(finder, words, plain, size) > np.bincount(held, minlength=size)
    stock &= ~is_pinned
    stemless = np.array([not stems for stems in drafts.stems], np.bool_)
    role[(rare & ~is_pinned) | is_blocked | stock | stemless] = Role.UNSHOWN
    role[_only_parts(drafts.stems, records, role == Role.TERM) & ~is_pinned] = Role.WHOLE

    entry = finder.entries_of(shared.drafts.key)
    merit, seen = (sums(entry, it, size) for it in (shared.merit, shared.records))
    quality = np.where(seen > 0, merit / (seen + 1), 1.0)
    quality *= np.where(is_phrase, _PHRASE_BONUS * np.where(is_meaning, _DEFINED_BONUS, 1), 1)
    quality = np.maximum(quality, np.where(is_pinned, 1, 1e-3))
    scores = quality * np.maximum(records, 1)
    order = np.lexsort((-scores, role))[: np.count_nonzero(role < Role.UNSHOWN)]
    terms, whole = order[role[order] == Role.TERM], order[role[order] <= Role.WHOLE]
    number = np.full(size + 1, -1, np.int32)  # the last answers for -1
    number[order] = np.arange(len(order))

    shown = finder.entries_of(meanings.key).tolist()
    texts = [drafts.texts[it] if number[it] >= 0 else None for it in shown]
    is_term = role[held] == Role.TERM
    by_record = Sparse(pointers(is_term)[ptr], number[held[is_term]], weights[doc[is_term]])
    return {
        "sizes": np.array([len(terms), len(whole), round(float(weights.sum()))], np.int32),
        "keys": finder.table.keys,
        "entries": number[finder.entries],
        "texts": pooled([drafts.texts[i] for i in order.tolist()]),
        "stems": pooled([drafts.stems[i] for i in whole.tolist()]),
        "records": records[whole],
        "scores": scores[terms].astype(np.float32),
        "quality": np.sqrt(quality[terms]).astype(np.float32),
        "stops": plain.stops,
        "links": plain.links,
        "blocked": np.union1d(blocked.key, drafts.key[stock]),
        "abbreviations": np.frombuffer(
            dumps(definitions.rows(texts, groups, collection.least)), np.uint8
        ),
        **_by_class(by_record, collection),
    }


def _sample(collection: Collection) -> Ints:
    """Return the records that the keyword model counted, and more of each class that has few."""
    corpus, labels = collection.words.corpus, collection.labels
    docs = counted_records(corpus)
    if len(docs) == len(corpus) or not collection.n_classes:
        return docs
    wanted = min(_OF_EACH_CLASS, len(docs) // (2 * collection.n_classes))
    missing = wanted - np.bincount(labels.take(docs).ids, minlength=collection.n_classes)
    rest = np.flatnonzero(~marked(docs, len(corpus)))
    members = labels.take(rest).transposed(collection.n_classes)
    classes = owners(members.ptr)
    place = np.arange(len(classes)) - members.ptr[classes]
    return np.union1d(docs, rest[members.ids[place < missing[classes]]])


def _joined(parts: list[Drafts]) -> Drafts:
    return Drafts(
        np.concatenate([part.key for part in parts]),
        np.concatenate([part.beginnings for part in parts]),
        [text for part in parts for text in part.texts],
        [stems for part in parts for stems in part.stems],
    )


def _finder(drafts: Drafts, sources: Drafts, targets: Drafts) -> Finder:
    """Lead each key to the first draft that has it, and each synonym to that of its meaning."""
    entries = np.arange(len(drafts.key))
    meant = Finder.of(drafts.key, entries, entries[:0]).entries_of(targets.key)
    both = _joined([sources, drafts])
    return Finder.of(both.key, np.append(meant, entries), both.beginnings)


def _in_boilerplate(finder: Finder, words: Words, plain: Boundaries, size: int) -> Ints:
    """Count the records whose boilerplate holds each entry."""
    if not words.masked.any():
        return np.zeros(size, np.int64)
    found = finder.find(plain.words(words.corpus), np.flatnonzero(words.masked))
    return np.bincount(held_entries(found, words.corpus.doc_ptr, size)[1], minlength=size)


def _only_parts(stems: list[str], records: Ints, is_term: Bools) -> Bools:
    """Tell which terms mostly stand where one longer term does, as `Blair` may in `Tony Blair`."""
    longer: dict[str, int] = {}
    for term, count in zip(
        np.flatnonzero(is_term).tolist(), records[is_term].tolist(), strict=True
    ):
        for part in parts_of(stems[term]) if " " in stems[term] else ():
            longer[part] = max(longer.get(part, 0), count)
    most = np.array([longer.get(it, 0) for it in stems])
    return is_term & (most > 0) & (most >= _SAME_RECORDS * records)


def _by_class(by_record: Sparse, collection: Collection) -> dict[str, Any]:
    """Count each class's records that hold each term, where more than one does."""
    labels = collection.labels
    doc = owners(labels.ptr)
    ptr, at = gather(by_record.ptr, doc)
    pairs = np.repeat(labels.ids.astype(np.int64), np.diff(ptr)) << 32 | by_record.ids[at]
    pairs, which, seen = np.unique(pairs, return_inverse=True, return_counts=True)
    counts = sums(which, by_record.values[at], len(pairs))
    sizes = sums(labels.ids, collection.weights[doc], collection.n_classes)
    kept = (seen > 1) | (sizes[pairs >> 32] < _FEW_RECORDS)
    per_class = np.bincount(pairs[kept] >> 32, minlength=collection.n_classes)
    return {
        "class_ptr": pointers(per_class).astype(np.int32),
        "class_terms": (pairs[kept] & 0xFFFFFFFF).astype(np.int32),
        "class_records": np.rint(counts[kept]).astype(np.int32),
        "class_sizes": np.rint(sizes).astype(np.int32),
    }

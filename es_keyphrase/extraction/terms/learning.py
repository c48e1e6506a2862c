"""Learning a collection's terms from how its records use each phrase, and from their keywords."""

from collections.abc import Mapping, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from ...core.hashing import SortedKeys
from ...core.json_text import dumps
from ...core.sparse import Bools, Floats, Ints, Sparse, best_places, gather, owners, pointers
from ...text.analyzer import Analyzer
from ..boundaries import LINK, Boundaries, Words
from ..candidates import stretches
from ..counts import Counts, count_groups, sums
from ..learning import counted_records
from ..model import KeywordModel
from ..ranker import Ranker
from . import grammar
from .abbreviations import Abbreviation, Definition, definitions, is_ordinary_word
from .citing import best_occurrences, spellings
from .finding import Finder, keys_of
from .glossary import held_entries, pooled
from .ranking import parts_of

TERM, WHOLE, KEYWORD, UNSHOWN = range(4)  # what an entry serves as; see `Terms`

_KEYWORDS = 15  # of a record, whose spelling is worth keeping
_LEAST_QUALITY = 0.25  # of a term of one word, where a record's typical keyword has 1
_LEAST_PHRASE_QUALITY = 0.15
_LOOSE_COHESION = 0.5
_BOUND_COHESION = 0.03
_SAME_RECORDS = 0.75  # a term is only a part of a longer one that has this share of its records
_PHRASE_BONUS = 1.5
_DEFINED_BONUS = 1.5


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

    blocked: Sequence[str] = ()
    pinned: Sequence[str] = ()
    synonyms: Mapping[str, str] = {}


class Drafts(NamedTuple):
    """Phrases that may become entries."""

    key: Ints  # (n,)
    beginnings: Ints  # the keys of all their beginnings
    texts: list[str]
    stems: list[str]

    @classmethod
    def at(cls, words: Words, start: Ints, end: Ints, texts: list[str] | None = None) -> "Drafts":
        """Take them from some stretches, by default in the spelling that those have."""
        corpus = words.corpus
        bounds = np.column_stack([start, end]).ravel()
        ptr, at = gather(bounds, np.arange(0, len(bounds), 2))
        kept = ~corpus.stop[at]
        stems = list(map(corpus.lexicon.stems.__getitem__, corpus.stem[at[kept]].tolist()))
        edges = pointers(kept)[ptr].tolist()
        joined = [" ".join(stems[a:b]) for a, b in pairwise(edges)]
        texts = spellings(words, start, end) if texts is None else texts
        return cls(*keys_of(words, start, end), texts, joined)

    @classmethod
    def typed(cls, texts: Sequence[str], analyzer: Analyzer, boundaries: Boundaries) -> "Drafts":
        corpus = analyzer.analyze_texts(texts)
        tidy = [" ".join(text.split()) for text in texts]
        return cls.at(boundaries.words(corpus), corpus.doc_ptr[:-1], corpus.doc_ptr[1:], tidy)


class Shared(NamedTuple):
    """The phrases that the sample's records share. Each array is (n_phrases,)."""

    drafts: Drafts
    role: Ints
    records: Floats  # of the sample
    merit: Floats  # the sum of its scores as their keyword


def learn_terms(
    collection: Collection, keywords: KeywordModel, corrections: Corrections, analyzer: Analyzer
) -> dict[str, Any]:
    """Return the arrays that `Terms` are made of."""
    boundaries = keywords.boundaries
    assert isinstance(keywords.ranker, Ranker)
    plain = Boundaries(boundaries.stops, boundaries.links)
    blocked, pinned, sources, targets = (
        Drafts.typed(list(texts), analyzer, plain)
        for texts in (*corrections[:2], corrections.synonyms, corrections.synonyms.values())
    )
    defined = definitions(collection.words)
    meanings = _meanings(collection.words, defined)
    shared = _shared(collection, keywords.ranker)

    # Where several drafts have one key, the first takes all its mentions.
    parts = targets, pinned, shared.drafts, meanings
    first = pointers([len(part.texts) for part in parts]).tolist()
    texts = [text for part in parts for text in part.texts]
    stems = [key for part in parts for key in part.stems]
    finder = Finder.of(
        np.concatenate([part.key for part in (sources, *parts)]),
        np.append(np.arange(len(sources.key)), np.arange(len(texts))),
        np.concatenate([part.beginnings for part in (sources, *parts)]),
    )
    finder = _with_synonyms_resolved(finder, targets.key)
    is_pinned, is_blocked, is_meaning = (
        _marked(finder.entries_of(it.key), len(texts)) for it in (pinned, blocked, meanings)
    )
    role = np.full(len(texts), TERM)
    role[first[2] : first[3]] = shared.role
    role[is_pinned | is_meaning] = TERM

    corpus = collection.words.corpus
    ptr, held = held_entries(finder.find(collection.words), corpus.doc_ptr, len(texts))
    doc = owners(ptr)
    records = np.rint(np.bincount(held, collection.weights[doc], len(texts))).astype(np.int32)
    rare = count_groups(held, collection.groups[doc], len(texts)) < collection.least
    role[(rare & ~is_pinned) | is_blocked | np.array([not it for it in stems], np.bool_)] = UNSHOWN
    role[_only_parts(stems, records, role == TERM) & ~is_pinned] = WHOLE

    entry = finder.entries_of(shared.drafts.key)
    merit, seen = (np.bincount(entry, it, len(texts)) for it in (shared.merit, shared.records))
    quality = np.where(seen > 0, merit / (seen + 1), 1.0)
    quality *= np.where([" " in it for it in stems], _PHRASE_BONUS, 1) * np.where(
        is_meaning, _DEFINED_BONUS, 1
    )
    quality[is_pinned] = np.maximum(quality[is_pinned], 1)
    scores = quality * np.maximum(records, 1)
    order = np.lexsort((-scores, role))[: np.count_nonzero(role < UNSHOWN)]
    n_terms, n_whole = np.count_nonzero(role == TERM), np.count_nonzero(role <= WHOLE)
    number = np.full(len(texts) + 1, -1, np.int32)  # the last answers for -1
    number[order] = np.arange(len(order))

    meaning_texts = [
        texts[it] if role[it] < UNSHOWN else None for it in finder.entries_of(meanings.key).tolist()
    ]
    held = number[held]
    is_term = (held >= 0) & (held < n_terms)
    by_record = Sparse(pointers(is_term)[ptr], held[is_term], collection.weights[doc[is_term]])
    return {
        "sizes": np.array([n_terms, n_whole, round(float(collection.weights.sum()))], np.int32),
        "keys": finder.table.keys,
        "entries": number[finder.entries],
        "texts": pooled([texts[i] for i in order.tolist()]),
        "stems": pooled([stems[i] for i in order[:n_whole].tolist()]),
        "records": records[order[:n_whole]],
        "scores": scores[order[:n_terms]].astype(np.float32),
        "quality": np.sqrt(quality[order[:n_terms]]).astype(np.float32),
        "stops": boundaries.stops,
        "links": boundaries.links,
        "blocked": np.unique(blocked.key),
        "abbreviations": np.frombuffer(
            dumps(_abbreviations(collection, defined, meaning_texts)), np.uint8
        ),
        **_by_class(by_record, collection, int(n_terms)),
    }


def _shared(collection: Collection, ranker: Ranker) -> Shared:
    """Judge and spell the phrases that enough groups share, in the sample that `ranker` counted."""
    docs = counted_records(collection.words.corpus)
    words, groups, least = collection.words.take(docs), collection.groups[docs], collection.least
    found = stretches(words)
    table = ranker.statistics.phrases
    size = len(table.keys)
    row = table.rows(found.key)
    odds = ranker.log_odds(words, found)
    _, best = best_places(odds, found.ptr, _KEYWORDS)
    is_keyword = _marked(row[best], size)
    # Scores depend on how records are tagged and how long they are, so only ratios count.
    typical = ranker.bayes.probability(odds[best]).mean() if len(best) else 1.0
    known = np.flatnonzero(row >= 0)
    score = ranker.bayes.probability(odds[known]) / typical
    merit, mean = (sums(row[known], it, size) for it in (score**2, score))
    enough = count_groups(row[known], groups[found.doc[known]], size) >= least

    at = np.flatnonzero(np.append(enough, False)[row[found.owner]])
    start, end, phrase = found.start[at], found.end[at], row[found.owner[at]]
    votes = 1 / found.count[found.owner[at]]
    used = grammar.usage(words, start, end, phrase, votes, size)
    kept = is_keyword & enough | (used.whole > 0)
    at = np.flatnonzero(kept[phrase])
    used = grammar.Usage(*(column[kept] for column in used))
    number = pointers(kept)[phrase[at]]
    shown = at[best_occurrences(words, start[at], end[at], number, votes[at], int(kept.sum()))]
    start, end = start[shown], end[shown]

    made = grammar.makeup(words, start, end, 2 * used.named > used.records)
    cohesion = _cohesion(words, start, end, used.records, table)
    bound = cohesion >= np.where(made.loose_links > 0, _LOOSE_COHESION, _BOUND_COHESION)
    bound &= (made.loose_links == 0) | (used.records >= 5)
    whole = grammar.is_whole(used, made) & ((made.links == 0) | bound)
    least_quality = np.where(made.words > 1, _LEAST_PHRASE_QUALITY, _LEAST_QUALITY)
    telling = ~made.vague & (mean[kept] >= least_quality * used.records)
    role = np.select([whole & telling, whole, is_keyword[kept]], [TERM, WHOLE, KEYWORD], UNSHOWN)
    useful = role < UNSHOWN
    drafts = Drafts.at(words, start[useful], end[useful])
    return Shared(drafts, role[useful], used.records[useful], merit[kept][useful])


def _cohesion(words: Words, start: Ints, end: Ints, records: Floats, table: Counts) -> Floats:
    """Return each phrase's records over the geometric mean of those of its two sides of a link."""
    links = np.append(np.flatnonzero(words.kind == LINK), len(words.kind))
    first_link = np.minimum(links[links.searchsorted(start)], end)
    last_link = np.maximum(links[links.searchsorted(end) - 1] + 1, start)
    last_link = np.where(first_link < end, last_link, start)
    left, right = (
        table.get(keys_of(words, a, b)[0])[:, 0] for a, b in ((start, first_link), (last_link, end))
    )
    cohesion: Floats = records / np.sqrt(np.maximum(left, records) * np.maximum(right, records))
    return cohesion


def _marked(numbers: Ints, size: int) -> Bools:
    """Mark some of `size` places. A number of -1 marks none."""
    return np.bincount(numbers[numbers >= 0], minlength=size) > 0


def _with_synonyms_resolved(finder: Finder, targets: Ints) -> Finder:
    """Lead all that share a meaning to one entry: that which the meaning's own key has."""
    entries = finder.entries.copy()
    of_synonym = (entries >= 0) & (entries < len(targets))
    entries[of_synonym] = finder.entries_of(targets)[entries[of_synonym]]
    return Finder(finder.table.keys, entries)


def _only_parts(stems: list[str], records: Ints, is_term: Bools) -> Bools:
    """Tell which terms mostly stand where one longer term does, as `Blair` may in `Tony Blair`."""
    longer: dict[str, int] = {}
    for term in np.flatnonzero(is_term).tolist():
        if " " in stems[term]:
            for part in parts_of(stems[term]):
                longer[part] = max(longer.get(part, 0), records[term])
    most = np.array([longer.get(it, 0) for it in stems])
    return is_term & (most > 0) & (most >= _SAME_RECORDS * records)


def _meanings(words: Words, defined: list[list[list[Definition]]]) -> Drafts:
    """Draft each meaning of each abbreviation, in turn."""
    groups = list(chain(*defined))
    _, start, end = np.array(list(chain(*groups)), np.int32).reshape(-1, 3).T.copy()
    entry = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    shown = best_occurrences(words, start, end, entry, np.ones(len(start)), len(groups))
    return Drafts.at(words, start[shown], end[shown])


def _abbreviations(
    collection: Collection, defined: list[list[list[Definition]]], texts: list[str | None]
) -> list[Abbreviation]:
    """List the abbreviations that enough groups use. `texts` has None for a meaning too rare."""
    corpus = collection.words.corpus
    shorts = np.array([meanings[0][0].short for meanings in defined], np.int64)
    stems = np.sort(corpus.hash[shorts])
    number = SortedKeys(stems).find(corpus.hash)
    uses = np.flatnonzero(number >= 0)
    groups = collection.groups[corpus.doc_ptr.searchsorted(uses, "right") - 1]
    held = count_groups(number[uses], groups, len(stems))[number[shorts]].tolist()
    ordinary, text_of = is_ordinary_word(collection.words, shorts), iter(texts)
    rows: list[tuple[int, Abbreviation]] = []
    for meanings, short, users, is_word in zip(defined, shorts, held, ordinary, strict=True):
        shown = [(text, len(it)) for it in meanings if (text := next(text_of))]
        if shown and users >= collection.least:
            form = corpus.lexicon.forms[corpus.form[short]]
            row: Abbreviation = {
                "abbreviation": form.removesuffix("s") if form[-2].isupper() else form,
                "meanings": [{"text": text, "records": count} for text, count in shown],
                "ambiguous": is_word or len(meanings) > 1,
            }
            rows.append((users, row))
    return [row for _, row in sorted(rows, key=lambda it: -it[0])]


def _by_class(by_record: Sparse, collection: Collection, n_terms: int) -> dict[str, Any]:
    """Count each class's records that hold each term, where more than one does or could."""
    labels = collection.labels
    doc = owners(labels.ptr)
    ptr, at = gather(by_record.ptr, doc)
    pairs = np.repeat(labels.ids.astype(np.int64), np.diff(ptr)) << 32 | by_record.ids[at]
    pairs, which, seen = np.unique(pairs, return_inverse=True, return_counts=True)
    counts = np.bincount(which, by_record.values[at], len(pairs))
    sizes = np.bincount(labels.ids, collection.weights[doc], collection.n_classes)
    kept = (seen > 1) | (sizes[pairs >> 32] < 5)
    per_class = np.bincount(pairs[kept] >> 32, minlength=collection.n_classes)
    return {
        "class_ptr": pointers(per_class).astype(np.int32),
        "class_terms": (pairs[kept] & 0xFFFFFFFF).astype(np.int32),
        "class_records": np.rint(counts[kept]).astype(np.int32),
        "class_sizes": np.rint(sizes).astype(np.int32),
    }

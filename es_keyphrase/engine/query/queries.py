"""Queries as plain dicts. Users' words reach them only as stems or as values of `terms`."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ...core import limits
from ...core.errors import LimitError
from ...core.options import as_query
from ...core.sparse import Floats, Ints
from ..store import first_format, vectors
from ..store.layout import STEM_MARKER, Layout, stored_id, stored_label
from ..store.models import Live

Query = dict[str, Any]

_GAP_STEPS = (0, 1, 2, 3, 4, 5, 6, 7, 8, 16, 32, 64, 128, 256, 512)


class Wording(NamedTuple):
    """Stems in order, with at most `gaps` other stems among them in all."""

    stems: tuple[str, ...]
    gaps: int


def _boolean(**clauses: Any) -> Query:
    return {"bool": {name: value for name, value in clauses.items() if value}}


def any_of(queries: Sequence[Query]) -> Query:
    """Match what one of the queries matches, adding their scores; with none, match nothing."""
    if not queries:
        return {"match_none": {}}
    return {"bool": {"should": queries, "minimum_should_match": 1}}


def narrowed(query: Query, filters: Sequence[Query]) -> Query:
    return _boolean(must=[query], filter=list(filters)) if filters else query


def user_filter(query: Any) -> list[Query]:
    """Return the user's filter, if there is one, as a list to add ours to."""
    return [checked] if (checked := as_query(query)) else []


def has_value(field: str, values: Iterable[str]) -> Query:
    return {"terms": {field: list(values)}}


def has_id(layout: Layout, ids: Iterable[str]) -> Query:
    return has_value(layout.id, map(stored_id, ids))


def negated(query: Query) -> Query:
    return _boolean(must_not=[query])


def occurs(layout: Layout, wording: Wording) -> Query:
    """Match one sentence. The score, below 1, grows with the number of occurrences."""
    words = " ".join([STEM_MARKER + stem for stem in wording.stems])
    rule = {"query": words, "ordered": True, "max_gaps": wording.gaps}
    return {"intervals": {layout.stems: {"match": rule}}}


def _steps(wording: Wording) -> list[int]:
    return [gaps for gaps in _GAP_STEPS if gaps < wording.gaps]


def _ranked(layout: Layout, wording: Wording) -> Query:
    """Add a whole point for each narrower window that also fits, so that tighter always wins."""
    steps = _steps(wording)
    if len(wording.stems) > 1:
        bonuses = [(occurs(layout, wording._replace(gaps=gaps)), 1) for gaps in steps]
    else:
        bonuses = [({"match_all": {}}, len(steps))]
    should = [{"constant_score": {"filter": test, "boost": boost}} for test, boost in bonuses]
    return _boolean(must=[occurs(layout, wording)], should=should)


def phrase_match(
    layout: Layout,
    every: Sequence[Sequence[Wording]],
    some: Sequence[Sequence[Wording]] = (),
    none: Sequence[Sequence[Wording]] = (),
    filters: Sequence[Query] = (),
) -> Query:
    """Combine phrases, each given as its wordings: itself and what its synonyms make of it."""
    wanted = [wording for phrase in (*every, *some) for wording in phrase]
    unwanted = [wording for phrase in none for wording in phrase]
    clauses = sum(len(wording.stems) * (len(_steps(wording)) + 1) for wording in wanted)
    if clauses + sum(len(wording.stems) for wording in unwanted) > limits.QUERY_CLAUSES:
        raise LimitError(
            f"The search needs more than {limits.QUERY_CLAUSES:,} clauses, the most that every "
            "cluster accepts. Give fewer or shorter phrases, or a smaller window."
        )

    def best(phrase: Sequence[Wording]) -> Query:
        ways = [_ranked(layout, wording) for wording in phrase]
        if len(ways) > 1:
            return {"dis_max": {"queries": ways}}
        return ways[0] if ways else any_of([])

    must = [best(phrase) for phrase in every]
    if some:
        must.append(any_of([best(phrase) for phrase in some]))
    if len(must) == 1 and not unwanted and not filters:
        return must[0]
    # A record that is not enriched yet has no stems, which does not show that it lacks a phrase.
    enriched = [] if must else [{"exists": {"field": layout.id}}]
    must_not = [occurs(layout, wording) for wording in unwanted]
    return _boolean(must=must, must_not=must_not, filter=[*filters, *enriched])


def feature_clauses(live: Live, ids: Ints, weights: Floats) -> list[Query]:
    """The same number of clauses for each phrase, whose scores add up to the dot product."""
    field = live.layout.vector(live.slot)
    if live.layout.format == 1:
        return first_format.feature_clauses(field, live.model.version, ids, weights)
    return vectors.term_clauses(field, ids, weights, vectors.tiers_of(live.model))


def cosine(live: Live, clauses: Sequence[Query], filters: Sequence[Query], script: bool) -> Query:
    """Score the records that pass the filters by `feature_clauses`, over their stored norm."""
    shared = narrowed(any_of(clauses), [live.has_vector, *filters])
    return vectors.over_norm(shared, live.layout.norm(live.slot), script)


def has_label(layout: Layout, labels: Iterable[str]) -> Query:
    """Earlier releases marked no label, so both spellings are sought."""
    spellings = {spelling for label in labels for spelling in (label, stored_label(label))}
    return has_value(layout.labels, sorted(spellings))


def label_filters(
    layout: Layout, classes: Sequence[str], only: Sequence[str], exclude: Sequence[str]
) -> list[Query]:
    """Match the records that carry a label which is not ruled out."""
    if only:
        return [has_label(layout, set(only) - set(exclude))]
    filters: list[Query] = [{"exists": {"field": layout.labels}}]
    if exclude:
        allowed = has_label(layout, set(classes) - set(exclude))
        filters.append(any_of([allowed, negated(has_label(layout, exclude))]))
    return filters


def more_like_this(fields: Sequence[str], text: str, *, tuned: bool = True) -> Query:
    """The cluster's own similarity query, to compare ours with; its defaults miss short texts."""
    options = {"fields": list(fields), "like": text}
    tuning = {
        "min_term_freq": 1,
        "min_doc_freq": 2,
        "max_query_terms": 50,
        "minimum_should_match": 1,
    }
    return {"more_like_this": {**options, **tuning} if tuned else options}

"""Queries as plain dicts. Users' words reach them only as values of `terms`."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

from ...core.options import as_query
from ...core.sparse import Floats, Ints
from ..store import first_format, vectors
from ..store.layout import Layout, stored_id, stored_label
from ..store.models import Live

Query = dict[str, Any]


def boolean(**clauses: Any) -> Query:
    return {"bool": {name: value for name, value in clauses.items() if value}}


def any_of(queries: Sequence[Query]) -> Query:
    """Match what one of the queries matches, adding their scores; with none, match nothing."""
    if not queries:
        return {"match_none": {}}
    return {"bool": {"should": queries, "minimum_should_match": 1}}


def narrowed(query: Query, filters: Sequence[Query]) -> Query:
    return boolean(must=[query], filter=list(filters)) if filters else query


def user_filter(query: Any) -> list[Query]:
    """Return the user's filter, if there is one, as a list to add ours to."""
    return [checked] if (checked := as_query(query)) else []


def has_value(field: str, values: Iterable[str]) -> Query:
    return {"terms": {field: list(values)}}


def has_id(layout: Layout, ids: Iterable[str]) -> Query:
    return has_value(layout.id, map(stored_id, ids))


def unless(query: Query) -> Query:
    return boolean(must_not=[query])


class Space(NamedTuple):
    """One of the two vectors that a record stores for the live model."""

    clauses: Callable[[Ints, Floats], list[Query]]  # as many for each id; they sum to a dot product
    norm: str
    filled: Query
    even_norms: bool  # so that the best cosines are among the best dot products

    def cosine(self, clauses: Sequence[Query], filters: Sequence[Query], script: bool) -> Query:
        """Score the records that pass the filters by `clauses`, over their stored norm."""
        dot_product = narrowed(any_of(clauses), [self.filled, *filters])
        return vectors.over_norm(dot_product, self.norm, script)

    def rescorer(self, window: int, script: bool) -> dict[str, Any]:
        """Turn the best `window` dot products into cosines."""
        divided = vectors.over_norm({"match_all": {}}, self.norm, script)
        return {
            "window_size": window,
            "query": {"rescore_query": divided, "score_mode": "multiply"},
        }


def phrase_space(live: Live) -> Space:
    """The vectors of the phrases that tell a record's class."""
    field = live.layout.vector(live.slot)
    if live.layout.format == 1:
        clauses = partial(first_format.feature_clauses, field, live.model.version)
    else:
        clauses = partial(vectors.term_clauses, field, tiers=vectors.tiers_of(live.model))
    # A binary vector's norm grows with its record's length.
    even_norms = live.layout.format > 1 and not live.model.settings.mining.binary
    return Space(clauses, live.layout.norm(live.slot), live.has_vector, even_norms)


def related_space(live: Live) -> Space:
    """The vectors of the stems that tell one record from the others."""
    clauses = partial(vectors.term_clauses, live.layout.related(live.slot), tiers=vectors.ONE_TIER)
    return Space(clauses, live.layout.related_norm(live.slot), live.has_vector, True)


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
        filters.append(any_of([allowed, unless(has_label(layout, exclude))]))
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

"""Finding the records that hold a phrase."""

import logging
from collections.abc import Sequence
from typing import Any, NamedTuple, Unpack

from typing_extensions import TypedDict

from ..core import limits
from ..core.errors import InputError, LimitError
from ..core.rows import PhraseRow
from ..engine.client.connection import Cluster, Connection, as_cluster
from ..engine.query import hits, queries
from ..engine.query.queries import Query, Wording
from ..engine.store.models import Live, open_index
from .common.asking import Texts, check_range, listed
from .common.results import FacetValue, Hit, SearchResult
from .common.snippets import Locator, hit_row
from .common.wordings import check_lengths, curated, stems_of

_SPARE_VALUES = 100  # asked for beyond a facet's size, since one large group may fill its top
_EXACT_GROUPS = 100


class Criteria(TypedDict, total=False):
    """What a record must meet, beside holding every phrase of the search."""

    any_of: Texts  # it holds one of these phrases
    none_of: Texts  # and none of these
    window: int | None  # words that a phrase may stretch over, stop words not counted
    labels: Texts  # it has one of these labels
    phrases: Texts  # it has all these values of the phrases facet
    keywords: Texts  # and of the keywords facet
    filter: Any  # it matches this query


class _Plan(NamedTuple):
    query: Query
    wanted: dict[str, list[Wording]]
    unsearchable: list[str]


def search(
    cluster: Connection,
    index: str,
    phrase: Texts = (),
    *,
    size: int = 10,
    offset: int = 0,
    facets: bool = False,
    facet_size: int = 10,
    **criteria: Unpack[Criteria],
) -> SearchResult:
    """Find the records that hold a phrase, or all of several, tightest match first.

    A phrase matches in any inflection, in order, inside one sentence and inside `window` words,
    by default two more than its length.
    """
    check_range("The size", size, 0)
    check_range("The offset", offset, 0)
    check_range("The size of a facet", facet_size, 1, 1_000)
    cluster = as_cluster(cluster)
    live = open_index(cluster, index)
    plan = _plan(cluster, live, phrase, criteria)
    body = hits.request(live, plan.query, size, texts=True) | {"track_total_hits": True}
    if facets:
        body["aggs"] = _aggregations(live, facet_size)
    first, found = hits.ranked(cluster, live, body, offset)
    return {
        "total": first["hits"]["total"]["value"],
        "hits": [
            row
            for start in range(0, len(found), hits.PAGE)
            for row in _rows(live, plan, found[start : start + hits.PAGE])
        ],
        "facets": _facets(cluster, live, first, facet_size) if facets else {},
        "unsearchable": plan.unsearchable,
    }


def phrase_query(
    cluster: Connection, index: str, phrase: Texts = (), **criteria: Unpack[Criteria]
) -> Query:
    """Return the query that `search` sends, to nest in your own. It stays valid after a re-mine."""
    cluster = as_cluster(cluster)
    return _plan(cluster, open_index(cluster, index), phrase, criteria).query


def _plan(cluster: Cluster, live: Live, phrase: Texts, criteria: Criteria) -> _Plan:
    if unknown := criteria.keys() - Criteria.__optional_keys__:
        raise TypeError(f"search() got an unexpected keyword argument {min(unknown)!r}")
    live.require_vectors()
    groups = [listed(phrase), listed(criteria.get("any_of")), listed(criteria.get("none_of"))]
    texts = [text for group in groups for text in group]
    filters = _filters(live, criteria)
    if not texts and not filters:
        raise InputError("There is nothing to search for. Give a phrase, a label or a filter.")
    if len(texts) > limits.SEARCH_PHRASES:
        raise LimitError(
            f"The search has more than {limits.SEARCH_PHRASES} phrases. Split it into several."
        )
    check_lengths(texts)
    window = criteria.get("window")
    if window is not None:
        check_range("The window", window, 1, limits.SEARCH_WINDOW)
    rules = curated(cluster, live)
    stems = stems_of(live.model.analyzer, texts)
    ways = {text: rules.wordings(found, window) for text, found in zip(texts, stems, strict=True)}
    unsearchable = [text for text, wordings in ways.items() if not wordings]
    if unsearchable:
        logging.getLogger("es_keyphrase").warning(
            "A phrase has only stop words or signs, which are not indexed, so no record holds it."
        )
    every, some, none = ([ways[text] for text in group] for group in groups)
    query = queries.phrase_match(live.layout, every, some, none, filters)
    return _Plan(query, {text: ways[text] for text in groups[0] + groups[1]}, unsearchable)


def _filters(live: Live, criteria: Criteria) -> list[Query]:
    layout = live.layout
    filters = queries.user_filter(criteria.get("filter"))
    if labels := listed(criteria.get("labels")):
        filters.append(queries.has_value(layout.labels, labels))
    chosen = {layout.phrases: criteria.get("phrases"), layout.keywords: criteria.get("keywords")}
    return filters + [
        queries.has_value(field, [value]) for field in chosen for value in listed(chosen[field])
    ]


def _rows(live: Live, plan: _Plan, found: Sequence[hits.Found]) -> list[Hit]:
    records = [hit.record(live.model.settings.fields) for hit in found]
    locator = Locator(live.model.analyzer.analyze(records))
    phrases: list[list[PhraseRow]] = [[] for _ in records]
    for text, wordings in plan.wanted.items():
        for doc, row in locator.rows(text, wordings):
            phrases[doc].append(row)
    return list(map(hit_row, found, records, phrases))


def _aggregations(live: Live, size: int) -> dict[str, Any]:
    # Like every list, a facet leaves out the wording of only a few records: it may be a name.
    shared = {"size": 2 * size, "min_doc_count": live.model.min_records}
    groups = {}
    if live.model.settings.fields.group:  # the records of one group count as one
        shared["size"] += _SPARE_VALUES
        distinct = {"field": live.layout.group, "precision_threshold": _EXACT_GROUPS}
        groups = {"aggs": {"groups": {"cardinality": distinct}}}
    return {
        "labels": {"terms": {"field": live.layout.labels, "size": size}},
        "phrases": {"terms": {"field": live.layout.phrases, **shared}, **groups},
        "keywords": {"terms": {"field": live.layout.keywords, **shared}, **groups},
    }


def _facets(
    cluster: Cluster, live: Live, reply: dict[str, Any], size: int
) -> dict[str, list[FacetValue]]:
    facets: dict[str, list[FacetValue]] = {}
    for name in ("labels", "phrases", "keywords"):
        buckets = reply.get("aggregations", {}).get(name, {}).get("buckets", [])
        if name != "labels":
            least = live.model.min_records
            buckets = [b for b in buckets if "groups" not in b or b["groups"]["value"] >= least]
            allowed = curated(cluster, live).allowed([bucket["key"] for bucket in buckets])
            buckets = [bucket for bucket, shown in zip(buckets, allowed, strict=True) if shown]
        facets[name] = [
            {"value": bucket["key"], "count": bucket["doc_count"]} for bucket in buckets[:size]
        ]
    return facets

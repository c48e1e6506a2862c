"""Finding the records that hold a phrase."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..core import limits
from ..core.errors import InputError, LimitError
from ..core.options import Options, Texts, as_query, as_texts, option, takes
from ..core.rows import PhraseRow
from ..engine.client.connection import Cluster, Connection, as_cluster
from ..engine.query import hits, queries
from ..engine.query.queries import Query, Wording
from ..engine.store.layout import record_label
from ..engine.store.models import Live, open_index, require_enriched
from .common.results import FacetValue, Hit, SearchResult
from .common.snippets import Locator, hit_row
from .common.wordings import check_lengths, curated, stems_of

_SPARE_VALUES = 100  # asked for beyond a facet's size, since one large group may fill its top
_EXACT_GROUPS = 100


@dataclass(frozen=True, kw_only=True)
class PhraseQueryOptions(Options):
    """What a record must meet, beside holding every phrase of the search."""

    any_of: tuple[str, ...] = option(
        (), "The record holds one of these.", flag="--any", metavar="PHRASE", convert=as_texts
    )
    none_of: tuple[str, ...] = option(
        (), "The record holds none of these.", flag="--not", metavar="PHRASE", convert=as_texts
    )
    window: int | None = option(
        None,
        "How many words a phrase may span.",
        otherwise="its length + 2",
        least=1,
        most=limits.SEARCH_WINDOW,
    )
    labels: tuple[str, ...] = option(
        (), "The record has one of these labels.", flag="--label", metavar="LABEL", convert=as_texts
    )
    phrases: tuple[str, ...] = option(
        (),
        "The record has all these values of the phrases facet.",
        flag="--with-phrase",
        metavar="VALUE",
        convert=as_texts,
    )
    keywords: tuple[str, ...] = option(
        (),
        "The record has all these keywords.",
        flag="--with-keyword",
        metavar="VALUE",
        convert=as_texts,
    )
    filter: Query | None = option(None, "The record matches this query.", convert=as_query)


@dataclass(frozen=True, kw_only=True)
class SearchOptions(PhraseQueryOptions):
    size: int = option(10, "How many records to show.", least=0)
    offset: int = option(0, "How many records to pass over first.", least=0)
    facets: bool = option(False, "Count the labels, phrases and keywords of all the matches.")
    facet_size: int = option(10, "How many values each facet has.", least=1, most=1_000)


class _Plan(NamedTuple):
    query: Query
    wanted: dict[str, list[Wording]]
    unsearchable: list[str]


@takes(SearchOptions)
def search(
    cluster: Connection, index: str, phrase: Texts = (), *, options: SearchOptions
) -> SearchResult:
    """Find the records that hold a phrase, or all of several, tightest match first.

    A phrase matches in any inflection, in order, inside one sentence and inside `window` words,
    by default two more than its length.
    """
    cluster = as_cluster(cluster)
    live = open_index(cluster, index, partial=True)
    plan = _plan(cluster, live, phrase, options)
    body = hits.request(live, plan.query, options.size, texts=True) | {"track_total_hits": True}
    if options.facets:
        body["aggs"] = _aggregations(live, options.facet_size)
    first, found = hits.ranked(cluster, live, body, options.offset)
    if not first["hits"]["total"]["value"]:
        require_enriched(cluster, live)
    return {
        "total": first["hits"]["total"]["value"],
        "hits": [
            row
            for start in range(0, len(found), hits.PAGE)
            for row in _rows(live, plan, found[start : start + hits.PAGE])
        ],
        "facets": _facets(cluster, live, first, options.facet_size) if options.facets else {},
        "unsearchable": plan.unsearchable,
    }


@takes(PhraseQueryOptions)
def phrase_query(
    cluster: Connection, index: str, phrase: Texts = (), *, options: PhraseQueryOptions
) -> Query:
    """Return the query that `search` sends, to nest in your own. It stays valid after a re-mine."""
    cluster = as_cluster(cluster)
    return _plan(cluster, open_index(cluster, index, partial=True), phrase, options).query


def _plan(cluster: Cluster, live: Live, phrase: Texts, options: PhraseQueryOptions) -> _Plan:
    live.require_vectors()
    groups = [as_texts(phrase), options.any_of, options.none_of]
    texts = [text for group in groups for text in group]
    filters = _filters(live, options)
    if not texts and not filters:
        raise InputError("There is nothing to search for. Give a phrase, a label or a filter.")
    if len(texts) > limits.SEARCH_PHRASES:
        raise LimitError(
            f"The search has more than {limits.SEARCH_PHRASES} phrases. Split it into several."
        )
    check_lengths(texts)
    rules = curated(cluster, live)
    stems = stems_of(live.model.analyzer, texts)
    ways = {
        text: rules.wordings(found, options.window)
        for text, found in zip(texts, stems, strict=True)
    }
    unsearchable = [text for text, wordings in ways.items() if not wordings]
    if unsearchable:
        logging.getLogger("es_keyphrase").warning(
            "A phrase has only stop words or signs, which are not indexed, so no record holds it."
        )
    every, some, none = ([ways[text] for text in group] for group in groups)
    query = queries.phrase_match(live.layout, every, some, none, filters)
    return _Plan(query, {text: ways[text] for text in groups[0] + groups[1]}, unsearchable)


def _filters(live: Live, options: PhraseQueryOptions) -> list[Query]:
    layout = live.layout
    filters = queries.user_filter(options.filter)
    if options.labels:
        filters.append(queries.has_label(layout, options.labels))
    chosen = {layout.phrases: options.phrases, layout.keywords: options.keywords}
    return filters + [
        queries.has_value(field, [value]) for field in chosen for value in chosen[field]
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
            {"value": record_label(bucket["key"]), "count": bucket["doc_count"]}
            for bucket in buckets[:size]
        ]
    return facets

"""How many of the present records hold a value or a phrase, where enough of them do to show it.

What only a few records share may be a name, so it counts as absent. The records of one group count
as one towards that, though the counts themselves are always of records.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ..client.connection import Cluster
from ..store.models import Live
from .hits import send
from .phrases import Wording, occurs
from .queries import Query, any_of, boolean

Aggregation = dict[str, Any]

_EXACT_GROUPS = 100


def _groups(live: Live) -> Aggregation:
    if not live.model.settings.fields.group:
        return {}
    distinct = {"field": live.layout.group, "precision_threshold": _EXACT_GROUPS}
    return {"aggs": {"groups": {"cardinality": distinct}}}


def _is_shared(live: Live, records: int, aggregations: Mapping[str, Any]) -> bool:
    if live.model.settings.fields.group:
        records = aggregations.get("groups", {}).get("value", 0)
    return records >= live.model.min_records


def commonest(live: Live, field: str, size: int) -> Aggregation:
    """Return the aggregation of a field's commonest values, whose reply `shared_values` reads."""
    terms = {"field": field, "size": size, "min_doc_count": live.model.min_records}
    return {"terms": terms, **_groups(live)}


def these(live: Live, field: str, values: Sequence[str]) -> Aggregation:
    """The same for given values. Every shard reports them all, so their counts are exact."""
    terms = {"field": field, "size": max(len(values), 1), "include": list(values)}
    return {"terms": terms, **_groups(live)}


def shared_values(
    live: Live, aggregation: Mapping[str, Any], exempt: Collection[str] = ()
) -> dict[str, int]:
    """Return the records of each value, commonest first. `exempt` values need only one record."""
    return {
        bucket["key"]: bucket["doc_count"]
        for bucket in aggregation.get("buckets", ())
        if _is_shared(live, bucket["doc_count"], bucket) or bucket["key"] in exempt
    }


def may_undercount(aggregation: Mapping[str, Any]) -> bool:
    """A shard reports only its own commonest values, so with several a count can fall short."""
    return bool(aggregation.get("doc_count_error_upper_bound"))


def aggregate(
    cluster: Cluster, live: Live, filters: Sequence[Query], **aggregations: Aggregation
) -> tuple[int, dict[str, Any]]:
    """Return how many enriched records match the filters, and their aggregations."""
    query = boolean(filter=[*filters, {"exists": {"field": live.layout.id}}])
    body = {"query": query, "size": 0, "track_total_hits": True, "aggs": aggregations}
    reply = cluster.search(live.target, body)
    return reply["hits"]["total"]["value"], reply.get("aggregations", {})


def phrase_counts(
    cluster: Cluster,
    live: Live,
    phrases: Sequence[Sequence[Wording]],
    filters: Sequence[Query] = (),
    *,
    exact: bool = True,
) -> list[tuple[int, bool]]:
    """Return how many records a search for each phrase finds, and whether they are enough.

    Unless `exact`, counting stops once they are.
    """
    groups = _groups(live)
    rest = {"size": 0, "track_total_hits": True, **groups}
    if not exact and not groups:
        rest["terminate_after"] = live.model.min_records
    queries = [any_of([occurs(live.layout, wording) for wording in it]) for it in phrases]
    bodies = [{"query": boolean(filter=[query, *filters]), **rest} for query in queries]
    replies = send(cluster, live, bodies)
    totals = [reply["hits"]["total"]["value"] for reply in replies]
    return [
        (total, _is_shared(live, total, reply.get("aggregations", {})))
        for total, reply in zip(totals, replies, strict=True)
    ]

"""Running searches and reading their hits: from doc values, unless the text is needed."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from ...text.records import Fields, Record
from ..client.connection import Cluster
from ..store.layout import record_id, record_label
from ..store.models import Live
from .queries import Query, has_id

PAGE = 1_000

_PARTS = "status error _shards timed_out hits.total.value aggregations"
_OF_A_HIT = "_score fields _source"
_KEPT = ",".join(
    [f"responses.{name}" for name in _PARTS.split()]
    + [f"responses.hits.hits.{name}" for name in _OF_A_HIT.split()]
)


class Retrieved(NamedTuple):
    """A hit. `source` holds at least the texts and the fields that were asked for."""

    id: str
    score: float
    labels: list[str]
    source: Mapping[str, Any] | None = None

    def record(self, fields: Fields) -> Record:
        return fields.record(self.source or {}, self.id)


def request(
    live: Live, query: Query, size: int, texts: bool = False, fields: Sequence[str] = ()
) -> dict[str, Any]:
    """Return the body of a search whose reply `found` reads."""
    body = {
        "query": query,
        "size": size,
        "track_total_hits": False,
        "docvalue_fields": [live.layout.id, live.layout.labels],
    }
    if texts or fields:
        body["_source"] = "*" in fields or [*live.model.settings.fields.text, *fields]
    else:
        body["stored_fields"] = "_none_"
    return body


def send(cluster: Cluster, live: Live, bodies: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Run searches in one round trip. Trimming one search's reply would cost more than it saves."""
    if len(bodies) == 1:
        return [cluster.search(live.target, bodies[0])]
    return cluster.msearch(live.target, bodies, filter_path=_KEPT)


def raw_hits(reply: Mapping[str, Any]) -> list[dict[str, Any]]:
    hits: list[dict[str, Any]] = reply.get("hits", {}).get("hits", [])
    return hits


def found(live: Live, reply: Mapping[str, Any]) -> list[Retrieved]:
    id, labels = live.layout.id, live.layout.labels
    return [
        Retrieved(
            record_id(fields[id][0]),
            hit["_score"],
            list(map(record_label, fields.get(labels, ()))),
            hit.get("_source"),
        )
        for hit in raw_hits(reply)
        if id in (fields := hit.get("fields", ()))
    ]


def in_order(live: Live, body: dict[str, Any]) -> dict[str, Any]:
    """Break ties by id, so that pages neither overlap nor skip, whichever replica answers."""
    return {**body, "sort": ["_score", {live.layout.id: {"unmapped_type": "keyword"}}, "_doc"]}


def replies_to(
    cluster: Cluster, live: Live, body: dict[str, Any], limit: int | None = None
) -> Iterator[dict[str, Any]]:
    """Yield replies of `body`'s size until `limit` hits have come; only the first has counts."""
    body = in_order(live, body)
    while True:
        if limit is not None:
            body["size"] = min(body["size"], limit)
            limit -= body["size"]
        [reply] = send(cluster, live, [body])
        yield reply
        hits = raw_hits(reply)
        if len(hits) < body["size"] or limit == 0:
            return
        body = {**body, "search_after": hits[-1]["sort"], "track_total_hits": False}
        body.pop("aggs", None)


def ranked(
    cluster: Cluster, live: Live, body: dict[str, Any], offset: int, fields: Sequence[str]
) -> tuple[dict[str, Any], list[Retrieved]]:
    """Return the reply that has the counts, and the hits from `offset` on, however deep."""
    end = offset + body["size"]
    if end <= PAGE:
        [first] = send(cluster, live, [in_order(live, body) | {"from": offset}])
        return first, found(live, first)
    paged = body | request(live, body["query"], PAGE, True, fields) | {"track_total_hits": True}
    replies = replies_to(cluster, live, paged, end)
    first = next(replies)
    hits = (hit for reply in chain([first], replies) for hit in found(live, reply))
    return first, list(islice(hits, offset, None))


def stored(
    cluster: Cluster, live: Live, ids: Sequence[str], fields: Sequence[str] = ()
) -> list[Retrieved]:
    """Fetch the texts of the records with these ids, whatever their routing or backing index."""
    query = {"constant_score": {"filter": has_id(live.layout, ids)}}
    replies = replies_to(cluster, live, request(live, query, PAGE, True, fields))
    return [hit for reply in replies for hit in found(live, reply)]

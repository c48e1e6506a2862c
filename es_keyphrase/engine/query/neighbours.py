"""The nearest stored records of query vectors."""

import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from ...core import limits
from ...core.sparse import Sparse
from ...text.records import Record
from ..client.connection import Cluster
from ..client.failures import RequestError
from ..store.models import Live
from .hits import PAGE, Retrieved, found, in_order, replies_to, request, send, stored
from .queries import (
    Query,
    Space,
    any_of,
    has_id,
    label_filters,
    more_like_this,
    narrowed,
    phrase_space,
    user_filter,
)

T = TypeVar("T")

_REFUSAL_SECONDS = 600

# Dividing only the best dot products lets the cluster skip records, which pays in a large index.
# With few clauses, too many records have the same dot product for that.
_MANY_RECORDS = 10_000
_FEW_CLAUSES = 12
_SPARE_HITS = 60


def nearest(
    cluster: Cluster,
    live: Live,
    queries: Sparse,
    size: int,
    filters: Sequence[Query] = (),
    *,
    space: Space | None = None,
    skip: Sequence[str | None] = (),
    script: bool = False,
    texts: bool = False,
    fields: Sequence[str] = (),
) -> list[list[Retrieved]]:
    """Return each query's best records, in one round trip.

    Scores are cosines, by Painless if `script`, and by default those of the phrases' `space`.
    Hits carry their text if `texts`, and `fields`. `skip` names, for each query, a record to
    leave out.
    """
    live.require_vectors()
    space, fetched = space or phrase_space(live), size + any(skip)
    clauses = space.clauses(queries.ids, queries.values)
    bounds = (queries.ptr * (len(clauses) // max(len(queries.ids), 1))).tolist()
    rows = [clauses[bounds[i] : bounds[i + 1]] for i in range(queries.n_rows)]
    asked = [i for i, row in enumerate(rows) if 0 < len(row) <= limits.QUERY_CLAUSES]

    skips = space.even_norms and live.model.summary["records"] >= _MANY_RECORDS

    def body(row: list[Query], script: bool) -> dict[str, Any]:
        if skips and len(row) > _FEW_CLAUSES:
            # Nearly every record is filled, so testing that last spares the cluster a tenth.
            best = request(live, narrowed(any_of(row), filters), fetched, texts, fields)
            rescore = space.rescorer(fetched + _SPARE_HITS, script)
            return best | {"post_filter": space.filled, "rescore": rescore}
        # Equal scores are common, and would else fall as the records happened to be written.
        scored = space.cosine(row, filters, script)
        return in_order(live, request(live, scored, fetched, texts, fields))

    def ask(script: bool) -> list[dict[str, Any]]:
        return send(cluster, live, [body(rows[i], script) for i in asked])

    results: list[list[Retrieved]] = [[] for _ in rows]
    for i, reply in zip(asked, _by_script(cluster, ask) if script else ask(False), strict=True):
        results[i] = found(live, reply)
        if skips:  # a search that rescores cannot also sort
            results[i].sort(key=lambda hit: (-hit.score, hit.id))
    for i, row in enumerate(rows):
        if len(row) > limits.QUERY_CLAUSES:
            results[i] = _in_parts(cluster, live, space, row, fetched, filters)
            if texts or fields:
                results[i] = _with_sources(cluster, live, results[i], fields)
    return _without(results, skip, size) if any(skip) else results


def labelled(live: Live, only: Sequence[str] = (), exclude: Sequence[str] = ()) -> list[Query]:
    """Return the filters for a vote: labelled records, of those that the model learns from."""
    model = live.model
    by_label = label_filters(live.layout, model.classes, only, exclude)
    return user_filter(model.settings.filter) + by_label


def like_this(
    cluster: Cluster,
    live: Live,
    records: Sequence[Record],
    size: int,
    filters: Sequence[Query] = (),
    *,
    skip: Sequence[str | None] = (),
) -> list[list[Retrieved]]:
    """Answer as `nearest` does, but by the cluster's own `more_like_this`, tuned."""
    fields = live.model.settings.fields.text
    texts = ["\n".join(text for _, text in record.texts) for record in records]
    bodies = [
        request(live, narrowed(more_like_this(fields, text), filters), size + any(skip))
        for text in texts
    ]
    results = [found(live, reply) for reply in send(cluster, live, bodies)]
    return _without(results, skip, size) if any(skip) else results


def _without(
    results: list[list[Retrieved]], skip: Sequence[str | None], size: int
) -> list[list[Retrieved]]:
    pairs = zip(results, skip, strict=True)
    return [[hit for hit in hits if hit.id != own][:size] for hits, own in pairs]


class _ScriptRefusal:
    """Until when, by the monotonic clock, the cluster is taken to refuse scripts."""

    until = 0.0
    next_trial = 0.0


def runs_scripts(cluster: Cluster, live: Live, space: Space) -> bool:
    """Whether the cluster runs our script, for a query that someone else will send."""
    refusal = cluster.memory(_ScriptRefusal)

    def ask(script: bool) -> None:
        if script:
            nothing = space.cosine([{"ids": {"values": ["-"]}}], (), script)
            cluster.search(live.target, {"size": 0, "query": nothing})

    if time.monotonic() >= refusal.next_trial:
        _by_script(cluster, ask)
        refusal.next_trial = time.monotonic() + _REFUSAL_SECONDS
    return time.monotonic() >= refusal.until


def _by_script(cluster: Cluster, ask: Callable[[bool], T]) -> T:
    """Divide by the norm in Painless or, where scripts are refused, in `function_score`."""
    if time.monotonic() >= cluster.memory(_ScriptRefusal).until:
        try:
            return ask(True)
        except RequestError as error:
            if "script" not in error.reasons.lower():
                raise
        replies = ask(False)
        cluster.memory(_ScriptRefusal).until = time.monotonic() + _REFUSAL_SECONDS
        return replies
    return ask(False)


def _in_parts(
    cluster: Cluster,
    live: Live,
    space: Space,
    clauses: list[Query],
    size: int,
    filters: Sequence[Query],
) -> list[Retrieved]:
    """Rank by a sum of several queries, exactly, with Fagin's threshold algorithm.

    Each round reads a page of every part's ranking and scores the new records in all parts. No
    unseen record can score more than the sum of the pages' last scores.
    """
    step = limits.QUERY_CLAUSES
    parts = [
        space.cosine(clauses[start : start + step], (), script=False)
        for start in range(0, len(clauses), step)
    ]
    page = max(PAGE // len(parts), 1)
    rankings = [replies_to(cluster, live, request(live, narrowed(p, filters), page)) for p in parts]
    seen: dict[str, Retrieved] = {}
    while True:
        heads = [found(live, next(ranking, {})) for ranking in rankings]
        ceiling = sum(head[-1].score for head in heads if len(head) == page)
        fresh = {hit.id: hit._replace(score=0.0) for h in heads for hit in h if hit.id not in seen}
        among = [*filters, has_id(live.layout, fresh)]
        bodies = [request(live, narrowed(part, among), 2 * len(fresh)) for part in parts]
        for reply in send(cluster, live, bodies if fresh else []):
            for id, score in {hit.id: hit.score for hit in found(live, reply)}.items():
                fresh[id] = fresh[id]._replace(score=fresh[id].score + score)
        seen.update(fresh)
        best = sorted(seen.values(), key=lambda hit: -hit.score)[:size]
        if not ceiling or (len(best) == size and best[-1].score >= ceiling):
            return best


def _with_sources(
    cluster: Cluster, live: Live, hits: list[Retrieved], fields: Sequence[str]
) -> list[Retrieved]:
    sources = {
        hit.id: hit.source for hit in stored(cluster, live, [hit.id for hit in hits], fields)
    }
    return [hit._replace(source=sources.get(hit.id)) for hit in hits]

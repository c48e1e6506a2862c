"""Following an index's changes by a cursor over each shard's sequence numbers."""

import logging
import re
import time
from collections import deque

from ...core.errors import ClusterError
from ..client.connection import path
from ..client.failures import RequestError
from ..query.scan import count
from . import indices
from .sync import Sync

POLL_SECONDS = 1.0
TRAIL_SECONDS = 10.0
"""Writes can become visible out of order, so each stretch is read a second time this much later."""

PASS_SECONDS = 60.0
"""The pause between whole passes, on a cluster whose shards cannot be followed."""

_PRUNE_SECONDS = 600.0

Shard = tuple[str, str, int]  # index, its uuid, the shard's number
Heads = dict[Shard, int]


def follow(sync: Sync) -> None:
    """Make one whole pass, then enrich what changes until the run is told to stop."""
    described = indices.describe(sync.cluster, sync.state.source)
    trail = TRAIL_SECONDS + max(map(_refresh_seconds, described), default=0)
    for index in described:
        if not index.has_sequence_numbers:
            raise ClusterError(
                f"{index.name!r} has no sequence numbers, so its changes cannot be followed. "
                "Run `enrich` on a schedule instead."
            )
    shards = _shards(sync)
    indices.refresh(sync.cluster, sync.state.source, required=False)
    if not _searches_by_shard(sync, shards):
        return _repeat_passes(sync)
    ahead = _heads(sync, shards)
    # The last writes before the start may not all be visible yet: they get a second look too.
    behind = {shard: max(-1, head - 1_000) for shard, head in ahead.items()}
    history = deque([(time.monotonic(), ahead)])
    sync.everything()
    sync.catch_up()
    pruned = time.monotonic()
    told: set[str] = set()
    while True:
        _tell_of_rejections(sync, told)
        if sync.run.stop.wait(POLL_SECONDS):
            return
        sync.replan()
        if (now := _shards(sync)) != shards:
            shards = now
            sync.prepare()
            sync.catch_up()
        heads = _heads(sync, shards)
        ahead = _advance(sync, ahead, heads)
        history.append((time.monotonic(), ahead))
        settled = None
        while history and history[0][0] < time.monotonic() - trail:
            settled = history.popleft()[1]
        if settled:
            behind = _advance(sync, behind, {s: n for s, n in settled.items() if s in shards})
        sync.publish()
        if sync.state.is_copy and (time.monotonic() > pruned + _PRUNE_SECONDS or _surplus(sync)):
            sync.prune()
            sync.publish()
            pruned = time.monotonic()


def _searches_by_shard(sync: Sync, shards: list[Shard]) -> bool:
    """Whether a search can be kept to one shard, which a managed service may refuse or ignore."""
    body = {"size": 0, "track_total_hits": False}
    try:
        reply = sync.cluster.search(sync.state.source, body, preference="_shards:0")
    except RequestError as error:
        if error.status not in (400, 410):
            raise
        return False
    return bool(reply["_shards"]["total"] <= sum(number == 0 for _, _, number in shards))


def _repeat_passes(sync: Sync) -> None:
    logging.getLogger("es_keyphrase").warning(
        "This cluster cannot be searched shard by shard, so all of %r is read every %g seconds.",
        sync.state.source,
        PASS_SECONDS,
    )
    told: set[str] = set()
    while True:
        sync.everything()
        _tell_of_rejections(sync, told)
        if sync.run.stop.wait(PASS_SECONDS):
            return
        sync.replan()


def _surplus(sync: Sync) -> bool:
    """A deletion leaves no sequence number to find, but it leaves the copy with more records."""
    copied = count(sync.cluster, sync.state.target, {"exists": {"field": sync.state.layout.id}})
    return copied > count(sync.cluster, sync.state.source)


def _shards(sync: Sync) -> list[Shard]:
    cluster, source = sync.cluster, sync.state.source
    wanted = path(source, "_settings", "index.uuid,index.number_of_shards")
    reply = cluster.optional("GET", wanted, flat_settings=True)
    settings = (
        {name: entry["settings"] for name, entry in reply.items()}
        if reply
        else {index.name: index.settings for index in indices.describe(cluster, source)}
    )
    return [
        (name, values.get("index.uuid", ""), number)
        for name, values in sorted(settings.items())
        for number in range(
            int(values.get("index.number_of_shards") or indices.count_shards(cluster, name))
        )
    ]


def _refresh_seconds(index: indices.Index) -> float:
    """How long one copy of a shard may lag behind another in what it shows."""
    match = re.fullmatch(r"(\d+)([smh])", str(index.setting("refresh_interval")))
    return int(match[1]) * 60 ** "smh".index(match[2]) if match else 0


def _heads(sync: Sync, shards: list[Shard]) -> Heads:
    """Return the highest sequence number that a search sees in each shard."""
    per_index = {
        "terms": {"field": "_index", "size": max(len(shards), 1)},
        "aggs": {"head": {"max": {"field": "_seq_no"}}},
    }
    body = {"size": 0, "track_total_hits": False, "aggs": {"indices": per_index}}
    seen = {}
    for number in {shard[2] for shard in shards}:
        reply = sync.cluster.search(sync.state.source, body, preference=f"_shards:{number}")
        for bucket in reply.get("aggregations", {}).get("indices", {}).get("buckets", ()):
            seen[bucket["key"], number] = int(bucket["head"]["value"])
    return {shard: seen.get((shard[0], shard[2]), -1) for shard in shards}


def _advance(sync: Sync, cursors: Heads, heads: Heads) -> Heads:
    """Enrich the records between each cursor and its head, and return the new cursors."""
    for shard, head in heads.items():
        if head > (cursor := cursors.get(shard, -1)):
            stretch = {"range": {"_seq_no": {"gt": cursor, "lte": head}}}
            query = {"bool": {"filter": [{"term": {"_index": shard[0]}}, stretch]}}
            sync.sweep(query.copy, preference=f"_shards:{shard[2]}")
    return {shard: max(head, cursors.get(shard, -1)) for shard, head in heads.items()}


def _tell_of_rejections(sync: Sync, told: set[str]) -> None:
    rejected = sync.run.tally.rejected
    told.intersection_update(rejected)
    for id in rejected.keys() - told:
        logging.getLogger("es_keyphrase").warning("Record %r was rejected: %s", id, rejected[id])
        told.add(id)

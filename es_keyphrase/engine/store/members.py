"""Whether the indices behind a name have our fields. A query misses those that do not, silently.

These checks need no right but `read`.
"""

import logging
from typing import Any, NamedTuple

from ...core.errors import ModelError, SettingsError
from ..client.connection import Cluster, path
from .layout import Layout

_MOST_INDICES = 10_000


class Members(NamedTuple):
    every: list[str]
    unmapped: list[str]  # those that lack our mapping, or have a guess at it


def members(cluster: Cluster, target: str, layout: Layout, slot: str) -> Members:
    """List the indices behind a name."""
    # Dynamic mapping gives all strings one type, so it cannot get both of the first two right.
    types = {layout.stems: "text", layout.id: "keyword"}
    if layout.format > 1:
        types |= {layout.vector(slot): "text", layout.norm(slot): "float"}
    params = {"fields": ",".join(types), "include_unmapped": True}
    reply = cluster.call("GET", path(target, "_field_caps"), params=params)
    every = reply["indices"]
    mapped = set(every)
    for field, wanted in types.items():
        found = reply["fields"].get(field, {}).get(wanted)
        # `indices` is left out where all of them agree.
        mapped &= set(found.get("indices", every) if found else ())
    return Members(every, sorted(set(every) - mapped))


def not_the_mined_index(target: str) -> SettingsError:
    return SettingsError(
        f"{target!r} lacks our mapping, so it is not the index that was mined. Run `mine`, "
        "`import` or `index` with `in_place=True` to add key-phrase fields to its records, or "
        "`mine` with `into=NEW` to keep them in a copy."
    )


def require_mapped(cluster: Cluster, target: str, layout: Layout, slot: str) -> None:
    """Raise if a query would miss records because their index lacks our mapping."""
    every, unmapped = members(cluster, target, layout, slot)
    if unmapped and len(unmapped) == len(every):
        raise not_the_mined_index(target)
    if unmapped and (missed := _holding(cluster, target, {"terms": {"_index": unmapped}})):
        raise ModelError(
            f"{min(missed)!r}, behind {target!r}, lacks our mapping, so its records would be "
            f"missed. Run `es-keyphrase enrich {target}`. For the next rollover, put the mapping "
            f"that `es-keyphrase check {target}` prints in the index template."
        )


def require_reached(cluster: Cluster, target: str, enriched: dict[str, Any]) -> None:
    """Raise if an index has records and none matches `enriched`; warn if some do not."""
    if not (behind := _holding(cluster, target, {"bool": {"must_not": enriched}})):
        return
    remedy = f"Run `es-keyphrase enrich {target}`."
    if untouched := behind - _holding(cluster, target, enriched):
        raise ModelError(
            f"Nothing was found, but no record of {min(untouched)!r} has our fields yet. {remedy}"
        )
    logging.getLogger("es_keyphrase").warning(
        "Nothing was found, but some records of %r do not have our fields yet. %s", target, remedy
    )


def _holding(cluster: Cluster, target: str, query: dict[str, Any]) -> set[str]:
    """Name the indices in which a record matches. Each shard stops at its first."""
    body = {
        "size": 0,
        "query": query,
        "terminate_after": 1,
        "aggs": {"indices": {"terms": {"field": "_index", "size": _MOST_INDICES}}},
    }
    found = cluster.search(target, body).get("aggregations", {}).get("indices", {})
    return {bucket["key"] for bucket in found.get("buckets", ())}

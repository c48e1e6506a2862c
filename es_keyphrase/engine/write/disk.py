"""Roughly how much disk our fields take, and how much the cluster has to spare."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..client.connection import Cluster, path

_PREFIX = "cluster.routing.allocation.disk."
_UNITS = {"b": 0, "kb": 1, "mb": 2, "gb": 3, "tb": 4, "pb": 5}


class Room(NamedTuple):
    """Bytes that data nodes can take before the high watermark, and how many nodes there are."""

    spare: int
    nodes: int


def field_bytes(text_bytes: Sequence[int], *, keywords_only: bool = False) -> float:
    """Estimate the mean bytes that one generation of our fields adds to a record."""
    if not text_bytes:
        return 0.0
    if keywords_only:
        return 400.0
    # Stems grow with the text; the vector, phrases and keywords are capped.
    return sum(400 + 0.8 * size + min(6 * size, 1_400) for size in text_bytes) / len(text_bytes)


def stored_bytes(cluster: Cluster, index: str) -> int | None:
    """Return the size of an index's primary shards, if this user may see it."""
    reply = cluster.optional("GET", path(index, "_stats", "store"))
    size = (reply or {}).get("_all", {}).get("primaries", {}).get("store", {}).get("size_in_bytes")
    return None if size is None else int(size)


def room(cluster: Cluster) -> Room | None:
    """Return the room left, or None where the server or this user's rights do not tell it."""
    stats = cluster.optional("GET", "/_nodes/stats/fs")
    layers = cluster.optional(
        "GET", "/_cluster/settings", include_defaults=True, flat_settings=True
    )
    if not stats or not layers:
        return None
    settings = {**layers["defaults"], **layers["persistent"], **layers["transient"]}
    disks = [
        node["fs"]["total"]
        for node in stats["nodes"].values()
        if any(role.startswith("data") and role != "data_frozen" for role in node.get("roles", ()))
    ]
    if not disks:
        return None
    spare = [d["available_in_bytes"] - _reserve(settings, d["total_in_bytes"]) for d in disks]
    return Room(sum(max(0, size) for size in spare), len(disks))


def _reserve(settings: Mapping[str, Any], total: int) -> int:
    """The bytes that the high watermark keeps free: a size, or a share with a cap on it."""
    if str(settings.get(_PREFIX + "threshold_enabled")).lower() == "false":
        return 0
    mark = str(settings.get(_PREFIX + "watermark.high", "90%"))
    if (size := _size(mark)) is not None:
        return size
    used = float(mark[:-1]) / 100 if mark.endswith("%") else float(mark)
    cap = _size(str(settings.get(_PREFIX + "watermark.high.max_headroom")))
    return min(int(total * (1 - used)), total if cap is None else cap)


def _size(text: str) -> int | None:
    match = re.fullmatch(r"([\d.]+)\s*([kmgtp]?b|[kmgtp])", text.strip().lower())
    if not match:
        return None
    return int(float(match[1]) * 1024 ** _UNITS[match[2].rstrip("b") + "b"])


def readable(size: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB"):
        if size < 1_000:
            return f"{size:.0f} {unit}"
        size /= 1_000
    return f"{size:.1f} TB"

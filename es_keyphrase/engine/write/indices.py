"""What an index is like: its settings, its mapping, and the indices behind its name."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..client.connection import Cluster, path
from ..client.failures import RequestError
from ..store.layout import Layout
from ..store.state import names_over

_PLAIN_TYPES = {"boolean", "byte", "date", "double", "float", "integer", "ip", "keyword", "long"}
_log = logging.getLogger("es_keyphrase")


@dataclass(frozen=True)
class Index:
    """One concrete index. `known` is False where it was pieced together from searches alone."""

    name: str
    settings: Mapping[str, Any]
    mappings: Mapping[str, Any]
    data_stream: str | None = None
    known: bool = True

    def setting(self, name: str, default: Any = None) -> Any:
        return self.settings.get(f"index.{name}", default)

    def is_set(self, name: str) -> bool:
        return str(self.setting(name)).lower() == "true"

    @property
    def hides_fields(self) -> bool:
        """Whether a record may have a top-level field that the mapping does not list."""
        return (
            str(self.mappings.get("dynamic")).lower().startswith("false")
            or self.mappings.get("enabled") is False
            or self.is_set("mapping.total_fields.ignore_dynamic_beyond_limit")
        )

    def our_format(self, layout: Layout) -> str | None:
        """Return the format stamped on our mapping, or None if the index does not have it."""
        ours = self.mappings.get("properties", {}).get(layout.name, {}).get("properties", {})
        stamp: str | None = ours.get("stems", {}).get("meta", {}).get("es_keyphrase")
        return stamp


def describe(cluster: Cluster, name: str) -> list[Index]:
    """Describe the indices behind a name. Raises RequestError, 404, if there is none."""
    try:
        reply = cluster.call("GET", path(name), params={"flat_settings": True})
    except RequestError as error:
        if error.status != 403:
            raise
        return _describe_by_reading(cluster, name)
    return [
        Index(index, entry.get("settings", {}), entry.get("mappings", {}), entry.get("data_stream"))
        for index, entry in sorted(reply.items())
    ]


def describe_if_present(cluster: Cluster, name: str) -> list[Index]:
    try:
        return describe(cluster, name)
    except RequestError as error:
        if error.status != 404:
            raise
        return []


def unfiltered(cluster: Cluster, name: str) -> str:
    """Return the name, or if it is an alias that hides records, the indices behind it."""
    members = names_over(cluster, name)
    hides = any(one.get(name) for one in members)
    return ",".join(next(iter(one)) for one in members) if hides else name


def _describe_by_reading(cluster: Cluster, name: str) -> list[Index]:
    caps = cluster.call("GET", path(name, "_field_caps"), params={"fields": "*"})
    kinds = {field: next(iter(types)) for field, types in caps["fields"].items()}
    parents = {field for field, kind in kinds.items() if kind != "object"}
    properties: dict[str, Any] = {}
    for field, kind in sorted(kinds.items()):
        parent, _, last = field.rpartition(".")
        if field.startswith("_") or kind not in {"text", *_PLAIN_TYPES}:
            continue
        if parent in properties:
            properties[parent].setdefault("fields", {})[last] = {"type": kind, **_lenient(kind)}
        elif not any(field.startswith(f"{other}.") for other in parents):
            properties[field] = {"type": kind, **_lenient(kind)}
    mappings = {"dynamic": False, "properties": properties}
    return [
        Index(
            index, {"index.number_of_shards": count_shards(cluster, index)}, mappings, known=False
        )
        for index in caps["indices"]
    ]


def count_shards(cluster: Cluster, index: str) -> int:
    """Count a concrete index's shards where its settings do not tell."""
    return int(cluster.search(index, {"size": 0, "track_total_hits": False})["_shards"]["total"])


def _lenient(kind: str) -> dict[str, Any]:
    if kind in ("text", "boolean"):
        return {}
    return {"ignore_above": 8191} if kind == "keyword" else {"ignore_malformed": True}


def refresh(cluster: Cluster, name: str, *, required: bool = True) -> None:
    """Make what was written searchable. A source that may only be read is left to its own pace."""
    try:
        cluster.call("POST", path(name, "_refresh"))
    except RequestError as error:
        if error.status != 403:
            raise
        if required:
            _log.warning("%r may not be refreshed, so changes show at its next own refresh.", name)

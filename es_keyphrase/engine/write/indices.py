"""What an index is like: its settings, its mapping, and the indices behind its name."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..client.connection import Cluster, path
from ..client.failures import RequestError
from ..store.layout import Layout
from ..store.mapping import is_guessed

_PLAIN_TYPES = {"boolean", "byte", "date", "double", "float", "integer", "ip", "keyword", "long"}
# Elasticsearch's own numbers for the index formats that first had these behaviours.
_PLAIN_SEMANTIC_TEXT = range(8_524_000, 9_000_000), range(9_007_000, 100_000_000)
_HIDDEN_VECTORS = range(9_035_000, 100_000_000)  # OpenSearch's numbers lie above these ranges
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

    @cached_property
    def fields(self) -> dict[str, Mapping[str, Any]]:
        """The mapping of each field, by its full name."""
        return dict(leaves(self.mappings))

    def fields_of_type(self, *kinds: str) -> list[str]:
        """Name the fields of these types, multi-fields included."""
        multi_fields = {
            f"{name}.{key}": one
            for name, field in self.fields.items()
            for key, one in field.get("fields", {}).items()
        }
        return [
            name for name, it in (self.fields | multi_fields).items() if it.get("type") in kinds
        ]

    @property
    def field_limit(self) -> int:
        return int(self.setting("mapping.total_fields.limit", 1_000))

    @property
    def source_mode(self) -> str:
        """How `_source` is kept: stored, synthetic, derived or disabled."""
        source = self.mappings.get("_source", {})
        if self.is_set("derived_source.enabled"):
            return "derived"
        if source.get("enabled") is False:
            return "disabled"
        usual = "synthetic" if self.setting("mode") in ("logsdb", "time_series") else "stored"
        return str(source.get("mode") or self.setting("mapping.source.mode", usual)).lower()

    @property
    def has_sequence_numbers(self) -> bool:
        """The newest Elasticsearch drops them by default in these modes, and may not say so."""
        mode = self.setting("mode", "")
        by_default = mode == "time_series" or "columnar" in mode
        return str(self.setting("disable_sequence_numbers", by_default)).lower() == "false"

    @property
    def flattens_objects(self) -> bool:
        no_subobjects = str(self.mappings.get("subobjects")).lower() == "false"
        return no_subobjects or "columnar" in self.setting("mode", "")

    @property
    def requires_routing(self) -> bool:
        return bool(self.mappings.get("_routing", {}).get("required"))

    @property
    def hides_vectors(self) -> bool:
        """Whether it has vectors that a search leaves out of `_source`, as from 9.2 on."""
        by_default = int(self.setting("version.created", 0)) in _HIDDEN_VECTORS
        hides = str(self.setting("mapping.exclude_source_vectors", by_default)).lower() == "true"
        return hides and bool(self.fields_of_type("dense_vector", "rank_vectors", "sparse_vector"))

    @property
    def inference_objects(self) -> list[str]:
        """Name the `semantic_text` fields whose value is an object, as 8.15 to 8.17 made them."""
        created = int(self.setting("version.created", 0))
        plain = any(created in formats for formats in _PLAIN_SEMANTIC_TEXT)
        if plain and not self.is_set("mapping.semantic_text.use_legacy_format"):
            return []
        return [name for name, field in self.fields.items() if field.get("type") == "semantic_text"]

    @property
    def hides_fields(self) -> bool:
        """Whether a record may have a top-level field that the mapping does not list."""
        return (
            str(self.mappings.get("dynamic")).lower().startswith("false")
            or self.mappings.get("enabled") is False
            or self.is_set("mapping.total_fields.ignore_dynamic_beyond_limit")
        )

    def maps_ours(self, layout: Layout) -> bool:
        """Whether our fields are in its mapping, as we sent them or as the cluster guessed them."""
        return bool(self.our_format(layout)) or is_guessed(self.mappings, layout)

    def may_hold_ours(self, layout: Layout) -> bool:
        """Whether its records may have our object, be it mapped or carried in and not mapped."""
        unmapped = self.hides_fields and layout.name not in self.mappings.get("properties", ())
        return unmapped or self.maps_ours(layout)

    def our_format(self, layout: Layout) -> str | None:
        """Return the format stamped on our mapping, or None if the index does not have it."""
        stems = self.fields.get(layout.field("stems"), {})
        stamp: str | None = stems.get("meta", {}).get("es_keyphrase")
        return stamp


def leaves(mapping: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Mapping[str, Any]]]:
    """Yield the full name and the mapping of each field that has no properties of its own."""
    for name, field in mapping.get("properties", {}).items():
        if "properties" in field:
            yield from leaves(field, f"{prefix}{name}.")
        else:
            yield prefix + name, field


def mapped_names(mapping: Mapping[str, Any], prefix: str = "") -> set[str]:
    """Name all that counts towards an index's limit on fields: objects and multi-fields too."""
    names = set(mapping.get("runtime", ()))
    for name, field in (*mapping.get("properties", {}).items(), *mapping.get("fields", {}).items()):
        names |= {prefix + name, *mapped_names(field, f"{prefix}{name}.")}
    return names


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

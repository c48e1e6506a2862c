"""What an index is like, whether writing to it is safe, and making it ready."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import orjson

from ...core.errors import ClusterError, ModelError
from ...core.resources import mapping_text
from ...text.records import Fields
from ..client.connection import Cluster, path
from ..client.failures import RequestError
from ..store.layout import FORMAT, Layout
from ..store.state import model_index, names_over

INTO = "Use `--into NEW`, which only reads this index."
_PLAIN_TYPES = {"boolean", "byte", "date", "double", "float", "integer", "ip", "keyword", "long"}
# Elastic Serverless manages these itself, and refuses them.
_MANAGED = (
    "index.auto_expand_replicas",
    "index.number_of_shards",
    "index.mapping.depth",
    "index.mapping.nested_",
    "index.max_",
)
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


def name_taken(index: str, layout: Layout) -> str:
    return (
        f"{index!r} already has a field named {layout.name!r} that is not ours. "
        "Choose another name for our fields with --object-name."
    )


def reading_problems(index: Index, layout: Layout) -> list[str]:
    """List what rules out even copying from an index."""
    problems = []
    if _source_mode(index) == "disabled":
        problems.append(
            f"{index.name!r} has _source disabled, so its text cannot be read. Load the records "
            "from their files with `es-keyphrase index NEW FILE`."
        )
    names = [*index.mappings.get("properties", ()), *index.mappings.get("runtime", ())]
    stamp = index.our_format(layout)
    if stamp is None and any(name.split(".")[0] == layout.name for name in names):
        problems.append(name_taken(index.name, layout))
    elif stamp not in (None, str(FORMAT)):
        problems.append(f"{index.name!r} has our fields in format {stamp}. Upgrade es-keyphrase.")
    return problems


def writing_problems(index: Index, layout: Layout) -> list[str]:
    """List why updates to an index would harm its records, or fail."""
    problems = reading_problems(index, layout)
    source = index.mappings.get("_source", {})
    causes = {
        "does not show its mapping to this user, who needs view_index_metadata": not index.known,
        "filters its _source, so an update would lose the filtered fields for good": (
            source.get("includes") or source.get("excludes")
        ),
        "has no sequence numbers, so an update could undo a concurrent edit": index.is_set(
            "disable_sequence_numbers"
        ),
        "backs a data stream, which would lose our mapping at its next rollover": index.data_stream,
        "accepts no updates": (
            index.setting("mode") == "time_series" or index.is_set("append_only.enabled")
        ),
        "flattens objects, so it cannot hold ours": (
            str(index.mappings.get("subobjects")).lower() == "false"
            or "columnar" in index.setting("mode", "")
        ),
        "is blocked for writes (index.blocks)": any(
            index.is_set(f"blocks.{kind}")
            for kind in ("write", "read_only", "read_only_allow_delete")
        ),
    }
    return problems + [
        f"{index.name!r} {cause}. {INTO}" for cause, holds in causes.items() if holds
    ]


def cautions(index: Index) -> list[str]:
    """List what is worth knowing, but no reason to stop."""
    if _source_mode(index) == "synthetic" or index.is_set("derived_source.enabled"):
        return [
            f"{index.name!r} rebuilds _source from its fields, which may reorder arrays: "
            "some records may be enriched a second time."
        ]
    return []


def _source_mode(index: Index) -> str:
    source = index.mappings.get("_source", {})
    if source.get("enabled") is False:
        return "disabled"
    usual = "synthetic" if index.setting("mode") == "logsdb" else "stored"
    return str(source.get("mode") or index.setting("mapping.source.mode", usual)).lower()


def has_external_version(hit: Mapping[str, Any]) -> bool:
    """A version that the cluster counts itself can never outrun the shard's writes."""
    return bool(hit["_version"] > hit["_seq_no"] + 1)


def externally_versioned(hit: Mapping[str, Any]) -> str:
    return (
        f"{hit['_index']!r} is written with external versions (record {hit['_id']!r} is one), so "
        f"an update of ours would make the writer's next one fail. {INTO} Or mine with --no-fill, "
        "and add the fields as you write, with `es_keyphrase.enrich_actions`."
    )


def version_problems(cluster: Cluster, name: str) -> list[str]:
    """Look for external versions where they show best: on the oldest writes."""
    body = {
        "size": 1_000,
        "sort": [{"_seq_no": {"order": "asc", "unmapped_type": "long"}}],
        "_source": False,
        "seq_no_primary_term": True,
        "version": True,
        "track_total_hits": False,
    }
    hits = cluster.search(name, body)["hits"]["hits"]
    return [externally_versioned(hit) for hit in hits if has_external_version(hit)][:1]


def refuse(problems: list[str]) -> None:
    if problems:
        raise ClusterError(problems[0])


def add_mapping(cluster: Cluster, index: Index, layout: Layout) -> None:
    """Map our fields unless they are, so that `manage` is needed at most once."""
    if index.our_format(layout) is None:
        cluster.call("PUT", path(index.name, "_mapping"), layout.mapping())


def create(cluster: Cluster, name: str, body: Mapping[str, Any]) -> bool:
    """Create an index, and return False if it was there."""
    try:
        cluster.call("PUT", path(name), body)
    except RequestError as error:
        if "resource_already_exists_exception" in error.kinds:
            return False
        if error.status != 400:
            raise
        settings = body.get("settings", {})
        fewer = {key: value for key, value in settings.items() if not key.startswith(_MANAGED)}
        if fewer != settings:
            return create(cluster, name, {**body, "settings": fewer})
        # This request holds no record, so the server's reason quotes none.
        raise ClusterError(
            f"The cluster would not create {name!r}: {error.reasons}. Choose another name, or "
            "correct the index template or the field names."
        ) from None
    return True


def create_apart(cluster: Cluster, name: str, body: Mapping[str, Any]) -> None:
    """Create an index of our own, free of what a template meant for the user's gave it.

    An alias would show it to their queries, and a lifecycle policy would delete it in time.
    """
    if not create(cluster, name, body):
        return
    entry = cluster.call("GET", path(name), params={"flat_settings": True})[name]
    removals = [{"remove": {"index": name, "alias": alias}} for alias in entry.get("aliases", ())]
    if removals:
        cluster.call("POST", "/_aliases", {"actions": removals})
    if entry["settings"].get("index.lifecycle.name"):
        cluster.call("POST", path(name, "_ilm", "remove"))


def create_model_index(cluster: Cluster, index: str) -> None:
    name = model_index(index)
    present = describe_if_present(cluster, name)
    if not present:
        create_apart(cluster, name, orjson.loads(mapping_text("model-index.json")))
    elif "blob" not in present[0].mappings.get("properties", ()):
        raise ModelError(f"{name!r} exists and is not a store of models. Rename or delete it.")


def records_index(fields: Fields, layout: Layout) -> dict[str, Any]:
    """The body that creates an index for records from files."""
    properties: dict[str, Any] = {
        name: {"type": "keyword", "ignore_above": 8191} for name in fields.names if name != "_id"
    }
    properties.update({name: {"type": "text"} for name in fields.text})
    properties.update(layout.mapping()["properties"])
    return {"mappings": {"date_detection": False, "properties": properties}}


def refresh(cluster: Cluster, name: str, *, required: bool = True) -> None:
    """Make what was written searchable. A source that may only be read is left to its own pace."""
    try:
        cluster.call("POST", path(name, "_refresh"))
    except RequestError as error:
        if error.status != 403:
            raise
        if required:
            _log.warning("%r may not be refreshed, so changes show at its next own refresh.", name)

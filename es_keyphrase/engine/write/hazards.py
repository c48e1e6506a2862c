"""What rules out copying from an index or updating it, as far as a few requests can tell."""

from collections.abc import Mapping
from typing import Any

from ...core.errors import ClusterError
from ..client.connection import Cluster
from ..store.layout import FORMAT, Layout
from .indices import Index

INTO = "Use `into=NEW`, which only reads this index."


def name_taken(index: str, layout: Layout) -> str:
    return (
        f"{index!r} already has a field named {layout.name!r} that is not ours. "
        "Choose another name for our fields with `object_name=`."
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
        f"an update of ours would make the writer's next one fail. {INTO} Or mine with "
        "`fill=False`, and add the fields as you write, with `es_keyphrase.enrich_actions`."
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

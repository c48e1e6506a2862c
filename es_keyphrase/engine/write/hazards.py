"""What rules out copying from an index or updating it, as far as a few requests can tell."""

from collections.abc import Mapping
from typing import Any

from ...core.errors import ClusterError
from ..client.connection import Cluster
from ..store.layout import FIELDS_FORMAT, Layout
from ..store.mapping import additions
from . import indices
from .indices import Index

INTO = "Use `into=NEW`, which only reads this index."
_EXTERNAL = "is written with external versions, so our update would make the writer's next one fail"


def name_taken(index: str, layout: Layout) -> str:
    return (
        f"{index!r} already has a field named {layout.name!r} that is not ours. "
        "Choose another name for our fields with `object_name=`."
    )


def reading_problems(index: Index, layout: Layout) -> list[str]:
    """List what rules out even copying from an index."""
    problems = []
    if index.source_mode == "disabled":
        problems.append(
            f"{index.name!r} has _source disabled, so its text cannot be read. Load the records "
            "from their files with `es-keyphrase index NEW FILE`."
        )
    names = [*index.mappings.get("properties", ()), *index.mappings.get("runtime", ())]
    stamp = index.our_format(layout)
    if not index.maps_ours(layout) and any(name.split(".")[0] == layout.name for name in names):
        problems.append(name_taken(index.name, layout))
    elif stamp is not None and int(stamp) > FIELDS_FORMAT:
        problems.append(f"{index.name!r} has our fields in format {stamp}. Upgrade es-keyphrase.")
    return problems


def in_place_problems(
    cluster: Cluster, name: str, layout: Layout, *, updates: bool = True
) -> list[str]:
    """List why our fields cannot go into an index's own records. Writes nothing.

    Without `updates`, only our mapping is to be added, and the application writes the fields.
    """
    problems = []
    for index in indices.describe(cluster, name):
        causes = why_no_writes(index) + _why_no_updates(index) if updates else []
        causes += _why_no_mapping(cluster, index)
        problems += reading_problems(index, layout) or _limit_problems(index, layout)
        problems += disk_problems(index)
        problems += [f"{index.name!r} {cause}. {INTO}" for cause in dict.fromkeys(causes)]
    if updates and not problems and (hit := _externally_versioned_hit(cluster, name)):
        return [externally_versioned(hit)]
    return problems


def removal_problems(cluster: Cluster, index: Index, layout: Layout) -> list[str]:
    """List why our fields cannot be taken out of an index's records."""
    causes = why_no_writes(index) + _why_no_updates(index)
    if not causes and _externally_versioned_hit(cluster, index.name):
        causes = [_EXTERNAL]
    problems = reading_problems(index, layout) + disk_problems(index)
    return problems + [f"{index.name!r} {cause}." for cause in causes]


def _limit_problems(index: Index, layout: Layout) -> list[str]:
    if not (added := additions(index.mappings, layout)):
        return []
    needed = len(indices.mapped_names(index.mappings) | indices.mapped_names(added))
    if needed <= index.field_limit:
        return []
    return [
        f"{index.name!r} may have {index.field_limit:,} fields, and with ours it would have "
        f"{needed:,}. Raise its index.mapping.total_fields.limit. Or use `into=NEW`."
    ]


def disk_problems(index: Index) -> list[str]:
    """The cluster sets this block itself, so a copy beside the index would meet it too."""
    if not index.is_set("blocks.read_only_allow_delete"):
        return []
    return [
        f"{index.name!r} takes no writes, since a data node's disk is past the flood-stage "
        "watermark (index.blocks.read_only_allow_delete). Free or add disk; the cluster lifts the "
        "block once the disk is below the high watermark. If it was set by hand, take it off."
    ]


def why_no_writes(index: Index) -> list[str]:
    """List why we can keep no fields of ours in an index's records, be they copies or its own."""
    source = index.mappings.get("_source", {})
    return _why_not_ours_to_change(index) + _that_hold(
        {
            "does not show its mapping to this user, who needs view_index_metadata": (
                not index.known
            ),
            "filters its _source, so an update would lose the filtered fields for good": (
                source.get("includes") or source.get("excludes")
            ),
            "backs a data stream, which would lose our mapping at its next rollover": (
                index.data_stream
            ),
            "accepts no updates": (
                index.setting("mode") == "time_series" or index.is_set("append_only.enabled")
            ),
            "has no sequence numbers, so an update could undo a concurrent edit": (
                not index.has_sequence_numbers
            ),
            "is blocked for writes (index.blocks)": (
                index.is_set("blocks.write") or index.is_set("blocks.read_only")
            ),
        }
    )


def _why_not_ours_to_change(index: Index) -> list[str]:
    return _that_hold(
        {
            "is a replication follower, which takes changes from its leader alone": (
                index.is_set("xpack.ccr.following_index")
                or index.setting("plugins.replication.follower.leader_index")
            ),
            "derives _source from its fields, which ours do not allow": (
                index.source_mode == "derived"
            ),
        }
    )


def _why_no_mapping(cluster: Cluster, index: Index) -> list[str]:
    return _why_not_ours_to_change(index) + _that_hold(
        {
            "flattens objects, so it cannot hold ours": index.flattens_objects,
            "has synthetic _source, which keeps our fields whole only from Elasticsearch 8.16": (
                index.source_mode == "synthetic" and _runs_before(cluster, (8, 16))
            ),
        }
    )


def _why_no_updates(index: Index) -> list[str]:
    fed = {target for field in index.fields.values() for target in field.get("copy_to", ())}
    return [
        f"copies text into {name!r}, a semantic_text field of the form before 8.18, for which the "
        "cluster refuses partial updates"
        for name in index.inference_objects
        if name in fed
    ]


def _that_hold(causes: Mapping[str, Any]) -> list[str]:
    return [cause for cause, holds in causes.items() if holds]


def _runs_before(cluster: Cluster, release: tuple[int, int]) -> bool:
    """Whether the server is known to be older than a release. Serverless always says 8.11."""
    version = (cluster.optional("GET", "/") or {}).get("version")
    if not version or version.get("build_flavor") == "serverless":
        return False
    return tuple(map(int, version["number"].split(".")[:2])) < release


def has_external_version(hit: Mapping[str, Any]) -> bool:
    """A version that the cluster counts itself can never outrun the shard's writes."""
    return bool(hit["_version"] > hit["_seq_no"] + 1)


def externally_versioned(hit: Mapping[str, Any]) -> str:
    return (
        f"{hit['_index']!r} {_EXTERNAL} (record {hit['_id']!r} has one). {INTO} Or mine with "
        "`fill=False`, and add the fields as you write, with `es_keyphrase.enrich_actions`."
    )


def _externally_versioned_hit(cluster: Cluster, name: str) -> Mapping[str, Any] | None:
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
    return next(filter(has_external_version, hits), None)


def refuse(problems: list[str]) -> None:
    if problems:
        raise ClusterError(problems[0])

"""Creating indices, and adding our mapping to one."""

from collections.abc import Mapping
from typing import Any

from ...core.errors import ClusterError
from ...text.records import Fields
from ..client.connection import Cluster, path
from ..client.failures import RequestError
from ..store.layout import Layout
from ..store.mapping import additions
from .indices import Index

_OF_PLUGINS = ("index.plugins.",)
_REMEDY = "Choose another name, or correct the index template or the field names."
# Elastic Serverless manages these itself, and refuses them.
_MANAGED = (
    "index.auto_expand_replicas",
    "index.number_of_shards",
    "index.mapping.depth",
    "index.mapping.nested_",
    "index.max_",
)


def add_mapping(cluster: Cluster, index: Index, layout: Layout) -> None:
    """Map those of our fields that are not, so that `manage` is needed once for each format."""
    if body := missing_mapping(index, layout):
        cluster.call("PUT", path(index.name, "_mapping"), body)


def missing_mapping(index: Index, layout: Layout) -> dict[str, Any] | None:
    """Return the body that adds what an index lacks of our mapping, if anything."""
    body = additions(index.mappings, layout)
    is_first = layout.name not in index.mappings.get("properties", ())
    if body and is_first and index.source_mode == "synthetic":
        # Or the cluster would sort the keywords, and part them from their scores. An object
        # cannot be given this later.
        body["properties"][layout.name]["synthetic_source_keep"] = "all"
    return body


def create(cluster: Cluster, name: str, body: Mapping[str, Any], remedy: str = _REMEDY) -> bool:
    """Create an index, and return False if it was there. A refusal names the `remedy`."""
    try:
        cluster.call("PUT", path(name), body)
    except RequestError as error:
        if "resource_already_exists_exception" in error.kinds:
            return False
        if error.status != 400:
            raise
        settings = body.get("settings", {})
        # A server without a plugin does not know its settings; that says nothing of the others.
        optional = _OF_PLUGINS if any(key.startswith(_OF_PLUGINS) for key in settings) else _MANAGED
        fewer = {key: value for key, value in settings.items() if not key.startswith(optional)}
        if fewer != settings:
            return create(cluster, name, {**body, "settings": fewer}, remedy)
        # This request holds no record, so the server's reason quotes none.
        raise ClusterError(
            f"The cluster would not create {name!r}: {error.reasons}. {remedy}"
        ) from None
    return True


def records_index(fields: Fields, layout: Layout) -> dict[str, Any]:
    """The body that creates an index for records from files."""
    properties: dict[str, Any] = {
        name: {"type": "keyword", "ignore_above": 8191} for name in fields.names if name != "_id"
    }
    properties.update({name: {"type": "text"} for name in fields.text})
    properties.update(layout.mapping()["properties"])
    return {"mappings": {"date_detection": False, "properties": properties}}

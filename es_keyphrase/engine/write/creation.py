"""Creating indices, and adding our mapping to one."""

from collections.abc import Mapping
from typing import Any

import orjson

from ...core.errors import ClusterError, ModelError
from ...core.resources import mapping_text
from ...text.records import Fields
from ..client.connection import Cluster, path
from ..client.failures import RequestError
from ..store.layout import Layout
from ..store.state import model_index
from .indices import Index, describe_if_present

_OF_PLUGINS = ("index.plugins.",)
# Elastic Serverless manages these itself, and refuses them.
_MANAGED = (
    "index.auto_expand_replicas",
    "index.number_of_shards",
    "index.mapping.depth",
    "index.mapping.nested_",
    "index.max_",
)


def add_mapping(cluster: Cluster, index: Index, layout: Layout) -> None:
    """Map our fields unless they are, so that `manage` is needed at most once."""
    if index.our_format(layout) is None:
        cluster.call("PUT", path(index.name, "_mapping"), mapping_for([index], layout))


def mapping_for(found: list[Index], layout: Layout) -> dict[str, Any]:
    """Return the body that adds our fields to these indices."""
    body = layout.mapping()
    if any(index.source_mode == "synthetic" for index in found):
        # Or the cluster would sort the keywords, and part them from their scores.
        body["properties"][layout.name]["synthetic_source_keep"] = "all"
    return body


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
        # A server without a plugin does not know its settings; that says nothing of the others.
        optional = _OF_PLUGINS if any(key.startswith(_OF_PLUGINS) for key in settings) else _MANAGED
        fewer = {key: value for key, value in settings.items() if not key.startswith(optional)}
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

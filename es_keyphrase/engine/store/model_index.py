"""Making the hidden index that holds a state and its models, and keeping it to itself."""

import orjson

from ...core.errors import ClusterError, ModelError
from ...core.resources import mapping_text
from ..client.connection import Cluster, path
from ..client.failures import RequestError
from ..query.scan import count
from ..write.creation import create
from .state import State

_OWN_TEMPLATE = (
    "An index template of yours matches that name. Narrow its pattern, or add an empty template "
    "of higher priority for '@*.keyphrase-models'."
)


def prepare_model_index(cluster: Cluster, state: State) -> None:
    """Create a state's model index unless it is there, and take off what a template gave it.

    An alias would show its chunks to the user's queries, and a lifecycle policy would delete it in
    time. Each job that writes looks again, so that one which was refused here skips nothing.
    """
    name = state.model_index
    try:
        reply = cluster.call("GET", path(name), params={"flat_settings": True})
    except RequestError as error:
        if error.status == 403 and state.generations:
            return  # it is there, and this user may only write records
        if error.status != 404:
            raise
        create(cluster, name, orjson.loads(mapping_text("model-index.json")), _OWN_TEMPLATE)
        reply = cluster.call("GET", path(name), params={"flat_settings": True})
    if "blob" not in reply.get(name, {}).get("mappings", {}).get("properties", ()):
        raise ModelError(f"{name!r} exists and is not a store of models. Rename or delete it.")
    # Elasticsearch keeps a template's filter of `_source`, which would drop parts of what we store.
    source = reply[name]["mappings"].get("_source", {})
    if (source.get("includes") or source.get("excludes")) and not state.old_name:
        if not count(cluster, name):
            cluster.call("DELETE", path(name))
        raise ClusterError(f"The model index {name!r} would filter its _source. {_OWN_TEMPLATE}")
    removals = [{"remove": {"index": name, "alias": one}} for one in reply[name].get("aliases", ())]
    try:
        if removals:
            cluster.call("POST", "/_aliases", {"actions": removals})
        if reply[name]["settings"].get("index.lifecycle.name"):
            cluster.call("POST", path(name, "_ilm", "remove"))
    except RequestError as error:
        if error.status != 403:
            raise
        raise ClusterError(
            f"The model index {name!r} has an alias or a lifecycle policy, perhaps from an index "
            "template, and this user may not take it off. Have an administrator do that, or grant "
            f"manage on {name!r} and on the alias."
        ) from None

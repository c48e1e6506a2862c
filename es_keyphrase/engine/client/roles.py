"""The least role that the jobs need, in Elasticsearch's terms."""

from typing import Any

from ..store.state import State, model_index
from .connection import Cluster

_READ = ["read", "view_index_metadata"]


def least_role(state: State, concrete: list[str]) -> dict[str, Any]:
    """The body for `PUT _security/role/NAME`. With our mapping in place, it needs no `manage`.

    `concrete` are the indices behind the source's name, which a grant on an alias does not cover.
    """
    writes = ["index", "maintenance"]
    if state.is_copy:
        writes += ["delete", "create_index", "auto_configure"]
    store = [*_READ, "write", "maintenance", "create_index", "delete_index"]
    grants = dict.fromkeys([state.source, *concrete], _READ if state.is_copy else _READ + writes)
    grants.update({state.target: _READ + writes, model_index(state.target): store})
    return {"indices": [{"names": [name], "privileges": rights} for name, rights in grants.items()]}


def missing_rights(cluster: Cluster, role: dict[str, Any]) -> list[str] | None:
    """List what this user lacks of a role, or None where the server cannot be asked."""
    reply = cluster.optional("POST", "/_security/user/_has_privileges", {"index": role["indices"]})
    if not reply or "index" not in reply:
        return None
    return [
        f"{right} on {name!r}"
        for name, rights in reply["index"].items()
        for right, held in rights.items()
        if not held
    ]

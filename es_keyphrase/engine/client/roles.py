"""The least role that the jobs need, in Elasticsearch's terms and in OpenSearch's."""

from typing import Any

from ..store.state import State
from .connection import Cluster

RoleBody = dict[str, Any]

_READ = ["read", "view_index_metadata"]
_UPDATE = [*_READ, "index", "maintenance"]
_COPY = [*_UPDATE, "delete", "create_index", "auto_configure", "manage"]
_MODEL = [*_READ, "write", "maintenance", "create_index", "delete_index", "manage"]

_OPENSEARCH_ACTIONS = {
    "read": ["read"],
    "view_index_metadata": [
        "indices:admin/get",
        "indices:admin/aliases/get",
        "indices:admin/mappings/get",
        "indices:monitor/settings/get",
    ],
    "index": ["index"],
    "maintenance": ["indices:admin/refresh*"],
    "write": ["write"],
    "delete": ["delete"],
    "create_index": ["create_index"],
    "delete_index": ["indices:admin/delete"],
    "auto_configure": ["indices:admin/mapping/auto_put"],
    "manage": ["manage"],
}
# OpenSearch grants these for the cluster as a whole. None of its action groups has the last.
_OPENSEARCH_CLUSTER = [
    "cluster:monitor/main",
    "indices:data/write/bulk",
    "indices:data/read/mget",
    "indices:data/read/msearch",
    "indices:data/read/scroll",
    "indices:data/read/scroll/clear",
]


def least_role(state: State, concrete: list[str]) -> RoleBody:
    """The body for Elasticsearch's `PUT _security/role/NAME`.

    It has `manage` only on indices that we create, to take a template's lifecycle policy off them.
    `concrete` are the indices behind the source's name, which a grant on an alias does not cover.
    """
    grants = dict.fromkeys([state.source, *concrete], _READ if state.is_copy else _UPDATE)
    if state.is_copy:
        grants[state.target] = _COPY
    grants[state.model_index] = _MODEL
    return {"indices": [{"names": [name], "privileges": rights} for name, rights in grants.items()]}


def for_opensearch(role: RoleBody) -> RoleBody:
    """The same role as the body for `PUT _plugins/_security/api/roles/NAME`."""
    grants = [
        {
            "index_patterns": grant["names"],
            "allowed_actions": [
                action for right in grant["privileges"] for action in _OPENSEARCH_ACTIONS[right]
            ],
        }
        for grant in role["indices"]
    ]
    return {"cluster_permissions": _OPENSEARCH_CLUSTER, "index_permissions": grants}


def missing_rights(cluster: Cluster, role: RoleBody, unmapped: list[str]) -> list[str] | None:
    """List the rights that this user needs and lacks, or None where the server cannot be asked.

    Only the `unmapped` indices, which are still to get our mapping, are sure to need `manage`.
    """
    needs = [
        {**grant, "privileges": [right for right in grant["privileges"] if right != "manage"]}
        for grant in role["indices"]
    ]
    if unmapped:
        needs.append({"names": unmapped, "privileges": ["manage"]})
    reply = cluster.optional("POST", "/_security/user/_has_privileges", {"index": needs})
    if not reply or "index" not in reply:
        return None
    return [
        f"{right} on {name!r}"
        for name, rights in reply["index"].items()
        for right, held in rights.items()
        if not held
    ]

"""The index that holds a copy: whether it will do, and making it."""

import logging
from collections.abc import Iterator, Mapping
from typing import Any

from ...core.errors import ClusterError
from ..client.connection import Cluster, path
from ..client.failures import RequestError
from ..query.scan import count
from ..store.names import names_over
from ..store.state import State
from . import creation, hazards, indices
from .copy_mapping import copy_index, what_a_copy_lacks
from .indices import Index

# A lifecycle policy that was meant for the source would delete its copy in time. ISM attaches one
# by the index's name, some seconds after its creation, so it is only stopped by this setting.
_NO_POLICY = {"index.plugins.index_state_management.auto_manage": False}
_NEW_NAME = "Give `into=` a new name"


def copy_problems(cluster: Cluster, state: State, *, first: bool) -> list[str]:
    """List why the source cannot be copied into the target. `first`: it is not ours yet."""
    layout, target = state.layout, state.target
    sources = indices.describe(cluster, state.source)
    found = [why for index in sources for why in hazards.reading_problems(index, layout)]
    targets = indices.describe_if_present(cluster, target)
    foreign = first or any(index.our_format(layout) is None for index in targets)
    if {index.name for index in sources} & {index.name for index in targets}:
        found.append(f"{target!r} is part of {state.source!r}. {_NEW_NAME}.")
    elif len(targets) > 1 or (targets and foreign and count(cluster, target)):
        found.append(f"{target!r} already holds records that are not our copies. {_NEW_NAME}.")
    for index in targets or _as_templates_would_make_it(cluster, target):
        found += hazards.reading_problems(index, layout) + hazards.disk_problems(index)
        causes = hazards.why_no_writes(index)
        if index.requires_routing and not all(source.requires_routing for source in sources):
            causes.append("requires routing, which the records may lack")
        found += [
            f"{target!r}{'' if targets else ', as an index template would make it,'} {cause}. "
            f"{_NEW_NAME}, one that no index template matches."
            for cause in causes
        ]
    return found


def _as_templates_would_make_it(cluster: Cluster, name: str) -> list[Index]:
    """Describe an index that is not there yet, if this user may ask and a template matches."""
    reply = cluster.optional("POST", path("_index_template", "_simulate_index", name))
    made = (reply or {}).get("template")
    if not made:
        return []
    return [Index(name, dict(_dotted(made.get("settings", {}))), made.get("mappings", {}))]


def _dotted(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def prepare_copy(cluster: Cluster, state: State) -> None:
    """Create the copy unless it is there, and see that it can take the records."""
    hazards.refuse(copy_problems(cluster, state, first=False))
    if is_new := not indices.describe_if_present(cluster, state.target):
        sources = indices.describe(cluster, state.source)
        for caution in what_a_copy_lacks(sources):
            logging.getLogger("es_keyphrase").warning(caution)
        body = copy_index(sources, state.layout)
        body["settings"].update(_NO_POLICY)
        creation.create(cluster, state.target, body)
        hazards.refuse(
            copy_problems(cluster, state, first=False)
        )  # a template may have had its say
    if not count(cluster, state.target):
        _set_apart(cluster, state, is_new=is_new)
    for index in indices.describe(cluster, state.target):
        creation.add_mapping(cluster, index, state.layout)


def _set_apart(cluster: Cluster, state: State, *, is_new: bool) -> None:
    """Take off the copy what a template gave it along with the source: aliases and a policy.

    Through such an alias, the user's queries would find each record twice. This is done for as
    long as the copy is empty, so that a run which was refused here cannot skip it the next time.
    """
    (copy,) = indices.describe(cluster, state.target)
    shared = {name for names in names_over(cluster, state.source) for name in names}
    own = {name for names in names_over(cluster, copy.name) for name in names} - {copy.name}
    aliases = own if is_new else own & shared  # later on, the user may have given it others
    try:
        if aliases:
            removals = [{"remove": {"index": copy.name, "alias": alias}} for alias in aliases]
            cluster.call("POST", "/_aliases", {"actions": removals})
        if copy.setting("lifecycle.name"):
            cluster.call("POST", path(copy.name, "_ilm", "remove"))
    except RequestError as error:
        if error.status != 403:
            raise
        raise ClusterError(
            f"An index template gave {copy.name!r} an alias or a lifecycle policy of the source, "
            "which this user may not take off, so nothing was copied. Have an administrator take "
            f"it off. Or delete {copy.name!r}, and give `into=` a name that no template matches."
        ) from None

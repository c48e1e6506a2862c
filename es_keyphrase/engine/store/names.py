"""Which state serves a name: its own, its copy's, or that of another name for the same records."""

from hashlib import sha256
from typing import Any, NamedTuple

import orjson

from ...core.errors import ModelError, SettingsError
from ..client.connection import Cluster, path
from ..client.failures import RequestError
from .state import State, read_state, search_states

Views = dict[str, dict[str, Any]]
"""An index's own name, first, and its aliases, each with what it hides of that index.

That is an alias's filter and search routing: nothing, for a name that shows every record.
"""


class HiddenCopiesError(ModelError):
    """A name has no state of its own, and this user may not look for its copies."""


class Served(NamedTuple):
    """What answers a query that names some index or alias."""

    state: State
    target: str  # the name to search
    narrowed: bool  # whether that name hides records which the model may have learned from


def visible_state(cluster: Cluster, index: str) -> State | None:
    """Like `read_state`, for a name whose model index this user need have no right to."""
    try:
        return read_state(cluster, index)
    except RequestError as error:
        if error.status != 403:
            raise
        return None


def find_state(cluster: Cluster, index: str) -> State | None:
    """Read a name's own state, or else that of its one copy."""
    if state := visible_state(cluster, index):
        return state
    try:
        copies = [state.target for state in search_states(cluster, index)]
    except RequestError as error:
        if error.status != 403:
            raise
        read_state(cluster, index)  # a refusal of its own model index says more
        raise HiddenCopiesError(
            f"{index!r} has no model of its own, and this user may not search the model indices "
            "for a copy of it. Name the copy, or give `mine` `in_place=True` or `into=NEW`."
        ) from None
    if len(copies) > 1:
        raise SettingsError(f"{index!r} has several copies: {', '.join(copies)}. Name one of them.")
    return read_state(cluster, copies[0] if copies else index)


def mined_indices(cluster: Cluster) -> list[str]:
    """List the indices with a live model that this user may see."""
    try:
        return [state.target for state in search_states(cluster) if state.live]
    except RequestError as error:
        if error.status != 403:
            raise
        raise HiddenCopiesError(
            "This user may not search the model indices, so they cannot be listed. Name the index."
        ) from None


def names_over(cluster: Cluster, index: str) -> list[Views]:
    """Return the Views of each index behind a name; none, if this user may not see aliases."""
    reply = cluster.optional("GET", path(index, "_alias")) or {}
    return [
        {
            name: {key: alias[key] for key in ("filter", "search_routing") if key in alias}
            for name, alias in {concrete: {}, **entry.get("aliases", {})}.items()
        }
        for concrete, entry in reply.items()
    ]


def overlapping_states(cluster: Cluster, index: str, members: list[Views]) -> list[State]:
    """Find the other names under which fields of ours were written to what `names_over` gave."""
    names = {name for one in members for name in one} - {index}
    return [state for name in sorted(names) if (state := visible_state(cluster, name))]


def view_of(cluster: Cluster, index: str) -> str:
    """Return a digest of what a name hides, or "" if it hides nothing."""
    rules = {
        orjson.dumps(one[index], option=orjson.OPT_SORT_KEYS)
        for one in names_over(cluster, index)
        if one.get(index)
    }
    return sha256(b"".join(sorted(rules))).hexdigest()[:16] if rules else ""


def served(cluster: Cluster, index: str) -> Served:
    """Find what answers queries on a name. Raises where nothing does."""
    try:
        state, refusal = find_state(cluster, index), None
    except (HiddenCopiesError, RequestError) as error:
        if isinstance(error, RequestError) and error.status != 403:
            raise
        state, refusal = None, error
    if state:
        return Served(state, state.target, _filter_changed(cluster, index, state))
    if borrowed := _borrowed(cluster, index):
        return borrowed
    raise refusal or no_model(cluster, index)


def _filter_changed(cluster: Cluster, index: str, state: State) -> bool:
    """Whether an alias was given a filter, or another one, after its model was stored."""
    if index != state.source or state.live is None or state.live.view is None:
        return False
    changed = view_of(cluster, index) not in ("", state.live.view)
    if changed and state.is_copy:
        raise ModelError(
            f"The filter of {index!r} has changed since it was copied, so the copy holds other "
            f"records. Run `es-keyphrase mine {state.target}`."
        )
    return changed


def _borrowed(cluster: Cluster, index: str) -> Served | None:
    """Find the state of another name that shows every record of this one.

    Raises where only some of the records are mined, or under several models.
    """
    members = names_over(cluster, index)
    if not (states := overlapping_states(cluster, index, members)):
        return None
    for state in states:
        if all(one.get(state.target) in ({}, one.get(index, {})) for one in members):
            same_filters = all(one[state.target] == one.get(index, {}) for one in members)
            same = same_filters and len(names_over(cluster, state.target)) == len(members)
            return Served(state, index, not same or _filter_changed(cluster, state.target, state))
    raise ModelError(
        f"No one model covers all the records of {index!r}. Name what was mined "
        f"({', '.join(repr(state.target) for state in states)}), or run `es-keyphrase remove` "
        f"there and mine {index!r}."
    )


def too_narrow(index: str, state: State) -> ModelError:
    """Say why a name that `served` calls narrowed may not show what the model learned."""
    if index == state.target:
        return ModelError(
            f"The filter of {index!r} has changed since it was mined, so its model knows records "
            f"that it now hides. Run `es-keyphrase mine {index}`."
        )
    return ModelError(
        f"{index!r} shows only some of the records that the model of {state.target!r} learned "
        f"from, so it serves `search` and `similar` alone. Name {state.target!r}, or give "
        f"{index!r} a model of its own: run `mine` on it with `into=NEW`."
    )


def no_model(cluster: Cluster, index: str, state: State | None = None) -> ModelError:
    """Say why a name has no live model. Raises instead if the index itself is missing."""
    cluster.search(index, {"size": 0, "track_total_hits": False})
    if state and state.pending:
        return ModelError(
            f"The first model of {index!r} is not in use yet. Wait for `es-keyphrase mine "
            f"{index}` to finish, or run it again if it was stopped."
        )
    return ModelError(
        f"{index!r} has no model. Run `mine` on it with `in_place=True`, or with "
        "`into=NEW` to leave the index untouched."
    )

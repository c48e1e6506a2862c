"""One small document that says which model an index uses. Jobs agree through it, with no lock."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any

from ...core.errors import ClusterError, ModelError, SettingsError
from ..client.connection import Cluster, path
from ..client.failures import RequestError
from .layout import DEFAULT_NAME, FORMAT, Layout

if TYPE_CHECKING:
    from .models import Live

_SUFFIX = ".keyphrase-model"
_ATTEMPTS = 50


@dataclass(frozen=True)
class Generation:
    """A stored model, the vector slot that it fills, and how many chunks each part has."""

    version: str
    slot: str
    chunks: dict[str, int]
    keywords_only: bool = False


@dataclass(frozen=True)
class State:
    """Queries read `live` while a job fills `pending`; `previous` is what `rollback` restores.

    It is kept beside `target`, the index that has our fields: `source` itself, or a copy of it.
    """

    source: str
    target: str
    object_name: str = DEFAULT_NAME
    live: Generation | None = None
    previous: Generation | None = None
    pending: Generation | None = None
    slices_done: list[str] = field(default_factory=list)
    vocabulary: dict[str, Any] | None = None
    curation: dict[str, Any] | None = None
    format: int = FORMAT

    @property
    def is_copy(self) -> bool:
        return self.target != self.source

    @property
    def layout(self) -> Layout:
        return Layout(self.object_name)

    @property
    def generations(self) -> dict[str, Generation]:
        roles = {"live": self.live, "pending": self.pending, "previous": self.previous}
        return {role: generation for role, generation in roles.items() if generation}

    def without_models(self) -> "State":
        return replace(self, live=None, previous=None, pending=None, vocabulary=None)


def model_index(index: str) -> str:
    """Name the hidden index that holds an index's state and models."""
    if not index or index[0] in "_-+" or any(sign in index for sign in '*,:<>"?|\\/# '):
        raise SettingsError(
            f"{index!r} is not the name of one index or alias. To work on several indices, "
            "give them an alias and name that."
        )
    return index + _SUFFIX


def _parse(index: str, source: dict[str, Any]) -> State:
    if source.get("format") != FORMAT:
        raise ModelError(
            f"{model_index(index)!r} is in format {source.get('format')}, and this release reads "
            f"format {FORMAT}. Upgrade es-keyphrase."
        )
    try:
        values = {item.name: source[item.name] for item in fields(State)}
        for role in ("live", "previous", "pending"):
            values[role] = values[role] and Generation(**values[role])
        state = State(**values)
    except (KeyError, TypeError):
        raise ModelError(
            f"The state in {model_index(index)!r} is damaged. Restore that index from a snapshot, "
            "or delete it and run `es-keyphrase mine` again."
        ) from None
    # An index and its store that were restored under another name serve that name.
    return replace(state, target=index, source=state.source if state.is_copy else index)


def _fetch(cluster: Cluster, index: str) -> tuple[State | None, dict[str, Any]]:
    """Return the state, and the parameters of a write that succeeds only if it is unchanged."""
    try:
        reply = cluster.call("GET", path(model_index(index), "_doc", "state"))
    except RequestError as error:
        if error.status != 404:
            raise
        return None, {"op_type": "create"}
    guard = {"if_seq_no": reply["_seq_no"], "if_primary_term": reply["_primary_term"]}
    return _parse(index, reply["_source"]), guard


def read_state(cluster: Cluster, index: str) -> State | None:
    """Read the state kept beside exactly this name, as it is now."""
    return _fetch(cluster, index)[0]


def visible_state(cluster: Cluster, index: str) -> State | None:
    """Like `read_state`, for a name whose model index this user need have no right to."""
    try:
        return read_state(cluster, index)
    except RequestError as error:
        if error.status != 403:
            raise
        return None


def find_state(cluster: Cluster, index: str) -> State | None:
    """Read the state that serves a name: its own, or else that of its one copy."""
    if state := visible_state(cluster, index):
        return state
    copies = [state.target for state in _search_states(cluster, {"term": {"source": index}})]
    if len(copies) > 1:
        raise SettingsError(f"{index!r} has several copies: {', '.join(copies)}. Name one of them.")
    return read_state(cluster, copies[0] if copies else index)


def _search_states(cluster: Cluster, query: dict[str, Any]) -> list[State]:
    body = {"query": query, "size": 1_000}
    try:
        hits = cluster.search(f"*{_SUFFIX}", body, expand_wildcards="open,hidden")["hits"]["hits"]
    except RequestError as error:
        if error.status not in (403, 404):
            raise
        return []
    hits = [hit for hit in hits if hit["_source"].get("format") == FORMAT]
    states = [_parse(hit["_index"].removesuffix(_SUFFIX), hit["_source"]) for hit in hits]
    return sorted(states, key=lambda state: state.target)


def names_over(cluster: Cluster, index: str) -> list[dict[str, dict[str, Any]]]:
    """For each index behind a name, map its own name, first, and its aliases to what they hide.

    That is an alias's filter and search routing: nothing, for a name that shows every record.
    """
    reply = cluster.optional("GET", path(index, "_alias")) or {}
    return [
        {
            name: {key: alias[key] for key in ("filter", "search_routing") if key in alias}
            for name, alias in {concrete: {}, **entry.get("aliases", {})}.items()
        }
        for concrete, entry in reply.items()
    ]


def overlapping_states(cluster: Cluster, index: str, members: list[dict[str, Any]]) -> list[State]:
    """Find the other names under which fields of ours were written to what `names_over` gave."""
    names = {name for one in members for name in one} - {index}
    return [state for name in sorted(names) if (state := visible_state(cluster, name))]


def related_state(cluster: Cluster, index: str) -> State | None:
    """Find the state of another name that shows every record of this one.

    Raises where only some of the records are mined, or under several models.
    """
    members = names_over(cluster, index)
    if not (states := overlapping_states(cluster, index, members)):
        return None
    for state in states:
        if all(one.get(state.target) in ({}, one.get(index, {})) for one in members):
            return state
    raise ModelError(
        f"No one model covers all the records of {index!r}. Name what was mined "
        f"({', '.join(repr(state.target) for state in states)}), or run `es-keyphrase remove` "
        f"there and mine {index!r}."
    )


def mined_indices(cluster: Cluster) -> list[str]:
    """List the indices with a live model that this user may see."""
    states = _search_states(cluster, {"ids": {"values": ["state"]}})
    return [state.target for state in states if state.live]


class OpenIndices(dict[str, tuple[float, "Live"]]):
    """The live model of each name that was queried, and until when it may be used unchecked."""


def change_state(cluster: Cluster, index: str, change: Callable[[State | None], State]) -> State:
    """Replace the state by `change` of it, atomically. `change` may be called several times."""
    for _ in range(_ATTEMPTS):
        old, guard = _fetch(cluster, index)
        new = change(old)
        guard["refresh"] = True  # a copy is found by a search for its source's name
        if new == old:
            return new
        try:
            cluster.call(
                "PUT", path(model_index(index), "_doc", "state"), asdict(new), params=guard
            )
        except RequestError as error:
            if error.status != 409:
                raise
        else:
            cluster.memory(OpenIndices).clear()
            return new
    raise ClusterError(f"Other jobs keep changing the model of {index!r}. Try again after them.")


def no_model(cluster: Cluster, index: str) -> ModelError:
    """Say why a name has no live model. Raises instead if the index itself is missing."""
    cluster.search(index, {"size": 0, "track_total_hits": False})
    state = find_state(cluster, index)
    if state and state.pending:
        return ModelError(
            f"The first model of {index!r} is not in use yet. Wait for `es-keyphrase mine "
            f"{index}` to finish, or run it again if it was stopped."
        )
    return ModelError(
        f"{index!r} has no model. Run `mine` on it with `in_place=True`, or with "
        "`into=NEW` to leave the index untouched."
    )

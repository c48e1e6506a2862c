"""One small document that says which model an index uses. Jobs agree through it, with no lock."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any

from ...core.errors import ClusterError, ModelError, SettingsError
from ..client.connection import Cluster, path
from ..client.failures import RequestError
from .layout import DEFAULT_NAME, FIELDS_FORMAT, Layout

if TYPE_CHECKING:
    from .models import Live

STATE_FORMAT = 2

# No template for `INDEX*` or for `*INDEX` matches the name that these make.
_PREFIX, _SUFFIX = "@", ".keyphrase-models"
_OLD_SUFFIX = ".keyphrase-model"
EVERY_MODEL_INDEX = f"{_PREFIX}*{_SUFFIX},*{_OLD_SUFFIX}"
_ID = "state"
_ATTEMPTS = 50


@dataclass(frozen=True)
class Generation:
    """A stored model, the vector slot that it fills, and how many chunks each part has.

    `fields` and `adopted` are its Layout's. `view` is what `names.view_of` gave when it was stored.
    `decided_until` is when the newest decision that it learned from was stored, in milliseconds.
    """

    version: str
    slot: str
    chunks: dict[str, int]
    keywords_only: bool = False
    fields: int = FIELDS_FORMAT
    adopted: bool = False
    view: str | None = None
    decided_until: int = 0


@dataclass(frozen=True)
class State:
    """Queries read `live` while a job fills `pending`; `previous` is what `rollback` restores.

    It is kept beside `target`, the index that has our fields: `source` itself, or a copy of it.
    `old_name` says that it was found in a model index that a release before 0.3 named.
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
    old_name: bool = False

    @property
    def is_copy(self) -> bool:
        return self.target != self.source

    @property
    def model_index(self) -> str:
        return self.target + _OLD_SUFFIX if self.old_name else model_index(self.target)

    @property
    def layout(self) -> Layout:
        """The layout of the newest model, which is what the index must be mapped for."""
        newest = self.pending or self.live
        return self.layout_of(newest) if newest else Layout(self.object_name)

    def layout_of(self, generation: Generation) -> Layout:
        return Layout(self.object_name, generation.fields, generation.adopted)

    @property
    def generations(self) -> dict[str, Generation]:
        roles = {"live": self.live, "pending": self.pending, "previous": self.previous}
        return {role: generation for role, generation in roles.items() if generation}

    def without_models(self) -> "State":
        return replace(self, live=None, previous=None, pending=None, vocabulary=None)


_STORED = [item.name for item in fields(State) if item.name != "old_name"]


def model_index(index: str) -> str:
    """Name the hidden index that is made for an index's state and models."""
    if not index or index[0] in "_-+" or any(sign in index for sign in '*,:<>"?|\\/# '):
        raise SettingsError(
            f"{index!r} is not the name of one index or alias. To work on several indices, "
            "give them an alias and name that."
        )
    return _PREFIX + index + _SUFFIX


def served_by(name: str) -> tuple[str, bool]:
    """Return the index that a model index belongs to, and whether it has an `old_name`."""
    if name.endswith(_OLD_SUFFIX):
        return name.removesuffix(_OLD_SUFFIX), True
    return name[len(_PREFIX) : -len(_SUFFIX)], False


def _parse(hit: dict[str, Any]) -> State:
    name, source = hit["_index"], hit["_source"]
    index, old_name = served_by(name)
    try:
        if source["format"] > STATE_FORMAT:
            raise _too_new(name, f"a state of format {source['format']}", STATE_FORMAT)
        values = {key: source[key] for key in _STORED}
        for role in ("live", "previous", "pending"):
            # A state of format 1 did not say the format of the fields, since there was only one.
            values[role] = values[role] and Generation(**{"fields": 1, **values[role]})
        state = State(**values, old_name=old_name)
        newest = max((one.fields for one in state.generations.values()), default=1)
    except (KeyError, TypeError):
        raise ModelError(
            f"The state in {name!r} is damaged. Restore that index from a snapshot, "
            "or delete it and run `es-keyphrase mine` again."
        ) from None
    if newest > FIELDS_FORMAT:
        raise _too_new(name, f"a model for fields of format {newest}", FIELDS_FORMAT)
    # An index and its store that were restored under another name serve that name.
    return replace(state, target=index, source=state.source if state.is_copy else index)


def _too_new(name: str, what: str, known: int) -> ModelError:
    return ModelError(
        f"{name!r} holds {what}, and this release reads up to {known}. Upgrade es-keyphrase."
    )


def _fetch(cluster: Cluster, index: str) -> tuple[State | None, dict[str, Any]]:
    """Return the state, and the parameters of a write that succeeds only if it is unchanged."""
    failures = []
    for name in (model_index(index), index + _OLD_SUFFIX):
        try:
            reply = cluster.call("GET", path(name, "_doc", _ID))
        except RequestError as error:
            if error.status not in (403, 404):
                raise
            failures.append(error)
        else:
            guard = {"if_seq_no": reply["_seq_no"], "if_primary_term": reply["_primary_term"]}
            return _parse({**reply, "_index": name}), guard
    # A role grants one name or the other, so only a refusal of the present name counts.
    if failures[0].status == 403:
        raise failures[0]
    return None, {"op_type": "create"}


def read_state(cluster: Cluster, index: str) -> State | None:
    """Read the state kept beside exactly this name, as it is now."""
    return _fetch(cluster, index)[0]


def delete_state(cluster: Cluster, state: State) -> None:
    """Delete a state, if it is stored, and leave the rest of its model index."""
    cluster.optional("DELETE", path(state.model_index, "_doc", _ID), refresh=True)


def search_states(cluster: Cluster, source: str | None = None) -> list[State]:
    """Find all the states that this user may read, or those of one source's copies."""
    wanted: list[dict[str, Any]] = [{"ids": {"values": [_ID]}}]
    if source is not None:
        wanted.append({"term": {"source": source}})
    body = {"query": {"bool": {"filter": wanted}}, "size": 1_000}
    hits = cluster.search(EVERY_MODEL_INDEX, body, expand_wildcards="open,hidden")["hits"]["hits"]
    states = {}
    for hit in hits:
        try:
            state = _parse(hit)
        except ModelError:
            if source is not None:
                raise
        else:
            states[state.target] = state
    return [states[target] for target in sorted(states)]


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
        values = asdict(new)
        body = {"format": STATE_FORMAT, **{key: values[key] for key in _STORED}}
        try:
            cluster.call("PUT", path(new.model_index, "_doc", _ID), body, params=guard)
        except RequestError as error:
            if error.status != 409:
                raise
        else:
            cluster.memory(OpenIndices).clear()
            return new
    raise ClusterError(f"Other jobs keep changing the model of {index!r}. Try again after them.")

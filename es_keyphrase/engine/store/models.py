"""Stored models, and the live one as queries see it."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from ...core import json_text
from ...core.errors import ClusterError, ModelError
from ...model import Curation, Model
from ..client.connection import Cluster
from . import blobs, members, names
from .layout import Layout
from .state import Generation, OpenIndices, State, change_state

CACHE_SECONDS = 1.0
"""How long a query may go on using the state that it read."""

_MODELS_KEPT = 8


@dataclass(frozen=True)
class Live:
    """One whole model and where its fields are. `curation` may be newer than the model's own.

    `narrowed` says that `target` hides records which the model may have learned from.
    """

    model: Model
    target: str
    layout: Layout
    slot: str
    curation: Curation
    state: State
    narrowed: bool = False

    @property
    def has_vector(self) -> dict[str, Any]:
        """A query for the records whose slot this model filled. Tokens mean nothing to another."""
        version = self.layout.stored_version(self.model.version)
        return {"term": {self.layout.version(self.slot): version}}

    @property
    def keywords_only(self) -> bool:
        return bool(self.state.live and self.state.live.keywords_only)

    def require_vectors(self) -> None:
        """Raise unless the records carry stems and vectors."""
        if self.keywords_only:
            raise ModelError(
                f"{self.target!r} was mined for keywords alone. To search it and find neighbours "
                'in it, run `mine` on it with `only="all"`.'
            )


@dataclass
class _LoadedModels:
    """Models by index and version. The dict is replaced whole, so threads may share it."""

    held: dict[tuple[str, str], Model] = field(default_factory=dict)


def load_model(cluster: Cluster, state: State, generation: Generation) -> Model:
    """Return a stored model, shared by all users of this connection."""
    index = state.target
    if (model := cluster.memory(_LoadedModels).held.get((index, generation.version))) is None:
        try:
            model = Model(blobs.StoredParts(cluster, state, generation.version, generation.chunks))
        except ModelError as error:
            # Its settings are lost with it, so `mine` cannot simply carry on from them.
            raise ModelError(
                f"{error} To start afresh, first run `remove` on {index!r} with `keep_fields=True`."
            ) from None
        remember_model(cluster, index, model)
    return model


def remember_model(cluster: Cluster, index: str, model: Model) -> None:
    """Keep a model at hand, with the one before it and a few of other indices."""
    loaded = cluster.memory(_LoadedModels)
    held = list(loaded.held.items())
    same = [item for item in held if item[0][0] == index][-1:]
    others = [item for item in held if item[0][0] != index][-_MODELS_KEPT:]
    loaded.held = dict([*others, *same, ((index, model.version), model)])


def open_model(cluster: Cluster, index: str, *, partial: bool = False) -> Live:
    """Return a name's live model, whatever has become of the index. It rarely asks the cluster.

    A name that hides some of the mined records is refused, unless `partial` promises that the
    caller shows nothing but what it finds through that name.
    """
    cached, now = cluster.memory(OpenIndices), time.monotonic()
    expires, live = cached.get(index, (0.0, None))
    if live is None or now >= expires:
        state, target, narrowed = names.served(cluster, index)
        if state.live is None:
            raise names.no_model(cluster, index, state)
        if live is None or (live.state, live.target, live.narrowed) != (state, target, narrowed):
            model = load_model(cluster, state, state.live)
            curation = current_curation(cluster, state) or model.settings.curation
            layout = state.layout_of(state.live)
            live = Live(model, target, layout, state.live.slot, curation, state, narrowed)
        cached[index] = (now + CACHE_SECONDS, live)
    if live.narrowed and not partial:
        raise names.too_narrow(index, live.state)
    return live


class _MappedUntil(dict[tuple[str, Layout], float]):
    """For each name whose indices were seen to have our mapping, until when that is trusted."""


def open_index(cluster: Cluster, index: str, *, partial: bool = False) -> Live:
    """Like `open_model`, for a query: raises if records would be missed for want of our mapping.

    Call it for each query or batch.
    """
    live = open_model(cluster, index, partial=partial)
    trusted, key = cluster.memory(_MappedUntil), (live.target, live.layout)
    if (now := time.monotonic()) >= trusted.get(key, 0.0):
        members.require_mapped(cluster, live.target, live.layout, live.slot)
        trusted[key] = now + CACHE_SECONDS
    return live


def require_enriched(cluster: Cluster, live: Live, *, vectors: bool = False) -> None:
    """Call before giving an empty answer: raises if it may be empty for want of our fields.

    Stems written by any model will do, but `vectors` must be the live model's own.
    """
    enriched = live.has_vector if vectors else {"exists": {"field": live.layout.id}}
    members.require_reached(cluster, live.target, enriched)


def current_curation(cluster: Cluster, state: State) -> Curation | None:
    """Return the curation saved for the next `mine`, if any was."""
    saved = state.curation
    if saved is not None and "blob" in saved:
        saved = json_text.loads(blobs.load_data(cluster, state, saved))
    return None if saved is None else Curation.from_json(saved)


def with_curation(cluster: Cluster, state: State, curation: Curation) -> State:
    """Return a state that holds a curation, or names it if it would not fit in one request."""
    entry: dict[str, Any] = curation.to_json()
    if len(data := json_text.dumps(entry)) > blobs.CHUNK_BYTES:
        entry = blobs.store_data(cluster, state, data)
    return replace(state, curation=entry)


def save_curation(
    cluster: Cluster, index: str, change: Curation | Callable[[Curation], Curation]
) -> Curation:
    """Save a Curation, or a function of the present one, which loses no concurrent change."""
    live = open_model(cluster, index)
    saved = live.curation

    def changed(state: State | None) -> State:
        nonlocal saved
        if state is None:
            raise ClusterError(f"The model of {index!r} was removed meanwhile. Mine it again.")
        old = current_curation(cluster, state) or live.model.settings.curation
        saved = change(old) if callable(change) else change
        return with_curation(cluster, state, saved)

    change_state(cluster, live.state.target, changed)
    return saved

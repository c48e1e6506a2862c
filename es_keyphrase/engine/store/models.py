"""Models in the cluster: chunks beside the index, and the live model as queries see it."""

import base64
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ...core.errors import ClusterError, ModelError
from ...model import Curation, Model
from ...model.packing import Packed
from ..client.connection import Cluster, path
from ..client.failures import RequestError
from .layout import Layout
from .state import (
    Generation,
    OpenIndices,
    State,
    change_state,
    find_state,
    model_index,
    no_model,
    related_state,
)
from .state import mined_indices as mined_indices

CACHE_SECONDS = 1.0
"""How long a query may go on using the state that it read."""

_CHUNK_BYTES = 1 << 20
_CHUNKS_A_REQUEST = 8
_ORPHAN_SECONDS = 3_600
_MODELS_KEPT = 8


@dataclass(frozen=True)
class Live:
    """One whole model and where its fields are. `curation` may be newer than the model's own."""

    model: Model
    target: str
    layout: Layout
    slot: str
    curation: Curation
    state: State

    def require_vectors(self) -> None:
        """Raise unless the records carry stems and vectors."""
        if self.state.live and self.state.live.keywords_only:
            raise ModelError(
                f"{self.target!r} was mined for keywords alone. Run `es-keyphrase mine "
                f"{self.target} --only all` to search it and find neighbours in it."
            )


class StoredParts(Mapping[str, bytes]):
    """The parts of a stored blob, each fetched when it is asked for."""

    def __init__(self, cluster: Cluster, index: str, blob: str, chunks: Mapping[str, int]) -> None:
        self._cluster, self._index, self._blob, self._chunks = cluster, index, blob, chunks

    def __iter__(self) -> Iterator[str]:
        return iter(self._chunks)

    def __len__(self) -> int:
        return len(self._chunks)

    def __contains__(self, part: object) -> bool:
        return part in self._chunks

    def __getitem__(self, part: str) -> bytes:
        ids = [f"{self._blob}-{part}-{i}" for i in range(self._chunks[part])]
        pieces = []
        for start in range(0, len(ids), _CHUNKS_A_REQUEST):
            wanted = [{"_id": id} for id in ids[start : start + _CHUNKS_A_REQUEST]]
            for chunk in self._cluster.mget(model_index(self._index), wanted):
                try:
                    pieces.append(base64.b64decode(chunk["_source"]["data"]))
                except (KeyError, TypeError, ValueError):
                    raise ModelError(
                        f"Part of {self._blob} is missing or damaged in "
                        f"{model_index(self._index)!r}. Run `es-keyphrase mine {self._index}`."
                    ) from None
        return b"".join(pieces)


def store_parts(
    cluster: Cluster, index: str, blob: str, parts: Mapping[str, Packed]
) -> dict[str, int]:
    """Store a blob's parts in chunks, and return how many chunks each has."""
    counts = {}
    for part, data in parts.items():
        starts = range(0, len(data), _CHUNK_BYTES)
        counts[part] = len(starts)
        for i, start in enumerate(starts):
            chunk = base64.b64encode(data[start : start + _CHUNK_BYTES]).decode()
            body = {"blob": blob, "stored": int(time.time()), "data": chunk}
            cluster.call("PUT", path(model_index(index), "_doc", f"{blob}-{part}-{i}"), body)
    return counts


@dataclass
class _LoadedModels:
    """Models by index and version. The dict is replaced whole, so threads may share it."""

    held: dict[tuple[str, str], Model] = field(default_factory=dict)


def load_model(cluster: Cluster, index: str, generation: Generation) -> Model:
    """Return a stored model, shared by all users of this connection."""
    models = cluster.memory(_LoadedModels).held
    key = (index, generation.version)
    if (model := models.get(key)) is None:
        try:
            model = Model(StoredParts(cluster, index, generation.version, generation.chunks))
        except ModelError as error:
            # Its settings are lost with it, so `mine` cannot simply carry on from them.
            raise ModelError(
                f"{error} To start afresh, first run `es-keyphrase remove {index} --keep-fields`."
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


def forget_unused(cluster: Cluster, old: State, new: State) -> None:
    """Delete the blobs that a change of state let go, and any that a killed job left behind."""
    name, kept = model_index(new.target), _blobs(new)
    stale: list[dict[str, Any]] = [
        {"range": {"stored": {"lt": int(time.time()) - _ORPHAN_SECONDS}}}
    ]
    stale.append({"terms": {"blob": sorted(_blobs(old) - kept)}})
    query = {
        "should": stale,
        "minimum_should_match": 1,
        "must_not": {"terms": {"blob": sorted(kept)}},
    }
    cluster.optional("POST", path(name, "_refresh"))
    found = cluster.search(name, {"query": {"bool": query}, "size": 10_000, "_source": False})
    for hit in found["hits"]["hits"]:
        try:
            cluster.call("DELETE", path(name, "_doc", hit["_id"]))
        except RequestError as error:
            if error.status != 404:
                raise


def _blobs(state: State) -> set[str]:
    versions = {generation.version for generation in state.generations.values()}
    return versions | ({state.vocabulary["blob"]} if state.vocabulary else set())


def open_index(cluster: Cluster, index: str) -> Live:
    """Return an index's live model. Call it for each query or batch: it rarely asks the cluster."""
    cached = cluster.memory(OpenIndices)
    now = time.monotonic()
    expires, live = cached.get(index, (0.0, None))
    if live is not None and now < expires:
        return live
    state = find_state(cluster, index)
    target = state.target if state else index
    state = state or related_state(cluster, index)
    if state is None or state.live is None:
        raise no_model(cluster, index)
    if live is None or (live.state, live.target) != (state, target):
        model = load_model(cluster, state.target, state.live)
        curation = current_curation(state) or model.settings.curation
        live = Live(model, target, state.layout, state.live.slot, curation, state)
    cached[index] = (now + CACHE_SECONDS, live)
    return live


def current_curation(state: State) -> Curation | None:
    """Return the curation saved for the next `mine`, if any was."""
    return None if state.curation is None else Curation.from_json(state.curation)


def save_curation(cluster: Cluster, index: str, change: Any) -> Curation:
    """Save a Curation, or a function of the present one, which loses no concurrent change."""
    live = open_index(cluster, index)

    def changed(state: State | None) -> State:
        if state is None:
            raise ClusterError(f"The model of {index!r} was removed meanwhile. Mine it again.")
        old = current_curation(state) or live.model.settings.curation
        return replace(state, curation=(change(old) if callable(change) else change).to_json())

    saved = current_curation(change_state(cluster, live.state.target, changed))
    assert saved is not None
    return saved

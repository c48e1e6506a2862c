"""Models, vocabularies and long curations, as chunks in the model index.

Only a document with a `blob` is ever cleared away here, so the model index can hold others.
"""

import base64
import time
from collections.abc import Iterator, Mapping
from hashlib import sha256
from typing import Any

from ...core.errors import ModelError
from ...model.packing import Packed
from ..client.connection import Cluster, path
from ..client.failures import RequestError
from .state import State

CHUNK_BYTES = 1 << 19
"""In base64 this stays under the 1 MB that proxies allow a request by default."""

_CHUNKS_A_REQUEST = 16
_ORPHAN_SECONDS = 3_600
_ONLY_PART = "terms"


class StoredParts(Mapping[str, bytes]):
    """The parts of a stored blob, each fetched when it is asked for."""

    def __init__(
        self, cluster: Cluster, state: State, blob: str, chunks: Mapping[str, int]
    ) -> None:
        self._cluster, self._state, self._blob, self._chunks = cluster, state, blob, chunks

    def __iter__(self) -> Iterator[str]:
        return iter(self._chunks)

    def __len__(self) -> int:
        return len(self._chunks)

    def __contains__(self, part: object) -> bool:
        return part in self._chunks

    def __getitem__(self, part: str) -> bytes:
        ids = [f"{self._blob}-{part}-{i}" for i in range(self._chunks[part])]
        name, pieces = self._state.model_index, []
        for start in range(0, len(ids), _CHUNKS_A_REQUEST):
            wanted = [{"_id": id} for id in ids[start : start + _CHUNKS_A_REQUEST]]
            for chunk in self._cluster.mget(name, wanted):
                try:
                    pieces.append(base64.b64decode(chunk["_source"]["data"]))
                except (KeyError, TypeError, ValueError):
                    raise ModelError(
                        f"Part of {self._blob} is missing or damaged in {name!r}. "
                        f"Run `es-keyphrase mine {self._state.target}`."
                    ) from None
        return b"".join(pieces)


def store_parts(
    cluster: Cluster, state: State, blob: str, parts: Mapping[str, Packed]
) -> dict[str, int]:
    """Store a blob's parts in chunks, and return how many chunks each has."""
    counts = {}
    for part, data in parts.items():
        starts = range(0, len(data), CHUNK_BYTES)
        counts[part] = len(starts)
        for i, start in enumerate(starts):
            chunk = base64.b64encode(data[start : start + CHUNK_BYTES]).decode()
            body = {"blob": blob, "stored": int(time.time()), "data": chunk}
            cluster.call("PUT", path(state.model_index, "_doc", f"{blob}-{part}-{i}"), body)
    return counts


def store_data(cluster: Cluster, state: State, data: bytes) -> dict[str, Any]:
    """Store a blob of one part, named after its content. Return the entry for the state."""
    blob = "v" + sha256(data).hexdigest()[:11]
    return {"blob": blob, "chunks": store_parts(cluster, state, blob, {_ONLY_PART: data})}


def load_data(cluster: Cluster, state: State, entry: Mapping[str, Any]) -> bytes:
    """Fetch what `store_data` stored."""
    return StoredParts(cluster, state, entry["blob"], entry["chunks"])[_ONLY_PART]


def forget_unused(cluster: Cluster, old: State, new: State) -> None:
    """Delete the blobs that a change of state let go, and any that a killed job left behind."""
    name, kept = new.model_index, _in_use(new)
    query = {
        "filter": {"exists": {"field": "blob"}},
        "should": [
            {"range": {"stored": {"lt": int(time.time()) - _ORPHAN_SECONDS}}},
            {"terms": {"blob": sorted(_in_use(old) - kept)}},
        ],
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


def _in_use(state: State) -> set[str]:
    entries = [entry for entry in (state.vocabulary, state.curation) if entry and "blob" in entry]
    return {one.version for one in state.generations.values()} | {one["blob"] for one in entries}

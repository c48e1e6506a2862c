"""Estimating from a few records how much disk mining takes."""

from typing import Any

from ...core.errors import InputError
from ...engine.client.bodies import request_json
from ...engine.client.connection import Cluster
from ...engine.query.scan import count, page_size
from ...engine.store.state import State
from ...engine.write import disk, indices
from ...text.records import Fields, strings
from .findings import Finding, ok, problem, remark

_PROBE = 200


class Survey:
    """What a few records of the source say about the whole."""

    def __init__(self, cluster: Cluster, state: State, fields: Fields) -> None:
        self._cluster, self._state = cluster, state
        self.records = count(cluster, state.source)
        body = {"size": min(_PROBE, page_size(cluster, state.source, True))}
        hits = cluster.search(state.source, body)["hits"]["hits"]
        sources = [hit.get("_source", {}) for hit in hits]
        for source in sources:
            source.pop(state.object_name, None)
        self.text_bytes = [_text_bytes(source, fields) for source in sources]
        self._source_bytes = len(request_json(sources)) / max(len(sources), 1)

    def disk(self, only_keywords: bool) -> tuple[int, Finding]:
        """Estimate the most disk that mining takes, and weigh it against the high watermark."""
        state = self._state
        ours = self.records * disk.field_bytes(self.text_bytes, keywords_only=only_keywords)
        stored = disk.stored_bytes(self._cluster, state.source) or self.records * self._source_bytes
        if state.is_copy and not state.live:
            needed = stored + ours
        else:
            # An updated record lies on disk twice until its old segment is merged away.
            added = 0 if state.previous else ours / 2 if state.live else ours
            needed = added + (stored + (ours if state.is_copy else 0)) / 2
        room = disk.room(self._cluster)
        described = indices.describe(self._cluster, state.source)
        copies = 1 + max(int(one.setting("number_of_replicas", 1)) for one in described)
        needed *= min(copies, room.nodes) if room else copies
        need = f"Mining takes up to about {disk.readable(needed)} of disk, replicas included"
        if room is None:
            return int(needed), remark("disk", f"{need}. Free space is hidden from this user.")
        spare = f"{disk.readable(room.spare)} is free below the high watermark"
        if needed > room.spare:
            advice = "Free or add disk, or raise cluster.routing.allocation.disk.watermark.high."
            return int(needed), problem("disk", f"{need}, but only {spare}. {advice}")
        return int(needed), ok("disk", f"{need}; {spare}.")


def _text_bytes(source: dict[str, Any], fields: Fields) -> int:
    try:
        texts = [text for name in fields.text for text in strings(source, name)]
    except InputError:
        return 0
    return sum(len(text.encode(errors="replace")) for text in texts)

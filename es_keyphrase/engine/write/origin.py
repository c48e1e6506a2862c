"""Which record a copy was made of. It is kept as `origin` in the copy's object of ours."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any, NamedTuple

from ...core.json_text import loads
from ..client import verbatim
from ..client.bodies import request_json
from ..query.scan import Hit

RecordKey = tuple[str, str, str | None]  # index, id and routing


def record_key(hit: Hit) -> RecordKey:
    return hit["_index"], hit["_id"], hit.get("_routing")


class Origin(NamedTuple):
    """A record, and a digest of its content, which unlike a sequence number survives a restore."""

    key: RecordKey
    digest: str

    @classmethod
    def of(cls, hit: Hit) -> "Origin":
        return cls(record_key(hit), sha256(verbatim.write(hit.get("_source", {}))).hexdigest()[:16])

    @classmethod
    def stored_in(cls, ours: Mapping[str, Any]) -> "Origin | None":
        match ours.get("origin"):
            case {"record": str(record)}:
                index, id, routing, digest = loads(record)
            case {"index": index, "id": id, "routing": routing, "hash": digest}:
                pass  # as format 1 stored it
            case _:
                return None
        return cls((index, id, routing), digest)

    def to_json(self) -> dict[str, str]:
        """One string, since an index without our mapping would take some ids for dates."""
        return {"record": request_json([*self.key, self.digest]).decode()}

"""Reading stored records in full, for a job that is to index them again with changes."""

from typing import Any

from ...core.errors import ClusterError
from ..client.connection import Cluster, path
from ..client.failures import RequestError
from ..query.scan import Hit
from . import indices

INFERENCE_FIELDS = "_inference_fields"
"""Comes with the vectors. If it were sent back, a changed text would keep its old embeddings."""


def source_filter(cluster: Cluster, name: str) -> Any:
    """Return the `_source` of a search that leaves nothing out. Older servers know only True."""
    hides = any(index.hides_vectors for index in indices.describe(cluster, name))
    return {"exclude_vectors": False} if hides else True


def require_all_fields_visible(cluster: Cluster, hit: Hit) -> None:
    """Refuse a role that hides fields, since indexing what it reads would delete them.

    The servers refuse such a role's updates for that reason, so an update of no record asks them.
    """
    target = path(hit["_index"], "_update", "es-keyphrase-no-such-record")
    routing = {"routing": hit["_routing"]} if "_routing" in hit else {}
    try:
        cluster.call("POST", target, {"doc": {}}, params=routing)
    except RequestError as error:
        if error.status == 404:
            return
        if "security_exception" not in error.kinds:
            raise
        raise ClusterError(
            f"This user may not update records of {hit['_index']!r}, as when a role hides some of "
            "their fields, so stored fields could not be kept. Use another role, or give "
            "`replace=True` to replace the stored records whole."
        ) from None

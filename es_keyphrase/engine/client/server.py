"""Which product a cluster runs."""

from typing import Literal, NamedTuple

from ...core.errors import ClusterError
from .connection import Cluster

_OLDEST_MAJOR = {"Elasticsearch": 8, "OpenSearch": 2}


class Server(NamedTuple):
    """`version` is None where the server hides it."""

    product: Literal["Elasticsearch", "OpenSearch"]
    version: str | None

    def __str__(self) -> str:
        return f"{self.product} {self.version or 'in compatibility mode'}"

    @property
    def is_too_old(self) -> bool:
        if self.version is None:
            return False
        return int(self.version.split(".")[0]) < _OLDEST_MAJOR[self.product]


def identify(cluster: Cluster) -> Server | None:
    """Ask the cluster what it is. None if this user may not know."""
    about = cluster.optional("GET", "/")
    if about is None:
        return None
    version = about.get("version") if isinstance(about, dict) else None
    if not isinstance(version, dict) or "number" not in version:
        raise ClusterError(f"{cluster.address} is not Elasticsearch or OpenSearch. Check `url=`.")
    if version.get("distribution") != "opensearch" and "OpenSearch" not in about.get("tagline", ""):
        return Server("Elasticsearch", version["number"])
    # In compatibility mode, as on many of Amazon's domains, every release calls itself 7.10.2.
    return Server("OpenSearch", None if version["number"] == "7.10.2" else version["number"])


def is_elasticsearch(cluster: Cluster, server: Server | None) -> bool:
    """A server that hides its version still shows by its security API what it is."""
    if server is None:
        return cluster.optional("GET", "/_security/_authenticate") is not None
    return server.product == "Elasticsearch"

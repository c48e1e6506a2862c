"""The local node: a private OpenSearch for trying things out and for tests."""

from typing import TypedDict

from ..core.rows import Path, Progress, silent
from ..localnode import node as local_node
from ..localnode.home import Home


class NodeStatus(TypedDict):
    """`url` is None until the node is ready; `version` is None if it has never been started."""

    running: bool
    url: str | None
    version: str | None
    pid: int | None
    home: str


def local_start(
    home: Path | None = None,
    *,
    version: str | None = None,
    heap: str | None = None,
    port: int | None = None,
    progress: Progress = silent,
) -> str:
    """Install and start the local node unless it runs, and return its URL once it is ready.

    `home` defaults to ES_KEYPHRASE_HOME, else the user's data folder. The node outlives the caller.
    """
    state = local_node.start(Home(home), version=version, heap=heap, port=port, progress=progress)
    return str(state["url"])


def local_stop(home: Path | None = None) -> bool:
    """Stop the local node, keeping its data, and return whether it was running."""
    return local_node.stop(Home(home))


def local_status(home: Path | None = None) -> NodeStatus:
    """Say whether the local node runs, and where."""
    place = Home(home)
    running, state = place.running(), place.read()
    return NodeStatus(
        running=running,
        url=state["url"] if running and state else None,
        version=state["version"] if state else None,
        pid=state["pid"] if running and state else None,
        home=str(place.path),
    )

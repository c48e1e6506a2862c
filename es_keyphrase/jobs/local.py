"""The local node: a private OpenSearch for trying things out and for tests."""

from dataclasses import asdict, dataclass
from typing import TypedDict

from ..core.options import Options, option, takes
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


@dataclass(frozen=True, kw_only=True)
class LocalStartOptions(Options):
    """What the local node runs, with how much memory, and where it listens."""

    version: str | None = option(
        None,
        "3.5.0 or 2.19.1.",
        flag="--opensearch",
        metavar="VERSION",
        otherwise="ES_KEYPHRASE_OPENSEARCH, else the last one used, else 3.5.0",
    )
    heap: str | None = option(
        None, "Such as 4g.", metavar="SIZE", otherwise="ES_KEYPHRASE_HEAP, else at most 2g"
    )
    port: int | None = option(
        None,
        "A port on 127.0.0.1.",
        least=1024,
        most=65535,
        otherwise="the last one used, else a free one",
    )


@takes(LocalStartOptions)
def local_start(
    home: Path | None = None, *, progress: Progress = silent, options: LocalStartOptions
) -> str:
    """Install and start the local node unless it runs, and return its URL once it is ready.

    `home` defaults to ES_KEYPHRASE_HOME, else the user's data folder. The node outlives the caller.
    """
    return str(local_node.start(Home(home), **asdict(options), progress=progress)["url"])


def local_stop(home: Path | None = None) -> bool:
    """Stop the local node, keeping its data, and return whether it was running."""
    return local_node.stop(Home(home))


def local_status(home: Path | None = None) -> NodeStatus:
    """Say whether the local node runs, and where."""
    place = Home(home)
    running, launch = place.running(), place.read()
    return NodeStatus(
        running=running,
        url=launch["url"] if running and launch else None,
        version=launch["version"] if launch else None,
        pid=launch["pid"] if running and launch else None,
        home=str(place.path),
    )

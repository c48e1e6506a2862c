"""Where the local node keeps its files, and whether it runs. Cheap to import.

The node inherits an open, locked file, so the lock lasts exactly as long as the process does.
That tells a live node from a stale record, whatever has become of its pid and its port since.
"""

import json
import os
from typing import TypedDict

from ..core.errors import ClusterError
from ..core.home import home_folder

LAUNCH_FORMAT = 1


class Launch(TypedDict):
    """The last start of a home's node. `url` is None until the node is ready."""

    format: int
    version: str
    pid: int
    token: str
    port: int
    url: str | None


class Home:
    """The folder of one local node: the one given, ES_KEYPHRASE_HOME, or the user's data folder."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = home_folder(path)
        self.log = self.path / "node.log"
        self.life_lock = self.path / "running.lock"
        self.control_lock = self.path / "control.lock"
        self._record = self.path / "node.json"

    def running(self) -> bool:
        """Say whether the process that was started from this home is alive."""
        if not self.life_lock.exists():
            return False
        import fcntl

        with self.life_lock.open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    def read(self) -> Launch | None:
        """Return the record of the last start, or None when none can be read."""
        try:
            launch: Launch = json.loads(self._record.read_bytes())
            stamp = launch["format"]
        except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
            return None
        if stamp != LAUNCH_FORMAT:
            raise ClusterError(
                f"{self._record} was written by another release of es-keyphrase. "
                "Use that release, or set ES_KEYPHRASE_HOME to another folder."
            )
        return launch if launch.keys() >= Launch.__required_keys__ else None

    def write(self, launch: Launch) -> None:
        """Replace the record in one step, so that no reader sees half of it."""
        draft = self._record.with_suffix(".draft")
        draft.write_text(json.dumps(launch), encoding="utf-8")
        draft.replace(self._record)


def running_url() -> str | None:
    """Return the URL of the local node if it is running and ready, else None."""
    home = Home()
    launch = home.read() if home.running() else None
    return launch["url"] if launch else None

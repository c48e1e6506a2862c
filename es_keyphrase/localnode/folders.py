"""The folders that the local node works in, and the account that it runs as.

OpenSearch refuses to run as root, so root starts it as `nobody`. That account cannot enter a home
under, say, /root, and opening such a folder up is not ours to do. The node's folder then moves to
/var/lib/es-keyphrase while the node runs, and `stop` brings it back.
"""

import errno
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from ..core.errors import ClusterError

_ROOT_NODES = Path("/var/lib/es-keyphrase")


def is_root() -> bool:
    return os.geteuid() == 0


def account() -> dict[str, Any]:
    """Return the arguments with which `subprocess` runs a program as the node's account."""
    if not is_root():
        return {}
    import pwd

    try:
        nobody = pwd.getpwnam("nobody")
    except KeyError:
        raise ClusterError(
            "OpenSearch does not run as root, and this machine has no account `nobody` to run it "
            "as. Start the local node as another user."
        ) from None
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def open_private(path: Path, mode: str) -> IO[bytes]:
    """Open a file that, if new, only its owner can read."""
    return open(path, mode, opener=lambda name, flags: os.open(name, flags | os.O_NOFOLLOW, 0o600))


@contextmanager
def locked(path: Path) -> Iterator[IO[bytes]]:
    """Hold the lock on a file until every process that has it open has closed it or ended."""
    import fcntl

    with open_private(path, "ab") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield file


def make_passable(folder: Path) -> Path:
    """Make a folder of ours that the node's account can pass through, whatever the umask."""
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o755)
    return folder


def prepare_run(home: Path, version: str, config: dict[str, str]) -> Path:
    """Make the folder for a run: the data kept, the rest fresh, all of it the node's alone."""
    bring_back(home)
    make_passable(home / "node")
    if is_root() and not _can_enter(home):
        away = make_passable(Path(tempfile.mkdtemp(dir=make_passable(_ROOT_NODES))))
        (home / "away").symlink_to(away)
        _move(home / "node", away / "node")
    run = make_passable(run_folder(home, version))
    for name in ("config", "logs", "tmp"):
        shutil.rmtree(run / name, ignore_errors=True)
    for name in ("config", "logs", "tmp", "data"):
        (run / name).mkdir(mode=0o700, exist_ok=True)
    for name, text in config.items():
        (run / "config" / name).write_text(text, encoding="utf-8")
    if owner := account():
        for path in run.rglob("*"):
            os.chown(path, owner["user"], owner["group"], follow_symlinks=False)
    return run


def run_folder(home: Path, version: str) -> Path:
    """Return where a version's data is now. Each has its own: an older cannot read a newer's."""
    away = home / "away"
    return (away.resolve() if away.is_symlink() else home) / "node" / version


def bring_back(home: Path) -> None:
    """Return the folder of a node that no longer runs to its home, if it is away."""
    link = home / "away"
    if not link.is_symlink():
        return
    away = link.resolve()
    if away.parent == _ROOT_NODES.resolve():
        # Where both exist a move was cut short, and they are the same.
        if (away / "node").exists() and not (home / "node").exists():
            _move(away / "node", home / "node")
        shutil.rmtree(away, ignore_errors=True)
    link.unlink()


def _can_enter(folder: Path) -> bool:
    probe = subprocess.run(["/bin/sh", "-c", 'test -x "$0"', folder], check=False, **account())
    return probe.returncode == 0


def _move(source: Path, target: Path) -> None:
    """Move a folder so that, at any moment, each of the two names is whole or absent."""
    try:
        source.rename(target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        arriving, leaving = target.with_name("node.moving"), source.with_name("node.moving")
        for folder in (arriving, leaving):
            shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(source, arriving, symlinks=True)
        arriving.rename(target)
        source.rename(leaving)
        shutil.rmtree(leaving)

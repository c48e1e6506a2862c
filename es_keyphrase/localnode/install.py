"""Installs OpenSearch and a JDK from conda-forge, once for all of a user's homes."""

import asyncio
import os
import shutil
import stat
from pathlib import Path

from ..core.errors import ClusterError, SettingsError
from ..core.rows import Progress
from .folders import is_root, locked, make_passable

# Each OpenSearch with its JDK. 2.19 needs the Security Manager, which JDK 24 took away.
JDKS = {"3.5.0": "25", "2.19.1": "21"}
DEFAULT_VERSION = "3.5.0"

# Root's own cache folder is closed to the account that the node runs as.
_ROOT_CACHE = Path("/var/cache/es-keyphrase")


def full_version(version: str) -> str:
    """Complete `2` or `2.19` to the release that can be installed."""
    for known in JDKS:
        if f"{known}.".startswith(f"{version}."):
            return known
    raise SettingsError(f"The local node cannot be OpenSearch {version}. Give {' or '.join(JDKS)}.")


def installed(version: str, spare: Path, progress: Progress) -> Path:
    """Return the prefix that holds this OpenSearch and its JDK, installing them if need be.

    They go to the user's cache folder, or under `spare` for a user who has none.
    """
    cache = _cache(spare)
    prefix = cache / f"opensearch-{version}"
    complete = prefix / "installed"
    with locked(cache / "install.lock"):
        if complete.exists() and (prefix / "lib/jvm/bin/java").exists():
            return prefix
        progress(f"Installing OpenSearch {version}", 0, 1)
        shutil.rmtree(prefix, ignore_errors=True)
        try:
            _run(version, prefix, cache)
        except Exception as error:  # py-rattler's errors have no base class of their own
            raise ClusterError(
                f"Could not install OpenSearch {version} from conda-forge into {cache}: "
                f"{' '.join(str(error).split())[:300]}. Check the network and that 2 GB of disk "
                "are free, or give a cluster of your own as `url=`."
            ) from error
        (prefix / "libexec/opensearch/plugins").mkdir(exist_ok=True)
        if is_root():
            _make_readable(prefix)
        complete.touch()
        progress(f"Installing OpenSearch {version}", 1, 1)
    return prefix


def _cache(spare: Path) -> Path:
    from platformdirs import user_cache_path

    if is_root():
        return make_passable(_ROOT_CACHE)
    cache = user_cache_path("es-keyphrase")
    try:
        cache.mkdir(parents=True, exist_ok=True)
    except OSError:
        cache = spare
        cache.mkdir(exist_ok=True)
    return cache


def _run(version: str, prefix: Path, cache: Path) -> None:
    from concurrent.futures import ThreadPoolExecutor

    import rattler

    async def fetch() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            [f"opensearch=={version}", f"openjdk={JDKS[version]}"],
            gateway=rattler.Gateway(cache_dir=cache / "repodata"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)

    # A notebook's thread already runs an event loop, and cannot run a second.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, fetch()).result()


def _make_readable(prefix: Path) -> None:
    """Undo a strict umask, under which the node's account could not load its own program."""
    for path in (prefix, *prefix.rglob("*")):
        mode = os.lstat(path).st_mode
        wanted = 0o055 if mode & stat.S_IXUSR else 0o044
        if not stat.S_ISLNK(mode) and mode & wanted != wanted:
            path.chmod(stat.S_IMODE(mode) | wanted)

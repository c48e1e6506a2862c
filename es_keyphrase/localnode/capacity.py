"""The memory and the disk that the local node needs, and what to do when they are short."""

import re
import shutil
from contextlib import suppress
from pathlib import Path

from ..core.errors import SettingsError

_MEGABYTE = 1 << 20
_LEAST_HEAP = 256
_BESIDE_HEAP = 300  # megabytes of Java's own
_LEAST_DISK = 20
# A container's limit, under version 2 of control groups and under version 1.
_LIMIT_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_NO_MEMORY = re.compile(
    "insufficient memory|OutOfMemoryError|Could not (reserve|allocate)|Cannot allocate memory"
)


def memory_megabytes() -> int:
    """Return the machine's memory or, in a container, its limit."""
    import psutil

    sizes = [psutil.virtual_memory().total]
    for name in _LIMIT_FILES:
        with suppress(OSError, ValueError):  # absent, or "max"
            sizes.append(int(Path(name).read_bytes()))
    return min(sizes) // _MEGABYTE


def heap_megabytes(size: str | None) -> int:
    """Read a size such as `2g`, or choose one, and refuse a heap that the memory cannot hold."""
    memory = memory_megabytes()
    if size is None:
        heap = min(2048, max(512, memory // 4))
    else:
        match = re.fullmatch(r"([0-9]{1,6})([mg])b?", str(size).lower())
        heap = int(match[1]) * (1024 if match[2] == "g" else 1) if match else 0
    if heap < _LEAST_HEAP:
        raise SettingsError(f"`heap=` is {size!r}. Give a size of 256m or more, such as 2g.")
    if heap + _BESIDE_HEAP > memory:
        fitting = memory - _BESIDE_HEAP
        remedy = f"a `heap=` of at most {fitting}m, or " if fitting >= _LEAST_HEAP else ""
        raise SettingsError(
            f"There is too little memory: the local node would need {heap + _BESIDE_HEAP:,} MB, of "
            f"{memory:,} MB in all. Give {remedy}a cluster of your own as `url=`."
        )
    return heap


def full_disk(folder: Path) -> str:
    return f"The disk that holds {folder} is full. Free some, or set ES_KEYPHRASE_HOME to another."


def shortage(folder: Path, log: str, was_killed: bool) -> str | None:
    """Give the cause and the remedy if a node that worked in `folder` ended for lack of room."""
    # On a full disk, the log could not have said so.
    if "No space left" in log or shutil.disk_usage(folder).free < _LEAST_DISK * _MEGABYTE:
        return full_disk(folder)
    # The kernel kills without a word, when memory runs out.
    if _NO_MEMORY.search(log) or was_killed:
        cause = "It was killed, most likely for lack" if was_killed else "It ran out"
        return f"{cause} of memory. Close other programs, or give a smaller `heap=`, such as 512m."
    return None

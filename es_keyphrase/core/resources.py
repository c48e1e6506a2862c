"""The mappings and scripts that are sent to the cluster."""

from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


@cache
def mapping_text(name: str) -> str:
    """Read a file of `mappings/`, which a wheel holds inside the package and a checkout beside."""
    folder = _PACKAGE / "mappings"
    if not folder.is_dir():
        folder = _PACKAGE.parent / "mappings"
    return (folder / name).read_text(encoding="utf-8")

"""Telling our object in a record from an application's own under the same name."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from ..store.layout import DEFAULT_NAME, Layout

_STAMP = re.compile(r":[0-9a-f]{16}")  # the digest in an entry of `hash`
_FORMAT_1_KEYS = (
    *("stems", "phrases", "keywords", "keyword_scores", "predicted", "predicted_scores"),
    *("id", "group", "labels", "model", "hash", "origin", "a", "b"),
)


@cache
def our_keys() -> frozenset[str]:
    """Return every key that this release or an earlier one writes directly under our object."""
    mapped = Layout().mapping()["properties"][DEFAULT_NAME]["properties"]
    return frozenset((*mapped, *_FORMAT_1_KEYS))


def is_ours(value: Any) -> bool:
    """Whether what a record has under our object's name may be replaced or deleted.

    The keys count as well as the stamps, since an application's partial update merges its own
    object into ours.
    """
    if value is None:
        return True
    if not (isinstance(value, dict) and value.keys() <= our_keys()):
        return False
    stamps = value.get("hash")
    return isinstance(stamps, dict) and any(_STAMP.search(str(one)) for one in stamps.values())


def objection(source: Mapping[str, Any], name: str) -> str | None:
    """Say why a record must be left alone, or return None if it need not be."""
    if is_ours(source.get(name)):
        return None
    return f"Its field {name!r} holds data that is not ours. Move that to another field."

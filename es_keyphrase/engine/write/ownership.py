"""Telling our object in a record from an application's own under the same name."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from ..store.layout import DEFAULT_NAME, FIELDS_FORMAT, Layout

_STAMP = re.compile(r":[0-9a-f]{16}")  # the digest in an entry of `hash`


@cache
def our_keys() -> frozenset[str]:
    """Return every key that this release or an earlier one writes directly under our object."""
    mappings = [Layout(format=format).mapping() for format in range(1, FIELDS_FORMAT + 1)]
    return frozenset(key for it in mappings for key in it["properties"][DEFAULT_NAME]["properties"])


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

"""Telling our object in a record from an application's own under the same name."""

from typing import Any


def is_ours(value: Any) -> bool:
    """Whether what a record has under our object's name may be replaced."""
    return value is None or (isinstance(value, dict) and isinstance(value.get("hash"), dict))

"""Mapping the input's numbers and dates as such, so that a range does not compare them as text."""

import logging
from collections.abc import Mapping
from typing import Any

from ...files.column_kinds import ColumnKinds, Kind
from ...files.headers import quoted_names
from ..client.connection import Cluster, path
from ..client.failures import RequestError
from .indices import Index, describe

_DATES = (
    "strict_date_optional_time||yyyy-MM-dd HH:mm[:ss][.SSSSSSSSS][.SSSSSS][.SSS][XXX][XX]"
    "||yyyy/MM/dd[ HH:mm[:ss]]"
)
# A later file may say 72.5 where this one has whole numbers, or "unknown": neither is cut short or
# refused, and `keyword` keeps every value searchable as it is written.
_LENIENT = {
    "ignore_malformed": True,
    "fields": {"keyword": {"type": "keyword", "ignore_above": 256}},
}
_MAPPINGS: dict[Kind, dict[str, Any]] = {
    "number": {"type": "double", **_LENIENT},
    "date": {"type": "date", "format": _DATES, **_LENIENT},
}
_TEXT_TYPES = ("text", "keyword", "match_only_text", "wildcard")
_TEMPLATE_PREFIX = "es_keyphrase:"
_log = logging.getLogger("es_keyphrase")


def _wanted(kinds: ColumnKinds) -> dict[str, dict[str, Any]]:
    return {name: mapping for kind, mapping in _MAPPINGS.items() for name in kinds.of_kind(kind)}


def templates(kinds: ColumnKinds) -> list[dict[str, Any]]:
    """Return dynamic templates for a new index. They give way to the user's index template."""
    return [
        {_TEMPLATE_PREFIX + name: {"path_match": name, "mapping": mapping}}
        for name, mapping in _wanted(kinds).items()
        if "*" not in name
    ]


def map_columns(cluster: Cluster, target: str, kinds: ColumnKinds, *, created: bool) -> list[str]:
    """Map the columns that an index does not know. Return those to store as JSON numbers."""
    wanted, as_text = _wanted(kinds), set()
    for index in describe(cluster, target) if wanted else ():
        types = {name: _type_of(name, index.mappings) for name in wanted}
        as_text |= {name for name, found in types.items() if found in _TEXT_TYPES}
        # JSON's numbers too: after a first 1, the cluster's own guess would cut 1.5 short.
        new = {name: mapping for name, mapping in wanted.items() if not types[name]}
        if new and not created and _maps_anything(index):
            _put(cluster, index, new)
    if as_text & kinds.from_text:
        _log.warning(
            f"{target!r} maps {quoted_names(sorted(as_text & kinds.from_text))} as text, so a "
            "range there does not go by value. Load a new index to have them typed."
        )
    if local := kinds.of_kind("local"):
        _log.warning(
            f"{quoted_names(local)}: values such as 1,234, $5 or 01/02/2024 are stored as text. "
            "For ranges, write them as 1234, 5 or 2024-02-01."
        )
    if inexact := sorted(kinds.inexact & wanted.keys() - as_text):
        _log.warning(
            f"{quoted_names(inexact)}: a range passes over values such as >89 or 0000-00-00, which "
            "are no number or date. The subfield `keyword` finds them as they are written."
        )
    return [name for name in kinds.plain_numbers if name not in as_text]


def _type_of(name: str, mapping: Mapping[str, Any]) -> str | None:
    """Return a field's type, or that of what stands in its way, or None if it can be added."""
    for part in name.split("."):
        if "type" in mapping and mapping["type"] != "object":
            break
        if not (mapping := mapping.get("properties", {}).get(part, {})):
            return None
    return str(mapping.get("type", "object"))


def _maps_anything(index: Index) -> bool:
    """Say whether the index's owner has left new fields to the cluster's own guess."""
    names = [name for rule in index.mappings.get("dynamic_templates", ()) for name in rule]
    is_dynamic = str(index.mappings.get("dynamic", True)).lower() == "true"
    return index.known and is_dynamic and all(it.startswith(_TEMPLATE_PREFIX) for it in names)


def _put(cluster: Cluster, index: Index, properties: dict[str, Any]) -> None:
    try:
        cluster.call("PUT", path(index.name, "_mapping"), {"properties": properties})
    except RequestError as error:
        if error.status != 403:
            raise
        _log.warning(
            f"This role may not map {quoted_names(sorted(properties))} in {index.name!r}, so the "
            "cluster guesses their types. Grant `manage` to have them typed."
        )

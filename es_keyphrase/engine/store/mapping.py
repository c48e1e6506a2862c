"""What an index's mapping lacks of ours.

A reindex, a restore or a rollover can carry our values into an index without our mapping. The
cluster then guesses their types, for good. Such an index is adopted: each value gets a multi-field
of the type that we need, and queries name that.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .layout import MULTI_FIELD, Layout

Json = Mapping[str, Any]


def _members(mapping: Json) -> Json:
    members: Json = mapping.get("properties", {})
    return members


def _our_object(mappings: Json, layout: Layout) -> Json:
    ours: Json = _members(mappings).get(layout.name, {})
    return ours


def _runtime_fields(mappings: Json, layout: Layout) -> list[str]:
    return [name for name in mappings.get("runtime", ()) if name.startswith(layout.field(""))]


def is_guessed(mappings: Json, layout: Layout) -> bool:
    """Whether the fields under our name are what dynamic mapping makes of our values."""
    ours = _our_object(mappings, layout)
    members = _members(ours)
    if "meta" in members.get("stems", {}) or ours.get("type", "object") != "object":
        return False
    runtime = _runtime_fields(mappings, layout)
    keys = {*members, *(name.split(".")[1] for name in runtime)}
    # Every record of ours has this stamp, and an application's own object has not.
    stamp = layout.field("hash.keywords")
    stamped = "keywords" in _members(members.get("hash", {})) or stamp in runtime
    return stamped and keys <= _members(_our_object(Layout(layout.name).mapping(), layout)).keys()


def needs_multi_fields(mappings: Json, layout: Layout) -> bool:
    """Whether an index has been adopted, or would have to be."""
    members = _members(_our_object(mappings, layout))
    adopted = MULTI_FIELD in members.get("id", {}).get("fields", ())
    # Runtime fields can be deleted, so they leave the way free for the plain mapping.
    typed = any("type" in field for field in members.values())
    return adopted or (typed and is_guessed(mappings, layout))


def additions(mappings: Json, layout: Layout) -> dict[str, Any] | None:
    """Return the put-mapping body that completes an index's mapping, or None if it is complete."""
    if layout.field("stems") in _members(mappings):
        return None  # a copy that can hold no objects, made whole with our names spelled with dots
    if needs_multi_fields(mappings, layout):
        if layout.format == 1:
            return None  # its vectors cannot be adopted; the next `mine` maps the index
        layout = replace(layout, adopted=True)
    if not (body := _missing(layout.mapping(), mappings)):
        return None
    body["properties"].setdefault(layout.name, {})["dynamic"] = False
    if shadowing := _runtime_fields(mappings, layout):
        body["runtime"] = dict.fromkeys(shadowing)
    return body


def _missing(wanted: Json, present: Json) -> dict[str, Any]:
    """Return the definition that adds what a field or an object lacks, which may be nothing."""
    if not present:
        return dict(wanted)
    if "properties" in wanted:
        held = _members(present)
        each = {name: _missing(one, held.get(name, {})) for name, one in _members(wanted).items()}
        lacking = {name: one for name, one in each.items() if one}
        return {"properties": lacking} if lacking else {}
    # A field's type stays. Its stamp, multi-fields and copies change when it is sent again whole.
    changed = dict(present)
    if "fields" in wanted:
        changed["fields"] = {**wanted["fields"], **present.get("fields", {})}
    if "copy_to" in wanted:
        changed["copy_to"] = wanted["copy_to"]
    if _format(wanted) > _format(present):
        changed["meta"] = wanted["meta"]
    return {} if changed == present else changed


def _format(field: Json) -> int:
    return int(field.get("meta", {}).get("es_keyphrase", 0))

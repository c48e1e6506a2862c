"""Records as they come out of a cluster or go into one: hits, elasticdump's lines and `_bulk`."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..core.errors import InputError

Numbered = tuple[int, Any]

_STORING = ("index", "create")
_ACTIONS = (*_STORING, "update", "delete")


class StoredId(str):
    """A record's `_id` in the index that it came from, which counts before its field `id`."""


def paths_in_exports(names: Iterable[str]) -> list[str]:
    """Return where the named fields, and the id, stand in a line of an export."""
    return ["_id", "index._id", "create._id", *(f"_source.{name}" for name in names)]


def is_hit(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("_source"), dict)


def hits_of(value: Any) -> list[Any] | None:
    """Return the hits of a search's reply."""
    outer = value.get("hits") if isinstance(value, dict) else None
    hits = outer.get("hits") if isinstance(outer, dict) else None
    return hits if isinstance(hits, list) and hits and is_hit(hits[0]) else None


def is_action(value: Any) -> bool:
    """Recognise a line such as {"index": {"_id": "1"}}."""
    if not isinstance(value, dict) or len(value) != 1:
        return False
    ((verb, about),) = value.items()
    if verb not in _ACTIONS or not isinstance(about, dict):
        return False
    return not about or any(key.startswith("_") or key in ("routing", "pipeline") for key in about)


def from_hits(values: Iterable[Numbered], where: str, storing: bool) -> Iterator[Numbered]:
    for number, hit in values:
        if not is_hit(hit):
            raise InputError(
                f"{where} {number}: this has no _source, unlike the records before it. Export the "
                "index again, with each record's source."
            )
        yield number, _identified(hit["_source"], hit, f"{where} {number}", storing)


def from_bulk(values: Iterable[Numbered], where: str, storing: bool) -> Iterator[Numbered]:
    lines = iter(values)
    for number, action in lines:
        if not is_action(action) or next(iter(action)) not in _STORING:
            raise InputError(
                f"{where} {number}: an `index` or `create` action should stand here. Updates and "
                "deletions hold no whole record: send those to the cluster yourself."
            )
        line, source = next(lines, (number, None))
        if not isinstance(source, dict) or is_action(source):
            raise InputError(f"{where} {number}: no record follows this action. Add or remove it.")
        (about,) = action.values()
        yield line, _identified(source, about, f"{where} {number}", storing)


def _identified(source: dict[str, Any], about: dict[str, Any], place: str, storing: bool) -> Any:
    if storing and (about.get("_routing") or about.get("routing")):
        raise InputError(
            f"{place}: this record has a routing value, which `index` would lose. Load the file "
            "with the tool that wrote it, then run `mine` with `in_place=True`."
        )
    return source if about.get("_id") is None else {**source, "_id": StoredId(about["_id"])}

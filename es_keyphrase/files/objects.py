"""Records that are objects: their keys respelled, and their text fields looked for."""

import logging
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from ..core.errors import InputError
from ..text.records import Fields, strings
from .headers import folded, quoted_names

Document = tuple[str, int | None, Mapping[str, Any]]
"""The two halves of its place, such as "a.csv, line" and 3, and the source."""

LOOK_AHEAD = 1_000
_log = logging.getLogger("es_keyphrase")


def object_documents(
    values: Iterable[tuple[int, Any]], name: str, unit: str, fields: Fields
) -> Iterator[Document]:
    """Check numbered values, and respell keys such as `Text`.

    Records are held back until one has a text field, so a wrong field name fails before any work.
    """
    where = f"{name}, {unit}"
    spelled = {folded(field): field for field in fields.names}
    keys: dict[Any, None] = {}
    known = keys.keys()
    respell: dict[str, str] = {}
    missing = list(fields.text)
    held: list[Document] | None = []
    for number, source in values:
        if type(source) is not dict and not isinstance(source, Mapping):
            raise InputError(
                f'{where} {number}: a record must be an object, such as {{"text": "..."}}.'
            )
        if not known >= source.keys():
            for key in source:
                if (field := spelled.get(folded(str(key)))) and key not in fields.names:
                    respell[key] = field
                if field or len(keys) < LOOK_AHEAD:
                    keys[key] = None
            missing = [field for field in missing if field not in (*keys, *respell.values())]
        if respell:
            source = {
                key if respell.get(key, key) in source else respell[key]: value
                for key, value in source.items()
            }
        if held is None:
            yield where, number, source
            continue
        held.append((where, number, source))
        missing = [field for field in missing if not strings(source, field)]
        if len(missing) < len(fields.text):
            yield from held
            held = None
        elif len(held) >= LOOK_AHEAD:
            break
    if held:
        raise no_text(name, fields, _paths(held[0][2]) | {str(key): None for key in keys})
    if held is None:
        present = [respell.get(key, str(key)) for key in keys]
        warn_of_missing(name, fields, present)


def _paths(source: Mapping[str, Any]) -> dict[str, None]:
    """Return a record's field names, with those one level down, for a message."""
    names: dict[str, None] = {}
    for key, value in source.items():
        names[str(key)] = None
        inner = value[0] if isinstance(value, list) and value else value
        if isinstance(inner, Mapping):
            names |= {f"{key}.{name}": None for name in inner}
    return names


def no_text(name: str, fields: Fields, present: Iterable[str], sure: bool = True) -> InputError:
    return InputError(
        f"{name} has no text field {' or '.join(map(repr, fields.text))}. Its fields are "
        f"{quoted_names(present, sure)}. Name the text with `text_fields=`."
    )


def warn_of_missing(name: str, fields: Fields, present: Collection[str], sure: bool = True) -> None:
    """Warn where the file is usable, but probably not read as was meant."""
    optional = ("title",) if fields.text == Fields.text else ()
    for field in fields.text:
        if not {field, field.partition(".")[0]} & {*present} and field not in optional:
            _log.warning(
                f"{name} has no field {field!r}, so only its other text fields are read. Its "
                f"fields are {quoted_names(present, sure)}; `text_fields=` names others."
            )
    for field, option in ((fields.label, "`label_field=`"), (fields.keyword, "`keyword_field=`")):
        near = [other for other in present if folded(other) + "s" == folded(field)]
        if near and field not in present:
            _log.warning(f"{name} has {near[0]!r} but no {field!r}. To use it, give {option}.")

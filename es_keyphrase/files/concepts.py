"""One entry of a vocabulary, and the checks that every entry passes whatever its source."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from ..core import limits
from ..core.errors import InputError, LimitError
from ..text.records import split_list, tidy

Translation = tuple[str, tuple[str, ...]]
"""A language's ISO 639-1 code, and a concept's names in it, the preferred one first."""

_WORD = re.compile(r"[^\W_]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f]")


class Concept(NamedTuple):
    """A label or a keyword. `id` is the label itself, and `parents` are other concepts' ids."""

    name: str
    synonyms: tuple[str, ...] = ()
    id: str | None = None
    parents: tuple[str, ...] = ()
    notation: str | None = None  # a code beside the id, as SKOS and Annif have
    translations: tuple[Translation, ...] = ()


class GivenConcept(NamedTuple):
    """A concept's parts as they were given, after the place that a message names."""

    where: str
    name: Any
    synonyms: Any = ()
    id: Any = None
    parents: Any = ()
    notation: str | None = None
    translations: tuple[Translation, ...] = ()


def checked_concepts(
    entries: Iterable[GivenConcept], source: str, as_labels: bool
) -> list[Concept]:
    """Check each entry, and join those that repeat a concept, as with a row for each synonym."""
    concepts: dict[tuple[str, str | None], Concept] = {}
    names: dict[str, str] = {}
    for entry in entries:
        where = entry.where
        id = _id(where, entry.id)
        if as_labels and (id is None or not isinstance(entry.name, str)):
            raise InputError(f"{where}: a label or its name is missing. Give both, as text.")
        if as_labels and not entry.name.strip():
            continue
        name = entry.name.strip() if as_labels else _wording(where, "the term", entry.name)
        if id is not None and names.setdefault(id, name) != name:
            raise InputError(
                f"{where}: the label {id!r} already has another name. Keep one, and list the "
                "others in a column 'synonyms'."
                if as_labels
                else f"{where}: the id {id!r} already belongs to another term. Give each term an "
                "id of its own, and list other wordings as synonyms."
            )
        synonyms = [_wording(where, "a synonym", it) for it in several(where, entry.synonyms)]
        parents = [_id(where, it) for it in several(where, entry.parents)]
        known = concepts.get((name, id)) or Concept(name)
        concepts[name, id] = Concept(
            name,
            tuple(dict.fromkeys([*known.synonyms, *synonyms])),
            id,
            tuple(dict.fromkeys([*known.parents, *(it for it in parents if it and it != id)])),
            entry.notation,
            entry.translations,
        )
    if not concepts:
        raise InputError(
            f"{source} holds no label names. Give a label and its name a row."
            if as_labels
            else f"{source} holds no terms. Give at least one."
        )
    return list(concepts.values())


def several(where: str, value: Any) -> Iterable[Any]:
    """Return the items of a list, or of a cell that parts them by `;` or `|`."""
    if isinstance(value, str):
        return [part for part in split_list(value, None) if part.strip()]
    if not isinstance(value, list | tuple | None):
        raise InputError(f"{where}: give the synonyms and the parents as lists of texts.")
    return value or ()


def _id(where: str, id: Any) -> str | None:
    if not isinstance(id, str | int | None):
        raise InputError(f"{where}: give the id as text.")
    return None if id is None else tidy(str(id)) or None


def _wording(where: str, what: str, text: Any) -> str:
    if not isinstance(text, str) or not _WORD.search(text):
        raise InputError(f"{where}: {what} has no letter or digit. Fill it in, or remove it.")
    if "\t" in text.strip():
        raise InputError(
            f"{where}: {what} holds a tab. A list has one term a line; save a table as .tsv or "
            ".csv, with a header that names the columns 'term', 'synonyms' and 'id'."
        )
    if _CONTROL.search(text):
        raise InputError(f"{where}: {what} holds control characters. Save the file as UTF-8 text.")
    if len(text) > limits.PHRASE_CHARACTERS:
        raise LimitError(
            f"{where}: {what} is longer than {limits.PHRASE_CHARACTERS:,} characters. "
            "Put each term on a line of its own."
        )
    return " ".join(text.split())


def is_wording(text: str) -> bool:
    """Say whether a text has a letter or a digit, so can be looked for in a record."""
    return bool(_WORD.search(text))

"""Which column of a table, or key of an object, holds which part of a concept."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from .concepts import GivenConcept, several
from .headers import folded

# Each list is in order of preference. Among label names `label` is the code; among terms, the word.
LABELS = ("label", "labels", "code", "codes", "class", "category", "id", "key", "κωδικός", "uri")
LABEL_NAMES = ("name", "names", "label name", "description", "title", "text", "term", "περιγραφή")
TERMS = ("term", "terms", "keyword", "keywords", "preferred term", "label", "name", "text")
TERM_IDS = ("id", "uri", "code")
_PREFERRED = ("preflabel", "pref label", "preferred label")
_PARENTS = ("parent", "parents", "broader", "parent code", "parent id", "parent label")
_SYNONYMS = ("synonyms", "synonym", "aliases", "alias", "alternatives", "alternative", "altlabel")
KNOWN = (*LABELS, *LABEL_NAMES, *TERMS, *_PREFERRED, *_PARENTS, *_SYNONYMS)

_SYNONYM_COLUMN = re.compile(rf"(?:{'|'.join(_SYNONYMS)})[\s\d.#()]*")
_TRANSLATED = re.compile(r"label ([a-z]{2})(?: [a-z]{2})?")  # Annif's label_en, label_pt-BR


class Columns(NamedTuple):
    """The names of the columns, as they are written."""

    name: str | None
    id: str | None
    synonyms: list[str]
    parents: str | None
    notation: str | None
    translations: dict[str, str]  # by the language's code

    def suffice(self, as_labels: bool) -> bool:
        return bool((self.name or self.translations) and (self.id or not as_labels))

    def entry(self, where: str, row: Mapping[Any, Any]) -> GivenConcept:
        names = {code: row[it] for code, it in self.translations.items() if row[it]}
        return GivenConcept(
            where,
            row[self.name] if self.name else next(iter(names.values()), ""),
            [text for column in self.synonyms for text in several(where, row[column])],
            row.get(self.id),
            row.get(self.parents),
            row.get(self.notation) or None,
            tuple((code, (name,)) for code, name in names.items()),
        )


@lru_cache(maxsize=64)
def columns_of(header: tuple[str, ...], as_labels: bool) -> Columns:
    written = {folded(str(name)): name for name in header}

    def take(known: Iterable[str]) -> str | None:
        return next((written.pop(it) for it in map(folded, known) if it in written), None)

    synonyms = [name for name in header if _SYNONYM_COLUMN.fullmatch(folded(str(name)))]
    translated = {found[1]: written[it] for it in written if (found := _TRANSLATED.fullmatch(it))}
    if as_labels:
        name = take(LABEL_NAMES + _PREFERRED)
        if not name and written.keys() & {*TERM_IDS}:
            name = take(["label"])
        id = take(LABELS)
    elif {"label", "name"} <= written.keys() and not written.keys() & {*TERM_IDS, *TERMS[:5]}:
        name, id = take(["name"]), take(["label"])  # a file of label names
    else:
        name, id = take(TERMS + _PREFERRED), take(TERM_IDS)
    return Columns(name, id, synonyms, take(_PARENTS), take(["notation"]), translated)

"""A vocabulary: the labels with their names, or the only terms that may be keywords."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..core.errors import InputError, SettingsError
from ..text.records import caseless
from .concepts import Concept, GivenConcept, checked_concepts

_LANGUAGE_CODES = {
    "arabic": "ar", "armenian": "hy", "basque": "eu", "catalan": "ca", "czech": "cs",
    "danish": "da", "dutch": "nl", "dutch_porter": "nl", "english": "en", "esperanto": "eo",
    "estonian": "et", "finnish": "fi", "french": "fr", "german": "de", "greek": "el",
    "hindi": "hi", "hungarian": "hu", "indonesian": "id", "irish": "ga", "italian": "it",
    "lithuanian": "lt", "nepali": "ne", "norwegian": "nb no nn", "persian": "fa", "polish": "pl",
    "porter": "en", "portuguese": "pt", "romanian": "ro", "russian": "ru", "serbian": "sr",
    "sesotho": "st", "spanish": "es", "swedish": "sv", "tamil": "ta", "turkish": "tr",
    "yiddish": "yi",
}  # fmt: skip
# The ways in which records may refer to a concept, the likeliest first.
_REFERENCES: tuple[Callable[[Concept], str | None], ...] = (
    lambda concept: concept.id,
    lambda concept: concept.notation,
    lambda concept: f"<{concept.id}>",
    lambda concept: re.split("[/#]", str(concept.id))[-1] if ":" in str(concept.id) else None,
    lambda concept: caseless(str(concept.id)),
)


@dataclass(frozen=True)
class Vocabulary:
    """Concepts with distinct ids. `of` checks and builds one."""

    concepts: tuple[Concept, ...]
    # The refusal to give if the first concept, which may be a file's header, labels no record.
    doubt: str | None = field(default=None, compare=False, repr=False)
    # What matching has made of the names, and what `in_languages` gave, for each set of languages.
    matchers: dict[tuple[str, ...], Any] = field(default_factory=dict, compare=False, repr=False)
    _narrowed: dict[tuple[str, ...], "Vocabulary"] = field(
        default_factory=dict, compare=False, repr=False
    )

    def __len__(self) -> int:
        return len(self.concepts)

    @classmethod
    def of(cls, value: Any, encoding: str = "utf-8", *, as_labels: bool = False) -> "Vocabulary":
        """Take a path, a mapping, or a list of texts, Concepts or objects.

        A mapping gives each term its synonyms or, `as_labels`, each label its name.
        """
        if isinstance(value, Vocabulary):
            return value
        from .streams import check_is_path, name_of
        from .vocabulary_files import given_concept, read_entries

        if isinstance(value, str | os.PathLike):
            check_is_path(value, 'give a list such as ["gout"], or a mapping')
            entries, doubt = read_entries(value, encoding, as_labels)
            return cls(tuple(checked_concepts(entries, name_of(value), as_labels)), doubt)
        if not isinstance(value, Iterable):
            raise InputError("A vocabulary is a file or a list of terms. Give one of those.")
        if isinstance(value, Mapping):
            value = [_paired(*pair, as_labels) for pair in value.items()]
        given: Iterable[GivenConcept] = (
            given_concept(f"Vocabulary entry {number}", item, as_labels)
            for number, item in enumerate(value, 1)
        )
        return cls(tuple(checked_concepts(given, "The vocabulary", as_labels)))

    def in_languages(self, languages: Sequence[str]) -> "Vocabulary":
        """Name each concept in the first of the languages that it has; the rest give synonyms."""
        key = tuple(languages)
        if key not in self._narrowed:
            present = {code for it in self.concepts for code, _ in it.translations}
            codes = [*" ".join(_LANGUAGE_CODES.get(name, "") for name in languages).split(), ""]
            if len(present) == 1:
                codes = list(present)
            if present and present.isdisjoint(codes):
                raise SettingsError(
                    f"The vocabulary has names in {', '.join(sorted(present))}, and none in "
                    f"{' or '.join(languages)}. Name the records' language with `languages=`."
                )
            named = tuple(_named_in(concept, codes) for concept in self.concepts)
            self._narrowed[key] = Vocabulary(named, self.doubt) if present else self
        return self._narrowed[key]

    def for_labels(self, labels: Collection[str]) -> "Vocabulary":
        """Spell the ids as the records' labels are: as given, by notation, or as a URI's end."""
        used = set(labels)
        refer = max(_REFERENCES, key=lambda way: len(used.intersection(map(way, self.concepts))))
        if self.doubt and refer(self.concepts[0]) not in used:
            raise InputError(self.doubt)
        ids = {str(it.id): refer(it) or str(it.id) for it in self.concepts}
        respelled = {
            ids[str(it.id)]: it._replace(
                id=ids[str(it.id)], parents=tuple(ids.get(parent, parent) for parent in it.parents)
            )
            for it in self.concepts
        }
        return Vocabulary(tuple(respelled.values()))

    @property
    def names(self) -> dict[str, str]:
        """Each id's name."""
        return {it.id: it.name for it in self.concepts if it.id is not None}

    def to_json(self) -> list[dict[str, Any]]:
        return list(map(_as_json, self.concepts))

    @classmethod
    def from_json(cls, stored: Iterable[Mapping[str, Any]]) -> "Vocabulary":
        """Read what `to_json` gave, which was checked before it was stored."""
        return cls(
            tuple(
                Concept(
                    str(it["term"]),
                    tuple(map(str, it["synonyms"])),
                    it["id"],
                    tuple(it.get("parents", ())),
                    it.get("notation"),
                    tuple((code, tuple(names)) for code, names in it.get("translations", ())),
                )
                for it in stored
            )
        )


def _paired(key: Any, value: Any, as_labels: bool) -> Concept:
    if not as_labels:
        return Concept(key, value)
    if not (isinstance(key, str) and isinstance(value, str)):
        raise SettingsError("Labels and their names are text. Give {'0010': 'Cholera'}, not 10.")
    return Concept(value, id=key)


def _named_in(concept: Concept, codes: list[str]) -> Concept:
    translations = dict(concept.translations)
    name, *others = [it for code in codes for it in translations.get(code, ())] or [concept.name]
    synonyms = dict.fromkeys(it for it in (*others, *concept.synonyms) if it != name)
    return concept._replace(name=name, synonyms=tuple(synonyms), translations=())


def _as_json(concept: Concept) -> dict[str, Any]:
    rare = {key: getattr(concept, key) for key in ("parents", "notation", "translations")}
    usual = {"term": concept.name, "synonyms": list(concept.synonyms), "id": concept.id}
    return usual | {key: value for key, value in rare.items() if value}

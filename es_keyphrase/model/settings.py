"""Everything that a user chooses about a model."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal, Self

from ..core.errors import SettingsError
from ..core.options import Options, Texts, as_query, as_texts, flag, option, refuse_unknown
from ..core.rows import Path
from ..extraction import KeywordSettings
from ..files import Vocabulary
from ..labelling.encoder import choose_encoder
from ..labelling.encoder_files import Pinned
from ..mining.settings import Curation, MiningSettings
from ..text import languages as known
from ..text.label_spellings import check_spellings
from ..text.records import Fields, LabelCase, NaMeaning
from .packing import texts

_FIELDS = {
    "text_fields": "text",
    "label_field": "label",
    "keyword_field": "keyword",
    "id_field": "id",
    "group_field": "group",
    "na": "na",
    "label_case": "label_case",
}
_NO_NAMES = Vocabulary(())
_MINING = ("support", "window", "max_class_share")


def _as_names(names: Texts | None) -> tuple[str, ...] | None:
    return None if names is None else tuple(dict.fromkeys(as_texts(names)))


def _as_numbers(numbers: Any) -> tuple[Any, ...] | None:
    if numbers is None:
        return None
    numbers = numbers.tolist() if hasattr(numbers, "tolist") else numbers  # NumPy's own
    return tuple(numbers) if isinstance(numbers, Sequence) else (numbers,)


def _as_encoder(name: Any) -> str | None:
    if name is not None and not isinstance(name, str | os.PathLike):
        raise SettingsError("`embeddings=` is not a name. Give one on Hugging Face, or a folder.")
    return None if name is None else str(name)


def _as_cleared(names: Texts | None) -> tuple[str, ...]:
    """Take each option by its name in Python or on the command line."""
    spellings = {
        spelling: declared.name
        for declared in fields(LearnOptions)
        for spelling in (declared.name, flag(declared).removeprefix("--"))
        if declared.name != "clear"
    }
    names = as_texts(names)
    if unknown := [name for name in names if name not in spellings]:
        raise SettingsError(
            f"`clear=` names {unknown[0]!r}, which no model remembers. "
            f"Choose from: {', '.join(dict.fromkeys(spellings.values()))}."
        )
    return tuple(spellings[name] for name in names)


@dataclass(frozen=True, kw_only=True)
class LearnOptions(Options):
    """What every job that learns accepts. An option left at None keeps its remembered value."""

    text_fields: tuple[str, ...] | None = option(
        None,
        "A field that holds the text.",
        flag="--text-field",
        metavar="FIELD",
        convert=_as_names,
        otherwise=", ".join(Fields.text),
    )
    label_field: str | None = option(
        None, "The field of a record's labels.", metavar="FIELD", otherwise=Fields.label
    )
    keyword_field: str | None = option(
        None, "The field of a record's own keywords.", metavar="FIELD", otherwise=Fields.keyword
    )
    id_field: str | None = option(
        None, "The field of a record's id in a file.", metavar="FIELD", otherwise=Fields.id
    )
    group_field: str | None = option(
        None, "A field shared by records that belong together, such as a patient.", metavar="FIELD"
    )
    na: NaMeaning | None = option(
        None, "Whether a label such as NA or None means no label, or is one.", otherwise="refuse"
    )
    label_case: LabelCase | None = option(
        None, "Read every label in lower case, or keep cases apart.", otherwise="refuse a clash"
    )
    languages: tuple[str, ...] | None = option(
        None,
        "A language whose stemmer and stop words are used.",
        flag="--language",
        metavar="NAME",
        convert=_as_names,
        otherwise=", ".join(known.DEFAULT),
    )
    preset: Literal["default", "paper"] | None = option(
        None, "Choose paper for the two papers' own methods.", otherwise="default"
    )
    support: tuple[float, ...] | None = option(
        None,
        "The share of a class's records that must hold a phrase of 1 to 4 words.",
        metavar="P0,P1,P2,P3",
        convert=_as_numbers,
        otherwise="the preset's",
    )
    window: tuple[int, ...] | None = option(
        None,
        "How many words a phrase of 2 to 4 words may stretch over.",
        metavar="W1,W2,W3",
        convert=_as_numbers,
        otherwise="the preset's",
    )
    max_class_share: float | None = option(
        None,
        "Drop phrases that are frequent in a larger share of the classes.",
        metavar="Pt",
        otherwise="the preset's",
    )
    label_names: Mapping[str, str] | Path | Vocabulary | None = option(
        None, "The labels with their names: a table, JSON or SKOS.", metavar="FILE"
    )
    embeddings: str | None = option(
        None,
        "Also label by meaning, with this encoder: its name on Hugging Face, or a folder.",
        metavar="MODEL",
        convert=_as_encoder,
    )
    filter: Mapping[str, Any] | None = option(
        None, "Learn only from the records that match this query.", convert=as_query
    )
    vocabulary: Any = option(None, "Take keywords from these terms alone.", metavar="FILE")
    keyword_distance: bool | None = option(
        None,
        "With the paper preset, also weigh how far apart a word's occurrences are.",
        otherwise="off",
    )
    curation: Curation | None = option(None, "Corrections to the phrases.", offered=())
    clear: tuple[str, ...] = option(
        (),
        "Put a remembered option, such as vocabulary, back to its default.",
        metavar="OPTION",
        convert=_as_cleared,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if both := [name for name in self.clear if getattr(self, name) is not None]:
            raise SettingsError(f"`{both[0]}=` is both given and named in `clear=`. Choose one.")

    @property
    def changed(self) -> tuple[str, ...]:
        """The names of the learning options that are given or cleared."""
        names = [declared.name for declared in fields(LearnOptions) if declared.name != "clear"]
        return (*(name for name in names if getattr(self, name) is not None), *self.clear)

    def with_files_read(self, encoding: str = "utf-8") -> Self:
        """Return the options with the contents of the files that they name."""
        names, vocabulary = self.label_names, self.vocabulary
        if names is not None:
            names = Vocabulary.of(names, encoding, as_labels=True) if names != {} else _NO_NAMES
        if vocabulary is not None:
            vocabulary = Vocabulary.of(vocabulary, encoding=encoding)
        return replace(self, label_names=names, vocabulary=vocabulary)


@dataclass(frozen=True, kw_only=True)
class Settings:
    fields: Fields = field(default_factory=Fields)
    languages: tuple[str, ...] = known.DEFAULT
    preset: str = "default"
    mining: MiningSettings = field(default_factory=MiningSettings)
    keywords: KeywordSettings = field(default_factory=KeywordSettings)
    curation: Curation = field(default_factory=Curation)
    label_vocabulary: Vocabulary = _NO_NAMES
    embeddings: Pinned | None = None
    filter: Mapping[str, Any] | None = None  # a query; only the engine reads it

    @cached_property
    def label_names(self) -> dict[str, str]:
        return self.label_vocabulary.names

    def for_labels(self, labels: Collection[str]) -> "Settings":
        """Check the records' labels, and fit both vocabularies to them and to the languages."""
        check_spellings(labels, self.fields)
        terms = self.keywords.vocabulary
        return replace(
            self,
            label_vocabulary=self.label_vocabulary.in_languages(self.languages).for_labels(labels),
            keywords=replace(
                self.keywords, vocabulary=terms and terms.in_languages(self.languages)
            ),
        )

    def updated(self, options: LearnOptions | None = None, /, **keywords: Any) -> "Settings":
        """Return these settings with learning options changed, given as a whole or as keywords.

        A new preset also resets the thresholds and the keyword method, which are its own.
        """
        refuse_unknown(LearnOptions, keywords)
        options = replace(options or LearnOptions(), **keywords).with_files_read()
        preset = "default" if "preset" in options.clear else options.preset or self.preset
        fresh = Settings._of_preset(preset)
        kept = self if preset == self.preset else replace(self, mining=fresh.mining)
        method = self.keywords.method if preset == self.preset else fresh.keywords.method
        values, defaults = kept._as_options(), fresh._as_options()
        for name in options.changed:
            values[name] = defaults[name] if name in options.clear else getattr(options, name)
        return replace(
            self,
            fields=replace(self.fields, **{part: values[name] for name, part in _FIELDS.items()}),
            languages=known.checked(values["languages"]),
            preset=preset,
            mining=replace(kept.mining, **{name: values[name] for name in _MINING}),
            keywords=replace(
                self.keywords,
                method=method,
                vocabulary=values["vocabulary"],
                distance=values["keyword_distance"],
            ),
            curation=values["curation"],
            label_vocabulary=values["label_names"],
            embeddings=values["embeddings"]
            if options.embeddings is None
            else choose_encoder(options.embeddings),
            filter=values["filter"],
        )

    @classmethod
    def _of_preset(cls, preset: str) -> "Settings":
        if preset != "paper":
            return cls()
        return cls(preset=preset, mining=MiningSettings.paper(), keywords=KeywordSettings().paper())

    def _as_options(self) -> dict[str, Any]:
        """Return the value that each learning option has in these settings."""
        return {
            **{name: getattr(self.fields, part) for name, part in _FIELDS.items()},
            **{name: getattr(self.mining, name) for name in _MINING},
            "languages": self.languages,
            "preset": self.preset,
            "label_names": self.label_vocabulary,
            "embeddings": self.embeddings,
            "filter": self.filter,
            "vocabulary": self.keywords.vocabulary,
            "keyword_distance": self.keywords.distance,
            "curation": self.curation,
        }

    def to_json(self) -> dict[str, Any]:
        return {
            "fields": _lists(asdict(self.fields)),
            "languages": list(self.languages),
            "preset": self.preset,
            "mining": _lists(asdict(self.mining)),
            "keywords": self.keywords.to_json(),
            "curation": self.curation.to_json(),
            "label_vocabulary": self.label_vocabulary.to_json(),
            "embeddings": self.embeddings and asdict(self.embeddings),
            "filter": self.filter,
        }

    @classmethod
    def from_json(cls, value: Mapping[str, Any]) -> "Settings":
        curation = Curation.from_json(value["curation"])
        texts([*curation.blocked, *curation.pinned, *curation.stop_words])
        texts(curation.synonyms.values())
        return cls(
            fields=Fields(**_tuples(value["fields"])),
            languages=known.checked(value["languages"]),
            preset=value["preset"],
            mining=MiningSettings(**_tuples(value["mining"])),
            keywords=KeywordSettings.from_json(value["keywords"]),
            curation=curation,
            label_vocabulary=Vocabulary.from_json(value["label_vocabulary"]),
            embeddings=value["embeddings"] and Pinned.from_json(value["embeddings"]),
            filter=value["filter"],
        )


def _lists(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: list(it) if isinstance(it, tuple) else it for name, it in values.items()}


def _tuples(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: tuple(it) if isinstance(it, list) else it for name, it in values.items()}

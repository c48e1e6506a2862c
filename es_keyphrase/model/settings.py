"""Everything that a user chooses about a model."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from os import PathLike
from typing import Any, Unpack

from ..core.errors import SettingsError
from ..core.rows import LearnOptions
from ..extraction import KeywordSettings, Vocabulary
from ..mining.settings import Curation, MiningSettings
from ..text import languages as known
from ..text.records import Fields, tidy
from .packing import texts

_FIELDS = {
    "text_fields": "text",
    "label_field": "label",
    "keyword_field": "keyword",
    "id_field": "id",
    "group_field": "group",
}
_MINING = ("support", "window", "max_class_share")


@dataclass(frozen=True, kw_only=True)
class Settings:
    fields: Fields = field(default_factory=Fields)
    languages: tuple[str, ...] = known.DEFAULT
    preset: str = "default"
    mining: MiningSettings = field(default_factory=MiningSettings)
    keywords: KeywordSettings = field(default_factory=KeywordSettings)
    curation: Curation = field(default_factory=Curation)
    label_names: Mapping[str, str] = field(default_factory=dict)
    filter: Mapping[str, Any] | None = None  # a query; only the engine reads it

    def updated(self, **options: Unpack[LearnOptions]) -> "Settings":
        """Return these settings with the given options changed. A new preset resets its own."""
        if unknown := options.keys() - LearnOptions.__annotations__.keys():
            raise SettingsError(
                f"There is no option {min(unknown)!r}. "
                f"Choose from: {', '.join(LearnOptions.__annotations__)}."
            )
        given: dict[str, Any] = {o: it for o, it in files_read(options).items() if it is not None}
        for name in given.keys() & {"text_fields", "languages", "support", "window"}:
            given[name] = _several(given[name])
        mining, keywords = self.mining, self.keywords
        preset = given.get("preset", self.preset)
        if preset not in ("default", "paper"):
            raise SettingsError(f"There is no preset {preset!r}. Choose default or paper.")
        if preset != self.preset:
            mining = MiningSettings.paper() if preset == "paper" else MiningSettings()
            keywords = keywords.paper() if preset == "paper" else replace(keywords, method="bayes")
        if "vocabulary" in given:
            keywords = replace(keywords, vocabulary=given["vocabulary"])
        return Settings(
            fields=replace(self.fields, **{_FIELDS[o]: given[o] for o in _FIELDS if o in given}),
            languages=known.checked(given.get("languages", self.languages)),
            preset=preset,
            mining=replace(mining, **{name: given[name] for name in _MINING if name in given}),
            keywords=replace(keywords, distance=given.get("keyword_distance", keywords.distance)),
            curation=given.get("curation", self.curation),
            label_names=_label_names(given.get("label_names", self.label_names)),
            filter=given.get("filter", self.filter),
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "fields": _lists(asdict(self.fields)),
            "languages": list(self.languages),
            "preset": self.preset,
            "mining": _lists(asdict(self.mining)),
            "keywords": self.keywords.to_json(),
            "curation": self.curation.to_json(),
            "label_names": dict(self.label_names),
            "filter": self.filter,
        }

    @classmethod
    def from_json(cls, value: Mapping[str, Any]) -> "Settings":
        curation, names = Curation.from_json(value["curation"]), dict(value["label_names"])
        texts([*curation.blocked, *curation.pinned, *curation.stop_words])
        texts([*curation.synonyms.values(), *names.values()])
        return cls(
            fields=Fields(**_tuples(value["fields"])),
            languages=known.checked(value["languages"]),
            preset=value["preset"],
            mining=MiningSettings(**_tuples(value["mining"])),
            keywords=KeywordSettings.from_json(value["keywords"]),
            curation=curation,
            label_names=names,
            filter=value["filter"],
        )


def _several(value: Any) -> tuple[Any, ...]:
    if isinstance(value, str) or not isinstance(value, Sequence):
        return (value,)
    return tuple(dict.fromkeys(value) if value and isinstance(value[0], str) else value)


def files_read(options: LearnOptions, encoding: str = "utf-8") -> LearnOptions:
    """Return the options with the contents of the files that they name."""
    options = options.copy()
    if isinstance(names := options.get("label_names"), str | PathLike):
        from ..files import read_label_names

        options["label_names"] = read_label_names(names, encoding=encoding)
    if options.get("vocabulary") is not None:
        options["vocabulary"] = Vocabulary.of(options["vocabulary"], encoding=encoding)
    return options


def _label_names(value: Mapping[str, str]) -> dict[str, str]:
    if not all(isinstance(text, str) for pair in value.items() for text in pair):
        raise SettingsError("Labels and their names are text. Give {'0010': 'Cholera'}, not 10.")
    return {tidy(label): name for label, name in value.items()}


def _lists(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: list(it) if isinstance(it, tuple) else it for name, it in values.items()}


def _tuples(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: tuple(it) if isinstance(it, list) else it for name, it in values.items()}

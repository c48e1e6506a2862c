"""How keywords are learned and which may be returned."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from ..core.errors import SettingsError
from ..files import Vocabulary


@dataclass(frozen=True, kw_only=True)
class KeywordSettings:
    """`distance` adds the distance to a word's previous occurrence to the paper's features.

    `repeats` keeps a keyword that only repeats a better one of its record.
    """

    method: Literal["bayes", "paper"] = "bayes"
    distance: bool = False
    repeats: bool = False
    vocabulary: Vocabulary | None = None

    def __post_init__(self) -> None:
        if self.method not in ("bayes", "paper"):
            raise SettingsError(
                f"There is no keyword method {self.method!r}. Choose 'bayes' or 'paper'."
            )

    def paper(self) -> "KeywordSettings":
        """Return the same settings with the paper's method."""
        return replace(self, method="paper")

    def to_json(self) -> dict[str, Any]:
        terms = None if self.vocabulary is None else self.vocabulary.to_json()
        return {
            "method": self.method,
            "distance": self.distance,
            "repeats": self.repeats,
            "vocabulary": terms,
        }

    @classmethod
    def from_json(cls, value: Mapping[str, Any]) -> "KeywordSettings":
        terms = value["vocabulary"]
        return cls(
            method=value["method"],
            distance=bool(value["distance"]),
            repeats=bool(value["repeats"]),
            vocabulary=None if terms is None else Vocabulary.from_json(terms),
        )

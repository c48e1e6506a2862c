"""The settings of mining and weighing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..core import limits
from ..core.errors import SettingsError

LONGEST = 4
_LISTS = ("blocked", "pinned", "stop_words")


@dataclass(frozen=True, kw_only=True)
class MiningSettings:
    """Thresholds for mining; the first paper's symbols are in the comments."""

    support: tuple[float, ...] = (0.0, 0.005, 0.01, 0.01)  # P0 to P3
    window: tuple[int, ...] = (3, 4, 5)  # W1 to W3, in words
    max_class_share: float = 1.0  # Pt
    shortest: int = 1  # words in the shortest phrase of the Authority list
    min_records: int = 2  # of a class, for a phrase of two words or more
    budget: int | None = 400_000  # phrases of each length from two words, shared by the classes
    all_subsequences: bool = False  # else a candidate needs only its head and its tail frequent
    binary: bool = False  # the paper's vectors and q, in place of soft weights

    def __post_init__(self) -> None:
        counts = self.shortest, self.min_records, self.budget or 0
        if {*map(type, counts)} != {int} or {type(self.binary), type(self.all_subsequences)} != {
            bool
        }:
            raise SettingsError("The mining settings hold a value of the wrong type.")
        if len(self.support) != LONGEST or not all(0 <= share <= 1 for share in self.support):
            raise SettingsError(
                f"`support=` is {_with_commas(self.support)}. Give four fractions from 0 to 1, "
                "such as 0,0.005,0.01,0.01."
            )
        if len(self.window) != LONGEST - 1 or not all(
            isinstance(width, int) and length <= width <= limits.WINDOW
            for length, width in enumerate(self.window, 2)
        ):
            raise SettingsError(
                f"`window=` is {_with_commas(self.window)}. Give three whole numbers, from 2,3,4 "
                f"up to {limits.WINDOW} each, such as 3,4,5."
            )
        if not 0 < self.max_class_share <= 1:
            raise SettingsError(
                f"`max_class_share=` is {self.max_class_share}, outside (0, 1]. "
                "Give a fraction, such as 0.5 for half of the classes."
            )

    @classmethod
    def paper(cls) -> "MiningSettings":
        return cls(
            support=(0.01, 0.01, 0.01, 0.01),
            window=(5, 5, 5),
            max_class_share=0.5,
            shortest=2,
            min_records=1,
            budget=None,
            all_subsequences=True,
            binary=True,
        )

    @cached_property
    def windows(self) -> tuple[int, ...]:
        """The window of each length, from one word on."""
        return (1, *self.window)

    @cached_property
    def reach(self) -> tuple[int, ...]:
        """How far each length may stretch, by itself or as the head of a longer phrase."""
        windows = self.windows
        return tuple(
            max(windows[longer] - (longer - i) for longer in range(i, LONGEST))
            for i in range(LONGEST)
        )


@dataclass(frozen=True, kw_only=True)
class Curation:
    """People's corrections, as they typed them. `synonyms` maps a term to the one it stands for."""

    blocked: tuple[str, ...] = ()
    pinned: tuple[str, ...] = ()
    stop_words: tuple[str, ...] = ()
    synonyms: Mapping[str, str] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        lists = {name: list(getattr(self, name)) for name in _LISTS}
        return {**lists, "synonyms": dict(self.synonyms)}

    @classmethod
    def from_json(cls, value: Mapping[str, Any]) -> "Curation":
        lists = {name: tuple(value[name]) for name in _LISTS}
        return cls(**lists, synonyms=dict(value["synonyms"]))


def _with_commas(values: tuple[float, ...]) -> str:
    return ",".join(map(str, values))

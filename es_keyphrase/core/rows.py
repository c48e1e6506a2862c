"""The shapes of results and options that the Python API, the command line and REST share."""

from collections.abc import Callable
from os import PathLike
from typing import Literal, NotRequired

from typing_extensions import TypedDict  # Pydantic refuses the one of Python 3.11

Method = Literal["auto", "neighbours", "weights"]
Path = str | PathLike[str]

Progress = Callable[[str, int, int | None], None]
"""Told the stage's name, the work done in it so far, and its total where that is known."""


def silent(stage: str, done: int, total: int | None) -> None:
    """Report no progress."""


class WordRow(TypedDict):
    text: str
    stem: str
    start: int
    end: int
    sentence: int
    stop: bool


class PhraseRow(TypedDict):
    """A phrase in one field of a text. Spans count code points of that field's own text."""

    text: str
    key: str
    field: str
    spans: list[list[int]]
    negated: list[bool]  # one flag a span


class PhraseListing(TypedDict):
    """An entry of the Authority list."""

    key: str
    text: str
    classes: list[str]
    weight: float
    records: int


class Neighbour(TypedDict):
    id: str
    score: float
    labels: list[str]


class LabelRow(TypedDict):
    """A label that is given, and not only ranked, has its own phrases and neighbours."""

    label: str
    score: float
    name: NotRequired[str]
    phrases: NotRequired[list[PhraseRow]]
    neighbours: NotRequired[list[Neighbour]]


class KeywordRow(TypedDict):
    text: str
    score: float
    field: NotRequired[str]
    spans: NotRequired[list[list[int]]]
    elsewhere: NotRequired[dict[str, list[list[int]]]]
    id: NotRequired[str]


class Answer(TypedDict):
    """`labels` is the decision, empty with no evidence; `ranking` the likeliest labels."""

    labels: list[LabelRow]
    ranking: list[LabelRow]
    unrelated: NotRequired[bool]  # there, and true, for a text on another subject
    phrases: NotRequired[list[PhraseRow]]


class Annotation(TypedDict):
    id: str
    labels: NotRequired[list[LabelRow]]
    ranking: NotRequired[list[LabelRow]]
    unrelated: NotRequired[bool]
    phrases: NotRequired[list[PhraseRow]]
    keywords: NotRequired[list[KeywordRow]]

"""What the jobs that query a cluster return."""

from typing import NotRequired

from typing_extensions import TypedDict

from ...core.rows import Answer, KeywordRow, PhraseRow


class Snippet(TypedDict):
    """A stretch of a field, from `start` on. `marks` count code points of `text`."""

    field: str
    start: int
    text: str
    marks: list[list[int]]
    more: bool  # the field goes on after it


class Neighbour(TypedDict):
    id: str
    score: float
    labels: list[str]


class Hit(Neighbour):
    """A stored record. The spans of `phrases` are in that record's own fields."""

    phrases: list[PhraseRow]
    snippets: list[Snippet]


class FacetValue(TypedDict):
    value: str
    count: int


class SearchResult(TypedDict):
    """`unsearchable` lists the phrases that have only stop words or signs, and so match nothing."""

    total: int
    hits: list[Hit]
    facets: dict[str, list[FacetValue]]
    unsearchable: list[str]


class Suggestion(TypedDict):
    """`count` is the number of records that held the phrase unbroken when the model was mined."""

    text: str
    key: str
    count: int


class SimilarRow(TypedDict):
    id: str
    hits: list[Hit]


class Classification(Answer):
    id: str
    neighbours: list[Neighbour]


class KeywordsRow(TypedDict):
    id: str
    keywords: list[KeywordRow]


class TermRow(TypedDict):
    """A stem of the Authority list, and how many of the listed phrases hold it."""

    key: str
    text: str
    classes: list[str]
    phrases: int


class CurationRow(TypedDict):
    """`mined` is false until a `mine` has built the entry into the model."""

    kind: str
    text: str
    means: NotRequired[str]
    mined: bool


class ClassRow(TypedDict):
    label: str
    name: NotRequired[str]


class About(TypedDict):
    index: str
    version: str
    classes: list[ClassRow]
    can_label: bool

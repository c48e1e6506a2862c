"""What the jobs that query a cluster return."""

from typing import Any, NotRequired

from typing_extensions import TypedDict

from ...core.rows import Answer, KeywordRow, Neighbour, PhraseRow


class Snippet(TypedDict):
    """A stretch of a field, from `start` on. `marks` count code points of `text`."""

    field: str
    start: int
    text: str
    marks: list[list[int]]
    negated: list[bool]  # one flag a mark
    more: bool  # the field goes on after it


class HitRow(Neighbour):
    """A stored record. The spans of `phrases` are in that record's own fields."""

    phrases: list[PhraseRow]
    snippets: list[Snippet]
    fields: NotRequired[dict[str, Any]]  # those that were asked for
    copies: NotRequired[list[str]]  # the ids of the near-copies that were folded into it


class RecordRow(TypedDict):
    """A whole stored record. `texts` holds each text field uncut, with the marks of `phrases`."""

    id: str
    labels: list[str]
    keywords: list[str]
    fields: dict[str, Any]
    texts: list[Snippet]
    phrases: list[PhraseRow]


class FacetValue(TypedDict):
    value: str
    count: int


class SearchResult(TypedDict):
    """`unsearchable` lists the phrases that have only stop words or signs, and so match nothing."""

    total: int
    hits: list[HitRow]
    facets: dict[str, list[FacetValue]]
    unsearchable: list[str]
    notes: list[str]  # warnings that less was sought than was asked for


class Suggestion(TypedDict):
    """`count` is the number of records that a search for the phrase finds."""

    text: str
    key: str
    count: int


class SimilarRow(TypedDict):
    id: str
    hits: list[HitRow]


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
    """`mined` is false until a `mine` has built the entry into the model.

    The kinds `abbreviation` and `ambiguous abbreviation` are not entries, but what records define.
    """

    kind: str
    text: str
    means: NotRequired[str]
    mined: bool


class NamedClass(TypedDict):
    label: str
    name: NotRequired[str]


class About(TypedDict):
    index: str
    version: str
    classes: list[NamedClass]
    can_label: bool
    multi_label: bool  # the model may give a record several labels

"""The bodies of requests. Field names are those of the Python calls."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from ..core import limits
from ..core.rows import Method

# Other kinds can run a script, or read another index with the server's rights.
_LEAVES = (
    "exists",
    "ids",
    "match",
    "match_all",
    "match_phrase",
    "prefix",
    "range",
    "term",
    "terms",
)
_BRANCHES = ("filter", "must", "must_not", "should")


def _plain(query: Any, depth: int = 0) -> bool:
    if isinstance(query, list):
        return depth < limits.NESTING and all(_plain(item, depth + 1) for item in query)
    if not isinstance(query, dict) or len(query) != 1 or depth > limits.NESTING:
        return False
    [(kind, inside)] = query.items()
    if not isinstance(inside, dict):
        return False
    if kind == "bool":
        rest = inside.keys() - {"minimum_should_match"}
        return all(name in _BRANCHES and _plain(inside[name], depth + 1) for name in rest)
    looks_up = kind == "terms" and any(isinstance(value, dict) for value in inside.values())
    return kind in _LEAVES and not looks_up


def _checked(query: dict[str, Any] | None) -> dict[str, Any] | None:
    if query and not _plain(query):
        raise ValueError(f"a filter is made of bool, {', '.join(_LEAVES)}, with no terms lookup")
    return query


Filter = Annotated[
    dict[str, Any] | None,
    AfterValidator(_checked),
    Field(description=f"A query made of bool, {', '.join(_LEAVES)}."),
]
Texts = Annotated[list[str], Field(max_length=limits.REQUEST_ITEMS)]
Size = Annotated[int, Field(ge=1, le=100)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class InUrl(Body):
    model_config = ConfigDict(extra="ignore")


class Listed(InUrl):
    label: str | None = None
    size: int = Field(100, ge=1, le=10_000)


class Search(Body):
    phrase: str | Texts = Field([], description="A phrase, or several that must all occur.")
    any_of: Texts = []
    none_of: Texts = []
    window: int | None = None
    labels: Texts = Field([], description="The record has one of these labels.")
    phrases: Texts = Field([], description="It has all these values of the phrases facet.")
    keywords: Texts = Field([], description="It has all these keywords.")
    filter: Filter = None
    size: int = Field(10, ge=0, le=100)
    offset: int = Field(0, ge=0, le=100_000)
    facets: bool = False
    facet_size: Size = 10


class Suggest(Body):
    prefix: str
    size: Size = 10


class SearchBatch(Body):
    requests: list[Search] = Field(max_length=limits.REQUEST_ITEMS // 10)


class SuggestBatch(Body):
    requests: list[Suggest] = Field(max_length=limits.REQUEST_ITEMS // 10)


class _Text(Body):
    text: str


class _Records(Body):
    records: list[dict[str, Any]] = Field(
        max_length=limits.REQUEST_ITEMS,
        description="Records with the index's own text fields, and an id if they have one.",
    )


class _SimilarOptions(Body):
    size: Size = 10
    labels: Texts = []
    filter: Filter = None
    evidence: bool = Field(False, description="Add shared phrases and snippets, which is slower.")


class Similar(_SimilarOptions):
    text: str | None = None
    id: str | None = Field(None, description="A stored record, in place of text.")


class SimilarBatch(_SimilarOptions, _Records):
    pass


class _ClassifyOptions(Body):
    method: Method = "auto"
    min_confidence: float = Field(0.0, ge=0, le=1)
    labels: Texts = []
    exclude_labels: Texts = []
    filter: Filter = None
    top: Size = 5
    neighbours: int = Field(5, ge=0, le=100)
    evidence: bool = True


class Classify(_ClassifyOptions, _Text):
    pass


class ClassifyBatch(_ClassifyOptions, _Records):
    pass


class _KeywordOptions(Body):
    top: Size = 10


class Keywords(_KeywordOptions, _Text):
    pass


class KeywordsBatch(_KeywordOptions, _Records):
    pass

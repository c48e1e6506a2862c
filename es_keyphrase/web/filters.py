"""The queries that a caller of the REST API may give as a filter."""

from typing import Annotated, Any

from pydantic import AfterValidator

from ..core import limits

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
_OF_NESTED = {"path", "query", "score_mode", "ignore_unmapped"}  # inner_hits could hold a script
QUERY_KINDS = ", ".join(("bool", "nested", *_LEAVES))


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
    if kind == "nested":
        return inside.keys() <= _OF_NESTED and _plain(inside.get("query"), depth + 1)
    looks_up = kind == "terms" and any(isinstance(value, dict) for value in inside.values())
    return kind in _LEAVES and not looks_up


def _checked(query: dict[str, Any] | None) -> dict[str, Any] | None:
    if query and not _plain(query):
        raise ValueError(f"a filter is made of {QUERY_KINDS}, with no terms lookup or inner_hits")
    return query


Filter = Annotated[dict[str, Any] | None, AfterValidator(_checked)]

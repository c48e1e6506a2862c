"""The bodies of requests, made from the jobs' options and held to the REST API's own limits."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import Field as Declared
from dataclasses import fields
from os import PathLike
from typing import Annotated, Any, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, create_model

from ..core import limits
from ..core.options import given_as, options_of, traits_of
from .filters import QUERY_KINDS, Filter

# One request must not keep a server busy that others share. Python allows more.
_MOST = {"size": 100, "top": 100, "neighbours": 100, "facet_size": 100, "offset": 100_000}

TextList = Annotated[list[str], Field(max_length=limits.REQUEST_ITEMS)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class InUrl(BaseModel):
    """The query string of a GET, to which browsers and proxies may add what they like."""


def body_of(
    job: Callable[..., Any],
    name: str,
    *,
    base: type[BaseModel] = Body,
    without: Collection[str] = (),
    **arguments: Any,
) -> type[BaseModel]:
    """Make a body of a job's options and `arguments`, each given as (type, default or Field)."""
    options: dict[str, Any] = {
        declared.name: _field(declared)
        for declared in fields(options_of(job))
        # Whatever a job offers, no caller may name a file on the server.
        if "rest" in traits_of(declared).offered and given_as(declared) is not PathLike
        if declared.name not in (*without, *arguments)
    }
    return create_model(name, __base__=base, **arguments, **options)


def batch_of(single: type[BaseModel]) -> type[BaseModel]:
    """Make a body that holds several requests."""
    requests = list[single], Field(max_length=limits.REQUEST_ITEMS // 10)  # type: ignore[valid-type]
    return create_model(f"{single.__name__}Batch", __base__=Body, requests=requests)


def _field(declared: Declared[Any]) -> tuple[Any, Any]:
    told, kind = traits_of(declared), given_as(declared)
    default: Any = declared.default
    if kind is Mapping:
        return Filter, Field(None, description=f"{told.help} It is made of {QUERY_KINDS}.")
    if get_origin(kind) is tuple:
        kind = Annotated[list[get_args(kind)[0]], Field(max_length=limits.REQUEST_ITEMS)]  # type: ignore[misc]
        default = None if default is None else list(default)
    bounds = [it for it in (told.most, _MOST.get(declared.name)) if it is not None]
    return kind | None if default is None else kind, Field(
        default, description=told.help, ge=told.least, le=min(bounds, default=None)
    )

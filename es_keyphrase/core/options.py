"""A job's options, declared once for Python, the command line and REST.

A message names an option as Python spells it, in backticks and with its equals sign: `top=`, or
`in_place=True`. The command line and REST rewrite that into their own terms before they show it.
"""

import functools
import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import Field, dataclass, field, fields
from numbers import Integral, Real
from os import PathLike
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

from .errors import InputError, SettingsError

R = TypeVar("R")

Interface = Literal["cli", "rest"]
Texts = str | Iterable[str]
"""One text, or several."""


@dataclass(frozen=True, kw_only=True)
class Traits:
    """What the interfaces need to know of an option, beyond its name, type and default."""

    help: str
    flag: str | None = None  # on the command line, if it is not the name with dashes
    metavar: str | None = None
    otherwise: str | None = None  # what holds when the option is None, for the help
    least: float | None = None
    most: float | None = None
    convert: Callable[[Any], Any] | None = None  # from what callers give to the declared type
    offered: tuple[Interface, ...] = ("cli", "rest")  # besides Python


def option(default: Any, help: str, **traits: Any) -> Any:
    """Declare a field of an `Options` class. The keywords are those of `Traits`."""
    return field(default=default, metadata={"traits": Traits(help=help, **traits)})


def traits_of(declared: Field[Any]) -> Traits:
    """Return what `option` was told of a field."""
    told: Traits = declared.metadata["traits"]
    return told


def flag(declared: Field[Any]) -> str:
    """Return an option's name on the command line."""
    return traits_of(declared).flag or "--" + declared.name.replace("_", "-")


@dataclass(frozen=True, kw_only=True)
class Options:
    """The base of each job's options. It converts and checks them as they are declared."""

    def __post_init__(self) -> None:
        for declared in fields(self):
            value = getattr(self, declared.name)
            if value is declared.default:
                continue
            if convert := traits_of(declared).convert:
                value = convert(value)
                object.__setattr__(self, declared.name, value)
            if value is not None or declared.default is not None:
                _check_switch(declared, value)
                _check_choice(declared, value)
                _check_range(declared, value)


def choices(declared: Field[Any]) -> tuple[str, ...]:
    """Return the values of an option whose type is a `Literal`, or one that may also be None."""
    kinds = (declared.type, *get_args(declared.type))
    return next((get_args(kind) for kind in kinds if get_origin(kind) is Literal), ())


def given_as(declared: Field[Any]) -> Any:
    """Return the type in which an interface takes an option.

    That is the declared type less None, `Mapping` for a query, and `PathLike` for whatever may
    name a file.
    """
    is_union = get_origin(declared.type) in (Union, UnionType)
    kinds = (
        [it for it in get_args(declared.type) if it is not NoneType]
        if is_union
        else [declared.type]
    )
    origins = [get_origin(kind) or kind for kind in kinds]
    if Any in origins or PathLike in origins:
        return PathLike
    return Mapping if origins[0] in (dict, Mapping) else kinds[0]


def reworded(message: str, spelled: Callable[[str, str], str]) -> str:
    """Replace each option that a message names by `spelled` of its name and value, if any."""
    return re.sub(r"`([a-z][a-z_]*)=([^`]*)`", lambda found: spelled(*found.groups()), message)


def _check_switch(declared: Field[Any], value: Any) -> None:
    # The text "false" would count as true. None has always meant off.
    if declared.type in (bool, bool | None) and value not in (True, False, None):
        raise SettingsError(f"`{declared.name}=` is {value!r}. Give True or False.")


def _check_choice(declared: Field[Any], value: Any) -> None:
    if (allowed := choices(declared)) and value not in allowed:
        raise SettingsError(f"`{declared.name}=` is {value!r}. Choose from: {', '.join(allowed)}.")


def _check_range(declared: Field[Any], value: Any) -> None:
    least, most = traits_of(declared).least, traits_of(declared).most
    if least is None:
        return
    whole = declared.type in (int, int | None)
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (is_number and value >= least and (most is None or value <= most)):
        kind = "a whole number" if whole else "a number"
        span = f"of {least:,} or more" if most is None else f"from {least:,} to {most:,}"
        raise SettingsError(f"`{declared.name}=` is {value!r}. Give {kind} {span}.")


def as_texts(texts: Texts | None) -> tuple[str, ...]:
    """Take a lone string as one item, never as its letters, and read a generator once."""
    if texts is None:
        return ()
    items = tuple(texts) if isinstance(texts, Iterable) and not isinstance(texts, str) else (texts,)
    if not all(isinstance(item, str) for item in items):
        raise InputError("Phrases and labels are text. Give each as a string, such as '155.0'.")
    return tuple(map(str, items))


def as_query(query: Any) -> dict[str, Any] | None:
    """Accept no filter, a dict, or a query object of the client's DSL."""
    if hasattr(query, "to_dict"):
        query = query.to_dict()
    if query is not None and not isinstance(query, Mapping):
        raise SettingsError('The filter is not a query. Give one like {"term": {"ward": "B"}}.')
    return dict(query) if query else None


def refuse_unknown(kind: type[Options], given: Iterable[str]) -> None:
    """Raise if a name is not that of one of the options."""
    names = [declared.name for declared in fields(kind)]
    if unknown := set(given).difference(names):
        raise SettingsError(
            f"There is no option {min(unknown)!r}. Choose from: {', '.join(names)}."
        )


def takes(kind: type[Options]) -> Callable[[Callable[..., R]], Callable[..., R]]:
    """Let callers give a job's `options` parameter as keywords, one for each field of `kind`."""

    def decorate(job: Callable[..., R]) -> Callable[..., R]:
        signature = inspect.signature(job)
        own = {name: it for name, it in signature.parameters.items() if name != "options"}

        @functools.wraps(job)
        def call(*args: Any, **keywords: Any) -> R:
            passed = {name: keywords.pop(name) for name in own.keys() & keywords.keys()}
            refuse_unknown(kind, keywords)
            return job(*args, **passed, options=kind(**keywords))

        # So that help() and a notebook show each option with its default.
        shown = [*own.values(), *inspect.signature(kind).parameters.values()]
        vars(call)["__signature__"] = signature.replace(parameters=shown)
        vars(call)["options"] = kind
        return call

    return decorate


def options_of(job: Callable[..., Any]) -> type[Options]:
    """Return the class that a job `takes`, or the one with no options."""
    kind: type[Options] = getattr(job, "options", Options)
    return kind

"""Typer's parameters, made from the jobs' options, and those that many commands share."""

import json
from collections.abc import Callable, Mapping
from dataclasses import Field, fields
from functools import partial
from inspect import Parameter, signature
from typing import Annotated, Any, Literal, get_args, get_origin

import typer

from ..core.options import Options, choices, flag, given_as, options_of, traits_of

IndexName = Annotated[str, typer.Argument(metavar="INDEX", help="An index or an alias.")]
RecordFiles = Annotated[
    list[str], typer.Argument(metavar="FILE", help="Files of records; - is standard input.")
]
Text = Annotated[str | None, typer.Argument(metavar="TEXT", help="One text.")]
Files = Annotated[
    list[str] | None,
    typer.Option(
        "--file", metavar="FILE", help="Records in place of TEXT; - is standard input. Repeatable."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
RowsFile = Annotated[
    str | None,
    typer.Option(
        "-o", "--output", metavar="FILE", help="Write the rows to a .csv, .xlsx or .jsonl file."
    ),
]
ModelFile = Annotated[
    str, typer.Option("-o", "--output", metavar="MODEL", help="The model file to write.")
]
ModelToRead = Annotated[str, typer.Argument(metavar="MODEL", help="A file from train or export.")]
_Encoding = Annotated[str, typer.Option(metavar="NAME", help="The encoding of text files.")]


def keyword(name: str, annotation: Any, default: Any) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, annotation=annotation, default=default)


def parameters_of(job: Callable[..., Any]) -> dict[str, Parameter]:
    """Return a parameter for each option that a job offers on the command line."""
    found = _offered(options_of(job))
    if "encoding" not in found and (encoding := signature(job).parameters.get("encoding")):
        found["encoding"] = keyword("encoding", _Encoding, encoding.default)
    return found


def connection_parameters() -> dict[str, Parameter]:
    from ..jobs.connect import ClusterOptions

    found = _offered(ClusterOptions)
    return {"url": found.pop("url"), **found}


def _offered(kind: type[Options]) -> dict[str, Parameter]:
    return {it.name: _parameter(it) for it in fields(kind) if "cli" in traits_of(it).offered}


def _parameter(declared: Field[Any]) -> Parameter:
    told, kind, default = traits_of(declared), given_as(declared), declared.default
    flags, help, metavar = flag(declared), told.help, told.metavar
    parser: Callable[[str], Any] | None = None
    if allowed := choices(declared):
        kind, metavar = Literal.__getitem__(allowed), "|".join(allowed)
    elif kind is bool:
        if default is not False:
            flags += f"/--no-{flags.removeprefix('--')}"
    elif kind is Mapping:
        kind, parser, metavar = str, _query, "QUERY"
    elif get_origin(kind) is tuple:
        if (item := get_args(kind)[0]) is str:
            kind, help = list[str], f"{help} Repeatable."
        else:
            kind, parser = str, partial(_numbers, item)
        default = default or None
    elif kind in (int, float):
        metavar = metavar or "N"
    else:
        kind = str
    shown = told.otherwise or ("on" if default is True else True)
    option = typer.Option(flags, help=help, metavar=metavar, parser=parser, show_default=shown)
    return keyword(
        declared.name, Annotated[kind if default is not None else kind | None, option], default
    )


def _numbers(kind: type[int] | type[float], text: str) -> tuple[float, ...]:
    try:
        return tuple(map(kind, text.split(",")))
    except ValueError:
        wanted = "whole numbers" if kind is int else "fractions"
        raise typer.BadParameter(f"give {wanted} with commas between them.") from None


def _query(text: str) -> Any:
    """Read a query as JSON, or else in the query string syntax."""
    if not text.lstrip().startswith("{"):
        return {"query_string": {"query": text}}
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        fault = f"{error.msg} at character {error.pos}"
        raise typer.BadParameter(f"this is not JSON ({fault}).") from None

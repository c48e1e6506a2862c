"""How a function becomes a command.

A command's function declares its arguments in Typer's way, and may ask for these by name:

- `options`: what the user typed of the options of the jobs named in `@command`;
- `cluster`: the connection, or `connection` for the options from which to make it;
- `output`: where rows go, as `--json` and `-o` say;
- `context`: Typer's.

Reading a job's options imports the job, so that is done only for the command that was chosen.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from inspect import Parameter, signature
from typing import Any, TypeVar

import typer
from typer.main import get_command

import es_keyphrase

from .messages import UsageError, reporting
from .output import Output
from .parameters import AsJson, RowsFile, connection_parameters, keyword, parameters_of

F = TypeVar("F", bound=Callable[..., None])
Given = dict[str, Any]
"""The options that the user typed. The job supplies the defaults of the others."""

SETTINGS: dict[str, Any] = {
    "rich_markup_mode": None,  # plain help is quicker, and leaves [brackets] alone
    "pretty_exceptions_enable": False,  # a traceback must not show a record among its locals
    "context_settings": {"help_option_names": ["-h", "--help"], "max_content_width": 100},
}
_SUPPLIED = ("options", "cluster", "connection", "output", "context")


@dataclass(frozen=True)
class Command:
    function: Callable[..., None]
    jobs: tuple[str, ...]  # by their public names
    page: str  # of the docs

    def for_typer(self, name: str) -> Any:
        """Return Typer's command, with all of its options."""
        asked = signature(self.function).parameters
        own = {key: it for key, it in asked.items() if key not in _SUPPLIED}
        options = _options(self.jobs, leaving=own)
        connection = connection_parameters() if asked.keys() & {"cluster", "connection"} else {}
        shown = [keyword("context", typer.Context, Parameter.empty)]
        shown += [it.replace(kind=Parameter.KEYWORD_ONLY) for it in own.values()]
        shown += options.values()
        if "output" in asked:
            shown += [keyword("as_json", AsJson, False), keyword("rows_file", RowsFile, None)]
        shown += connection.values()

        def run(context: typer.Context, **values: Any) -> None:
            with reporting(context):
                supplied: dict[str, Any] = {
                    "context": context,
                    "options": _typed(context, options),
                    "connection": _typed(context, connection),
                }
                if "output" in asked:
                    as_json, path = values.pop("as_json"), values.pop("rows_file")
                    supplied["output"] = Output(as_json, path, read=_words(values))
                if "cluster" in asked:
                    supplied["cluster"] = es_keyphrase.connect(**supplied["connection"])
                self.function(**{key: (values | supplied)[key] for key in asked})

        # Typer reads a command's parameters from its function's signature and annotations.
        vars(run)["__signature__"] = signature(run).replace(parameters=shown)
        run.__annotations__ = {it.name: it.annotation for it in shown}
        alone = typer.Typer(add_completion=False, **SETTINGS)
        alone.command(name, help=self.function.__doc__)(run)
        return get_command(alone)


COMMANDS: dict[str, Command] = {}
"""By name, such as "search" or "local start"."""


def command(name: str, *jobs: str, page: str) -> Callable[[F], F]:
    """Declare a command that has the options of these jobs, and is explained in docs/PAGE.md."""

    def register(function: F) -> F:
        COMMANDS[name] = Command(function, jobs, page)
        return function

    return register


def taken_by(job: Callable[..., Any], options: Given, case: str) -> Given:
    """Return the options for one of a command's several jobs, refusing any that it would ignore.

    `case` says when this is the job that runs, as in "with --show-query".
    """
    taken = {name: value for name, value in options.items() if takes_option(job, name)}
    if ignored := options.keys() - taken.keys() - {"encoding"}:
        raise UsageError(f"`{min(ignored)}=` has no effect {case}. Leave it out.")
    return taken


def takes_option(job: Callable[..., Any], name: str) -> bool:
    return name in signature(job).parameters


def default_of(job: Callable[..., Any], name: str) -> Any:
    return signature(job).parameters[name].default


def exactly_one(**given: object) -> None:
    """Refuse a command that has none of these parameters, or more than one."""
    if sum(value is not None for value in given.values()) != 1:
        *others, last = (f"`{name}=`" for name in given)
        raise UsageError(f"Give exactly one of {', '.join(others)} and {last}.")


def _options(jobs: Iterable[str], leaving: Iterable[str]) -> dict[str, Parameter]:
    found: dict[str, Parameter] = {}
    for job in jobs:
        for name, parameter in parameters_of(getattr(es_keyphrase, job)).items():
            found.setdefault(name, parameter)
    return {name: parameter for name, parameter in found.items() if name not in leaving}


def _typed(context: typer.Context, names: Iterable[str]) -> Given:
    sources = {name: context.get_parameter_source(name) for name in names}
    return {
        name: context.params[name] for name, it in sources.items() if it and it.name != "DEFAULT"
    }


def _words(values: Mapping[str, Any]) -> Iterator[str]:
    """Yield each text on the command line, since any of them may name a file that is read."""
    for value in values.values():
        yield from (
            it for it in (value if isinstance(value, list) else [value]) if isinstance(it, str)
        )

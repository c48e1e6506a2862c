"""Options that several commands share."""

import functools
from collections.abc import Callable
from typing import Any

import click

import es_keyphrase

Command = Callable[..., Any]


class Numbers(click.ParamType[Any]):
    """Numbers with commas between them."""

    name = "numbers"

    def __init__(self, kind: type[int] | type[float]) -> None:
        self.kind = kind

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return tuple(self.kind(part) for part in value.split(","))
        except ValueError:
            kind = "whole numbers" if self.kind is int else "fractions"
            self.fail(f"give {kind} with commas between them.", param, ctx)


class Query(click.ParamType[Any]):
    """A query as JSON, or else in the query string syntax."""

    name = "query"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        import json

        if not value.lstrip().startswith("{"):
            return {"query_string": {"query": value}}
        try:
            return json.loads(value)
        except json.JSONDecodeError as error:
            self.fail(f"this is not JSON ({error.msg} at character {error.pos}).", param, ctx)


def bundle(name: str, build: Callable[..., Any], *options: click.Option) -> Command:
    """Make a decorator that adds options and hands the command `build` of them as `name`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**values: Any) -> Any:
            own = {str(option.name): values.pop(str(option.name)) for option in options}
            return command(**values, **{name: build(**own)})

        run.__dict__["__click_params__"] = [
            *getattr(command, "__click_params__", ()),
            *reversed(options),
        ]
        return run

    return decorate


def _connection(flag: str, help: str) -> click.Option:
    variable = "ES_KEYPHRASE_" + flag[2:].upper().replace("-", "_")
    return click.Option([flag], envvar=variable, show_envvar=True, help=help)


def _option(flag: str, name: str, metavar: str, help: str, **rest: Any) -> click.Option:
    return click.Option([flag, name], metavar=metavar, help=help, **rest)


CONNECTION = (
    _connection("--url", "The cluster; without it, the local node."),
    _connection("--api-key", "An API key, encoded."),
    _connection("--user", "A user name."),
    _connection("--password", "That user's password."),
    _connection("--ca-cert", "A file of certificates to trust."),
    _connection("--cloud-id", "An Elastic Cloud id, in place of --url."),
)
cluster_options = bundle("cluster", lambda **values: es_keyphrase.connect(**values), *CONNECTION)

learn_options = bundle(
    "options",
    lambda **values: {name: value for name, value in values.items() if value not in (None, ())},
    _option("--text-field", "text_fields", "F", "Repeatable.  [title, text]", multiple=True),
    _option("--label-field", "label_field", "F", "The records' labels.  [labels]"),
    _option("--keyword-field", "keyword_field", "F", "The records' own keywords.  [keywords]"),
    _option("--id-field", "id_field", "F", "The id of a record in a file.  [id]"),
    _option("--group-field", "group_field", "F", "Records that belong together, as by patient."),
    _option("--language", "languages", "L", "Repeatable.  [english, greek]", multiple=True),
    _option("--preset", "preset", "NAME", "default, or paper for the papers' own methods."),
    _option(
        "--support",
        "support",
        "P0,P1,P2,P3",
        "Share of a class's records that must hold a phrase of 1 to 4 words.",
        type=Numbers(float),
    ),
    _option(
        "--window",
        "window",
        "W1,W2,W3",
        "Words that a phrase of 2 to 4 words may stretch over.",
        type=Numbers(int),
    ),
    _option(
        "--max-class-share",
        "max_class_share",
        "Pt",
        "Drop phrases that are frequent in a larger share of the classes.",
        type=float,
    ),
    _option("--label-names", "label_names", "FILE", "A table of labels and their names."),
    _option("--vocabulary", "vocabulary", "FILE", "Take keywords from these terms alone."),
    click.Option(
        ["--keyword-distance/--no-keyword-distance"],
        default=None,
        help="With --preset paper, also weigh how far apart a word's occurrences are.",
    ),
)

filter_option = click.option(
    "--filter", "filter", type=Query(), help="Only records that match: JSON, or a query string."
)
json_option = click.option("--json", "as_json", is_flag=True, help="One JSON object a line.")
encoding_option = click.option(
    "--encoding", default="utf-8", show_default=True, help="The encoding of text files."
)

"""Rewrite the reference at the end of commands.md from the commands themselves."""

from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

import es_keyphrase
import es_keyphrase.cli.main  # declares the commands
from es_keyphrase.cli.parameters import connection_parameters
from es_keyphrase.cli.registry import COMMANDS, takes_option
from es_keyphrase.model.settings import LearnOptions

PAGE = Path(__file__).with_name("commands.md")
MARK = "<!-- `python docs/make_reference.py` writes everything below this line from the code. -->\n"
# Options that many commands share are listed once: each group's names, and a command that has it.
GROUPS = {
    "learning options": ({it.name for it in fields(LearnOptions)}, "mine"),
    "connection options": (set(connection_parameters()), "mine"),
    "output options": ({"as_json", "rows_file"}, "mine"),
}


def rewritten(page: str) -> str:
    return page.partition(MARK)[0] + MARK + "".join(f"\n{block}\n" for block in _blocks())


def _blocks() -> Iterator[str]:
    built = {name: command.for_typer(name) for name, command in COMMANDS.items()}
    rows = {name: _option_rows(name, command) for name, command in built.items()}
    groups = {
        title: [row for option, row in rows[holder].items() if option in names]
        for title, (names, holder) in GROUPS.items()
    }
    yield "## Commands"
    yield _table("command | does", [_summary(name, it) for name, it in built.items()])
    for name, command in built.items():
        own = list(rows[name].values())
        shared = [title for title, group in groups.items() if set(group) <= set(own)]
        own = [row for row in own if not any(row in groups[title] for title in shared)]
        links = [f"[{title}](#{title.replace(' ', '-')})" for title in shared]
        yield f"### {name}"
        yield f"`{' '.join(['es-keyphrase', name, *map(_usage, _of_kind(command, 'argument'))])}`"
        yield command.help
        if own:
            yield _table("option | in Python | meaning | default", own)
        if links:
            yield f"It {'also takes' if own else 'takes'} the {_in_words(links)}."
    for title, group in groups.items():
        yield f"## {title.capitalize()}"
        yield _table("option | in Python | meaning | default", group)


def _summary(name: str, command: Any) -> str:
    page, does = COMMANDS[name].page, command.help.partition("\n\n")[0]
    return f"[`{name}`](#{name.replace(' ', '-')}) | {does} See [{page}.md]({page}.md)."


def _option_rows(name: str, command: Any) -> dict[str, str]:
    jobs = [getattr(es_keyphrase, job) for job in (*COMMANDS[name].jobs, "connect")]
    rows = {}
    for option in _of_kind(command, "option"):
        value = "" if option.is_flag else f" {option.metavar}"
        flags = ", ".join(f"`{flag}{value}`" for flag in (*option.opts, *option.secondary_opts))
        in_python = any(takes_option(job, option.name) for job in jobs)
        cells = flags, f"`{option.name}`" if in_python else "", option.help, _default(option)
        rows[option.name] = " | ".join(cell.replace("|", "\\|") for cell in cells)
    return rows


def _default(option: Any) -> str:
    if isinstance(option.show_default, str):
        return option.show_default
    if option.required:
        return "required"
    if option.is_flag:
        return "on" if option.default else ""
    if isinstance(option.default, tuple):
        return ", ".join(option.default)
    return "" if option.default is None else str(option.default)


def _of_kind(command: Any, kind: str) -> list[Any]:
    return [it for it in command.params if it.param_type_name == kind]


def _usage(argument: Any) -> str:
    name = argument.metavar if argument.required else f"[{argument.metavar}]"
    return name if argument.nargs == 1 else f"{name}..."


def _in_words(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _table(header: str, rows: list[str]) -> str:
    rule = "|".join(["---"] * (header.count("|") + 1))
    return "\n".join([f"| {header} |", f"|{rule}|", *(f"| {row} |" for row in rows)])


if __name__ == "__main__":
    PAGE.write_text(rewritten(PAGE.read_text(encoding="utf-8")), encoding="utf-8")

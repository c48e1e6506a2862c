"""Commands get their options from the jobs."""

import sys
from dataclasses import dataclass
from typing import Any, Literal

import pytest
import typer
from harness.command import invoke, run

import es_keyphrase
from es_keyphrase.cli.main import COMMANDS
from es_keyphrase.cli.registry import Command
from es_keyphrase.core.options import Options, as_texts, option, takes

# Every option of release 0.2.0's reference, less those that each command shares.
LEARNING = (
    "--text-field --label-field --keyword-field --id-field --group-field --language --preset "
    "--support --window --max-class-share --label-names --vocabulary --keyword-distance"
)
TARGET = "--in-place --into --object-name --only"
CONNECTION = "--url --cloud-id --api-key --user --password --ca-cert"
RELEASED = {
    "demo": f"--index {CONNECTION}",
    "local start": "--opensearch --heap --port",
    "check": f"{LEARNING} {TARGET} {CONNECTION} --filter --no-fill --max-rate",
    "index": f"{LEARNING} --filter --in-place --object-name --max-rate --dry-run --encoding",
    "mine": f"{LEARNING} {TARGET} --filter --no-fill --slice --max-rate --dry-run",
    "enrich": "--only --predict --min-confidence --vocabulary --no-vocabulary --follow --slice "
    "--max-rate --dry-run",
    "status": "--scan --no-scan",
    "rollback": "--max-rate --no-fill",
    "remove": "--keep-fields --object-name --max-rate",
    "export": "-o --output",
    "import": f"{TARGET} --no-fill --max-rate",
    "search": "--any --not --window --label --with-phrase --with-keyword --filter --size --offset "
    "--facets --show-query",
    "suggest": "--size",
    "similar": "--id --file --size --label --filter --evidence --no-evidence --show-query "
    "--max-phrases --encoding",
    "classify": "--file --method --min-confidence --label --exclude-label --filter --top "
    "--neighbours --evidence --no-evidence --encoding",
    "keywords": f"--file --top --vocabulary --encoding {CONNECTION}",
    "phrases": "--label --class --terms --top --csv --block --pin --stop-word --synonym --synonyms "
    "--forget --curation",
    "serve": "--host --port --token --allow-host",
    "evaluate": f"{LEARNING} {CONNECTION} --file --method --folds --sample --filter --html",
    "train": f"{LEARNING} -o --output --encoding",
    "annotate": "--only --top --vocabulary --min-confidence --label --exclude-label --encoding",
    "analyze": "--language",
}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_keeps_its_released_options_and_has_none_twice(name):
    parameters = COMMANDS[name].for_typer(name).params
    flags = [flag for it in parameters for flag in (*it.opts, *it.secondary_opts)]

    assert set(RELEASED.get(name, "").split()) <= set(flags)
    assert ("--json" in flags) == (name != "serve")
    assert len(flags) == len(set(flags))
    assert all(it.help for it in parameters)


@dataclass(frozen=True, kw_only=True)
class Invented(Options):
    depth: int = option(3, "How deep.", least=1)
    colours: tuple[str, ...] = option((), "Which.", flag="--colour", convert=as_texts)
    shares: tuple[float, ...] | None = option(None, "How much.", otherwise="even")
    way: Literal["near", "far"] | None = option(None, "Which way.")
    polite: bool = option(True, "Whether.")
    filter: dict[str, Any] | None = option(None, "Where.")
    hook: Any = option(None, "For Python.", offered=())


@pytest.fixture
def typed(monkeypatch):
    """Give what a command over an invented job receives for some arguments."""
    monkeypatch.setattr(es_keyphrase, "invented", takes(Invented)(lambda options: 0), raising=False)
    received = []
    command = Command(lambda options: received.append(options), ("invented",), "").for_typer("it")

    def parse(*arguments):
        command.main(list(arguments), standalone_mode=False)
        return received.pop() if received else None

    return parse


def test_a_job_gets_what_was_typed_and_keeps_its_own_defaults(typed):
    assert typed() == {}
    assert typed("--depth", "3", "--colour", "a,b", "--colour", "0010", "--no-polite") == {
        "depth": 3,
        "colours": ["a,b", "0010"],
        "polite": False,
    }
    assert typed("--shares", "0,.5", "--way", "far") == {"shares": (0, 0.5), "way": "far"}
    assert typed("--filter", "a:1") == {"filter": {"query_string": {"query": "a:1"}}}
    assert typed("--filter", '{"match_all": {}}') == {"filter": {"match_all": {}}}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--shares", "half"), "fractions with commas"),
        (("--filter", "{"), "not JSON"),
        (("--way", "up"), "near"),
        (("--hook", "x"), "No such option"),
    ],
)
def test_a_value_that_cannot_be_read_is_refused(typed, arguments, words):
    with pytest.raises(typer.TyperException) as refusal:
        typed(*arguments)

    assert words in refusal.value.format_message()


def test_the_help_shows_the_jobs_defaults(typed, capsys):
    typed("--help")

    shown = " ".join(capsys.readouterr().out.split())
    assert "--depth N How deep. [default: 3]" in shown
    assert "How much. [default: (even)]" in shown


def test_the_list_of_commands_imports_no_job():
    command = [sys.executable, "-X", "importtime", "-m", "es_keyphrase"]

    result = run("--help", command=command)

    assert all(name.split()[0] in result.stdout for name in COMMANDS)
    assert [it for it in ("numpy", "elasticsearch", ".jobs") if it in result.stderr] == []


def test_the_shell_completes_commands_options_and_choices():
    def completions(line):
        words = {"COMP_WORDS": f"es-keyphrase {line}", "COMP_CWORD": str(len(line.split()))}
        return invoke(env={"_ES_KEYPHRASE_COMPLETE": "complete_bash", **words}).stdout.split()

    assert completions("cla") == ["classify"]
    assert completions("local sto") == ["stop"]
    assert completions("local start --hea") == ["--heap"]
    assert completions("classify letters --method w") == ["weights"]


def test_the_version_is_printed():
    assert invoke("--version").stdout.startswith("es-keyphrase, version 0")

"""Failures and warnings: one line each, in the command line's own terms."""

import ast
import errno
import logging
import os
import re
import socket
import subprocess
from pathlib import Path

import pytest
from harness.command import COMMAND, invoke

import es_keyphrase
from es_keyphrase.cli.main import COMMANDS
from es_keyphrase.cli.messages import with_flags

PACKAGE = Path(es_keyphrase.__file__).parent
FLAG = re.compile(r"(?<![\w-])(?<!var\()--[a-z][a-z-]+(?![\w:-])")  # but no variable of CSS


@pytest.fixture
def analyzing(monkeypatch):
    """Run `analyze`, with a function in place of its job."""

    def run(job):
        monkeypatch.setattr(es_keyphrase, "analyze", job)
        return invoke("analyze", "text")

    return run


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("`text_fields=`", "--text-field"),
        ("`in_place=True` or `into=NEW`", "--in-place or --into NEW"),
        ("`fill=False`", "--no-fill"),
        ("`only='keywords'`", "--only keywords"),
        ('`languages=["spanish"]`', "--language spanish"),
        ("`es-keyphrase mine`", "`es-keyphrase mine`"),
    ],
)
def test_an_option_in_a_message_becomes_its_flag(written, shown):
    COMMANDS["mine"].for_typer("mine")

    assert with_flags(f"Give {written}.") == f"Give {shown}."


def test_an_error_names_the_commands_own_flags():
    with socket.create_server(("127.0.0.1", 0)) as unused_port:  # no request gets that far
        nowhere = "--url", f"http://127.0.0.1:{unused_port.getsockname()[1]}"
        bad_value = invoke("classify", "letters", "fever", "--top", "0", *nowhere)
        no_text = invoke("classify", "letters", *nowhere)
        unused = invoke("similar", "letters", "fever", "--max-phrases", "3", *nowhere)

    assert bad_value.stderr == "Error: --top is 0. Give a whole number of 1 or more.\n"
    assert "Give exactly one of TEXT and --file." in no_text.stderr
    assert "--max-phrases has no effect without --show-query" in unused.stderr
    assert (bad_value.returncode, no_text.returncode, unused.returncode) == (1, 2, 2)


def test_a_warning_names_flags_and_cannot_drive_the_terminal(analyzing):
    def job(text):
        logging.getLogger("es_keyphrase").warning("Record %s: give `in_place=True`.", "a\x1b[2J")
        return []

    assert analyzing(job).stderr.splitlines()[0] == "Record a [2J: give --in-place."


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (MemoryError(), "too little memory"),
        (OSError(errno.ENOMEM, os.strerror(errno.ENOMEM)), "too little memory"),
        (RuntimeError("can't start new thread"), "too little memory"),
        (ImportError("a.so: failed to map segment from shared object"), "too little memory"),
        (OSError(errno.ENOSPC, "No space left on device"), "No space left on device. Free some"),
        (PermissionError(errno.EACCES, "Denied", "/a/b"), "Cannot use /a/b: Denied. Check its"),
        (OSError(errno.EIO, "Input/output error"), "Input/output error. Check the"),
    ],
)
def test_a_failure_of_the_machine_gives_its_cause_and_a_remedy(analyzing, error, words):
    def job(text):
        raise error

    result = analyzing(job)

    (line,) = result.stderr.splitlines()
    assert (result.returncode, words in line, "Errno" in line) == (1, True, False)


def test_a_fault_of_the_program_is_not_hidden(analyzing):
    with pytest.raises(ZeroDivisionError):
        analyzing(lambda text: 1 / 0)


def failure_of_writing_to(output, *arguments):
    done = subprocess.run([*COMMAND, *arguments], stdout=output, stderr=subprocess.PIPE, text=True)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    return line


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no /dev/full")
def test_output_to_a_full_disk_gives_one_message():
    with Path("/dev/full").open("w") as full:
        assert "Free some space" in failure_of_writing_to(full, "local", "status", "--json")


def test_output_to_a_closed_pipe_ends_in_silence():
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe:
        done = subprocess.run([*COMMAND, "local", "status"], stdout=pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, b"")


def flags_in_messages(source):
    """The flags among the words of the source's strings, outside whole commands in backticks."""
    tree = ast.parse(source)
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    inner = {part for it in ast.walk(tree) if isinstance(it, ast.JoinedStr) for part in it.values}
    for node in set(ast.walk(tree)) - docstrings - inner:
        if isinstance(node, ast.JoinedStr | ast.Constant):
            parts = getattr(node, "values", [node])
            text = "".join(it.value if isinstance(it.value, str) else "X" for it in parts)
            if " " in text:  # else it is an option's declared flag, or another program's
                yield from FLAG.findall(re.sub("`.*?`", _command, text))


def _command(quoted):
    return "" if re.match(r"`[a-z]\S* ", quoted[0]) else quoted[0]


def test_no_message_below_the_command_line_names_a_flag():
    found = [
        f"{path.relative_to(PACKAGE)}: {flag}"
        for path in PACKAGE.rglob("*.py")
        if path.parent.name != "cli"
        for flag in flags_in_messages(path.read_text(encoding="utf-8"))
    ]

    assert found == [], "Write `name=`, which each interface puts in its own terms."


def test_a_flag_in_a_message_is_noticed():
    source = 'a = f"Give --into {x}, or `--top`."; b = f"Run `es-keyphrase mine {x} --in-place`."'

    assert list(flags_in_messages(source)) == ["--into", "--top"]

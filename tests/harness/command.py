"""Runs `es-keyphrase` the way a user does."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass

COMMAND = (sys.executable, "-m", "es_keyphrase")


@dataclass
class Result:
    returncode: int
    stdout: str
    stderr: str

    @property
    def rows(self):
        """The rows of a `--json` command, which must have succeeded."""
        assert self.returncode == 0, self.stderr
        return [json.loads(line) for line in self.stdout.split("\n") if line]


def invoke(*args, stdin=None, env=None):
    """Run the command in this process, which spares the start of a new one."""
    from typer.testing import CliRunner

    from es_keyphrase.cli.main import app

    done = CliRunner().invoke(
        app, list(map(str, args)), stdin, env, catch_exceptions=False, prog_name="es-keyphrase"
    )
    return Result(done.exit_code, done.stdout, done.stderr)


def run(*args, stdin=None, env=None, cwd=None, timeout=300, command=COMMAND):
    """Run the command to its end. `env` is added to the environment; None removes a variable."""
    merged = {**os.environ, "PYTHONUTF8": "1", **(env or {})}
    done = subprocess.run(
        [*map(str, command), *map(str, args)],
        input=stdin.encode() if isinstance(stdin, str) else stdin or b"",
        env={name: str(value) for name, value in merged.items() if value is not None},
        cwd=cwd,
        capture_output=True,
        timeout=timeout,
        check=False,
    )
    return Result(done.returncode, done.stdout.decode(), done.stderr.decode())

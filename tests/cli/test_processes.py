"""`annotate` on an input large enough to be shared among processes."""

import csv
import json
import os
import signal
import subprocess
import sys
from importlib.resources import files

import psutil
import pytest
from harness.indices import eventually

import es_keyphrase

LETTERS = files("es_keyphrase") / "sample" / "letters.jsonl"
COMPLAINTS = ["Watery diarrhoea", "Crushing <b>chest pain</b>", "Οξεία παγκρεατίτιδα"]
RECORDS = [{"id": str(n), "text": f"{COMPLAINTS[n % 3]} for {n} days."} for n in range(3_100)]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="other systems use threads")


@pytest.fixture(scope="module")
def annotate(tmp_path_factory):
    """Give the command, less its input, and the rows that the Python call gives."""
    path = tmp_path_factory.mktemp("processes") / "letters.model"
    model = es_keyphrase.train(LETTERS, path)
    command = [sys.executable, "-m", "es_keyphrase", "annotate", path, "--processes", "2"]
    return command, list(es_keyphrase.annotate(model, RECORDS))


@pytest.fixture
def waiting(annotate):
    """Give a command that has forked and waits for more input, and its two processes."""
    with subprocess.Popen(
        [*annotate[0], "-", "--json"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,
    ) as command:
        try:
            command.stdin.write(LINES)
            command.stdin.flush()
            parent = psutil.Process(command.pid)
            # A process is ready once it has started the thread that watches its parent.
            eventually(lambda: [it.num_threads() for it in parent.children()] == [2, 2])
            yield command, parent.children()
        finally:
            command.kill()


def have_ended(processes):
    def has_ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(has_ended, processes))


def test_the_rows_are_those_of_the_python_call_and_outlast_a_broken_line(annotate, tmp_path):
    command, rows = annotate
    (tmp_path / "in.jsonl").write_text(LINES + "{broken\n")

    with (tmp_path / "in.jsonl").open() as given:
        done = subprocess.run([*command, "-", "--json"], stdin=given, capture_output=True)

    assert [json.loads(line) for line in done.stdout.splitlines()] == rows
    assert done.returncode == 1 and b"line 3101: this is not valid JSON" in done.stderr


def test_a_sheet_gets_each_row_once(annotate, tmp_path):
    (tmp_path / "in.jsonl").write_text(LINES)

    subprocess.run([*annotate[0], tmp_path / "in.jsonl", "-o", tmp_path / "out.csv"], check=True)

    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as sheet:
        assert [row["id"] for row in csv.DictReader(sheet)] == [it["id"] for it in RECORDS]


@on_linux
def test_no_process_outlives_a_killed_command(waiting):
    command, processes = waiting

    command.kill()

    eventually(lambda: have_ended(processes))
    assert "Traceback" not in command.stderr.read()


@on_linux
def test_ctrl_c_stops_every_process_quietly(waiting):
    command, processes = waiting

    os.killpg(command.pid, signal.SIGINT)

    assert command.wait(60) == 130 and have_ended(processes)
    assert "Traceback" not in command.stderr.read()


@on_linux
def test_a_killed_process_ends_the_command_with_the_remedy(waiting):
    command, processes = waiting

    processes[0].kill()
    eventually(lambda: have_ended(processes))
    _, said = command.communicate(timeout=60)

    assert command.returncode == 1
    assert "was killed" in said and "--processes" in said and "Traceback" not in said

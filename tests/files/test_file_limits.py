"""Past a limit, a file is refused quickly and in bounded memory."""

import gzip
import subprocess
import sys
import zipfile

import pytest

from es_keyphrase.core import limits
from es_keyphrase.files import read_records
from es_keyphrase.text.records import Fields

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
from es_keyphrase.core.errors import LimitError
from es_keyphrase.files import read_records
from es_keyphrase.text.records import Fields
try:
    list(read_records(sys.argv[1], Fields()))
except LimitError as error:
    print(error)
"""


def refusal(path):
    done = subprocess.run([sys.executable, "-c", CAPPED, path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("name", "start", "filler"),
    [
        ("a.jsonl", '{"text": "', "word "),
        ("a.json", '[{"text": "', "word "),
        ("a.csv", "text\n", "word "),
        ("a.csv", 'id,text\n1,"', "a line of words\n"),
        ("a.txt", "", "a line of words\n"),
    ],
)
def test_endless_record(tmp_path, name, start, filler):
    path = tmp_path / f"{name}.gz"
    block = gzip.compress(filler.encode() * (4_000_000 // len(filler)))
    path.write_bytes(gzip.compress(start.encode()) + block * 500)
    assert f"{limits.WRITTEN_CHARACTERS:,} characters" in refusal(path)


def test_too_much_text(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text('{"text": "a"}\n{"text": "%s"}' % ("a" * (limits.RECORD_CHARACTERS + 1)))
    assert "line 2: The record has 20,000,001 characters" in refusal(path)


def nested(depth):
    return '{"text": "a", "other": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"


@pytest.mark.parametrize("depth", [limits.NESTING + 1, 1_000_000])
@pytest.mark.parametrize("frame", ["{}", "[{}]"])
def test_deep_nesting(tmp_path, frame, depth):
    path = tmp_path / "a.jsonl"
    path.write_text(frame.format(nested(depth)))
    assert "line 1: the record is nested more than 50" in refusal(path)


def test_nesting_at_the_limit_is_read(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text(nested(limits.NESTING))
    assert [record.texts for record in read_records(path, Fields())] == [(("text", "a"),)]


def test_workbook_that_unpacks_without_end(tmp_path):
    path = tmp_path / "a.xlsx"
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book,
        book.open("xl/sharedStrings.xml", "w") as part,
    ):
        for _ in range(100):
            part.write(b" " * 1_000_000)
    assert "unpacks to 100,000,000 bytes" in refusal(path)

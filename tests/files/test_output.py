"""Result files keep codes as text, hold no formula, and never replace a file with a part."""

import csv
import json

import openpyxl
import pytest

from es_keyphrase import SettingsError
from es_keyphrase.files.output import without_text_mark, write_rows

ROWS = [
    {"id": "0010", "labels": ["=1+1", "β"], "score": -0.5},
    {"id": "@SUM(A1)", "labels": ["#N/A"], "score": None},
]
COLUMNS = ["id", "labels", "score"]


def test_a_workbook_has_text_cells(tmp_path):
    write_rows(tmp_path / "a.xlsx", iter(ROWS), COLUMNS)
    _, first, second = openpyxl.load_workbook(tmp_path / "a.xlsx").active.iter_rows()
    assert [cell.value for cell in first] == ["0010", "=1+1 | β", -0.5]
    assert [cell.data_type for cell in (*first, *second[:2])] == ["s", "s", "n", "s", "s"]


def test_csv_marks_what_would_be_a_formula(tmp_path):
    write_rows(tmp_path / "a.csv", ROWS, COLUMNS)
    assert (tmp_path / "a.csv").stat().st_mode & 0o777 == 0o600
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        header, first, second = csv.reader(file)
    assert (header, first) == (COLUMNS, ["0010", "'=1+1 | β", "-0.5"])
    assert second[0] == "'@SUM(A1)" and without_text_mark(second[0]) == "@SUM(A1)"


def test_json_lines_are_the_rows(tmp_path):
    write_rows(tmp_path / "a.jsonl", ROWS, COLUMNS)
    assert list(map(json.loads, (tmp_path / "a.jsonl").read_bytes().splitlines())) == ROWS


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.jsonl"])
def test_a_failure_leaves_the_older_file(save, tmp_path, name):
    def failing():
        yield ROWS[0]
        raise KeyError

    path = save(name, "older")
    with pytest.raises(KeyError):
        write_rows(path, failing(), COLUMNS)
    assert path.read_text() == "older" and list(tmp_path.iterdir()) == [path]


def test_an_unknown_ending_is_refused(tmp_path):
    with pytest.raises(SettingsError, match=r"\.csv, \.xlsx or \.jsonl"):
        write_rows(tmp_path / "a.xls", ROWS, COLUMNS)

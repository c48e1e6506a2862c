"""Rows in files, as a person would open them."""

import csv
import json
from importlib.resources import files

import pytest
from harness.command import invoke
from openpyxl import load_workbook

SAMPLE = files("es_keyphrase") / "sample"
TEXT = "Fever, a productive cough and consolidation of the right lower lobe."


def table(path):
    if path.suffix == ".xlsx":
        header, *rows = load_workbook(path).active.values
        return [dict(zip(header, row, strict=True)) for row in rows]
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def records(tmp_path):
    path = tmp_path / "new.jsonl"
    path.write_text("".join(json.dumps({"id": id, "text": TEXT}) + "\n" for id in ("0010", "=1+1")))
    return path


@pytest.mark.parametrize(
    ("arguments", "heading"),
    [
        (("search", "fever"), "label names"),
        (("search", "fever", "--facets"), "facet"),
        (("search", "fever", "--field", "title"), "title"),
        (("record", "letter-10", "cyst"), "text"),
        (("suggest", "che"), "phrase"),
        (("similar", TEXT), "phrases"),
        (("similar", "--file", "-"), "for"),
        (("classify", TEXT), "ranking"),
        (("keywords", TEXT), "keyword"),
        (("keywords", "--file", "-"), "keywords"),
        (("phrases", "--top", "5"), "label names"),
        (("status",), "Coverage"),
        (("enrich", "--dry-run"), "Records"),
    ],
)
def test_a_commands_rows_go_to_a_file(here, letters, records, tmp_path, arguments, heading):
    def run(*more):
        return here(arguments[0], letters, *arguments[1:], *more, stdin=records.read_text())

    printed = [run("-o", tmp_path / name).stdout for name in ("out.jsonl", "out.csv")]

    assert printed == ["", ""]
    lines = (tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines()
    assert list(map(json.loads, lines)) == run("--json").rows
    assert table(tmp_path / "out.csv")[0][heading]


def test_a_sheet_of_labels_has_names_and_evidence(here, letters, records, tmp_path):
    here("classify", letters, "--file", records, "-o", tmp_path / "out.xlsx")

    first, second = table(tmp_path / "out.xlsx")

    assert (first["id"], first["labels"], first["label names"]) == ("0010", "486", "Pneumonia")
    assert "cough" in first["evidence"] and 0 < first["confidence"] <= 1
    assert second["id"] == "=1+1"
    assert load_workbook(tmp_path / "out.xlsx").active["A3"].data_type == "s"


def test_a_sheet_of_hits_marks_the_match(here, letters, tmp_path):
    here("search", letters, "productive cough", "--label", "486", "-o", tmp_path / "out.csv")

    hit = table(tmp_path / "out.csv")[0]

    assert "Pneumonia" in hit["label names"] and "cough»" in hit["text"]


def test_an_evaluation_becomes_one_table_of_figures(here, letters, tmp_path):
    here("export", letters, "-o", tmp_path / "m")

    here("evaluate", tmp_path / "m", "--file", SAMPLE / "letters.jsonl", "-o", tmp_path / "out.csv")

    assert any("486" in row["row"] and row["value"] for row in table(tmp_path / "out.csv"))


def test_phrases_are_written_as_csv_under_any_name(here, letters, tmp_path):
    here("phrases", letters, "--top", "3", "--csv", tmp_path / "list.txt")

    printed = here("phrases", letters, "--top", "3", "--csv", "-").stdout

    assert list(csv.DictReader(printed.splitlines())) == table(tmp_path / "list.txt") != []


@pytest.mark.parametrize("name", ["new.jsonl", "link.jsonl"])
def test_a_file_that_is_read_is_never_written_over(records, tmp_path, name):
    (tmp_path / "link.jsonl").symlink_to(records)
    before = records.read_bytes()

    results = [
        invoke("annotate", "a.model", records, "-o", tmp_path / name),
        invoke("annotate", "a.model", "-", "--vocabulary", records, "-o", tmp_path / name),
        invoke("train", records, "-o", tmp_path / name),
    ]

    assert all("is read by this command" in result.stderr for result in results)
    assert records.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("-o", "out.txt"), "does not end in .csv"),
        (("-o", "no/such/folder.csv"), "Create its folder"),
        (("-o", "out.csv", "--json"), "not both"),
    ],
)
def test_an_output_that_cannot_work_is_refused_before_any_work(arguments, words):
    assert words in invoke("annotate", "missing.model", "missing.csv", *arguments).stderr

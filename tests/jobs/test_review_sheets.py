"""Sheets that go out, pass through a spreadsheet, and come back."""

import csv

import openpyxl
import pytest
from harness import indices
from harness.command import invoke

import es_keyphrase as kp
from es_keyphrase.files.conversions import Codes, may_become

# What Excel saves in place of each, where the decimal sign is a comma.
SAVED = {
    "0010": "10",
    "010": "10",
    "155.0": "155",
    "410.9": "410,9",
    "123456789012345678": "1,23457E+17",
    "123456789012345679": "1,23457E+17",
    "3-12": "03-Dez",
    "2024-01-05": "05.01.2024",
    "MARCH1": "01-Mar",
    "12E3": "1,20E+04",
    "true": "TRUE",
    "0001": "1",
}
CODES = {"0010": "lung", "155.0": "bone", "3-12": "I21.9"}
IDS = [*SAVED, "=1+1", "Ω-7", "a b"]


@pytest.fixture
def coded(cluster, es, index_name):
    """An index with CODES as labels, the label 155 too, and unlabelled records with IDS."""
    code_of = {topic: code for code, topic in CODES.items()}
    documents = indices.records(45)
    for document in documents.values():
        document["labels"] = [code_of[document["labels"][0]]]
    documents["other"] = {"text": "Jaundice.", "labels": ["155"]}
    texts = (f"Café: {it['text']}" for it in indices.records(len(IDS), seed=1).values())
    indices.create(es, index_name, documents | {id: {"text": next(texts)} for id in IDS})
    kp.mine(cluster, index_name, in_place=True, label_names={"0010": "Cholera"})
    return index_name


@pytest.fixture
def review(coded, node_url):
    return lambda *args: invoke("review", coded, *args, "--url", node_url)


def through_excel(path, encoding, separator, edit=lambda row: row):
    with path.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(header)
        for row in sorted(map(edit, rows)):
            row[-2] = row[-2].lstrip("0")
            writer.writerow([SAVED.get(cell, cell) for cell in row])


def decided(cluster, name):
    return {row["id"]: row["labels"] for row in kp.decisions(cluster, name)}


def test_a_sheet_comes_back_whole_and_can_be_undone(cluster, coded, review, tmp_path):
    suggested = {row["id"]: row["labels"] for row in kp.review(cluster, coded, only="unlabelled")}
    assert suggested == {id: [list(CODES)[place % 3]] for place, id in enumerate(IDS)}
    saves = [("utf-8-sig", ","), ("cp1252", ";"), ("utf-16", "\t")]
    for suffix, save in [(".xlsx", None), (".jsonl", None), *((".csv", it) for it in saves)]:
        sheet = tmp_path / f"queue{suffix}"
        assert review("--only", "unlabelled", "-o", sheet).returncode == 0
        if save:
            through_excel(sheet, *save)
        assert "Applied: 15." in review("--apply", sheet).stderr
        assert decided(cluster, coded) == suggested
        assert "Undone: 15." in review("--undo-sheet", sheet).stderr


def test_what_a_reviewer_may_type(cluster, coded, review, tmp_path):
    sheet = tmp_path / "typed.csv"
    sheet.write_text(
        'ID,Labels\nr0,cholera\nr1,"0010, 3-12"\nr2,(None)\nr3,\nr4,155\nr5,155.0; 155\n1,10\n'
        "r6,0010 Cholera (0.31) | 3-12 (0.20)\n"
    )
    wanted = {"r0": ["0010"], "r1": ["0010", "3-12"], "r2": [], "r4": ["155"]}
    wanted |= {"r5": ["155.0", "155"], "0001": ["0010"], "r6": ["0010", "3-12"]}
    assert {row["id"]: row["labels"] for row in review("--apply", sheet, "--json").rows} == wanted

    export = tmp_path / "decisions.csv"
    review("--decisions", "-o", export)
    through_excel(export, "utf-8", ";")
    review("--undo-sheet", sheet)
    review("--apply", export)
    assert decided(cluster, coded) == wanted


def test_a_faulty_sheet_is_explained_and_nothing_is_applied(cluster, coded, review, tmp_path):
    sheet = tmp_path / "queue.csv"
    for column, cell, message in [
        (0, "nobody", "the id 'nobody' is not the one"),
        (1, "typo", "Unknown labels: 'typo' ("),
        (1, "155.0", "'155' may stand for '155' or '155.0'"),
    ]:
        review("-o", sheet)

        def edit(row, column=column, cell=cell):
            row[column] = cell if row[0] == "a b" else row[column]
            return row

        through_excel(sheet, "utf-8", ",", edit)
        assert message in indices.one_error(review("--apply", sheet))
    sheet.write_text("id,labels\nr0,0010\n10,0010\n")  # 10 may be 010 or 0010
    assert "Unknown ids: '10'" in indices.one_error(review("--apply", sheet))
    sheet.write_text("id,labels\nr0,χολέρα\n", encoding="cp1253")
    assert "not UTF-8" in indices.one_error(review("--apply", sheet, "--new-labels"))
    assert decided(cluster, coded) == {}


def test_a_text_that_changed_after_the_export_is_queued_again(cluster, es, coded, review, tmp_path):
    sheet = tmp_path / "queue.xlsx"
    review("--only", "unlabelled", "-o", sheet)
    book = openpyxl.load_workbook(sheet)
    book.active.delete_rows(3, 99)
    book.save(sheet)
    id = book.active["A2"].value
    indices.put(es, coded, {id: {"text": "Chest pain."}})

    assert "text has changed: 1." in review("--apply", sheet).stderr
    assert [(it["id"], it["reason"]) for it in kp.review(cluster, coded, size=1)] == [
        (id, "changed")
    ]


@pytest.mark.parametrize(("code", "cell"), SAVED.items())
def test_a_converted_code_is_recognised(code, cell):
    assert Codes([code, "J45", "7"]).behind(cell) == [code]


@pytest.mark.parametrize(
    ("code", "cell"), [("155.1", "155"), ("J45.1", "J45.2"), ("1-2", "3-4"), ("ab12", "12")]
)
def test_another_code_is_not(code, cell):
    assert not may_become(code, cell)

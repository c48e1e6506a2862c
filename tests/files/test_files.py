"""Files as people save them give the clean file's records, or a message with cause and line."""

import csv
import gzip
import io
import json
import sys
from datetime import datetime

import orjson
import pytest
from harness.files import read, workbook
from hypothesis import given, settings
from hypothesis import strategies as st

from es_keyphrase.core.errors import InputError, SettingsError
from es_keyphrase.files import (
    Vocabulary,
    json_files,
    read_lines,
    read_records,
    read_sources,
    read_table,
)
from es_keyphrase.text.records import Fields

CLEAN = [
    ("1", "Καρκίνος του ήπατος, café", ("155.0",)),
    ("2", 'A "severe" attack\nof asthma', ("0010", "155")),
    ("3", "Hip fracture; left", ("10",)),
]
DICTS = [{"id": id, "text": text, "labels": list(labels)} for id, text, labels in CLEAN]
ROWS = [["id", "text", "labels"], *([id, text, ";".join(labels)] for id, text, labels in CLEAN)]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in DICTS)


def read_label_names(path, labels=()):
    return Vocabulary.of(path, as_labels=True).for_labels(labels).names


def table(rows=ROWS, **style):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **style).writerows(rows)
    return text.getvalue()


SAME = {
    "plain.jsonl": LINES,
    "mark.jsonl": "\ufeff" + LINES,
    "joined.jsonl": "".join("\ufeff" + line for line in LINES.splitlines(True)),
    "blank.jsonl": "\n" + LINES.replace("}\n", "}\n \n") + "\n\n",
    "crlf.jsonl": LINES.replace("\n", "\r\n"),
    "cr.jsonl": LINES.replace("\n", "\r"),
    "keys.jsonl": LINES.replace('"text"', '"Text"').replace('"labels"', '"LABELS "'),
    "array.jsonl": json.dumps(DICTS),
    "packed.JSONL.GZ": gzip.compress(LINES.encode()),
    "lines.json": LINES,
    "lines.txt": LINES,
    "lines": LINES,
    "array.json": "\ufeff" + json.dumps(DICTS, indent=2),
    "objects.json": "\n".join(json.dumps(record, indent=2) for record in DICTS),
    "wrapped.json": json.dumps({"count": 3, "data": DICTS}),
    "titled.json": json.dumps({"title": "Export May", "data": DICTS}),
    "plain.csv": table(),
    "mark.csv": "\ufeff" + table(),
    "crlf.csv": table().replace("\n", "\r\n"),
    "semicolons.csv": table(delimiter=";"),
    "sep.csv": "sep=;\n" + table(delimiter=";"),
    "tabs.csv": table(delimiter="\t"),
    "pipes.csv": table(delimiter="|"),
    "quoted.csv": "\ufeff" + table(quoting=csv.QUOTE_ALL),
    "title.csv": '"Ward 5 export\nTitle,May\n,,\n' + table(),
    "empty-rows.csv": table([ROWS[0], [], ROWS[1], ["", "", ""], *ROWS[2:], [" "], []]),
    "case.csv": table([["ID", " Text ", "LABELS"], *ROWS[1:]]),
    "trailing.csv": table([[*row, ""] for row in ROWS]),
    "frame.csv": table([[n or "", *row] for n, row in enumerate(ROWS)]),
    "joined.csv": table(ROWS[:2]) + "\ufeff" + table([ROWS[0], *ROWS[2:]]),
    "fenced.csv": f"```csv\n{table()}```\n",
    "packed.csv.gz": gzip.compress(table().encode()),
    "plain.tsv": table(delimiter="\t"),
    "tabs.txt": table(delimiter="\t"),
    "plain.xlsx": workbook(data=ROWS),
    "packed.xlsx.gz": gzip.compress(workbook(data=ROWS)),
    "title.xlsx": workbook(data=[["Export"], [], *([None, *row] for row in ROWS), [], [" "]]),
    "sheets.xlsx": workbook(notes=[["Title"], ["Made in May"]], data=ROWS, empty=[]),
}


@pytest.mark.parametrize("name", SAME)
def test_file_reads_like_the_clean_one(save, caplog, name):
    assert read(save(name, SAME[name])) == CLEAN
    assert not caplog.text


@pytest.mark.parametrize("name", ["plain.jsonl", "array.json", "semicolons.csv", "packed.csv.gz"])
def test_standard_input(save, monkeypatch, name):
    with save(name, SAME[name]).open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        assert read("-") == CLEAN
        assert not stream.closed


def test_dicts_and_several_paths(save):
    first, second = save("a.csv", table(ROWS[:2])), save("b.json", json.dumps(DICTS[1:]))
    assert read(iter(DICTS)) == read([first, str(second)]) == CLEAN


FAULTS = [
    ("a.jsonl", '{"text":"a"}\n\n{"id": "3", "text":\n', r"line 3: .*not valid JSON .*value"),
    ("a.jsonl", '{"text":"a"}\n"secret"\n', "line 2: a record must be an object"),
    ("a.json", '[\n{"text":"a"},\n{"text": secret}\n]', "line 3: .*not valid JSON"),
    ("a.json", '\n[{"text":"a"},\n{"text":"secret"}', "line 3: .*closing ] is missing"),
    ("a.json", '[{"text":"a"},\n{"text":"secret', "line 2: .*unterminated string"),
    (
        "a.tsv",
        "text\tlabels\na\tA\nsecret\n",
        "line 3: the header has 2 columns and this row has 1",
    ),
    ("a.csv", 'text,labels\n"a\nb",A\nsecret, b,A\n', "line 4: .*this row has 3.*quotation marks"),
    ("a.csv", 'text,labels\na,A\n"secret,A\nb,B\n', "line 3: a quotation mark opens a cell"),
    ("a.csv", "text,Id,ID\nsecret,A,B\n", "line 1: two columns are named 'id'"),
    (
        "a.csv",
        "id,body,labels\n1,secret,A\n",
        "no text field .*'id', 'body', 'labels'.*text_fields=",
    ),
    ("a.csv", "body,category\nsecret,A\n", "no text field .*'body', 'category'"),
    ("a.csv", "Jo secret,HIV positive,B20\n", "Add a header"),
    ("a.csv", "Jo secret,id,B20\n", "'id', 2 not shown"),
    ("a.csv", "Letter\nsecret\nhip\ntext\nflu\n", "line 4: .*may be a record"),
    ("a.csv", "body,category\nhi,ham\nsecret,title\na,b\n", "line 3: .*'body', 'category'"),
    ("a.jsonl", '{"text":"a","labels":[{"code":"1","name":"secret"}]}', "field=labels.code"),
    ("a.jsonl", '{"text":"a","id":{"secret":1}}', "id_field=id.KEY"),
    ("a.jsonl", '{"text":"a","keywords":{"name":"secret"}}', "keyword_field=keywords.name"),
    ("a.json", '{"text":{"0":"secret","1":"b"}}', 'orient="records"'),
    ("a.txt", "secret letter\n".encode("utf-16-le"), "encoding=utf-16-le"),
    ("a.csv", "text\nsecret\n".encode("utf-16-be"), "utf-16-be"),
    ("a.csv", "1,My secret.,A\n", "no row near the top names a text column"),
    ("a.jsonl", '{"note": {"body": "secret"}}\n', "no text field .*'note', 'note.body'"),
    ("a.csv", "text\nfine\nsecret καρκίνος\n".encode("cp1253"), "line 3: .*encoding="),
    ("a.csv", b"text\n" + b"fine\n" * 50_000 + b"\xe9\n", "line 50002: .*encoding="),
    ("a.csv", "text\nsecret\n".encode("utf-16"), "line 1: .*utf-16"),
    ("a.jsonl.gz", gzip.compress(LINES.encode())[:-12], "damaged or unfinished gzip"),
    ("a.xlsx", "text\nsecret\n", "no xlsx workbook"),
    ("a.xlsx", workbook(train=ROWS, test=ROWS), "several sheets: 'train', 'test'"),
    ("a.xls", "secret", "Save it as xlsx"),
]


@pytest.mark.parametrize(("name", "content", "message"), FAULTS, ids=[row[2] for row in FAULTS])
def test_fault_names_file_and_cause_but_no_text(save, name, content, message):
    with pytest.raises(InputError, match=message) as caught:
        read(save(name, content))
    assert name in str(caught.value)
    assert "secret" not in str(caught.value)


def test_missing_file_and_unknown_encoding(save, tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*gone\.csv: No such file"):
        read(tmp_path / "gone.csv")
    with pytest.raises(SettingsError, match="'greekish' is not a known encoding"):
        read(save("a.csv", table()), "greekish")


@pytest.mark.parametrize("encoding", ["utf-16", "cp1253"])
def test_named_encoding(save, encoding):
    path = save("a.csv", "id;text\n1;καρκίνος\n".encode(encoding))
    assert read(path, encoding) == [("1", "καρκίνος", ())]


def test_doubtful_files_warn(save, caplog):
    assert read(save("a.csv", "id,title,body,label\n1,Asthma,long,A\n")) == [("1", "Asthma", ())]
    assert read(save("b.jsonl", "")) == []
    assert "no field 'text'" in caplog.text
    assert "has 'label' but no 'labels'" in caplog.text
    assert "b.jsonl holds no records" in caplog.text


def test_first_record_may_lack_its_text(save):
    path = save("a.jsonl", '{"id":"1"}\n{"id":"2","text":"a","labels":NaN}\n')
    assert read(path) == [("1", "", ()), ("2", "a", ())]


def test_unquoted_tsv_keeps_its_quotation_marks(save):
    texts = ['"Help" she said', '"open', "plain", 'a 5"', '"never closed', "last"]
    path = save("a.tsv", "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts)))
    assert [text for _, text, _ in read(path)] == texts


def test_one_column_needs_no_quoting(save):
    path = save("a.csv", 'text\nfever, cough; pain\n"two\nlines"\n')
    assert [text for _, text, _ in read(path)] == ["fever, cough; pain", "two\nlines"]


def test_very_long_cell(save):
    text = "word " * 1_000_000 + "end"
    assert read(save("a.csv", table([["id", "text"], ["1", text]]))) == [("1", text, ())]


@pytest.mark.parametrize(
    ("cells", "labels", "warns"),
    [
        (["A; B", "A|C", "A\nD"], ("A", "B"), False),
        (['["A, a", 1.10]', "[]"], ("A, a", "1.10"), False),
        (["['A', 'B']"], ("A", "B"), False),
        (["['a' 'b']"], ("a", "b"), False),
        (["[0010, 0020]"], ("0010", "0020"), False),
        (["[I21.9, t(9;22), Crohn's]"], ("I21.9", "t(9;22)", "Crohn's"), False),
        (["[1 2]"], ("1", "2"), False),
        (["[None, nan]"], (), False),
        (['["caf\\u00e9"]'], ("café",), False),
        (["[D] Fever [NOS]"], ("[D] Fever [NOS]",), False),
        (["flu, asthma", "flu; asthma"], ("flu, asthma",), True),
        (["t(9;22); del(5q)"], ("t(9;22)", "del(5q)"), False),
        (["155.0,0010"], ("155.0", "0010"), False),
        (["flu, asthma", "flu", "asthma"], ("flu", "asthma"), False),
        (["Hernia, inguinal", "flu; asthma"], ("Hernia, inguinal",), False),
        (["Hernia, inguinal", "Hernia, femoral"], ("Hernia, inguinal",), True),
        (["155,0", "401,9"], ("155,0",), True),
    ],
)
def test_labels_in_one_cell(save, caplog, cells, labels, warns):
    path = save("a.csv", table([["text", "labels"], *(["a", cell] for cell in cells)]))
    assert read(path)[0][2] == labels
    assert ("line 2: labels with a comma" in caplog.text) == warns


def test_keywords_in_one_cell(save):
    rows = [["text", "keywords"], ["a", "hip fracture; fall"], ["b", "['hip fracture', 'fall']"]]
    records = read_records(save("a.csv", table(rows)), Fields())
    assert [record.keywords for record in records] == [("hip fracture", "fall")] * 2


def test_workbook_cells_read_as_shown(save, caplog):
    cells = ["0010", 10, "155.0", 155.0, (10, "0000"), (155, "0.0"), (1.25, "0.0"), 0.1 + 0.2]
    cells += [datetime(2024, 2, 1), "#N/A"]
    path = save("a.xlsx", workbook(data=[["text", "labels"], *(["a", cell] for cell in cells)]))
    assert ["".join(labels) for _, _, labels in read(path)] == [
        *("0010", "10", "155.0", "155", "0010", "155.0", "1.25", "0.3", "2024-02-01", "")
    ]
    assert "B11" in caplog.text


@pytest.mark.parametrize("frame", ["{}\n", "[{}]", '{{"data": [{}]}}'])
def test_bare_numbers_keep_their_digits(save, frame):
    others = '"dose":1.10,"ratio":0.5,"big":123456789012345678901234567890,"far":1e999'
    record = '{"id":1.10,"text":"a","Codes":[155.0,155,2.50],' + others + "}"
    [(source, found)] = read_sources(save("a.json", frame.format(record)), Fields(label="codes"))
    assert (found.id, found.labels) == ("1.10", ("155.0", "155", "2.50"))
    stored = '{"id":"1.10","text":"a","codes":["155.0",155,"2.50"],' + others + "}"
    assert orjson.dumps(source).decode() == stored


def test_ids_are_stable_and_never_shared(save):
    def ids(*paths):
        return [record.id for _, record in read_sources(paths, Fields())]

    first, second = save("a/x.csv", "text\nfever\ncough\nfever\n"), save("b/x.csv", "text\nrash\n")
    assert ids(first) == ids(first) == ids(save("moved.csv", first.read_text()))
    assert len({*ids(first), *ids(second)}) == 4


def test_duplicate_id_stops_storing_and_warns_otherwise(save, caplog):
    path = save("a.csv", "id,text\n7,a\n8,b\n7,c\n")
    with pytest.raises(InputError, match="line 4: duplicate id '7'"):
        list(read_sources(path, Fields()))
    assert len(read(path)) == 3
    assert "line 4: duplicate id '7'" in caplog.text


def test_folder(save, tmp_path, caplog):
    save("in/asthma/1.txt", "\ufeffWheeze.\r\nCough.")
    save("in/hip/1.TXT.gz", gzip.compress(b"\nFall."))
    save("in/empty.md", "")
    save("in/.DS_Store", b"\xff")
    save("in/scan.png", b"\xff")
    assert read(tmp_path / "in") == [
        ("asthma/1.txt", "Wheeze.\nCough.", ("asthma",)),
        ("empty.md", "", ()),
        ("hip/1.TXT.gz", "\nFall.", ("hip",)),
    ]
    assert "scan.png" in caplog.text
    assert read(save("note.txt", "[Note] Fever, cough.")) == [
        ("note.txt", "[Note] Fever, cough.", ())
    ]


def test_files_of_one_name_in_two_folders_are_stored_apart(save):
    folders = [save(f"{year}/notes/1.txt", "Fever.").parent for year in (2023, 2024)]
    assert len({record.id for _, record in read_sources(folders, Fields())}) == 2


def test_table_and_line_readers_number_their_rows(save):
    with read_table(save("a.csv", "Terms\n\nTERM;Note\na;b\n\nc;d\n"), ["term"]) as found:
        assert (found.header, [*found.rows]) == (
            ["term", "Note"],
            [(4, ["a", "b"]), (6, ["c", "d"])],
        )
    with read_table(save("b.csv", "a;b, c\nd;e\n"), ["term"]) as found:
        assert (found.header, [*found.rows]) == ([], [(1, ["a", "b, c"]), (2, ["d", "e"])])
    assert list(read_lines(save("c.txt", "\n a \n\nb"))) == [(2, "a"), (4, "b")]


NAMES = {
    "header.csv": 'ICD-9\nDescription,Code\nCholera,0010\n"Liver, primary",155.0\n',
    "other.csv": "icd;description\n0010;Cholera\n155.0;Liver, primary\n",
    "icd.csv": "icd;diagnosis\n0010;Cholera\n155.0;Liver, primary\n",
    "long.csv": "ICD9 code;Long description\n0010;Cholera\n155.0;Liver, primary\n",
    "turned.csv": "Long description;ICD9 code\nCholera;0010\nLiver, primary;155.0\n",
    "bare.tsv": "0010\tCholera\n155.0\tLiver, primary\n",
    "map.json": '{"0010": "Cholera", "155.0": "Liver, primary"}',
    "rows.jsonl": '{"code":"0010","name":"Cholera"}\n{"code":155.0,"name":"Liver, primary"}\n',
    "book.xlsx": workbook(a=[["label", "name"], ["0010", "Cholera"], ["155.0", "Liver, primary"]]),
}


@pytest.mark.parametrize("name", NAMES)
def test_label_names(save, name):
    assert read_label_names(save(name, NAMES[name])) == {
        "0010": "Cholera",
        "155.0": "Liver, primary",
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1,a\n2,b\n3\n", "line 3: .*not a label"),
        ("1,a\n1,b\n", "line 2: .*another"),
        ("", "no label"),
        ("Kode,Navn\n1,a\n2,b\n", "line 1: .*may be a header"),
        ("Queue,Meaning\nbilling,Invoices\nreturns,Refunds\n", "line 1: .*may be a header"),
        ("Queue,Meaning\nBIL,Invoices\nRET,Refunds\n", "line 1: .*may be a header"),
    ],
)
def test_malformed_label_names(save, content, message):
    with pytest.raises(InputError, match=message):
        read_label_names(save("a.csv", content))


@pytest.mark.parametrize(
    "content",
    [
        "V30,Liveborn\n401.9,Hypertension\n428.0,Heart failure\n",
        "flu,Influenza\nmi,Myocardial infarction\nchf,Heart failure\n",
        "HR,Human resources\nsales,Sales team\nlegal,Legal team\n",
        "Other,Other\nCARD,Cardiology\nNEUR,Neurology\n",
    ],
)
def test_an_unusual_first_label_is_no_header(save, content):
    rows = [line.split(",") for line in content.splitlines()]
    assert read_label_names(save("a.csv", content), dict(rows)) == dict(rows)


def test_label_names_are_tidied_as_labels_are(save):
    assert read_label_names(save("a.csv", "cafe\u0301,Coffee\n"), ["caf\xe9"]) == {
        "caf\xe9": "Coffee"
    }


@pytest.mark.parametrize("first", ["Title\tDischarge letter", "ID\t12345", "ID\t1\tDate\t2 May"])
def test_a_letter_may_open_with_a_tab(save, first):
    text = f"{first}\nWard\t5\nShe has asthma.\n"
    assert read(save("a.txt", text)) == [("a.txt", text, ())]


def test_a_late_comma_is_judged_too(save, caplog):
    rows = [["text", "labels"], *[["a", "flu"], ["b", "asthma"]] * 600]
    assert read(save("a.csv", table([*rows, ["c", "flu, asthma"]])))[-1][2] == ("flu", "asthma")
    assert read(save("a.csv", table([*rows, ["c", "Hip, left"]])))[-1][2] == ("Hip, left",)
    assert "line 1202: labels with a comma" in caplog.text


def test_one_record_may_hold_objects_of_texts_and_lists_of_its_own(save):
    record = {"id": "1", "text": {"en": "a", "el": "b"}, "comments": [{"text": "c"}]}
    assert read(save("a.json", json.dumps(record))) == [("1", "a / b", ())]
    assert read(save("a.json", '{"text": {"p1": "a", "p2": "b"}}'))[0][1] == "a / b"


@pytest.mark.parametrize(
    ("value", "keywords"),
    [
        (["Hernia, inguinal"], ("Hernia, inguinal",)),
        (["a; b"], ("a; b",)),
        ("t(9;22), 1,25-D", ("t(9;22)", "1,25-D")),
    ],
)
def test_only_a_string_of_keywords_is_split(value, keywords):
    assert Fields().record({"keywords": value}).keywords == keywords
    assert Fields(keyword="a.b").record({"a": {"b": value}}).keywords == keywords


def test_closed_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    with pytest.raises(InputError, match="Standard input is closed"):
        read("-")


TEXTS = st.text(st.characters(codec="utf-8", exclude_characters="\r") | st.sampled_from('",;\n '))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(TEXTS.map(str.strip), min_size=1, max_size=5), st.sampled_from(",;"))
def test_any_text_survives_csv_and_json(tmp_path_factory, texts, separator):
    folder = tmp_path_factory.mktemp("any")
    expected = [(str(n), text, ()) for n, text in enumerate(texts)]
    rows = [["id", "text"], *(row[:2] for row in expected)]
    (folder / "a.csv").write_bytes(table(rows, delimiter=separator).encode())
    records = [{"id": id, "text": text, "seen": False, "n": -1.5e-7} for id, text, _ in expected]
    (folder / "a.json").write_text(json.dumps(records, indent=1))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_files, "_CHUNK", 3)  # cuts every value somewhere
        assert read(folder / "a.csv") == read(folder / "a.json") == expected

"""Files that other programs wrote, which are read whole or refused with the cause."""

import io
import json
import zipfile

import pytest
from harness.files import read, workbook

import es_keyphrase
from es_keyphrase import InputError
from es_keyphrase.files import read_sources
from es_keyphrase.text.records import Fields

EXPECTED = [("1", "Asthma attack", ("0010",)), ("2", "Hip fracture", ("1.10",))]
SOURCES = ['{"text":"Asthma attack","labels":"0010"}', '{"text":"Hip fracture","labels":[1.10]}']
HITS = [f'{{"_index":"old","_id":"{n}","_source":{it}}}' for n, it in enumerate(SOURCES, 1)]


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(HITS),
        f"[{','.join(HITS)}]",
        f"[\n  {HITS[0]},\n  {HITS[1]}\n]",
        "\n".join(hit.replace('{"', '{ "') for hit in HITS),
        f'{{"took":1,"hits":{{"hits":[{",".join(HITS)}]}}}}',
        f'{{"index":{{"_id":1}}}}\n{SOURCES[0]}\n{{"create":{{"_id":"2"}}}}\n{SOURCES[1]}\n',
    ],
)
@pytest.mark.parametrize("name", ["a.json", "a.ndjson", "a.txt"])
def test_an_export_of_an_index_gives_its_records(save, name, content):
    assert read(save(name, content)) == EXPECTED


def test_a_stored_id_counts_before_the_records_own(save):
    path = save("a.json", json.dumps({"_id": "x", "_source": {"id": "7", "text": "a"}}))
    ((source, record),) = read_sources(path, Fields())
    assert (record.id, source) == ("x", {"id": "7", "text": "a"})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"index":{}}\n{"text":"a"}\n{"delete":{"_id":"1"}}\n', "line 3: .*deletions"),
        ('{"index":{}}\n{"text":"a"}\n{"index":{}}\n', "line 3: no record follows"),
        ('{"index":{"routing":"b"}}\n{"text":"a"}\n', "line 1: .*routing"),
        (f'{HITS[0]}\n{{"_id":"2"}}\n', "line 2: .*no _source"),
    ],
)
def test_what_an_export_would_lose_is_refused(save, content, message):
    with pytest.raises(InputError, match=message):
        list(read_sources(save("a.ndjson", content), Fields()))


@pytest.mark.parametrize("name", ["a.txt", "cooking.train"])
def test_fasttexts_lines(save, name):
    found = read(save(name, "__label__a __label__b Asthma attack\n\nHip fracture __label__c\n"))
    assert [row[1:] for row in found] == [("Asthma attack", ("a", "b")), ("Hip fracture", ("c",))]


@pytest.mark.parametrize("separator", "\t;,|")
def test_a_table_saved_as_text_is_read_or_refused(save, separator):
    body = "1\tAsthma attack\t0010\n2\tHip fracture\t1.10\n"
    assert read(save("a.txt", f"id\ttext\tlabels\n{body}".replace("\t", separator))) == EXPECTED
    with pytest.raises(InputError, match="a table of 3 columns"):
        read(save("b.txt", f"Nr\tInhalt\tKlasse\n{body}".replace("\t", separator)))


@pytest.mark.parametrize(
    "content",
    [
        "Export of May\nNr\tInhalt\n1\tAsthma\n2\tGout\n",
        "Nr;Inhalt;Klasse\n1;Asthma;a\n2;Gout\n3;Flu;b\n",
        "Nr | Inhalt\n1 | Asthma\n2 | Gout\n",
        "Flu\n__label__a Asthma\n__label__b Gout\n__label__a Wheeze\n",
    ],
)
def test_an_untidy_file_of_many_records_is_not_taken_for_one(save, content):
    with pytest.raises(InputError, match=r"looks like (a table|fastText)"):
        read(save("a.txt", content))


def test_prose_with_commas_and_indents_is_one_record(save):
    text = "\tDear Jo,\n\tshe has asthma, and gout.\n\tRegards,\n"
    assert read(save("a.txt", text)) == [("a.txt", text, ())]


@pytest.mark.parametrize("second", ["Labels", "labels", "LABELS", "Labels.1"])
def test_a_repeated_column_of_labels_gives_them_all(save, second):
    path = save("a.csv", f"id,Labels,text,{second}\n1,bug,a,ui\n2,,b,docs\n3,,c,\n")
    assert [labels for *_, labels in read(path)] == [("bug", "ui"), ("docs",), ()]


@pytest.mark.parametrize("mark", ["NULL", "\\N", "#N/A", "nan", "<NA>", "#VALUE!", "Null"])
def test_a_null_is_no_label(save, mark):
    assert read(save("a.csv", f"id,text,labels\n1,a,{mark}\n")) == [("1", "a", ())]


@pytest.mark.parametrize(
    ("cell", "labels"),
    [("{a,0010}", ("a", "0010")), ("{'a', 'b, c'}", ("a", "b, c")), ("{}", ()), ("{NULL}", ())],
)
def test_an_array_in_braces_is_a_list_of_labels(save, cell, labels):
    assert read(save("a.tsv", f"id\ttext\tlabels\n1\ta\t{cell}\n")) == [("1", "a", labels)]


def test_an_invisible_character_makes_no_second_label(save):
    path = save("a.csv", "id,text,labels\n1,a,flu\u200b\n2,b,\u200eflu\n")
    assert [labels for *_, labels in read(path)] == [("flu",), ("flu",)]


def labelled(*labels):
    return [{"text": f"asthma attack {i}", "labels": label} for i, label in enumerate(labels)]


def test_na_is_refused_until_it_is_decided():
    records = labelled("a", "b", "NA")
    with pytest.raises(InputError, match=r"'NA'.*`na=missing`.*`na=label`"):
        es_keyphrase.train(records)
    assert es_keyphrase.train(records, na="missing").classes == ("a", "b")
    assert es_keyphrase.train(records, na="label").classes == ("NA", "a", "b")


def test_labels_that_differ_in_case_are_refused_until_that_is_decided():
    records = labelled("Billing", "billing", "Sales")
    with pytest.raises(InputError, match="'Billing' and 'billing'"):
        es_keyphrase.train(records)
    lowered = es_keyphrase.train(records, label_case="lower", label_names={"Sales": "Orders"})
    assert lowered.classes == ("billing", "sales")
    assert lowered.settings.label_names == {"sales": "Orders"}
    assert len(es_keyphrase.train(records, label_case="keep").classes) == 3


@pytest.mark.parametrize("header", [["text", "labels"], ["body", "labels"], ["Text"]])
def test_a_second_sheet_of_records_is_never_passed_over(save, header):
    book = workbook(May=[["id", "text", "labels"], ["1", "a", "x"]], June=[header, ["b", "y"]])
    with pytest.raises(InputError, match="several sheets: 'May', 'June'"):
        read(save("a.xlsx", book))


def test_a_sheet_that_continues_the_table_is_told_from_a_legend(save):
    may = [["text", "labels"], ["a", "x"], ["b", "y"]]
    with pytest.raises(InputError, match="several sheets: 'May', 'June'"):
        read(save("a.xlsx", workbook(May=may, June=[["c", "y"], ["d", "z"]])))
    assert len(read(save("b.xlsx", workbook(May=may, Key=[["x", "Gout"], ["y", "Flu"]])))) == 2


def with_result(book, cell):
    """The workbook with the cell B2 written as given."""
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(book)) as old, zipfile.ZipFile(changed, "w") as new:
        for name in old.namelist():
            head, found, tail = old.read(name).partition(b'<c r="B2"')
            new.writestr(name, head + (cell + tail.partition(b"</c>")[2] if found else b""))
    return changed.getvalue()


def test_a_formula_counts_only_with_a_saved_result(save):
    book = workbook(May=[["text", "labels", "n"], ["a", '=LOWER("X")', 0]])
    for unsaved in book, with_result(book, b'<c r="B2"><f>A1</f><v>0</v></c>'):
        with pytest.raises(InputError, match="cell B2: this formula has no saved result"):
            read(save("a.xlsx", unsaved))
    for result, labels in (b"x", ("x",)), (b"", ()):
        saved = with_result(book, b'<c r="B2" t="str"><f>A1</f><v>%b</v></c>' % result)
        assert read(save("a.xlsx", saved))[0][2] == labels


def test_half_an_emoji_is_read_as_one_replacement_character(save):
    path = save("a.jsonl", '{"id": "1", "text": "chest \\ud83d pain"}\n')
    assert read(path) == [("1", "chest \ufffd pain", ())]


@pytest.mark.parametrize(
    "inputs", ["Mr Secret has gout.", ["Secret " * 900], ["Secret"], "Secret wrote report.txt"]
)
def test_a_text_given_as_a_path_shows_the_right_call_and_is_not_quoted(inputs):
    with pytest.raises(InputError, match=r'\[\{"text": text') as caught:
        es_keyphrase.train(inputs)
    assert "Secret" not in str(caught.value) and caught.value.__cause__ is None

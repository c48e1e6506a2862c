"""The one reader of label names and keyword vocabularies: lists, tables, JSON and SKOS."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ..core.errors import InputError
from ..core.rows import Path
from .concepts import Concept, GivenConcept
from .headers import Row, folded, is_column_name
from .json_files import json_values
from .streams import name_of, open_text, read_lines, suffix_of
from .tables import WORKBOOKS, read_table
from .vocabulary_columns import KNOWN, LABEL_NAMES, LABELS, TERM_IDS, TERMS, columns_of

_JSON = (".json", ".jsonl", ".ndjson")
_TABLES = (".csv", ".tsv", *WORKBOOKS)
_SKOS = {
    ".ttl": "turtle",
    ".nt": "nt",
    ".n3": "turtle",
    ".rdf": "xml",
    ".xml": "xml",
    ".owl": "xml",
    ".skos": "xml",
}
_ANNIF_ROW = re.compile(r"<?[a-z][a-z0-9+.-]*:[^\s<>]+>?\t")
_CODE_WORD = re.compile(r"\b(code|id|icd[ \d]*)$")


def read_entries(
    path: Path, encoding: str, as_labels: bool
) -> tuple[list[GivenConcept], str | None]:
    """Return a file's entries, and what to say if its first row should prove to be a header."""
    suffix = suffix_of(path)
    if suffix in _SKOS:
        from .skos import skos_entries

        return skos_entries(path, _SKOS[suffix]), None
    if suffix == ".jsonld":
        raise InputError(f"{name_of(path)}: JSON-LD cannot be read. Save it as Turtle (.ttl).")
    if suffix in _JSON:
        return list(_from_json(path, encoding, as_labels)), None
    if suffix not in WORKBOOKS:
        lines = list(read_lines(path, encoding=encoding))
        if lines and _ANNIF_ROW.match(lines[0][1]):
            return [_from_annif(f"{name_of(path)}, line {n}", text) for n, text in lines], None
        if not as_labels and suffix not in _TABLES:
            return [GivenConcept(f"{name_of(path)}, line {n}", text) for n, text in lines], None
    return _from_table(path, encoding, as_labels)


def given_concept(where: str, item: Any, as_labels: bool) -> GivenConcept:
    """Take a text, a Concept, or an object with a table's columns as its keys."""
    if isinstance(item, Concept):
        return GivenConcept(where, *item)
    if isinstance(item, Mapping):
        return columns_of(tuple(item), as_labels).entry(where, item)
    return GivenConcept(where, item)


def _from_annif(where: str, line: str) -> GivenConcept:
    """Read `<URI>`, a name and an optional notation, with tabs between them."""
    uri, name, notation, *_ = (cell.strip() for cell in f"{line}\t\t".split("\t"))
    return GivenConcept(where, name, id=uri.strip("<>"), notation=notation or None)


def _from_json(path: Path, encoding: str, as_labels: bool) -> Iterator[GivenConcept]:
    with open_text(path, encoding) as file:
        in_array = file.start.lstrip().startswith("[")
        values = list(json_values(file, {*map(folded, KNOWN)}))
    for line, value in values:
        where = f"{file.name}, line {line}"
        if as_labels and isinstance(value, dict):
            if not columns_of(tuple(value), as_labels).suffice(as_labels):
                yield from (GivenConcept(where, name, id=label) for label, name in value.items())
                continue
        elif len(values) == 1 and not in_array and _maps_terms(value):
            for number, pair in enumerate(value.items(), 1):
                yield GivenConcept(f"{file.name}, entry {number}", *pair)
            continue
        yield given_concept(where, value, as_labels)


def _maps_terms(value: Any) -> bool:
    """Tell {"Asthma": ["wheeze"]} from one term's object, {"term": "Asthma"}."""
    if not isinstance(value, dict):
        return False
    parts = [item for key, item in value.items() if key.lower() in TERMS + TERM_IDS]
    return len(parts) < len(value) and all(isinstance(item, list) for item in parts)


def _from_table(
    path: Path, encoding: str, as_labels: bool
) -> tuple[list[GivenConcept], str | None]:
    with read_table(path, KNOWN, encoding=encoding) as table:
        columns = columns_of(tuple(table.header), as_labels)
        if len(table.header) > 1 and columns.suffice(as_labels):
            named = ((n, dict(zip(table.header, cells, strict=True))) for n, cells in table.rows)
            return [columns.entry(table.where(line), row) for line, row in named], None
    # Read again with no header, since a term such as `code` further down may have passed for one.
    with read_table(path, encoding=encoding) as table:
        rows = list(table.rows)
    where = f"{table.name}, {table.unit}"
    return _pairs(rows, where) if as_labels else (list(_one_column(rows, where)), None)


def _one_column(rows: list[Row], where: str) -> Iterator[GivenConcept]:
    for number, (line, cells) in enumerate(rows):
        if any(cells[1:]):
            raise InputError(
                f"{where} {line}: this row has several cells, and no header says which is the "
                "term. Add a header with the columns 'term', 'synonyms' and 'id'."
            )
        if number or cells[0].lower() not in TERMS:
            yield GivenConcept(f"{where} {line}", cells[0])


def _pairs(rows: list[Row], where: str) -> tuple[list[GivenConcept], str | None]:
    """Read a label and its name from each row, under an unusual header or none."""
    if not rows:
        return [], None
    first_line, first = rows[0]
    # One known word, as in `title,Job title`, makes a header of the first row alone.
    usual = len({*map(folded, first)}) > 1 and all(map(is_column_name, filter(None, first)))
    has_header = usual or not {*map(folded, LABELS + LABEL_NAMES)}.isdisjoint(map(folded, first))
    for line, cells in rows[has_header:]:
        if len(cells) < 2 or any(cells[2:]):
            raise InputError(
                f"{where} {line}: this row is not a label and its name. Give two columns, or a "
                "header with the columns 'label' and 'name'."
            )
    doubt = None
    if not has_header and _could_be_header(*first[:2]):
        doubt = (
            f"{where} {first_line}: this row may be a header, and no record has its label. Make "
            "the first row a header with the columns 'label' and 'name'."
        )
    codes = [bool(_CODE_WORD.search(folded(cell))) for cell in first[:2]]
    at = int(has_header and codes == [False, True])
    body = rows[has_header:]
    return [
        GivenConcept(f"{where} {line}", cells[1 - at], id=cells[at]) for line, cells in body
    ], doubt


def _could_be_header(label: str, name: str) -> bool:
    """A header is two different short captions in any language; a code with a digit is none.

    Programs that have no names for their columns number them, as in `0,1` or `col1,col2`.
    """
    if label[:-1] == name[:-1] and label[-1:] + name[-1:] in ("01", "12"):
        return True
    captions = len(label.split()) <= 3 and len(name.split()) <= 4 and folded(label) != folded(name)
    return captions and not any(map(str.isdigit, label))

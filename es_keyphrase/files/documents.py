"""From a file of any format to its documents, under the field names that were asked for."""

import pathlib
from collections.abc import Iterator

from ..core.errors import InputError
from ..core.rows import Path
from ..text.records import Fields
from .folders import TEXTS, folder_mark, folder_sources, text_source
from .json_records import json_records
from .objects import Document, object_documents
from .plain_text import fasttext_records, is_fasttext, refuse_many_records, starts_with_data
from .streams import name_of, open_text, suffix_of
from .table_records import table_documents
from .tables import WORKBOOKS, read_table, text_table

_UNREAD = (".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".pdf", ".doc", ".docx", ".zip")
_JSON = (".json", ".jsonl", ".ndjson")


def file_documents(path: Path, fields: Fields, encoding: str, storing: bool) -> Iterator[Document]:
    name, suffix, place = name_of(path), suffix_of(path), pathlib.Path(path)
    columns = (*fields.names[len(fields.text) :], *fields.text)
    repeatable = (fields.label, fields.keyword, *fields.text)
    if str(path) != "-" and place.is_dir():
        for name, source in folder_sources(place, fields, encoding, storing):
            yield name, None, source
    elif suffix in _UNREAD:
        raise InputError(
            f"{name}: {suffix} files cannot be read. Save it as xlsx, CSV, JSON Lines or text."
        )
    elif suffix in WORKBOOKS:
        with read_table(path, columns, repeatable=repeatable) as table:
            yield from table_documents(table, fields)
    else:
        with open_text(path, encoding) as file:
            like_json = suffix not in (".csv", ".tsv") and file.start.lstrip()[:1] in ("{", "[")
            if suffix not in _JSON and not like_json and is_fasttext(file):
                yield from object_documents(fasttext_records(file, fields), name, "line", fields)
            elif suffix in TEXTS and not starts_with_data(file, fields):
                text = file.whole()
                if suffix != ".md":
                    refuse_many_records(text, name)
                mark = folder_mark(place.parent) if storing else ""
                yield name, None, text_source(text, pathlib.Path(place.name), fields, mark)
            elif suffix in _JSON or like_json:
                unit, values = json_records(file, suffix, fields, storing)
                yield from object_documents(values, name, unit, fields)
            else:
                yield from table_documents(text_table(file, columns, repeatable), fields)

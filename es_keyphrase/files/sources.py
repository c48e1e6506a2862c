"""The way in for records: files, folders, standard input or the caller's own dicts."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from ..core.errors import InputError
from ..core.rows import Path
from ..text.records import Fields, Record
from .documents import file_documents
from .exports import StoredId
from .frames import frame_records, is_frame
from .ids import Ids
from .objects import Document, object_documents
from .streams import check_is_path, name_of

Inputs = Path | Iterable[Any]
"""A path, "-" for standard input, several paths, records as dicts, or a data frame."""

_RIGHT_CALL = 'give records, as in [{"text": text, "labels": ["a"]}], or a data frame'

_log = logging.getLogger("es_keyphrase")


def read_sources(
    inputs: Inputs, fields: Fields, *, encoding: str = "utf-8"
) -> Iterator[tuple[dict[str, Any], Record]]:
    """Yield each document to store, with its Record. An id used twice is an error.

    Write the documents with orjson: a number that a float would change is an `orjson.Fragment`.
    """
    for source, record in _read(inputs, fields, encoding, storing=True):
        yield (source if isinstance(source, dict) else dict(source)), record


def read_records(inputs: Inputs, fields: Fields, *, encoding: str = "utf-8") -> Iterator[Record]:
    """Yield every record, in order. An id used twice loses nothing here, so it is a warning."""
    for _, record in _read(inputs, fields, encoding, storing=False):
        yield record


def _read(
    inputs: Inputs, fields: Fields, encoding: str, storing: bool
) -> Iterator[tuple[Mapping[str, Any], Record]]:
    ids = Ids()
    repeats, first_repeat = 0, ""
    for where, number, source in _documents(inputs, fields, encoding, storing):
        try:
            record = fields.record(source)
            if type(source.get("_id")) is StoredId:
                source = _with_stored_id(source, record, fields)
        except InputError as error:
            raise type(error)(f"{_place(where, number)}: {error}") from None
        if not record.id:
            record.id = ids.make(source)
        elif not ids.is_new(record.id):
            repeats += 1
            first_repeat = first_repeat or (
                f"{_place(where, number)}: duplicate id {record.id[:100]!r}"
            )
            if storing:
                raise InputError(
                    f"{first_repeat}; this record would replace an earlier one. Give each record "
                    "its own id, or name another `id_field=`."
                )
        yield source, record
    if repeats:
        _log.warning(f"{first_repeat}. Records that repeat an id: {repeats:,}; all were read.")


def _with_stored_id(source: Mapping[str, Any], record: Record, fields: Fields) -> dict[str, Any]:
    """Give the record the id that it had in its index, unless the user named another field."""
    rest = dict(source)
    stored = str(rest.pop("_id"))
    if fields.id == Fields.id or not record.id:
        record.id = stored
    return rest


def _place(where: str, number: int | None) -> str:
    return where if number is None else f"{where} {number}"


def _documents(inputs: Inputs, fields: Fields, encoding: str, storing: bool) -> Iterator[Document]:
    if is_frame(inputs):
        rows = enumerate(frame_records(inputs, fields), 1)
        yield from object_documents(rows, "The data frame", "row", fields)
        return
    if not isinstance(inputs, os.PathLike | Iterable):
        raise InputError(f"The input is neither a path nor records. Name a file, or {_RIGHT_CALL}.")
    items: Iterator[Any] = iter(
        [inputs] if isinstance(inputs, str | os.PathLike | Mapping) else inputs
    )
    for first in items:
        if not isinstance(first, str | os.PathLike):
            numbered = enumerate(chain([first], items), 1)
            yield from object_documents(numbered, "The input", "record", fields)
            return
        check_is_path(first, _RIGHT_CALL)
        documents = file_documents(first, fields, encoding, storing)
        if document := next(documents, None):
            yield document
            yield from documents
        else:
            _log.warning(f"{name_of(first)} holds no records.")

"""The way in for records: files, folders, standard input or the caller's own dicts."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from ..core.errors import InputError
from ..core.rows import Path
from ..text.records import Fields, Record
from .documents import Document, file_documents, object_documents
from .ids import Ids
from .streams import name_of

Inputs = Path | Iterable[Path] | Iterable[Mapping[str, Any]]
"""A path, "-" for standard input, several paths, or records as dicts."""

_log = logging.getLogger("es_keyphrase")


def read_sources(
    inputs: Inputs, fields: Fields, *, encoding: str = "utf-8"
) -> Iterator[tuple[dict[str, Any], Record]]:
    """Yield each document to store, with its Record. An id used twice is an error.

    Write the documents with orjson: a number that a float would change is an `orjson.Fragment`.
    """
    for source, record in _read(inputs, fields, encoding, storing=True):
        yield (source if type(source) is dict else dict(source)), record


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


def _place(where: str, number: int | None) -> str:
    return where if number is None else f"{where} {number}"


def _documents(inputs: Inputs, fields: Fields, encoding: str, storing: bool) -> Iterator[Document]:
    items: Iterator[Any] = iter(
        [inputs] if isinstance(inputs, str | os.PathLike | Mapping) else inputs
    )
    for first in items:
        if not isinstance(first, str | os.PathLike):
            numbered = enumerate(chain([first], items), 1)
            yield from object_documents(numbered, "The input", "record", fields)
            return
        documents = file_documents(first, fields, encoding, storing)
        if document := next(documents, None):
            yield document
            yield from documents
        else:
            _log.warning(f"{name_of(first)} holds no records.")

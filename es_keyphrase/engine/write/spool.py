"""The input of `index`, checked and set aside before the first write."""

import marshal
import tempfile
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from ...core.errors import InputError, LimitError
from ...core.json_text import loads
from ...core.threads import batched
from ...files.column_kinds import ColumnKinds, as_number
from ...files.tables import Cells
from ...text.records import Fields, Record, strings
from ..client.bodies import request_json
from ..query.scan import PAGE_RECORDS
from .ownership import is_ours

_ID_BYTES = 512
_RESERVED = frozenset(("_id", "_index", "_routing", "_seq_no", "_source", "_version"))
_BATCH_BYTES = 1_500_000


class Incoming(NamedTuple):
    """A record to store. `blanks` names a table's empty cells, and is None for other records."""

    id: str
    document: bytes  # as JSON
    blanks: list[str] | None


class Spool:
    """The whole input in an unlinked private file.

    So a fault on its last line stores nothing, and standard input can be read twice.
    """

    def __init__(self, fields: Fields, object_name: str) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._sizes: list[int] = []
        self._object_name = object_name
        self.records = 0
        self.labels: set[str] = set()
        self.kinds = ColumnKinds((*fields.names, object_name, "_id"))

    def close(self) -> None:
        self._file.close()

    def fill(self, pairs: Iterable[tuple[dict[str, Any], Record]]) -> Iterator[Record]:
        """Set the documents aside, less any object of ours, and pass their Records on."""
        for batch in batched(pairs, PAGE_RECORDS, _BATCH_BYTES, lambda pair: pair[1].size):
            entries = [self._entry(source, record) for source, record in batch]
            for part in batched(entries, PAGE_RECORDS, 2 * _BATCH_BYTES, lambda it: len(it[1])):
                self._sizes.append(self._file.write(marshal.dumps(part)))
            self.records += len(batch)
            yield from (record for _, record in batch)

    def _entry(self, source: dict[str, Any], record: Record) -> tuple[str, bytes, list[str] | None]:
        """Return the parts of an Incoming, as the plain tuple that `marshal` writes."""
        self.kinds.see(source)
        self.labels.update(record.labels)
        blanks = None
        if isinstance(source, Cells):
            blanks = [name for name, cell in source.items() if cell is None]
            source = {name: cell for name, cell in source.items() if cell is not None}
        return record.id, _document(source, record, self._object_name), blanks

    def batches(self, numbers: Collection[str]) -> Iterator[list[Incoming]]:
        """Read the input back, with a table's cells in the columns `numbers` as JSON numbers."""
        self._file.seek(0)
        for size in self._sizes:
            batch = list(map(Incoming._make, marshal.loads(self._file.read(size))))
            yield [_typed(it, numbers) for it in batch] if numbers else batch


def _typed(incoming: Incoming, numbers: Collection[str]) -> Incoming:
    if incoming.blanks is None:
        return incoming
    row = loads(incoming.document)
    row.update({name: as_number(row[name]) for name in numbers if name in row})
    return incoming._replace(document=request_json(row))


def _document(source: dict[str, Any], record: Record, name: str) -> bytes:
    if len(record.id) > _ID_BYTES // 4 and len(record.id.encode(errors="replace")) > _ID_BYTES:
        raise LimitError(
            f"An id is longer than the {_ID_BYTES} bytes that a cluster accepts. "
            "Name another `id_field=`."
        )
    if not _RESERVED.isdisjoint(source):
        if source.get("_id") is not None and strings(source, "_id") == [record.id]:
            source = {key: value for key, value in source.items() if key != "_id"}
        if reserved := _RESERVED.intersection(source):
            raise InputError(
                f"Record {record.id!r} has a field {min(reserved)!r}, a name that the cluster "
                "keeps for itself. Rename it; or if it is _id, give `id_field=_id`."
            )
    if name in source:
        if not is_ours(source[name]):
            raise InputError(
                f"Record {record.id!r} has a field named {name!r}, where our fields would go. "
                "Rename it, or choose another name for ours with `object_name=`."
            )
        source = {key: value for key, value in source.items() if key != name}
    try:
        return request_json(source)
    except (TypeError, ValueError):
        raise InputError(
            f"Record {record.id!r} holds a value that JSON cannot. Turn it into text or a number."
        ) from None

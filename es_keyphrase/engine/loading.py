"""Storing records from files, each with our fields."""

import marshal
import tempfile
from collections.abc import Iterable, Iterator
from typing import Any

from ..errors import InputError, LimitError
from ..json_text import loads
from ..text.records import Record, strings
from ..threads import batched, overlap
from .bulk import Bulk, action
from .connection import Cluster
from .enricher import Enricher, with_object
from .scan import PAGE_RECORDS
from .sync import WORKERS, Run
from .transport import dumps

Batch = list[tuple[str, bytes]]  # ids, and documents as JSON

_ID_BYTES = 512
_RESERVED = frozenset(("_id", "_index", "_routing", "_seq_no", "_source", "_version"))
_BATCH_BYTES = 1_500_000


class Spool:
    """The whole input, checked and set aside before the first write, in an unlinked private file.

    So a fault on its last line stores nothing, and standard input can be read twice.
    """

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._sizes: list[int] = []
        self.records = 0

    def close(self) -> None:
        self._file.close()

    def fill(self, pairs: Iterable[tuple[dict[str, Any], Record]], name: str) -> Iterator[Record]:
        """Set the documents aside, less any object of ours, and pass their Records on."""
        for batch in batched(pairs, PAGE_RECORDS, _BATCH_BYTES, lambda pair: pair[1].size):
            documents = [(record.id, _document(source, record, name)) for source, record in batch]
            for part in batched(documents, PAGE_RECORDS, 2 * _BATCH_BYTES, lambda d: len(d[1])):
                self._sizes.append(self._file.write(marshal.dumps(part)))
            self.records += len(batch)
            yield from (record for _, record in batch)

    def batches(self) -> Iterator[Batch]:
        self._file.seek(0)
        for size in self._sizes:
            yield marshal.loads(self._file.read(size))


def _document(source: dict[str, Any], record: Record, name: str) -> bytes:
    if len(record.id) > _ID_BYTES // 4 and len(record.id.encode(errors="replace")) > _ID_BYTES:
        raise LimitError(
            f"An id is longer than the {_ID_BYTES} bytes that a cluster accepts. "
            "Name another --id-field."
        )
    if not _RESERVED.isdisjoint(source):
        if source.get("_id") is not None and strings(source, "_id") == [record.id]:
            source = {key: value for key, value in source.items() if key != "_id"}
        if reserved := _RESERVED.intersection(source):
            raise InputError(
                f"Record {record.id!r} has a field {min(reserved)!r}, a name that the cluster "
                "keeps for itself. Rename it; or if it is _id, give --id-field _id."
            )
    if name in source:
        if not is_ours(source[name]):
            raise InputError(
                f"Record {record.id!r} has a field named {name!r}, where our fields would go. "
                "Rename it, or choose another name for ours with --object-name."
            )
        source = {key: value for key, value in source.items() if key != name}
    try:
        return dumps(source)
    except (TypeError, ValueError):
        raise InputError(
            f"Record {record.id!r} holds a value that JSON cannot. Turn it into text or a number."
        ) from None


def is_ours(value: Any) -> bool:
    """Whether what a record has under our object's name may be replaced."""
    return value is None or (isinstance(value, dict) and isinstance(value.get("hash"), dict))


def load(
    cluster: Cluster, target: str, spool: Spool, enricher: Enricher | None, run: Run, *, empty: bool
) -> None:
    """Store the documents, with the enricher's fields. One that is stored just so is skipped."""
    bulk = Bulk(cluster, run.tally)

    def paced() -> Iterator[Batch]:
        for batch in spool.batches():
            size = run.throttle.page(len(batch))
            for start in range(0, len(batch), size):
                run.throttle.admit(len(part := batch[start : start + size]))
                yield part

    def work(batch: Batch) -> int:
        todo = batch
        if enricher is not None:
            sources = [loads(text) for _, text in batch]
            stored = [False] * len(batch) if empty else _stored(cluster, enricher, batch, sources)
            kept = [i for i, is_stored in enumerate(stored) if not is_stored]
            needs = [enricher.need(batch[i][0], sources[i], None) for i in kept]
            name = enricher.state.object_name
            todo = [
                (batch[i][0], with_object(batch[i][1], name, ours))
                for i, ours in zip(kept, enricher.objects(needs) if needs else [], strict=True)
            ]
        actions = [action("index", {"_index": target, "_id": id}, text) for id, text in todo]
        outcome = bulk.send(actions)
        for i in outcome.changed + outcome.gone:
            run.tally.rejected[actions[i].id] = "in conflict with another write"
        return len(batch)

    done = 0
    for number in overlap(work, paced(), WORKERS):
        done += number
        run.progress("Storing records", done, spool.records)


def _stored(
    cluster: Cluster, enricher: Enricher, batch: Batch, sources: list[dict[str, Any]]
) -> list[bool]:
    name = enricher.state.object_name
    query = {"ids": {"values": [id for id, _ in batch]}}
    body = {"query": query, "size": len(batch), "track_total_hits": False}
    hits = cluster.search(enricher.state.target, body)["hits"]["hits"]
    found = {hit["_id"]: hit.get("_source", {}) for hit in hits}

    def same(id: str, source: dict[str, Any]) -> bool:
        ours = found[id].pop(name, None)
        return dumps(found[id]) == dumps(source) and not enricher.need(id, source, ours).stamps

    return [
        id in found and same(id, source) for (id, _), source in zip(batch, sources, strict=True)
    ]

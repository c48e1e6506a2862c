"""Storing records from files, each with our fields."""

import marshal
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from ...core.errors import InputError, LimitError
from ...core.json_text import loads
from ...core.threads import batched, overlap
from ...text.records import Record, strings
from ..client import verbatim
from ..client.bodies import request_json
from ..client.connection import Cluster
from ..query.scan import PAGE_RECORDS, Hit, pages, resuming
from .bulk import Bulk, action, address
from .enricher import Enricher, with_object
from .ownership import is_ours
from .sync import WORKERS, Run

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


def load(
    cluster: Cluster, target: str, spool: Spool, enricher: Enricher | None, run: Run, *, empty: bool
) -> None:
    """Store the documents, with the enricher's fields. One that is stored just so is skipped.

    A document goes to the index and routing of the record that it replaces.
    """
    bulk, reader = Bulk(cluster, run.tally), cluster.keeping_digits()

    def paced() -> Iterator[Batch]:
        for batch in spool.batches():
            size = run.throttle.page(len(batch))
            for start in range(0, len(batch), size):
                run.throttle.admit(len(part := batch[start : start + size]))
                yield part

    def work(whole: Batch) -> int:
        held = {} if empty else _held(reader, target, whole, source=enricher is not None)
        for id in [id for id, hits in held.items() if len(hits) > 1]:
            run.tally.rejected[id] = (
                "Several stored records have this id, under different routing values or in "
                "different indices. Delete all but one, or write it in your own way."
            )
        batch = [(id, text) for id, text in whole if len(held.get(id, ())) < 2]
        if enricher is not None:
            batch = _enriched(enricher, batch, held)
        actions = [
            action(
                "index", address(held[id][0] if id in held else {"_index": target, "_id": id}), text
            )
            for id, text in batch
        ]
        outcome = bulk.send(actions)
        for i in outcome.changed + outcome.gone:
            run.tally.rejected[actions[i].id] = "in conflict with another write"
        return len(whole)

    done = 0
    for number in overlap(work, paced(), WORKERS):
        done += number
        run.progress("Storing records", done, spool.records)


def _held(cluster: Cluster, target: str, batch: Batch, *, source: bool) -> dict[str, list[Hit]]:
    """Find the stored records with the batch's ids, whatever their routing or backing index."""
    query = {"ids": {"values": [id for id, _ in batch]}}
    found = resuming(lambda: list(pages(cluster, target, source, query=query, size=len(batch))))
    held: dict[str, list[Hit]] = {}
    for hit in chain.from_iterable(found):
        held.setdefault(hit["_id"], []).append(hit)
    return held


def _enriched(enricher: Enricher, batch: Batch, held: dict[str, list[Hit]]) -> Batch:
    """Add our object to each document, and leave out those that are stored just so."""
    name = enricher.state.object_name
    kept, needs = [], []
    for id, text in batch:
        source = loads(text)
        if id in held:
            stored = held[id][0].get("_source", {})
            ours = stored.pop(name, None)
            same = verbatim.write(stored) == verbatim.write(verbatim.read(text))
            if same and not enricher.need(id, source, ours).stamps:
                continue
        kept.append((id, text))
        needs.append(enricher.need(id, source, None))
    pairs = zip(kept, enricher.objects(needs) if needs else [], strict=True)
    return [(id, with_object(text, name, ours)) for (id, text), ours in pairs]

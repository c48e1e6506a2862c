"""What the jobs that query a cluster share: taking a text, and answering a file in batches."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from ...core.errors import InputError, MissingRecordError
from ...core.options import as_texts, option
from ...core.rows import Progress
from ...core.threads import batched, overlap
from ...engine.client.connection import Cluster
from ...engine.query.hits import Retrieved, stored
from ...engine.store.models import Live, open_index
from ...text.records import Fields, Record

if TYPE_CHECKING:
    from ...files import Inputs

R = TypeVar("R")

_WORKERS = 3  # one analyses while the others wait for the cluster


def fields_option() -> Any:
    """Declare the option that names the fields which each hit carries."""
    return option(
        (),
        "Give each hit these fields of its record; * gives all.",
        flag="--field",
        metavar="FIELD",
        convert=as_texts,
    )


def stored_record(cluster: Cluster, live: Live, id: str, fields: Sequence[str] = ()) -> Retrieved:
    """Fetch the record that an id names, with its texts and `fields`."""
    found = stored(cluster, live, as_texts([id]), fields)
    if not found:
        raise MissingRecordError(
            f"{live.target!r} has no enriched record with the id {id[:100]!r}. Check the id; "
            f"for a new record, run `es-keyphrase enrich {live.target}` first."
        )
    if len({hit.record(live.model.settings.fields).texts for hit in found}) > 1:
        raise InputError(
            f"Several records have the id {id[:100]!r}, under different routing values or in "
            "different indices. Work with the text of the one that you mean."
        )
    return found[0]


def one_record(text: str) -> Record:
    """Wrap a text as the field `text` of a record with no id, under the limits of any record."""
    if not isinstance(text, str):
        raise InputError("The text is not a string. For records, use the call that ends in _many.")
    return _ONE_FIELD.record({"text": text}, "")


_ONE_FIELD = Fields(text=("text",))


def each_batch(
    cluster: Cluster,
    index: str,
    inputs: "Inputs",
    answer: Callable[[Live, list[Record]], list[R]],
    *,
    count: int,
    encoding: str,
    progress: Progress,
    partial: bool = False,
) -> Iterator[R]:
    """Stream one answer a record, in order. Each batch sees the model that is live by then."""
    from ...files import read_records

    def opened() -> Live:
        return open_index(cluster, index, partial=partial)

    fields = opened().model.settings.fields
    batches = batched(read_records(inputs, fields, encoding=encoding), count)

    def rows() -> Iterator[R]:
        done = 0
        for found in overlap(lambda b: answer(opened(), b), batches, _WORKERS):
            done += len(found)
            progress("Records", done, None)
            yield from found

    return rows()


def own_ids(cluster: Cluster, live: Live, records: Sequence[Record]) -> list[str | None]:
    """Return the id of each record that is itself stored: the same id with the same words."""
    ids = [record.id for record in records if record.id]
    if not ids:
        return [None] * len(records)
    fields = live.model.settings.fields
    held = {(hit.id, _words(hit.record(fields))) for hit in stored(cluster, live, ids)}
    held_ids = {id for id, _ in held}
    return [r.id if r.id in held_ids and (r.id, _words(r)) in held else None for r in records]


def _words(record: Record) -> str:
    return " ".join(word for _, text in record.texts for word in text.split())

"""Sheets for reviewers: writing one, and checking what comes back against the index."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

from ..core import limits
from ..core.errors import InputError, LimitError
from ..core.rows import Path
from ..engine.client.connection import Cluster, Connection, as_cluster
from ..engine.store.models import Live, open_index
from ..engine.write.bulk import first_ids
from ..files.conversions import padded_forms
from ..files.frames import frame_records, is_frame
from ..files.review_sheet import Entry, SheetLabels, entry_of, read_sheet, write_sheet
from ..text.records import Fields, Record, caseless
from .common.reviewing import label_counts, present_records, version_of

Returned = Path | Iterable[Mapping[str, Any]]
"""A sheet's path, or rows with `id` and `labels`, which may be a data frame."""

_ID_REMEDY = "Correct them, or delete their rows."
_LABEL_REMEDY = "Put | between labels, and give `new_labels=True` to add new ones."


def known_labels(cluster: Cluster, live: Live) -> set[str]:
    """Return the model's classes, and the labels that records have got since it was learned."""
    return {*live.model.classes, *label_counts(cluster, live)}


def write_review_sheet(
    cluster: Connection,
    index: str,
    rows: Iterable[Mapping[str, Any]],
    path: Path,
    columns: Mapping[str, str | Callable[[Any], object]] | None = None,
) -> None:
    """Write rows of `review`, `audit` or `decisions` as a sheet that `decide` takes back.

    `columns` adds columns to read: each heading, with the row's key or a function of the row.
    """
    cluster, rows, columns = as_cluster(cluster), list(rows), columns or {}
    more = (
        {name: pick(row) if callable(pick) else row[pick] for name, pick in columns.items()}
        for row in rows
    )
    labels = known_labels(cluster, open_index(cluster, index))
    write_sheet(path, rows, list(columns), more, labels)


def checked_rows(
    cluster: Cluster,
    live: Live,
    returned: Returned,
    encoding: str,
    new_labels: bool,
    *,
    undoing: bool = False,
) -> list[tuple[Entry, Record]]:
    """Return each row that decides something, with its labels spelled as the index has them, and
    its record. Raises unless all ids, and without `new_labels` all labels, are known.

    In `undoing`, a program's row needs no labels.
    """
    is_sheet = isinstance(returned, str | PathLike)
    entries, known = _entries(returned, encoding), set(live.model.classes)
    if is_sheet or any(not known.issuperset(entry.labels or ()) for entry in entries):
        known = known_labels(cluster, live)
    settings = live.model.settings
    reader = SheetLabels(known, settings.label_names)
    entries = [replace(it, labels=_spelled(reader.of(it), settings.fields)) for it in entries]
    entries = [it for it in entries if it.labels is not None or (undoing and not is_sheet)]
    records = _records_of(cluster, live, entries)
    ids = {it.id: it for it in entries if it.id not in records}
    labels = {label: it for it in entries for label in it.labels or () if label not in known}
    for text, entry in (ids | labels).items():
        if not (entry.encoding_is_known or text.isascii()):
            raise InputError(
                f"{entry.where}: the file is not UTF-8, so this row cannot be read, and nothing "
                "was applied. Save it as 'CSV UTF-8' or xlsx, or give `encoding=`."
            )
    if faults := _named("ids", ids, _ID_REMEDY) + (
        "" if new_labels else _named("labels", labels, _LABEL_REMEDY)
    ):
        raise InputError(f"Nothing was applied.{faults}")
    return [(it, _the_one(it, records[it.id], settings.fields)) for it in entries]


def _entries(returned: Any, encoding: str) -> list[Entry]:
    if isinstance(returned, str | PathLike):
        return read_sheet(returned, encoding)
    if is_frame(returned):
        returned = frame_records(returned, Fields())
    if isinstance(returned, Mapping) or not isinstance(returned, Iterable):
        raise InputError(
            "The decisions are neither a path nor a list. Give [row] for a single one."
        )
    return [entry_of(row, f"Row {number}") for number, row in enumerate(returned, 1)]


def _spelled(labels: tuple[str, ...] | None, fields: Fields) -> tuple[str, ...] | None:
    if labels is None:
        return None
    if not all(labels):
        raise InputError("A label is empty, so nothing was applied. For no label, give [].")
    if max(map(len, labels), default=0) > limits.LABEL_CHARACTERS:
        raise LimitError(
            f"A label is longer than {limits.LABEL_CHARACTERS:,} characters, so nothing was "
            "applied. Check that the column 'labels' holds the labels."
        )
    return tuple(dict.fromkeys(map(caseless, labels) if fields.label_case == "lower" else labels))


def _records_of(cluster: Cluster, live: Live, entries: Sequence[Entry]) -> dict[str, list[Record]]:
    """Find the records by the ids as written. A table's 10 may be 0010, if nothing else fits."""
    records = present_records(cluster, live, {entry.id for entry in entries})
    lost = [it.id for it in entries if it.id not in records and not it.id_is_exact]
    forms = {id: padded_forms(id) for id in lost}
    padded = present_records(cluster, live, {form for own in forms.values() for form in own})
    for id, own in forms.items():
        if len(found := [padded[form] for form in own if form in padded]) == 1:
            records[id] = found[0]
    return records


def _named(kind: str, unknown: Mapping[str, Entry], remedy: str) -> str:
    shown = (f"{text[:100]!r} ({entry.where})" for text, entry in unknown.items())
    return f" Unknown {kind}: {first_ids(shown, len(unknown))}. {remedy}" if unknown else ""


def _the_one(entry: Entry, records: Collection[Record], fields: Fields) -> Record:
    """Choose among the records that share an id by the text that the reviewer read."""
    versions = {version_of(record, fields): record for record in records}
    if len(versions) > 1 and entry.version is None:
        raise InputError(
            f"{entry.where}: several records have the id {entry.id!r}, under different routing "
            "values or in different indices, so nothing was applied. Decide on a row of the queue, "
            "which says which one is meant."
        )
    return versions.get(entry.version or "") or next(iter(records))

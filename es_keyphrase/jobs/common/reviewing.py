"""What the jobs of the review loop share: their rows, and the records that decisions are on."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Literal

from typing_extensions import TypedDict

from ...core.rows import LabelRow, PhraseRow
from ...engine.client.connection import Cluster
from ...engine.query.scan import PAGE_RECORDS, pages, records_in, resuming
from ...engine.store.decisions import count_decided, text_digests, text_version
from ...engine.store.layout import record_label
from ...engine.store.models import Live, load_model, open_index
from ...engine.store.state import State
from ...engine.write.decisions import with_ids
from ...text.records import Fields, Record
from .results import Snippet
from .snippets import marked_snippet

Reason = Literal["changed", "unlabelled", "doubtful"]

# New decisions are worth a `mine` when they are a tenth of what the model learned from.
_ENOUGH_SHARE, _ENOUGH_LEAST, _ENOUGH_MOST = 0.1, 20, 500
_SHOWN_CHARACTERS = 30_000  # with their marks, these fit in a cell of a spreadsheet
_COUNTED_LABELS = 60_000  # the commonest; by default a cluster refuses more than 65,535 buckets


class QueueRow(TypedDict):
    """`labels` is the suggestion, or None. `version` stands for the text as it was shown.

    `current` has the record's labels now or, where its text has changed, those decided before.
    """

    id: str
    version: str
    reason: Reason
    labels: list[str] | None
    current: list[str]
    ranking: list[LabelRow]
    phrases: list[PhraseRow]
    texts: list[Snippet]


class OverruledRow(TypedDict):
    labels: list[str]
    time: str
    reviewer: str | None


class DecisionRow(OverruledRow):
    """`own` has the labels in the user's field.

    `outdated` says that the text has changed since, or that the model reads another label field.
    """

    id: str
    version: str
    outdated: bool
    own: list[str]
    overruled: list[OverruledRow]
    snippets: list[Snippet]


class CopyRow(TypedDict):
    id: str
    labels: list[str]


class EvidenceRow(TypedDict):
    label: str
    phrases: list[PhraseRow]


class AuditRow(TypedDict):
    """`phrases` speak for `suggested`. `copies` have the same text and other labels.

    `doubted` are the stored labels that `suggested` leaves out, and `missing` those that it adds.
    `evidence` has the phrases label by label.
    """

    id: str
    version: str
    labels: list[str]
    suggested: list[str]
    doubted: list[str]
    missing: list[str]
    score: float
    evidence: list[EvidenceRow]
    phrases: list[PhraseRow]
    snippets: list[Snippet]
    texts: list[Snippet]
    copies: list[CopyRow]


class ReviewProgress(TypedDict):
    """Counts of decided records: all, and those that the live model has not learned from."""

    total: int
    new: int
    enough: bool  # to mine again


def open_for_review(cluster: Cluster, index: str) -> Live:
    """Open a name that shows all of its model's records. A narrower one is refused."""
    live = open_index(cluster, index)
    live.require_vectors()
    return live


def progress_of(cluster: Cluster, state: State) -> ReviewProgress:
    total = count_decided(cluster, state)
    if not (total and state.live):
        return ReviewProgress(total=total, new=total, enough=False)
    new = count_decided(cluster, state, after=state.live.decided_until)
    learned = load_model(cluster, state, state.live).summary.get("labelled", 0)
    needed = min(max(_ENOUGH_SHARE * learned, _ENOUGH_LEAST), _ENOUGH_MOST)
    return ReviewProgress(total=total, new=new, enough=new >= needed)


def label_counts(cluster: Cluster, live: Live) -> dict[str, int]:
    """Count the records that vote for each label, with the decisions so far."""
    terms = {"field": live.layout.labels, "size": _COUNTED_LABELS}
    body = {"size": 0, "track_total_hits": False, "aggs": {"labels": {"terms": terms}}}
    buckets = cluster.search(live.target, body)["aggregations"]["labels"]["buckets"]
    return {record_label(bucket["key"]): bucket["doc_count"] for bucket in buckets}


def marked_texts(record: Record, phrases: Sequence[PhraseRow]) -> list[Snippet]:
    """Give a reviewer all of a record to read, unless it is very long."""
    texts, left = [], _SHOWN_CHARACTERS
    for field, text in record.texts:
        if text and left > 0:
            texts.append(marked_snippet(field, text, 0, min(left, len(text)), phrases))
            left -= len(text)
    return texts


def version_of(record: Record, fields: Fields) -> str:
    return text_version(text_digests(record, fields))


def present_records(cluster: Cluster, live: Live, ids: Collection[str]) -> dict[str, list[Record]]:
    """Read records from the user's own index, as far as its name shows them.

    An id has several where it recurs under other routing values or in other indices.
    """
    return records_by_id(cluster, live.state.source, live.model.settings.fields, ids)


def records_by_id(
    cluster: Cluster, index: str, fields: Fields, ids: Collection[str]
) -> dict[str, list[Record]]:
    wanted = list(ids)

    def read(part: Sequence[str]) -> list[Record]:
        source, query = list(fields.names), with_ids(part)
        found = pages(cluster, index, source, query=query, size=PAGE_RECORDS)
        return list(records_in(found, fields, on_bad=lambda id, error: None))

    records: dict[str, list[Record]] = {}
    for start in range(0, len(wanted), PAGE_RECORDS):
        for record in resuming(partial(read, wanted[start : start + PAGE_RECORDS])):
            records.setdefault(record.id, []).append(record)
    return records

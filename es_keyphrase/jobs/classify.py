"""Labels for new text, with the phrases and the stored records that speak for them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from ..core.options import as_query, option, takes
from ..core.rows import Method, Neighbour, Progress, silent
from ..engine.client.connection import Cluster, Connection, as_cluster
from ..engine.query.hits import Retrieved
from ..engine.query.neighbours import labelled, nearest
from ..engine.query.queries import Query, user_filter
from ..engine.store.models import Live, open_index
from ..model.answers import DecisionOptions
from ..text.records import Record
from .common.asking import each_batch, one_record, own_ids
from .common.labels import covered_labels
from .common.results import Classification

if TYPE_CHECKING:
    from ..files import Inputs

_BATCH = 250


@dataclass(frozen=True, kw_only=True)
class ClassifyOptions(DecisionOptions):
    method: Method = option(
        "auto", "A vote of the nearest records, the model's weights, or their validated blend."
    )
    filter: Query | None = option(
        None, "Only records that match this query count as neighbours.", convert=as_query
    )
    top: int = option(5, "How many labels to rank.", least=1)
    neighbours: int = option(5, "How many of the nearest records to show.", least=0, most=1_000)
    evidence: bool = option(True, "Name the phrases behind each answer; without them is faster.")


def _answer(
    cluster: Cluster, options: ClassifyOptions, live: Live, records: list[Record]
) -> list[Classification]:
    live.model.require_labels()
    if options.method != "neighbours":
        live.model.fetch_weights()
    only = covered_labels(cluster, live, options.labels)
    exclude = covered_labels(cluster, live, options.exclude_labels)
    reading = live.model.read(records)
    voters = 0 if options.method == "weights" else live.model.neighbours
    found: Sequence[Sequence[Retrieved]] = [()] * len(records)
    if voters or options.neighbours:
        # Each label shows the neighbours that carry it, which may be past the nearest few.
        size = max(live.model.neighbours, options.neighbours)
        filters = labelled(live, only, exclude) + user_filter(options.filter)
        selves = own_ids(cluster, live, records)
        found = nearest(cluster, live, reading.queries(), size, filters, skip=selves)
    answers = reading.classify(
        options.method,
        [[(hit.score, hit.labels) for hit in hits[:voters]] for hits in found],
        only=only,
        exclude=exclude,
        min_confidence=options.min_confidence,
        top=options.top,
        evidence=options.evidence,
    )
    rows: list[Classification] = []
    for record, answer, hits in zip(records, answers, found, strict=True):
        labels = [row.copy() for row in answer["labels"]]
        for row in labels:
            carriers = [hit for hit in hits if row["label"] in hit.labels]
            row["neighbours"] = _shown(carriers[: options.neighbours])
        rows.append(
            {
                "id": record.id,
                "labels": labels,
                "ranking": answer["ranking"],
                "phrases": answer.get("phrases", []),
                "neighbours": _shown(hits[: options.neighbours]),
            }
        )
        if "unrelated" in answer:
            rows[-1]["unrelated"] = True
    return rows


def _shown(hits: Sequence[Retrieved]) -> list[Neighbour]:
    return [{"id": hit.id, "score": hit.score, "labels": hit.labels} for hit in hits]


@takes(ClassifyOptions)
def classify(
    cluster: Connection, index: str, text: str, *, options: ClassifyOptions
) -> Classification:
    """Label one text. `labels` is the decision, and is empty when there is no evidence."""
    cluster = as_cluster(cluster)
    return _answer(cluster, options, open_index(cluster, index), [one_record(text)])[0]


@takes(ClassifyOptions)
def classify_many(
    cluster: Connection,
    index: str,
    inputs: "Inputs",
    *,
    encoding: str = "utf-8",
    progress: Progress = silent,
    options: ClassifyOptions,
) -> Iterator[Classification]:
    """Stream `classify` for each record of files or dicts. None is its own neighbour."""
    cluster = as_cluster(cluster)
    answer = partial(_answer, cluster, options)
    return each_batch(
        cluster, index, inputs, answer, count=_BATCH, encoding=encoding, progress=progress
    )

"""Labels for new text, with the phrases and the stored records that speak for them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

from typing_extensions import TypedDict

from ..engine import queries
from ..engine.connection import Cluster, Connection, as_cluster
from ..engine.hits import Found
from ..engine.neighbours import labelled, nearest
from ..engine.store import Live, open_index
from ..model.reading import check_choices
from ..rows import Method, Progress, silent
from ..text.records import Record
from .asking import Texts, check_range, each_batch, listed, one_record, own_ids
from .results import Classification

if TYPE_CHECKING:
    from ..text.files import Inputs

_BATCH = 250


class ClassifyOptions(TypedDict, total=False):
    method: Method  # auto
    min_confidence: float  # 0; a label that is less likely is not chosen
    labels: Texts  # the labels that may be given
    exclude_labels: Texts  # and those that may not
    filter: Any  # a query that neighbours must match
    top: int  # 5 labels in the ranking
    neighbours: int  # 5 nearest labelled records shown; the vote counts its own number
    evidence: bool  # true; the phrases behind the answer


@dataclass(kw_only=True)
class _Question:
    method: Method = "auto"
    min_confidence: float = 0.0
    labels: Texts = ()
    exclude_labels: Texts = ()
    filter: Any = None
    top: int = 5
    neighbours: int = 5
    evidence: bool = True

    def __post_init__(self) -> None:
        check_choices(self.method, self.min_confidence, self.top)
        check_range("The number of neighbours", self.neighbours, 0, 1_000)
        self._only, self._exclude = listed(self.labels), listed(self.exclude_labels)
        self._filters = queries.user_filter(self.filter)

    def answer(self, cluster: Cluster, live: Live, records: list[Record]) -> list[Classification]:
        live.model.require_labels()
        if self.method != "neighbours":
            live.model.fetch_weights()
        reading = live.model.read(records)
        voters = 0 if self.method == "weights" else live.model.neighbours
        found: Sequence[Sequence[Found]] = [()] * len(records)
        if size := max(voters, self.neighbours):
            filters = labelled(live, self._only, self._exclude) + self._filters
            selves = own_ids(cluster, live, records)
            found = nearest(cluster, live, reading.queries(), size, filters, skip=selves)
        answers = reading.classify(
            self.method,
            [[(hit.score, hit.labels) for hit in hits[:voters]] for hits in found],
            only=self._only or None,
            exclude=self._exclude or None,
            min_confidence=self.min_confidence,
            top=self.top,
            evidence=self.evidence,
        )
        return [
            {
                "id": record.id,
                "labels": answer["labels"],
                "ranking": answer["ranking"],
                "phrases": answer.get("phrases", []),
                "neighbours": [
                    {"id": hit.id, "score": hit.score, "labels": hit.labels}
                    for hit in hits[: self.neighbours]
                ],
            }
            for record, answer, hits in zip(records, answers, found, strict=True)
        ]


def classify(
    cluster: Connection, index: str, text: str, **options: Unpack[ClassifyOptions]
) -> Classification:
    """Label one text. `labels` is the decision, and is empty when there is no evidence."""
    question, cluster = _Question(**options), as_cluster(cluster)
    return question.answer(cluster, open_index(cluster, index), [one_record(text)])[0]


def classify_many(
    cluster: Connection,
    index: str,
    inputs: "Inputs",
    *,
    encoding: str = "utf-8",
    progress: Progress = silent,
    **options: Unpack[ClassifyOptions],
) -> Iterator[Classification]:
    """Stream `classify` for each record of files or dicts. None is its own neighbour."""
    question, own = _Question(**options), as_cluster(cluster)

    def answer(live: Live, records: list[Record]) -> list[Classification]:
        return question.answer(own, live, records)

    return each_batch(
        own, index, inputs, answer, count=_BATCH, encoding=encoding, progress=progress
    )

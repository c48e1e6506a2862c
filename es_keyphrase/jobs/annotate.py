"""Labels and keywords with no cluster: `annotate`."""

from collections.abc import Collection, Iterator
from typing import Any, Literal

from ..core.errors import SettingsError
from ..core.rows import Annotation, Path, Progress, silent
from ..core.threads import CORES, batched, overlap
from ..files import Inputs, Vocabulary, read_records
from ..model import Model
from ..model.answers import check_choices
from ..text.records import Record
from .common.progress import counted


def annotate(
    model: Model | Path,
    inputs: Inputs,
    *,
    only: Literal["labels", "keywords"] | None = None,
    top: int = 10,
    vocabulary: Any = None,
    min_confidence: float = 0.0,
    labels: Collection[str] | None = None,
    exclude_labels: Collection[str] | None = None,
    encoding: str = "utf-8",
    progress: Progress = silent,
) -> Iterator[Annotation]:
    """Stream one row for each record: labels by the `weights` method, their phrases, keywords."""
    if only not in (None, "labels", "keywords"):
        raise SettingsError(f"--only is {only!r}. Choose labels or keywords.")
    check_choices("weights", min_confidence, top)
    loaded = model if isinstance(model, Model) else Model.load(model)
    if only == "labels":
        loaded.require_labels()
    for given in (labels, exclude_labels):
        for label in [given] if isinstance(given, str) else given or ():
            if label not in loaded.class_ids:
                raise SettingsError(f"The model has no label {label!r}. Check how it is written.")
    terms = None if vocabulary is None else Vocabulary.of(vocabulary, encoding=encoding)

    def describe(batch: list[Record]) -> list[Annotation]:
        reading = loaded.read(batch)
        rows: list[Any] = [{"id": record.id} for record in batch]
        if only != "keywords" and loaded.can_label:
            answers = reading.classify(
                only=labels,
                exclude=exclude_labels,
                min_confidence=min_confidence,
                evidence=only is None,
            )
            for row, answer in zip(rows, answers, strict=True):
                row.update(answer)
        elif only is None:
            for row in rows:
                row.update(labels=[], ranking=[], phrases=[])
        if only != "labels":
            for row, keywords in zip(rows, reading.keywords(top, terms), strict=True):
                row["keywords"] = keywords
        return rows

    records = read_records(inputs, loaded.settings.fields, encoding=encoding)
    batches = overlap(describe, batched(counted(records, "Annotating", progress)), CORES)
    return (row for rows in batches for row in rows)

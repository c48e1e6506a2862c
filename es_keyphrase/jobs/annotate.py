"""Labels and keywords with no cluster: `annotate`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from ..core.options import option, takes
from ..core.rows import Annotation, Path, Progress, silent
from ..core.threads import CORES, batched, overlap
from ..files import Inputs, Vocabulary, read_records
from ..model import Model
from ..model.answers import DecisionOptions
from ..text.records import Record, tidy
from .common.progress import counted


@dataclass(frozen=True, kw_only=True)
class AnnotateOptions(DecisionOptions):
    only: Literal["labels", "keywords"] | None = option(None, "Leave out the rest.")
    top: int = option(10, "How many keywords to give each record.", least=1)
    vocabulary: Any = option(
        None, "Take keywords from these terms alone.", metavar="FILE", offered=("cli",)
    )


@takes(AnnotateOptions)
def annotate(
    model: Model | Path,
    inputs: Inputs,
    *,
    encoding: str = "utf-8",
    progress: Progress = silent,
    options: AnnotateOptions,
) -> Iterator[Annotation]:
    """Stream one row for each record: labels by the `weights` method, their phrases, keywords."""
    loaded = model if isinstance(model, Model) else Model.load(model)
    only, vocabulary = options.only, options.vocabulary
    if only == "labels":
        loaded.require_labels()
    labels = loaded.hierarchy.covered(map(tidy, options.labels))
    exclude_labels = loaded.hierarchy.covered(map(tidy, options.exclude_labels))
    terms = None if vocabulary is None else Vocabulary.of(vocabulary, encoding=encoding)

    def describe(batch: list[Record]) -> list[Annotation]:
        reading = loaded.read(batch)
        rows: list[Any] = [{"id": record.id} for record in batch]
        if only != "keywords" and loaded.can_label:
            answers = reading.classify(
                only=labels,
                exclude=exclude_labels,
                min_confidence=options.min_confidence,
                evidence=only is None,
            )
            for row, answer in zip(rows, answers, strict=True):
                row.update(answer)
        elif only is None:
            for row in rows:
                row.update(labels=[], ranking=[], phrases=[])
        if only != "labels":
            for row, keywords in zip(rows, reading.keywords(options.top, terms), strict=True):
                row["keywords"] = keywords
        return rows

    records = read_records(inputs, loaded.settings.fields, encoding=encoding)
    # The spare thread keeps the cores busy while another waits for the interpreter.
    batches = overlap(describe, batched(counted(records, "Annotating", progress)), CORES + 1)
    return (row for rows in batches for row in rows)

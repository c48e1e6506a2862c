"""Labels and keywords with no cluster: `annotate`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, starmap
from typing import Any, Literal

from ..core.json_text import dumps
from ..core.options import option, takes
from ..core.processes import forking
from ..core.rows import Annotation, Path, Progress, silent
from ..core.threads import CORES, batched, overlap
from ..files import Inputs, Vocabulary, read_records
from ..model import Model
from ..model.answers import DecisionOptions
from ..text.records import Record, tidy
from .common.progress import counted

_Plain = tuple[str, tuple[tuple[str, str], ...]]
"""A record's id and texts, which pickle several times as fast as a Record."""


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
    describe, batches = _planned(model, inputs, encoding, options)
    return counted(chain.from_iterable(overlap(describe, batches, CORES)), "Annotating", progress)


@takes(AnnotateOptions)
def annotate_as_json(
    model: Model | Path,
    inputs: Inputs,
    *,
    processes: int | None = None,
    encoding: str = "utf-8",
    progress: Progress = silent,
    options: AnnotateOptions,
) -> Iterator[bytes]:
    """Stream the rows of `annotate` as JSON, from forked processes. It serves the command."""
    describe, batches = _planned(model, inputs, encoding, options)

    def lines(batch: list[_Plain]) -> list[bytes]:
        return list(map(dumps, describe(list(starmap(Record, batch)))))

    plain = ([(record.id, record.texts) for record in batch] for batch in batches)
    found = forking(lines, plain, processes or CORES)
    return counted(chain.from_iterable(found), "Annotating", progress)


def _planned(
    model: Model | Path, inputs: Inputs, encoding: str, options: AnnotateOptions
) -> tuple[Callable[[list[Record]], list[Annotation]], Iterator[list[Record]]]:
    """Check the options. Return what gives a batch its rows, and the batches."""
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

    return describe, batched(read_records(inputs, loaded.settings.fields, encoding=encoding))

"""The jobs that need no cluster."""

import logging
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, Literal, TypeVar, Unpack

from ..errors import SettingsError
from ..keywords import Vocabulary
from ..model import Model, Settings, balanced_sample, learn
from ..model.model import check_target
from ..model.reading import check_choices
from ..model.settings import files_read
from ..rows import Annotation, LearnOptions, Path, Progress, WordRow, silent
from ..sparse import owners
from ..text import languages as known
from ..text.analyzer import Analyzer
from ..text.files import Inputs, read_records
from ..text.records import Fields, Record
from ..threads import CORES, batched, overlap

T = TypeVar("T")


def analyze(text: str, *, languages: Sequence[str] = known.DEFAULT) -> list[WordRow]:
    """Show how a text is cut and stemmed: one row a word."""
    record = Fields().record({"text": text})
    corpus = Analyzer(Settings().updated(languages=languages).languages).analyze([record])
    columns = corpus.stem, corpus.start, corpus.end, owners(corpus.sentence_ptr), corpus.stop
    return [
        {
            "text": text[start:end],
            "stem": corpus.lexicon.stems[stem],
            "start": start,
            "end": end,
            "sentence": sentence,
            "stop": stop,
        }
        for stem, start, end, sentence, stop in zip(*(it.tolist() for it in columns), strict=True)
    ]


def train(
    inputs: Inputs,
    output: Path | None = None,
    *,
    encoding: str = "utf-8",
    progress: Progress = silent,
    **options: Unpack[LearnOptions],
) -> Model:
    """Learn a model from files or dicts, and save it if `output` is given."""
    settings = Settings().updated(**files_read(options, encoding))
    if settings.filter is not None:
        raise SettingsError("A filter is a query, which needs a cluster. Use `mine`, or drop it.")
    if output is not None:
        check_target(output)
    read = read_records(inputs, settings.fields, encoding=encoding)
    records, weights = balanced_sample(_counted(read, "Reading", progress))
    model = learn(records, settings, weights=weights, progress=progress)
    if model.classes and not model.can_label:
        logging.getLogger("es_keyphrase").warning(
            "There are too few labelled records: all have the same label, so this model gives "
            "phrases and keywords but no labels. Add records of a second class."
        )
    if output is not None:
        model.save(output)
    return model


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
    batches = overlap(describe, batched(_counted(records, "Annotating", progress)), CORES)
    return (row for rows in batches for row in rows)


def _counted(items: Iterable[T], stage: str, progress: Progress) -> Iterator[T]:
    for count, item in enumerate(items, 1):
        yield item
        if not count % 1_000:
            progress(stage, count, None)

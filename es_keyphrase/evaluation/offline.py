"""Evaluation with no cluster: of a model on test records, or by learning from records."""

import heapq
import os
import pathlib
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..core import limits
from ..core.errors import InputError, SettingsError
from ..core.options import option, takes
from ..core.rows import Method, Path, Progress, silent
from ..core.threads import batched
from ..files import Inputs, read_records
from ..labelling.folds import assign_folds, fingerprint
from ..labelling.neighbours import nearest
from ..model import Hits, Model, Reading, Settings, balanced_sample, learn
from ..model.settings import LearnOptions
from ..text.records import Record
from .tally import Evaluation, EvaluationTally, check_judgeable

_BATCH = 2_000
_FOLDS = 5
_SAMPLE = 50_000
_FOR_TESTING = ("text_fields", "label_field", "keyword_field", "id_field", "label_names")


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions(LearnOptions):
    method: Method | None = option(
        None, "How labels are chosen.", otherwise="auto on an index, else weights"
    )
    folds: int | None = option(
        None, "The folds of cross-validation.", otherwise=str(_FOLDS), least=2, most=100
    )
    sample: int | None = option(
        None,
        "The most records to cross-validate.",
        otherwise=str(_SAMPLE),
        least=2,
        most=limits.LEARN_RECORDS,
    )

    def check_test_file(self, file: Inputs | None) -> None:
        if file is not None and (self.folds or self.sample):
            raise SettingsError(
                "`folds=` and `sample=` are for cross-validation. Drop them, or `file=`."
            )


@takes(EvaluateOptions)
def evaluate_model(
    model: Model | Path,
    file: Inputs,
    *,
    encoding: str = "utf-8",
    progress: Progress = silent,
    options: EvaluateOptions,
) -> Evaluation:
    """Judge what `annotate` gives on test records. The options may rename their fields."""
    if options.method not in (None, "weights"):
        raise SettingsError("A model has no neighbours. Evaluate its index or its files.")
    options.check_test_file(file)
    loaded = model if isinstance(model, Model) else Model.load(model)
    settings = for_testing(loaded.settings, options.with_files_read(encoding))
    tally = EvaluationTally("weights", loaded.can_label)
    for batch in batched(read_records(file, settings.fields, encoding=encoding), _BATCH):
        tally.add(batch, loaded.read(batch), None)
        progress("Evaluating", tally.records, None)
    subject = f"model {loaded.version}" if isinstance(model, Model) else _name(model)
    return tally.result(subject, settings)


@takes(EvaluateOptions)
def evaluate_files(
    inputs: Inputs,
    file: Inputs | None = None,
    *,
    encoding: str = "utf-8",
    progress: Progress = silent,
    options: EvaluateOptions,
) -> Evaluation:
    """Learn from `inputs`, and judge on the test records of `file` or by cross-validation."""
    options.check_test_file(file)
    settings = Settings().updated(options.with_files_read(encoding))
    if settings.filter is not None:
        raise SettingsError("A filter is a query, which needs a cluster. Evaluate an index.")
    method = options.method or "weights"
    subject, records = _name(inputs), read_records(inputs, settings.fields, encoding=encoding)
    if file is None:
        drawn = draw(records, options.sample)
        return cross_validate(subject, *drawn, settings, method, options.folds, progress)
    tested = read_records(file, settings.fields, encoding=encoding)
    return learn_and_test(subject, *balanced_sample(records), tested, settings, method, progress)


def _name(inputs: Inputs) -> str:
    """Name the inputs for a report, which should not give away the folders that they are in."""
    paths = inputs[:3] if isinstance(inputs, list | tuple) else [inputs]
    names = [pathlib.Path(it).name for it in paths if isinstance(it, str | os.PathLike)]
    return os.fsencode(", ".join(names)).decode(errors="replace").strip("-") or "the records"


def for_testing(settings: Settings, options: LearnOptions) -> Settings:
    """Apply the options that say where test records keep their parts; refuse those that learn."""
    if unusable := [name for name in options.changed if name not in _FOR_TESTING]:
        raise SettingsError(
            f"The model is already learned, so `{unusable[0]}=` would have no effect. "
            "To try it, cross-validate (no `file=`) or evaluate the training files."
        )
    return settings.updated(options)


def draw(records: Iterable[Record], size: int | None) -> tuple[list[Record], int]:
    """Return a sample that does not depend on the records' order, and how many there were.

    Unlike the sample that a model learns from, it keeps the classes' true shares. Records with
    nothing to judge come last, so a large index with few labels gives them all.
    """
    heap: list[tuple[bool, int, int, Record]] = []
    total = characters = 0
    for total, record in enumerate(records, 1):
        key = zlib.crc32(record.id.encode(errors="replace")) * 2_654_435_761 % 2**32
        heapq.heappush(heap, (bool(record.labels or record.keywords), key, total, record))
        characters += record.size
        while len(heap) > (size or _SAMPLE) or characters > limits.LEARN_CHARACTERS:
            characters -= heapq.heappop(heap)[-1].size
    return [entry[-1] for entry in sorted(heap)], total


def cross_validate(
    subject: str,
    records: Sequence[Record],
    total: int,
    settings: Settings,
    method: Method,
    folds: int | None,
    progress: Progress,
) -> Evaluation:
    """Learn anew for each fold, so nothing about a record reaches the model that judges it."""
    folds = folds or _FOLDS
    classes = {label for record in records for label in record.labels}
    tally = EvaluationTally(method, len(classes | settings.label_names.keys()) > 1)
    with_keywords = sum(bool(record.keywords) for record in records)
    check_judgeable(settings.fields, len(classes), tally.can_label, with_keywords)
    fold = assign_folds(records, folds)
    if (filled := len(np.unique(fold))) < folds:
        raise InputError(
            f"There are too few records for {folds} folds: {filled}, counting copies and each "
            "group as one. Add records, or lower `folds=`."
        )
    for number in range(folds):
        progress("Folds", number, folds)
        taught = [records[i] for i in np.flatnonzero(fold != number).tolist()]
        model = learn(taught, settings)
        neighbours = _in_memory(model, taught)
        tested = (records[i] for i in np.flatnonzero(fold == number).tolist())
        for batch in batched(tested, _BATCH):
            reading = model.read(batch)
            tally.add(batch, reading, neighbours(reading))
    progress("Folds", folds, folds)
    result = tally.result(subject, settings)
    result["folds"] = folds
    if total > len(records):
        result["sampled_from"] = total
    return result


def learn_and_test(
    subject: str,
    taught: Sequence[Record],
    weights: Sequence[float],
    tested: Iterable[Record],
    settings: Settings,
    method: Method,
    progress: Progress,
) -> Evaluation:
    batches = batched(tested, _BATCH)
    batch = next(batches, None)  # a wrong test file should fail before the long part
    model = learn(taught, settings, weights=weights, progress=progress)
    neighbours, tally = _in_memory(model, taught), EvaluationTally(method, model.can_label)
    seen = set(map(fingerprint, taught))
    while batch:
        reading = model.read(batch)
        tally.add(batch, reading, neighbours(reading))
        tally.repeated += sum(fingerprint(record) in seen for record in batch)
        progress("Evaluating", tally.records, None)
        batch = next(batches, None)
    return tally.result(subject, settings)


def _in_memory(model: Model, records: Sequence[Record]) -> Callable[[Reading], Hits | None]:
    """Return a search for neighbours among the labelled ones of `records`."""
    labelled = [record for record in records if record.labels]
    if not (model.can_label and labelled):
        return lambda reading: None
    vectors = model.read(labelled).vectors()

    def search(reading: Reading) -> Hits:
        found = nearest(reading.queries(), vectors, len(model.authority.table), model.neighbours)
        labels = (labelled[i].labels for i in found.ids.tolist())
        pairs = list(zip(found.values.tolist(), labels, strict=True))
        return [pairs[start:end] for start, end in pairwise(found.ptr.tolist())]

    return search

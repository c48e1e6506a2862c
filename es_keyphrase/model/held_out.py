"""What the model would say of each labelled record, had it not learned from that record."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from ..core.errors import InputError
from ..core.rows import Method, Progress, silent
from ..core.sparse import Bools, Floats, Ints, Sparse
from ..labelling.findings import joined
from ..labelling.folds import assign_folds
from ..labelling.validation import FEWEST, FOLDS, Trial, held_out, try_fold, validate
from ..text.records import Record
from .learning import Lesson
from .settings import Settings


class HeldOut(NamedTuple):
    """One row for each labelled record, in the records' order."""

    records: Ints  # (n_rows,) the record's place among those given
    classes: Sequence[str]
    # (n_rows, n_classes), calibrated. Among many classes a row holds only the likeliest.
    probabilities: Sparse
    answered: Bools  # (n_rows,) there was something to go on; if not, the row is empty
    multi: bool  # each probability stands alone; otherwise a row adds up to 1


def held_out_probabilities(
    records: Sequence[Record],
    settings: Settings,
    *,
    method: Method = "auto",
    weights: Sequence[float] | None = None,
    folds: int = FOLDS,
    keep_stop_words: bool = False,
    progress: Progress = silent,
) -> HeldOut:
    """Learn once for each fold, keeping copies and groups together, and calibrate on them all."""
    lesson = Lesson(records, settings, weights)
    fold, multi = assign_folds(records, folds), lesson.scheme.multi
    tested = held_out(fold, lesson.known, every=True) if len(lesson.classes) > 1 else []
    course = lesson.course(keep_stop_words)
    trials: list[Trial] = []
    with ThreadPoolExecutor(2) as pool:
        for trial in pool.map(lambda docs: try_fold(course, fold, docs, (method,)), tested):
            trials.append(trial)
            progress("Folds", len(trials), len(tested))
    calibration = validate(trials, lesson.scheme).calibrations.get(method)
    if calibration is None:
        raise InputError(
            f"There are too few labelled records to check against each other: {FEWEST} or more "
            "that differ are needed, in two classes or more. Label more records."
        )
    places = np.concatenate(tested)
    findings = joined([trial.findings[method] for trial in trials]).take(np.argsort(places))
    probabilities: Floats = calibration.probabilities(findings)
    kept = findings.open & findings.answerable[:, None]
    return HeldOut(
        np.sort(places),
        lesson.classes,
        findings.shortlist.sparse(probabilities.astype(np.float32), kept),
        findings.answerable,
        multi,
    )

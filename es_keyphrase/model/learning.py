"""Records to a model."""

import logging
import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import numpy as np

from ..core import limits
from ..core.errors import InputError, LimitError, SettingsError
from ..core.kernel import hurry, warm
from ..core.rows import Progress, silent
from ..core.sparse import Sparse, pointers
from ..labelling.folds import assign_folds
from ..labelling.hierarchy import Hierarchy
from ..labelling.protocol import Batch, Scheme, Signal, Source
from ..labelling.shortlist import FEW_CLASSES
from ..labelling.signals import Forms
from ..labelling.signals.embeddings import encode_ahead
from ..labelling.subject import Subject
from ..labelling.validation import (
    FEWEST,
    FOLDS,
    Course,
    Validated,
    default_calibrations,
    held_out,
    learn_signals,
    try_fold,
    validate,
)
from ..mining.authority import build, curated
from ..mining.related import related_arrays
from ..mining.spelling import listing_arrays, min_shared
from ..mining.stream import Streamer
from ..mining.weighting import Labelled
from ..text.analyzer import STEMMER, Analyzer
from ..text.recognition import recognised
from ..text.records import Fields, Record
from .labeller import part_of
from .model import Model
from .packing import pack
from .settings import Settings
from .terms import readable_parts

_SHORT_TEXT = 30  # words in the median record, below which stop words may be worth keeping
_MULTI_SHARE = 0.02  # of labelled records with several labels, from which answers may have several
_WORTH_LOADING = 3_000  # characters, from which compiled kernels are used if they are cached
_WORTH_COMPILING = 150_000

log = logging.getLogger("es_keyphrase")


def learn(
    records: Sequence[Record],
    settings: Settings,
    *,
    weights: Sequence[float] | None = None,
    progress: Progress = silent,
) -> Model:
    """Learn a model. `weights` tells how many records each one of a sample stands for."""
    progress("Learning", 0, None)
    lesson = Lesson(records, settings, weights)
    with ThreadPoolExecutor(3) as pool:  # the model itself, a fold, and what people read
        try:
            keep, validated, parts, counts = lesson.run(pool, progress)
        finally:
            pool.shutdown(cancel_futures=True)
    version = os.urandom(6).hex()
    total = float(lesson.known.weights.sum())
    header = {
        "version": version,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "settings": lesson.settings.to_json(),
        "stemmer": STEMMER,
        "analysis": lesson.analyzer.version,
        "classes": lesson.classes,
        "keep_stop_words": keep,
        "min_records": min_shared(total),
        "calibrations": list(validated.calibrations.values()),
        "summary": {
            "records": round(total),
            "sampled": len(records),
            "labelled": sum(bool(record.labels) for record in records),
            "classes": len(lesson.classes),
            **counts,
            "stop_words_kept": keep,
            "validated_on": validated.records,
            "validation": validated.scores,
        },
    }
    packed = {name: pack(version, arrays) for name, arrays in parts.items()}
    return Model({"header": pack(header), **packed})


def require_fields(records: Sequence[Record], fields: Fields) -> None:
    """Refuse a field that was asked for by name and that no record has: it is likely mistyped."""
    usual = Fields()
    held = {name for record in records for name, _ in record.texts}
    checks = [
        ("`text_fields=`", name, name in held or f"{name}[0]" in held)
        for name in (fields.text if fields.text != usual.text else ())
    ]
    for option, name, default, values in (
        ("`label_field=`", fields.label, usual.label, (it.labels for it in records)),
        ("`keyword_field=`", fields.keyword, usual.keyword, (it.keywords for it in records)),
        ("`group_field=`", fields.group or "", "", (it.group for it in records)),
    ):
        checks.append((option, name, name == default or any(values)))
    for option, name, present in checks:
        if records and not present:
            raise InputError(f"No record has anything in {name!r}. Check the name in {option}.")


class Lesson:
    """The analysed records, followed by label names and pinned phrases as records of weight 0."""

    def __init__(
        self, records: Sequence[Record], settings: Settings, weights: Sequence[float] | None
    ) -> None:
        require_fields(records, settings.fields)
        settings = replace(settings, languages=recognised(records, settings.languages))
        settings = settings.for_labels({label for record in records for label in record.labels})
        size = sum(record.size for record in records)
        if size > _WORTH_COMPILING:
            warm(announce=True)
        elif size > _WORTH_LOADING:
            hurry()
        self.records, self.settings = records, settings
        self.classes = sorted(
            {label for record in records for label in record.labels} | settings.label_names.keys()
        )
        if len(self.classes) > limits.CLASSES:
            raise LimitError(
                f"There are {len(self.classes):,} distinct labels, past the limit of "
                f"{limits.CLASSES:,}. Check that `label_field=` names the field of labels."
            )
        share = settings.mining.max_class_share
        if len(self.classes) > 1 and share < 1 / len(self.classes):
            least = math.ceil(1e4 / len(self.classes)) / 1e4
            raise SettingsError(
                f"`max_class_share=` is {share}, less than one of the {len(self.classes)} classes, "
                f"so no phrase would be kept. Give {least} or more."
            )
        shortlisted = len(self.classes) > FEW_CLASSES
        # Among many classes, a name is found by the signal of names alone.
        names = {} if shortlisted else settings.label_names
        extra = [Record("", (("", name),), (label,)) for label, name in names.items()]
        extra += map(Record.of, settings.curation.pinned)
        everything = [*records, *extra]
        self.analyzer = Analyzer(settings.languages)
        # Curation is analysed first, so that its words share the corpus's lexicon.
        self.streamers = [
            Streamer(self.analyzer, settings.curation, keep) for keep in (False, True)
        ]
        self.pins = [curated(self.analyzer, it, settings.curation) for it in self.streamers]
        self.corpus = self.analyzer.analyze(everything)
        if not self.corpus.doc_ptr[len(records)]:
            raise InputError(
                f"There is no text to learn from in {len(records):,} records. Check that "
                f"`text_fields=` (now {', '.join(settings.fields.text)}) names their text."
            )
        ids = {label: i for i, label in enumerate(self.classes)}
        labels = np.array([ids[it] for record in everything for it in record.labels], np.int32)
        lengths = np.array([len(record.labels) for record in everything])
        groups: dict[str | int, int] = {}
        self.known = Labelled(
            Sparse(pointers(lengths), labels, np.ones(len(labels), np.float32)),
            len(self.classes),
            np.array([*(weights or [1] * len(records)), *[0] * len(extra)], np.float32),
            np.array([groups.setdefault(r.group or i, i) for i, r in enumerate(everything)]),
        )
        own = lengths[: len(records)]
        multi = bool((own > 1).sum() > _MULTI_SHARE * (own > 0).sum())
        hierarchy = Hierarchy(self.classes, settings.label_vocabulary)
        self.scheme = Scheme(self.classes, multi, shortlisted, hierarchy, self.analyzer, settings)
        self.source = Source(self.corpus)

    def course(self, keep_stop_words: bool) -> Course:
        streamer, pins = self.streamers[keep_stop_words], self.pins[keep_stop_words]
        return Course(self.source, self.known, self.scheme, streamer, self.settings.mining, pins)

    def run(
        self, pool: ThreadPoolExecutor, progress: Progress
    ) -> tuple[bool, Validated, dict[str, Any], dict[str, int]]:
        """Validate and fit side by side; the fit waits only where stop words are in doubt."""
        encode_ahead(self.source, self.known, self.scheme, progress)
        tasks: list[Future[Any]] = []

        def start(function: Callable[..., Any], *args: Any) -> Future[Any]:
            tasks.append(pool.submit(function, *args))
            return tasks[-1]

        labelling = len(self.classes) > 1
        words = np.median(np.diff(self.corpus.doc_ptr))
        settled = self.settings.mining.binary or self.scheme.shortlisted
        in_doubt = labelling and not settled and words < _SHORT_TEXT
        final = None if in_doubt else start(self._fit, False)
        readable = start(readable_parts, self)
        fold = assign_folds(self.records, FOLDS) if labelling else None
        trials = {
            keep: [
                start(try_fold, self.course(keep), fold, tested)
                for tested in held_out(fold, self.known)
            ]
            for keep in (False, True)[: 1 + bool(in_doubt)]
            if fold is not None
        }
        for done, task in enumerate(as_completed(tasks), 1):
            task.result()
            progress("Learning", done, len(tasks) + bool(in_doubt))
        scored = pool.map(
            lambda own: validate([it.result() for it in own], self.scheme), trials.values()
        )
        results = dict(zip(trials, scored, strict=True)) or {False: Validated({}, {}, 0)}
        keep = max(results, key=lambda keep: results[keep].scores.get("auto", 0))
        if labelling and not results[keep].records:
            log.warning(
                "There are too few labelled records to validate on (%d or more that differ are "
                "needed), so scores are only rough. Label more records.",
                FEWEST,
            )
        parts, counts, signals = final.result() if final else self._fit(keep)
        validated = results[keep]
        if labelling:
            calibrations = default_calibrations(signals, self.scheme) | validated.calibrations
            validated = validated._replace(calibrations=calibrations)
            if not any(fit.weighs(Forms.name) for fit in calibrations.values()):
                parts.pop(part_of(Forms), None)
        return keep, validated, {**parts, **readable.result()}, counts

    def _fit(self, keep: bool) -> tuple[dict[str, Any], dict[str, int], list[Signal]]:
        corpus, known, streamer, pins = (
            self.corpus,
            self.known,
            self.streamers[keep],
            self.pins[keep],
        )
        authority, frequent, found = build(
            corpus, streamer(corpus), known, self.settings.mining, pins
        )
        parts = {
            "phrases": authority.to_arrays(),
            "listing": listing_arrays(corpus, streamer, found, frequent, authority, known, pins),
        }
        if not self.settings.mining.binary:
            parts["related"] = related_arrays(found.stream, len(self.records), pins.blocked)
        signals = []
        if len(self.classes) > 1:
            batch = Batch(corpus, authority, found, source=self.source)
            signals = learn_signals(batch, known, self.scheme)
            names = self.analyzer.analyze_texts(self.settings.label_names.values())
            parts["subject"] = Subject.learn(corpus, known, names).to_arrays()
        parts |= {part_of(it): arrays for it in signals if (arrays := it.to_arrays())}
        return parts, {"phrases": int(authority.listed.sum())}, signals

"""Evaluation of an index: by cross-validation, or with test records beside more_like_this."""

from collections.abc import Iterator
from dataclasses import replace

from ..core.errors import ClusterError
from ..core.options import takes
from ..core.rows import Method, Progress, silent
from ..core.threads import batched, overlap
from ..engine.client.connection import Cluster, Connection, as_cluster
from ..engine.query.hits import Retrieved
from ..engine.query.neighbours import labelled, like_this, nearest
from ..engine.query.queries import user_filter
from ..engine.query.scan import resuming, scan_records
from ..engine.store.decisions import read_decisions
from ..engine.store.models import open_index
from ..engine.store.names import find_state
from ..evaluation.offline import (
    EvaluateOptions,
    cross_validate,
    draw,
    for_testing,
    learn_and_test,
)
from ..evaluation.tally import Evaluation, EvaluationTally
from ..files import Inputs, read_records
from ..model import Hits, Reading, Settings, balanced_sample
from ..text.records import Record
from .common.asking import own_ids
from .common.writing import settings_for

_BATCH = 200


@takes(EvaluateOptions)
def evaluate(
    cluster: Connection,
    index: str,
    file: Inputs | None = None,
    *,
    encoding: str = "utf-8",
    progress: Progress = silent,
    options: EvaluateOptions,
) -> Evaluation:
    """Measure labels and keywords on an index, which is only read and need not be mined.

    With `file`, its records test the live model. Without, the index's records are
    cross-validated, under the live model's settings as changed by `options`.
    """
    options.check_test_file(file)
    method, options = options.method or "auto", options.with_files_read(encoding)
    patient = as_cluster(cluster).patient()
    state = find_state(patient, index)
    if file is not None and state and state.live:
        return _test_live(patient, index, file, method, encoding, progress, options)
    settings = settings_for(patient, state, options) if state else Settings().updated(options)

    def scan() -> Iterator[Record]:
        found = scan_records(patient, index, settings.fields, settings.filter, progress=progress)
        return read_decisions(patient, state).over(found, settings.fields)

    if file is None:
        records, total = resuming(lambda: draw(scan(), options.sample))
        return cross_validate(index, records, total, settings, method, options.folds, progress)
    taught, weights = resuming(lambda: balanced_sample(scan()))
    tested = read_records(file, settings.fields, encoding=encoding)
    return learn_and_test(index, taught, weights, tested, settings, method, progress)


def _test_live(
    cluster: Cluster,
    index: str,
    file: Inputs,
    method: Method,
    encoding: str,
    progress: Progress,
    options: EvaluateOptions,
) -> Evaluation:
    live = open_index(cluster, index)
    model = live.model
    filters = labelled(live) + user_filter(options.filter)
    settings = for_testing(model.settings, replace(options, filter=None))
    tally = EvaluationTally(
        method, model.can_label and not (live.state.live and live.state.live.keywords_only)
    )

    def ask(batch: list[Record]) -> tuple[list[Record], Reading, int, Hits | None, Hits | None]:
        reading, own = model.read(batch), own_ids(cluster, live, batch)
        ours = theirs = None
        if tally.can_label and any(record.labels for record in batch):
            size = model.neighbours
            ours = _hits(nearest(cluster, live, reading.queries(), size, filters, skip=own))
            theirs = _hits(like_this(cluster, live, batch, size, filters, skip=own))
        if open_index(cluster, index).model.version != model.version:
            raise ClusterError(f"{index!r} switched to another model meanwhile. Evaluate again.")
        return batch, reading, sum(map(bool, own)), ours, theirs

    records = read_records(file, settings.fields, encoding=encoding)
    for batch, reading, stored, ours, theirs in overlap(ask, batched(records, _BATCH)):
        tally.add(batch, reading, ours)
        tally.repeated += stored
        if theirs is not None:
            tally.add_peer(batch, theirs, model.calibrations[method].multi)
        progress("Evaluating", tally.records, None)
    return tally.result(index, settings)


def _hits(found: list[list[Retrieved]]) -> Hits:
    return [[(hit.score, hit.labels) for hit in hits] for hits in found]

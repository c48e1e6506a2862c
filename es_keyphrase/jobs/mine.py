"""Learning a model from an index, and putting it to use: `mine`."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..core.errors import ClusterError
from ..core.options import takes
from ..core.rows import Progress, silent
from ..engine.client.connection import Cluster, Connection, as_cluster
from ..engine.query.scan import WHOLE, Slice, count, resuming, scan_records
from ..engine.store import models as store
from ..engine.store.decisions import Decisions, read_decisions
from ..engine.store.model_index import prepare_model_index
from ..engine.store.stamps import reached_query
from ..engine.store.state import Generation, State
from ..engine.write import creation, indices, preflight, switch
from ..engine.write.bulk import Throttle
from ..engine.write.sync import Run
from ..model import Model, Settings, balanced_sample, learn
from ..model.settings import LearnOptions
from ..text.records import Record
from .common.carrying import inherit
from .common.readiness import nothing_to_mine, obstacles
from .common.survey import Survey
from .common.writing import (
    SliceOptions,
    TargetOptions,
    WriteReport,
    choose_target,
    keywords_only,
    report,
    settings_for,
)

_log = logging.getLogger("es_keyphrase")


@dataclass(frozen=True, kw_only=True)
class MineOptions(SliceOptions, LearnOptions, TargetOptions):
    pass


@takes(MineOptions)
def mine(
    cluster: Connection, index: str, *, progress: Progress = silent, options: MineOptions
) -> WriteReport:
    """Learn a new model from an index, enrich every record with it, then switch to it.

    On an index that `index` did not create, the first call needs `in_place` or `into`. An
    unfinished run with the same settings is continued. Without `fill`, no record is written.
    """
    cluster, share = as_cluster(cluster).patient(), Slice.parse(options.slice)
    run = Run(Throttle(options.max_rate), progress)
    state = choose_target(
        cluster,
        index,
        in_place=options.in_place,
        into=options.into,
        object_name=options.object_name,
    )
    return mine_into(
        cluster, state, run, options, only=options.only, fill=options.fill, share=share
    )


def mine_into(
    cluster: Cluster,
    state: State,
    run: Run,
    options: LearnOptions,
    *,
    only: str | None = None,
    fill: bool = True,
    share: Slice = WHOLE,
) -> WriteReport:
    read_at = time.monotonic()
    settings, only_keywords = settings_for(cluster, state, options), keywords_only(state, only)
    layout = switch.next_layout(cluster, state)

    def joins(pending: Generation) -> bool:
        if state.previous and pending.version == state.previous.version:
            return False  # a rollback
        asked = store.load_model(cluster, state, pending)
        return (
            pending.keywords_only == only_keywords
            and state.layout_of(pending) == layout
            and asked.settings.to_json() == settings.to_json()
        )

    wanted = state.pending if state.pending and joins(state.pending) else None
    new = wanted is None
    inspect(cluster, state, settings, only_keywords, run, fill=fill, learns=new, resumed=not new)
    if wanted is None:
        inherit(cluster, state, settings.fields)
        decided = read_decisions(cluster, state)
        _warn_of_other_field(decided, settings.fields.label, state.target)
        model = _learn_from(cluster, state, settings, decided, fill, run)
        wanted = switch.store_model(cluster, state, model, keywords_only=only_keywords)
        wanted = replace(wanted, decided_until=decided.until)
    else:
        prepare_model_index(cluster, state)
        _log.warning("Continuing with model %s, which an earlier run learned.", wanted.version)
    state, generation = switch.register(cluster, state, wanted, read_at=read_at, joins=joins)
    if "vocabulary" in options.changed:
        state = switch.update_state(cluster, state, lambda now: replace(now, vocabulary=None))
    if "curation" in options.changed:
        state = switch.update_state(
            cluster, state, lambda now: store.with_curation(cluster, now, settings.curation)
        )
    state = put_to_use(cluster, state, generation, run, fill=fill, share=share)
    summary = store.load_model(cluster, state, generation).summary
    return report(cluster, state, run, dict(summary))


def inspect(
    cluster: Cluster,
    state: State,
    settings: Settings,
    only_keywords: bool,
    run: Run,
    *,
    fill: bool,
    learns: bool,
    resumed: bool = False,
) -> None:
    """Refuse what `check` calls a problem. The caller sees to `preflight.scan`."""
    if found := obstacles(cluster, state, settings, run, fill=fill, learns=learns):
        raise found[0]
    if fill and not resumed:
        finding = Survey(cluster, state, settings.fields).disk(only_keywords)[1]
        if finding["status"] == "problem":
            raise ClusterError(finding["message"])


def put_to_use(
    cluster: Cluster,
    state: State,
    generation: Generation,
    run: Run,
    *,
    fill: bool = True,
    share: Slice = WHOLE,
) -> State:
    """Take a registered model live, and say so if it has to wait."""
    if not fill:
        preflight.scan(cluster, state, run, updates=False)
        for index in indices.describe(cluster, state.target):
            creation.add_mapping(cluster, index, state.layout)
        state = switch.switch(cluster, state, generation)
        _warn_of_coverage(cluster, state, generation)
        return state
    state = switch.fill_and_switch(cluster, state, generation, run, share)
    if state.live != generation:
        waits_for = "its rejected records" if run.tally.rejected else "the other slices"
        _log.warning("Model %s is not in use yet: it waits for %s.", generation.version, waits_for)
    return state


def _warn_of_coverage(cluster: Cluster, state: State, generation: Generation) -> None:
    reached = count(cluster, state.target, reached_query(state, generation))
    if reached < (records := count(cluster, state.target)):
        _log.warning(
            "Model %s is in use and covers %s of %s records. `similar` and the neighbours' vote "
            "miss the others, and `search` reads their old stems, until you write them again or "
            "run `es-keyphrase enrich`.",
            generation.version,
            f"{reached:,}",
            f"{records:,}",
        )


def _warn_of_other_field(decided: Decisions, field: str, index: str) -> None:
    histories = decided.histories.values()
    if others := [own[-1].field for own in histories if all(it.field != field for it in own)]:
        _log.warning(
            "The decisions on %s records are kept but do not count, since they are on the labels "
            "in %r. If %r holds the same kind of labels, run `es-keyphrase review %s --decisions "
            "-o FILE`, and apply that sheet.",
            f"{len(others):,}",
            others[0],
            field,
            index,
        )


def _learn_from(
    cluster: Cluster, state: State, settings: Settings, decided: Decisions, fill: bool, run: Run
) -> Model:
    preflight.scan(cluster, state, run, updates=fill)

    def skip(id: str, error: Exception) -> None:
        """An unreadable record is listed when it is to be enriched."""

    def read() -> tuple[list[Record], Sequence[float] | None]:
        found = scan_records(
            cluster,
            state.source,
            settings.fields,
            settings.filter,
            progress=run.progress,
            on_bad=skip,
            throttle=run.throttle,
        )
        return balanced_sample(decided.over(found, settings.fields))

    records, weights = resuming(read)
    if not records:
        raise nothing_to_mine(state, settings)
    return learn(records, settings, weights=weights, progress=run.progress)

"""Learning a model from an index, and putting it to use: `mine`."""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, Unpack

from ..engine import indices, store, switch
from ..engine.bulk import Throttle
from ..engine.connection import Cluster, Connection, as_cluster
from ..engine.layout import SLOTS
from ..engine.loading import is_ours
from ..engine.scan import WHOLE, Hit, Slice, resuming, scan_records
from ..engine.state import Generation, State
from ..engine.sync import Run
from ..errors import ClusterError, InputError, ModelError, SettingsError
from ..model import Model, Settings, balanced_sample, learn
from ..rows import LearnOptions, Progress, silent
from ..text.records import Record
from .checking import Survey, keywords_only, settings_for
from .writing import WriteReport, choose_target, report

_log = logging.getLogger("es_keyphrase")


def mine(
    cluster: Connection,
    index: str,
    *,
    in_place: bool = False,
    into: str | None = None,
    object_name: str | None = None,
    only: Literal["keywords", "all"] | None = None,
    fill: bool = True,
    slice: str | None = None,
    max_rate: float | None = None,
    progress: Progress = silent,
    **options: Unpack[LearnOptions],
) -> WriteReport:
    """Learn a new model from an index, enrich every record with it, then switch to it.

    On an index that `index` did not create, the first call needs `in_place` or `into`. An
    unfinished run with the same settings is continued. Without `fill`, no record is written.
    """
    cluster, share = as_cluster(cluster).patient(), Slice.parse(slice)
    run = Run(Throttle(max_rate), progress)
    state = choose_target(cluster, index, in_place=in_place, into=into, object_name=object_name)
    return mine_into(cluster, state, run, options, only=only, fill=fill, share=share)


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

    def joins(pending: Generation) -> bool:
        if state.previous and pending.version == state.previous.version:
            return False  # a rollback
        asked = store.load_model(cluster, state.target, pending).settings
        return pending.keywords_only == only_keywords and asked.to_json() == settings.to_json()

    wanted = state.pending if state.pending and joins(state.pending) else None
    inspect(cluster, state, settings, only_keywords, fill=fill, resumed=wanted is not None)
    if wanted is None:
        model = _learn_from(cluster, state, settings, fill and not state.is_copy, run.progress)
        chunks = switch.store_model(cluster, state, model)
        wanted = Generation(model.version, SLOTS[0], chunks, only_keywords)
    else:
        _log.warning("Continuing with model %s, which an earlier run learned.", wanted.version)
    state, generation = switch.register(cluster, state, wanted, read_at=read_at, joins=joins)
    if options.get("vocabulary") is not None:
        state = switch.update_state(cluster, state, lambda now: replace(now, vocabulary=None))
    if options.get("curation") is not None:
        given = settings.curation.to_json()
        state = switch.update_state(cluster, state, lambda now: replace(now, curation=given))
    state = put_to_use(cluster, state, generation, run, fill=fill, share=share)
    summary = store.load_model(cluster, state.target, generation).summary
    return report(cluster, state, run, dict(summary))


def inspect(
    cluster: Cluster,
    state: State,
    settings: Settings,
    only_keywords: bool,
    *,
    fill: bool = True,
    resumed: bool = False,
) -> None:
    """Refuse, before the first write, whatever would harm the records or fill the disk."""
    if state.is_copy and not fill:
        raise SettingsError("A copy that is not filled would be empty. Leave out --no-fill.")
    indices.refuse(switch.problems(cluster, state, updates=fill))
    indices.refresh(cluster, state.source, required=False)
    survey = Survey(cluster, state, settings.fields)
    if survey.name_taken:
        raise ClusterError(indices.name_taken(state.source, state.layout))
    if fill and not resumed and (finding := survey.disk(only_keywords)[1])["status"] == "problem":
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
        for index in indices.describe(cluster, state.target):
            indices.add_mapping(cluster, index, state.layout)
        return switch.switch(cluster, state, generation)
    state = switch.fill_and_switch(cluster, state, generation, run, share)
    if state.live != generation:
        waits_for = "its rejected records" if run.tally.rejected else "the other slices"
        _log.warning("Model %s is not in use yet: it waits for %s.", generation.version, waits_for)
    return state


def _learn_from(
    cluster: Cluster, state: State, settings: Settings, updates: bool, progress: Progress
) -> Model:
    unreadable: dict[str, InputError] = {}

    def refuse_harm(hit: Hit) -> None:
        """This scan sees every record, so it finds what a look at a few of them can miss."""
        if updates and indices.has_external_version(hit):
            raise ClusterError(indices.externally_versioned(hit))
        if not state.generations and not is_ours(hit.get("_source", {}).get(state.object_name)):
            raise ClusterError(indices.name_taken(state.source, state.layout))

    def read() -> tuple[list[Record], Sequence[float] | None]:
        return balanced_sample(
            scan_records(
                cluster,
                state.source,
                settings.fields,
                settings.filter,
                progress=progress,
                on_bad=unreadable.__setitem__,  # they are listed when they are to be enriched
                check=refuse_harm,
                also=[] if state.generations else [state.object_name],
            )
        )

    records, weights = resuming(read)
    if not records:
        if unreadable:
            id, error = next(iter(unreadable.items()))
            raise type(error)(f"Record {id!r}: {error}")
        matching = " that match --filter" if settings.filter else ""
        raise ModelError(f"{state.source!r} has no records{matching}, so there is nothing to mine.")
    return learn(records, settings, weights=weights, progress=progress)

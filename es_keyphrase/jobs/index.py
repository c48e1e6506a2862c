"""Storing records from files with their key-phrase fields: `index`."""

import time
from collections import deque
from contextlib import closing
from dataclasses import dataclass

from ..core.errors import InputError, SettingsError
from ..core.options import option, takes
from ..core.rows import Progress, silent
from ..engine.client.connection import Cluster, Connection, as_cluster
from ..engine.query.scan import count
from ..engine.store.decisions import count_decided
from ..engine.store.model_index import prepare_model_index
from ..engine.store.models import load_model
from ..engine.store.state import State, model_index, read_state
from ..engine.write import column_types, creation, hazards, indices, preflight, switch
from ..engine.write.bulk import Throttle
from ..engine.write.enricher import Extras
from ..engine.write.loading import Loader
from ..engine.write.spool import Spool
from ..engine.write.sync import Run
from ..files import Inputs, read_sources
from ..files.column_kinds import ColumnKinds
from ..model import Model, Settings, balanced_sample, learn
from ..model.settings import LearnOptions
from ..text.label_spellings import check_spellings
from .common.writing import (
    InPlaceOptions,
    RateOptions,
    WriteReport,
    choose_target,
    report,
    settings_for,
)
from .mine import mine_into


@dataclass(frozen=True, kw_only=True)
class IndexOptions(LearnOptions, InPlaceOptions, RateOptions):
    replace: bool = option(
        False, "Replace stored records whole. Otherwise they keep the fields that the input lacks."
    )
    dry_run: bool = option(False, "Check the input and count its records, but write nothing.")


@takes(IndexOptions)
def index(
    cluster: Connection,
    index: str,
    inputs: Inputs,
    *,
    encoding: str = "utf-8",
    progress: Progress = silent,
    options: IndexOptions,
) -> WriteReport:
    """Store records with their key-phrase fields, mining first if the index has no model.

    `inputs` is a path, "-", several paths, dicts or a data frame. All input is checked before the
    first write. An index that has records but no model needs `in_place`, since those are enriched
    too.
    """
    cluster, dry_run = as_cluster(cluster).patient(), options.dry_run
    run = Run(Throttle(options.max_rate), progress, dry=dry_run)
    model_index(index)
    options = options.with_files_read(encoding)
    exists = bool(indices.describe_if_present(cluster, index))
    if exists and not dry_run:
        indices.refresh(cluster, index, required=False)
    empty = not (exists and count(cluster, index))
    state = choose_target(
        cluster,
        index,
        in_place=options.in_place or empty,
        into=None,
        object_name=options.object_name,
    )
    if state.is_copy:
        raise SettingsError(
            f"{state.target!r} is a copy of {state.source!r}. Write new records to "
            f"{state.source!r} in your own way, then run `enrich`."
        )
    if exists:
        hazards.refuse(switch.problems(cluster, state))
        if not state.live:
            preflight.scan(cluster, state, run)
    else:
        state = state.without_models()  # they were learned from an index that has been deleted
    settings = _settings(cluster, state, options)

    with closing(Spool(settings.fields, state.object_name)) as spool:
        pairs = read_sources(inputs, settings.fields, encoding=encoding)
        records = spool.fill(pairs)
        learns_here = empty and not state.live and settings.filter is None and not dry_run
        learns_here = learns_here and not count_decided(cluster, state)  # `mine_into` reads those
        chosen, weights = (
            balanced_sample(records) if learns_here else (list(deque(records, 0)), None)
        )
        if not spool.records and not state.live:
            raise InputError("The input holds no records, so there is nothing to mine or store.")
        classes = load_model(cluster, state, state.live).classes if state.live else ()
        check_spellings(spool.labels, settings.fields, classes)
        if dry_run:
            return {**report(cluster, state, run, exists=exists), "stale": spool.records}
        model = learn(chosen, settings, weights=weights, progress=progress) if learns_here else None
        del chosen
        state = _prepare(cluster, state, settings, model, exists, spool.kinds)
        numbers = column_types.map_columns(cluster, state.target, spool.kinds, created=not exists)
        plan = switch.live_plan(cluster, Extras())
        try:
            enricher = plan(state) if state.live else None
            loader = Loader(cluster, state, enricher, run, empty=empty, replace=options.replace)
            loader.load(spool.batches(numbers), spool.records)
        finally:
            if run.tally.written:
                indices.refresh(cluster, index)

    if not state.live:
        return mine_into(cluster, state, run, options)
    now = read_state(cluster, index)
    if now and now.live and now.live != state.live:  # a `mine` finished meanwhile
        sync = switch.new_sync(cluster, now, plan, run)
        sync.catch_up()
        sync.publish()
    return report(cluster, now or state, run, dict(model.summary) if model else None)


def _settings(cluster: Cluster, state: State, options: LearnOptions) -> Settings:
    if state.live is None:
        return settings_for(cluster, state, options)
    model = load_model(cluster, state, state.live)
    # The id field only says how to read these files.
    settings = model.settings.updated(id_field=options.id_field)
    if options.changed and settings.updated(options).for_labels(model.classes) != settings:
        raise SettingsError(
            f"{state.target!r} has a model with other settings. Leave the options out, or first "
            "run `mine` on it with them."
        )
    return settings


def _prepare(
    cluster: Cluster,
    state: State,
    settings: Settings,
    model: Model | None,
    exists: bool,
    kinds: ColumnKinds,
) -> State:
    """Make the index ready for records, and take a model that was just learned live."""
    if not state.live:
        prepare_model_index(cluster, state)
        state = switch.update_state(
            cluster, state, lambda now: now if exists else now.without_models()
        )
    if not exists:
        body = creation.records_index(settings.fields, state.layout)
        body["mappings"]["dynamic_templates"] = column_types.templates(kinds)
        creation.create(cluster, state.target, body)
    for one in indices.describe(cluster, state.target):
        creation.add_mapping(cluster, one, state.layout)
    if model is None:
        return state
    wanted = switch.store_model(cluster, state, model)
    state, generation = switch.register(cluster, state, wanted, read_at=time.monotonic())
    return switch.switch(cluster, state, generation)

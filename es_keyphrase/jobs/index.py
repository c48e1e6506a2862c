"""Storing records from files with their key-phrase fields: `index`."""

import time
from collections import deque
from contextlib import closing
from typing import Unpack

from ..core.errors import InputError, SettingsError
from ..core.rows import LearnOptions, Progress, silent
from ..engine.client.connection import Cluster, Connection, as_cluster
from ..engine.query.scan import count
from ..engine.store.layout import SLOTS
from ..engine.store.models import load_model
from ..engine.store.state import Generation, State, model_index, read_state
from ..engine.write import creation, hazards, indices, preflight, switch
from ..engine.write.bulk import Throttle
from ..engine.write.enricher import Extras
from ..engine.write.loading import Spool, load
from ..engine.write.sync import Run
from ..files import Inputs, read_sources
from ..model import Model, Settings, balanced_sample, learn
from ..model.settings import files_read
from .common.writing import WriteReport, choose_target, report, settings_for
from .mine import MineOptions, mine_into


def index(
    cluster: Connection,
    index: str,
    inputs: Inputs,
    *,
    encoding: str = "utf-8",
    in_place: bool = False,
    object_name: str | None = None,
    max_rate: float | None = None,
    dry_run: bool = False,
    progress: Progress = silent,
    **options: Unpack[LearnOptions],
) -> WriteReport:
    """Store records with their key-phrase fields, mining first if the index has no model.

    `inputs` is a path, "-", several paths, or dicts. A record replaces the one with its id. All
    input is checked before the first write. An index that has records but no model needs
    `in_place`, since those are enriched too.
    """
    cluster, run = as_cluster(cluster).patient(), Run(Throttle(max_rate), progress, dry=dry_run)
    model_index(index)
    options = files_read(options, encoding)
    exists = bool(indices.describe_if_present(cluster, index))
    if exists and not dry_run:
        indices.refresh(cluster, index, required=False)
    empty = not (exists and count(cluster, index))
    in_place = in_place or empty
    state = choose_target(cluster, index, in_place=in_place, into=None, object_name=object_name)
    if state.is_copy:
        raise SettingsError(
            f"{state.target!r} is a copy of {state.source!r}. Write new records to "
            f"{state.source!r} in your own way, then run `es-keyphrase enrich`."
        )
    if exists:
        hazards.refuse(switch.problems(cluster, state))
        preflight.scan(cluster, state, run)
    else:
        state = state.without_models()  # they were learned from an index that has been deleted
    settings = _settings(cluster, state, options)

    with closing(Spool()) as spool:
        pairs = read_sources(inputs, settings.fields, encoding=encoding)
        records = spool.fill(pairs, state.object_name)
        learns_here = empty and not state.live and settings.filter is None and not dry_run
        chosen, weights = (
            balanced_sample(records) if learns_here else (list(deque(records, 0)), None)
        )
        if not spool.records and not state.live:
            raise InputError("The input holds no records, so there is nothing to mine or store.")
        if dry_run:
            return {**report(cluster, state, run, exists=exists), "stale": spool.records}
        model = learn(chosen, settings, weights=weights, progress=progress) if learns_here else None
        del chosen
        state = _prepare(cluster, state, settings, model, exists)
        plan = switch.live_plan(cluster, Extras())
        try:
            load(cluster, index, spool, plan(state) if state.live else None, run, empty=empty)
        finally:
            if run.tally.written:
                indices.refresh(cluster, index)

    if not state.live:
        return mine_into(cluster, state, run, MineOptions(**options))
    now = read_state(cluster, index)
    if now and now.live and now.live != state.live:  # a `mine` finished meanwhile
        sync = switch.new_sync(cluster, now, plan, run)
        sync.catch_up()
        sync.publish()
    return report(cluster, now or state, run, dict(model.summary) if model else None)


def _settings(cluster: Cluster, state: State, options: LearnOptions) -> Settings:
    if state.live is None:
        return settings_for(cluster, state, options)
    live = load_model(cluster, state.target, state.live).settings
    # The id field only says how to read these files.
    settings = live.updated(id_field=options.get("id_field"))
    if settings.updated(**options).to_json() != settings.to_json():
        raise SettingsError(
            f"{state.target!r} has a model with other settings. Leave the options out, or first "
            f"run `es-keyphrase mine {state.target}` with them."
        )
    return settings


def _prepare(
    cluster: Cluster, state: State, settings: Settings, model: Model | None, exists: bool
) -> State:
    """Make the index ready for records, and take a model that was just learned live."""
    if not state.live:
        creation.create_model_index(cluster, state.target)
        state = switch.update_state(
            cluster, state, lambda now: now if exists else now.without_models()
        )
    if not exists:
        creation.create(
            cluster, state.target, creation.records_index(settings.fields, state.layout)
        )
    for one in indices.describe(cluster, state.target):
        creation.add_mapping(cluster, one, state.layout)
    if model is None:
        return state
    wanted = Generation(model.version, SLOTS[0], switch.store_model(cluster, state, model))
    state, generation = switch.register(cluster, state, wanted, read_at=time.monotonic())
    return switch.switch(cluster, state, generation)

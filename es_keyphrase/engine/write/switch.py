"""Changing an index's model with no outage: register it, fill the idle slot, then switch."""

import time
from collections.abc import Callable
from dataclasses import replace

import orjson

from ...core.errors import ClusterError, ModelError
from ...files import Vocabulary
from ...model import Model
from ..client.connection import Cluster
from ..query.scan import WHOLE, Slice
from ..store import blobs
from ..store import models as store
from ..store.layout import SLOTS, Layout, other_slot
from ..store.mapping import needs_multi_fields
from ..store.model_index import prepare_model_index
from ..store.names import view_of
from ..store.stamps import Extras
from ..store.state import Generation, State, change_state
from . import copy_target, hazards, indices, preflight
from .enricher import Enricher
from .in_place import InPlace
from .indices import Index
from .mirror import Mirror
from .sync import Run, Sync

_DRAIN_SECONDS = 2 * store.CACHE_SECONDS


def problems(cluster: Cluster, state: State, *, updates: bool = True) -> list[str]:
    """List why our fields cannot be written where the state says. Writes nothing."""
    if state.is_copy:
        return copy_target.copy_problems(cluster, state, first=not state.generations)
    return hazards.in_place_problems(cluster, state.target, state.layout, updates=updates)


def awaits_adoption(index: Index, layout: Layout) -> bool:
    """Whether an index has guessed the types of our values, so that this layout cannot serve it."""
    return not layout.adopted and needs_multi_fields(index.mappings, layout)


def next_layout(cluster: Cluster, state: State) -> Layout:
    """Return the layout that a new model gets."""
    plain = Layout(state.object_name)
    found = indices.describe_if_present(cluster, state.target)
    return replace(plain, adopted=any(awaits_adoption(index, plain) for index in found))


def new_sync(cluster: Cluster, state: State, plan: Callable[[State], Enricher], run: Run) -> Sync:
    def vet() -> None:
        preflight.scan(cluster, state, run)
        for index in indices.describe(cluster, state.target):
            if awaits_adoption(index, state.layout):
                raise ClusterError(
                    f"Our values reached {index.name!r} before our mapping did, so the cluster "
                    f"guessed their types. Run `es-keyphrase mine {state.target}`, which adopts it."
                )

    if state.is_copy:
        return Mirror(cluster, state, plan, run)
    return InPlace(cluster, state, plan, run, vet)


def live_enricher(cluster: Cluster, state: State, extras: Extras) -> Enricher:
    if state.live is None:
        raise ModelError(f"{state.target!r} no longer has a model. Run `es-keyphrase mine`.")
    model = store.load_model(cluster, state, state.live)
    return Enricher(state, state.live, model, extras, stored_vocabulary(cluster, state))


def live_plan(cluster: Cluster, extras: Extras) -> Callable[[State], Enricher]:
    """Write the fields of whichever model is live."""
    planned: Generation | None = None

    def plan(state: State) -> Enricher:
        nonlocal planned
        if planned and state.live and state.live != planned:
            time.sleep(_DRAIN_SECONDS)  # queries may still read what the new model clears away
        planned = state.live
        return live_enricher(cluster, state, extras)

    return plan


def _own_plan(cluster: Cluster, generation: Generation) -> Callable[[State], Enricher]:
    """Write the fields of one model, for as long as it is pending or live."""

    def plan(state: State) -> Enricher:
        if generation not in (state.pending, state.live):
            raise _overtaken(state)
        model = store.load_model(cluster, state, generation)
        bridge = None
        if state.live and state.live != generation and not state.live.keywords_only:
            live = store.load_model(cluster, state, state.live)
            if _stemming(live) != _stemming(model):
                bridge = live
        vocabulary = stored_vocabulary(cluster, state)
        return Enricher(state, generation, model, Extras(), vocabulary, bridge)

    return plan


def _stemming(model: Model) -> tuple[object, ...]:
    """All that decides which stems a model gives a record."""
    return model.analysis, model.settings.languages, model.settings.fields.text


def _overtaken(state: State) -> ClusterError:
    return ClusterError(
        f"Another job began to change the model of {state.target!r}, so this one stopped; nothing "
        "is damaged. `es-keyphrase status` shows which model is in use."
    )


class _LastVocabulary(dict[str, Vocabulary]):
    """The stored vocabulary that was last read, by the name of its blob."""


def stored_vocabulary(cluster: Cluster, state: State) -> Vocabulary | None:
    """Return the vocabulary that `enrich` was told to keep to, if any."""
    if state.vocabulary is None:
        return None
    blob = state.vocabulary["blob"]
    held = cluster.memory(_LastVocabulary)
    if (vocabulary := held.get(blob)) is None:
        data = blobs.load_data(cluster, state, state.vocabulary)
        vocabulary = Vocabulary.from_json(orjson.loads(data))
        held.clear()
        held[blob] = vocabulary
    return vocabulary


def update_state(cluster: Cluster, state: State, change: Callable[[State], State]) -> State:
    """Change the stored state, for which `state` stands in at first, and drop unused blobs."""
    before = state

    def apply(stored: State | None) -> State:
        nonlocal before
        before = stored or state.without_models()
        if (before.source, before.object_name) != (state.source, state.object_name):
            raise _overtaken(state)
        return change(before)

    after = change_state(cluster, state.target, apply)
    blobs.forget_unused(cluster, before, after)
    return after


def store_model(
    cluster: Cluster, state: State, model: Model, *, keywords_only: bool = False
) -> Generation:
    """Store a model, ready for `register`, which gives it its slot."""
    prepare_model_index(cluster, state)
    store.remember_model(cluster, state.target, model)
    return Generation(
        model.version,
        SLOTS[0],
        blobs.store_parts(cluster, state, model.version, model.parts),
        keywords_only,
        adopted=next_layout(cluster, state).adopted,
        view=view_of(cluster, state.source),
    )


def register(
    cluster: Cluster,
    state: State,
    wanted: Generation,
    *,
    read_at: float,
    joins: Callable[[Generation], bool] = lambda pending: False,
) -> tuple[State, Generation]:
    """Make a stored model the pending one, in the idle slot, and return it.

    The newest job wins, so a killed one blocks nobody; but this one `joins` a pending model that
    is as good. `read_at` is when `state` was read.
    """

    def change(now: State) -> State:
        if now.pending and joins(now.pending):
            return now
        if now.live and replace(wanted, slot=now.live.slot) == now.live:
            return replace(now, pending=None, slices_done=[])
        if now.live and (now.live.version, now.live.fields) == (wanted.version, wanted.fields):
            slot = now.live.slot  # the vectors there are already its own, if there are any
        else:
            slot = other_slot(now.live.slot) if now.live else SLOTS[0]
        pending = replace(wanted, slot=slot)
        return now if pending == now.pending else replace(now, pending=pending, slices_done=[])

    after = update_state(cluster, state, change)
    generation = after.pending or after.live
    assert generation is not None
    if after.pending and after.previous and after.previous.version != generation.version:
        # Queries may go on reading the previous model's slot for a moment after a switch.
        since = read_at if after.live == state.live else time.monotonic()
        time.sleep(max(0.0, since + _DRAIN_SECONDS - time.monotonic()))
    return after, generation


def switch(cluster: Cluster, state: State, generation: Generation) -> State:
    def change(now: State) -> State:
        if now.pending == generation:
            same = now.live is not None and now.live.version == generation.version
            previous = now.previous if same else now.live
            return replace(now, live=generation, previous=previous, pending=None, slices_done=[])
        if now.live != generation:
            raise _overtaken(now)
        return now

    return update_state(cluster, state, change)


def fill_and_switch(
    cluster: Cluster, state: State, generation: Generation, run: Run, share: Slice = WHOLE
) -> State:
    """Enrich every record with a registered model, then put that model to use.

    Of several slices, the last to finish switches. Return the state that results.
    """
    sync = new_sync(cluster, state, _own_plan(cluster, generation), run)
    sync.prepare()
    sync.everything(share)
    if share.parts > 1:
        state = _finish_slice(cluster, state, generation, share)
        if not all(f"{i}/{share.parts}" in state.slices_done for i in range(share.parts)):
            return state
    sync.catch_up()
    sync.publish()
    if state.live and len(run.tally.rejected) > sync.reached():
        return sync.state  # the live model serves more records than this one would
    # What only the old model reads can go once no query uses that model.
    older_fields = state.live is not None and state.live.fields < generation.fields
    leftovers = older_fields or sync.enricher.bridge is not None
    state = switch(cluster, state, generation)
    sync.replan()
    if leftovers:
        time.sleep(_DRAIN_SECONDS)
        sync.everything()
    # Until the switch, other jobs and applications wrote new records with the old model.
    sync.catch_up()
    sync.publish()
    return state


def _finish_slice(cluster: Cluster, state: State, generation: Generation, share: Slice) -> State:
    def change(now: State) -> State:
        if now.pending != generation:
            return now
        done = sorted({*now.slices_done, f"{share.number}/{share.parts}"})
        return replace(now, slices_done=done)

    return update_state(cluster, state, change)

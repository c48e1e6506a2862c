"""What the jobs that write have in common: where they write, and how they report."""

from dataclasses import dataclass
from typing import Any, Literal, NotRequired, TypedDict

from ...core.errors import RejectedError, SettingsError
from ...core.options import Options, option
from ...engine.client.connection import Cluster
from ...engine.query.scan import count
from ...engine.store.layout import DEFAULT_NAME, Layout
from ...engine.store.members import not_the_mined_index
from ...engine.store.models import current_curation, load_model
from ...engine.store.names import find_state, names_over, no_model, overlapping_states
from ...engine.store.state import State, model_index, read_state
from ...engine.write import indices
from ...engine.write.bulk import first_ids
from ...engine.write.sync import Run
from ...model.settings import LearnOptions, Settings


@dataclass(frozen=True, kw_only=True)
class RateOptions(Options):
    max_rate: float | None = option(None, "Read and write at most N records a second.", metavar="N")


@dataclass(frozen=True, kw_only=True)
class FillOptions(RateOptions):
    fill: bool = option(True, "Write the model's fields to every record before switching to it.")


@dataclass(frozen=True, kw_only=True)
class SliceOptions(Options):
    slice: str | None = option(None, "Do share I of N; run the others elsewhere.", metavar="I/N")


@dataclass(frozen=True, kw_only=True)
class ObjectOptions(Options):
    object_name: str | None = option(
        None, f"The object that holds our fields; at first {DEFAULT_NAME}.", metavar="NAME"
    )


@dataclass(frozen=True, kw_only=True)
class InPlaceOptions(ObjectOptions):
    in_place: bool = option(False, "Add our fields to the index's own records.")


@dataclass(frozen=True, kw_only=True)
class TargetOptions(FillOptions, InPlaceOptions):
    """Where a new model's fields go, and which of them."""

    into: str | None = option(
        None, "Keep our fields in a copy, and only read the index.", metavar="NEW"
    )
    only: Literal["keywords", "all"] | None = option(None, "Write keywords alone, or everything.")


class Rejection(TypedDict):
    id: str
    reason: str


class WriteReport(TypedDict):
    """`model` is the live version, or None; `pending` one that is not in use yet.

    `stale` counts records left for the next run, because they kept being edited or in a dry run.
    """

    index: str
    model: str | None
    pending: str | None
    records: int
    written: int
    deleted: int
    stale: int
    rejected: list[Rejection]
    learned: NotRequired[dict[str, Any]]


def report(
    cluster: Cluster,
    state: State,
    run: Run,
    learned: dict[str, Any] | None = None,
    *,
    exists: bool = True,
) -> WriteReport:
    """Sum a job up. Raises RejectedError, with the report, if any record was rejected."""
    tally = run.tally
    result = WriteReport(
        index=state.target,
        model=state.live.version if state.live else None,
        pending=state.pending.version if state.pending else None,
        records=count(cluster, state.target) if exists else 0,
        written=tally.written,
        deleted=tally.deleted,
        stale=len(tally.stale),
        rejected=[Rejection(id=id, reason=reason) for id, reason in sorted(tally.rejected.items())],
    )
    if learned is not None:
        result["learned"] = learned
    if rejected := result["rejected"]:
        shown = first_ids((f"{row['id']!r} ({row['reason']})" for row in rejected), len(rejected))
        raise RejectedError(
            f"Rejected records: {len(rejected):,}. The others are done. Correct these, then run "
            f"the command again: {shown}",
            result,
        )
    return result


def own_state(cluster: Cluster, index: str) -> State | None:
    """Find an index's state, and refuse a second name for records that have one already."""
    state = find_state(cluster, index)
    if state is None:
        refuse_second_name(cluster, index)
    return state


def refuse_second_name(cluster: Cluster, index: str) -> None:
    if others := overlapping_states(cluster, index, names_over(cluster, index)):
        raise SettingsError(
            f"The records of {index!r} are already enriched under the name {others[0].target!r}. "
            "Use that name for jobs that write."
        )


def mined_state(cluster: Cluster, index: str) -> State:
    """Return the state of an index that has a live model."""
    state = own_state(cluster, index)
    if state is None or state.live is None:
        raise no_model(cluster, index, state)
    _refuse_replaced(cluster, state)
    return state


def _refuse_replaced(cluster: Cluster, state: State) -> None:
    """Leave to write in place was given for an index, and not for the next one of that name."""
    found = [] if state.is_copy else indices.describe_if_present(cluster, state.target)
    if found and all(one.known and not one.our_format(state.layout) for one in found):
        raise not_the_mined_index(state.target)


def choose_target(
    cluster: Cluster, index: str, *, in_place: bool, into: str | None, object_name: str | None
) -> State:
    """Return the stored state that the options point to, or a new one that is not stored yet."""
    model_index(index)
    if in_place and into is not None:
        raise SettingsError("`in_place=True` and `into=` exclude each other. Give one of them.")
    if into == index:
        raise SettingsError("`into=` names the index itself. Give a new name, or `in_place=True`.")
    if into is not None:
        state = read_state(cluster, into)
        if state and state.source != index:
            raise SettingsError(
                f"{into!r} already has a model, of {state.source!r}. Give `into=` a new name."
            )
    elif in_place:
        if (state := read_state(cluster, index)) is None:
            refuse_second_name(cluster, index)
    elif (state := own_state(cluster, index)) is None:
        count(cluster, index)
        raise SettingsError(
            f"{index!r} was not created by es-keyphrase, so nothing was written. Give "
            "`in_place=True` to add key-phrase fields to its records, or `into=NEW` to keep them "
            f"in a copy; `es-keyphrase check {index}` says what either would do."
        )
    else:
        _refuse_replaced(cluster, state)
    if state is None:
        name = Layout(object_name or DEFAULT_NAME).name
        return State(source=index, target=into or index, object_name=name)
    require_name(state, object_name, ", or run `es-keyphrase remove` first")
    return state


def require_name(state: State, object_name: str | None, or_else: str = "") -> None:
    """Refuse an object name other than the one that the index was mined with."""
    if object_name not in (None, state.object_name):
        raise SettingsError(
            f"Our fields in {state.target!r} are under {state.object_name!r}. Leave "
            f"`object_name=` out{or_else}."
        )


def settings_for(cluster: Cluster, state: State, options: LearnOptions) -> Settings:
    """Lay the options over the live model's settings and the saved curation."""
    settings = Settings()
    if state.live:
        settings = load_model(cluster, state, state.live).settings
    return settings.updated(curation=current_curation(cluster, state)).updated(options)


def keywords_only(state: State, only: str | None) -> bool:
    """Say whether a new model is to write keywords alone."""
    if only is None:
        return bool(state.live and state.live.keywords_only)
    if only == "keywords" and state.live and not state.live.keywords_only:
        raise SettingsError(
            f"{state.target!r} has all of our fields, which a model for keywords alone would leave "
            'stale. Run `enrich` with `only="keywords"`, or run `es-keyphrase remove` first.'
        )
    return only == "keywords"

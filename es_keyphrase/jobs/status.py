"""An index's models and how many records they cover: `status`."""

from dataclasses import dataclass
from typing import Any, TypedDict

from ..core.errors import StaleError
from ..core.options import Options, option, takes
from ..core.rows import Progress, silent
from ..engine.client.connection import Connection, as_cluster
from ..engine.query.scan import count
from ..engine.store import names
from ..engine.store.members import members, not_the_mined_index
from ..engine.store.models import load_model
from ..engine.store.stamps import Extras, reached_query
from ..engine.write import indices, switch
from ..engine.write.sync import Run
from .common.reviewing import ReviewProgress, progress_of

_SCANNED_BY_DEFAULT = 50_000


@dataclass(frozen=True, kw_only=True)
class StatusOptions(Options):
    scan: bool | None = option(
        None, f"Count the stale records; by default up to {_SCANNED_BY_DEFAULT:,} records."
    )
    max_stale: int | None = option(
        None, "Fail if more than N records are stale, for alerts.", metavar="N", least=0
    )


class Version(TypedDict):
    """A stored model. `records` counts those that have all of its fields."""

    role: str
    version: str
    created: str
    records: int


class Status(TypedDict):
    """`enriched` counts the records that the live model has reached, and `stale` those that
    `enrich` would write or delete; it is None where no scan was made."""

    index: str
    source: str
    model: str | None
    records: int
    enriched: int
    coverage: float
    stale: int | None
    versions: list[Version]
    learned: dict[str, Any]
    decisions: ReviewProgress


@takes(StatusOptions)
def status(
    cluster: Connection, index: str, *, progress: Progress = silent, options: StatusOptions
) -> Status:
    """Show an index's models and how many records they cover.

    Finding edited records takes a `scan`, which by default is made up to 50,000 records. With more
    than `max_stale` of them, StaleError is raised; it holds the report.
    """
    cluster = as_cluster(cluster)
    state, _, narrowed = names.served(cluster, index)
    if not state.generations:
        raise names.no_model(cluster, index)
    if narrowed:
        raise names.too_narrow(index, state)
    if state.live:
        every, unmapped = members(
            cluster, state.target, state.layout_of(state.live), state.live.slot
        )
        if unmapped == every:
            raise not_the_mined_index(state.target)
    indices.refresh(cluster, state.target, required=False)
    records = count(cluster, state.source)
    models = {role: load_model(cluster, state, one) for role, one in state.generations.items()}
    versions = [
        Version(
            role=role,
            version=generation.version,
            created=models[role].created,
            records=count(cluster, state.target, reached_query(state, generation)),
        )
        for role, generation in state.generations.items()
    ]
    enriched = versions[0]["records"] if state.live else 0
    by_default = records <= _SCANNED_BY_DEFAULT or options.max_stale is not None
    stale = None
    if state.live and (by_default if options.scan is None else options.scan):
        run = Run(progress=progress, dry=True)
        switch.new_sync(cluster, state, switch.live_plan(cluster, Extras()), run).everything()
        stale = len(run.tally.stale) + len(run.tally.rejected)
        if not state.pending:
            # Values that reached an index before our mapping have fresh stamps, but no postings.
            stale = max(stale, records - enriched)
    report = Status(
        index=state.target,
        source=state.source,
        model=state.live.version if state.live else None,
        records=records,
        enriched=enriched,
        coverage=min(1.0, enriched / records) if records else 1.0,
        stale=stale,
        versions=versions,
        learned=dict(models["live"].summary) if state.live else {},
        decisions=progress_of(cluster, state),
    )
    behind = records - enriched if stale is None else stale
    if options.max_stale is not None and behind > options.max_stale:
        raise StaleError(
            f"{behind:,} of the {records:,} records of {state.source!r} are stale, and "
            f"`max_stale=` allows {options.max_stale:,}. Run `es-keyphrase enrich {state.target}`.",
            report,
        )
    return report

"""An index's models and how many records they cover: `status`."""

from dataclasses import dataclass
from typing import Any, TypedDict

from ..core.options import Options, option, takes
from ..core.rows import Progress, silent
from ..engine.client.connection import Connection, as_cluster
from ..engine.query.scan import count
from ..engine.store import models as store
from ..engine.store.state import find_state, no_model, related_state
from ..engine.write import indices, switch
from ..engine.write.enricher import Extras, reached_query
from ..engine.write.sync import Run

_SCANNED_BY_DEFAULT = 50_000


@dataclass(frozen=True, kw_only=True)
class StatusOptions(Options):
    scan: bool | None = option(
        None, f"Count the stale records; by default up to {_SCANNED_BY_DEFAULT:,} records."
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


@takes(StatusOptions)
def status(
    cluster: Connection, index: str, *, progress: Progress = silent, options: StatusOptions
) -> Status:
    """Show an index's models and how many records they cover.

    Finding edited records takes a `scan`, which by default is made up to 50,000 records.
    """
    cluster = as_cluster(cluster)
    state = find_state(cluster, index) or related_state(cluster, index)
    if state is None or not state.generations:
        raise no_model(cluster, index)
    indices.refresh(cluster, state.target, required=False)
    records = count(cluster, state.source)
    models = {r: store.load_model(cluster, state.target, g) for r, g in state.generations.items()}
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
    stale = None
    if state.live and (records <= _SCANNED_BY_DEFAULT if options.scan is None else options.scan):
        run = Run(progress=progress, dry=True)
        switch.new_sync(cluster, state, switch.live_plan(cluster, Extras()), run).everything()
        stale = len(run.tally.stale) + len(run.tally.rejected)
    return Status(
        index=state.target,
        source=state.source,
        model=state.live.version if state.live else None,
        records=records,
        enriched=enriched,
        coverage=min(1.0, enriched / records) if records else 1.0,
        stale=stale,
        versions=versions,
        learned=dict(models["live"].summary) if state.live else {},
    )

"""Keeping records up to date with the live model: `enrich`."""

import threading
from dataclasses import dataclass, replace
from typing import Any, Literal

from ..core.errors import SettingsError
from ..core.options import option, takes
from ..core.rows import Progress, silent
from ..engine.client.bodies import request_json
from ..engine.client.connection import Cluster, Connection, as_cluster
from ..engine.query.scan import Slice
from ..engine.store import blobs
from ..engine.store.model_index import prepare_model_index
from ..engine.store.stamps import Extras
from ..engine.store.state import State
from ..engine.write import switch
from ..engine.write.bulk import Throttle
from ..engine.write.follow import follow as follow_changes
from ..engine.write.sync import Run
from ..files import Vocabulary
from .common.writing import RateOptions, SliceOptions, WriteReport, mined_state, report


@dataclass(frozen=True, kw_only=True)
class EnrichOptions(SliceOptions, RateOptions):
    only: Literal["keywords"] | None = option(None, "Write keywords and nothing else.")
    predict: bool = option(False, "Also write `predicted` on unlabelled records.")
    min_confidence: float = option(
        0.0, "Predict no label that is less likely than this.", metavar="P", least=0, most=1
    )
    vocabulary: Any = option(None, "From now on, take keywords from these terms.", metavar="FILE")
    no_vocabulary: bool = option(False, "Go back to the model's own keywords.")
    follow: bool = option(False, "Keep running, and enrich changes as they come.")
    dry_run: bool = option(False, "Say what would be done; write nothing.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_confidence and not self.predict:
            raise SettingsError("`min_confidence=` goes with `predict=True`. Give that too.")
        if self.follow and (Slice.parse(self.slice).parts > 1 or self.dry_run):
            raise SettingsError("`follow=True` runs alone. Leave out `slice=` and `dry_run=True`.")
        if self.no_vocabulary and self.vocabulary is not None:
            raise SettingsError("Give `vocabulary=` or `no_vocabulary=True`, not both.")
        if self.dry_run and self.changes_vocabulary:
            raise SettingsError(
                "A new vocabulary changes every record. Leave it out when you give `dry_run=True`."
            )

    @property
    def changes_vocabulary(self) -> bool:
        return self.no_vocabulary or self.vocabulary is not None


@takes(EnrichOptions)
def enrich(
    cluster: Connection,
    index: str,
    *,
    stop: threading.Event | None = None,
    progress: Progress = silent,
    options: EnrichOptions,
) -> WriteReport:
    """Bring new and changed records up to date; on an up-to-date index, write nothing.

    `predict` adds labels to unlabelled records, which keep getting them from then on. A
    `vocabulary` is remembered until it is given as False. With `follow`, go on until `stop` is set.
    """
    cluster, share = as_cluster(cluster).patient(), Slice.parse(options.slice)
    run = Run(Throttle(options.max_rate), progress, stop or threading.Event(), options.dry_run)
    floor = float(options.min_confidence) if options.predict else None
    extras = Extras(options.only == "keywords", floor)
    sync = switch.new_sync(
        cluster, mined_state(cluster, index), switch.live_plan(cluster, extras), run
    )
    if not options.dry_run:
        prepare_model_index(cluster, sync.state)
        sync.prepare()
    if options.changes_vocabulary:
        _keep_to(cluster, sync.state, False if options.no_vocabulary else options.vocabulary)
        sync.replan()
    if options.follow:
        follow_changes(sync)
    else:
        sync.everything(share)
        if not (options.dry_run or options.only or sync.state.pending or share.parts > 1):
            # Values that reached an index before our mapping have fresh stamps, but no postings.
            sync.catch_up()
            sync.publish()
    return report(cluster, sync.state, run)


def _keep_to(cluster: Cluster, state: State, vocabulary: Any) -> None:
    """Remember a vocabulary, so that records enriched later agree with those enriched now."""
    entry = None
    if vocabulary is not False:
        data = request_json(Vocabulary.of(vocabulary).to_json())
        entry = blobs.store_data(cluster, state, data)
    switch.update_state(cluster, state, lambda now: replace(now, vocabulary=entry))

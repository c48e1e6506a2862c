"""Keeping records up to date with the live model: `enrich`."""

import threading
from dataclasses import replace
from hashlib import sha256
from typing import Any, Literal

from ..core.errors import SettingsError
from ..core.rows import Progress, silent
from ..engine.client.connection import Cluster, Connection, as_cluster
from ..engine.client.transport import dumps
from ..engine.query.scan import Slice
from ..engine.store import models as store
from ..engine.store.state import State
from ..engine.write import switch
from ..engine.write.bulk import Throttle
from ..engine.write.enricher import Extras
from ..engine.write.follow import follow as follow_changes
from ..engine.write.sync import Run
from ..extraction import Vocabulary
from .common.writing import WriteReport, mined_state, report


def enrich(
    cluster: Connection,
    index: str,
    *,
    only: Literal["keywords"] | None = None,
    predict: bool = False,
    min_confidence: float = 0.0,
    vocabulary: Any = None,
    follow: bool = False,
    stop: threading.Event | None = None,
    slice: str | None = None,
    max_rate: float | None = None,
    dry_run: bool = False,
    progress: Progress = silent,
) -> WriteReport:
    """Bring new and changed records up to date; on an up-to-date index, write nothing.

    `predict` adds labels to unlabelled records, which keep getting them from then on. A
    `vocabulary` is remembered until it is given as False. With `follow`, go on until `stop` is
    set. `slice` is "I/N", and `max_rate` records a second.
    """
    cluster, share = as_cluster(cluster).patient(), Slice.parse(slice)
    if only not in (None, "keywords"):
        raise SettingsError(f"--only is {only!r}. Give keywords, or leave it out.")
    if not 0 <= min_confidence <= 1 or (min_confidence and not predict):
        raise SettingsError("--min-confidence is a fraction from 0 to 1, and goes with --predict.")
    if follow and (share.parts > 1 or dry_run):
        raise SettingsError("--follow runs alone. Leave out --slice and --dry-run.")
    if dry_run and vocabulary is not None:
        raise SettingsError("A new vocabulary changes every record. Leave it out of --dry-run.")
    run = Run(Throttle(max_rate), progress, stop or threading.Event(), dry_run)
    extras = Extras(only == "keywords", float(min_confidence) if predict else None)
    sync = switch.new_sync(
        cluster, mined_state(cluster, index), switch.live_plan(cluster, extras), run
    )
    if not dry_run:
        sync.prepare()
    if vocabulary is not None:
        _keep_to(cluster, sync.state, vocabulary)
        sync.replan()
    if follow:
        follow_changes(sync)
    else:
        sync.everything(share)
    return report(cluster, sync.state, run)


def _keep_to(cluster: Cluster, state: State, vocabulary: Any) -> None:
    """Remember a vocabulary, so that records enriched later agree with those enriched now."""
    entry = None
    if vocabulary is not False:
        data = dumps(Vocabulary.of(vocabulary).to_json())
        blob = "v" + sha256(data).hexdigest()[:11]
        if state.vocabulary and state.vocabulary["blob"] == blob:
            return
        chunks = store.store_parts(cluster, state.target, blob, {"terms": data})
        entry = {"blob": blob, "chunks": chunks}
    switch.update_state(cluster, state, lambda now: replace(now, vocabulary=entry))

"""What decisions do to the stored records, and what becomes of them when the model is removed."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ..client.connection import Cluster, path
from ..query.scan import PAGE_RECORDS, Selection
from ..store.decisions import count_decided
from ..store.stamps import Extras
from ..store.state import State, delete_state
from . import indices, switch
from .bulk import first_ids
from .sync import REDOS, Run

_log = logging.getLogger("es_keyphrase")


def with_ids(ids: Sequence[str]) -> Selection:
    return {"ids": {"values": list(ids)}}


def put_to_vote(cluster: Cluster, state: State, ids: Sequence[str]) -> None:
    """Enrich some records again, so that our field of labels follows their decisions."""
    run = Run()
    sync = switch.new_sync(cluster, state, switch.live_plan(cluster, Extras()), run)
    # Another reviewer may decide while we write, so only a pass that writes nothing is the last.
    for _ in range(REDOS):
        written = run.tally.written
        indices.refresh(cluster, state.target)
        for start in range(0, len(ids), PAGE_RECORDS):
            sync.sweep(partial(with_ids, ids[start : start + PAGE_RECORDS]))
        if run.tally.written == written:
            break
    if missed := sorted({*run.tally.rejected, *run.tally.stale}):
        _log.warning(
            "The decisions are stored, but these records could not be written, so the vote does "
            "not follow them yet: %s. Run `es-keyphrase enrich %s`.",
            first_ids(map(repr, missed), len(missed)),
            state.target,
        )


def delete_model_index(cluster: Cluster, state: State, *, discard_decisions: bool) -> None:
    """Delete a model index whose models are gone, unless it holds decisions that are to be kept."""
    decided = count_decided(cluster, state)
    if discard_decisions or not decided:
        cluster.call("DELETE", path(state.model_index), params={"ignore_unavailable": True})
        if decided:
            _log.warning("The decisions on %s records were deleted.", f"{decided:,}")
        return
    if state.old_name:  # only its state tells a later `mine` to look in that index
        switch.update_state(cluster, state, lambda now: replace(now, curation=None))
    else:
        delete_state(cluster, state)
    _log.warning(
        "The decisions on %s records are kept in %r, and count again after a `mine`. To delete "
        "them too, run `remove` on %r with `discard_decisions=True`.",
        f"{decided:,}",
        state.model_index,
        state.target,
    )

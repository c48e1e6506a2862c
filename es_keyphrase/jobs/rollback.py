"""Going back to the previous model: `rollback`."""

import time
from dataclasses import replace

from ..core.errors import ModelError
from ..core.rows import Progress, silent
from ..engine.client.connection import Connection, as_cluster
from ..engine.write import indices, switch
from ..engine.write.bulk import Throttle
from ..engine.write.sync import Run
from .common.writing import WriteReport, mined_state, report
from .mine import put_to_use


def rollback(
    cluster: Connection,
    index: str,
    *,
    fill: bool = True,
    max_rate: float | None = None,
    progress: Progress = silent,
) -> WriteReport:
    """Go back to the previous model, with no outage. An unfinished `mine` is undone instead."""
    cluster, run = as_cluster(cluster).patient(), Run(Throttle(max_rate), progress)
    state = mined_state(cluster, index)
    assert state.live is not None
    wanted = state.previous
    if state.pending and not (wanted and wanted.version == state.pending.version):
        wanted = state.live
    if wanted is None:
        raise ModelError(
            f"{state.target!r} has had one model only, so there is none to go back to."
        )
    indices.refuse(switch.problems(cluster, state, updates=fill))
    wanted = replace(wanted, keywords_only=state.live.keywords_only)
    state, generation = switch.register(cluster, state, wanted, read_at=time.monotonic())
    return report(cluster, put_to_use(cluster, state, generation, run, fill=fill), run)

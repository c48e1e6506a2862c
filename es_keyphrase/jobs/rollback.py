"""Going back to the previous model: `rollback`."""

import time
from dataclasses import dataclass, replace

from ..core.errors import ModelError
from ..core.options import takes
from ..core.rows import Progress, silent
from ..engine.client.connection import Connection, as_cluster
from ..engine.store.model_index import prepare_model_index
from ..engine.write import hazards, switch
from ..engine.write.bulk import Throttle
from ..engine.write.sync import Run
from .common.writing import FillOptions, WriteReport, mined_state, report
from .mine import put_to_use


@dataclass(frozen=True, kw_only=True)
class RollbackOptions(FillOptions):
    pass


@takes(RollbackOptions)
def rollback(
    cluster: Connection, index: str, *, progress: Progress = silent, options: RollbackOptions
) -> WriteReport:
    """Go back to the previous model, with no outage. An unfinished `mine` is undone instead."""
    cluster, run = as_cluster(cluster).patient(), Run(Throttle(options.max_rate), progress)
    state = mined_state(cluster, index)
    assert state.live is not None
    wanted = state.previous
    if state.pending and not (wanted and wanted.version == state.pending.version):
        wanted = state.live
    if wanted is None:
        raise ModelError(
            f"{state.target!r} has had one model only, so there is none to go back to."
        )
    hazards.refuse(switch.problems(cluster, state, updates=options.fill))
    prepare_model_index(cluster, state)
    if wanted != state.live and state.live.fields > 1 and (options.fill or wanted.fields > 1):
        # The model goes back, and the layout does not. Only where no record may be written is an
        # older format's vector, if a record still has one, the best there is.
        wanted = replace(wanted, fields=state.live.fields, adopted=state.live.adopted)
    wanted = replace(wanted, keywords_only=state.live.keywords_only)
    state, generation = switch.register(cluster, state, wanted, read_at=time.monotonic())
    return report(cluster, put_to_use(cluster, state, generation, run, fill=options.fill), run)

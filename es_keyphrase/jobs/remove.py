"""Taking our fields and models out of an index: `remove`."""

import logging
from dataclasses import dataclass

from ..core.errors import ClusterError, ModelError
from ..core.options import option, takes
from ..core.rows import Progress, silent
from ..engine.client.connection import Connection, as_cluster
from ..engine.store.decisions import count_decided
from ..engine.store.layout import DEFAULT_NAME
from ..engine.store.state import State
from ..engine.write import hazards, indices, removal, switch
from ..engine.write.bulk import Throttle
from ..engine.write.decisions import delete_model_index
from ..engine.write.sync import Run
from .common.writing import ObjectOptions, RateOptions, WriteReport, own_state, report, require_name

_log = logging.getLogger("es_keyphrase")


@dataclass(frozen=True, kw_only=True)
class RemoveOptions(RateOptions, ObjectOptions):
    keep_fields: bool = option(False, "Delete the stored models alone, and change no record.")
    discard_decisions: bool = option(False, "Delete the reviewers' decisions too.")


@takes(RemoveOptions)
def remove(
    cluster: Connection, index: str, *, progress: Progress = silent, options: RemoveOptions
) -> WriteReport:
    """Delete our object from every record, then the stored models and curation.

    Reviewers' decisions are kept for the next `mine`, unless `discard_decisions` is set.
    `object_name` is needed only where the stored models are already gone.
    """
    cluster, run = as_cluster(cluster).patient(), Run(Throttle(options.max_rate), progress)
    object_name = options.object_name
    stored = own_state(cluster, index)
    state = stored or State(source=index, target=index, object_name=object_name or DEFAULT_NAME)
    require_name(state, object_name)
    name, target = state.object_name, state.target
    has_store = bool(stored or (options.discard_decisions and count_decided(cluster, state)))
    found = (indices.describe_if_present if has_store else indices.describe)(cluster, target)
    holders = [] if options.keep_fields else [it for it in found if it.may_hold_ours(state.layout)]
    for holder in holders:
        if problems := hazards.removal_problems(cluster, holder, state.layout):
            raise ClusterError(
                f"{problems[0]} Nothing was removed. `keep_fields=True` deletes the stored models "
                "alone."
            )
    if stored:
        # Other jobs stop at their next write, and a second run still finds the object's name.
        state = switch.update_state(cluster, state, State.without_models)
    finished = removal.strip(cluster, holders, name, run)
    is_mapped = any(holder.maps_ours(state.layout) for holder in holders)
    if finished and not (has_store or is_mapped or run.tally.written):
        raise ModelError(f"{index!r} holds nothing of es-keyphrase, so nothing was removed.")
    if has_store and finished:
        delete_model_index(cluster, state, discard_decisions=options.discard_decisions)
        cluster.forget()
    if is_mapped and finished:
        _log.warning("The mapping of %r stays in %r until a reindex.", name, target)
    if found and state.is_copy:
        _log.warning("The copy %r still holds the records. Delete it if it is not needed.", target)
    return report(cluster, state, run, exists=bool(found))

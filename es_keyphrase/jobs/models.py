"""An index's models after they are learned: `rollback`, `export`, `import` and `remove`."""

import logging
import time
from dataclasses import replace

from ..engine import indices, removal, store, switch
from ..engine.bulk import Throttle
from ..engine.connection import Connection, as_cluster, path
from ..engine.layout import DEFAULT_NAME, SLOTS
from ..engine.preflight import Preflight
from ..engine.state import Generation, State, model_index
from ..engine.sync import Run
from ..errors import ClusterError, ModelError
from ..model import Model
from ..rows import Path, Progress, silent
from .checking import keywords_only
from .mining import inspect, put_to_use
from .writing import WriteReport, choose_target, mined_state, own_state, report, require_name

_log = logging.getLogger("es_keyphrase")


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


def export_model(cluster: Connection, index: str, output: Path | None = None) -> Model:
    """Return an index's live model, and save it to `output`, readable by its owner alone."""
    model = Model(dict(store.open_index(as_cluster(cluster).patient(), index).model.parts))
    if output is not None:
        model.save(output)
    return model


def import_model(
    cluster: Connection,
    index: str,
    model: Model | Path,
    *,
    in_place: bool = False,
    into: str | None = None,
    object_name: str | None = None,
    only: str | None = None,
    fill: bool = True,
    max_rate: float | None = None,
    progress: Progress = silent,
) -> WriteReport:
    """Do what `mine` does with a model from `train` or `export`. A missing index is created."""
    cluster, run = as_cluster(cluster).patient(), Run(Throttle(max_rate), progress)
    model = model if isinstance(model, Model) else Model.load(model)
    read_at = time.monotonic()
    model_index(index)
    new = into is None and not indices.describe_if_present(cluster, index)
    state = choose_target(
        cluster, index, in_place=in_place or new, into=into, object_name=object_name
    )
    only_keywords = keywords_only(state, only)
    if new:
        indices.create(cluster, index, indices.records_index(model.settings.fields, state.layout))
    inspect(cluster, state, model.settings, only_keywords, run, fill=fill, learns=False)
    Preflight(cluster, state, run, updates=fill).scan()
    chunks = switch.store_model(cluster, state, model)
    wanted = Generation(model.version, SLOTS[0], chunks, only_keywords)
    state, generation = switch.register(cluster, state, wanted, read_at=read_at)
    state = put_to_use(cluster, state, generation, run, fill=fill)
    return report(cluster, state, run, dict(model.summary))


def remove(
    cluster: Connection,
    index: str,
    *,
    keep_fields: bool = False,
    object_name: str | None = None,
    max_rate: float | None = None,
    progress: Progress = silent,
) -> WriteReport:
    """Delete our object from every record, then the stored models and curation.

    `keep_fields` leaves the records alone. `object_name` is needed only where the stored models
    are already gone.
    """
    cluster, run = as_cluster(cluster).patient(), Run(Throttle(max_rate), progress)
    stored = own_state(cluster, index)
    state = stored or State(source=index, target=index, object_name=object_name or DEFAULT_NAME)
    require_name(state, object_name)
    name, target = state.object_name, state.target
    found = (indices.describe_if_present if stored else indices.describe)(cluster, target)
    strips = not keep_fields and any(one.our_format(state.layout) for one in found)
    if not (stored or strips):
        raise ModelError(f"{index!r} holds nothing of es-keyphrase, so nothing was removed.")
    whole = indices.unfiltered(cluster, target)
    if strips and (
        problems := switch.problems(cluster, replace(state, source=whole, target=whole))
    ):
        raise ClusterError(
            f"{problems[0].partition(indices.INTO)[0].strip()} Nothing was removed. "
            "--keep-fields deletes the stored models alone."
        )
    if stored:
        # Other jobs stop at their next write, and a second run still finds the object's name.
        state = switch.update_state(cluster, state, State.without_models)
    if strips and not removal.strip(cluster, state, run):
        _log.warning("Scripts cannot run on %r, so %r was set to null instead.", target, name)
    result = report(cluster, state, run, exists=bool(found))
    if stored:
        cluster.call("DELETE", path(model_index(target)), params={"ignore_unavailable": True})
        cluster.cache.clear()
    if strips:
        _log.warning("The mapping of %r stays in %r until a reindex.", name, target)
    if found and state.is_copy:
        _log.warning("The copy %r still holds the records. Delete it if it is not needed.", target)
    return result

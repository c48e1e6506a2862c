"""Putting a model from a file to use: `import`."""

import time
from dataclasses import dataclass

from ..core.options import takes
from ..core.rows import Path, Progress, silent
from ..engine.client.connection import Connection, as_cluster
from ..engine.store.state import model_index
from ..engine.write import creation, indices, preflight, switch
from ..engine.write.bulk import Throttle
from ..engine.write.sync import Run
from ..model import Model
from .common.carrying import inherit
from .common.writing import TargetOptions, WriteReport, choose_target, keywords_only, report
from .mine import inspect, put_to_use


@dataclass(frozen=True, kw_only=True)
class ImportOptions(TargetOptions):
    pass


@takes(ImportOptions)
def import_model(
    cluster: Connection,
    index: str,
    model: Model | Path,
    *,
    progress: Progress = silent,
    options: ImportOptions,
) -> WriteReport:
    """Do what `mine` does with a model from `train` or `export`. A missing index is created."""
    cluster, run = as_cluster(cluster).patient(), Run(Throttle(options.max_rate), progress)
    model = model if isinstance(model, Model) else Model.load(model)
    read_at = time.monotonic()
    model_index(index)
    new = options.into is None and not indices.describe_if_present(cluster, index)
    state = choose_target(
        cluster,
        index,
        in_place=options.in_place or new,
        into=options.into,
        object_name=options.object_name,
    )
    only_keywords = keywords_only(state, options.only)
    if new:
        layout = switch.next_layout(cluster, state)
        creation.create(cluster, index, creation.records_index(model.settings.fields, layout))
    inspect(cluster, state, model.settings, only_keywords, run, fill=options.fill, learns=False)
    preflight.scan(cluster, state, run, updates=options.fill)
    inherit(cluster, state, model.settings.fields)
    wanted = switch.store_model(cluster, state, model, keywords_only=only_keywords)
    state, generation = switch.register(cluster, state, wanted, read_at=read_at)
    state = put_to_use(cluster, state, generation, run, fill=options.fill)
    return report(cluster, state, run, dict(model.summary))

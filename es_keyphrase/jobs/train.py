"""Learning a model with no cluster: `train`."""

import logging
from dataclasses import dataclass

from ..core.errors import SettingsError
from ..core.options import option, takes
from ..core.rows import Path, Progress, silent
from ..files import Inputs, read_records
from ..model import Model, Settings, balanced_sample, learn
from ..model.model import check_target
from ..model.settings import LearnOptions
from .common.progress import counted


@dataclass(frozen=True, kw_only=True)
class TrainOptions(LearnOptions):
    # Both are about an index, so the command does not offer them.
    filter: None = option(None, "Not available: a query needs a cluster.", offered=())
    clear: tuple[str, ...] = option((), "Not needed: nothing is remembered.", offered=())


@takes(TrainOptions)
def train(
    inputs: Inputs,
    output: Path | None = None,
    *,
    encoding: str = "utf-8",
    progress: Progress = silent,
    options: TrainOptions,
) -> Model:
    """Learn a model from files or dicts, and save it if `output` is given."""
    settings = Settings().updated(options.with_files_read(encoding))
    if settings.filter is not None:
        raise SettingsError("A filter is a query, which needs a cluster. Use `mine`, or drop it.")
    if output is not None:
        check_target(output)
    read = read_records(inputs, settings.fields, encoding=encoding)
    records, weights = balanced_sample(counted(read, "Reading", progress))
    model = learn(records, settings, weights=weights, progress=progress)
    if model.classes and not model.can_label:
        logging.getLogger("es_keyphrase").warning(
            "There are too few labelled records: all have the same label, so this model gives "
            "phrases and keywords but no labels. Add records of a second class."
        )
    if output is not None:
        model.save(output)
    return model

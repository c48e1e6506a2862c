"""What a long-running server needs beside the queries themselves."""

import logging
from collections.abc import Sequence
from contextlib import suppress

from ..core.errors import ModelError, SettingsError
from ..core.kernel import warm
from ..engine.client.connection import Connection, as_cluster
from ..engine.store.models import open_index
from ..engine.store.names import mined_indices
from ..text.records import Record
from .common.results import About
from .suggest import completer

_PRACTICE = "Mild asthma, treated at home. Ήπιο άσθμα."


def indices(cluster: Connection) -> list[str]:
    """List the indices that have a model."""
    return mined_indices(as_cluster(cluster))


def about(cluster: Connection, index: str) -> About:
    """Name an index's live model, and the labels that it can give."""
    live = open_index(as_cluster(cluster), index, partial=True)
    model = live.model
    names = model.settings.label_names
    return {
        "index": index,
        "version": model.version,
        "classes": [
            {"label": label, "name": names[label]} if label in names else {"label": label}
            for label in (() if live.narrowed else model.classes)
        ],
        "can_label": model.can_label and not live.narrowed,
        "multi_label": any(it.multi for it in model.calibrations.values()),
    }


def prepare(cluster: Connection, names: Sequence[str] = ()) -> None:
    """Load the named indices' models and compile the kernels, so that no query waits for them."""
    cluster = as_cluster(cluster)
    opened = [open_index(cluster, name, partial=True) for name in names]
    if not names:
        # One index that cannot be opened must not keep the others from being served.
        with suppress(ModelError, SettingsError):
            opened = [open_index(cluster, name) for name in indices(cluster)[:1]]
    warm()
    for model in (live.model for live in opened):
        reading = model.read([Record.of(_PRACTICE)])
        reading.queries()
        _ = reading.related
        reading.keywords()
        completer(model)
        if model.can_label:
            try:
                reading.classify("auto")
            except ModelError as error:  # such as a missing encoder, which only labels need
                logging.getLogger("es_keyphrase").warning("%s", error)

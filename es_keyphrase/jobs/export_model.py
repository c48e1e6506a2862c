"""Saving an index's live model: `export`."""

from ..core.rows import Path
from ..engine.client.connection import Connection, as_cluster
from ..engine.store import models as store
from ..model import Model


def export_model(cluster: Connection, index: str, output: Path | None = None) -> Model:
    """Return an index's live model, and save it to `output`, readable by its owner alone."""
    model = Model(dict(store.open_model(as_cluster(cluster).patient(), index).model.parts))
    if output is not None:
        model.save(output)
    return model

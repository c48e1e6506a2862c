"""An index of the bundled sample to try things on: `demo`."""

from pathlib import Path

from ..core.errors import SettingsError
from ..core.rows import Progress, silent
from ..engine.client.connection import Cluster, Connection, as_cluster
from ..engine.query.scan import count
from ..engine.store.layout import Layout
from ..engine.store.models import load_model
from ..engine.store.state import State, read_state
from ..engine.write import creation, indices
from ..model import Settings
from ..text.records import Fields
from .common.writing import WriteReport
from .connect import connect
from .enrich import enrich
from .index import index as index_records
from .local import local_start

_LETTERS = Path(__file__).parents[1] / "sample/letters.jsonl"
_NAMES = _LETTERS.with_name("label_names.csv")
_MARK = {"es_keyphrase_demo": 1}


def demo(
    cluster: Connection | None = None, index: str = "letters", *, progress: Progress = silent
) -> WriteReport:
    """Index and mine a sample of fictional discharge letters, and label those that have no code.

    With no cluster, the local node is started. An index that the demo did not create is refused,
    and a second run keeps what was changed in one that it did.
    """
    cluster = connect(local_start(progress=progress)) if cluster is None else as_cluster(cluster)
    state = read_state(cluster, index)
    _claim(cluster, index, state)
    if not (state and state.live and count(cluster, index)):
        index_records(
            cluster, index, _LETTERS, in_place=True, label_names=_NAMES, progress=progress
        )
    return enrich(cluster, index, predict=True, progress=progress)


def _claim(cluster: Cluster, index: str, state: State | None) -> None:
    """Create the index with the demo's mark on it, or make sure that it bears the mark."""
    found = indices.describe_if_present(cluster, index)
    if not found and not _is_anothers(cluster, state):
        body = creation.records_index(Fields(), Layout())
        body["mappings"]["_meta"] = _MARK
        creation.create(cluster, index, body)
        found = indices.describe(cluster, index)
    if [(one.name, one.mappings.get("_meta")) for one in found] != [(index, _MARK)]:
        raise SettingsError(
            f"The name {index!r} is in use, and not by the demo, so nothing was written. "
            "Give another as `index=`."
        )


def _is_anothers(cluster: Cluster, state: State | None) -> bool:
    """Whether a model that outlived its index, and may await a restore, is not the demo's."""
    if state is None or state.live is None:
        return False
    names = load_model(cluster, state, state.live).settings.label_names
    return names != Settings().updated(label_names=_NAMES).label_names

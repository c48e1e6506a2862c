"""One whole stored record, with marks on the phrases that led to it."""

from dataclasses import dataclass

from ..core.options import Texts, as_texts, takes
from ..engine.client.connection import Connection, as_cluster
from ..engine.store.models import open_index
from .common.asking import stored_record
from .common.locating import located
from .common.results import RecordRow
from .common.snippets import marked_snippet, own_fields
from .search import MatchOptions, sought_phrases


@dataclass(frozen=True, kw_only=True)
class RecordOptions(MatchOptions):
    """How the phrases to mark are matched."""


@takes(RecordOptions)
def record(
    cluster: Connection, index: str, id: str, phrase: Texts = (), *, options: RecordOptions
) -> RecordRow:
    """Return a stored record: its fields, and each text with marks where a phrase stands."""
    cluster = as_cluster(cluster)
    live = open_index(cluster, index, partial=True)
    sought = sought_phrases(cluster, live, as_texts(phrase), options)
    found = stored_record(cluster, live, id, fields=["*"])
    source, own = found.source or {}, found.record(live.model.settings.fields)
    wordings = {text: it.wordings for text, it in sought.items()}
    [phrases] = located(live.model.analyzer.analyze([own]), wordings, options.mentions)
    ours = source.get(live.layout.name) or {}
    return {
        "id": found.id,
        "labels": found.labels,
        "fields": own_fields(live, source, ["*"]),
        "texts": [marked_snippet(field, text, 0, len(text), phrases) for field, text in own.texts],
        "phrases": phrases,
        "keywords": ours.get("keywords") or [],
    }

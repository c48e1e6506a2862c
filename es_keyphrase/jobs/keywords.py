"""Keywords of new text, by an index's model."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ..core.rows import Progress, silent
from ..engine.client.connection import Connection, as_cluster
from ..engine.store.models import Live, open_index
from ..extraction import Vocabulary
from ..text.records import Record
from .common.asking import check_range, each_batch, one_record
from .common.results import KeywordsRow

if TYPE_CHECKING:
    from ..files import Inputs

_BATCH = 1_000


class _Extractor:
    def __init__(self, top: int, vocabulary: Any, encoding: str = "utf-8") -> None:
        check_range("The number of keywords", top, 1)
        self._top = top
        self._vocabulary = (
            None if vocabulary is None else Vocabulary.of(vocabulary, encoding=encoding)
        )

    def __call__(self, live: Live, records: list[Record]) -> list[KeywordsRow]:
        found = live.model.read(records).keywords(self._top, self._vocabulary)
        return [{"id": r.id, "keywords": rows} for r, rows in zip(records, found, strict=True)]


def keywords(
    cluster: Connection, index: str, text: str, *, top: int = 10, vocabulary: Any = None
) -> KeywordsRow:
    """Extract a text's keywords; with `vocabulary`, a file or a list of terms, only those."""
    extract = _Extractor(top, vocabulary)
    return extract(open_index(as_cluster(cluster), index), [one_record(text)])[0]


def keywords_many(
    cluster: Connection,
    index: str,
    inputs: "Inputs",
    *,
    top: int = 10,
    vocabulary: Any = None,
    encoding: str = "utf-8",
    progress: Progress = silent,
) -> Iterator[KeywordsRow]:
    """Stream `keywords` for each record of files or dicts."""
    extract, own = _Extractor(top, vocabulary, encoding), as_cluster(cluster)
    return each_batch(
        own, index, inputs, extract, count=_BATCH, encoding=encoding, progress=progress
    )

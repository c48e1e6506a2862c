"""Keywords of new text, by an index's model."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..core.options import Options, option, takes
from ..core.rows import Progress, silent
from ..engine.client.connection import Connection, as_cluster
from ..engine.store.models import Live, open_index
from ..files import Vocabulary
from ..text.records import Record
from .common.asking import each_batch, one_record
from .common.results import KeywordsRow

if TYPE_CHECKING:
    from ..files import Inputs

_BATCH = 1_000


@dataclass(frozen=True, kw_only=True)
class KeywordsOptions(Options):
    top: int = option(10, "How many keywords each text gets.", least=1)
    vocabulary: Any = option(
        None, "Take keywords from these terms alone.", metavar="FILE", offered=("cli",)
    )


class _ModelKeywords:
    def __init__(self, options: KeywordsOptions, encoding: str = "utf-8") -> None:
        self._top, given = options.top, options.vocabulary
        self._vocabulary = None if given is None else Vocabulary.of(given, encoding=encoding)

    def __call__(self, live: Live, records: list[Record]) -> list[KeywordsRow]:
        model, reading = live.model, live.model.read(records)
        if live.narrowed:  # the model's spelling of a term may come from records that are hidden
            found = model.keywords.extract(
                reading.corpus,
                model.analyzer,
                self._top,
                self._vocabulary,
                masked=reading.boilerplate,
            )
        else:
            found = reading.keywords(self._top, self._vocabulary)
        return [{"id": r.id, "keywords": rows} for r, rows in zip(records, found, strict=True)]


@takes(KeywordsOptions)
def keywords(
    cluster: Connection, index: str, text: str, *, options: KeywordsOptions
) -> KeywordsRow:
    """Extract a text's keywords; with `vocabulary`, a file or a list of terms, only those."""
    extract = _ModelKeywords(options)
    return extract(open_index(as_cluster(cluster), index, partial=True), [one_record(text)])[0]


@takes(KeywordsOptions)
def keywords_many(
    cluster: Connection,
    index: str,
    inputs: "Inputs",
    *,
    encoding: str = "utf-8",
    progress: Progress = silent,
    options: KeywordsOptions,
) -> Iterator[KeywordsRow]:
    """Stream `keywords` for each record of files or dicts."""
    extract, own = _ModelKeywords(options, encoding), as_cluster(cluster)
    return each_batch(
        own,
        index,
        inputs,
        extract,
        count=_BATCH,
        encoding=encoding,
        progress=progress,
        partial=True,
    )

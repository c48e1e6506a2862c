"""Keywords with no model and no cluster: `extract_keywords`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING, Any

from ..core.errors import InputError
from ..core.options import Options, as_texts, option, takes
from ..core.rows import Annotation, KeywordRow, Progress, silent
from ..core.threads import CORES, batched, overlap
from ..extraction import KeywordModel
from ..files import Vocabulary
from ..text import languages as known
from ..text.analyzer import Analyzer
from ..text.recognition import recognised
from ..text.records import Fields, Record
from .common.progress import counted

if TYPE_CHECKING:
    from ..files import Inputs


@dataclass(frozen=True, kw_only=True)
class ExtractKeywordsOptions(Options):
    top: int = option(10, "How many keywords each text gets.", least=1)
    languages: tuple[str, ...] = option(
        (),
        "A language whose stemmer and stop words are used.",
        flag="--language",
        metavar="NAME",
        convert=as_texts,
        otherwise="recognised from the text",
    )
    vocabulary: Any = option(
        None, "Take keywords from these terms alone.", metavar="FILE", offered=("cli",)
    )


@dataclass(frozen=True, kw_only=True)
class ExtractKeywordsManyOptions(ExtractKeywordsOptions):
    text_fields: tuple[str, ...] = option(
        Fields().text,
        "A field that holds text.",
        flag="--text-field",
        metavar="NAME",
        convert=as_texts,
    )
    id_field: str = option(Fields().id, "The field that holds a record's id.", metavar="NAME")


@takes(ExtractKeywordsOptions)
def extract_keywords(text: str, *, options: ExtractKeywordsOptions) -> list[KeywordRow]:
    """Extract a text's keywords, best first, from that text alone."""
    if not isinstance(text, str):
        raise InputError(
            "The text is not a string. For several texts, call "
            '`extract_keywords_many([{"text": text} for text in texts])`.'
        )
    records = [Fields(text=("text",)).record({"text": text}, "")]
    return _Extractor(options, records)(records)[0]["keywords"]


@takes(ExtractKeywordsManyOptions)
def extract_keywords_many(
    inputs: "Inputs",
    *,
    encoding: str = "utf-8",
    progress: Progress = silent,
    options: ExtractKeywordsManyOptions,
) -> Iterator[Annotation]:
    """Stream the `id` and `keywords` of each record of files or dicts, each read by itself."""
    from ..files import read_records

    fields = Fields(text=options.text_fields or Fields().text, id=options.id_field)
    batches = batched(counted(read_records(inputs, fields, encoding=encoding), "Reading", progress))
    first = next(batches, [])
    extract = _Extractor(options, first, encoding)
    return chain.from_iterable(overlap(extract, chain([first], batches), CORES))


class _Extractor:
    """Unless the options name languages, they are recognised from a `sample` of the records."""

    def __init__(
        self, options: ExtractKeywordsOptions, sample: list[Record], encoding: str = "utf-8"
    ) -> None:
        self._top, given = options.top, options.vocabulary
        self._vocabulary = None if given is None else Vocabulary.of(given, encoding=encoding)
        languages = options.languages or recognised(sample, known.DEFAULT, alone=len(sample) == 1)
        self._analyzer, self._model = _readers(languages)

    def __call__(self, records: list[Record]) -> list[Annotation]:
        corpus = self._analyzer.analyze(records)
        found = self._model.extract(corpus, self._analyzer, self._top, self._vocabulary)
        return [{"id": it.id, "keywords": rows} for it, rows in zip(records, found, strict=True)]


@lru_cache(8)
def _readers(languages: tuple[str, ...]) -> tuple[Analyzer, KeywordModel]:
    """Keep these between calls, since they remember what they worked out for each word."""
    return Analyzer(languages), KeywordModel.alone()

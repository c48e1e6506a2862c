"""Showing how a text is cut and stemmed: `analyze`."""

from dataclasses import dataclass

from ..core.options import Options, as_texts, option, takes
from ..core.rows import WordRow
from ..core.sparse import owners
from ..text import languages as known
from ..text.analyzer import Analyzer
from ..text.records import Fields


@dataclass(frozen=True, kw_only=True)
class AnalyzeOptions(Options):
    languages: tuple[str, ...] = option(
        known.DEFAULT,
        "A language whose stemmer, stop words and negation cues are used.",
        flag="--language",
        metavar="NAME",
        convert=as_texts,
    )


@takes(AnalyzeOptions)
def analyze(text: str, *, options: AnalyzeOptions) -> list[WordRow]:
    """Show how a text is cut and stemmed: one row a word."""
    record = Fields().record({"text": text})
    corpus = Analyzer(options.languages or known.DEFAULT).analyze([record])
    columns = corpus.stem, corpus.start, corpus.end, owners(corpus.sentence_ptr), corpus.stop
    return [
        {
            "text": text[start:end],
            "stem": corpus.lexicon.stems[stem],
            "start": start,
            "end": end,
            "sentence": sentence,
            "stop": stop,
        }
        for stem, start, end, sentence, stop in zip(*(it.tolist() for it in columns), strict=True)
    ]

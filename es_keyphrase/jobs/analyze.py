"""Showing how a text is cut and stemmed: `analyze`."""

from collections.abc import Sequence

from ..core.rows import WordRow
from ..core.sparse import owners
from ..model import Settings
from ..text import languages as known
from ..text.analyzer import Analyzer
from ..text.records import Fields


def analyze(text: str, *, languages: Sequence[str] = known.DEFAULT) -> list[WordRow]:
    """Show how a text is cut and stemmed: one row a word."""
    record = Fields().record({"text": text})
    corpus = Analyzer(Settings().updated(languages=languages).languages).analyze([record])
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

"""Precision, recall and F1 for negated findings, beside negspacy if that is installed.

The data folder holds `negation/negex.jsonl.gz`, one finding a line: `{id, text, phrase, negated}`.
"""

import re
import time
from collections.abc import Callable, Sequence

from common import Row, hardware, parser, read_jsonl, table

Span = tuple[int, int]
System = Callable[[Sequence[str], Sequence[Span]], list[bool]]


def span_of(row: Row) -> Span:
    """Find the finding in its sentence, as whole words where it stands so."""
    words = r"\s+".join(map(re.escape, row["phrase"].split()))
    found = re.search(rf"(?<!\w){words}(?!\w)", row["text"], re.I)
    return (found or re.search(words, row["text"], re.I)).span()


def ours() -> System:
    from es_keyphrase.core.kernel import warm
    from es_keyphrase.text.analyzer import Analyzer

    warm()

    def decide(texts: Sequence[str], spans: Sequence[Span]) -> list[bool]:
        corpus = Analyzer().analyze_texts(texts)
        answers = []
        for doc, (start, _) in enumerate(spans):
            words = range(corpus.doc_ptr[doc], corpus.doc_ptr[doc + 1])
            # As in a search: a mention is negated if its first word that is no stop word is.
            first = next((i for i in words if corpus.end[i] > start and not corpus.stop[i]), None)
            answers.append(first is not None and bool(corpus.negated[first]))
        return answers

    return decide


def negspacy() -> System:
    import spacy
    from negspacy.negation import Negex
    from negspacy.termsets import termset

    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    cues = termset("en_clinical").get_patterns()
    negex: Negex = nlp.add_pipe("negex", config={"neg_termset": cues})

    def decide(texts: Sequence[str], spans: Sequence[Span]) -> list[bool]:
        answers = []
        for doc, span in zip(nlp.pipe(texts, disable=["negex"]), spans, strict=True):
            doc.ents = [doc.char_span(*span, "FINDING", alignment_mode="expand")]
            answers.append(bool(negex(doc).ents[0]._.negex))
        return answers

    return decide


def scores(answers: Sequence[bool], rows: Sequence[Row]) -> list[float]:
    right = sum(answer and row["negated"] for answer, row in zip(answers, rows, strict=True))
    given, wanted = sum(answers), sum(row["negated"] for row in rows)
    return [100 * right / given, 100 * right / wanted, 200 * right / (given + wanted)]


def main() -> None:
    rows = list(read_jsonl(parser(__doc__).parse_args().data / "negation" / "negex.jsonl.gz"))
    texts, spans = [row["text"] for row in rows], list(map(span_of, rows))
    lines = []
    for name, load in {"es-keyphrase": ours, "negspacy": negspacy}.items():
        try:
            decide = load()
        except ImportError as error:
            print(f"{name} is left out: {error}.\n")
            continue
        decide(texts, spans)  # loads what the system loads lazily
        started = time.process_time()
        answers = decide(texts, spans)
        spent = time.process_time() - started
        halves = [scores(answers[half::2], rows[half::2])[2] for half in (0, 1)]
        lines.append([name, *scores(answers, rows), *halves, 1_000 * spent])
    header = ["", "precision", "recall", "F1", "F1, even rows", "F1, odd rows", "CPU ms"]
    table(header, lines, f"Negated findings in {len(rows):,} sentences")
    print(hardware())


if __name__ == "__main__":
    main()

"""The reasons for each label as people read them: whole terms, strongest first."""

from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import TYPE_CHECKING

import numpy as np

from ..core.rows import PhraseRow
from ..core.sparse import Ints, pointers
from ..extraction.boundaries import LINK, Boundaries
from ..labelling.reasons import Reasons
from ..mining.evidence import row_heads, span_rows
from ..text.corpus import PUNCTUATION, Corpus

if TYPE_CHECKING:
    from .reading import Reading

_SHOWN = 5  # phrases of one label
_WEAKEST = 0.15  # of a label's strongest phrase
# What is left of a word's strength where it makes a poor reason:
_NEGATED = 0.5
_UNFIT = 0.03  # a function word, or boilerplate


def label_phrases(reading: "Reading", reasons: Reasons, n_labels: int) -> list[list[PhraseRow]]:
    """Return the phrases of each label that `reasons` numbers."""
    corpus = reading.corpus
    reasons = reasons.only(np.flatnonzero(~corpus.address[reasons.first]))
    if not len(reasons.label):
        return [[] for _ in range(n_labels)]
    strength = reasons.strength.astype(np.float64)
    strength[corpus.negated[reasons.first]] *= _NEGATED
    kind = Boundaries().words(corpus, reading.boilerplate).kind
    strength[(kind[reasons.first] >= LINK) & (reasons.first == reasons.last)] *= _UNFIT
    first, last, terms = reasons.first, reasons.last, reading.model.terms
    if terms is not None:
        first, last, _ = terms.widened(corpus, first, last, reading.boilerplate)
    spans = _merged(corpus, Reasons(reasons.label, first, last, strength), touching=terms is None)

    stems, stem, stop = corpus.lexicon.stems, corpus.stem, corpus.stop
    found: list[dict[str, list[int]]] = [{} for _ in range(n_labels)]
    strongest = [0.0] * n_labels
    order = np.argsort(-spans.strength, kind="stable")
    columns = (column[order].tolist() for column in spans)
    for span, label, start, end, value in zip(order.tolist(), *columns, strict=True):
        words = stem[start : end + 1]
        content = words[~stop[start : end + 1]].tolist() or words.tolist()
        key, own = " ".join([stems[word] for word in content]), found[label]
        strongest[label] = strongest[label] or value
        if key in own or (len(own) < _SHOWN and value >= _WEAKEST * strongest[label]):
            own.setdefault(key, []).append(span)
    return _rows(corpus, spans, found)


def _merged(corpus: Corpus, spans: Reasons, touching: bool) -> Reasons:
    """Join a label's spans that overlap, and with `touching` those side by side in a clause."""
    label, first, last, strength = spans.only(np.lexsort((spans.first, spans.label)))
    offset = label.astype(np.int64) * (len(corpus.gap) + 1)  # so that no span reaches another's
    reach = np.maximum.accumulate(last + offset)
    joins = touching & (corpus.gap[first[1:]] < PUNCTUATION)
    heads = np.flatnonzero(np.append(True, (first + offset)[1:] > reach[:-1] + joins))
    ends, totals = np.maximum.reduceat(last, heads), np.add.reduceat(strength, heads)
    return Reasons(label[heads], first[heads], ends, totals)


def _rows(
    corpus: Corpus, spans: Reasons, found: list[dict[str, list[int]]]
) -> list[list[PhraseRow]]:
    """Write a row for each field of each phrase. `found` gives each label's keys their spans."""
    keys = [key for own in found for key in own]
    places = [sorted(members) for own in found for members in own.values()]
    phrase: Ints = np.repeat(np.arange(len(keys)), list(map(len, places)))
    label, first, last, _ = spans.only(np.array(list(chain.from_iterable(places))))
    heads = row_heads(corpus, first, phrase)
    bounds = zip(first[heads].tolist(), last[heads].tolist(), strict=True)
    texts = [" ".join(corpus.wording(start, end).split()) for start, end in bounds]
    rows = span_rows(corpus, first, last, heads, texts, [keys[i] for i in phrase[heads].tolist()])
    ptr = pointers(np.bincount(label[heads], minlength=len(found))).tolist()
    return [rows[ptr[i] : ptr[i + 1]] for i in range(len(found))]


def in_turn(phrases: Sequence[Sequence[PhraseRow]]) -> list[PhraseRow]:
    """Make one list for a record: each label's first phrase, then each one's second, and so on."""
    rows: dict[tuple[str, str], PhraseRow] = {}
    for row in filter(None, chain.from_iterable(zip_longest(*phrases))):
        rows.setdefault((row["key"], row["field"]), row)
    return list(rows.values())[: _SHOWN + 2 * (len(phrases) - 1)]

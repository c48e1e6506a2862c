"""The reasons for each label as people read them: whole terms, strongest first."""

from collections.abc import Sequence
from itertools import chain, pairwise, zip_longest
from typing import TYPE_CHECKING

import numpy as np

from ..core.hashing import Interner, hash_runs, mix
from ..core.kernel import kernel
from ..core.rows import PhraseRow
from ..core.sparse import Bools, Ints, pointers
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
    return _rows(corpus, *_strongest(corpus, spans), n_labels)


def _strongest(corpus: Corpus, spans: Reasons) -> tuple[Reasons, Ints]:
    """Return the spans of each label's strongest phrases, and number those phrases in order.

    A phrase is all the spans that have the same stems, and is as strong as the strongest of them.
    """
    order = np.lexsort((-spans.strength, spans.label))
    ranked = spans.only(order)
    ptr, words = _content(ranked.first, ranked.last, corpus.stop)
    keys = mix(hash_runs(corpus.hash.take(words), ptr), ranked.label)
    phrase, heads = Interner(len(keys)).add(keys)
    label, strength = ranked.label[heads], ranked.strength[heads]
    best = label.searchsorted(label)
    shown = (np.arange(len(heads)) - best < _SHOWN) & (strength >= _WEAKEST * strength[best])
    kept = np.flatnonzero(shown[phrase])
    kept = kept[np.lexsort((order[kept], phrase[kept]))]
    return ranked.only(kept), phrase[kept]


@kernel
def _content(first: Ints, last: Ints, stop: Bools) -> tuple[Ints, Ints]:
    """Return boundaries and words of each span, less stop words unless it has nothing else."""
    ptr = np.zeros(len(first) + 1, np.int64)
    words = np.empty((last - first + 1).sum(), np.int64)
    count = 0
    for span in range(len(first)):
        only_stop_words = stop[first[span] : last[span] + 1].all()
        for word in range(first[span], last[span] + 1):
            words[count] = word
            count += int(only_stop_words or not stop[word])
        ptr[span + 1] = count
    return ptr, words[:count]


def _merged(corpus: Corpus, spans: Reasons, touching: bool) -> Reasons:
    """Join a label's spans that overlap, and with `touching` those side by side in a clause."""
    label, first, last, strength = spans.only(np.lexsort((spans.first, spans.label)))
    offset = label.astype(np.int64) * (len(corpus.gap) + 1)  # so that no span reaches another's
    reach = np.maximum.accumulate(last + offset)
    joins = touching & (corpus.gap[first[1:]] < PUNCTUATION)
    heads = np.flatnonzero(np.append(True, (first + offset)[1:] > reach[:-1] + joins))
    ends, totals = np.maximum.reduceat(last, heads), np.add.reduceat(strength, heads)
    return Reasons(label[heads], first[heads], ends, totals)


def _rows(corpus: Corpus, spans: Reasons, phrase: Ints, n_labels: int) -> list[list[PhraseRow]]:
    """Write a row for each field of each phrase. `phrase`: (n_spans,), rising."""
    label, first, last, _ = spans
    heads = row_heads(corpus, first, phrase)
    ptr, words = _content(first[heads], last[heads], corpus.stop)
    stems = list(map(corpus.lexicon.stems.__getitem__, corpus.stem.take(words).tolist()))
    keys = [" ".join(stems[a:b]) for a, b in pairwise(ptr.tolist())]
    rows = span_rows(corpus, first, last, heads, corpus.wordings(first[heads], last[heads]), keys)
    bounds = pointers(np.bincount(label[heads], minlength=n_labels)).tolist()
    return [rows[a:b] for a, b in pairwise(bounds)]


def in_turn(phrases: Sequence[Sequence[PhraseRow]]) -> list[PhraseRow]:
    """Make one list for a record: each label's first phrase, then each one's second, and so on."""
    rows: dict[tuple[str, str], PhraseRow] = {}
    for row in filter(None, chain.from_iterable(zip_longest(*phrases))):
        rows.setdefault((row["key"], row["field"]), row)
    return list(rows.values())[: _SHOWN + 2 * (len(phrases) - 1)]

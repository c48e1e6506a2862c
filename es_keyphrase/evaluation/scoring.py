"""Precision, recall and F1 of ranked keywords against a record's own."""

from collections.abc import Sequence
from itertools import islice, pairwise
from typing import TypedDict

from ..text.analyzer import Analyzer

CUTS = (5, 10)


class KeywordScore(TypedDict):
    """Means over records, from 0 to 1, for the first `top` keywords."""

    top: int
    precision: float
    recall: float
    f1: float


def score_keywords(
    found: Sequence[Sequence[str]],
    gold: Sequence[Sequence[str]],
    analyzer: Analyzer,
    cuts: Sequence[int] = CUTS,
) -> list[KeywordScore]:
    """Compare each record's first distinct stemmed keywords with its stemmed gold ones.

    Precision is over the cut, however few keywords were found, and gold keywords that the text
    lacks count as missed. Records with no gold keyword are left out of the means.
    """
    pairs = zip(stem_keys(found, analyzer), stem_keys(gold, analyzer), strict=True)
    judged = [
        (list(dict.fromkeys(filter(None, ranked))), set(filter(None, wanted)))
        for ranked, wanted in pairs
        if any(wanted)
    ]
    records = max(len(judged), 1)
    scores: list[KeywordScore] = []
    for top in cuts:
        hits = [(len(wanted.intersection(ranked[:top])), len(wanted)) for ranked, wanted in judged]
        scores.append(
            {
                "top": top,
                "precision": sum(right / top for right, _ in hits) / records,
                "recall": sum(right / wanted for right, wanted in hits) / records,
                "f1": sum(2 * right / (top + wanted) for right, wanted in hits) / records,
            }
        )
    return scores


def stem_keys(lists: Sequence[Sequence[str]], analyzer: Analyzer) -> list[list[tuple[int, ...]]]:
    """Return each keyword as the keys of its stems."""
    corpus = analyzer.analyze_texts(text for texts in lists for text in texts)
    stems = corpus.hash.tolist()
    keys = (tuple(stems[a:b]) for a, b in pairwise(corpus.doc_ptr.tolist()))
    return [list(islice(keys, len(texts))) for texts in lists]

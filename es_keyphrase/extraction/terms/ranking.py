"""Ranking the terms of a subset of the records, and leaving near-repeats out of a list."""

from collections.abc import Iterable, Iterator

import numpy as np

from ...core.sparse import Floats, Ints

_SAME_RECORDS = 0.6  # the share of a term's records that a longer one must have to repeat it
_NUMERALS = {"ii": "2", "iii": "3"}  # `type II diabetes` repeats `type 2 diabetes`


def distinctiveness(counts: Ints, size: float, background: Ints, total: float) -> Floats:
    """Return how far each term sets a subset apart, or 0 for one that is no commoner there.

    `counts` of the subset's `size` records hold the terms, and `background` of all `total` do.
    This is the term's part in the divergence of the subset from the other records.
    """
    inside = counts / max(size, 1)
    overall = np.maximum(background, counts) / max(total, size, 1)
    # One record's worth of the overall rate, so that a term of the subset alone stays finite.
    outside = (np.maximum(background - counts, 0) + 1 + overall) / (max(total - size, 0) + 2)
    ratio = np.where(inside > overall, np.maximum(inside / outside, 1.01), 1)
    # A single record is weak evidence: discounting it lets shared terms pass chance ones.
    divergence: Floats = (counts - 0.75).clip(0) / max(size, 1) * np.log(ratio)
    return divergence


def without_repeats(ranked: Iterable[tuple[int, str, int]]) -> Iterator[int]:
    """Pass on the numbers of (number, stems, records) entries, less the near-repeats.

    An entry repeats a better one if either holds the other's words and has most of its records.
    """
    kept: dict[str, int] = {}
    inside: dict[str, int] = {}  # for each part of a kept entry, the most records of one
    for number, stems, records in ranked:
        if "ii" in stems:
            stems = " ".join(_NUMERALS.get(it, it) for it in stems.split())
        parts = parts_of(stems)
        if inside.get(stems, 0) >= _SAME_RECORDS * records or stems in kept:
            continue
        if any(part in kept and records >= _SAME_RECORDS * kept[part] for part in parts):
            continue
        kept[stems] = records
        for part in parts:
            inside[part] = max(inside.get(part, 0), records)
        yield number


def parts_of(key: str) -> list[str]:
    """Return the shorter unbroken runs of a phrase's stems."""
    stems = key.split()
    size = len(stems)
    return [" ".join(stems[i : i + n]) for n in range(1, size) for i in range(size - n + 1)]

"""The short vectors that find the records of a class: which phrases they keep, at what weight."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..core.sparse import Floats, Ints, Sparse, columns
from .weighting import unit_vectors

Sizes = tuple[int, int]
"""The phrases that a text of usual length keeps, and the most that a longer one does."""

_USUAL_TERMS = 128
_SHORT: tuple[Sizes, Sizes] = (24, 48), (16, 32)
_FULL: tuple[Sizes, Sizes] = (32, 32), (24, 24)
_MANY_CLASSES = 4
_MOST = 256


class Similarity(NamedTuple):
    weight: Floats  # (n_phrases,) float32
    stored: Sizes
    query: Sizes

    @classmethod
    def learned(cls, weight: Floats, idf: Floats, n_classes: int) -> "Similarity":
        """Weaken the idf in `weight` as far as q, whose range is log2 C, can take its place.

        A short vector would otherwise fill up with phrases too rare to be shared.
        """
        power = 1 / math.sqrt(math.log2(max(n_classes, 2)))
        softer = (weight * idf ** (power - 1)).astype(np.float32)
        return cls(softer, *(_SHORT if n_classes >= _MANY_CLASSES else _FULL))

    def vectors(self, counts: Sparse, term_ptr: Ints, sizes: Sizes) -> Sparse:
        """Keep more of a long text's phrases, by the square root of its number of terms."""
        kept = (sizes[0] * np.sqrt(np.diff(term_ptr) / _USUAL_TERMS)).astype(np.int64).clip(*sizes)
        return unit_vectors(counts, self.weight, most=kept)

    def to_arrays(self) -> dict[str, Any]:
        sizes = np.array([*self.stored, *self.query], np.int64)
        return {"similarity_weight": self.weight, "similarity_sizes": sizes}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Similarity":
        if "similarity_sizes" not in arrays:  # format 1, whose records hold vectors made so
            return cls(arrays["weight"], *_FULL)
        weight, sizes = columns(arrays, similarity_weight="f4", similarity_sizes="i8")
        stored, query = map(tuple, sizes.reshape(2, 2).tolist())
        in_range = all(0 < usual <= most <= _MOST for usual, most in (stored, query))
        if len(weight) != len(arrays["weight"]) or not in_range:
            raise ValueError("the similarity does not fit the phrases")
        return cls(weight, stored, query)

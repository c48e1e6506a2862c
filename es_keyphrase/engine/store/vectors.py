"""A vector as one string of tokens, and the query that scores it by the cosine.

A token names a phrase and a tier, which stands for the phrase's weight. The index knows only
whether a record has a token, so the query brings each tier's weight as a boost.
"""

import math
import string
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ...core.kernel import kernel
from ...core.resources import mapping_text
from ...core.sparse import Floats, Ints, Sparse, owners
from ...model import Model
from ...model.reading import Reading
from .layout import STEM_MARKER

Tiers = tuple[float, ...]
"""The weights that a stored vector can hold, lightest first."""

# A unit vector's weights gather round these two. They are irrational because an index that was
# mapped for format 1 can be searched by its norms, which must not be numbers that people type.
ONE_TIER: Tiers = (math.e / 20,)
TWO_TIERS: Tiers = (math.e / 20, math.e / 10)

DIGITS = string.digits + string.ascii_letters
_BASE = len(DIGITS)
_PLACES = 4  # enough for 14 million tokens
_DIGIT_BYTES = np.frombuffer(DIGITS.encode(), np.uint8)
_MARKER, _SPACE = ord(STEM_MARKER), ord(" ")
_NORM_DECIMALS = 7


def tiers_of(model: Model) -> Tiers:
    """The paper's vectors are binary, so one tier holds them exactly."""
    return ONE_TIER if model.settings.mining.binary else TWO_TIERS


def _nearest_tiers(weights: Floats, tiers: Tiers) -> Ints:
    return np.searchsorted([(light + heavy) / 2 for light, heavy in pairwise(tiers)], weights)


def _spell(numbers: Ints) -> tuple[str, Ints]:
    """Write each number as a token and a space. Return the text, and each token's boundaries.

    A token is the marker, then the number in base 62 with no leading zero.
    """
    characters, bounds = _tokens(numbers.astype(np.int64))
    return characters.tobytes().decode(), bounds


@kernel
def _tokens(numbers: Ints) -> tuple[Ints, Ints]:
    """Return the result of `_spell`, with the text as bytes."""
    characters = np.empty(len(numbers) * (_PLACES + 2), np.uint8)
    bounds = np.zeros(len(numbers) + 1, np.int64)
    for i in range(len(numbers)):
        number, at, places = int(numbers[i]), int(bounds[i]), 1
        for place in range(1, _PLACES):
            places += int(number >= _BASE**place)
        characters[at], characters[at + places + 1] = _MARKER, _SPACE
        for place in range(places, 0, -1):
            characters[at + place] = _DIGIT_BYTES[number % _BASE]
            number //= _BASE
        bounds[i + 1] = at + places + 2
    return characters[: bounds[-1]], bounds


def encode(vectors: Sparse, tiers: Tiers) -> tuple[list[str | None], list[float | None]]:
    """Return the tokens and the norm to store for each unit vector; None for an empty one."""
    tier = _nearest_tiers(vectors.values, tiers)
    text, bounds = _spell(vectors.ids * len(tiers) + tier)
    squares = np.bincount(owners(vectors.ptr), np.square(tiers)[tier], vectors.n_rows)
    return (
        [text[start:end].rstrip() or None for start, end in pairwise(bounds[vectors.ptr].tolist())],
        [norm or None for norm in np.sqrt(squares).round(_NORM_DECIMALS).tolist()],
    )


def slots(reading: Reading) -> list[dict[str, Any]]:
    """Return what each record's slot holds, but for the model's version."""
    model, related = reading.model, reading.related
    held: dict[str, Sequence[Any]] = {}
    if related is None or model.can_label:  # beside `related`, only the vote reads the phrases
        held["tokens"], held["norm"] = encode(reading.vectors(), tiers_of(model))
    if related is not None:
        norms = (related.norms * ONE_TIER[0]).round(_NORM_DECIMALS).tolist()
        held["related"] = encode(related.stored, ONE_TIER)[0]
        held["related_norm"] = [norm or None for norm in norms]
    return [dict(zip(held, values, strict=True)) for values in zip(*held.values(), strict=True)]


def term_clauses(field: str, ids: Ints, weights: Floats, tiers: Tiers) -> list[dict[str, Any]]:
    """Return a clause for each tier of each phrase. Their scores add up to the dot product."""
    numbers = ids[:, None] * len(tiers) + range(len(tiers))
    boosts = (weights[:, None] * np.array(tiers)).round(9)
    return [
        {"term": {field: {"value": token, "boost": boost}}}
        for token, boost in zip(
            _spell(numbers.ravel())[0].split(), boosts.ravel().tolist(), strict=True
        )
    ]


def over_norm(query: dict[str, Any], norm: str, script: bool) -> dict[str, Any]:
    """Divide a query's score by the field `norm`, which makes a dot product the cosine."""
    if script:
        source = {"source": mapping_text("cosine.painless"), "params": {"norm": norm}}
        return {"script_score": {"query": query, "script": source}}
    factor = {"field": norm, "modifier": "reciprocal", "missing": 1}
    return {"function_score": {"query": query, "functions": [{"field_value_factor": factor}]}}

"""What only fields of format 1 have. An index keeps them until its next `mine`.

Their vector is a `rank_features` field: an object with a key for each phrase.
"""

import math
import zlib
from itertools import pairwise
from typing import Any

import numpy as np

from ...core.sparse import Floats, Ints, Sparse
from .vectors import DIGITS

_SCALE = 4_096


def _names(version: str, ids: Ints) -> list[str]:
    """Name features: a digit and a letter for the model, then the id in base 62."""
    base, tag = len(DIGITS), zlib.crc32(version.encode())
    prefix = DIGITS[tag % 10] + DIGITS[10 + tag // 10 % 52]
    spelled = (
        "".join(DIGITS[id // base**place % base] for place in (3, 2, 1, 0)) for id in ids.tolist()
    )
    return [prefix + digits.removeprefix("0") for digits in spelled]


def slots(version: str, vectors: Sparse) -> list[dict[str, Any]]:
    """Return the `vector` and the `norm` to store for each unit vector."""
    # Whole numbers of 9 significant bits, which `rank_features` keeps exactly.
    fraction, exponent = np.frexp(vectors.values * _SCALE)
    weights = np.rint(np.ldexp(np.rint(fraction * 512), exponent - 9)).astype(int).tolist()
    features = list(zip(_names(version, vectors.ids), weights, strict=True))
    made = []
    for start, end in pairwise(vectors.ptr.tolist()):
        vector = {name: weight for name, weight in features[start:end] if weight}
        norm = round(math.hypot(*vector.values()), 4)
        if norm.is_integer():
            norm += 0.001  # or it would match a number typed into a query over all fields
        # A one-element array replaces the old features; an object would be merged with them.
        made.append({"vector": [vector], "norm": norm} if vector else {"vector": [], "norm": None})
    return made


def feature_clauses(field: str, version: str, ids: Ints, weights: Floats) -> list[dict[str, Any]]:
    """Return a clause for each phrase. Their scores add up to the dot product."""
    return [
        {"rank_feature": {"field": f"{field}.{name}", "linear": {}, "boost": boost}}
        for name, boost in zip(_names(version, ids), weights.tolist(), strict=True)
    ]


def least_confidence(stamp: Any) -> float:
    """Read what predictions were written with. Releases before 0.3 kept it only in their stamp."""
    try:
        return float(str(stamp).rpartition(":")[2])
    except ValueError:
        return 0.0

"""The vote of the nearest labelled records, which are the cluster's to find."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np

from ...mining.authority import Authority
from ...mining.weighting import Labelled
from ..paper import vote
from ..protocol import Batch, Cue, Opinion, Scheme
from ..shortlist import heads, row_best

_PROPOSED = 40


class Vote:
    """It learns and stores nothing, so every model has it."""

    name: ClassVar[str] = "vote"
    cues: ClassVar[tuple[Cue, ...]] = (
        Cue("share", "share", start=3, floor=0.3),
        Cue("root", "share", np.sqrt, start=2),
        Cue("lead", "share", lambda it: it / np.maximum(row_best(it), 1e-9), 1, multi_only=True),
    )

    @classmethod
    def learn(cls, batch: Batch, known: Labelled, scheme: Scheme) -> Self:
        return cls()

    def opinion(self, batch: Batch) -> Opinion:
        assert batch.neighbours is not None
        shares = vote(*batch.neighbours)
        return Opinion(
            lambda shortlist: {"share": shortlist.pick(shares)}, heads(shares, _PROPOSED)
        )

    def to_arrays(self) -> dict[str, Any]:
        return {}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], authority: Authority, scheme: Scheme) -> Self:
        return cls()

"""Phrases that bring a label by themselves, as the name of a diagnosis brings its code."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from ...core.sparse import Floats, Ints, columns
from ...mining.authority import Authority
from ...mining.weighting import Labelled
from ..noisy_or import Chances
from ..protocol import Batch, Cue, Opinion, Scheme
from ..shortlist import Shortlist, heads

_MEASURED = 150
_PROPOSED = 30
_SLIGHT = 0.003  # chances below this are all much the same


@dataclass(frozen=True, eq=False)
class Triggers:
    """It serves where a label answers to a part of a record: with several labels, or many."""

    name: ClassVar[str] = "triggers"
    cues: ClassVar[tuple[Cue, ...]] = (
        Cue("chance", "chance"),
        Cue("root", "chance", np.sqrt, start=2),
        Cue("log", "chance", lambda it: np.log1p(it / _SLIGHT)),
        # How far each signal overrates rare or common classes is made good here.
        Cue("size", "size", np.log1p, floor=-np.inf),
    )

    chances: Chances
    sizes: Ints  # (n_classes,) int32, the records of each

    @classmethod
    def learn(cls, batch: Batch, known: Labelled, scheme: Scheme) -> Self | None:
        if not (scheme.multi or scheme.shortlisted):
            return None
        sizes = np.bincount(known.labels.ids, minlength=known.n_classes).astype(np.int32)
        return cls(Chances.learn(batch, known.labels, known.n_classes), sizes)

    def opinion(self, batch: Batch) -> Opinion:
        found = self.chances.likeliest(batch, _MEASURED)

        def measures(shortlist: Shortlist) -> dict[str, Floats]:
            return {"chance": shortlist.pick(found), "size": shortlist.of_classes(self.sizes)}

        reasons = partial(self.chances.reasons, batch)
        return Opinion(measures, heads(found, _PROPOSED), reasons=reasons)

    def to_arrays(self) -> dict[str, Any]:
        return {**self.chances.to_arrays(), "sizes": self.sizes}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], authority: Authority, scheme: Scheme) -> Self:
        (sizes,) = columns(arrays, sizes="i4")
        if len(sizes) != len(scheme.classes) or sizes.min() < 0:
            raise ValueError("the sizes do not fit the classes")
        return cls(Chances.from_arrays(arrays, len(authority.table), len(sizes)), sizes)

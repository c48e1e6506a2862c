"""What speaks for a label's parent, which a rare code borrows from its parent and siblings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from ...core.sparse import Floats, Ints, Sparse, check_rows, columns
from ...mining.authority import Authority
from ...mining.matching import tally
from ...mining.weighting import Labelled
from ..neighbours import best_products
from ..noisy_or import Chances
from ..protocol import Batch, Cue, Opinion, Scheme
from ..reasons import Reasons
from ..shortlist import Shortlist, heads

_RARE = 20  # records, below which a class has something to borrow
_MEASURED = 50  # families
_PROPOSED = 10  # classes
_SLIGHT = 0.003
_BORROWED = 0.3  # what a reason for the parent is worth beside one for the label itself


@dataclass(frozen=True, eq=False)
class Family:
    """A family is a parent with its children. The records of all of them teach it."""

    name: ClassVar[str] = "family"
    cues: ClassVar[tuple[Cue, ...]] = (
        Cue("parent", "parent", np.sqrt, start=1),
        Cue("root", "inherited", np.sqrt, start=1),
        Cue("log", "inherited", lambda it: np.log1p(it / _SLIGHT)),
    )

    chances: Chances  # of families, whose numbers stay below that of the classes
    family: Ints  # (n_classes,) int32
    share: Floats  # (n_classes,) float32, of its family's records
    children: Sparse  # (n_families, n_classes), the largest shares

    @classmethod
    def of(cls, chances: Chances, family: Ints, share: Floats) -> Self:
        each = Sparse(np.arange(len(family) + 1), family, share)
        return cls(chances, family, share, heads(each.transposed(len(family)), _PROPOSED))

    @classmethod
    def learn(cls, batch: Batch, known: Labelled, scheme: Scheme) -> Self | None:
        ids: dict[str, int] = {}
        broader = map(scheme.hierarchy.broader, scheme.classes)
        family = np.array([ids.setdefault(it, len(ids)) for it in broader], np.int32)
        # A label teaches the family that it belongs to, and the one that it heads.
        headed = np.array([ids.get(label, -1) for label in scheme.classes], np.int32)
        both = np.stack([family, headed], axis=1)[known.labels.ids].ravel()
        taught = tally(both, np.ones(len(both), np.float32), 2 * known.labels.ptr)
        sizes = np.bincount(known.labels.ids, minlength=len(family))
        lent = np.bincount(taught.ids, minlength=len(ids))[family] > sizes
        if not (lent & (sizes < _RARE)).any():
            return None
        chances = Chances.learn(batch, taught, len(family))
        share = (sizes + 0.5) / np.bincount(family, sizes + 0.5)[family]
        return cls.of(chances, family, share.astype(np.float32))

    def opinion(self, batch: Batch) -> Opinion:
        n_classes = len(self.family)
        found = self.chances.likeliest(batch, _MEASURED)

        def measures(shortlist: Shortlist) -> dict[str, Floats]:
            families = Shortlist(self.family.take(shortlist.classes, mode="clip"), n_classes)
            parent = families.pick(found)
            return {"parent": parent, "inherited": parent * shortlist.of_classes(self.share)}

        def reasons(chosen: Sparse) -> Reasons:
            families = chosen._replace(ids=self.family.take(chosen.ids, mode="clip"))
            return self.chances.reasons(batch, families, _BORROWED)

        proposals = best_products(found, self.children, n_classes, _PROPOSED)
        return Opinion(measures, proposals, reasons=reasons)

    def to_arrays(self) -> dict[str, Any]:
        return {
            **self.chances.to_arrays(),
            "family": self.family,
            "share": self.share,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], authority: Authority, scheme: Scheme) -> Self:
        n_classes = len(scheme.classes)
        family, share = columns(arrays, family="i4", share="f4")
        check_rows(np.arange(n_classes + 1), family, n_classes, n_classes)
        if len(share) != n_classes or share.min() < 0:
            raise ValueError("the shares do not fit the classes")
        return cls.of(Chances.from_arrays(arrays, len(authority.table), n_classes), family, share)

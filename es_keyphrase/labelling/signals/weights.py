"""A linear model over a record's phrases and sub-words."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from ...core.sparse import Floats, Sparse, columns, pointers
from ...mining.authority import Authority
from ...mining.weighting import Labelled
from ..linear import Linear
from ..protocol import Batch, Cue, Opinion, Scheme
from ..reasons import Reasons, of_phrases
from ..shortlist import Shortlist, heads, row_best
from ..subwords import NONE, Subwords, beside, learn_subwords

_PLENTY = 50_000  # records, from which sub-words cost a shortlisted model much and gain it nothing
_MANY_PHRASES = 100_000
_CLOSE = 0.5  # a gap to the best margin counts less and less from about here
_MEASURED = 150
_PROPOSED = 50


@dataclass(frozen=True, eq=False)
class Weights:
    """Features are the Authority list's ids, then the sub-words'."""

    name: ClassVar[str] = "weights"
    cues: ClassVar[tuple[Cue, ...]] = (
        Cue("margin", "margin", start=4, floor=0.2),
        Cue("gap", "margin", lambda it: -np.log1p((row_best(it) - it) / _CLOSE)),
        Cue("shortfall", "margin", lambda it: np.minimum(it, 0), multi_only=True),
    )

    subwords: Subwords
    linear: Linear
    # In a unit vector a few words weigh as much as a whole record. With several labels that would
    # give each word's labels at once, so a text of fewer terms than this is weighed as a part.
    usual_terms: int
    shortlisted: bool

    @classmethod
    def learn(cls, batch: Batch, known: Labelled, scheme: Scheme) -> Self:
        subwords, vectors, n_phrases = NONE, batch.whole, len(batch.authority.table)
        if batch.authority.settings.binary:
            linear = _on_shared_phrases(vectors, n_phrases, known, scheme.multi)
        else:
            if not scheme.shortlisted or vectors.n_rows < _PLENTY:
                subwords, runs = learn_subwords(batch.corpus, batch.found, known)
                vectors = beside(vectors, runs, n_phrases) if len(subwords.table) else vectors
                del runs
            n_features = n_phrases + len(subwords.table)
            linear = Linear.train(vectors, n_features, n_phrases, known, scheme.multi)
        lengths = np.sort(np.diff(batch.found.stream.doc_ptr)[known.weights > 0])
        usual = int(lengths[len(lengths) // 20]) if scheme.multi else 0
        return cls(subwords, linear, usual, scheme.shortlisted)

    def opinion(self, batch: Batch) -> Opinion:
        def reasons(chosen: Sparse) -> Reasons:
            scaled = batch.whole._replace(values=batch.whole.values * self.linear.scale)
            return of_phrases(batch.found, scaled, self.linear.table, chosen)

        vectors = self._vectors(batch)
        if not self.shortlisted:
            margins = self.linear.margins(vectors)
            return Opinion(lambda it: {"margin": it.pick_dense(margins)}, reasons=reasons)
        sums = self.linear.best_sums(vectors, _MEASURED)

        def measures(shortlist: Shortlist) -> dict[str, Floats]:
            return {"margin": shortlist.pick(sums) + shortlist.of_classes(self.linear.bias)}

        return Opinion(measures, heads(sums, _PROPOSED), reasons=reasons)

    def _vectors(self, batch: Batch) -> Sparse:
        vectors = batch.whole
        if len(self.subwords.table):
            runs = self.subwords.vectors(batch.corpus, batch.found)
            vectors = beside(vectors, runs, len(batch.authority.table))
        if self.usual_terms:
            part = np.minimum(np.diff(batch.found.stream.doc_ptr) / self.usual_terms, 1)
            scale = np.repeat(np.sqrt(part).astype(np.float32), np.diff(vectors.ptr))
            vectors = vectors._replace(values=vectors.values * scale)
        return vectors

    def to_arrays(self) -> dict[str, Any]:
        return {
            **self.subwords.to_arrays(),
            "usual_terms": np.array([self.usual_terms], np.int64),
            **self.linear.to_arrays(),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], authority: Authority, scheme: Scheme) -> Self:
        subwords = Subwords.from_arrays(arrays)
        (usual,) = columns(arrays, usual_terms="i8")[0] if "usual_terms" in arrays else (0,)
        if usual < 0:
            raise ValueError("the usual length is out of range")
        n_features = len(authority.table) + len(subwords.table)
        linear = Linear.from_arrays(arrays, n_features, len(scheme.classes))
        return cls(subwords, linear, int(usual), scheme.shortlisted)


def _on_shared_phrases(vectors: Sparse, n_phrases: int, known: Labelled, multi: bool) -> Linear:
    """Train under the paper's rule, which in a small class lists every phrase of every record.

    When that makes too many, those of a single record are skipped, unless it is a label's name.
    """
    shared = np.bincount(vectors.ids, minlength=n_phrases) > (n_phrases > _MANY_PHRASES)
    shared[vectors.take(np.flatnonzero(known.weights == 0)).ids] = True
    n_shared = int(shared.sum())
    linear = Linear.train(vectors.only(shared), n_shared, n_shared, known, multi)
    return replace(linear, table=linear.table._replace(ptr=linear.table.ptr[pointers(shared)]))

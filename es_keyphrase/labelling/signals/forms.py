"""A linear model over words as they are written, for what their endings say and stems lose."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from ...core.hashing import SortedKeys, hash_strings
from ...core.sparse import Floats, Ints, columns
from ...mining.authority import Authority
from ...mining.matching import tally
from ...mining.weighting import Labelled, idf_and_q, unit_vectors
from ...text.corpus import Corpus
from ..linear import Linear
from ..protocol import Batch, Cue, Opinion, Scheme

_SEEN = 200_000  # words from which a collection's inflection is judged
# The share of words that are not the commonest form of their stem, from which forms are tried.
_INFLECTED = 0.22  # English has 0.14 to 0.19, Spanish 0.23 and Greek 0.28


@dataclass(frozen=True, eq=False)
class Forms:
    """It starts with no weight in the blend, and a model keeps it only if validation gives some."""

    name: ClassVar[str] = "forms"
    cues: ClassVar[tuple[Cue, ...]] = (Cue("margin", "margin"),)

    table: SortedKeys  # the folded words that two records or more hold
    weight: Floats  # (n_words,) float32
    linear: Linear

    @classmethod
    def learn(cls, batch: Batch, known: Labelled, scheme: Scheme) -> Self | None:
        if scheme.shortlisted or batch.authority.settings.binary:
            return None
        # The folds and the model must agree, so all of them look at all the records.
        if batch.of_source("inflection", inflection) < _INFLECTED:
            return None
        stream, amounts = batch.found.stream, batch.found.prominence
        keys, ids = _words(batch.corpus, stream.first)
        counts = tally(ids, amounts, stream.doc_ptr)
        shared = np.bincount(counts.ids, minlength=len(keys)) > 1
        counts, table = counts.only(shared), SortedKeys(keys[shared])
        idf, q = idf_and_q(counts, len(table), known)
        weight = (idf * np.sqrt(q)).astype(np.float32)
        vectors = unit_vectors(counts, weight)
        return cls(table, weight, Linear.train(vectors, len(table), 0, known, scheme.multi))

    def opinion(self, batch: Batch) -> Opinion:
        stream, amounts = batch.found.stream, batch.found.prominence
        keys, ids = _words(batch.corpus, stream.first)
        counts = tally(self.table.find(keys)[ids], amounts, stream.doc_ptr)
        margins = self.linear.margins(unit_vectors(counts, self.weight))
        return Opinion(lambda shortlist: {"margin": shortlist.pick_dense(margins)})

    def to_arrays(self) -> dict[str, Any]:
        return {"keys": self.table.keys, "word_weight": self.weight, **self.linear.to_arrays()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], authority: Authority, scheme: Scheme) -> Self:
        keys, weight = columns(arrays, keys="i8", word_weight="f4")
        if len(keys) != len(weight):
            raise ValueError("the word forms do not fit their weights")
        linear = Linear.from_arrays(arrays, len(keys), len(scheme.classes))
        return cls(SortedKeys(keys), weight, linear)


def inflection(corpus: Corpus) -> float:
    """Return the share of words, less stop words, that are not their stem's commonest form."""
    step = 1 + len(corpus.stop) // _SEEN
    places = np.flatnonzero(~corpus.stop[::step]) * step
    _, first, uses = np.unique(_words(corpus, places)[1], return_index=True, return_counts=True)
    stems = corpus.lexicon.form_stem.values[corpus.form[places[first]]]
    commonest = np.zeros(stems.max(initial=0) + 1, np.int64)
    np.maximum.at(commonest, stems, uses)
    return float(uses.sum() - commonest.sum()) / max(len(places), 1)


def _words(corpus: Corpus, places: Ints) -> tuple[Ints, Ints]:
    """Return the sorted keys of the folded words at some places, and which one each place has."""
    forms = corpus.form.take(places)
    used, words = np.flatnonzero(np.bincount(forms)), corpus.lexicon.words
    hashes = hash_strings([words[form] for form in used.tolist()])
    keys, of_used = np.unique(hashes, return_inverse=True)
    of_form = np.zeros(forms.max(initial=0) + 1, np.int32)
    of_form[used] = of_used
    return keys, of_form.take(forms)

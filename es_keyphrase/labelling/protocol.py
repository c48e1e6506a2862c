"""What a signal is: one source of evidence for labels, which the calibration blends with the rest.

A signal is one file in `signals/`, and one entry in `signals.KINDS`. It learns from examples,
once for the model and once for each fold of validation, and stores arrays as a part of the model.
Given a batch of records it measures each shortlisted class. Its cues turn those measures into the
numbers that the calibration weighs. A model that lacks a signal's part answers without it.
"""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from ..core.sparse import Floats, Ints, Sparse
from ..core.threads import lazy
from ..files import Vocabulary
from ..mining.authority import Authority, Found
from ..mining.matching import tally
from ..mining.settings import Curation
from ..mining.weighting import Labelled
from ..text.analyzer import Analyzer
from ..text.corpus import Corpus
from .encoder_files import Pinned
from .hierarchy import Hierarchy
from .reasons import Reasons
from .shortlist import Shortlist


class Choices(Protocol):
    """The model's settings, as far as signals read them."""

    @property
    def label_vocabulary(self) -> Vocabulary: ...

    @property
    def curation(self) -> Curation: ...

    @property
    def embeddings(self) -> Pinned | None: ...


@dataclass(frozen=True)
class Scheme:
    """The labels to choose from, and all else that is the same in every fold."""

    classes: Sequence[str]
    multi: bool  # a record may have several labels
    shortlisted: bool  # the classes are too many to weigh each for every record
    hierarchy: Hierarchy
    analyzer: Analyzer
    settings: Choices


class Neighbours(NamedTuple):
    hits: Sparse  # (n_docs, n_records): the similarities of each record's nearest labelled ones
    labels: Sparse  # (n_records, n_classes); ids past the model's are labels added since mining


@dataclass
class Source:
    """All the records of one run of learning, and what has been worked out for them."""

    corpus: Corpus
    results: dict[str, Any] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)


@dataclass
class Batch:
    """Records as signals see them. In learning they are the `rows` of a `source`."""

    corpus: Corpus
    authority: Authority
    found: Found
    neighbours: Neighbours | None = None
    source: Source | None = None
    rows: Ints | None = None

    @lazy
    def whole(self) -> Sparse:
        """Unit vectors of all the phrases, (n_docs, n_phrases)."""
        return self.authority.whole(self.found.counts)

    @lazy
    def affirmed(self) -> Sparse:
        """The listed phrases that each record holds without denying them, (n_docs, n_phrases)."""
        stream, matches = self.found.stream, self.found.matches
        denied = self.corpus.negated.take(stream.first).take(matches.start)
        counted = (self.authority.weight.take(matches.ids) > 0) & ~denied
        ids = np.where(counted, matches.ids, np.int32(-1))
        return tally(ids, np.ones(len(ids), np.float32), matches.doc_ptr)

    @lazy
    def evidence(self) -> Floats:
        """How much the known phrases give to go on, (n_docs,)."""
        return self.authority.evidence(self.corpus, self.found)

    def once(self, name: str, compute: Callable[[Corpus], Any]) -> Any:
        """Return an array with a row for each record, which the folds of learning share.

        This is for costly work that does not depend on labels.
        """
        result = self.of_source(name, compute)
        return result if self.rows is None else result[self.rows]

    def of_source(self, name: str, compute: Callable[[Corpus], Any]) -> Any:
        """Return something of all the records of a run of learning, worked out once."""
        if self.source is None:
            return compute(self.corpus)
        with self.source.lock:
            if name not in self.source.results:
                self.source.results[name] = compute(self.source.corpus)
        return self.source.results[name]


def raw_texts(corpus: Corpus) -> list[str]:
    """Return each record's text as it was given, one field a line."""
    bounds = pairwise(corpus.doc_segments.tolist())
    return ["\n".join(corpus.segment_texts[start:end]) for start, end in bounds]


class Cue(NamedTuple):
    """One term of the blend: a function of one measure, from (n_docs, width) to the same."""

    name: str  # under which a model stores its coefficient, so it never changes
    measure: str
    of: Callable[[Floats], Floats] = lambda values: values
    start: float = 0  # the coefficient before fitting, and with too little to validate on
    floor: float = 0  # the least coefficient; 0 keeps good evidence from ever counting against
    multi_only: bool = False


class Opinion(NamedTuple):
    """What one signal makes of a batch."""

    measures: Callable[[Shortlist], Mapping[str, Floats]]
    # (n_docs, n_classes): the classes to shortlist, best first, if it has any to add.
    proposals: Sparse | None = None
    # (n_docs,) from 0 to 1: how far the signal can answer a record by itself, even if none of its
    # phrases is known. None for a signal that is worth only as much as the phrases are.
    trust: Floats | None = None
    # The words that speak for the labels given, which are (n_docs, n_classes).
    reasons: Callable[[Sparse], Reasons] | None = None


class Signal(Protocol):
    name: ClassVar[str]  # also of its part of the model
    cues: ClassVar[tuple[Cue, ...]]

    @classmethod
    def learn(cls, batch: Batch, known: Labelled, scheme: Scheme) -> Self | None:
        """Learn from the records of a batch, or return None if the signal does not apply."""

    def opinion(self, batch: Batch) -> Opinion: ...

    def to_arrays(self) -> dict[str, Any]: ...

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], authority: Authority, scheme: Scheme) -> Self:
        """Raise ValueError for arrays that do not fit the model."""

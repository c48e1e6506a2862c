"""Short dense vectors for phrases and classes, through which many classes share what they learn.

A class with a few records comes to lie near those that share its words or its records, and so is
found by phrases that none of its own records had. The vectors are fitted by a softmax over a
sample of the classes, with Adagrad.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from ...core.kernel import kernel
from ...core.sparse import Floats, Ints, Sparse, best_places, columns, end_to_end, owners
from ...mining.authority import Authority
from ...mining.stream import Streamer
from ...mining.weighting import Labelled, unit_vectors
from ..linear import dense_product
from ..protocol import Batch, Cue, Opinion, Scheme
from ..shortlist import Shortlist, row_best
from ..subwords import NONE, Subwords, learn_subwords

_DIMENSIONS = 128
_FEWEST = 1_000  # labelled records in a fold, below which nothing is gained
_PHRASES = 150_000  # the commonest
_READ = 64  # of a record's features, the heaviest
_EPOCHS = (4, 10)  # the fewest and the most
_VISITS = 1_000_000  # of records, aimed at
_STEP = 256  # records at a time; their labels, and as many drawn at random, make the sample
_DROPPED = 0.2  # of a record's phrases at each visit, so that no one phrase is relied on
_RATES = (1.0, 0.6)  # for phrases and for classes
_COMMON = 3_000  # classes that are scored for every record
_PROPOSED = 20
_UNLIKELY = 9.0  # log-probabilities further below zero are all the same


@dataclass(frozen=True, eq=False)
class Topics:
    name: ClassVar[str] = "topics"
    cues: ClassVar[tuple[Cue, ...]] = (Cue("log", "log"),)
    spelled: ClassVar[bool] = False  # its features are sub-words, in the place of phrases

    subwords: Subwords
    rows: Ints  # (n_features,) int32, each one's row of `phrases`; row 0 is all zeros
    phrases: Ints  # (n_rows, _DIMENSIONS) int8
    classes: Ints  # (n_classes, _DIMENSIONS) int8
    scale: float  # of the product of two such rows
    prior: Floats  # (n_classes,) float32, the log of each class's size

    @classmethod
    def learn(cls, batch: Batch, known: Labelled, scheme: Scheme) -> Self | None:
        docs = np.flatnonzero(np.diff(known.labels.ptr))
        if not scheme.shortlisted or len(docs) < _FEWEST:
            return None
        subwords = learn_subwords(batch.corpus, batch.found, known)[0] if cls.spelled else NONE
        names, named = _named(batch.authority, known.labels, scheme)
        vectors = end_to_end([cls._read(batch, subwords).take(docs), cls._read(names, subwords)])
        labels = end_to_end([known.labels.take(docs), named])
        n_features = len(subwords.table if cls.spelled else batch.authority.table)
        records = np.bincount(vectors.ids, minlength=n_features)
        kept = np.argsort(-records, kind="stable")[: min(_PHRASES, np.count_nonzero(records > 1))]
        rows = np.zeros(len(records), np.int32)
        rows[kept] = np.arange(1, len(kept) + 1)
        ids = rows[vectors.ids]
        vectors = Sparse(vectors.ptr, ids, vectors.values * (ids > 0))
        prior = np.log(np.bincount(known.labels.ids, minlength=known.n_classes) + 0.5)
        prior = prior.astype(np.float32)
        phrases, classes = _fit(vectors, len(kept) + 1, labels, prior)
        steps = [max(float(np.abs(it).max()), 1e-9) / 127 for it in (phrases, classes)]
        levels = [
            np.rint(it / step).astype(np.int8)
            for it, step in zip((phrases, classes), steps, strict=True)
        ]
        return cls(subwords, rows, levels[0], levels[1], steps[0] * steps[1], prior)

    @classmethod
    def _read(cls, batch: Batch, subwords: Subwords) -> Sparse:
        counts, weight = batch.found.counts, batch.authority.weight
        if cls.spelled:
            counts, weight = subwords.counts(batch.corpus, batch.found), subwords.weight
        return unit_vectors(counts, weight, most=np.full(counts.n_rows, _READ))

    def opinion(self, batch: Batch) -> Opinion:
        vectors = self._read(batch, self.subwords)
        points = dense_product(self.rows[vectors.ids], vectors.values, vectors.ptr, self.phrases)

        def measures(shortlist: Shortlist) -> dict[str, Floats]:
            known = (shortlist.classes >= 0) & (shortlist.classes < len(self.prior))
            classes = np.where(known, shortlist.classes, np.int32(0))
            logits = _products(classes, points, self.classes) * self.scale + self.prior[classes]
            logits = np.where(known, logits, np.float32(-1e9))
            logits -= row_best(logits)
            logits -= np.log(np.exp(logits).sum(axis=1, keepdims=True))
            return {"log": np.maximum(logits + _UNLIKELY, 0)}

        return Opinion(measures, None if self.spelled else self._proposals(points))

    def _proposals(self, points: Floats) -> Sparse:
        """Return the likeliest common classes, often too broad to have words of their own."""
        common, targets = self._common
        logits = (points @ targets + self.prior[common]).ravel()
        ptr, best = best_places(logits, np.arange(len(points) + 1) * len(common), _PROPOSED)
        return Sparse(ptr, common[best % len(common)], logits[best])

    @cached_property
    def _common(self) -> tuple[Ints, Floats]:
        common = np.argsort(-self.prior, kind="stable")[:_COMMON].astype(np.int32)
        return common, self.classes[common].T * np.float32(self.scale)

    def to_arrays(self) -> dict[str, Any]:
        vectors = {"phrases": self.phrases.ravel(), "classes": self.classes.ravel()}
        rest = {"rows": self.rows, "scale": np.array([self.scale]), "prior": self.prior}
        return self.subwords.to_arrays() | vectors | rest

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], authority: Authority, scheme: Scheme) -> Self:
        rows, phrases, classes = columns(arrays, rows="i4", phrases="i1", classes="i1")
        (scale,), prior = columns(arrays, scale="f8", prior="f4")
        classes = classes.reshape(len(scheme.classes), -1)
        phrases = phrases.reshape(-1, classes.shape[1])
        in_range = 0 <= rows.min(initial=0) <= rows.max(initial=0) < len(phrases) and scale < 1e6
        subwords = Subwords.from_arrays(arrays)
        n_features = len(subwords.table if cls.spelled else authority.table)
        if not in_range or (len(rows), len(prior)) != (n_features, len(classes)):
            raise ValueError("the topics do not fit the model")
        return cls(subwords, rows, phrases, classes, float(scale), prior)


class SpelledTopics(Topics):
    """The same over sub-words. Two models that err differently do better than one of both."""

    name: ClassVar[str] = "spelled_topics"
    spelled: ClassVar[bool] = True


def _named(authority: Authority, labels: Sparse, scheme: Scheme) -> tuple[Batch, Sparse]:
    """Return the names of the classes in `labels` as further records, and their own labels."""
    names = {it.id: it.name for it in scheme.settings.label_vocabulary.concepts}
    named = [i for i in np.unique(labels.ids).tolist() if scheme.classes[i] in names]
    corpus = scheme.analyzer.analyze_texts(names[scheme.classes[i]] for i in named)
    stream = Streamer(scheme.analyzer, scheme.settings.curation, keep_stop_words=False)(corpus)
    own = Sparse(np.arange(len(named) + 1), np.array(named, np.int32), np.ones(len(named), "f4"))
    return Batch(corpus, authority, authority.find(corpus, stream)), own


def _fit(vectors: Sparse, n_rows: int, labels: Sparse, prior: Floats) -> tuple[Floats, Floats]:
    """Return the vectors of the phrases and of the classes."""
    random, n_docs, n_classes = np.random.default_rng(0), vectors.n_rows, len(prior)
    phrases = np.zeros((n_rows, _DIMENSIONS), np.float32)
    classes = random.standard_normal((n_classes, _DIMENSIONS), np.float32)
    classes *= 0.3 / math.sqrt(_DIMENSIONS)
    phrase_squares, class_squares = np.ones(n_rows, np.float32), np.ones(n_classes, np.float32)
    # A class that is seldom in the sample stands for those that are not, and counts the more.
    sampled = -np.expm1(-_STEP * (np.exp(prior) / n_docs + 1 / n_classes))
    offset = (prior - np.log(sampled)).astype(np.float32)
    for _ in range(np.clip(round(_VISITS / n_docs), *_EPOCHS)):
        for docs in np.array_split(random.permutation(n_docs), n_docs // _STEP):
            (ptr, ids, values), own = vectors.take(docs), labels.take(docs)
            values *= (random.random(len(values)) >= _DROPPED) / np.float32(1 - _DROPPED)
            sample = np.unique(np.append(own.ids, random.integers(0, n_classes, _STEP)))
            right = owners(own.ptr), sample.searchsorted(own.ids)
            points, targets = dense_product(ids, values, ptr, phrases), classes[sample]
            errors = points @ targets.T
            errors += offset[sample]
            errors[right] += prior[own.ids] - offset[own.ids]
            errors -= row_best(errors)
            np.exp(errors, out=errors)
            errors *= (np.diff(own.ptr) / errors.sum(axis=1)).astype(np.float32)[:, None]
            errors[right] -= 1
            slopes = errors.T @ points
            class_squares[sample] += np.einsum("ij,ij->i", slopes, slopes)
            slopes *= (_RATES[1] / np.sqrt(class_squares[sample]))[:, None]
            classes[sample] = targets - slopes
            _step(ids, values, ptr, errors @ targets, phrases, phrase_squares)
    return phrases, classes


@kernel
def _products(classes: Ints, points: Floats, table: Ints) -> Floats:
    """Multiply each record's point, (n_docs, n_dimensions), by its `classes`' rows of `table`."""
    products = np.empty(classes.shape, np.float32)
    for doc in range(len(classes)):
        for place in range(classes.shape[1]):
            total, row = 0.0, table[classes[doc, place]]
            for j in range(len(row)):
                total += float(points[doc, j]) * int(row[j])
            products[doc, place] = total
    return products


@kernel
def _step(
    ids: Ints, values: Floats, ptr: Ints, slopes: Floats, table: Floats, squares: Floats
) -> None:
    """Move the rows of `table` that `dense_product` read against `slopes`, (n_docs, n_dimensions).

    squares: (n_ids,) Adagrad's running sums, which slow a row down as it is learned.
    """
    for doc in range(len(slopes)):
        slope, square = slopes[doc], 0.0
        for j in range(len(slope)):
            square += float(slope[j]) ** 2
        for i in range(ptr[doc], ptr[doc + 1]):
            squares[ids[i]] += square * float(values[i]) ** 2
            size = np.float32(_RATES[0] * float(values[i]) / math.sqrt(squares[ids[i]]))
            row = table[ids[i]]
            for j in range(len(row)):
                row[j] -= size * slope[j]

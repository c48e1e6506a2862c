"""What a text means to a sentence encoder, which needs no word in common with the examples."""

import logging
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from ...core.errors import ModelError
from ...core.rows import Progress, silent
from ...core.sparse import Floats, Ints, Sparse, columns
from ...mining.authority import Authority
from ...mining.weighting import Labelled
from ..encoder import open_encoder, unit
from ..encoder_files import Pinned
from ..encoder_fit import fit
from ..protocol import Batch, Cue, Opinion, Scheme, Source, raw_texts
from ..shortlist import FEW_CLASSES, Shortlist, row_best

_PROPOSED = 30
_CELLS = 4_000_000  # records times classes that are compared at a time
_EVEN = 0.1  # the least share of a sphere in the spread that `_whitening` undoes
_JUDGED = 2_000  # records that show how close the collection's own texts come to a class
_REMOTE = 0.02  # of those, the share that is not trusted in full
_UNREAD = 0.1  # the share of unread records from which the user is told
# Trust ends this share of the way from there down to where a text on another subject is. That
# leaves room for translations and short texts, which are a little farther than the records.
_REACH = 0.35
# Encoders differ in how near unrelated texts are. A collection is about few of these, if any.
_STRANGERS = (
    "The home side won the final after extra time, and the crowd stayed to sing.",
    "Simmer the onions in butter, then add the rice and a ladle of stock.",
    "Rain will spread from the west overnight, with frost on higher ground.",
    "The parliament passed the budget after three days of debate.",
    "Please find enclosed our invoice, which is due within thirty days.",
    "The orchestra opened the evening with a symphony that is seldom played.",
    "Restart the router and check that the cable is plugged in.",
    "The fortress was built in the twelfth century and rebuilt after a siege.",
    "Wolves hunt in packs and may roam far from their dens in winter.",
)


@dataclass(frozen=True, eq=False)
class Embeddings:
    """It measures the cosine to each class's centre. Among few classes it also measures a linear
    model's margin, and the cosine to what the class is called."""

    name: ClassVar[str] = "embeddings"
    cues: ClassVar[tuple[Cue, ...]] = (
        Cue("margin", "margin", start=3),
        Cue("cosine", "cosine", multi_only=True),
        Cue("gap", "cosine", lambda it: 10 * (it - row_best(it)), start=1),
        Cue("name", "name", lambda it: 10 * it, start=0.2),
    )

    encoder: Pinned
    centres: Floats  # (n_classes, n_dimensions) mean vectors; zeros for a class with no example
    # Of all the records. It is taken off, since some encoders crowd every text into one corner.
    mean: Floats  # (n_dimensions,)
    whitening: Floats  # (n_dimensions, n_dimensions)
    weights: Floats  # (n_classes, n_dimensions), or no rows among many classes
    bias: Floats  # (n_classes,), or empty
    names: Floats  # as `weights`: whitened unit vectors of the classes' names, or zeros
    # The cosines to the nearest centre at which a text starts to be on the subject, and wholly is.
    closeness: tuple[float, float]

    @classmethod
    def learn(cls, batch: Batch, known: Labelled, scheme: Scheme) -> Self | None:
        pinned = scheme.settings.embeddings
        if pinned is None:
            return None
        docs = np.flatnonzero(np.diff(known.labels.ptr))
        vectors = _vectors(batch, pinned, docs)
        is_read = vectors.any(axis=1)
        if batch.rows is None and (~is_read).sum() > _UNREAD * len(docs):  # not again in each fold
            logging.getLogger("es_keyphrase").warning(
                "The encoder %s cannot read %d of the %d labelled records, so they are labelled by "
                "their phrases alone. Give `embeddings=` one that knows their language.",
                *(pinned.name, (~is_read).sum(), len(docs)),
            )
        vectors, known = vectors[is_read], known.take(docs[is_read])
        if not len(vectors):
            return None
        mean, members = vectors.mean(axis=0), known.members
        sums: Floats = np.zeros((known.n_classes, len(mean)), np.float32)
        for label in np.flatnonzero(np.diff(members.ptr)).tolist():
            sums[label] = vectors[members.row(label)[0]].sum(axis=0)
        sizes = np.diff(members.ptr).astype(np.float32)[:, None]
        whitening = _whitening(vectors, sums / np.maximum(sizes, 1), known.labels)
        names = _names(batch, pinned, scheme)
        is_named = names.any(axis=1, keepdims=True)
        if known.n_classes > FEW_CLASSES:  # among few, the given names are records themselves
            sums, sizes = sums + names, sizes + is_named
            weights = names = np.zeros((0, len(mean)), np.float32)
            bias = np.zeros(0, np.float32)
        else:
            names = unit(
                (names - names.sum(axis=0) / max(is_named.sum(), 1)) @ whitening * is_named
            )
            weights, bias = fit(unit(vectors - mean), known, scheme.multi)
        closeness = _closeness(vectors, sums, known, open_encoder(pinned).encode(_STRANGERS))
        centres = sums / np.maximum(sizes, 1)
        return cls(pinned, centres, mean, whitening, weights, bias, names, closeness)

    @cached_property
    def _directions(self) -> Floats:
        return unit(self.centres)

    @cached_property
    def _whitened(self) -> Floats:
        held = self.centres.any(axis=1, keepdims=True)
        return unit((self.centres - self.mean) @ self.whitening * held)

    def opinion(self, batch: Batch) -> Opinion:
        vectors = _vectors(batch, self.encoder, np.arange(len(batch.corpus)))
        if vectors.shape[1] != len(self.mean):
            raise ModelError("The model does not fit its own encoder. Mine or train again.")
        nearest = _nearest(vectors, self._directions, _PROPOSED)
        cosines = _products(vectors, self._directions, nearest)
        low, high = self.closeness
        trust = np.clip((cosines.max(axis=1) - low) / (high - low), 0, 1) * vectors.any(axis=1)

        def measures(shortlist: Shortlist) -> dict[str, Floats]:
            centred = (vectors - self.mean) * vectors.any(axis=1, keepdims=True)
            whitened = unit(np.einsum("ij,jk->ik", centred, self.whitening))
            found = {"cosine": _products(whitened, self._whitened, shortlist.classes)}
            if len(self.bias):
                margins = _products(unit(centred), self.weights, shortlist.classes)
                found["margin"] = margins + self.bias.take(shortlist.classes, mode="clip")
                found["name"] = _products(whitened, self.names, shortlist.classes)
            return found

        ptr = np.arange(len(vectors) + 1) * nearest.shape[1]
        return Opinion(measures, Sparse(ptr, nearest.ravel(), cosines.ravel()), trust)

    def to_arrays(self) -> dict[str, Any]:
        return {
            "centres": self.centres.astype(np.float16).ravel(),
            "mean": self.mean,
            "whitening": self.whitening.ravel(),
            "weights": self.weights.ravel(),
            "bias": self.bias,
            "names": self.names.ravel(),
            "closeness": np.array(self.closeness),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], authority: Authority, scheme: Scheme) -> Self:
        centres, mean, whitening = columns(arrays, centres="f2", mean="f4", whitening="f4")
        weights, bias, (low, high) = columns(arrays, weights="f4", bias="f4", closeness="f8")
        pinned, n_classes = scheme.settings.embeddings, len(scheme.classes)
        if pinned is None or len(bias) not in (0, n_classes) or not low < high:
            raise ValueError("the embeddings do not fit the model")
        width = len(mean)
        centres = centres.reshape(n_classes, width).astype(np.float32)
        whitening, weights = whitening.reshape(width, width), weights.reshape(len(bias), width)
        names = columns(arrays, names="f4")[0].reshape(weights.shape)
        return cls(pinned, centres, mean, whitening, weights, bias, names, (low, high))


class _Encoded:
    """The vectors of a source's records. Each is made when a fold first needs it, so that records
    with no label, which may be most of an index, cost nothing."""

    def __init__(self, source: Source, pinned: Pinned) -> None:
        self._source, self._encoder = source, open_encoder(pinned)
        self._vectors = np.zeros((len(source.corpus), self._encoder.n_dimensions), np.float32)
        self._is_made = np.zeros(len(source.corpus), np.bool_)
        self._lock = threading.Lock()

    @classmethod
    def of(cls, source: Source, pinned: Pinned) -> "_Encoded":
        with source.lock:
            if Embeddings.name not in source.results:
                source.results[Embeddings.name] = cls(source, pinned)
        encoded: _Encoded = source.results[Embeddings.name]
        return encoded

    def make(self, rows: Ints, progress: Progress = silent) -> None:
        with self._lock:
            if len(new := rows[~self._is_made[rows]]):
                texts = raw_texts(self._source.corpus.take(new))
                self._vectors[new] = self._encoder.encode(texts, progress)
                self._is_made[new] = True

    def take(self, rows: Ints) -> Floats:
        self.make(rows)
        return self._vectors[rows]


def encode_ahead(source: Source, known: Labelled, scheme: Scheme, progress: Progress) -> None:
    """Do the long part of learning in the caller's thread, where it can be seen and interrupted."""
    if (pinned := scheme.settings.embeddings) and known.n_classes > 1:
        _Encoded.of(source, pinned).make(np.flatnonzero(np.diff(known.labels.ptr)), progress)


def _vectors(batch: Batch, pinned: Pinned, docs: Ints) -> Floats:
    """Return the vectors of some of a batch's records, (len(docs), n_dimensions)."""
    if batch.source is None:
        return open_encoder(pinned).encode(raw_texts(batch.corpus))[docs]
    return _Encoded.of(batch.source, pinned).take(docs if batch.rows is None else batch.rows[docs])


def _names(batch: Batch, pinned: Pinned, scheme: Scheme) -> Floats:
    """Return the vector of each class's name, or zeros, (n_classes, n_dimensions).

    Among few classes a label with no name stands for one: `card_arrival` says as much as several
    examples do. Where labels are only codes, validation gives their cue no weight.
    """
    names, few = scheme.settings.label_vocabulary.names, len(scheme.classes) <= FEW_CLASSES
    texts = [names.get(it, it.replace("_", " ") if few else "") for it in scheme.classes]
    vectors: Floats = replace(batch, rows=None).once(
        "name embeddings", lambda _: open_encoder(pinned).encode(texts)
    )
    return vectors


def _whitening(vectors: Floats, centres: Floats, labels: Sparse) -> Floats:
    """Return the matrix that shrinks the directions in which the records of one class differ.

    The fewer the records, the less is known of those directions, and the less it does.
    """
    n_docs, width = vectors.shape
    residuals = vectors - centres[labels.ids[labels.ptr[:-1]]]
    spread = (residuals.T @ residuals).astype(np.float64)
    spread *= width / max(np.trace(spread), 1e-6)
    even = _EVEN + (1 - _EVEN) * width / (width + n_docs)
    variances, axes = np.linalg.eigh((1 - even) * spread + even * np.eye(width))
    return np.asarray(axes / np.sqrt(variances), np.float32)


def _closeness(
    vectors: Floats, sums: Floats, known: Labelled, strangers: Floats
) -> tuple[float, float]:
    """Find how near the records come to a centre, each left out of its own classes' centres."""
    docs = np.arange(0, len(vectors), 1 + len(vectors) // _JUDGED)
    best = []
    for doc, classes in zip(docs, _nearest(vectors[docs], unit(sums), _PROPOSED), strict=True):
        is_own = np.isin(classes, known.labels.row(int(doc))[0])
        best.append((unit(sums[classes] - is_own[:, None] * vectors[doc]) @ vectors[doc]).max())
    remote, usual = np.quantile(best, [_REMOTE, 0.5]).tolist()
    strange = float(np.median((strangers @ unit(sums).T).max(axis=1)))
    # In a collection about everything, strangers are as near as its own records.
    return remote - _REACH * max(remote - strange, usual - remote, 0.03), remote


def _nearest(vectors: Floats, centres: Floats, size: int) -> Ints:
    """Return the `size` classes with the nearest centres, (n_docs, size), in no order."""
    size, step = min(size, len(centres)), 1 + _CELLS // len(centres)
    nearest = np.empty((len(vectors), size), np.int32)
    for start in range(0, len(vectors), step):
        cosines = vectors[start : start + step] @ centres.T
        nearest[start : start + step] = np.argpartition(cosines, -size, axis=1)[:, -size:]
    return nearest


def _products(vectors: Floats, table: Floats, classes: Ints) -> Floats:
    """Multiply each record's vector by the rows of `table` that its row of `classes` names.

    A product of whole matrices would round differently as the batch changes.
    """
    products = np.empty(classes.shape, np.float32)
    for doc, vector in enumerate(vectors):
        products[doc] = np.einsum("ij,j->i", table.take(classes[doc], axis=0, mode="clip"), vector)
    return products

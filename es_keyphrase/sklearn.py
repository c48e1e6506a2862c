"""Estimators for scikit-learn that take plain strings: a classifier and a vectorizer."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from .core.errors import InputError
from .core.rows import Answer, Path
from .core.sparse import Floats, Ints, pointers
from .core.threads import CORES, batched, overlap
from .mining.weighting import unit_vectors
from .model import Model, Settings, balanced_sample, learn
from .model.settings import LearnOptions
from .text.records import Fields, Record

try:
    from scipy.sparse import csr_matrix, issparse, vstack
    from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
    from sklearn.utils.validation import check_is_fitted
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "The estimators need scikit-learn. Install this package with its `sklearn` extra, as in: "
        "pip install '.[sklearn]'",
        name=error.name,
    ) from error

__all__ = ["KeyphraseClassifier", "KeyphraseVectorizer"]

Form = Literal["one", "lists", "matrix", "sparse"]
"""How `y` gives labels: one a text, a list of them, or a row of an indicator matrix."""

# Every value of `y` is a class, even None's spellings and those that differ only in case.
_FIELDS = Fields(text=("text",), na="label", label_case="keep")
# A model gives each text on its subject a label, so having none is learned as one more class.
_NO_LABEL = "(no label)"


@dataclass(kw_only=True, eq=False, repr=False)
class _Learner(BaseEstimator):  # type: ignore[misc]
    """The parameters are the options of `train` that apply to plain strings."""

    languages: str | Sequence[str] | None = LearnOptions.languages
    preset: str | None = LearnOptions.preset
    support: Sequence[float] | None = LearnOptions.support
    window: Sequence[int] | None = LearnOptions.window
    max_class_share: float | None = LearnOptions.max_class_share

    def _learn(self, texts: Any, labels: Sequence[tuple[str, ...]] | None) -> Model:
        options = self.get_params()
        if isinstance(names := options.get("label_names"), Mapping):
            options["label_names"] = {str(label): name for label, name in names.items()}
        settings = Settings(fields=_FIELDS).updated(**options)
        records = _as_records(texts)
        if labels is not None:
            _require_equal_lengths(len(records), len(labels))
            records = [replace(it, labels=own) for it, own in zip(records, labels, strict=True)]
        sample, weights = balanced_sample(records)
        return learn(sample, settings, weights=weights)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = tags.input_tags.allow_nan = True
        return tags


@dataclass(kw_only=True, eq=False, repr=False)
class KeyphraseClassifier(ClassifierMixin, _Learner):  # type: ignore[misc]
    """Label texts as `train` and `annotate` do. The parameters are options of `train`.

    `y` holds one label for each text, or a list of labels for each, or is an indicator matrix.
    `predict` answers in the same form. Once fitted, `classes_` names the columns of
    `predict_proba`, and `model_` is the `Model`.
    """

    label_names: Mapping[Any, str] | Path | None = None
    embeddings: str | Path | None = LearnOptions.embeddings

    def fit(self, X: Any, y: Any) -> Self:
        targets = _Targets.of(y)
        model = self._learn(X, targets.spelled)
        if not model.can_label:
            raise InputError("`y` has only one class. Add texts of a second class.")
        self.model_, self.classes_, self._form = model, targets.classes, targets.form
        self._columns = {str(label): i for i, label in enumerate(targets.classes)}
        held = [column for row in targets.rows for column in row]
        self._shares = np.bincount(held, minlength=len(self.classes_)) / len(targets.rows)
        return self

    def predict(self, X: Any) -> Any:
        """Return the labels. With one a text, a text with no known word gets the commonest."""
        answers = self._answers(X, top=1)
        if self._form == "one":
            commonest = self._shares.argmax()
            best = [self._ranked(it["ranking"]) for it in answers]
            return self.classes_[[next(iter(it), commonest) for it in best]]
        rows = [list(self._ranked(it["labels"])) for it in answers]
        if self._form == "lists":
            return np.fromiter((self.classes_[row].tolist() for row in rows), object, len(rows))
        columns = np.array([column for row in rows for column in sorted(row)], np.int32)
        parts = np.ones(len(columns), np.int64), columns, pointers(list(map(len, rows)))
        matrix = csr_matrix(parts, (len(rows), len(self.classes_)))
        return matrix if self._form == "sparse" else matrix.toarray()

    def predict_proba(self, X: Any) -> Floats:
        """Return calibrated probabilities, (n_texts, n_classes).

        With one label a text, a row adds up to 1. A text with no known word gets each class's
        share of the training texts.
        """
        check_is_fitted(self)
        answers = self._answers(X, top=len(self.model_.classes))
        rows = []
        for answer in answers:
            row = np.zeros(len(self.classes_))
            scores = self._ranked(answer["ranking"])
            row[list(scores)] = list(scores.values())
            rows.append(row if row.any() else self._shares)
        found = np.array(rows).reshape(-1, len(self.classes_))
        return found / found.sum(axis=1, keepdims=True) if self._form == "one" else found

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the share of texts whose labels are exactly right."""
        given, wanted = _Targets.of(self.predict(X), self._form), _Targets.of(y, self._form)
        _require_equal_lengths(len(given.rows), len(wanted.rows))
        right = [set(a) == set(b) for a, b in zip(given.values, wanted.values, strict=True)]
        return float(np.average(right, weights=sample_weight))

    def _answers(self, texts: Any, top: int) -> Iterator[Answer]:
        check_is_fitted(self)
        # `label_names` may name classes that `y` does not have.
        only = [*self._columns, _NO_LABEL]

        def answer(records: list[Record]) -> list[Answer]:
            return self.model_.read(records).classify(only=only, top=top, evidence=False)

        return (it for part in overlap(answer, batched(_as_records(texts)), CORES) for it in part)

    def _ranked(self, rows: Iterable[Mapping[str, Any]]) -> dict[int, float]:
        """Return the scores of an answer's labels by their columns, best first."""
        columns = self._columns
        return {columns[it["label"]]: it["score"] for it in rows if it["label"] in columns}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = tags.target_tags.multi_output = True
        return tags


@dataclass(kw_only=True, eq=False, repr=False)
class KeyphraseVectorizer(TransformerMixin, _Learner):  # type: ignore[misc]
    """Turn texts into sparse unit vectors of mined phrases. The parameters are options of `train`.

    With `y`, in any form that the classifier takes, a phrase weighs more the better it sets the
    classes apart. Once fitted, `model_` is the `Model`.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        model = self._learn(X, None if y is None else _Targets.of(y).spelled)
        wordings = model.listing.wordings()
        if not wordings:
            raise InputError("No phrase is shared by two of the texts. Give more texts.")
        self.model_, self._ids = model, np.array(list(wordings))
        self._names = _numbered(wordings.values())
        return self

    def transform(self, X: Any) -> Any:
        """Return a CSR matrix, (n_texts, n_phrases)."""
        check_is_fitted(self)
        authority = self.model_.authority
        kept = np.zeros(len(authority.table), np.bool_)
        kept[self._ids] = True
        weight = authority.weight * kept

        def vectors(records: list[Record]) -> Any:
            counts = self.model_.read(records).found.counts
            rows = unit_vectors(counts, weight, authority.settings.binary).only(kept)
            return csr_matrix(rows[::-1], (len(records), len(self._ids))).sorted_indices()

        empty = csr_matrix((0, len(self._ids)), dtype=np.float32)
        return vstack([empty, *overlap(vectors, batched(_as_records(X)), CORES)], "csr")

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        texts = list(X) if isinstance(X, Iterator) else X
        return self.fit(texts, y).transform(texts)

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """Return each column's phrase, worded as most texts word it."""
        check_is_fitted(self)
        return np.array(self._names, object)


class _Targets(NamedTuple):
    """The labels of `y`, whatever its form."""

    form: Form
    classes: Any  # (n_classes,) of the labels' own type, sorted
    rows: list[list[int]]  # each text's places in `classes`

    @classmethod
    def of(cls, y: Any, expected: Form | None = None) -> "_Targets":
        if issparse(y):
            return cls._of_matrix(y, "sparse")
        if isinstance(y, str) or not isinstance(y, Iterable):
            raise InputError("`y` is not a list. Give a label, or a list of labels, for each text.")
        if len(getattr(y, "shape", ())) == 2:
            table = np.asarray(y)
            if table.shape[1] > 1 or expected == "matrix":
                return cls._of_matrix(table, "matrix")
            y = table[:, 0]
        cells = y.to_list() if hasattr(y, "to_list") else list(y)
        several = [isinstance(it, list | tuple | set | frozenset | np.ndarray) for it in cells]
        if not any(several):
            return cls._of_lists([[it] for it in cells], "one")
        lists = [list(it) if many else [it] for it, many in zip(cells, several, strict=True)]
        widths = set(map(len, lists))
        is_table = isinstance(y, list | tuple) and len(widths) == 1 and widths != {1}
        if is_table and expected != "lists" and all(it in (0, 1) for row in lists for it in row):
            return cls._of_matrix(np.array(lists), "matrix")
        return cls._of_lists(lists, "lists")

    @classmethod
    def _of_matrix(cls, table: Any, form: Form) -> "_Targets":
        if not np.isin(table.tocsr().data if form == "sparse" else table, (0, 1)).all():
            raise InputError(
                "`y` is a table with values other than 0 and 1. Give an indicator matrix, or a "
                "list of labels for each text."
            )
        matrix = csr_matrix(table.astype(np.bool_))
        matrix.eliminate_zeros()
        columns: Ints = matrix.indices
        rows = [columns[start:end].tolist() for start, end in pairwise(matrix.indptr)]
        return cls(form, np.arange(table.shape[1]), rows)

    @classmethod
    def _of_lists(cls, lists: list[list[Any]], form: Form) -> "_Targets":
        distinct = list({label for row in lists for label in row})
        if any(map(_is_missing, distinct)):
            raise InputError("`y` has a missing label. Drop the texts that have none.")
        if len(set(map(str, distinct))) < len(distinct):
            raise InputError("`y` has labels that read alike, such as 1 and '1'. Use one type.")
        try:
            distinct.sort()
        except TypeError:
            distinct.sort(key=str)
        # NumPy would turn labels of several types, or members of an Enum, into one plain type.
        plain = len(set(map(type, distinct))) == 1 and (
            type(distinct[0]) in (str, int, float, bool) or isinstance(distinct[0], np.generic)
        )
        classes = np.array(distinct) if plain else np.fromiter(distinct, object, len(distinct))
        place = {label: i for i, label in enumerate(distinct)}
        return cls(form, classes, [[place[it] for it in dict.fromkeys(row)] for row in lists])

    @property
    def values(self) -> list[list[Any]]:
        return [self.classes[row].tolist() for row in self.rows]

    @property
    def spelled(self) -> list[tuple[str, ...]]:
        """Each text's labels as a model knows them."""
        names = list(map(str, self.classes))
        return [tuple(names[i] for i in row) or (_NO_LABEL,) for row in self.rows]


def _as_records(texts: Any) -> list[Record]:
    """Read strings, or the rows of a table of strings, whose columns are then a record's fields."""
    if isinstance(texts, str | Mapping) or not isinstance(texts, Iterable) or issparse(texts):
        raise InputError("`X` is not a list of texts. Give one, even for a single text: [text].")
    rows = np.asarray(texts, object).tolist() if hasattr(texts, "shape") else texts
    records = []
    for number, row in enumerate(rows):
        cells = [it for it in (row if isinstance(row, list) else [row]) if not _is_missing(it)]
        if others := [it for it in cells if not isinstance(it, str)]:
            raise InputError(
                f"Item {number} of `X` holds a {type(others[0]).__name__}, not a text. Give plain "
                "strings, with no vectorizer before this step."
            )
        records.append(_FIELDS.record({"text": cells}, str(number)))
    return records


def _is_missing(value: Any) -> bool:
    """Tell None, NaN and pandas' NA, which cannot be compared."""
    is_nan = isinstance(value, float | np.floating) and value != value
    return bool(value is None or is_nan or type(value).__name__ == "NAType")


def _require_equal_lengths(n_texts: int, n_labelled: int) -> None:
    if n_texts != n_labelled:
        raise InputError(
            f"`X` has {n_texts:,} texts and `y` has labels for {n_labelled:,}. "
            "Give as many of each."
        )


def _numbered(names: Iterable[str]) -> list[str]:
    """Tell apart phrases that are worded alike, as one with a gap and one without may be."""
    seen: dict[str, int] = {}
    unique = []
    for name in names:
        seen[name] = seen.get(name, 0) + 1
        unique.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return unique

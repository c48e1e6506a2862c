"""The estimators, used as scikit-learn's own are."""

import copy
import enum
import json
import pickle
import sys
from importlib.resources import files

import numpy as np
import pandas as pd
import polars as pl
import pytest
from harness.command import run
from harness.encoders import NAME
from scipy.sparse import csr_matrix, issparse
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline

import es_keyphrase as kp
from es_keyphrase.sklearn import KeyphraseClassifier, KeyphraseVectorizer

SAMPLE = (files("es_keyphrase") / "sample/letters.jsonl").read_text(encoding="utf-8")
LETTERS = [it for it in map(json.loads, SAMPLE.splitlines()) if it.get("labels")]
TEXTS, LABELS = [it["text"] for it in LETTERS], [it["labels"][0] for it in LETTERS]
FOLDS = KFold(3, shuffle=True, random_state=0)

HEART, LUNG, WELL = "chest pain, raised troponin", "productive cough, high fever", "routine visit"
FEW = [f"{text}, day {n}" for n in range(6) for text in (HEART, LUNG)]
MIXED = [f"{text}, day {n}" for n in range(6) for text in (HEART, LUNG, f"{HEART}, {LUNG}", WELL)]
LISTS = [["heart"], ["lung"], ["heart", "lung"], []] * 6
MATRIX = np.array([[1, 0], [0, 1], [1, 1], [0, 0]] * 6)

Organ = enum.Enum("Organ", "heart lung")


@pytest.fixture(scope="module")
def classifier():
    return KeyphraseClassifier().fit(TEXTS[::2], LABELS[::2])


@pytest.fixture(scope="module")
def vectorizer():
    return KeyphraseVectorizer().fit(TEXTS, LABELS)


def test_it_answers_as_train_and_annotate_do(classifier):
    records = [{"text": it["text"], "labels": it["labels"]} for it in LETTERS]
    rows = kp.annotate(kp.train(records[::2]), records[1::2], only="labels")
    best = [row["ranking"][0] for row in rows]

    probabilities = classifier.predict_proba(TEXTS[1::2])

    assert classifier.predict(TEXTS[1::2]).tolist() == [it["label"] for it in best]
    assert classifier.classes_[probabilities.argmax(axis=1)].tolist() == [
        it["label"] for it in best
    ]
    assert probabilities.max(axis=1) == pytest.approx([it["score"] for it in best], abs=1e-4)
    assert probabilities.sum(axis=1) == pytest.approx(1)


def test_a_text_with_nothing_to_go_on_gets_the_commonest_label():
    fitted = KeyphraseClassifier().fit([*FEW, LUNG], ["heart", "lung"] * 6 + ["lung"])

    assert fitted.predict(["", None, np.nan, pd.NA]).tolist() == ["lung"] * 4
    assert fitted.predict_proba([""])[0] == pytest.approx([6 / 13, 7 / 13])
    assert (fitted.predict([]).shape, fitted.predict_proba([]).shape) == ((0,), (0, 2))


@pytest.mark.parametrize(
    "pair", [(10, 2), (True, False), ("NA", "na"), ("a|b", ""), (Organ.heart, Organ.lung)]
)
def test_labels_come_back_as_they_were_given(pair):
    found = KeyphraseClassifier().fit(FEW, pair * 6).predict([HEART, LUNG]).tolist()

    assert [(it, type(it)) for it in found] == [(it, type(it)) for it in pair]


def test_columns_follow_the_order_of_numbers_not_of_their_spelling():
    fitted = KeyphraseClassifier().fit(FEW, [10, 2] * 6)

    assert fitted.classes_.tolist() == [2, 10]
    assert fitted.predict_proba([HEART]).argmax() == 1


@pytest.mark.parametrize(
    "wrap",
    [
        np.array,
        iter,
        pl.Series,
        lambda values: pd.Series(values, index=range(100, 100 + len(values)), dtype="category"),
        lambda values: pd.DataFrame({"it": values}),
        lambda values: pl.DataFrame({"it": values}),
    ],
)
def test_texts_and_labels_come_in_any_container(wrap):
    fitted = KeyphraseClassifier().fit(wrap(FEW), wrap([7, 8] * 6))

    assert fitted.predict(wrap([LUNG, HEART])).tolist() == [8, 7]


@pytest.mark.parametrize("wrap", [list, pd.Series, pl.Series])
def test_lists_of_labels_give_lists(wrap):
    fitted = KeyphraseClassifier().fit(MIXED, wrap(LISTS))

    assert list(map(sorted, fitted.predict(MIXED[:4]))) == LISTS[:4]
    assert fitted.score(MIXED[:4], wrap([["heart"], ["heart"], ["lung", "heart"], []])) == 0.75


@pytest.mark.parametrize("wrap", [np.array, np.ndarray.tolist, pd.DataFrame, csr_matrix])
def test_an_indicator_matrix_gives_one(wrap):
    fitted = KeyphraseClassifier().fit(MIXED, wrap(MATRIX))
    found = fitted.predict(MIXED[:4])

    assert issparse(found) == (wrap is csr_matrix)
    assert (csr_matrix(found).toarray() == MATRIX[:4]).all()
    assert ((fitted.predict_proba(MIXED[:4]) > 0.5) == MATRIX[:4]).all()


def test_cross_validation_with_one_label_or_several():
    estimator = KeyphraseClassifier()

    assert cross_val_score(estimator, TEXTS, LABELS, cv=FOLDS).mean() > 0.8
    assert cross_val_score(estimator, MIXED, MATRIX, cv=2, scoring="f1_micro").mean() > 0.9
    assert cross_val_score(estimator, MIXED, LISTS, cv=KFold(2)).mean() > 0.9


def test_a_grid_search_in_two_processes_gives_what_one_gives():
    def search(n_jobs):
        pipeline = make_pipeline(KeyphraseVectorizer(), LogisticRegression(C=100))
        grid = {"keyphrasevectorizer__preset": ["default", "paper"]}
        found = GridSearchCV(pipeline, grid, cv=FOLDS, n_jobs=n_jobs, error_score="raise")
        return found.fit(TEXTS, LABELS).cv_results_["mean_test_score"].tolist()

    scores = search(2)

    assert scores == search(None)
    assert 0.7 < scores[0] != scores[1]


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_they_are_copied_unfitted_and_after_use(classifier, vectorizer, copied):
    probabilities, vectors = classifier.predict_proba(TEXTS), vectorizer.transform(TEXTS)

    assert (copied(classifier).predict_proba(TEXTS) == probabilities).all()
    assert (copied(vectorizer).transform(TEXTS) != vectors).nnz == 0
    assert copied(KeyphraseClassifier(window=[3, 4, 6])).window == [3, 4, 6]


def test_a_clone_has_the_parameters_and_is_not_fitted():
    given = {"languages": "english", "window": np.array([3, 4, 6]), "label_names": {7: "Angina"}}
    fitted = KeyphraseClassifier(**given).fit(FEW, [7, 8] * 6)

    assert fitted.model_.settings.mining.window == (3, 4, 6)
    assert fitted.predict(["angina"]).tolist() == [7]
    assert clone(fitted).label_names == {7: "Angina"}
    with pytest.raises(NotFittedError):
        clone(fitted).predict([HEART])


def test_embeddings_are_a_parameter():
    fitted = KeyphraseClassifier(embeddings=NAME).fit(TEXTS, LABELS)

    assert fitted.predict(["A heart attack."]).tolist() == ["410.9"]


def test_a_column_is_named_after_its_phrase(vectorizer):
    names = vectorizer.get_feature_names_out()
    vectors = vectorizer.transform(["Severe dehydration.", ""])

    assert len(set(names)) == len(names) == vectors.shape[1]
    assert set(names[vectors[0].indices]) == {"severe", "dehydration", "severe dehydration"}
    assert pytest.approx([1, 0]) == vectors.power(2).sum(axis=1).A1


def test_the_vectorizer_needs_no_labels_and_serves_a_column():
    frame = pd.DataFrame({"body": FEW, "age": range(12)})
    columns = ColumnTransformer([("body", KeyphraseVectorizer(), "body")], remainder="passthrough")

    assert columns.fit_transform(frame).shape == (12, len(columns.get_feature_names_out()))
    assert "body__chest pain" in columns.get_feature_names_out()


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        (HEART, ["a"], "even for a single text"),
        (np.ones((2, 3)), ["a", "b"], "no vectorizer before"),
        (FEW, ["a", "b"], "12 texts and `y` has labels for 2"),
        (FEW, ["a"] * 12, "only one class"),
        (FEW, ["a", None] * 6, "missing label"),
        (FEW, [1, "1"] * 6, "read alike"),
        (FEW, np.full((12, 2), 3), "other than 0 and 1"),
        (FEW, None, "not a list"),
    ],
)
def test_bad_input_is_explained(texts, labels, message):
    with pytest.raises(kp.InputError, match=message):
        KeyphraseClassifier().fit(texts, labels)


def test_the_extra_is_named_where_it_is_missing():
    program = "import sys; sys.modules['sklearn'] = None; import es_keyphrase.sklearn"

    assert "pip install '.[sklearn]'" in run(program, command=[sys.executable, "-c"]).stderr

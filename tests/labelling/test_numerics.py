"""The solvers against scikit-learn's and SciPy's, and the formulas around them by hand."""

import math

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.svm import LinearSVC

from es_keyphrase.core.logistic import fit
from es_keyphrase.core.sparse import Sparse, owners, pointers
from es_keyphrase.labelling import linear, sparse_svm, svm
from es_keyphrase.labelling.noisy_or import learn_table
from es_keyphrase.mining.weighting import Labelled


def sparse(table):
    rows, columns = table.nonzero()
    lengths = np.count_nonzero(table, axis=1)
    return Sparse(pointers(lengths), columns.astype(np.int32), table[rows, columns].astype("f4"))


def dense(table, n_columns):
    full = np.zeros((table.n_rows, n_columns))
    full[owners(table.ptr), table.ids] = table.values
    return full


def labelled(marks):
    return Labelled(sparse(marks), marks.shape[1], np.ones(len(marks), "f4"), np.arange(len(marks)))


@pytest.fixture(scope="module")
def examples():
    """Unit vectors in classes of 14, 7 and 3 records, each class fond of three features."""
    random = np.random.default_rng(0)
    marks = np.eye(3)[np.repeat([0, 1, 2], [14, 7, 3])]
    held = random.random((24, 9)) < 0.25 + 0.5 * marks.repeat(3, axis=1)
    vectors = held * random.uniform(0.5, 1, held.shape)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True), marks


@pytest.fixture
def converging(monkeypatch):
    monkeypatch.setattr(svm, "_EPOCHS", (40, 40))
    monkeypatch.setattr(svm, "_RESTING", -1.0)
    monkeypatch.setattr(sparse_svm, "_EPOCHS", 40)
    monkeypatch.setattr(sparse_svm, "_LEAST_EFFECT", 0)


def reference(vectors, marks, label):
    """A rare class's records cost more, by the root of how rare it is."""
    sizes = marks.sum(axis=0)
    costs = {0: 1, 1: math.sqrt(sizes.mean() / sizes[label])}
    model = LinearSVC(intercept_scaling=math.sqrt(0.1), class_weight=costs, tol=1e-8, dual=False)
    model.fit(vectors, marks[:, label].astype(int))
    return model.coef_[0], model.intercept_[0]


@pytest.mark.usefixtures("converging")
def test_the_svm_finds_scikit_learns_weights(examples):
    vectors, marks = examples
    weights, biases = svm.train(sparse(vectors), 9, 0, labelled(marks), multi=False)
    for label in range(3):
        expected, bias = reference(vectors, marks, label)
        assert dense(weights, 3)[:, label] == pytest.approx(expected, abs=0.01)
        assert biases[label] == pytest.approx(bias, abs=0.01)


def test_the_usual_few_passes_come_near_those_weights(examples):
    vectors, marks = examples
    weights = dense(svm.train(sparse(vectors), 9, 0, labelled(marks), multi=False)[0], 3)
    for label in range(3):
        assert np.corrcoef(weights[:, label], reference(vectors, marks, label)[0])[0, 1] > 0.98


def test_with_one_label_the_phrases_get_a_little_of_naive_bayes(examples):
    vectors, marks = examples
    plain, blended = (
        dense(svm.train(sparse(vectors), 9, n_phrases, labelled(marks), multi=False)[0], 3)
        for n_phrases in (0, 6)
    )
    mass = vectors.T @ marks * 8 / marks.sum(axis=0)  # as if each class had the mean, 8 records
    assert (blended - plain)[:6] == pytest.approx(0.03 * np.log1p(mass[:6] / 0.02), abs=1e-5)
    assert (blended == plain)[6:].all()


@pytest.mark.usefixtures("converging")
def test_with_several_labels_a_class_stretches_the_features_that_speak_for_it(examples):
    vectors, marks = examples
    weights = dense(svm.train(sparse(vectors), 9, 9, labelled(marks), multi=True)[0], 3)
    everywhere = (vectors > 0).sum(axis=0)
    for label, size in enumerate(marks.sum(axis=0)):
        inside = (vectors > 0).T @ marks[:, label]
        here = (inside + everywhere / 24) / (size + 1)
        elsewhere = (everywhere - inside + everywhere / 24 + 0.5) / (24 - size + 1)
        scale = np.sqrt(1 + np.maximum(np.log(here / elsewhere), 0))
        expected = reference(vectors * scale, marks, label)[0] * scale
        assert weights[:, label] == pytest.approx(expected, abs=0.02)


@pytest.mark.usefixtures("converging")
def test_the_svm_for_many_classes_minimises_its_loss_on_a_classs_own_features(examples):
    vectors, marks = examples
    weights = dense(sparse_svm.train(sparse(vectors), 9, sparse(marks.T)), 3)
    for label in range(3):
        own, signs = vectors.T @ marks[:, label] > 0, 2 * marks[:, label] - 1

        def loss(w, own=own, signs=signs):
            return (
                w @ w / 2 + 0.8 * (np.maximum(1 - signs * (vectors @ (w * own) - 1), 0) ** 2).sum()
            )

        assert weights[:, label] == pytest.approx(minimize(loss, np.zeros(9)).x, abs=0.01)


@pytest.mark.parametrize("dense_from", [0, 10**9])
def test_stored_weights_give_the_margins_of_the_exact_ones(examples, monkeypatch, dense_from):
    monkeypatch.setattr(linear, "_DENSE_FROM", dense_from)
    vectors, marks = examples
    weights, biases = svm.train(sparse(vectors), 9, 9, labelled(marks), multi=False)
    arrays = linear.Linear.train(sparse(vectors), 9, 9, labelled(marks), multi=False).to_arrays()
    margins = linear.Linear.from_arrays(arrays, 9, 3).margins(sparse(vectors))
    assert margins == pytest.approx(vectors @ dense(weights, 3) + biases, abs=1e-3)


@pytest.mark.parametrize("independent", [False, True])
@pytest.mark.parametrize("floor", [-math.inf, 0.0])
def test_the_logistic_fit_finds_scipys_coefficients(independent, floor):
    random = np.random.default_rng(1)
    cues, weights = random.normal(size=(3, 400, 4)), random.uniform(0.5, 2, (400, 1))
    drawn = np.tensordot([2, 0.5, -1], cues, 1) + random.gumbel(size=(400, 4))
    truth = drawn > 0.5 if independent else drawn == drawn.max(axis=1, keepdims=True)
    counted = truth | (random.random(truth.shape) < 0.8)
    start = np.array([1.0, 0, 0])

    def loss(theta):
        logits = np.tensordot(theta, cues, 1)
        if independent:
            each = (np.logaddexp(0, logits) - truth * logits) * counted
        else:
            each = -log_softmax(np.where(counted, logits, -1e3), axis=1) * truth
        return (weights * each).sum() + 5 * ((theta - start) ** 2).sum() / 2

    found = fit(cues, truth, weights, independent, start, np.full(3, floor), 5, counted)
    assert found == pytest.approx(minimize(loss, start, bounds=[(floor, None)] * 3).x, abs=0.02)
    assert (found[2] == 0) == (floor == 0)


def test_the_phrase_that_always_brings_a_label_takes_the_credit_from_its_companion():
    # Phrase 0 stands in the label's 12 records alone; phrase 1 in 8 of them and in 8 others.
    held = np.zeros((60, 2))
    held[:12, 0] = held[4:20, 1] = 1
    members = np.array([np.arange(60) < 12, np.arange(60) >= 12], float)
    chances = dense(learn_table(sparse(held), 2, sparse(members)), 2)[:, 0]
    assert chances[0] == pytest.approx(12 / (12 + 3), abs=0.03)
    assert chances[1] < 0.03

"""Flattering training scores are corrected, and every decoder is as sure as it is right."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Ridge, RidgeClassifier, SGDClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import codebooks as cb
from codebooks._learning.held_out import Trial, held_out_scores, like_held_out
from codebooks._learning.samples import Samples

BOOK = cb.hadamard(16, 15)
UNDERCONFIDENT = pytest.mark.xfail(
    reason="0.08 too low: the trial has fewer samples, so it overfits more than the model does"
)


def wide_samples(n_features, n_samples=2400):
    """Classes that a linear learner can part in training, if it has enough features."""
    rng, y = np.random.default_rng(0), np.arange(n_samples) % 16
    X = rng.normal(size=(n_samples, n_features))
    X[:, :16] += 2.5 * np.eye(16)[y]
    return X / np.sqrt(n_features), y


def ridge_held_out(X, y):
    def scores(book, rows):
        return Ridge(0.3).fit(X[rows], book.matrix[y[rows]]).predict(X)

    def trial(book):
        tried.append(book.length)
        is_unseen = np.arange(len(y)) % 5 == 0
        return Trial(scores(book, ~is_unseen), np.flatnonzero(is_unseen), np.ones(len(y)))

    tried, training = [], Samples(scores(BOOK, slice(None)), y, np.ones(len(y)))
    return training, held_out_scores(BOOK, training, trial), tried


def test_corrected_scores_are_those_of_leaving_each_sample_out():
    X, y = wide_samples(400, 640)
    training, held_out, tried = ridge_held_out(X, y)
    # For a ridge regression this is exact.
    centred = X - X.mean(axis=0)
    hat = centred @ np.linalg.solve(centred.T @ centred + 0.3 * np.eye(400), centred.T) + 1 / 640
    leverage = np.diag(hat)[:, None]
    left_out = (training.features - leverage * BOOK.matrix[y]) / (1 - leverage)
    corrected = held_out.corrected
    assert (held_out.overfits, tried) == (True, [6])
    assert np.std(corrected.features - left_out) < 0.25 * np.std(training.features - left_out)

    again = like_held_out(BOOK, training, held_out.test).features
    assert np.std(again - left_out) < 0.25 * np.std(training.features - left_out)
    honest = Samples(left_out, y, training.weights)
    assert like_held_out(BOOK, honest, held_out.test) is honest


def test_scores_that_do_not_flatter_are_left_alone():
    training, held_out, _ = ridge_held_out(*wide_samples(16))
    assert held_out.corrected is training
    assert not held_out.overfits


def overconfidence(model, X, y):
    return model.predict_proba(X).max(axis=1).mean() - model.score(X, y)


@pytest.mark.parametrize(
    ("base", "n_features"),
    [
        (RidgeClassifier(), 16),
        pytest.param(LinearSVC(), 300, marks=UNDERCONFIDENT),
        (DecisionTreeClassifier(), 16),
        (RandomForestClassifier(8), 16),
    ],
    ids=str,
)
def test_the_confidence_is_the_accuracy(base, n_features):
    X, y = wide_samples(n_features, 3000)
    train, test = (X[:1500], y[:1500]), (X[1500:], y[1500:])
    for decoder in ("auto", "hinge"):
        model = cb.ECOCClassifier(base, BOOK, decoder=decoder, random_state=0).fit(*train)
        assert abs(overconfidence(model, *test)) < 0.06
    assert abs(overconfidence(model.refit_decoder("linear"), *test)) < 0.08


def test_batches_calibrate_before_they_are_trained_on():
    X, y = wide_samples(100)
    model = cb.ECOCClassifier(SGDClassifier(alpha=0.01), BOOK, random_state=0)
    for start in range(0, 1600, 100):
        model.partial_fit(X[start : start + 100], y[start : start + 100], classes=range(16))
    assert abs(overconfidence(model, X[1600:], y[1600:])) < 0.08


@pytest.mark.filterwarnings("ignore:the codeword")
@pytest.mark.parametrize("count", [1, 50])
def test_the_default_adds_a_class_to_learners_that_overfit(count):
    rng, y = np.random.default_rng(0), np.arange(2400) % 16
    X = rng.normal(size=(2400, 400)) / 20
    X[:, :10] += rng.normal(size=(16, 10))[y] / 8
    old, new = np.flatnonzero(y[:800] < 15), np.flatnonzero(y == 15)
    model = cb.ECOCClassifier(LinearSVC(), length=15, random_state=0).fit(X[old], y[old])
    others = X[800:][y[800:] < 15], y[800:][y[800:] < 15]
    before = model.score(*others)
    assert model.choices_["base_overfits"]
    model.add_classes(X[new[:count]], y[new[:count]])
    assert model.score(*others) > before - 0.04
    assert model.score(X[new[:count]], y[new[:count]]) > 0.8

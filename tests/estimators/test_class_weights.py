"""Weights move ECOCClassifier's predictions as they move multinomial regression's."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, make_blobs
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale

import codebooks as cb

IRIS = load_iris(return_X_y=True)
RARE = make_blobs([600, 400, 300, 200, 100, 20], 4, cluster_std=6, random_state=0)
RARE = scale(RARE[0]), RARE[1]


def logistic(**options):
    return LogisticRegression(max_iter=2000, **options)


@pytest.mark.parametrize(("samples", "label", "weight"), [(IRIS, 2, 1000), (RARE, 5, 30)])
@pytest.mark.parametrize("by_sample", [False, True])
def test_a_heavy_class_is_predicted_more(samples, label, weight, by_sample):
    X, y = samples

    def moved(model):
        before = np.sum(model.fit(X, y).predict(X) == label)
        if by_sample:
            model.fit(X, y, sample_weight=np.where(y == label, weight, 1))
        else:
            model.set_params(class_weight={label: weight}).fit(X, y)
        return np.sum(model.predict(X) == label) - before

    assert moved(cb.ECOCClassifier(logistic(), random_state=0)) >= 0.6 * moved(logistic()) > 10


@pytest.mark.parametrize(
    "least", [0.6, pytest.param(0.75, marks=pytest.mark.xfail(reason="the share is 0.72"))]
)
def test_balancing_the_base_favours_rare_classes_as_in_multinomial_regression(data, least):
    table = pd.read_csv(data / "uci" / "yeast.csv.gz")
    y, X = table.pop("class"), scale(table)
    rare = y.value_counts().index[4:]

    def gain(wrap):
        plain, balanced = (wrap(logistic(class_weight=word)) for word in (None, "balanced"))
        before, after = (np.isin(one.fit(X, y).predict(X), rare).sum() for one in (plain, balanced))
        return after - before

    theirs = gain(lambda base: base)
    assert theirs > 100
    assert least <= gain(lambda base: cb.ECOCClassifier(base, random_state=0)) / theirs <= 1.25


@pytest.mark.parametrize(
    ("make", "word"),
    [
        (RidgeClassifier, "balanced"),
        (lambda **weights: make_pipeline(StandardScaler(), logistic(**weights)), "balanced"),
        (lambda **weights: BaggingClassifier(RidgeClassifier(**weights), 2), "balanced"),
        (lambda **weights: RandomForestClassifier(2, **weights), "balanced_subsample"),
    ],
    ids=["plain", "pipeline", "wrapper", "forest"],
)
def test_balanced_on_the_base_is_balanced_on_the_classifier(make, word):
    X, y = RARE
    base, book = make(class_weight=word), cb.hadamard(6, 5)
    expected = cb.ECOCClassifier(make(), book, class_weight="balanced", random_state=0).fit(X, y)
    for again in (None, "balanced"):
        model = cb.ECOCClassifier(base, book, class_weight=again, random_state=0).fit(X, y)
        np.testing.assert_allclose(model.predict_proba(X), expected.predict_proba(X), atol=1e-3)
    assert word in base.get_params().values()


@pytest.mark.parametrize(
    "base",
    [
        logistic(class_weight={1: 50}),
        make_pipeline(RidgeClassifier(class_weight={0: 2, 1: 1})),
        GaussianNB(priors=np.array([0.5, 0.5])),
    ],
    ids=["dict", "pipeline", "priors"],
)
def test_other_weights_on_the_base_are_refused(base):
    with pytest.raises(ValueError, match="set ECOCClassifier's class_weight"):
        cb.ECOCClassifier(base).fit(*IRIS)


def test_a_balanced_base_needs_all_the_data():
    with pytest.raises(ValueError, match="all the data at once"):
        cb.ECOCClassifier(SGDClassifier(class_weight="balanced")).partial_fit(*IRIS, range(3))

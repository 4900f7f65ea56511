"""Linear columns as one matrix, their export, and what a pickled model needs."""

import pickle
import pickletools
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier, SGDClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler, scale
from sklearn.svm import SVC, LinearSVC
from training_aids import blobs

import codebooks as cb

X, y = blobs(8, 20, spread=5, n_features=12)
X, y = scale(X), np.array(list("hgfedcba"))[y]
BOOK = cb.hadamard(8, 6)
LINEAR = [
    LinearSVC(),
    LinearSVC(fit_intercept=False),
    LogisticRegression(),
    RidgeClassifier(alpha=1e4),
    SGDClassifier(average=True),
    SVC(kernel="linear"),
    LinearDiscriminantAnalysis(),
    make_pipeline(StandardScaler(), "passthrough", RidgeClassifier()),
    GridSearchCV(RidgeClassifier(), {"alpha": [1, 100]}, cv=2),
]


class Squashed(RidgeClassifier):
    def decision_function(self, X):
        return np.tanh(super().decision_function(X))


BENT = [
    Squashed(),
    SVC(),
    make_pipeline(SelectKBest(k=3), RidgeClassifier()),
    make_pipeline(FunctionTransformer(lambda X: X**3), RidgeClassifier()),
]


def fitted(base, book=BOOK, features=X, labels=y, **options):
    return cb.ECOCClassifier(base, book, random_state=0, **options).fit(features, labels)


def each_learners_margins(model, features):
    return np.column_stack([one.decision_function(features) for one in model.estimators_])


def assert_agrees(exported, model, features):
    assert (exported.predict(features) == model.predict(features)).all()
    for method in ("predict_proba", "decision_function"):
        ours, theirs = (getattr(one, method)(features) for one in (model, exported))
        np.testing.assert_allclose(theirs, ours, atol=1e-6)


@pytest.mark.parametrize("base", LINEAR + BENT, ids=lambda base: type(base).__name__)
def test_the_scores_are_the_learners_own(base):
    model = fitted(base, decoder="hinge")
    np.testing.assert_allclose(model.column_scores(X), each_learners_margins(model, X), atol=1e-9)


def test_linear_learners_are_not_asked_one_by_one(monkeypatch):
    model = fitted(LinearSVC())
    expected = model.predict(X)
    for learner in model.estimators_:
        monkeypatch.setattr(learner, "decision_function", None, raising=False)
    assert (model.predict(X) == expected).all()


def test_the_matrix_follows_each_batch():
    model = cb.ECOCClassifier(SGDClassifier(), BOOK)
    for _ in range(2):
        model.partial_fit(X, y, classes=y)
        np.testing.assert_allclose(model.column_scores(X), each_learners_margins(model, X))


@pytest.mark.parametrize("options", [{}, {"fit_intercept": False, "solver": "svd", "alpha": 9}])
@pytest.mark.parametrize("weights", [None, np.arange(len(y)) % 3])
@pytest.mark.parametrize("labels", [y, y == "a"], ids=["many", "two"])
def test_one_solve_gives_the_ridges_that_many_would(options, weights, labels):
    base, frame = RidgeClassifier(**options), pd.DataFrame(X).add_prefix("x")
    model = cb.ECOCClassifier(base, cb.hadamard, decoder="hinge").fit(frame, labels, weights)
    for ours, signs in zip(model.estimators_, model.codebook_.encode(labels).T, strict=True):
        alone = clone(base).fit(frame, (signs > 0) * 1, weights)
        assert vars(ours).keys() == vars(alone).keys()
        assert (ours.predict(frame) == alone.predict(frame)).all()
        np.testing.assert_allclose(ours.coef_, alone.coef_, atol=1e-12)
        np.testing.assert_allclose(ours.intercept_, alone.intercept_, atol=1e-12)


@pytest.mark.parametrize("base", LINEAR, ids=lambda base: type(base).__name__)
def test_the_export_agrees_with_the_model(base):
    model = fitted(base)
    assert_agrees(model.export(), model, 2 * X)


@pytest.mark.parametrize(
    "options",
    [
        {"decoder": "logistic"},
        {"decoder": "quadratic", "class_weight": {"c": 0}},
        {"book": cb.one_vs_one(8), "decoder": "weighted-linear"},
        {"book": cb.one_vs_one(8), "decoder": "learned"},
        {"book": np.column_stack([np.ones(8), BOOK.matrix])},
        {"book": None, "labels": y == "a"},
        {"features": sparse.csr_array(X)},
        {"features": pd.DataFrame(X).add_prefix("x")},
    ],
)
@pytest.mark.filterwarnings("error::UserWarning")
def test_every_linear_model_can_be_exported(options):
    model = fitted(LinearSVC(), **options)
    assert_agrees(model.export(), model, options.get("features", X))


def test_a_vectoriser_inside_the_base_is_exported_once():
    texts = [f"about{label} word{index % 7} word{index % 5}" for index, label in enumerate(y)]
    model = fitted(make_pipeline(TfidfVectorizer(), LinearSVC()), features=texts)
    exported = pickle.loads(pickle.dumps(model)).export()
    assert_agrees(exported, model, texts)
    n_words = len(exported[0].vocabulary_)
    assert (exported[1].components_.shape, exported[2].coef_.shape) == ((6, n_words), (8, 6))


@pytest.mark.parametrize(
    "labels", [y, y.astype(object), (y == "a") * 7], ids=["text", "objects", "two"]
)
def test_the_export_agrees_in_onnxruntime(labels):
    skl2onnx, runtime = map(pytest.importorskip, ["skl2onnx", "onnxruntime"])
    model, features = fitted(LinearSVC(), cb.hadamard, labels=labels), X.astype(np.float32)
    graph = skl2onnx.to_onnx(model.export(), features[:1], options={"zipmap": False})
    session = runtime.InferenceSession(graph.SerializeToString())
    predicted, probabilities = session.run(None, {"X": features})
    assert (predicted == model.predict(features)).all()
    np.testing.assert_allclose(probabilities, model.predict_proba(features), atol=1e-4)


@pytest.mark.parametrize(
    ("base", "options", "message"),
    [
        *((base, {}, "linear classifiers") for base in [*BENT, GaussianNB(), Ridge()]),
        (LogisticRegression(), {"book": None, "alphabet": 3, "length": 3}, "q-ary"),
        (LinearSVC(), {"decoder": "hinge"}, "refit_decoder"),
        (LinearSVC(), {"decoder": "hamming"}, "refit_decoder"),
        (LinearSVC(), {"book": cb.one_vs_one(8), "decoder": "logistic"}, "refit_decoder"),
    ],
)
def test_what_is_not_linear_is_refused(base, options, message):
    with pytest.raises(ValueError, match=message):
        fitted(base, **options).export()


def stored_text(value):
    return [text for _, text, _ in pickletools.genops(pickle.dumps(value)) if isinstance(text, str)]


def test_pickles_name_no_private_module_and_the_export_none_of_ours():
    models = [fitted(LinearSVC(), decoder=decoder) for decoder in ("learned", "hinge")]
    models += [kind(GaussianNB()).fit(X, y) for kind in (cb.WeightedOneAgainstAll, cb.Costing)]
    for model in models:
        model.predict(X)
        assert {text for text in stored_text(model) if "codebooks" in text} == {"codebooks"}
    assert not any("codebooks" in text for text in stored_text(models[0].export()))


def test_a_loaded_model_predicts_without_the_searches_dependencies():
    models = [fitted(LinearSVC(), None), fitted(GaussianNB(), decoder="hamming")]
    models += [kind(GaussianNB()).fit(X, y) for kind in (cb.WeightedOneAgainstAll, cb.Costing)]
    code = """
import pickle, sys
models, X = pickle.load(sys.stdin.buffer)
for model in models:
    model.predict(X), model.predict_proba(X)
assert not {"numba", "galois", "ortools"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], input=pickle.dumps((models, X)), check=True)

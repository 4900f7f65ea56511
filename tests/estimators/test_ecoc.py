"""ECOCClassifier: its codebook, its decoding and its report."""

import functools
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.multiclass import OneVsRestClassifier, OutputCodeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from training_aids import HardOnly, Recorder, blobs

import codebooks as cb
from codebooks._estimators.inputs import samples

X, y = blobs()
NAMES = np.array(["eel", "ant", "dog", "cat", "bee"])
BINARY, TERNARY = cb.exhaustive(5), cb.one_vs_one(5)
Q_ARY = cb.Codebook([[0, 0, 0, 0], [0, 1, 1, 3], [1, 0, 1, 1], [1, 2, 0, 3], [2, 1, 2, 0]])
KINDS = pytest.mark.parametrize("book", [BINARY, TERNARY, Q_ARY], ids=lambda book: book.kind)


def fitted(book, base=None, labels=y, **options):
    return cb.ECOCClassifier(base or RidgeClassifier(), book, **options).fit(X, labels)


def test_it_predicts_as_scikit_learn_does_with_the_same_columns():
    peer = OutputCodeClassifier(RidgeClassifier(), code_size=4, random_state=0).fit(X, y)
    assert (fitted(peer.code_book_, decoder="logistic").predict(X) == peer.predict(X)).all()
    peer = OneVsRestClassifier(RidgeClassifier()).fit(X, y)
    assert (fitted(cb.one_vs_all, decoder="logistic").predict(X) == peer.predict(X)).all()


@KINDS
@pytest.mark.parametrize("decoder", ["auto", "hamming", "weighted-linear", "learned"])
@pytest.mark.parametrize("base", [RidgeClassifier(), GaussianNB(), HardOnly()], ids=str)
def test_the_three_outputs_agree(book, decoder, base):
    model = fitted(book, base, NAMES[y], decoder=decoder)
    predicted, chances = model.predict(X), model.predict_proba(X)
    assert np.mean(predicted == NAMES[y]) > 0.7
    assert (model.classes_[model.decision_function(X).argmax(axis=1)] == predicted).all()
    assert (model.classes_[chances.argmax(axis=1)] == predicted).all()
    np.testing.assert_allclose(chances.sum(axis=1), 1)


@pytest.mark.parametrize("loss", ["hinge", "exponential", "quadratic"])
@pytest.mark.parametrize("weighted", [False, True])
def test_a_named_decoder_is_the_codebooks(loss, weighted):
    book = cb.Codebook(np.hstack([TERNARY.matrix[:, :7], BINARY.matrix[:, :2]]))
    model = fitted(book, decoder="weighted-" * weighted + loss)
    anywhere = np.random.default_rng(0).normal(0, 8, (300, 6))
    expected = book.decode(model.column_scores(anywhere), loss, weighted=weighted)
    assert (model.predict(anywhere) == expected).all()


def test_q_ary_decoding_sums_the_learners_log_probabilities():
    model = fitted(Q_ARY, LogisticRegression(C=0.001), decoder="logistic")
    total = sum(
        learner.predict_log_proba(X)[:, np.unique(column, return_inverse=True)[1]]
        for learner, column in zip(model.estimators_, Q_ARY.matrix.T, strict=True)
    )
    np.testing.assert_allclose(
        np.corrcoef(total.ravel(), model.decision_function(X).ravel()), 1, atol=1e-9
    )


def test_scores_for_pairs_of_classes_are_not_taken_for_classes():
    assert fitted(Q_ARY, SVC(decision_function_shape="ovo")).score(X, y) > 0.9


class AtMostTen(LinearDiscriminantAnalysis):
    def fit(self, X, y):
        if len(np.unique(y)) > 10:
            raise ValueError("more than 10 classes")
        return super().fit(X, y)


def test_a_learner_of_ten_classes_handles_a_hundred(data):
    table = pd.read_csv(data / "many" / "plants_margin.csv.gz")
    labels, test = table.pop("class"), np.arange(len(table)) % 4 == 0
    with pytest.raises(ValueError, match="more than 10"):
        AtMostTen().fit(table, labels)
    model = cb.ECOCClassifier(AtMostTen(), length=12, alphabet=10).fit(table[~test], labels[~test])
    assert model.codebook_.alphabet == 10
    assert model.score(table[test], labels[test]) > 0.6


def test_by_default_it_designs():
    model = fitted(None, length=7, assign=False, random_state=3)
    assert model.codebook_ == cb.design(5, 7, seed=3)
    assert fitted(None, length=10, density=0.6).codebook_.kind == "ternary"


def test_length_shrinks_to_the_columns_that_exist():
    assert fitted(None, length=99).codebook_.length == 15
    assert fitted(None, length=99, density=0.4).codebook_.length == TERNARY.length
    model = fitted(None, labels=np.where(y < 2, -7, 40), length=15, alphabet=4)
    assert len(model.estimators_) == 1
    assert model.decision_function(X).shape == (len(X),)
    assert ((model.decision_function(X) > 0) == (model.predict(X) == 40)).all()


def test_a_generator_gets_labels_length_and_seed():
    made = fitted(cb.random_dense, labels=NAMES[y], length=6, random_state=5).codebook_
    assert made == cb.random_dense(sorted(NAMES), 6, seed=5)
    own_seed = functools.partial(cb.random_dense, length=6, seed=9)
    assert fitted(own_seed, random_state=5).codebook_ == cb.random_dense(5, 6, seed=9)


def test_a_labelled_codebook_is_matched_by_label():
    book = cb.Codebook(BINARY.matrix, NAMES)
    model = fitted(book, Recorder(), NAMES[y])
    assert model.codebook_.classes == tuple(model.classes_) == tuple(sorted(NAMES))
    targets = np.column_stack([learner.y_ for learner in model.estimators_])
    assert (targets == (book.encode(NAMES[y]) > 0)).all()


def test_a_bare_matrix_follows_the_sorted_classes():
    model = fitted(BINARY.matrix.tolist(), Recorder(), 100 - 7 * y)
    assert (model.codebook_.encode([72, 79, 86, 93, 100]) == BINARY.matrix).all()


@KINDS
@pytest.mark.filterwarnings("error")
def test_a_class_may_be_missing_from_a_fold(book):
    order = np.argsort(y, kind="stable")[:-29]
    model = cb.ECOCClassifier(GaussianNB(), cb.Codebook(book.matrix, NAMES))
    folds = KFold(3, shuffle=True, random_state=0)
    assert cross_val_score(model, X[order], NAMES[y[order]], cv=folds).min() > 0.85
    model.fit(X[y != 1], NAMES[y[y != 1]])
    assert model.predict_proba(X).shape == (len(X), 4)


def test_spare_rows_of_a_bare_matrix_are_pointed_out():
    model = cb.ECOCClassifier(RidgeClassifier(), BINARY)
    with pytest.warns(UserWarning, match="rows of their numbers") as caught:
        model.fit(X[y != 1], y[y != 1])
    assert caught[0].filename == __file__
    assert (model.codebook_.matrix == BINARY.matrix[[0, 2, 3, 4]]).all()
    with pytest.warns(UserWarning, match="the first rows"):
        model.fit(X[y != 1], NAMES[y[y != 1]])


def test_equal_rows_are_pointed_out_and_the_commoner_class_wins():
    with pytest.warns(UserWarning, match="classes 0 and 1 have the same codeword"):
        model = fitted([[1], [1], [-1]], labels=np.array([0, 1, 1, 2, 2])[y], decoder="hinge")
    assert set(model.predict(X)) == {1, 2}


def test_clone_pickle_and_grid_search_over_codebooks():
    model = fitted(BINARY)
    assert clone(model).codebook is BINARY
    assert (pickle.loads(pickle.dumps(model)).predict_proba(X) == model.predict_proba(X)).all()
    poor = np.array([[1], [1], [1], [-1], [-1]])
    search = GridSearchCV(model, {"codebook": [poor, TERNARY, cb.one_vs_all, None]}, cv=2)
    with pytest.warns(UserWarning, match="same codeword"):
        scores = search.fit(X, y).cv_results_["mean_test_score"]
    assert scores[0] < 0.7 < scores[1:].min()


@KINDS
def test_predicting_in_batches_changes_nothing(book, monkeypatch):
    model = fitted(book)
    whole = model.decision_function(X)
    monkeypatch.setattr(samples, "_SCORES_AT_ONCE", 500)
    np.testing.assert_allclose(model.decision_function(X), whole)


def test_the_seed_reaches_a_base_that_has_none():
    def seeds(base, seed):
        return [tree.random_state for tree in fitted(BINARY, base, random_state=seed).estimators_]

    tree = DecisionTreeClassifier()
    assert seeds(tree, 0) == seeds(tree, 0) != seeds(tree, 1)
    assert len(set(seeds(tree, np.random.default_rng(0)))) == BINARY.length
    assert set(seeds(DecisionTreeClassifier(random_state=7), 0)) == {7}


@KINDS
def test_the_guarantee_holds_and_counts_as_by_hand(book):
    noisy = X + np.random.default_rng(0).normal(0, 3, X.shape)
    model = fitted(book, GaussianNB(), decoder="hamming")
    report = model.guarantee(np.vstack([noisy, X[:1]]), [*y, 99])
    for error, learner, column in zip(
        report.column_errors, model.estimators_, book.matrix.T, strict=True
    ):
        covered = np.ones(len(y), bool) if book.kind == "q-ary" else column[y] != 0
        sides = np.unique(column[y[covered]])
        assert error == np.mean(sides[learner.predict(noisy[covered])] != column[y[covered]])
    assert report.n_samples == len(y)
    assert 0 < report.error == report.hard_error <= report.bound
    assert report.bound == cb.hamming_decoding_bound(book, report.mean_error)
    assert f"{report.bound:.1%}" in str(report)


def test_the_learned_decoder_repairs_too_few_linear_columns():
    features, labels = blobs(40, 20, spread=3, n_features=10)
    book = cb.hadamard(40, 10)

    def error(decoder):
        model = cb.ECOCClassifier(RidgeClassifier(), book, decoder=decoder)
        return 1 - model.fit(features[::2], labels[::2]).score(features[1::2], labels[1::2])

    assert error("auto") == error("learned") < error("logistic") / 3


def test_the_learned_decoder_is_not_fooled_by_scores_of_training_samples():
    images, digits = load_digits(return_X_y=True)
    left, right = np.random.default_rng(0).integers(len(digits), size=(2, 2400))
    features = scale(np.hstack([images[left], images[right]]))
    labels, base = 10 * digits[left] + digits[right], LogisticRegression()
    model = cb.ECOCClassifier(base, length=31, decoder="learned", cv=None, random_state=0)
    model.fit(features[:900], labels[:900])
    scores = model.column_scores(features)
    plain = LinearDiscriminantAnalysis().fit(scores[:900], labels[:900])
    reference = plain.score(scores[900:], labels[900:])
    assert model.score(features[900:], labels[900:]) > reference - 0.04


@pytest.mark.parametrize(
    ("base", "cv", "fits"),
    [
        (RidgeClassifier, "auto", 7 + 6),
        (DecisionTreeClassifier, "auto", 7 + 6 + 7),
        (DecisionTreeClassifier, None, 7),
        (RidgeClassifier, 2, 7 + 2 * 7),
        (RidgeClassifier, KFold(3), 7 + 3 * 7),
        (RidgeClassifier, [(range(400), range(400, 899))], 7 + 7),
    ],
)
def test_learners_are_trained_again_only_as_far_as_the_decoder_needs(base, cv, fits):
    calls = []

    class Counted(base):
        def fit(self, X, y):
            calls.append(len(y))
            return super().fit(X, y)

    features, labels = load_digits(return_X_y=True)
    model = cb.ECOCClassifier(Counted(), cb.hadamard(10, 7), decoder="learned", cv=cv)
    model.set_params(random_state=0).fit(features[::2], labels[::2])
    assert len(calls) == fits
    assert model.score(features[1::2], labels[1::2]) > 0.75


@pytest.mark.parametrize(("cv", "fits"), [(None, 15), ("auto", 15 + 6)])
def test_a_named_loss_is_calibrated_unless_cv_is_none(cv, fits):
    calls = []

    class Counted(RidgeClassifier):
        def fit(self, X, y):
            calls.append(len(y))
            return super().fit(X, y)

    fitted(BINARY, Counted(), decoder="hinge", cv=cv)
    assert len(calls) == fits


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"codebook": np.eye(4)}, ValueError, "4 rows, but y has 5 classes"),
        ({"codebook": cb.Codebook(np.eye(5), NAMES)}, ValueError, "label 0.*'eel'"),
        ({"codebook": np.ones((5, 3))}, ValueError, "no column .* separates"),
        ({"codebook": "hadamard"}, TypeError, "codebooks.hadamard"),
        ({"codebook": cb.one_vs_all, "length": 3}, TypeError, "leave length as None"),
        ({"length": 3}, ValueError, "length is 3, but the codebook has 15"),
        ({"alphabet": 3}, ValueError, "what to design"),
        ({"decoder": "nearest"}, ValueError, "decoder must be .*hinge"),
        ({"codebook": Q_ARY, "decoder": "hinge"}, ValueError, "q-ary"),
        ({"assign": "yes"}, ValueError, "assign must be"),
        ({"cv": "five"}, ValueError, "cv must be 'auto'"),
        ({"cv": 1}, ValueError, "cv must be at least 2"),
        ({"random_state": "a"}, TypeError, "random_state"),
        ({"estimator": RidgeClassifier}, TypeError, r"RidgeClassifier\(\)"),
        (
            {"estimator": SVC(C=-1), "codebook": np.column_stack([np.ones(5), np.eye(5)])},
            ValueError,
            "'C' parameter",
        ),
        ({"estimator": "ridge"}, TypeError, "scikit-learn estimator"),
        ({"estimator": FrozenEstimator(GaussianNB().fit(X, y))}, TypeError, "frozen"),
        (
            {"estimator": make_pipeline(FrozenEstimator(GaussianNB().fit(X, y)))},
            TypeError,
            "frozen",
        ),
    ],
)
def test_bad_settings_are_named(options, error, message):
    with pytest.raises(error, match=message):
        cb.ECOCClassifier(**{"estimator": GaussianNB(), "codebook": BINARY, **options}).fit(X, y)

"""ECOCClassifier: what reaches the base estimator, and how classes are assigned."""

import tracemalloc

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.naive_bayes import BernoulliNB, GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from training_aids import HardOnly, Recorder, blobs

import codebooks as cb

X, y = blobs()
PAIRS = cb.one_vs_one(5)
WEIGHTS = np.random.default_rng(0).uniform(1, 2, len(y))


def pair_rows():
    return [column[y] != 0 for column in PAIRS.matrix.T]


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("in_pipeline", [False, True])
def test_weights_are_combined_and_subset(routing, in_pipeline):
    with config_context(enable_metadata_routing=routing):
        base, scaler = Recorder(), StandardScaler()
        if routing:
            base.set_fit_request(sample_weight=True)
            scaler.set_fit_request(sample_weight=False)
        base = make_pipeline(scaler, base) if in_pipeline else base
        model = cb.ECOCClassifier(base, PAIRS, class_weight={2: 10})
        model.fit(X, y, sample_weight=WEIGHTS.tolist())
    for learner, rows in zip(model.estimators_, pair_rows(), strict=True):
        weights = (learner[-1] if in_pipeline else learner).weights_
        np.testing.assert_allclose(weights, (WEIGHTS * np.where(y == 2, 10, 1))[rows])


def test_routing_follows_requests_and_aliases():
    with config_context(enable_metadata_routing=True):
        with pytest.raises(UnsetMetadataPassedError):
            cb.ECOCClassifier(Recorder(), PAIRS).fit(X, y, sample_weight=WEIGHTS)
        base = Recorder().set_fit_request(sample_weight="mass", tag=True)
        search = GridSearchCV(cb.ECOCClassifier(base, PAIRS), {}, cv=2, scoring=lambda *_: 0)
        first = search.fit(X, y, mass=WEIGHTS, tag=y * 10).best_estimator_.estimators_[0]
    assert (first.weights_ == WEIGHTS[pair_rows()[0]]).all()
    assert (first.tag_ == 10 * y[pair_rows()[0]]).all()


@pytest.mark.parametrize("reduction", [cb.ECOCClassifier, cb.WeightedOneAgainstAll, cb.Costing])
def test_a_pipeline_routes_weights_to_fit_and_to_score(reduction):
    with config_context(enable_metadata_routing=True):
        base = RidgeClassifier().set_fit_request(sample_weight=reduction is not cb.Costing)
        last = reduction(base).set_score_request(sample_weight=True)
        model = make_pipeline(last).fit(X, y, sample_weight=WEIGHTS)
        right = model.predict(X) == y
        assert model.score(X, y) == right.mean() < model.score(X, y, sample_weight=right * 1.0)


def test_balanced_weights_even_out_the_original_classes():
    labels = np.array([0, 0, 0, 1, 2])[y]
    model = cb.ECOCClassifier(Recorder(), np.eye(3), class_weight="balanced").fit(X, labels)
    np.testing.assert_allclose(np.bincount(labels, model.estimators_[0].weights_), 50)


@pytest.mark.parametrize("decoder", ["auto", "learned"])
@pytest.mark.parametrize("book", [PAIRS, np.eye(5)])
def test_a_class_of_weight_zero_is_never_predicted(book, decoder):
    model = cb.ECOCClassifier(SVC(), book, class_weight={3: 0}, decoder=decoder).fit(X, y)
    assert set(model.predict(X)) == {0, 1, 2, 4}


@pytest.mark.parametrize(
    ("base", "class_weight", "weights", "message"),
    [
        (HardOnly(), {0: 1.5}, None, "wrap it in codebooks.Costing"),
        (Recorder(), {"0": 2}, None, "names '0', which is not in y"),
        (Recorder(), {0: -1}, None, "not negative"),
        (Recorder(), "even", None, "class_weight must be"),
        (Recorder(), None, -WEIGHTS, r"sample_weight\[0\]"),
    ],
)
def test_bad_weights_are_named(base, class_weight, weights, message):
    with pytest.raises((TypeError, ValueError), match=message):
        cb.ECOCClassifier(base, PAIRS, class_weight=class_weight).fit(X, y, weights)


@pytest.mark.parametrize("layout", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
def test_wide_sparse_data_stays_sparse(layout):
    rng, labels = np.random.default_rng(0), np.arange(2000) % 5
    words = labels[:, None] * 20 + rng.integers(0, 30, (2000, 8))
    wide = layout((np.ones(16_000), (np.arange(16_000) // 8, words.ravel())), (2000, 50_000))
    model = cb.ECOCClassifier(MultinomialNB(), PAIRS, assign=True)
    cb.assign(np.eye(4, 3), np.tri(4))  # Compiling is not to be counted.
    tracemalloc.start()
    accuracy = model.fit(wide, labels).score(wide, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert accuracy > 0.9
    assert peak < 2000 * 50_000 * 8 / 20


def test_data_frames_reach_a_pipeline_whole():
    frame = pd.DataFrame({"kind": np.array(list("abcde"))[y], "size": X[:, 0]}, index=y[::-1])
    base = make_pipeline(make_column_transformer((OneHotEncoder(), ["kind"])), RidgeClassifier())
    base[0].transformers[0][1].set_params(handle_unknown="ignore")
    model = cb.ECOCClassifier(base, PAIRS, assign=True, decoder="learned").fit(frame, pd.Series(y))
    assert model.score(frame, y) == 1
    assert model.feature_names_in_.tolist() == ["kind", "size"]


def test_nan_is_for_the_base_to_take_or_refuse():
    holed = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)
    model = cb.ECOCClassifier(DecisionTreeClassifier(), cb.exhaustive, assign=True, random_state=0)
    assert model.fit(holed, y).score(holed, y) == 1
    with pytest.raises(ValueError, match="NaN"):
        cb.ECOCClassifier(RidgeClassifier(), PAIRS).fit(X, y).predict(holed)


@pytest.mark.parametrize("book", [PAIRS, cb.exhaustive(5)])
@pytest.mark.parametrize("options", [{"decoder": "hinge"}, {"decoder": "learned", "cv": KFold(2)}])
def test_a_precomputed_kernel_equals_the_kernel(book, options):
    direct = cb.ECOCClassifier(SVC(kernel="linear"), book, **options)
    by_kernel = cb.ECOCClassifier(SVC(kernel="precomputed"), book, **options)
    expected = direct.fit(X[::2], y[::2]).decision_function(X[1::2])
    seen = by_kernel.fit(X[::2] @ X[::2].T, y[::2]).decision_function(X[1::2] @ X[::2].T)
    np.testing.assert_allclose(seen, expected, atol=1e-3)
    with pytest.raises(ValueError, match="expecting 75 features"):
        by_kernel.predict(X @ X.T)


def test_cross_validation_cuts_a_precomputed_kernel():
    model = cb.ECOCClassifier(SVC(kernel="precomputed"), PAIRS, assign=True)
    assert cross_val_score(model, X @ X.T, y, cv=2).min() > 0.9


@pytest.mark.parametrize("book", [PAIRS, np.eye(5), [[0, 0], [0, 1], [1, 3], [2, 0], [2, 3]]])
def test_batches_of_one_class_add_up_to_the_whole(book):
    # Neither has held-out samples to calibrate on: every batch is of a class not yet seen.
    whole = cb.ECOCClassifier(BernoulliNB(), book, decoder="hamming", cv=None)
    whole.fit(X, y, sample_weight=WEIGHTS).refit_decoder("auto")
    model = cb.ECOCClassifier(BernoulliNB(), book)
    for label in range(5):
        rows = y == label
        model.partial_fit(X[rows], y[rows], classes=range(5), sample_weight=WEIGHTS[rows])
        assert model.predict(X).max() <= label
    np.testing.assert_allclose(model.predict_proba(X), whole.predict_proba(X))


def test_partial_fit_says_what_it_cannot_do():
    assert not hasattr(cb.ECOCClassifier(SVC()), "partial_fit")
    assert not hasattr(cb.ECOCClassifier(GaussianNB(), decoder="learned"), "partial_fit")
    model = cb.ECOCClassifier(GaussianNB(), PAIRS)
    with pytest.raises(ValueError, match="first call"):
        model.partial_fit(X, y)
    model.partial_fit(X, y, classes=range(5))
    with pytest.raises(ValueError, match="label 5"):
        model.partial_fit(X, y + 1)
    with pytest.raises(ValueError, match="not the same"):
        model.partial_fit(X, y, classes=range(6))
    with pytest.raises(ValueError, match="all the data at once"):
        model.set_params(class_weight="balanced").partial_fit(X, y)


def test_a_dask_cluster_gives_the_serial_result():
    distributed = pytest.importorskip("distributed")
    model = cb.ECOCClassifier(DecisionTreeClassifier(max_features=1), PAIRS, random_state=0)
    serial = model.fit(X, y).decision_function(X + 1)
    with (
        distributed.LocalCluster(
            n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        model.set_params(n_jobs=-1).fit(X, y)
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0
    assert (model.decision_function(X + 1) == serial).all()


# Classes 0 and 3, 1 and 4, 2 and 5 are twins, and so are rows 0 and 1, 2 and 3, 4 and 5.
TWIN_ROWS = np.column_stack([np.repeat(np.eye(3), 2, axis=0).repeat(2, axis=1), np.arange(6) % 2])
LABELS = np.arange(120) % 6
TWINS = np.eye(3)[LABELS % 3] * 9 + np.random.default_rng(0).normal(size=(120, 3))
TEXTS = [f"topic{label % 3} word{index % 7}" for index, label in enumerate(LABELS)]


@pytest.mark.parametrize(
    ("base", "features"),
    [
        (Recorder(), TWINS),
        (Recorder(), TWINS.tolist()),
        (Recorder(), np.column_stack([TWINS, np.full(120, 0.1), np.full(120, np.nan)])),
        (Recorder(), np.tile(TWINS, 400)),
        (Recorder(), sparse.csr_array(TWINS)),
        (Recorder(), sparse.csr_array(np.tile(TWINS, 400))),
        (Recorder(), pd.DataFrame({"topic": pd.Categorical(np.array(list("abc"))[LABELS % 3])})),
        (SVC(kernel="precomputed"), TWINS @ TWINS.T),
        (make_pipeline(TfidfVectorizer(), RidgeClassifier()), TEXTS),
    ],
)
def test_similar_classes_get_nearby_codewords(base, features):
    model = cb.ECOCClassifier(base, TWIN_ROWS, assign=True).fit(features, LABELS)
    assert np.diag(cb.distance_matrix(model.codebook_), 3).tolist() == [1, 1, 1]


@pytest.mark.parametrize("given", [TWIN_ROWS, cb.Codebook(TWIN_ROWS), lambda classes: TWIN_ROWS])
def test_auto_never_reorders_a_given_codebook(given):
    model = cb.ECOCClassifier(Recorder(), given).fit(TWINS, LABELS)
    assert model.codebook_ == cb.Codebook(TWIN_ROWS)


def test_expected_votes_break_ties_and_nothing_else():
    features, labels = blobs(16, 1100, spread=4)
    is_train = np.arange(len(labels)) % 11 == 0
    model = cb.ECOCClassifier(DecisionTreeClassifier(), cb.hadamard(16, 8), assign=True)
    model.set_params(random_state=0).fit(features[is_train], labels[is_train])
    votes, truth = model.column_scores(features[~is_train]), labels[~is_train]
    distances = (votes[:, None] != model.codebook_.matrix).sum(axis=2)
    predicted = model.predict(features[~is_train])
    assert (distances[np.arange(len(truth)), predicted] == distances.min(axis=1)).all()
    is_nearest = distances == distances.min(axis=1, keepdims=True)
    by_chance = is_nearest[np.arange(len(truth)), truth] / is_nearest.sum(axis=1)
    assert np.mean(predicted == truth) > by_chance.mean() + 0.01

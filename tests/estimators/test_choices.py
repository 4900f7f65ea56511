"""ECOCClassifier: the codebook and the decoder that it chooses when it is left to."""

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import log_loss
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier
from training_aids import Recorder, blobs

import codebooks as cb
from codebooks._learning.class_means import class_means
from codebooks.search._run import Budget

X, y = blobs(40, 24, spread=4, n_features=10)
TRAIN, TEST = (X[::2], y[::2]), (X[1::2], y[1::2])


def fitted(base, data=TRAIN, **options):
    return cb.ECOCClassifier(base, **{"length": 15, "random_state": 0, **options}).fit(*data)


def test_the_default_beats_one_vs_rest_and_the_data_blind_code():
    model = fitted(RidgeClassifier())
    floor = model.choices_.pop("distance_floor")
    assert model.choices_ == {"codebook": "followed", "base_overfits": False, "decoder": "learned"}
    assert cb.audit(model.codebook_).problems == []
    assert model.score(*TEST) > OneVsRestClassifier(RidgeClassifier()).fit(*TRAIN).score(*TEST)

    blind = fitted(RidgeClassifier(), assign=False, decoder="logistic")
    assert blind.codebook_ == cb.design(40, 15)
    assert 1 < floor <= cb.row_distance(model.codebook_) < cb.row_distance(blind.codebook_)
    assert model.refit_decoder("logistic").score(*TEST) > blind.score(*TEST) + 0.2


@pytest.mark.parametrize("options", [{"alphabet": 4, "length": 8}, {"density": 0.6}])
def test_other_kinds_of_codebook_follow_the_classes_too(options):
    ours, blind = (
        fitted(GaussianNB(), assign=assign, decoder="linear", **options)
        for assign in ("auto", False)
    )
    assert ours.codebook_.kind == blind.codebook_.kind != "binary"
    assert ours.score(*TEST) > blind.score(*TEST)


def test_trees_keep_the_best_distance_only_where_any_split_is_easy():
    easy = fitted(DecisionTreeClassifier(), blobs(12, 30, spread=1))
    assert cb.row_distance(easy.codebook_) == cb.row_distance(cb.design(12, 15))
    assert easy.choices_["codebook"] == "followed"
    hard = fitted(DecisionTreeClassifier())
    assert hard.choices_["distance_floor"] < cb.row_distance(cb.design(40, 15))
    assert easy.choices_["decoder"] == hard.choices_["decoder"] == "linear"


def test_a_distance_of_the_users_is_kept():
    assert cb.row_distance(fitted(RidgeClassifier(), distance=5).codebook_) >= 5
    with pytest.raises(ValueError, match="distance"):
        fitted(RidgeClassifier(), distance=9)


def test_a_decoder_learned_from_flattering_scores_is_not_overconfident():
    base = ExtraTreesClassifier(3, min_samples_leaf=2, max_features=None)
    model = fitted(base, codebook=cb.hadamard, length=10)
    assert (model.choices_["base_overfits"], model.choices_["decoder"]) == (True, "learned")
    raw = cb.learn_decoder(model.codebook_, model.column_scores(TRAIN[0]), TRAIN[1], held_out=False)
    chances, raw_chances = (
        model.predict_proba(TEST[0]),
        raw.probabilities(model.column_scores(TEST[0])),
    )
    assert model.score(*TEST) >= np.mean(raw_chances.argmax(axis=1) == TEST[1]) - 0.01
    assert abs(chances.max(axis=1).mean() - model.score(*TEST)) < 0.1
    assert log_loss(TEST[1], chances) < log_loss(TEST[1], raw_chances) / 1.5


@pytest.mark.parametrize(
    ("base", "data"),
    [(RidgeClassifier(), blobs(8, 1)), (KNeighborsClassifier(20), blobs(8, 3))],
    ids=["one sample for each class", "a base that needs them all"],
)
@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_a_loss_is_kept_if_no_sample_can_be_spared(base, data):
    model = fitted(base, data, codebook=cb.hadamard, length=7)
    assert model.choices_["base_overfits"] is None
    assert model.choices_["decoder"] != "learned"
    is_refused = isinstance(base, KNeighborsClassifier)
    assert ("n_neighbors" in model.choices_.get("trial_error", "")) == is_refused


@pytest.mark.parametrize("fault", [MemoryError, RuntimeError, TypeError, ZeroDivisionError])
def test_a_trial_hides_no_fault_of_the_base(fault):
    class Faulty(GaussianNB):
        def fit(self, X, y):
            if len(y) < len(TRAIN[1]):
                raise fault("not for want of samples")
            return super().fit(X, y)

    with pytest.raises(fault, match="not for want"):
        fitted(Faulty(), codebook=cb.hadamard)


def test_data_that_are_not_numbers_get_the_data_blind_code():
    texts, labels = [f"text {number}" for number in range(30)], np.arange(30) % 6
    assert fitted(Recorder(), (texts, labels), length=4).codebook_ == cb.design(6, 4)
    with pytest.raises(ValueError, match="needs X as numbers"):
        fitted(Recorder(), (texts, labels), assign=True)


def test_a_first_batch_that_lacks_a_class_gives_up_no_distance():
    def first_codebook(rows):
        model = cb.ECOCClassifier(GaussianNB(), length=15)
        return model.partial_fit(X[rows], y[rows], classes=range(40)).codebook_

    best = cb.row_distance(cb.design(40, 15))
    assert cb.row_distance(first_codebook(y >= 0)) < cb.row_distance(first_codebook(y > 0)) == best


@pytest.mark.parametrize("options", [{}, {"assign": False}, {"codebook": cb.design}])
@pytest.mark.parametrize(("n_jobs", "threads"), [(None, 1), (1, 1), (2, 2)])
def test_n_jobs_governs_the_threads_of_the_design(options, n_jobs, threads, monkeypatch):
    class DesignStarted(Exception):
        pass

    def stop(effort, time_limit, seed, n_jobs, progress):
        raise DesignStarted(n_jobs)

    monkeypatch.setattr(Budget, "checked", stop)
    with pytest.raises(DesignStarted) as started:
        fitted(
            RidgeClassifier(), length=14, distance=None if options else 2, n_jobs=n_jobs, **options
        )
    assert started.value.args == (threads,)


def test_the_confusions_are_those_of_a_regression():
    features, labels = blobs(5, 2000)
    one_hot = np.eye(5)[labels]
    regressed = (RidgeClassifier().fit(features, labels).decision_function(features) + 1) / 2
    means = class_means(features, labels, 5)
    np.testing.assert_allclose(means.confusions(), one_hot.T @ regressed / len(labels), atol=3e-3)


def test_repeated_samples_with_stray_labels_do_not_mislead_the_folds():
    rng = np.random.default_rng(0)
    patterns = rng.integers(24, size=1200)
    labels = np.where(rng.random(1200) < 0.1, rng.integers(8, size=1200), patterns % 8)
    features = rng.normal(size=(24, 5))[patterns]
    train = features[:600], labels[:600]
    model = fitted(
        DecisionTreeClassifier(), train, codebook=cb.hadamard, length=7, decoder="learned", cv=5
    )
    assert model.score(features[600:], labels[600:]) > 0.85

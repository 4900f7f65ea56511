"""Our estimators inside scikit-learn's meta-estimators, and those inside ours."""

import numpy as np
import pytest
from sklearn import config_context
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import (
    BaggingClassifier,
    HistGradientBoostingClassifier,
    StackingClassifier,
    VotingClassifier,
)
from sklearn.linear_model import Ridge, RidgeClassifier, SGDRegressor
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale
from training_aids import HardOnly, Recorder, blobs

import codebooks as cb
from codebooks._estimators.inputs.fit_params import weight_parameter

X, y = blobs()
NAMES = np.array(["eel", "ant", "dog", "cat", "bee"])
PAIRS, BOOK = cb.one_vs_one(5), cb.hadamard(5, 7)


@pytest.mark.parametrize(
    "base",
    [
        VotingClassifier([("kept", Recorder()), ("other", "drop")]),
        StackingClassifier([("kept", Recorder())], GaussianNB(), cv=2, passthrough=True),
    ],
    ids=["voting", "stacking"],
)
@pytest.mark.filterwarnings("ignore")
def test_an_ensemble_takes_weights_if_its_members_do(base):
    model = cb.ECOCClassifier(base, np.eye(2), class_weight="balanced", decoder="hamming")
    weights = model.fit(X, y > 0).estimators_[0].named_estimators_["kept"].weights_
    np.testing.assert_allclose(np.bincount(y > 0, weights), 75)
    assert type(cb.WeightedOneAgainstAll(base).fit(X, y).estimators_[0]) is type(base)


def test_a_wrapper_takes_no_weights_if_a_member_does_not():
    assert weight_parameter(TransformedTargetRegressor(Ridge())) == "sample_weight"
    for member in (HardOnly(), make_pipeline(Recorder())):
        assert weight_parameter(VotingClassifier([("a", member), ("b", member)])) is None
    assert weight_parameter(StackingClassifier([("a", Recorder())], HardOnly())) is None


@pytest.mark.parametrize("routing", [False, True])
def test_groups_reach_the_decoders_folds(routing):
    groups, trained_on = np.arange(len(y)) % 2, []

    class Watched(RidgeClassifier):
        def fit(self, X, y):
            trained_on.append(frozenset(X[:, -1]))
            return super().fit(X, y)

    with config_context(enable_metadata_routing=routing):
        model = cb.ECOCClassifier(Watched(), BOOK, decoder="learned", cv=GroupKFold(2))
        model.fit(np.column_stack([X, groups]), y, groups=groups)
    assert set(trained_on) == {frozenset([0, 1]), frozenset([0]), frozenset([1])}


def test_groups_also_reach_a_base_that_has_folds():
    base = GridSearchCV(GaussianNB(), {}, cv=GroupKFold(2))
    model = cb.ECOCClassifier(base, np.eye(2)[:, :1], decoder="learned", cv=GroupKFold(2))
    assert model.fit(X, y == 0, groups=np.arange(len(y)) % 4).score(X, y == 0) > 0.9


@pytest.mark.parametrize("book", [PAIRS, None])
def test_whole_weights_become_copies_for_a_base_that_takes_none(book):
    model = cb.ECOCClassifier(KNeighborsClassifier(), book, random_state=0)
    assert BaggingClassifier(model, 2, random_state=0).fit(X, y).score(X, y) > 0.9
    counts = np.arange(len(y)) % 3
    weighted = model.fit(X, y, sample_weight=counts).column_scores(X)
    assert (weighted == model.fit(X.repeat(counts, 0), y.repeat(counts)).column_scores(X)).all()


class Validated(Recorder):
    def fit(self, X, y, sample_weight=None, X_val=None, y_val=None, eval_set=None):
        self.validation_ = eval_set[0] if eval_set else (X_val, y_val)
        return super().fit(X, y)


@pytest.mark.parametrize(
    "model",
    [
        cb.ECOCClassifier(Validated(), PAIRS),
        cb.ECOCClassifier(Validated(), [[0, 0], [0, 1], [1, 3], [2, 0], [2, 3]]),
        cb.ECOCClassifier(make_pipeline(Validated()), PAIRS),
        cb.WeightedOneAgainstAll(Validated()),
        cb.Costing(Validated(), n_estimators=1),
    ],
    ids=["ternary", "q-ary", "pipeline", "one-against-all", "costing"],
)
@pytest.mark.parametrize("as_pairs", [False, True])
def test_a_validation_set_is_labelled_as_the_training_set_is(model, as_pairs):
    step = "" if isinstance(model.estimator, Validated) else "validated__"
    validation = np.vstack([X, X[:1]]), [*NAMES[y], "unseen"]
    params = {"eval_set": [validation]} if as_pairs else {"X_val": X, "y_val": NAMES[y]}
    model.fit(X, NAMES[y], **{step + name: value for name, value in params.items()})
    for learner in (learner[-1] if step else learner for learner in model.estimators_):
        np.testing.assert_array_equal(learner.validation_[0], learner.X_)
        np.testing.assert_array_equal(learner.validation_[1], learner.y_)


def test_boosting_stops_early_on_a_validation_set():
    base = HistGradientBoostingClassifier(max_iter=3, learning_rate=1, early_stopping=True)
    if "X_val" not in base.fit.__doc__:
        pytest.skip("X_val came with scikit-learn 1.7")
    validation = {"X_val": X[1::2], "y_val": NAMES[y[1::2]], "sample_weight_val": np.ones(75)}
    model = cb.ECOCClassifier(base.set_params(min_samples_leaf=3), PAIRS)
    model.fit(X[::2], NAMES[y[::2]], **validation)
    assert all(one.validation_score_[1] > one.validation_score_[0] for one in model.estimators_)


def test_a_regressor_learns_in_batches():
    model = cb.ECOCClassifier(SGDRegressor(eta0=0.05), BOOK, random_state=0)
    for _ in range(3):
        model.partial_fit(scale(X), y, classes=range(5))
    assert model.score(scale(X), y) > 0.85


@pytest.mark.parametrize(
    ("model", "total"),
    [
        (cb.ECOCClassifier(GaussianNB(), BOOK), 7),
        (cb.WeightedOneAgainstAll(GaussianNB()), 5),
        (cb.Costing(GaussianNB()), 10),
    ],
    ids=["ecoc", "one-against-all", "costing"],
)
def test_progress_is_shown_on_request(model, total, capsys):
    model.set_params(verbose=0).fit(X, y)
    assert capsys.readouterr() == ("", "")
    model.set_params(verbose=2).fit(X, y)
    output, progress = capsys.readouterr()
    assert output == ""
    assert all(f"learner {number} of {total}," in progress for number in range(1, total + 1))

"""ECOCClassifier: margins, diagnoses, other decoders and new classes, from the trained columns."""

import copy

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier
from training_aids import blobs

import codebooks as cb

X, y = blobs(24, 40, spread=3, n_features=10)
y = np.array([f"class {label:02}" for label in y])
TRAIN = np.arange(len(y)) % 2 == 0
NEW = np.isin(y, ["class 03", "class 17"])

pytestmark = pytest.mark.filterwarnings("ignore:the codeword of the new class")


def fitted(base=None, rows=TRAIN, **options):
    model = cb.ECOCClassifier(base or RidgeClassifier(), **{"length": 15, **options})
    return model.set_params(random_state=0).fit(X[rows], y[rows])


@pytest.mark.parametrize("decoder", ["learned", "linear"])
@pytest.mark.parametrize("base", [RidgeClassifier(), GaussianNB()], ids=str)
def test_the_margin_and_the_diagnosis_are_of_the_models_own_decoder(base, decoder):
    model = fitted(base, codebook=cb.hadamard, decoder=decoder)
    ranked, predicted = np.sort(model.decision_function(X)), model.predict(X)
    np.testing.assert_allclose(model.margin(X), ranked[:, -1] - ranked[:, -2])
    assert (model.decoder_.decode(model.column_scores(X), top=3)[:, 0] == predicted).all()
    report = model.diagnose(np.vstack([X, X[:1]]), [*y, "unseen"])
    assert report.error == np.mean(predicted != y)
    np.testing.assert_allclose(report.column_errors, model.guarantee(X, y).column_errors)


def test_another_decoder_trains_no_column(monkeypatch):
    expected = {name: fitted(decoder=name).predict_proba(X) for name in ("hinge", "learned")}
    model = fitted(decoder="hamming")
    monkeypatch.delattr(RidgeClassifier, "fit")
    chances = model.refit_decoder("hinge").predict_proba(X)
    assert (chances.argmax(axis=1) == expected["hinge"].argmax(axis=1)).all()
    np.testing.assert_allclose(chances, expected["hinge"], atol=0.05)
    model.refit_decoder("learned", X[TRAIN], y[TRAIN])
    np.testing.assert_allclose(model.predict_proba(X), expected["learned"], atol=1e-6)
    assert model.decoder == model.choices_["decoder"] == "learned"
    with pytest.raises(ValueError, match="pass X and y"):
        model.refit_decoder("learned")
    with pytest.raises(ValueError, match="decoder must be"):
        model.refit_decoder("nearest")


@pytest.mark.parametrize(
    ("base", "options", "slack"),
    [
        (RidgeClassifier(), {}, 0.05),
        (RidgeClassifier(), {"class_weight": "balanced", "density": 0.6}, 0.05),
        (GaussianNB(), {"alphabet": 4, "length": 6}, 0.1),
        (RidgeClassifier(), {"decoder": "logistic"}, 0.2),
        (DecisionTreeClassifier(), {}, 0.6),
    ],
)
def test_new_classes_need_only_their_own_samples(base, options, slack):
    model = fitted(base, TRAIN & ~NEW, **options)
    whole, learners = clone(model).fit(X[TRAIN], y[TRAIN]), model.estimators_
    before = model.score(X[~TRAIN & ~NEW], y[~TRAIN & ~NEW])
    model.add_classes(X[TRAIN & NEW], y[TRAIN & NEW])
    assert model.estimators_ == learners
    assert model.codebook_.classes == tuple(model.classes_) == tuple(np.unique(y))
    assert (model.classes_[model.predict_proba(X).argmax(axis=1)] == model.predict(X)).all()
    assert model.score(X[~TRAIN & ~NEW], y[~TRAIN & ~NEW]) > before - 0.04
    new = X[~TRAIN & NEW], y[~TRAIN & NEW]
    assert model.score(*new) > whole.score(*new) - slack


def test_a_new_class_that_looks_like_an_old_one_is_pointed_out():
    model, rows = fitted(DecisionTreeClassifier(), codebook=cb.hadamard), y == "class 05"
    with pytest.warns(UserWarning, match="'twin' is too near") as caught:
        model.add_classes(X[rows], ["twin"] * rows.sum())
    assert caught[0].filename == __file__


def test_a_model_trains_on_after_new_classes():
    model = fitted(GaussianNB(), TRAIN & ~NEW).add_classes(X[NEW], y[NEW])
    assert model.partial_fit(X, y).score(X[NEW], y[NEW]) > 0.5


@pytest.mark.parametrize(
    ("labels", "message"), [(y[:2], "no new class"), ([1, 2], "Mix of label"), (["z"], "y has 1")]
)
def test_labels_that_cannot_be_added_change_nothing(labels, message):
    model = fitted()
    before = copy.deepcopy(model)
    with pytest.raises(ValueError, match=message):
        model.add_classes(X[:2], labels)
    assert (model.predict_proba(X) == before.predict_proba(X)).all()


@pytest.mark.parametrize(
    ("base", "options"),
    [
        (RidgeClassifier(), {}),
        (RidgeClassifier(), {"decoder": "hinge", "density": 0.7}),
        (GaussianNB(), {"alphabet": 4}),
        (DecisionTreeClassifier(), {}),
    ],
)
def test_a_shortened_model_keeps_its_best_learners(base, options, monkeypatch):
    model = fitted(base, length=24, **options)
    before, learners = copy.deepcopy(model), model.estimators_
    refit = clone(model).set_params(length=14).fit(X[TRAIN], y[TRAIN])
    monkeypatch.setattr(type(base), "fit", None)
    held_out, test = np.arange(len(y)) % 4 == 1, np.arange(len(y)) % 4 == 3
    assert model.shorten(14, X[held_out], y[held_out]) is model

    kept = [learners.index(learner) for learner in model.estimators_]
    assert len(kept) == 14
    assert (model.codebook_.matrix == before.codebook_.matrix[:, kept]).all()
    np.testing.assert_allclose(model.column_scores(X), before.column_scores(X)[:, kept], atol=1e-9)
    assert cb.row_distance(model.codebook_) >= 1
    assert model.score(X[test], y[test]) > refit.score(X[test], y[test]) - 0.05


def test_shortening_drops_the_columns_that_were_not_learned():
    easy = fitted(length=10).codebook_.matrix
    hard = cb.random_dense(24, 10, trials=1).matrix
    model = fitted(codebook=np.hstack([hard, easy]), length=None, decoder="logistic")
    first_ten = fitted(codebook=hard, length=None, decoder="logistic")
    model.shorten(10, X[TRAIN], y[TRAIN])
    assert model.score(X[~TRAIN], y[~TRAIN]) > first_ten.score(X[~TRAIN], y[~TRAIN]) + 0.1
    assert (model.export().predict(X) == model.predict(X)).all()


@pytest.mark.parametrize(
    ("length", "labels", "message"),
    [
        (16, y, "at most 15"),
        (4, y, "too few"),
        (9, y[1:], "samples"),
        (9, ["z"] * 960, "'z'"),
        (9, y[:1].repeat(960), "one class"),
    ],
)
def test_a_model_that_cannot_be_shortened_stays_as_it_was(length, labels, message):
    model = fitted()
    before = model.predict_proba(X)
    with pytest.raises(ValueError, match=message):
        model.shorten(length, X, labels)
    assert (model.shorten(15, X, y).predict_proba(X) == before).all()

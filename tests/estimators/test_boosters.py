"""A real booster stops early on each column's own validation set."""

import numpy as np
import pytest
from training_aids import blobs

import codebooks as cb

lightgbm = pytest.importorskip("lightgbm")
pytestmark = pytest.mark.filterwarnings("ignore:.*(eval_set|feature names)")

X, y = blobs(4, 560, spread=5)
y = np.array(["eel", "ant", "dog", "cat"])[y]
TRAIN, (X_VAL, Y_VAL), TEST = (X[:120], y[:120]), (X[120:240], y[120:240]), (X[240:], y[240:])
WEIGHTS = np.random.default_rng(0).uniform(1, 5, len(Y_VAL))
FORMS = {
    "eval_X": {"eval_X": X_VAL, "eval_y": Y_VAL},
    "tuples": {"eval_X": (X_VAL,), "eval_y": (Y_VAL.tolist(),)},
    "list of pairs": {"eval_set": [(X_VAL, Y_VAL)]},
    "tuple of pairs": {"eval_set": ((X_VAL, Y_VAL),)},
    "bare pair": {"eval_set": (X_VAL, Y_VAL)},
}


def booster(**options):
    settings = {"min_child_samples": 5, "learning_rate": 0.3, "early_stopping_round": 2}
    return lightgbm.LGBMClassifier(verbose=-1, n_jobs=1, **settings, **options)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("book", [cb.one_vs_one(4), cb.hadamard(4, 3)], ids=lambda book: book.kind)
def test_each_column_stops_where_it_would_alone(book, form):
    model = cb.ECOCClassifier(booster(), book, decoder="linear")
    model.fit(*TRAIN, **FORMS[form], eval_sample_weight=[WEIGHTS])
    targets, validation = (model.codebook_.encode(labels).T for labels in (TRAIN[1], Y_VAL))
    for learner, signs, held in zip(model.estimators_, targets, validation, strict=True):
        alone = booster().fit(
            TRAIN[0][signs != 0],
            signs[signs != 0],
            eval_set=[(X_VAL[held != 0], held[held != 0])],
            eval_sample_weight=[WEIGHTS[held != 0]],
        )
        assert learner.best_iteration_ == alone.best_iteration_ < 100
        assert learner.best_score_ == alone.best_score_
    assert np.median([learner.best_iteration_ for learner in model.estimators_]) > 2


def test_the_default_takes_a_validation_set_with_an_unknown_class():
    labels = np.where(np.arange(len(Y_VAL)) < 5, "new", Y_VAL)
    model = cb.ECOCClassifier(booster(), random_state=0)
    model.fit(*TRAIN, eval_X=X_VAL, eval_y=labels, eval_sample_weight=[WEIGHTS])
    assert "trial_error" not in model.choices_
    assert model.score(*TEST) > booster().fit(*TRAIN, eval_set=[(X_VAL, Y_VAL)]).score(*TEST) - 0.02


@pytest.mark.parametrize(
    ("options", "params", "message"),
    [
        ({}, {"eval_set": lightgbm.Dataset(X_VAL)}, r"must be \(X, y\).*not a Dataset"),
        ({}, {"eval_set": [lightgbm.Dataset(X_VAL)]}, "not a Dataset"),
        ({}, {"eval_class_weight": [{0: 2}]}, "pass eval_sample_weight"),
        ({"is_unbalance": True}, {}, "is_unbalance=True would weigh the sides"),
        ({"scale_pos_weight": 3}, {}, "set ECOCClassifier's class_weight"),
    ],
)
def test_what_cannot_be_given_to_each_column_is_refused(options, params, message):
    with pytest.raises((TypeError, ValueError), match=message):
        cb.ECOCClassifier(booster(**options)).fit(*TRAIN, **params)

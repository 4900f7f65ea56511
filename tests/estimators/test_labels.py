"""Labels that `fit` takes work in every other method, and change no result."""

import datetime
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from training_aids import Recorder, blobs

import codebooks as cb

X, y = blobs(6, spread=4)
DAYS = np.datetime64("2024-02-27") + np.arange(6)
LABELS = [DAYS, DAYS.astype("M8[s]"), DAYS.astype("M8[ns]"), (DAYS - DAYS[0]).astype("m8[ns]")]

pytestmark = pytest.mark.filterwarnings("ignore:the codeword of the new class")


def results(labels, base, decoder):
    y_old = labels[y[y != 2]]
    model = cb.ECOCClassifier(base, cb.hadamard, length=7, decoder=decoder, random_state=0)
    model.set_params(class_weight={labels[1]: 3}).fit(X[y != 2], y_old)
    model = pickle.loads(pickle.dumps(model.add_classes(X[y == 2], labels[y[y == 2]])))
    assert model.predict(X).dtype == model.classes_.dtype == labels.dtype
    assert (model.decoder_.decode(model.column_scores(X)) == model.predict(X)).all()
    assert (model.codebook_.encode(labels) == model.codebook_.matrix).all()
    report = model.diagnose(X, labels[y])
    assert "error" in str(report)
    found = [report.error, model.guarantee(X, labels[y]).error, model.score(X, labels[y])]
    found.append(model.refit_decoder("learned", X, labels[y]).score(X, labels[y]))
    if hasattr(model, "partial_fit"):
        found.append(model.partial_fit(X, labels[y]).score(X, labels[y]))
    return found


@pytest.mark.parametrize("labels", LABELS, ids=lambda labels: str(labels.dtype))
@pytest.mark.parametrize(
    ("base", "decoder"), [(RidgeClassifier(), "auto"), (GaussianNB(), "linear")]
)
def test_times_are_labels_like_any_other(labels, base, decoder):
    assert results(labels, base, decoder) == results(np.arange(6), base, decoder)


@pytest.mark.parametrize("reduction", [cb.ECOCClassifier, cb.WeightedOneAgainstAll])
def test_the_unit_of_a_time_does_not_matter(reduction):
    model = reduction(RidgeClassifier()).fit(X, pd.Series(DAYS.astype("M8[ns]")[y]))
    error = np.mean(model.predict(X) != DAYS[y])
    assert 1 - model.score(X, DAYS[y]) == pytest.approx(error)
    assert model.guarantee(X, DAYS[y]).error == pytest.approx(error)
    with pytest.raises(ValueError, match="none of the classes"):
        model.guarantee(X, DAYS[y] + np.timedelta64(1, "h"))


@pytest.mark.parametrize("spelling", [datetime.date.fromisoformat, pd.Timestamp, np.datetime64])
def test_a_codebook_and_weights_may_spell_a_time_in_any_way(spelling):
    names = [spelling(str(day)) for day in DAYS[::-1]]
    book = cb.Codebook(cb.hadamard(6, 7).matrix, names)
    model = cb.ECOCClassifier(Recorder(), book, class_weight={names[0]: 2}, decoder="hamming")
    model.fit(X, DAYS.astype("M8[ns]")[y])
    assert (model.codebook_.matrix == book.matrix[::-1]).all()
    assert (model.estimators_[0].weights_ == 1 + (y == 5)).all()

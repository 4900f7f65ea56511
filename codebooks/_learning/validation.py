"""Fit a decoder's logits, and leave every choice about them to cross-validation.

The logits are a blend of four linear models (stacking; Wolpert, 1992):

- a multinomial regression, which is best with many samples in each class;
- a linear discriminant, which is best if the classes are Gaussian;
- the nearness of the scores to each codeword, which needs no samples;
- the log of the classes' frequencies, of which a penalised regression may take too much.

Validation chooses the regression's penalty and each model's factor in the blend. That calibrates
the probabilities too.
"""

from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from codebooks._learning.regression import best_factors, enough_of, frame_of, regress
from codebooks._learning.samples import Samples
from codebooks._learning.whitening import whitened_means
from codebooks._types import Array

# In units of the median class's weight. Each starts from the fit before, until one does no better.
_PENALTIES = 0.7 / 4.0 ** np.arange(8)
_LEAST_GAIN = 3e-4
_FOLDS = 4
# Once this many samples have been held out, the other folds are skipped.
_ENOUGH_HELD_OUT = 1000
_MOST_ROOM = 0.35
_STAND_INS = 2 * _FOLDS


class Fit(NamedTuple):
    """The logits are ``features @ coefficients + intercepts``; `loss` and `error` are validated."""

    coefficients: Array
    intercepts: Array
    loss: float
    error: float


class Fold(NamedTuple):
    train: Samples
    test: Samples


def fit_logits(samples: Samples, ideal: Array, use_codewords: bool, fold: Fold | None) -> Fit:
    """Fit to the samples. `ideal` holds each class's features, up to scale, if no learner erred.

    A `fold` takes the place of those that would be made from the samples.
    """
    n_classes = len(ideal)
    samples, class_weights = _evened(_distinct(samples), n_classes)
    frame = frame_of(samples)
    samples = frame.points(samples)
    expected = _expected_points(samples, ideal, frame.axes)
    samples, trusted = _with_stand_ins(samples, expected), expected * use_codewords
    if fold is None:
        folds = _folds(samples, n_classes)
    else:
        train, test = (frame.points(_evened(_distinct(part), n_classes)[0]) for part in fold)
        folds = [Fold(_with_stand_ins(train, expected), enough_of(test, n_classes))]

    others = [_simple_models(fold.train, trusted) for fold in folds]
    trains = [_spread_out(fold.train, n_classes) for fold in folds]
    tables, best_loss = [np.zeros_like(others[0][0])] * len(folds), np.inf
    for penalty in _PENALTIES * np.median(samples.totals(n_classes)):
        # A fold has fewer samples, and its penalty keeps the same proportion to their loss.
        tables = [
            regress(train, table, penalty * (1 - 1 / _FOLDS))
            for train, table in zip(trains, tables, strict=True)
        ]
        factors, loss, error = _validate(folds, tables, others)
        if loss > best_loss - _LEAST_GAIN:
            break
        best_loss, best = loss, (penalty, np.mean(tables, axis=0), factors, error)

    penalty, start, factors, error = best
    models = [
        regress(_spread_out(samples, n_classes), start, penalty),
        *_simple_models(samples, trusted),
    ]
    coefficients, intercepts = frame.linear_model(np.tensordot(factors, models, 1))
    return Fit(coefficients, intercepts + np.log(class_weights), best_loss, error)


def _spread_out(samples: Samples, n_classes: int) -> Samples:
    """Move the samples away from their classes' means, so that a regression leaves some room.

    This guards against overfitting, by the learners too. So it fades as the samples come to
    outnumber the coefficients.
    """
    room = _MOST_ROOM * min(1, 2 * n_classes * samples.features.shape[1] / len(samples.y))
    residuals = samples.features - samples.means(n_classes)[samples.y]
    return replace(samples, features=samples.features + room * residuals)


def _simple_models(samples: Samples, expected: Array) -> list[Array]:
    """Return the tables of the models that need no search."""
    n_classes, width = expected.shape
    points = replace(samples, features=samples.features[:, :-1])
    means, whitening = whitened_means(points, n_classes)

    def nearness(centres: Array, whitening: Array) -> Array:
        table = np.column_stack([centres @ whitening, -(centres**2).sum(axis=1) / 2])
        return np.asarray(table / np.sqrt(width))

    frequencies = np.column_stack([np.zeros_like(means), np.log(samples.totals(n_classes))])
    return [nearness(means, whitening), nearness(expected, np.eye(width)), frequencies]


def _validate(
    folds: list[Fold], regressions: list[Array], others: list[list[Array]]
) -> tuple[Array, float, float]:
    """Return the models' best factors, and the mean loss and the error on the held-out samples."""
    parts = [
        np.stack([regression, *models]) @ fold.test.features.T
        for fold, regression, models in zip(folds, regressions, others, strict=True)
    ]
    terms, test = np.concatenate(parts, axis=2), reduce(Samples.joined, (f.test for f in folds))
    factors, loss = best_factors(terms, test.y, test.weights)
    is_wrong = np.tensordot(factors, terms, 1).argmax(axis=0) != test.y
    return factors, loss, float(np.average(is_wrong, weights=test.weights))


def _distinct(samples: Samples) -> Samples:
    """Sort the samples by class, and merge the copies of each into one with their weight.

    What follows then depends neither on the samples' order, nor on whether a weight or copies
    were given. Features that differ only by rounding are copies.
    """
    centre, scales, _ = frame_of(samples)
    keys = ((samples.features - centre) * scales) @ np.random.default_rng(0).normal(
        size=len(scales)
    )
    order = np.lexsort((keys, samples.y))
    is_first = np.append(True, (np.diff(keys[order]) > 1e-9) | (np.diff(samples.y[order]) > 0))
    weights = np.bincount(is_first.cumsum() - 1, samples.weights[order])
    return replace(samples.taken(order[is_first]), weights=weights)


def _evened(samples: Samples, n_classes: int) -> tuple[Samples, Array]:
    """Give each class's samples a mean weight of 1, and return the weight that each class had.

    A heavy class would leave a few samples to decide the fit. Its weight only multiplies its odds,
    so it is put back at the end.
    """
    totals, counts = samples.totals(n_classes), np.bincount(samples.y, minlength=n_classes)
    means = totals / counts.clip(1)
    means[counts == 0] = np.median(means[counts > 0])
    return replace(samples, weights=samples.weights / means[samples.y]), means / np.median(means)


def _expected_points(samples: Samples, ideal: Array, axes: Array) -> Array:
    """Return where each class would lie, if each learner's scores only followed its column."""
    totals = samples.totals(len(ideal))
    centred = ideal - totals @ ideal / totals.sum()
    sums = totals[:, None] * samples.means(len(ideal))[:, :-1] @ axes.T
    slopes = (centred * sums).sum(axis=0) / np.maximum(totals @ centred**2, 1e-12)
    return np.asarray((slopes * centred) @ axes)


def _with_stand_ins(samples: Samples, expected: Array) -> Samples:
    """Add samples for each class that has under two: those of others, moved to its codeword.

    Together they weigh as much as the rarest class.
    """
    y, totals = samples.y, samples.totals(len(expected))
    rare = np.flatnonzero(np.bincount(y, minlength=len(expected)) < 2).repeat(_STAND_INS)
    donors = np.random.default_rng(0).integers(len(y), size=len(rare))
    moved = samples.features[donors]
    moved[:, :-1] += expected[rare] - expected[y[donors]]
    weights = np.full(len(rare), totals[totals > 0].min() / _STAND_INS)
    return samples.joined(Samples(moved, rare, weights))


def _folds(samples: Samples, n_classes: int) -> list[Fold]:
    """Give each class's samples to the folds in turn.

    A sample that weighs several times its class's mean stands for copies, as when learners give
    the same votes again and again. Such copies take their turns one by one.
    """
    y = samples.y
    mean_weights = samples.totals(n_classes) / np.bincount(y)
    copies = np.maximum(1, (samples.weights / mean_weights[y] + 1e-6).astype(int))
    ends, folds = copies.cumsum(), []
    for fold in range(min(_FOLDS, 1 + _FOLDS * _ENOUGH_HELD_OUT // len(y))):
        held = ((ends + fold) // _FOLDS - (ends - copies + fold) // _FOLDS) / copies
        train, test = (replace(samples, weights=samples.weights * s) for s in (1 - held, held))
        folds.append(Fold(train.taken(held < 1), enough_of(test.taken(held > 0), n_classes)))
    return folds

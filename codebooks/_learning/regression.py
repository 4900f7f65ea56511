"""Multinomial logistic regression whose steps cost the same however many classes there are.

Among many classes, a batch of samples meets only some rivals. They are drawn by their probability,
and weighted to stand for all the classes. This is the sampled softmax of Bengio and Senécal (2003),
with the priority sampling of Duffield, Lund and Thorup (2007).
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from codebooks._decoding.ranking import slices
from codebooks._learning.samples import Samples
from codebooks._types import Array

_WIDEST_RATIO = 2.5
_RIVALS, _BATCH = 160, 96
_LOGITS_AT_ONCE = 2**16
_STEPS, _TOLERANCE = 12, 1e-4
_INTERCEPT_PENALTY = 0.01
# About this share of a class's weight lies near enough to a boundary to bend the loss.
_BENDING = 1 / 8
# Odds below exp(-40) change nothing, and far smaller ones are slow to multiply.
_FAINTEST = -40

_MOST_LOGITS, _FEWEST_SAMPLES = 2**20, 1000
_FACTORS_TOLERANCE = 1e-5


class Frame(NamedTuple):
    """The coordinates of a regression: uncorrelated, of unit size on average, and then a 1.

    A table has a row of coefficients for each class, in these coordinates.
    """

    centre: Array
    scales: Array
    axes: Array

    def points(self, samples: Samples) -> Samples:
        turned = ((samples.features - self.centre) * self.scales) @ self.axes
        return Samples(np.column_stack([turned, np.ones(len(turned))]), samples.y, samples.weights)

    def table(self, coefficients: Array, intercepts: Array) -> Array:
        scaled = coefficients / np.where(self.scales > 0, self.scales, np.inf)[:, None]
        return np.column_stack([scaled.T @ self.axes, intercepts + self.centre @ coefficients])

    def linear_model(self, table: Array) -> tuple[Array, Array]:
        """Return the coefficients and intercepts that give a table's logits from the features."""
        coefficients = self.scales[:, None] * (self.axes @ table[:, :-1].T)
        return coefficients, table[:, -1] - self.centre @ coefficients


def frame_of(samples: Samples) -> Frame:
    """Scale the features together, since a learner that gives wide margins is usually a good one.

    Only a column of quite another size is brought nearer to the rest.
    """
    shares = samples.weights / samples.weights.sum()
    # Dividing by these first keeps the squares of any scores from overflowing or vanishing.
    sizes = np.abs(samples.features).max(axis=0).clip(np.finfo(float).tiny)
    features = samples.features / sizes
    centre = shares @ features
    features = (features - centre) * np.sqrt(shares)[:, None]
    deviations, scales = np.linalg.norm(features, axis=0), np.zeros(len(centre))
    # Rounding alone gives a constant column some variance.
    if (varies := deviations > 1e-12).any():
        widths = (sizes * deviations)[varies]
        widths = (widths / np.median(widths)).clip(1 / _WIDEST_RATIO, _WIDEST_RATIO)
        scales[varies] = widths / np.sqrt(np.mean(widths**2)) / deviations[varies]
    features *= scales
    return Frame(centre * sizes, scales / sizes, np.linalg.eigh(features.T @ features)[1])


class _Batch(NamedTuple):
    """Samples, the classes that they meet, and the log of how many classes each stands for.

    The samples' `y` are places in `classes`.
    """

    samples: Samples
    classes: Array | slice
    log_counts: Array


def regress(samples: Samples, start: Array, penalty: float, n_fixed: int = 0) -> Array:
    """Return a table that is moved from `start` towards the least loss.

    The loss is the weighted cross-entropy, plus `penalty` times half the squared coefficients. The
    samples are in the coordinates of a `Frame`. The first `n_fixed` rows are kept.
    """
    points, weights = samples.features, samples.weights
    penalties = np.append(np.full(points.shape[1] - 1, penalty), _INTERCEPT_PENALTY)
    # The loss curves about equally in every variable, once each is measured in this unit.
    squares, totals = weights @ points**2 / weights.sum(), samples.totals(len(start))[n_fixed:]
    units = 1 / np.sqrt(_BENDING * np.outer(totals + 1, squares) + penalties)
    precision = precision_for(len(points) * len(start))
    batches, table = list(_batches(samples, start, precision)), start.copy()
    free = table[n_fixed:]

    def objective(variables: Array) -> tuple[float, Array]:
        free[:] = units * variables.reshape(units.shape)
        gradient, rounded = table * penalties, table.astype(precision)
        loss = float(np.vdot(gradient[n_fixed:], free) / 2)
        for some, classes, log_counts in batches:
            logits = rounded[classes] @ some.features.T + log_counts[:, None]
            part, slopes = cross_entropy(logits, some.y, some.weights)
            loss += part
            gradient[classes] += slopes @ some.features
        return loss, (units * gradient[n_fixed:]).ravel()

    free[:] = units * minimise(objective, (free / units).ravel(), _TOLERANCE).reshape(units.shape)
    return table


def cross_entropy(logits: Array, y: Array, weights: Array) -> tuple[float, Array]:
    """Return the loss and its slopes. `logits` is (classes, samples), and is overwritten."""
    own = y, np.arange(len(y))
    logits -= logits.max(axis=0)
    own_logits = logits[own]
    odds = np.exp(np.maximum(logits, _FAINTEST, out=logits), out=logits)
    totals = odds.sum(axis=0)
    odds *= (weights / totals).astype(odds.dtype)
    odds[own] -= weights
    return float(weights @ (np.log(totals) - own_logits)), odds


def precision_for(n_logits: int) -> type[np.floating[Any]]:
    """Single precision is twice as quick. Small problems get double, so rounding never shows."""
    return np.float64 if n_logits <= _LOGITS_AT_ONCE else np.float32


def minimise(
    objective: Callable[[Array], tuple[float, Array]], start: Array, tolerance: float
) -> Array:
    """Return the best point after some steps of L-BFGS. `objective` gives its gradient too."""
    # A decoder that is only used, and not fitted, has no need of SciPy.
    from scipy.optimize import minimize

    options = {"maxiter": _STEPS, "maxcor": 6, "ftol": tolerance}
    return np.asarray(minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x)


def _batches(samples: Samples, table: Array, precision: type[np.floating[Any]]) -> Iterator[_Batch]:
    """Split the samples, class by class, and draw each batch's rivals by the `table`."""
    n_classes, rng = len(table), np.random.default_rng(0)
    meets_all, order = n_classes <= 2 * _RIVALS, np.argsort(samples.y, kind="stable")
    for rows in slices(len(order), _LOGITS_AT_ONCE // n_classes if meets_all else _BATCH):
        some = samples.taken(order[rows])
        points = some.features.astype(precision)
        if meets_all:
            batch = Samples(points, some.y, some.weights)
            yield _Batch(batch, slice(None), np.zeros(n_classes, precision))
            continue
        slopes = cross_entropy(table.astype(precision) @ points.T, some.y, some.weights)[1]
        sizes = np.log(np.linalg.norm(slopes, axis=1).clip(1e-30))
        sizes[some.y] = np.inf
        priorities = sizes + rng.standard_exponential(n_classes)
        ranked = np.argpartition(-priorities, _RIVALS)
        classes = np.sort(ranked[:_RIVALS])
        log_counts = (priorities[ranked[_RIVALS]] - sizes[classes]).clip(0).astype(precision)
        yield _Batch(
            Samples(points, classes.searchsorted(some.y), some.weights), classes, log_counts
        )


def enough_of(samples: Samples, n_classes: int) -> Samples:
    """Return as many of the samples as a few factors need."""
    return samples.at_most(max(_FEWEST_SAMPLES, _MOST_LOGITS // n_classes))


def best_factors(terms: Array, y: Array, weights: Array) -> tuple[Array, float]:
    """Return the factor of each term in the logits, and the mean loss that they reach.

    `terms` has the shape (terms, classes, samples). The first factor is positive. The factors are
    drawn a little towards 1, 0, 0..., so they stay finite even if no sample is decoded wrongly.
    """
    terms = (terms - terms[:, y, np.arange(len(y))][:, None]).astype(precision_for(terms[0].size))

    def factors_of(variables: Array) -> Array:
        return np.append(np.exp(variables[0]), variables[1:])

    def objective(variables: Array) -> tuple[float, Array]:
        factors = factors_of(variables)
        logits = np.tensordot(factors.astype(terms.dtype), terms, 1)
        loss, by_logits = cross_entropy(logits, y, weights)
        slopes = np.tensordot(terms, by_logits).astype(float)
        slopes[0] *= factors[0]
        return loss + variables @ variables / 2, slopes + variables

    best = minimise(objective, np.zeros(len(terms)), _FACTORS_TOLERANCE)
    return factors_of(best), objective(best)[0] / weights.sum()

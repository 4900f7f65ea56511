"""Coordinates in which the samples of a class spread equally in every direction."""

from dataclasses import dataclass, replace
from typing import Any, TypedDict

import numpy as np

from codebooks._learning.axes import Axes, is_sparse, principal_axes
from codebooks._learning.regression import frame_of
from codebooks._learning.samples import Samples
from codebooks._types import Array

# A covariance costs samples x features^2. Past these limits it is taken along the principal axes
# of the class means, and from evenly spaced samples.
_MOST_FEATURES = 1024
_WORK = 10**10
_ENTRIES_PER_BLOCK = 2**20
_LEAST_SHRINKAGE, _MOST_SHRINKAGE = 0.01, 0.9


@dataclass(frozen=True)
class Whitening:
    """The map to those coordinates, and the centred class means in them."""

    means: Array
    axes: Axes | None
    centre: Array
    matrix: Array

    def of(self, samples: Any) -> Array:
        whitened: Array = (_dense(samples, self.axes) - self.centre) @ self.matrix
        return whitened


def whitening_matrix(covariance: Array, shrinkage: float) -> Array:
    """Return the inverse square root of a covariance that is shrunk towards a sphere.

    The sphere has the median variance. With the mean, one long axis would hide all the others.
    """
    variances, axes = np.linalg.eigh(covariance)
    is_real = variances > 1e-12 * max(variances[-1], 0)
    if not is_real.any():
        return np.eye(len(covariance))
    usual = np.median(variances[is_real])
    roots = np.sqrt((1 - shrinkage) * variances * is_real + shrinkage * usual)
    matrix: Array = (axes / roots) @ axes.T
    return matrix


def fit_whitening(X: Any, y: Array, n_classes: int, weights: Array | None = None) -> Whitening:
    """Whiten by the covariance within classes, as far as the samples can tell it.

    The shrinkage is the number of features for each sample. So text, with about as many terms as
    samples, keeps nearly its own geometry, which is also the one that a penalised learner sees.

    `X` is a finite array, or comes from `without_empty_columns`. `y` holds row numbers. A weight
    counts as that many copies of its sample. A class without weight lies at the centre.
    """
    from scipy import sparse

    weights = np.ones(len(y)) if weights is None else np.asarray(weights, dtype=float)
    totals = np.bincount(y, weights, n_classes)
    shares = weights / np.where(totals > 0, totals, 1)[y]
    means = sparse.csr_array((shares, (y, np.arange(len(y)))), shape=(n_classes, len(y))) @ X
    axes = principal_axes(means) if X.shape[1] > _MOST_FEATURES else None
    means = _dense(means, axes)

    covariance, count = _within_classes(X, y, weights, means, axes)
    centre = means[totals > 0].mean(axis=0)
    centred = np.where(totals[:, None] > 0, means - centre, 0)
    # The spread of the means gives a unit to a feature that never varies within a class.
    variances = np.diag(covariance) + _LEAST_SHRINKAGE * np.mean(centred**2, axis=0)
    # Rounding alone gives a constant feature some variance.
    varies = variances > 1e-24 * centre**2
    # Each feature may have a unit of its own, but the axes share one.
    scales = np.sqrt(np.where(varies, variances.mean() if axes else variances, np.inf))
    features = X.shape[1] if axes else np.count_nonzero(varies)
    shrinkage = np.clip(features / count, _LEAST_SHRINKAGE, _MOST_SHRINKAGE)
    covariance /= np.outer(scales, scales)
    # If each class repeats one sample, its spread is all rounding.
    covariance *= np.trace(covariance) > 1e-10
    matrix = whitening_matrix(covariance, shrinkage) / scales[:, None]
    return Whitening(centred @ matrix, axes, centre, matrix)


def _dense(table: Any, axes: Axes | None) -> Array:
    table = axes.of(table) if axes else table
    return np.asarray(table.toarray() if is_sparse(table) else table, dtype=float)


def _within_classes(
    X: Any, y: Array, weights: Array, means: Array, axes: Axes | None
) -> tuple[Array, float]:
    """Return the pooled covariance, and its degrees of freedom."""
    width = means.shape[1]
    rows = np.flatnonzero(weights)
    # Weights that were scaled down, to sum to 1 say, still stand for whole samples.
    weights = weights / min(1, weights[rows].mean())
    free_share = max(1, weights.sum() - len(np.unique(y[rows]))) / weights.sum()
    stored = max(width, X.size // len(y))  # in a sample
    rows = rows[:: 1 + len(rows) * stored * width // _WORK]
    scatter = np.zeros((width, width))
    for block in np.array_split(rows, 1 + len(rows) * stored // _ENTRIES_PER_BLOCK):
        residuals = (_dense(X[block], axes) - means[y[block]]) * np.sqrt(weights[block, None])
        scatter += residuals.T @ residuals
    count = free_share * weights[rows].sum()
    return scatter / count, count


class Spread(TypedDict):
    """Where the samples lay. ``(features - centre) @ whitening`` has unit spread in a class.

    `means` are in those coordinates, and `totals` is each class's weight of samples.
    """

    centre: Array
    whitening: Array
    means: Array
    totals: Array


def spread_of(samples: Samples, n_classes: int) -> Spread:
    frame = frame_of(samples)
    scaled = replace(samples, features=(samples.features - frame.centre) * frame.scales)
    means, whitening = whitened_means(scaled, n_classes)
    return Spread(
        centre=frame.centre,
        whitening=frame.scales[:, None] * whitening,
        # The means would double the decoder's size, and need few digits.
        means=means.astype(np.float32),
        totals=samples.totals(n_classes),
    )


def whitened_means(samples: Samples, n_classes: int) -> tuple[Array, Array]:
    """Return the classes' whitened means, and the whitening. The features are of unit size."""
    means, shares = samples.means(n_classes), samples.weights / samples.weights.sum()
    residuals, width = samples.features - means[samples.y], means.shape[1]
    # Scores without any noise are given a little.
    covariance = (residuals.T * shares) @ residuals + 1e-4 * np.eye(width)
    whitening = whitening_matrix(covariance, width / (width + samples.weights.sum()))
    return means @ whitening, whitening

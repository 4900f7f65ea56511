"""Where the classes lie in training data, measured in units of their own spread."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from codebooks._types import Array
from codebooks.search._likeness.axes import leading_axes

# A covariance costs samples x features^2. Past these limits it is taken in the directions that
# part the class means, and from evenly spaced samples.
_MOST_FEATURES = 1024
_WORK = 2 * 10**10
_ENTRIES_PER_BLOCK = 2**21
_LEAST_SHRINKAGE = 0.01


@dataclass(frozen=True)
class Whitening:
    """Coordinates in which a class has unit covariance, and the centred class means in them."""

    means: Array
    axes: Array | None
    centre: Array
    matrix: Array

    def of(self, samples: Any) -> Array:
        whitened: Array = (_dense(samples, self.axes) - self.centre) @ self.matrix
        return whitened


def whitened_means(X: Any, y: Array, n_classes: int, weights: Array | None = None) -> Array:
    """Return an embedding of the classes, from the same arguments as `fit_whitening`."""
    return fit_whitening(X, y, n_classes, weights).means


def fit_whitening(X: Any, y: Array, n_classes: int, weights: Array | None = None) -> Whitening:
    """Whiten by the shrunk covariance within classes.

    `X` is a finite table, dense or sparse, and `y` holds row numbers. A weight counts as that
    many copies of its sample. A class without weight lies at the centre.
    """
    X = sparse.csr_array(X) if sparse.issparse(X) else np.asarray(X)
    weights = np.ones(len(y)) if weights is None else np.asarray(weights, dtype=float)
    totals = np.bincount(y, weights, n_classes)
    shares = weights / np.where(totals > 0, totals, 1)[y]
    means = sparse.csr_array((shares, (y, np.arange(len(y)))), shape=(n_classes, len(y))) @ X
    axes = leading_axes(means) if X.shape[1] > _MOST_FEATURES else None
    means = _dense(means, axes)

    covariance, count = _within_classes(X, y, weights, means, axes)
    centre = means[totals > 0].mean(axis=0)
    centred = np.where(totals[:, None] > 0, means - centre, 0)
    # The spread of the means gives a unit to a feature that never varies within a class.
    variances = np.diag(covariance) + _LEAST_SHRINKAGE * np.mean(centred**2, axis=0)
    # Rounding alone gives a constant feature some variance.
    scale = np.sqrt(np.where(variances > 1e-24 * centre**2, variances, np.inf))
    correlation = covariance / np.outer(scale, scale)
    shrinkage = _shrinkage(correlation, count)
    values, vectors = np.linalg.eigh(correlation)
    roots = np.sqrt((1 - shrinkage) * values.clip(0) + shrinkage)
    matrix = (vectors / roots) @ vectors.T / scale[:, None]
    return Whitening(centred @ matrix, axes, centre, matrix)


def _dense(table: Any, axes: Array | None) -> Array:
    table = table if axes is None else table @ axes
    return np.asarray(table.toarray() if sparse.issparse(table) else table, dtype=float)


def _within_classes(
    X: Any, y: Array, weights: Array, means: Array, axes: Array | None
) -> tuple[Array, float]:
    """Return the pooled covariance, and its degrees of freedom."""
    width = means.shape[1]
    rows = np.flatnonzero(weights)
    # Weights that were scaled down, to sum to 1 say, still stand for whole samples.
    weights = weights / min(1, weights[rows].mean())
    free_share = max(1, weights.sum() - len(np.unique(y[rows]))) / weights.sum()
    rows = rows[:: 1 + len(rows) * width**2 // _WORK]
    scatter = np.zeros((width, width))
    for block in np.array_split(rows, 1 + len(rows) * width // _ENTRIES_PER_BLOCK):
        residuals = (_dense(X[block], axes) - means[y[block]]) * np.sqrt(weights[block, None])
        scatter += residuals.T @ residuals
    count = free_share * weights[rows].sum()
    return scatter / count, count


def _shrinkage(correlation: Array, count: float) -> float:
    """The oracle approximating shrinkage of Chen, Wiesel, Eldar and Hero (2010)."""
    trace, squares = np.trace(correlation), np.sum(correlation**2)
    spread = (count + 1) * (squares - trace**2 / len(correlation))
    return float(np.clip((squares + trace**2) / spread, _LEAST_SHRINKAGE, 1)) if spread > 0 else 1

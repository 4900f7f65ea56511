"""Where the classes lie in training data, and what a linear regression would make of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from codebooks._learning.axes import without_empty_columns
from codebooks._learning.whitening import fit_whitening
from codebooks._runtime.blas import single_threaded_blas
from codebooks._types import Array


@dataclass(frozen=True)
class ClassMeans:
    """Each class's mean, where a class has unit covariance, and its weight of samples."""

    points: Array
    totals: Array

    @single_threaded_blas()
    def confusions(self) -> Array:
        """Return the regression's soft confusion matrix, whose entries sum to 1.

        An assignment that is good for it leaves the least variance in the code bits that a
        regression cannot explain.
        """
        factor = self._factor()
        confusions: Array = factor @ factor.T
        return confusions

    def expected_votes(self, signs: Array) -> Array:
        """Return each class's mean votes, if the learners confused the classes in this way."""
        factor, priors = self._factor(), self.totals / self.totals.sum()
        votes: Array = factor @ (factor.T @ signs) / np.where(priors > 0, priors, np.inf)[:, None]
        return votes

    def _factor(self) -> Array:
        priors = self.totals / self.totals.sum()
        centred = self.points - priors @ self.points
        sums = centred * priors[:, None]
        between, axes = np.linalg.eigh(centred.T @ sums)
        return np.column_stack([sums @ (axes / np.sqrt(1 + between.clip(0))), priors])


@single_threaded_blas()
def class_means(X: Any, y: Array, n_classes: int, weights: Array | None = None) -> ClassMeans:
    """Locate the classes. `X` is a finite table, dense or sparse, and `y` holds row numbers."""
    whitening = fit_whitening(without_empty_columns(X), y, n_classes, weights)
    return ClassMeans(whitening.means, np.bincount(y, weights, n_classes))

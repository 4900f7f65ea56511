"""Fit a few factors on logits, so that held-out samples get the least cross-entropy.

With one factor this is temperature scaling (Guo, Pleiss, Sun and Weinberger, 2017).
"""

import numpy as np

from codebooks._learning.samples import Samples
from codebooks._learning.softmax_regression import cross_entropy, minimise, precision_for
from codebooks._types import Array

_MOST_LOGITS, _FEWEST_SAMPLES = 2**20, 1000
_TOLERANCE = 1e-5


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

    best = minimise(objective, np.zeros(len(terms)), _TOLERANCE)
    return factors_of(best), objective(best)[0] / weights.sum()

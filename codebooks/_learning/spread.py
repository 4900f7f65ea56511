"""Where each class's samples lie, and how they scatter about it."""

from dataclasses import replace
from typing import TypedDict

import numpy as np

from codebooks._learning.samples import Samples
from codebooks._learning.softmax_regression import frame_of
from codebooks._learning.whitening import whitening_matrix
from codebooks._types import Array

_SHRINKAGE = 0.05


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
    means, covariance = means_and_covariance(scaled, n_classes)
    whitening = whitening_matrix(covariance, _SHRINKAGE)
    return Spread(
        centre=frame.centre,
        whitening=frame.scales[:, None] * whitening,
        # The means would double the decoder's size, and need few digits.
        means=(means @ whitening).astype(np.float32),
        totals=samples.totals(n_classes),
    )


def means_and_covariance(samples: Samples, n_classes: int) -> tuple[Array, Array]:
    """Return the classes' means, and the covariance within them. The features are of unit size."""
    means, shares = samples.means(n_classes), samples.weights / samples.weights.sum()
    residuals = samples.features - means[samples.y]
    # Scores without any noise are given a little.
    return means, (residuals.T * shares) @ residuals + 1e-4 * np.eye(means.shape[1])

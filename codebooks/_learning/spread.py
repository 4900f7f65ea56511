"""Where each class's samples lie, and how they scatter about it."""

from dataclasses import replace
from typing import TypedDict

import numpy as np

from codebooks._learning.samples import Samples
from codebooks._learning.softmax_regression import frame_of
from codebooks._learning.whitening import whitening_matrix
from codebooks._types import Array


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

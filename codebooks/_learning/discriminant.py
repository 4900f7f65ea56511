"""A linear discriminant that takes sample weights, and leans on the codewords where data are few.

Every step treats a weight as a number of equal samples, and nothing is drawn at random.
"""

from dataclasses import dataclass

import numpy as np

from codebooks._decoding.class_losses import TILE
from codebooks._decoding.ranking import slices
from codebooks._learning.samples import Samples
from codebooks._types import Array

# The error of a discriminant is estimated on the samples of at most this many classes.
_TESTED_CLASSES = 400
# A class without samples is taken to be a little rarer than one with a single sample.
_UNSEEN_TOTAL = 0.5
# The kurtosis of the scores within a class, as a multiple of a Gaussian's.
_LIGHT_TAILS, _HEAVY_TAILS = 1.1, 1.45


@dataclass(frozen=True)
class Caution:
    """How far the fit is held back from the data.

    Attributes
    ----------
    shrinkage : float
        The share of the covariance that is replaced by independent columns.
    pull : float
        The number of samples that a class's codeword counts as, in its mean score.
    """

    shrinkage: float
    pull: float


# From smooth scores (a linear base) to noisy ones (trees), where the codewords are hard to beat.
CAUTIONS = (Caution(0, 1e-3), Caution(0.1, 1), Caution(0.5, 10))


@dataclass(frozen=True)
class Spread:
    """Where the samples lay. ``(features - centre) @ whitening`` has unit spread in a class."""

    centre: Array
    whitening: Array
    means: Array
    totals: Array

    def whitened(self, features: Array) -> Array:
        points: Array = (features - self.centre) @ self.whitening
        return points


@dataclass(frozen=True)
class Discriminant(Spread):
    """Each class as a unit Gaussian about its mean, once the features are whitened."""

    caution: Caution
    shrinkage: float

    def intercepts(self) -> Array:
        priors = np.log(np.where(self.totals > 0, self.totals, _UNSEEN_TOTAL))
        intercepts: Array = priors - (self.means**2).sum(axis=1) / 2
        return intercepts

    def trust(self, samples: Samples) -> float:
        """Return 1 if the classes look Gaussian, down to 0 for heavy tails (Mardia, 1970).

        It is also 1 where the codewords are needed, since only the discriminant knows them.
        """
        if self.caution == CAUTIONS[-1] or not self.totals.all():
            return 1.0
        residuals = self.whitened(samples.features) - self.means[samples.y]
        shares, squares = samples.weights / self.totals.sum(), (residuals**2).sum(axis=1)
        covariance = (residuals.T * shares) @ residuals
        gaussian = np.trace(covariance) ** 2 + 2 * np.sum(covariance**2)
        kurtosis = shares @ squares**2 / gaussian if gaussian > 1e-12 else 1
        return float(np.interp(kurtosis, [_LIGHT_TAILS, _HEAVY_TAILS], [1, 0]))

    def left_out_error(self, samples: Samples) -> float:
        """Return the error on each sample if it is left out of the means and the covariance.

        Leaving one out is a change of rank one (Lachenbruch and Mickey, 1968), so nothing is
        fitted again. Of a weighted sample, one unit of weight is left out.
        """
        seen = np.flatnonzero(self.totals)
        tested = np.flatnonzero(np.isin(samples.y, seen[:: -(-len(seen) // _TESTED_CLASSES)]))
        intercepts, lost = self.intercepts(), 0.0
        for part in slices(len(tested), max(64, TILE // len(self.means))):
            rows = tested[part]
            y, weights = samples.y[rows], samples.weights[rows]
            points, unit = self.whitened(samples.features[rows]), np.minimum(weights, 1)
            residuals = points - self.means[y]
            squares = (residuals**2).sum(axis=1)
            # Its class's mean moves away from the sample...
            behind_mean = self.totals[y] + self.caution.pull
            stretch = behind_mean / (behind_mean - unit)
            # ...and the covariance narrows along its residual.
            share = (1 - self.shrinkage) * unit * stretch / self.totals.sum()
            narrowing = share / np.maximum(1 - share * squares, 1e-6)
            along = (residuals * points).sum(axis=1)[:, None] - residuals @ self.means.T
            logits = points @ self.means.T + intercepts - narrowing[:, None] * along**2 / 2
            logits[np.arange(len(y)), y] -= (
                (stretch**2 - 1) * (squares + narrowing * squares**2) / 2
            )
            lost += weights @ (logits.argmax(axis=1) != y)
        return float(lost / samples.weights[tested].sum())


def fit_discriminant(samples: Samples, ideal: Array, caution: Caution) -> Discriminant:
    """Fit to the samples. `ideal` holds each class's features, up to scale, if no learner erred."""
    (n_classes, width), weights = ideal.shape, samples.weights
    totals, count = samples.totals(n_classes), weights.sum()
    centre = weights @ samples.features / count
    features = samples.features - centre
    spread = np.sqrt(weights @ features**2 / count)
    # Rounding alone gives a constant column some variance.
    spread[spread <= 1e-12 * np.abs(centre)] = np.inf
    features /= spread

    sums = Samples(features, samples.y, weights).sums(n_classes)
    ideal = ideal - totals @ ideal / count
    slopes = (ideal * sums).sum(axis=0) / np.maximum(totals @ ideal**2, 1e-12)
    means = (sums + caution.pull * slopes * ideal) / (totals + caution.pull)[:, None]

    features -= means[samples.y]
    features *= np.sqrt(weights / count)[:, None]
    variances, axes = np.linalg.eigh(features.T @ features)
    shrinkage = max(caution.shrinkage, width / (width + count))
    axes /= np.sqrt((1 - shrinkage) * variances + shrinkage * variances.mean() + 1e-6)
    return Discriminant(centre, axes / spread[:, None], means @ axes, totals, caution, shrinkage)

"""Refine a discriminant by multinomial logistic regression.

A discriminant makes the most of few samples if each class is Gaussian, and is misled if some
samples lie far out. So the regression starts from as much of it as the tails allow.

In a large problem each sample meets only the classes that the discriminant finds likeliest for it,
so a step costs the same however many classes there are. The other classes stand in as one rival.
"""

import math

import numpy as np
from scipy import optimize

from codebooks._decoding.class_losses import TILE
from codebooks._decoding.ranking import slices
from codebooks._learning.discriminant import Discriminant
from codebooks._learning.samples import Samples
from codebooks._runtime.jit import kernel
from codebooks._types import Array

_STEPS = 60
_RIVALS = 32
# Up to this many samples x classes x features, each sample meets every class.
_MOST_WORK = 3 * 10**7
# Even Gaussian scores did best with the discriminant at half its sharpness.
_TRUSTED_SCALE = 0.5
# The penalties on leaving it, for the coefficients and the intercepts.
_LEAST_RIDGE, _LEAST_INTERCEPT_RIDGE, _TRUSTED_RIDGE = 0.7, 0.01, 3.5
# With more samples than this in a class, the penalties fade, and faint directions can be used.
_FEW_SAMPLES, _FAINTEST = 10, 0.1
# The discriminant's overall scale is one variable beside many; this evens out their curvature.
_SCALE_STEP = 30.0
_WIDEST_RATIO = 2.5
_NEGLIGIBLE = 1e-12


def refine(samples: Samples, fit: Discriminant) -> tuple[Array, Array]:
    """Return the coefficients, as (features, classes), and the intercepts of the refined model."""
    (n_samples, width), n_classes = samples.features.shape, len(fit.means)
    is_complete = n_classes <= _RIVALS + 1 or n_samples * n_classes * width <= _MOST_WORK
    trust = fit.trust(samples) if is_complete else 1.0
    ridge, intercept_ridge = _ridges(trust, samples.weights.sum() / n_classes)
    # A shortlist holds the true rivals only while the model stays near the discriminant. Its
    # scale is then fitted, so that the change need not undo it.
    first_scale, scale_step = (
        (_TRUSTED_SCALE * trust, math.inf) if is_complete else (1, _SCALE_STEP)
    )

    start, ones = np.column_stack([fit.means, fit.intercepts()]), np.ones(n_samples)
    whitened = np.column_stack([fit.whitened(samples.features), ones])
    lists = _shortlists(whitened, samples.y, start, n_classes - 1 if is_complete else _RIVALS)
    axes, stiffness = _axes(samples, fit.centre, ridge, n_classes)
    points = np.column_stack([(samples.features - fit.centre) @ axes, ones])
    penalties = np.append(4 / _SCALE_STEP**2, np.tile([*stiffness, intercept_ridge], n_classes))

    def objective(point: Array) -> tuple[float, Array]:
        slopes, scale = penalties * point, first_scale + point[0] / scale_step
        change, gradient = point[1:].reshape(start.shape), slopes[1:].reshape(start.shape)
        loss, scale_slope = _log_loss(points, samples.weights, *lists, scale, change, gradient)
        slopes[0] += scale_slope / scale_step
        return loss + penalties @ point**2 / 2, slopes

    # Tight, so that a small problem ends at its optimum whatever the order of the samples.
    zero, options = np.zeros(len(penalties)), {"maxiter": _STEPS, "ftol": 1e-14, "gtol": 1e-10}
    best = optimize.minimize(objective, zero, jac=True, method="L-BFGS-B", options=options).x
    kept, change = (first_scale + best[0] / scale_step) * start, best[1:].reshape(start.shape)
    coefficients = fit.whitening @ kept[:, :-1].T + axes @ change[:, :-1].T
    return coefficients, kept[:, -1] + change[:, -1] - fit.centre @ coefficients


def _ridges(trust: float, class_size: float) -> tuple[float, float]:
    """Return the penalties on changing the coefficients and the intercepts."""
    shared = min(1, max(_FAINTEST, _FEW_SAMPLES / class_size)) * _TRUSTED_RIDGE**trust
    return shared * _LEAST_RIDGE ** (1 - trust), shared * _LEAST_INTERCEPT_RIDGE ** (1 - trust)


def _axes(samples: Samples, centre: Array, ridge: float, n_classes: int) -> tuple[Array, Array]:
    """Return axes along which the loss curves about equally, and the ridge on each.

    The ridge is on the scores as they are, since a learner that gives wide margins is usually a
    good one. Only a column of quite another size is brought nearer to the rest.
    """
    count = samples.weights.sum()
    features = (samples.features - centre) * np.sqrt(samples.weights / count)[:, None]
    deviations = np.linalg.norm(features, axis=0)
    # Rounding alone gives a constant column some variance.
    varies = deviations > 1e-12 * np.abs(centre)
    factors = np.zeros(len(centre))
    if varies.any():
        ratios = deviations[varies] / np.median(deviations[varies])
        sizes = ratios.clip(1 / _WIDEST_RATIO, _WIDEST_RATIO)
        factors[varies] = sizes / np.sqrt(np.mean(sizes**2)) / deviations[varies]
    features *= factors
    variances, axes = np.linalg.eigh(features.T @ features)
    # Roughly a quarter of a class's samples lie near enough to a boundary to bend the loss.
    bending = count / n_classes / 4
    stretches = np.sqrt((bending + ridge) / (bending * variances.clip(0) + ridge))
    return factors[:, None] * axes * stretches, ridge * stretches**2


def _shortlists(points: Array, y: Array, start: Array, n_rivals: int) -> tuple[Array, Array, Array]:
    """Return each sample's class and then its rivals, their logits, and the entropy of the rest.

    The last logit is the mean of the rest's, under their softmax. At scales near 1, their
    log-sum-exp is that mean times the scale, plus their entropy.
    """
    n_samples = len(y)
    classes = np.empty((n_samples, n_rivals + 1), dtype=np.int32)
    logits, entropies = np.zeros((n_samples, n_rivals + 2)), np.full(n_samples, -np.inf)
    for rows in slices(n_samples, max(64, TILE // len(start))):
        tile = points[rows] @ start.T
        each, own = np.arange(len(tile))[:, None], y[rows, None]
        logits[rows, :1], tile[each, own] = tile[each, own], -np.inf
        rivals = np.argpartition(tile, -n_rivals, axis=1)[:, -n_rivals:]
        classes[rows], logits[rows, 1:-1] = np.hstack([own, rivals]), tile[each, rivals]
        if n_rivals + 1 < len(start):
            tile[each, rivals] = -np.inf
            highest = tile.max(axis=1)
            tile -= highest[:, None]
            odds = np.exp(np.maximum(tile, -50, out=tile))
            total = odds.sum(axis=1)
            mean = np.einsum("ij,ij->i", odds, tile) / total
            logits[rows, -1], entropies[rows] = highest + mean, np.log(total) - mean
    return classes, logits, entropies


@kernel
def _log_loss(
    features: Array,
    weights: Array,
    classes: Array,
    logits: Array,
    entropies: Array,
    scale: float,
    change: Array,
    gradient: Array,
) -> tuple[float, float]:
    """Return the loss and its slope in the scale. Add its slopes in the change to `gradient`."""
    listed, width = classes.shape[1], features.shape[1]
    odds = np.empty(listed + 1)
    loss = scale_slope = 0.0
    for sample in range(len(features)):
        point, weight = features[sample], weights[sample]
        highest = odds[listed] = scale * logits[sample, listed] + entropies[sample]
        for place in range(listed):
            row, logit = change[classes[sample, place]], scale * logits[sample, place]
            # Four sums, so that an addition need not wait for the one before.
            first = second = third = 0.0
            for t in range(0, width - 3, 4):
                logit += row[t] * point[t]
                first += row[t + 1] * point[t + 1]
                second += row[t + 2] * point[t + 2]
                third += row[t + 3] * point[t + 3]
            for t in range(width - width % 4, width):
                logit += row[t] * point[t]
            odds[place] = logit + first + second + third
            highest = max(highest, odds[place])
        own, total = odds[0], 0.0
        for place in range(listed + 1):
            odds[place] = math.exp(odds[place] - highest)
            total += odds[place]
        loss += weight * (math.log(total) + highest - own)
        for place in range(listed + 1):
            excess = odds[place] / total - (place == 0)
            scale_slope += weight * excess * logits[sample, place]
            if place < listed and abs(excess) > _NEGLIGIBLE:
                row = gradient[classes[sample, place]]
                for t in range(width):
                    row[t] += weight * excess * point[t]
    return loss, scale_slope

"""Fit a decoder's logits for new classes, when the old classes' samples are gone.

Stand-ins are drawn about the old classes' means. Logistic regression then parts the new samples
from them and from each other, while the old logits stay as they are.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import optimize, special

from codebooks._decoding.class_losses import TILE, softmax
from codebooks._decoding.ranking import slices
from codebooks._learning.discriminant import Spread
from codebooks._learning.samples import Samples
from codebooks._types import Array

_STAND_INS = 20_000
_FEWEST_EACH, _MOST_EACH = 2, 200
_FIRST_SHARPNESS = 0.3
_RIDGE = 5.0
_STEPS = 60


def fit_newcomers(
    spread: Spread, coefficients: Array, intercepts: Array, new: Samples
) -> tuple[Array, Array, Spread]:
    """Return the new classes' coefficients and intercepts, and a spread that includes them.

    The classes of `new` are numbered from 0.
    """
    n_new, width = new.y.max() + 1, len(spread.centre)
    new = Samples(spread.whitened(new.features), new.y, new.weights)
    totals = new.totals(n_new)
    means = new.sums(n_new) / totals[:, None]
    # The learners never saw the new samples, so these show best how far scores scatter.
    squares = new.weights @ (new.features - means[new.y]) ** 2
    variance = max(1.0, (squares.sum() / width + 1) / (max(0, totals.sum() - n_new) + 1))

    slopes = np.linalg.pinv(spread.whitening) @ coefficients
    offsets = intercepts + spread.centre @ coefficients

    def old_logits(points: Array) -> Array:
        logits: Array = points @ slopes + offsets
        return logits

    # Each new class starts from the old ones that claim its mean, and leans away from them.
    claims = softmax(old_logits(means))
    rivals = claims @ spread.means
    lean = _FIRST_SHARPNESS / variance * (means - rivals)
    first_slopes = claims @ slopes.T + lean
    first_offsets = claims @ offsets - (lean * (means + rivals)).sum(axis=1) / 2

    stand_ins = _stand_ins(spread, variance)
    points = np.vstack([stand_ins.features, new.features])
    samples = Samples(
        points, np.append(stand_ins.y, new.y + 1), np.append(stand_ins.weights, new.weights)
    )
    start = np.column_stack(
        [_pooled(old_logits, points, len(offsets)), points @ first_slopes.T + first_offsets]
    )
    change, shift = _regress(samples, start, means, _RIDGE * variance)

    added = spread.whitening @ (first_slopes + change).T
    grown = replace(
        spread, means=np.vstack([spread.means, means]), totals=np.append(spread.totals, totals)
    )
    return added, first_offsets + shift - spread.centre @ added, grown


def _stand_ins(spread: Spread, variance: float) -> Samples:
    """Draw samples that weigh as much as the old ones did. They all belong to class 0."""
    each = int(np.clip(_STAND_INS // len(spread.means), _FEWEST_EACH, _MOST_EACH))
    points = np.repeat(spread.means.astype(float), each, axis=0)
    points += np.random.default_rng(0).normal(0, variance**0.5, points.shape)
    return Samples(points, np.zeros(len(points), np.intp), np.repeat(spread.totals / each, each))


def _pooled(logits_of: Callable[[Array], Array], points: Array, n_classes: int) -> Array:
    """Return the logit of all the old classes taken together."""
    tiles = slices(len(points), max(64, TILE // n_classes))
    return np.concatenate([special.logsumexp(logits_of(points[rows]), axis=1) for rows in tiles])


def _regress(samples: Samples, start: Array, means: Array, ridge: float) -> tuple[Array, Array]:
    """Return the slopes and offsets to add to the logits in `start`, all but the first."""
    points, weights, each = samples.features, samples.weights, np.arange(len(samples.y))

    def unpacked(values: Array) -> tuple[Array, Array]:
        # A class turns about its own mean, which keeps its slopes and its offset independent.
        table = values.reshape(len(means), -1)
        return table[:, :-1], table[:, -1] - (table[:, :-1] * means).sum(axis=1)

    def objective(values: Array) -> tuple[float, Array]:
        slopes, offsets = unpacked(values)
        logits = start.copy()
        logits[:, 1:] += points @ slopes.T + offsets
        logs = special.log_softmax(logits, axis=1)
        excess = np.exp(logs)
        excess[each, samples.y] -= 1
        excess = excess[:, 1:] * weights[:, None]
        by_offsets = excess.sum(axis=0)
        by_slopes = excess.T @ points - by_offsets[:, None] * means + ridge * slopes
        loss = ridge * (slopes**2).sum() / 2 - weights @ logs[each, samples.y]
        return loss, np.column_stack([by_slopes, by_offsets]).ravel()

    zero, options = np.zeros(means.size + len(means)), {"maxiter": _STEPS}
    return unpacked(
        optimize.minimize(objective, zero, jac=True, method="L-BFGS-B", options=options).x
    )

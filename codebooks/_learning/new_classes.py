"""Fit a decoder's logits for new classes, when the old classes' samples are gone.

Stand-ins for those are drawn about the old classes' means. The regression then parts the new
samples from them and from each other, while the old logits stay as they are.
"""

from dataclasses import replace

import numpy as np

from codebooks._learning.regression import frame_of, regress
from codebooks._learning.samples import Samples
from codebooks._learning.whitening import Spread
from codebooks._types import Array

_STAND_INS = 20_000
_FEWEST_EACH, _MOST_EACH = 4, 200
# With this many samples, a new class's own samples and its stand-ins weigh the same.
_FEW_SAMPLES = 20
# Over the mean square of the old coefficients, so that the new ones can grow as large.
_PENALTY = 0.15
# Each round draws its rivals anew.
_ROUNDS = 3


def fit_new_classes(
    spread: Spread, coefficients: Array, intercepts: Array, new: Samples
) -> tuple[Array, Array, Spread]:
    """Return the new classes' coefficients and intercepts, and a spread that includes them."""
    n_old, n_classes = len(intercepts), new.y.max() + 1
    given = new.totals(n_classes)
    # How many samples were at hand says little of how common a new class will be.
    usual = np.median(spread["totals"][spread["totals"] > 0])
    totals = np.append(spread["totals"], given[n_old:].clip(usual))
    means = (new.means(n_classes)[n_old:] - spread["centre"]) @ spread["whitening"]
    grown = spread | {"means": np.vstack([spread["means"], means], dtype="f4"), "totals": totals}

    each_weight = totals / (given + _FEW_SAMPLES)
    samples = replace(new, weights=new.weights * each_weight[new.y])
    samples = samples.joined(_stand_ins(grown, _FEW_SAMPLES * each_weight))

    # Logits mean the same if a function is added to all. The penalty must act about their middle.
    frame, slope, offset = frame_of(samples), coefficients.mean(axis=1), np.median(intercepts)
    old = frame.table(coefficients - slope[:, None], intercepts - offset)
    points = frame.points(samples)
    # A new class starts as a copy of the old one that claims its mean.
    table = np.vstack([old, old[(points.means(n_classes)[n_old:] @ old.T).argmax(axis=1)]])
    penalty = _PENALTY / max(np.mean(old[:, :-1] ** 2), 1e-3)
    for _ in range(_ROUNDS):
        table = regress(points, table, penalty, n_fixed=n_old)
    slopes, offsets = frame.linear_model(table[n_old:])
    return slopes + slope[:, None], offsets + offset, grown


def _stand_ins(spread: Spread, totals: Array) -> Samples:
    """Draw Gaussian samples about the means, which weigh `totals` in each class."""
    each = int(np.clip(_STAND_INS // len(totals), _FEWEST_EACH, _MOST_EACH))
    y, whitening = np.arange(len(totals)).repeat(each), spread["whitening"]
    points = np.random.default_rng(0).normal(spread["means"][y])
    # The features may differ so much in size that the smallest would be lost in the inverse.
    sizes = np.abs(whitening).max(axis=1)
    sizes[sizes == 0] = np.inf
    features = points @ (np.linalg.pinv(whitening / sizes[:, None]) / sizes) + spread["centre"]
    return Samples(features, y, totals[y] / each)

"""Exact losses, for the close calls of samples whose margins are too large or small for floats.

A sum of floats overflows, or loses its small terms to a large one. Sums of integers do neither.
"""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction

import numpy as np

from codebooks._decoding.losses import LOSSES, PER_NAT, side_costs
from codebooks._decoding.ranking import least_of, slices
from codebooks._decoding.scores import LARGEST, Scores
from codebooks._types import Array, Kind

# Floats serve a sample whose largest margin lies from this to its loss's limit.
_SMALLEST_MARGIN = 2.0**-20
_CLOSE = 1e-9
_AT_ONCE = 2**17
# This near to 0, a smooth loss is a straight line to the precision of a float.
_STRAIGHT = 2.0**-26
_LARGEST_EXPONENT = 700.0
# A term this many nats above another outweighs any number of columns that hold the other.
_OUTWEIGHS = 64.0

_fractions: Callable[[Array], Array] = np.frompyfunc(Fraction, 1, 1)


def extreme_samples(scores: Scores, kind: Kind, loss: str) -> Array:
    """Return the samples whose margins are too large or too small for sums of floats."""
    smallest, limit = _SMALLEST_MARGIN, LOSSES[loss].limit
    if kind == "binary" and LOSSES[loss].slope:  # a product has no scale of its own
        smallest, limit = 0, LOSSES["linear"].limit
    elif kind == "q-ary":  # the logits are cut off
        limit = np.inf
    is_ordinary = not smallest and scores.largest <= limit
    if is_ordinary or scores.reading != "margin" or loss == "hamming":
        return np.zeros(0, dtype=np.intp)
    sizes = np.empty(len(scores.values))
    for rows in slices(len(sizes), _AT_ONCE // math.prod(scores.values.shape[1:])):
        chunk = scores.rows(rows)
        sizes[rows] = np.abs(chunk).reshape(len(chunk), -1).max(axis=1)
    return np.flatnonzero(((sizes < smallest) & (sizes > 0)) | (sizes > limit))


def close_calls(
    losses: Array, margins: Array, matrix: Array, loss: str, weighted: bool, top: int
) -> Iterator[tuple[int, Array, Array]]:
    """Yield each sample whose float `losses` leave its `top` classes in doubt, and its contenders.

    Those come best first, and with how much each one's loss is above the least.
    """
    # Sums that hold a capped cost are all made equal, so that they are close calls.
    np.minimum(losses, LARGEST / 2 / matrix.shape[1], out=losses)
    leaders, least = least_of(losses, min(top + 1, len(matrix)))
    np.put_along_axis(losses, leaders, least, axis=1)
    sizes = np.abs(margins).reshape(len(margins), -1).sum(axis=1, keepdims=True)
    reach = least + _CLOSE * (1 + sizes + np.abs(least))
    for sample in np.flatnonzero((least[:, 1:] <= reach[:, :-1]).any(axis=1)).tolist():
        classes = np.flatnonzero(losses[sample] <= reach[sample, top - 1])
        exact = _exact_losses(matrix[classes], margins[sample], loss, weighted)
        order = sorted(range(len(exact)), key=exact.__getitem__)
        excess = [float(min(exact[at] - exact[order[0]], Fraction(LARGEST))) for at in order]
        yield sample, classes[order], np.array(excess)


def _exact_losses(words: Array, margins: Array, loss: str, weighted: bool) -> list[Fraction]:
    """Return one sample's loss for each of `words`, less some constant if they are q-ary."""
    if margins.ndim == 2:
        # Only tiny logits come here, and the softmax is straight among those.
        slope = PER_NAT if loss == "logistic" else 1 / margins.shape[1]
        costs, counted = _fractions(margins) * -Fraction(slope), np.ones(words.shape, dtype=bool)
    else:
        costs, counted = _exact_costs(margins, loss), (words != 0) | (not weighted)
        words = words + 1
    unit = math.lcm(*(cost.denominator for cost in costs.flat))
    whole = np.frompyfunc(lambda cost: cost.numerator * (unit // cost.denominator), 1, 1)(costs)
    totals = np.where(counted, whole[np.arange(len(whole)), words], 0).sum(axis=1)
    if not weighted:
        return [Fraction(total, unit) for total in totals]
    no_evidence = Fraction(LOSSES[loss].of(np.zeros(1))[0])
    return [
        Fraction(total, unit * count) if count else no_evidence
        for total, count in zip(totals, counted.sum(axis=1).tolist(), strict=True)
    ]


def _exact_costs(margins: Array, loss: str) -> Array:
    """Return what the entries -1, 0 and +1 cost in each column, as fractions."""
    of, z = LOSSES[loss].of, margins[:, None] * [-1, 0, 1]
    if loss not in ("exponential", "logistic", "deviance"):
        return np.asarray(_fractions(side_costs(_fractions(margins), loss, [-1, 0, 1]).T))
    costs: Array = _exponentials(-z) / 2 if loss == "exponential" else _fractions(of(z))
    slope = Fraction((float(of(np.array(_STRAIGHT))) - 0.5) / _STRAIGHT)
    is_small = np.abs(z) < _STRAIGHT
    costs[is_small] = _fractions(z[is_small]) * slope + Fraction(1, 2)
    return costs


def _exponentials(exponents: Array) -> Array:
    """Return fractions whose sums are in the order of the exponentials' sums.

    They are the exponentials themselves, as far as a float reaches. Beyond, wide gaps are narrowed.
    """
    powers: Array = _fractions(np.exp(np.minimum(exponents, _LARGEST_EXPONENT)))
    is_large = exponents > _LARGEST_EXPONENT
    levels, which = np.unique(exponents[is_large], return_inverse=True)
    gaps = np.minimum(np.diff(levels, prepend=_LARGEST_EXPONENT), _OUTWEIGHS)
    bits = gaps.cumsum() / math.log(2)
    factors = [Fraction(2 ** (count % 1)) * 2 ** int(count) for count in bits.tolist()]
    powers[is_large] *= np.array(factors, dtype=object)[which]
    return powers

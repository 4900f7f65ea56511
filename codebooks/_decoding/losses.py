"""The losses of a margin that decoding sums: MATLAB's set, each scaled to be 1/2 at 0."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from codebooks._types import Array

LossName: TypeAlias = Literal[
    "hamming", "euclidean", "linear", "hinge", "exponential", "logistic", "deviance", "quadratic"
]

# Log-odds stop here, so that one learner that is sure and wrong cannot veto the right class.
SUREST = 16.0
PER_NAT = 1 / (2 * math.log(2))


def centred(probabilities: Array) -> Array:
    margins: Array = 2 * probabilities - 1
    return margins


def log_odds(probabilities: Array) -> Array:
    with np.errstate(divide="ignore"):
        odds: Array = np.log(probabilities / (1 - probabilities)).clip(-SUREST, SUREST)
    return odds


def _half_log_odds(probabilities: Array) -> Array:
    return log_odds(probabilities) / 2


def _logistic(margins: Array) -> Array:
    nats: Array = np.maximum(-margins, 0) + np.log1p(np.exp(-np.abs(margins)))
    return nats * PER_NAT


@dataclass(frozen=True)
class Loss:
    """A loss, as a function of a learner's margin times the codeword's entry.

    Attributes
    ----------
    of : callable
        The loss itself.
    link : callable
        Turns a probability into the margin that has the least expected loss.
    slope : float or None
        ``(of(z) - of(-z)) / 2z``, where that is a constant. All such losses rank the classes of
        a binary codebook alike, by correlation.
    limit : float
        The largest margin whose loss leaves room for small ones in a sum of floats.
    """

    of: Callable[[Array], Array]
    link: Callable[[Array], Array] = centred
    slope: float | None = None
    limit: float = 2.0**30


LOSSES: dict[str, Loss] = {
    "hamming": Loss(lambda z: (1 - np.sign(z)) / 2),
    "euclidean": Loss(lambda z: (1 - z) ** 2, slope=-2.0, limit=2.0**20),
    "linear": Loss(lambda z: (1 - z) / 2, slope=-0.5),
    "hinge": Loss(lambda z: np.maximum(1 - z, 0) / 2),
    "exponential": Loss(lambda z: np.exp(-z) / 2, _half_log_odds, limit=16.0),
    "logistic": Loss(_logistic, log_odds, slope=-PER_NAT / 2),
    "deviance": Loss(lambda z: _logistic(2 * z), _half_log_odds, slope=-PER_NAT),
    "quadratic": Loss(lambda z: (1 - z) ** 2 / 2, slope=-1.0, limit=2.0**20),
}
Q_ARY_LOSSES = ("hamming", "linear", "logistic")


def side_costs(margins: Array, loss: str, sides: list[int]) -> Array:
    """Return what each of `sides` would cost in each column, as (..., sides, length)."""
    of = LOSSES[loss].of
    with np.errstate(over="ignore"):
        zero = margins**2 if loss == "euclidean" else np.full(margins.shape, 0.5)
        return np.stack([of(side * margins) if side else zero for side in sides], axis=-2)


def check_loss(loss: object, *, q_ary: bool, argument: str = "loss") -> None:
    names = Q_ARY_LOSSES if q_ary else tuple(LOSSES)
    if not isinstance(loss, str) or loss not in names:
        codebook = " for a q-ary codebook" if q_ary else ""
        raise ValueError(f"{argument} must be one of {', '.join(names)}{codebook}, not {loss!r}")

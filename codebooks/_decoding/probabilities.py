"""Find the class probabilities whose implied column probabilities are nearest those seen.

This is the generalized Bradley-Terry iteration of Huang, Weng and Lin (2006), which lowers the
Kullback-Leibler divergence. Each round multiplies every class's probability by a factor. With many
columns the factors change slowly, so one stride raises them to a power and stands for many rounds.
"""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from codebooks._decoding.class_losses import (
    MOST_MULTIPLIED_SYMBOLS,
    TILE,
    Decoding,
    sides_taken,
    softmax,
)
from codebooks._decoding.losses import PER_NAT, SUREST
from codebooks._decoding.ranking import slices
from codebooks._decoding.scores import Scores
from codebooks._types import Array, Kind

Method: TypeAlias = Literal["coupling", "likelihood"]

# Reading a large codebook takes as long for one sample as for several.
_FEWEST_COUPLED = 8

_MOST_ROUNDS = 1000
_SETTLED = 1e-6
# Among very many classes, one can grow fast and still change by less than _SETTLED.
_STILL_GROWING = 1.001
_TINY = float(np.exp(-SUREST))
# Far above the subnormal numbers, which are slow.
_FLOOR = 1e-100
_LARGEST_LOG_FACTOR = 50.0
# A stride is lengthened while it gains this share of what its slope promised.
_GOOD_SHARE = 0.9
_LONGER, _SHORTER = 1.3, 0.6


def class_probabilities(matrix: Array, kind: Kind, scores: Scores, method: str) -> Array:
    if method not in ("coupling", "likelihood"):
        raise ValueError(f"method must be 'coupling' or 'likelihood', not {method!r}")
    if scores.reading == "symbol":
        raise ValueError(
            "a q-ary codebook needs a probability for every symbol, in the shape "
            f"(samples, {matrix.shape[1]}, {matrix.max() + 1}), not the symbols themselves"
        )
    if method == "likelihood":
        result = Decoding(matrix, kind, scores, "logistic").losses(relative=True)
        for rows in slices(len(result), TILE // len(matrix)):
            result[rows] = softmax(result[rows] / -PER_NAT)
        return result

    sides = Sides(matrix, kind)
    result = np.empty((len(scores.values), len(matrix)))
    widest = max(len(matrix), sides.count * sides.length)
    for rows in slices(len(result), max(_FEWEST_COUPLED, TILE // widest)):
        chunk = scores.rows(rows)
        by_side = chunk.transpose(0, 2, 1) if kind == "q-ary" else np.stack([1 - chunk, chunk], 1)
        result[rows] = couple(by_side[:, : sides.count], sides)
    return result


class Sides:
    """Which side of each column each class takes. Values of sides are (samples, sides, length)."""

    def __init__(self, matrix: Array, kind: Kind) -> None:
        self.kind, (self.n_classes, self.length) = kind, matrix.shape
        self.count = int(matrix.max()) + 1 if kind == "q-ary" else 2
        self._taken: Any
        if kind != "q-ary":
            self._taken = sides_taken(matrix, [-1, 1])
        elif self.count <= MOST_MULTIPLIED_SYMBOLS:
            self._taken = sides_taken(matrix, list(range(self.count)))
        else:
            self._taken = _sparse_sides(matrix, self.count)
        self.is_taken = self.mass(np.ones((1, self.n_classes)))[0] > 0
        self.is_left_out = ~matrix.any(axis=1) if kind == "ternary" else np.False_

    def mass(self, chances: Array) -> Array:
        """Add up the chances of the classes on each side."""
        mass: Array = chances @ self._taken
        return mass.reshape(len(chances), self.count, self.length)

    def collect(self, values: Array) -> Array:
        """Add up, for each class, the values of the sides that it takes."""
        return np.asarray(values.reshape(len(values), -1) @ self._taken.T)


def _sparse_sides(matrix: Array, alphabet: int) -> Any:
    from scipy import sparse

    n_classes, length = matrix.shape
    index: Any = np.int32 if alphabet * length < 2**31 else np.int64
    places = matrix * index(length) + np.arange(length, dtype=index)
    starts = np.arange(0, matrix.size + 1, length, dtype=index)
    entries = np.ones(matrix.size), places.ravel(), starts
    return sparse.csr_array(entries, shape=(n_classes, alphabet * length))


@dataclass
class _Moving:
    """The samples that have not settled."""

    places: Array
    seen: Array
    chances: Array
    mass: Array
    stride: Array
    rounds_left: Array

    def keep(self, kept: Array) -> "_Moving":
        return _Moving(*(values[kept] for values in vars(self).values()))


def couple(seen: Array, sides: Sides) -> Array:
    """Return the classes' probabilities from those `seen` for each side of each column."""
    # A side that no class takes can be given no probability.
    seen = np.maximum(seen, _TINY) * sides.is_taken
    seen /= np.maximum(seen.sum(axis=1, keepdims=True), _TINY)
    count = len(seen)
    result = np.full((count, sides.n_classes), 1 / sides.n_classes)
    start = result.copy(), sides.mass(result) + _TINY**2
    moving = _Moving(np.arange(count), seen, *start, np.ones(count), np.full(count, _MOST_ROUNDS))
    while len(moving.places):
        is_done = _advance(moving, sides)
        if is_done.any():
            result[moving.places[is_done]] = moving.chances[is_done]
            moving = moving.keep(~is_done)
    return result


def _advance(now: _Moving, sides: Sides) -> Array:
    """Take one stride, and mark the samples that are done."""
    factors = _factors(now, sides)
    is_growing = factors.max(axis=1) > _STILL_GROWING
    chances = now.chances * _raised(factors, now.stride)
    chances /= chances.sum(axis=1, keepdims=True)
    np.maximum(chances, _FLOOR, out=chances)
    mass = sides.mass(chances) + _TINY**2
    is_changing = np.abs(chances - now.chances).max(axis=1) > _SETTLED * now.stride

    gained, promised = _gain(now.seen, now.mass, mass)
    # A single round never loses, so only a longer stride is taken back.
    overshot = (gained < 0) & (now.stride > 1)
    chances[overshot], mass[overshot] = now.chances[overshot], now.mass[overshot]
    now.chances, now.mass = chances, mass
    now.rounds_left = now.rounds_left - np.where(overshot, 0, now.stride)
    now.stride = now.stride * np.where(gained > _GOOD_SHARE * promised, _LONGER, _SHORTER)
    # Long strides zigzag about the path of single rounds. Ending on short ones returns to it.
    now.stride = np.maximum(np.minimum(now.stride, now.rounds_left / 2), 1)
    is_done: Array = (now.rounds_left <= 0) | ~(is_changing | is_growing | overshot)
    return is_done


def _factors(now: _Moving, sides: Sides) -> Array:
    """Return what one round multiplies each class's probability by."""
    support = sides.collect(now.seen / now.mass)
    if sides.kind != "ternary":
        support /= sides.length
        return support
    shares = np.broadcast_to(1 / now.mass.sum(axis=1, keepdims=True), now.mass.shape)
    factors: Array = (support + sides.is_left_out) / (sides.collect(shares) + sides.is_left_out)
    return factors


def _raised(factors: Array, powers: Array) -> Array:
    # Single precision is several times faster here, and its error is far below _SETTLED.
    logs = np.log(np.maximum(factors, _TINY**2, dtype=np.float32))
    logs *= powers[:, None].astype(np.float32)
    raised: Array = np.exp(logs.clip(-_LARGEST_LOG_FACTOR, _LARGEST_LOG_FACTOR, out=logs), out=logs)
    return raised


def _gain(seen: Array, before: Array, after: Array) -> tuple[Array, Array]:
    """Return the fall in the divergence, and the fall if its slope had held."""
    growth = after / before
    growth *= before.sum(axis=1, keepdims=True) / after.sum(axis=1, keepdims=True)
    return (seen * np.log(growth)).sum(axis=(1, 2)), (seen * (growth - 1)).sum(axis=(1, 2))

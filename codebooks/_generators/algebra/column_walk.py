"""Add and drop single columns of a linear code, guided by the Walsh-Hadamard transform."""

import numpy as np

from codebooks._generators.algebra.linear import LinearCode, walsh_hadamard
from codebooks._runtime.jit import kernel, popcount
from codebooks._types import Array

_LEVELS = 5


@kernel
def _apply(weights: Array, column: int, sign: int) -> int:
    """Add or remove a column; return the new distance."""
    least = np.int32(1 << 20)
    for message in range(len(weights)):
        weight = np.int32(weights[message] + sign * (popcount(message & column) & 1))
        weights[message] = weight
        least = min(least, weight)
    return int(least)


@kernel
def _urgency(weights: Array, distance: int, top: int, decay: int, out: Array) -> None:
    for message in range(len(weights)):
        shift = np.int32(min(np.int32(31), np.int32((weights[message] - distance) * decay)))
        out[message] = np.int32(top) >> shift


@kernel
def _most_covering(scores: Array, blocked: Array, offset: int) -> int:
    least = np.int32(2**31 - 1)
    for column in range(len(scores)):
        least = min(least, np.int32(2**31 - 1) if blocked[column] else scores[column])
    for step in range(len(scores)):
        column = (step + offset) & (len(scores) - 1)
        if scores[column] == least and not blocked[column]:
            return column
    return 0


class ColumnWalk:
    """A projective code that changes one column at a time.

    The transform of the light codewords' urgency tells, for every possible column at once, how
    much of that urgency it covers.
    """

    def __init__(self, code: LinearCode, rng: np.random.Generator) -> None:
        self.columns: list[int] = code.columns.tolist()
        self.dimension, self._rng = code.dimension, rng
        self._weights = code.weights()
        self._weights[0] = 1 << 20
        self.distance = int(self._weights.min())
        self._buffers = np.empty((2, len(self._weights)), dtype=np.int32)
        self._blocked = np.zeros(len(self._weights), dtype=bool)
        self._blocked[[0, *self.columns]] = True
        self._decay = int(rng.integers(1, 4))
        self._newest, self._dropped = 0, 0

    def __len__(self) -> int:
        return len(self.columns)

    def generator(self) -> Array:
        return self.code().rows

    def code(self) -> LinearCode:
        return LinearCode(self.columns, self.dimension)

    def _scores(self) -> Array:
        top = min(1 << (30 - self.dimension), 1 << (_LEVELS * self._decay))
        _urgency(self._weights, self.distance, top, self._decay, self._buffers[0])
        return walsh_hadamard(self._buffers[0], self._buffers[1])

    def add(self) -> None:
        offset = int(self._rng.integers(len(self._weights)))
        if column := _most_covering(self._scores(), self._blocked, offset):
            self.columns.append(column)
            self._blocked[column], self._newest = True, column
            self.distance = _apply(self._weights, column, 1)

    def drop(self) -> None:
        """Drop the column that covers least, but not the newest, and bar it for one turn."""
        scores = self._scores()[self.columns] + self._rng.random(len(self.columns))
        if self.columns[-1] == self._newest:
            scores[-1] = -np.inf
        column = self.columns.pop(int(scores.argmax()))
        self._blocked[self._dropped], self._dropped = self._dropped == 0, column
        self.distance = _apply(self._weights, column, -1)

"""Add and drop single columns of a binary linear code, guided by the Walsh-Hadamard transform."""

import numpy as np

from codebooks._distance.transform import walsh_hadamard
from codebooks._generators.algebra.linear import binary_rows, binary_weights, column_numbers
from codebooks._types import Array

_LEVELS = 5
_HEAVY = 1 << 20


class ColumnWalk:
    """A code with distinct columns that changes one at a time.

    The transform of the light codewords' urgency tells, for every possible column at once, how
    much of that urgency it covers.
    """

    def __init__(self, rows: Array, rng: np.random.Generator) -> None:
        self._columns: list[int] = column_numbers(rows).tolist()
        self._dimension, self._rng = len(rows), rng
        self._weights = binary_weights(rows)
        self._weights[0] = _HEAVY
        self.distance = int(self._weights.min())
        self._buffers = np.empty((2, len(self._weights)))
        self._decay = int(rng.integers(1, 4))
        self._newest, self._dropped = 0, 0

    def __len__(self) -> int:
        return len(self._columns)

    def generator(self) -> Array:
        return binary_rows(np.array(self._columns), self._dimension)

    def add(self) -> None:
        """Add the column that covers most, but not the one just dropped."""
        scores = self._scores()
        scores[[0, self._dropped, *self._columns]] = np.inf
        # Of equals, the first from a random place is taken.
        offset = int(self._rng.integers(len(scores)))
        column = offset + int(scores[offset:].argmin())
        if scores[column] > scores.min():
            column = int(scores.argmin())
        if scores[column] < np.inf:
            self._columns.append(column)
            self._newest = column
            self._count(column, np.add)

    def drop(self) -> None:
        """Drop the column that covers least, but not the newest."""
        scores = self._scores()[self._columns] + self._rng.random(len(self))
        if self._columns[-1] == self._newest:
            scores[-1] = -np.inf
        self._dropped = self._columns.pop(int(scores.argmax()))
        self._count(self._dropped, np.subtract)

    def _scores(self) -> Array:
        top = 1 << min(30 - self._dimension, _LEVELS * self._decay)
        urgency, spare = self._buffers
        urgency[:] = top >> (self._weights - self.distance) * self._decay
        return walsh_hadamard(urgency, spare)

    def _count(self, column: int, change: np.ufunc) -> None:
        """Change the weight of each codeword that has a one in this column."""
        half = self._dimension // 2
        high = np.bitwise_count(np.arange(len(self._weights) >> half) & column >> half)
        low = np.bitwise_count(np.arange(1 << half) & column)
        change(self._weights, (high[:, None] ^ low).ravel() & 1, out=self._weights)
        self.distance = int(self._weights.min())

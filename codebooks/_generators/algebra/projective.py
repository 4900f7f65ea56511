"""Linear codes over GF(q) as sets of projective points.

A column is a point, and a message is a hyperplane: its codeword is zero at the points that lie on
it. So the distance is the length less the most points on any one hyperplane. Both points and
hyperplanes are numbered by the vectors whose last non-zero entry is 1.
"""

import numpy as np

from codebooks._generators.algebra.fields import field
from codebooks._runtime.jit import kernel
from codebooks._types import Array


@kernel
def _span(sums: Array, products: Array, rows: Array, words: Array) -> None:
    """Fill in the first combinations of the rows, which count up in base q."""
    place, digit = 1, 0
    for number in range(1, len(words)):
        if number == place * len(sums):
            place, digit = number, digit + 1
        scaled, earlier = products[number // place], words[number % place]
        for j in range(words.shape[1]):
            words[number, j] = sums[earlier[j], scaled[rows[digit, j]]]


@kernel
def _count_zeros(low: Array, high: Array, numbers: Array, starts: Array, counts: Array) -> None:
    for group in range(len(counts)):
        total = counts[group]
        for i in range(starts[group], starts[group + 1]):
            left, right = low[numbers[i] % len(low)], high[numbers[i] // len(low)]
            for j in range(len(total)):
                total[j] += left[j] == right[j]


class Incidence:
    """Which hyperplanes pass through some fixed points or, dually, the other way round.

    A dot product is zero when its two halves cancel. With each half in a table, the test is one
    comparison of bytes in any field, and it vectorises.
    """

    def __init__(self, space: "ProjectiveSpace", points: Array) -> None:
        arithmetic, half, self._space = space.field, space.dimension // 2, space
        self.points = points
        rows = np.ascontiguousarray(space.vectors(points).T)
        self._low = space.span(rows[:half], space.order**half)
        count = 2 * space.order ** (space.dimension - half - 1)
        self._high = space.span(arithmetic.negatives[rows[half:]], count)

    def counts(self, hyperplanes: Array, starts: Array) -> Array:
        """Count, for each run of hyperplanes and each point, those that pass through it."""
        counts = np.zeros((len(starts) - 1, self._low.shape[1]), dtype=np.int16)
        _count_zeros(self._low, self._high, self._space.numbers[hyperplanes], starts, counts)
        return counts

    def loads(self) -> Array:
        """Count the points on each hyperplane of the space."""
        loads = np.zeros((len(self._high), len(self._low)), dtype=np.int16)
        for low, high in zip(self._low.T.copy(), self._high.T, strict=True):
            loads += high[:, None] == low
        return np.asarray(loads.ravel()[self._space.numbers])


class ProjectiveSpace:
    """The points that the columns of a code of this dimension can be."""

    def __init__(self, order: int, dimension: int) -> None:
        self.order, self.dimension, self.field = order, dimension, field(order)
        self.places = order ** np.arange(dimension)
        self.numbers = np.concatenate([np.arange(place, 2 * place) for place in self.places])

    def __len__(self) -> int:
        return len(self.numbers)

    def vectors(self, points: Array) -> Array:
        return np.asarray(self.numbers[points, None] // self.places % self.order, dtype=np.uint8)

    def points(self, vectors: Array) -> Array:
        """Return the point of each non-zero vector."""
        last = self.dimension - 1 - (vectors[:, ::-1] != 0).argmax(axis=1)
        leading = vectors[np.arange(len(vectors)), last]
        scaled = self.field.products[self.field.inverses[leading, None], vectors]
        return np.asarray(self.numbers.searchsorted(scaled @ self.places))

    def span(self, rows: Array, count: int) -> Array:
        words = np.zeros((count, rows.shape[1]), dtype=np.uint8)
        _span(self.field.sums, self.field.products, rows, words)
        return words

    def loads(self, points: Array) -> Array:
        """Count these points on each hyperplane or, dually, these hyperplanes on each point."""
        return Incidence(self, points).loads()


class PointWalk:
    """A code with distinct columns that greedily gains one of the `candidates` at a time.

    It looks at the fullest hyperplanes. Each counts `steepness` times as much as one that holds
    a point fewer.
    """

    _WATCHED = 1024

    def __init__(
        self,
        space: ProjectiveSpace,
        points: Array,
        steepness: int,
        rng: np.random.Generator,
        candidates: Incidence,
    ) -> None:
        self._space, self._steepness, self._rng = space, steepness, rng
        self.points: list[int] = points.tolist()
        self._loads, self._candidates = space.loads(points), candidates
        self._is_used, self._barred = np.isin(candidates.points, points), -1

    @property
    def distance(self) -> int:
        return len(self.points) - int(self._loads.max())

    def _crowding(self, incidence: Incidence) -> Array:
        """Score each point by the full hyperplanes through it, and break ties at random."""
        fullest, room = int(self._loads.max()), self._WATCHED
        levels: list[Array] = []
        while room and len(levels) < 6:
            level = np.flatnonzero(self._loads == fullest - len(levels))
            levels.append(self._rng.permutation(level)[:room] if len(level) > room else level)
            room -= len(levels[-1])
        counts = incidence.counts(np.concatenate(levels), np.cumsum([0, *map(len, levels)]))
        scores = self._steepness ** np.arange(len(levels))[::-1] @ counts
        return np.asarray(scores + self._rng.random(len(scores)))

    def add(self) -> None:
        """Add the least crowded point that is not barred."""
        is_barred = self._is_used | (self._candidates.points == self._barred)
        choice = np.where(is_barred, np.inf, self._crowding(self._candidates)).argmin()
        if not is_barred[choice]:
            self._is_used[choice], self._barred = True, int(self._candidates.points[choice])
            self.points.append(self._barred)
            self._loads += self._space.loads(np.array([self._barred]))

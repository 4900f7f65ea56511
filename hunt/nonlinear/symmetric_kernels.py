"""Random linear codes that a monomial map fixes, to be the kernels of unions of cosets.

The best kernels have many symmetries, so a plain random draw almost never meets them. Here a
random map of the messages comes first, and the columns are its cycles.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from codebooks._generators.algebra.fields import field
from codebooks._types import Array
from hunt.linear.groups import period_of

MAX_KERNEL = 256
_LONGEST_PERIOD = 30
_SHAPES_TRIED = 12
_DRAWS_OF_A_SHAPE = 1024


class Ring:
    """A field, or Z4, each of whose elements writes two binary columns through the Gray map."""

    def __init__(self, alphabet: int, order: int) -> None:
        self.alphabet, self.order, elements = alphabet, order, np.arange(order)
        if order == alphabet:
            self.sums, self.products = field(order).sums, field(order).products
            self.symbols = elements[:, None]
        else:
            self.sums = np.add.outer(elements, elements) % 4
            self.products = np.outer(elements, elements) % 4
            self.symbols = np.array([[0, 0], [0, 1], [1, 1], [1, 0]])
        self.negatives = self.sums.argmin(axis=1)
        self.costs = np.count_nonzero(self.symbols, axis=1).astype(np.uint8)
        self.units = np.flatnonzero((self.products == 1).any(axis=1))

    def vectors(self, dimension: int) -> Array:
        """List all vectors; the first entry is the lowest digit of a vector's number."""
        numbers = np.arange(self.order**dimension)[:, None]
        return np.asarray(numbers // self.order ** np.arange(dimension) % self.order)

    def numbers(self, vectors: Array) -> Array:
        return np.asarray(vectors @ self.order ** np.arange(vectors.shape[-1]))

    def minus(self, left: Array, right: Array) -> Array:
        return np.asarray(self.sums[left, self.negatives[right]])

    def times(self, left: Array, right: Array) -> Array:
        """Multiply two matrices."""
        total = np.zeros((len(left), right.shape[1]), dtype=np.int64)
        for column, row in zip(left.T, right, strict=True):
            total = self.sums[total, self.products[column[:, None], row]]
        return total


ring = cache(Ring)


@dataclass(frozen=True)
class Kernel:
    """`rows` times `symmetry` span the same code as `rows`."""

    rows: Array
    symmetry: Array


@cache
def _dot_products(scalars: Ring, dimension: int) -> Array:
    vectors = scalars.vectors(dimension)
    return scalars.times(vectors, vectors.T)


def _random_powers(scalars: Ring, dimension: int, rng: np.random.Generator) -> Array:
    """Return the powers of a linear map of the columns, up to a small multiple of its order."""
    dots = _dot_products(scalars, dimension)
    while True:
        images = scalars.numbers(dots[:, rng.integers(len(dots), size=dimension)])
        if images[1:].all():
            break
    period = period_of(images)
    order = int(rng.choice([d for d in range(2, _LONGEST_PERIOD) if period % d == 0] or [1]))
    step = np.arange(len(dots))
    for _ in range(period // order):
        step = images[step]
    # A longer cycle repeats its columns.
    multiple = int(rng.choice([1, 1, 1, 1, 2, 3]))
    powers = [np.arange(len(dots))]
    for _ in range(order * multiple if order * multiple <= _LONGEST_PERIOD else order):
        powers.append(step[powers[-1]])
    return np.array(powers)


def _random_cycles(
    scalars: Ring, period: int, length: int, rng: np.random.Generator
) -> list[tuple[int, int]]:
    """Split the columns into cycles, mostly full ones. Each closes with a unit as its twist."""
    twists = {unit: period_of(scalars.products[unit].astype(np.int64)) for unit in scalars.units}
    kinds = [
        (size, int(unit), size * order == period)
        for size in range(1, period + 1)
        for unit, order in twists.items()
        if period % (size * order) == 0
    ]
    cycles, spared = [], period * int(rng.choice([0, 0, 0, 1, 1, 2]))
    while length:
        full = [kind for kind in kinds if kind[2] and kind[0] <= length - spared]
        options = full or [kind for kind in kinds if kind[0] <= length]
        size, unit, _ = options[rng.integers(len(options))]
        cycles.append((size, unit))
        length -= size
    return cycles


def _random_columns(
    scalars: Ring,
    dimension: int,
    powers: Array,
    cycles: list[tuple[int, int]],
    rng: np.random.Generator,
) -> tuple[Array, Array]:
    """Draw many codes with these cycles. Return their columns, and their non-zero weights."""
    costs, vectors = scalars.costs[_dot_products(scalars, dimension)], scalars.vectors(dimension)
    columns, weights = [], np.zeros((_DRAWS_OF_A_SHAPE, len(costs)), dtype=np.uint8)
    for size, unit in cycles:
        closing = np.flatnonzero(powers[size] == scalars.numbers(scalars.products[unit, vectors]))
        starts = rng.choice(closing, _DRAWS_OF_A_SHAPE)
        weights += costs[powers[:size]].sum(axis=0, dtype=np.uint8)[starts]
        columns.append(powers[:size, starts])
    return np.vstack(columns).T, weights[:, 1:]


def _monomial(cycles: list[tuple[int, int]]) -> Array:
    length, first = sum(size for size, _ in cycles), 0
    matrix = np.zeros((length, length), dtype=np.int64)
    for size, unit in cycles:
        places = first + np.arange(size)
        matrix[places[1:], places[:-1]], matrix[first, places[-1]] = 1, unit
        first += size
    return matrix


def random_kernel(
    scalars: Ring, length: int, distance: int, dimension: int, rng: np.random.Generator
) -> Kernel | None:
    """Draw a code of `length` ring elements. Half of the draws ask for divisible weights."""
    divisor = 2 if scalars.alphabet == 2 and distance % 2 == 0 else 1
    if rng.random() < 0.5:
        divisor *= field(scalars.alphabet).prime
    for _ in range(_SHAPES_TRIED):
        powers = _random_powers(scalars, dimension, rng)
        cycles = _random_cycles(scalars, len(powers) - 1, length, rng)
        columns, weights = _random_columns(scalars, dimension, powers, cycles, rng)
        for drawn in np.flatnonzero(weights.min(axis=1) >= distance):
            if not (weights[drawn] % divisor).any():
                return Kernel(scalars.vectors(dimension)[columns[drawn]].T, _monomial(cycles))
    return None

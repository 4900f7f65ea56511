"""Nonlinear codes as unions of cosets of a kernel, which a symmetry of that kernel permutes."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import TypeAlias

import numpy as np

from codebooks._bounds.rows import shortest_length
from codebooks._generators.algebra.code import Code
from codebooks._runtime.jit import random_state
from codebooks._types import Array
from hunt.nonlinear import coset_cliques
from hunt.nonlinear.coset_exchanges import Exchanges, Tables
from hunt.nonlinear.symmetric_kernels import (
    MAX_KERNEL,
    Kernel,
    Ring,
    random_kernel,
    ring,
)

_MOST_COSETS = 2**23
_WORK = 300_000
_EXCHANGES_COST_MORE = 10
_AFFINE_SHARE = 0.15

_CliqueSearch: TypeAlias = Callable[[Array, Tables, int, np.random.Generator], Array]


def _digits_of_a_byte(order: int) -> int:
    return shortest_length(257, order) - 1


def fits(alphabet: int, scalars: int, length: int, dimension: int) -> bool:
    """Say whether such kernels, and their cosets, are few enough to list."""
    coordinates, rest = divmod(length, 1 if scalars == alphabet else 2)
    checks = coordinates - dimension
    is_small = scalars**dimension <= MAX_KERNEL and scalars**checks <= _MOST_COSETS
    return is_small and not rest and dimension > 0 and 0 < checks <= 3 * _digits_of_a_byte(scalars)


@cache
def _differences(scalars: Ring) -> Array:
    if not scalars.sums.diagonal().any():
        return np.empty((0, 0), dtype=np.uint8)
    vectors = scalars.vectors(_digits_of_a_byte(scalars.order))
    return scalars.numbers(scalars.minus(vectors, vectors[:, None])).astype(np.uint8)


class _Cosets:
    """The cosets of a kernel that has a pivot for each row, and which of them are far from it."""

    def __init__(self, scalars: Ring, words: Array, pivots: list[int], distance: int) -> None:
        self._ring, self._pivots, self._length = scalars, pivots, words.shape[1]
        self._words = words[np.argsort(scalars.numbers(words[:, pivots]))]
        free, width = np.delete(np.arange(self._length), pivots), _digits_of_a_byte(scalars.order)
        self._bytes = np.split(free, [width, 2 * width])
        self.differences, self.far = _differences(scalars), np.zeros(2**21, dtype=np.uint8)
        # An even binary code loses nothing by keeping to even words.
        self._step = 2 if scalars.alphabet == 2 and distance % 2 == 0 else 1
        self._tables = [self._distances(places) for places in self._bytes]
        self._tables[2] += scalars.costs[self._words[:, pivots]].sum(axis=1, dtype=np.uint8)[
            :, None
        ]
        self.far_names = self._from_weight(distance, self.far)

    def _distances(self, places: Array) -> Array:
        apart = self._ring.minus(self._ring.vectors(len(places)), self._words[:, None, places])
        return np.ascontiguousarray(self._ring.costs[apart].sum(axis=2, dtype=np.uint8))

    def _from_weight(self, least: int, marks: Array) -> Array:
        is_far = np.zeros(256, dtype=np.uint8)
        is_far[least :: self._step] = 1
        low, middle, high = self._tables
        return coset_cliques.far_cosets(low, middle, high, is_far, marks)

    def every_name(self) -> Array:
        return self._from_weight(0, np.zeros_like(self.far))

    def names(self, words: Array) -> Array:
        words = self._ring.minus(words, self._words[self._ring.numbers(words[:, self._pivots])])
        parts = [self._ring.numbers(words[:, places]) for places in self._bytes]
        return np.asarray(parts[0] | parts[1] << 8 | parts[2] << 16)

    def leaders(self, names: Array) -> Array:
        words = np.zeros((len(names), self._length), dtype=np.int64)
        for byte, places in enumerate(self._bytes):
            words[:, places] = self._ring.vectors(len(places))[names >> 8 * byte & 255]
        return words

    def action(self, matrix: Array, shift: Array) -> Array:
        """Tabulate x -> x matrix - shift, in the form that `coset_cliques` takes."""
        tables = np.zeros((3, 256), dtype=np.int32)
        for byte, places in enumerate(self._bytes):
            images = self._ring.times(self._ring.vectors(len(places)), matrix[places])
            images = self._ring.negatives[images] if byte else self._ring.minus(images, shift)
            tables[byte, : len(images)] = self.names(images)
        return tables


def _pivots(scalars: Ring, words: Array) -> list[int]:
    """Choose columns in which the words take every combination of values."""
    pivots: list[int] = []
    for column in range(words.shape[1]):
        if scalars.order ** len(pivots) < len(words):
            values = scalars.numbers(words[:, [*pivots, column]])
            if np.count_nonzero(np.bincount(values)) == scalars.order ** (len(pivots) + 1):
                pivots.append(column)
    return pivots


class _Problem:
    """A kernel, one of its symmetries, and the orbits of cosets that a code may use."""

    def __init__(
        self, scalars: Ring, kernel: Kernel, cosets: _Cosets, rng: np.random.Generator
    ) -> None:
        self.rows, self.cosets = kernel.rows, cosets
        symmetry = power = kernel.symmetry
        for _ in range(int(rng.choice([0, 0, 0, 0, 0, 0, 1, 2]))):
            power = scalars.times(power, symmetry)
        # Most often the kernel itself is one of the cosets, and so every other is far from it.
        self.has_kernel = rng.random() > _AFFINE_SHARE
        names = cosets.far_names if self.has_kernel else cosets.every_name()
        shift = cosets.leaders(np.array([0 if self.has_kernel else rng.choice(names)]))
        self._tables = cosets.action(power, shift), cosets.differences, cosets.far
        self._orbits = coset_cliques.admissible(names, *self._tables)

    def leaders(self, search: _CliqueSearch, work: int, rng: np.random.Generator) -> Array:
        names = search(self._orbits, self._tables, work, rng)
        return self.cosets.leaders(
            np.append(0, names) if self.has_kernel or not len(names) else names
        )


@lru_cache(maxsize=1)
def _problem(
    scalars: Ring, coordinates: int, distance: int, dimension: int, seed: int
) -> _Problem | None:
    rng = np.random.default_rng(seed)
    if (kernel := random_kernel(scalars, coordinates, distance, dimension, rng)) is None:
        return None
    words = scalars.times(scalars.vectors(dimension), kernel.rows)
    if len(pivots := _pivots(scalars, words)) < dimension:
        return None
    return _Problem(scalars, kernel, _Cosets(scalars, words, pivots, distance), rng)


def _greedily(orbits: Array, tables: Tables, work: int, rng: np.random.Generator) -> Array:
    return coset_cliques.heaviest_orbits(orbits, *tables, work, random_state(rng))


def _by_exchanges(orbits: Array, tables: Tables, work: int, rng: np.random.Generator) -> Array:
    return Exchanges(orbits, tables, rng).heaviest(_EXCHANGES_COST_MORE * work)


def symmetric_cosets(
    alphabet: int, scalars: int, length: int, distance: int, dimension: int, seed: int, effort: int
) -> Code:
    """Return the most cosets found of one kernel, which has scalars^dimension words.

    A binary code with 4 scalars is the Gray image of one over Z4.
    """
    return _union(_greedily, ring(alphabet, scalars), length, distance, dimension, seed, effort)


def exchanged_cosets(
    alphabet: int, scalars: int, length: int, distance: int, dimension: int, seed: int, effort: int
) -> Code:
    """Take the kernel that `symmetric_cosets` would, and choose its cosets by exchanges."""
    return _union(_by_exchanges, ring(alphabet, scalars), length, distance, dimension, seed, effort)


def _union(
    search: _CliqueSearch,
    arithmetic: Ring,
    length: int,
    distance: int,
    dimension: int,
    seed: int,
    effort: int,
) -> Code:
    alphabet = arithmetic.alphabet
    problem = _problem(arithmetic, length // arithmetic.symbols.shape[1], distance, dimension, seed)
    if problem is None:
        return Code.of_words(np.zeros((1, length)), distance, alphabet)
    leaders = problem.leaders(search, effort * _WORK, np.random.default_rng([seed, effort]))
    if arithmetic.order == alphabet and len(leaders) > 1:
        basis = problem.rows.astype(np.uint8)
        return Code(leaders.astype(np.uint8), basis, distance, alphabet, alphabet)
    kernel = arithmetic.times(arithmetic.vectors(dimension), problem.rows)
    words = arithmetic.symbols[arithmetic.sums[leaders[:, None], kernel]]
    return Code.of_words(words.reshape(-1, length), distance, alphabet)

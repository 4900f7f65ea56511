"""Orbit search under a solvable group, with Construction X built in.

Besides orbits, a code may take tails: short codes whose columns lie in a subspace that the group
fixes. A tail adds at least its distance to every message that is not zero on that subspace, so it
counts like an orbit, though it has no symmetry.
"""

from functools import cached_property, lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from codebooks._distance.transform import span
from codebooks._generators.algebra import linear
from codebooks._generators.algebra.code import Code
from codebooks._runtime.jit import kernel, random_state
from codebooks._types import Array
from hunt.binary import exchanges, tails
from hunt.groups import bit_matrices
from hunt.groups.solvable import (
    random_tower,
    varied_tower,
)
from hunt.linear.groups import orbits_of
from hunt.linear.rules import measured

_MOST_MESSAGES = 1600
_LONGEST_ORBIT = 255
_MOST_SUBSPACES = 16
_EMBEDDINGS = 200
_BUNDLES = 20_000
_WORK = 5_000

# The first seed draws a group, and each later one varies it.
Lineage: TypeAlias = tuple[int, ...]


@kernel
def _orbit_weights(points: Array, starts: Array, ends: Array, low: Array, high: Array) -> Array:
    """`low` and `high` give the products of half a point with each message."""
    weights, bits = np.zeros((len(starts), low.shape[1]), np.uint8), int(np.log2(len(low)))
    for orbit in range(len(starts)):
        total = weights[orbit]
        for point in points[starts[orbit] : ends[orbit]]:
            left, right = low[point & len(low) - 1], high[point >> bits]
            for message in range(len(total)):
                total[message] += left[message] ^ right[message]
    return weights


class _Tail(NamedTuple):
    code: Code
    orbits: list[int]  # they span its subspace
    weights: Array


class Outcome(NamedTuple):
    items: Array
    deficit: int  # summed over the orbits of messages
    work: int
    is_settled: bool  # more effort would find no better


def _message_orbits(generators: Array) -> tuple[Array, Array]:
    return orbits_of(bit_matrices.permutations(generators, True))


@lru_cache(maxsize=100_000)
def _generators(dimension: int, lineage: Lineage) -> Array:
    rng, least = np.random.default_rng(lineage[-1]), max(2.3, dimension - 9.5)
    order = 2 ** rng.uniform(least, min(dimension - 2.5, least + 4.5))
    while True:
        if len(lineage) == 1:
            generators = random_tower(dimension, order, rng)
        else:
            generators = varied_tower(_generators(dimension, lineage[:-1]), order, rng)
        if len(_message_orbits(generators)[1]) <= min(_MOST_MESSAGES, 2**dimension // 3):
            return generators
        order *= 1.1


class Tower:
    """The group that some seeds draw, its orbits and its tails."""

    def __init__(self, dimension: int, lineage: Lineage) -> None:
        self._dimension, self._group = dimension, lineage[-1]
        generators = _generators(dimension, lineage)
        messages, starts = _message_orbits(generators)
        self._multiplicities = np.diff(starts)[1:]
        self._find_orbits(generators, messages[starts[1:-1]])
        self._tables: dict[tuple[int, int], tuple[Array, tuple[Array, Array, Array]]] = {}

    def _find_orbits(self, generators: Array, messages: Array) -> None:
        self._points, starts = orbits_of(bit_matrices.permutations(generators, False))
        sizes, half = np.diff(starts), self._dimension // 2
        kept = 1 + np.flatnonzero(sizes[1:] <= _LONGEST_ORBIT)
        self._starts, self._sizes = starts[kept], sizes[kept]
        low, high = (
            np.bitwise_count(np.arange(1 << bits, dtype=np.int32)[:, None] & part) & 1
            for bits, part in [
                (half, messages.astype(np.int32)),
                (self._dimension - half, (messages >> half).astype(np.int32)),
            ]
        )
        self._weights = _orbit_weights(self._points, self._starts, starts[kept + 1], low, high)

    def _orbit(self, orbit: int) -> Array:
        return self._points[self._starts[orbit] :][: self._sizes[orbit]]

    def _rank(self, is_reached: Array) -> int:
        return self._dimension + 1 - int(1 + self._multiplicities[~is_reached].sum()).bit_length()

    @cached_property
    def _tails(self) -> list[_Tail]:
        """Use the subspaces that one or two orbits span."""
        rng = np.random.default_rng(self._group)
        largest = min(tails.LARGEST_TAIL, self._dimension - 1)
        subspaces: dict[bytes, tuple[list[int], Array, int]] = {}

        def add(orbits: list[int]) -> None:
            is_reached = np.asarray(self._weights[orbits].any(axis=0))
            if (key := is_reached.tobytes()) not in subspaces:
                subspaces[key] = orbits, is_reached, self._rank(is_reached)

        narrow = rng.permutation(np.flatnonzero(self._weights.min(axis=1) == 0))
        for orbit in narrow[np.argsort(self._sizes[narrow], kind="stable")][:48].tolist():
            add([orbit])
        small = [orbits for orbits, _, rank in subspaces.values() if rank < largest]
        for first, second in rng.integers(len(small), size=(12, 2)) if small else []:
            add(small[first] + small[second])
        usable = [each for each in subspaces.values() if each[2] <= largest]
        return [
            _Tail(code, orbits, is_reached * np.uint8(code.distance))
            for index in rng.permutation(len(usable))[:_MOST_SUBSPACES]
            for orbits, is_reached, rank in [usable[index]]
            for code in tails.of_dimension(rank)
        ]

    @cached_property
    def _items(self) -> tuple[Array, Array, Array, Array]:
        """Return the items' numbers, lengths and weights, shortest first, and which needs are real.

        The numbers of the tails follow those of the orbits. The empty item's is -1.
        """
        lengths = np.array([0, *self._sizes, *(tail.code.length for tail in self._tails)])
        rows = [0 * self._weights[0], self._weights, *(tail.weights for tail in self._tails)]
        order, count = np.argsort(lengths, kind="stable"), len(self._multiplicities)
        weights = np.zeros((len(order), count + -count % exchanges.BLOCK), dtype=np.uint8)
        weights[:, :count] = np.vstack(rows)[order]
        return order - 1, lengths[order], weights, np.arange(weights.shape[1]) < count

    @cached_property
    def fingerprint(self) -> int:
        """Conjugate groups share it."""
        squares = (self._weights.astype(np.uint16) ** 2).sum(axis=1, dtype=np.int64)
        return hash(tuple(np.sort(squares * 256 + self._sizes).tolist()))

    @property
    def n_orbits(self) -> int:
        return len(self._sizes)

    def _table(self, divisor: int, effort: int) -> tuple[Array, tuple[Array, Array, Array]]:
        if (divisor, effort) not in self._tables:
            numbers, lengths, weights, _ = self._items
            # Only the orbits need be divisible.
            counted = weights * (numbers < self.n_orbits)[:, None]
            keys = exchanges.keys_of(counted, lengths, divisor, np.random.default_rng(self._group))
            self._tables[divisor, effort] = keys, exchanges.bundles_of(keys, _BUNDLES << effort)
        return self._tables[divisor, effort]

    def search(self, length: int, distance: int, divisor: int, effort: int) -> Outcome:
        numbers, _, weights, is_need = self._items
        state = random_state(np.random.default_rng([self._group, length, effort]))
        goals, work = is_need * np.int16(distance), _WORK * len(is_need) * 4**effort
        items, deficit, left = exchanges.exchange(
            weights, goals, *self._table(divisor, effort), length, work, state
        )
        return Outcome(numbers[items], deficit, work - left, left > 0 or not deficit)

    def code(self, chosen: Array) -> Code:
        """Place each tail in its subspace so that the fewest columns repeat."""
        rng, count = np.random.default_rng(self._group), len(self._sizes)
        orbits = [self._orbit(orbit) for orbit in chosen[chosen < count]]
        used = [self._tails[item - count] for item in chosen[chosen >= count]]
        options = [
            np.concatenate(orbits + [self._placed(tail, rng) for tail in used])
            for _ in range(_EMBEDDINGS if used else 1)
        ]
        columns = max(options, key=lambda each: len(set(each.tolist())))
        return measured(linear.binary_rows(columns, self._dimension))

    def _placed(self, tail: _Tail, rng: np.random.Generator) -> Array:
        subspace = np.zeros(1, dtype=np.int64)
        for point in np.concatenate([self._orbit(orbit) for orbit in tail.orbits]):
            if point not in subspace:
                subspace = np.append(subspace, subspace ^ point)
        while True:
            basis = rng.choice(subspace, tail.code.dimension)
            if bit_matrices.rank(basis) == len(basis):
                return np.asarray(span(basis)[linear.column_numbers(tail.code.basis)])


tower = lru_cache(maxsize=1)(Tower)


def tower_search(
    dimension: int, group: int | list[int], length: int, distance: int, divisor: int, effort: int
) -> Code:
    """Return the code that one search finds. A few of its columns may repeat."""
    searched = tower(dimension, tuple(group) if isinstance(group, list) else (group,))
    return searched.code(searched.search(length, distance, divisor, effort).items)

"""Orbit search for Z2Z4-additive codes, whose Gray images are binary and mostly nonlinear.

The messages form a group Z4^a x Z2^b, and a column is a character of it. A character of order 4
and its negative make two binary columns together, and one of order 2 makes one, so a set that is
closed under negation gives as many binary columns as it has members.
"""

from functools import cache

import numpy as np

from codebooks._distance.transform import span
from codebooks._generators.algebra.code import Code
from codebooks._types import Array
from hunt.linear.groups import LONG_CODES, period_of
from hunt.linear.orbits import Orbits, sampled_orbits

_LEE = np.array([0, 1, 2, 1], dtype=np.uint8)
_MAX_ORDER = 127


class Module:
    """Z4^fours x Z2^twos, with its elements, and so its characters, numbered."""

    def __init__(self, fours: int, twos: int) -> None:
        self.fours, self.orders = fours, np.array([4] * fours + [2] * twos)
        self.elements = np.indices(self.orders.tolist()).reshape(fours + twos, -1).T
        self.negated = self.permutation(-np.eye(fours + twos, dtype=np.int64))
        # lee[c, x] is twice what one member of {c, -c} adds to the weight of message x.
        self.lee = _LEE[self.elements * (4 // self.orders) @ self.elements.T % 4]

    def permutation(self, matrix: Array) -> Array:
        images = (self.elements @ matrix % self.orders).T
        return np.asarray(np.ravel_multi_index(tuple(images), self.orders.tolist()))

    def _endomorphism(self, rng: np.random.Generator) -> Array:
        matrix = rng.integers(4, size=(len(self.orders),) * 2)
        matrix[self.fours :, : self.fours] *= 2
        return matrix

    def _of_small_order(self, matrix: Array, most: int, rng: np.random.Generator) -> Array | None:
        """Return a random power of order up to `most`, or None if the matrix is singular."""
        images = self.permutation(matrix)
        if not images[1:].all():
            return None
        period = period_of(images)
        order = rng.choice([d for d in range(2, most + 1) if period % d == 0] or [1])
        # Arithmetic modulo 2^64 is right modulo 4.
        return np.asarray(np.linalg.matrix_power(matrix, period // int(order)) % 4)

    def random_group(self, rng: np.random.Generator) -> Array:
        """Return negation, a random automorphism, and sometimes one that commutes with it."""
        while (first := self._of_small_order(self._endomorphism(rng), _MAX_ORDER, rng)) is None:
            pass
        maps = [self.negated, self.permutation(first)]
        if rng.random() < 0.5:
            period = period_of(maps[1])
            inverse = np.linalg.matrix_power(first, period - 1) % 4
            term, total = self._endomorphism(rng), np.eye(len(first), dtype=np.int64)
            for _ in range(period):
                term = first @ term @ inverse % 4
                total += term
            if (second := self._of_small_order(total, 8, rng)) is not None:
                maps.append(self.permutation(second))
        return np.array(maps)

    def code(self, characters: Array, distance: int) -> Code:
        """Return the Gray image: the high bit for c, and for -c, of each message's symbol."""
        rows = (self.elements[characters] * (4 // self.orders)).T
        sums = span(np.eye(self.fours, dtype=np.int64)) @ rows[: self.fours] % 4
        even = np.vstack([2 * rows[: self.fours], rows[self.fours :]]) % 4
        return Code((sums >> 1).astype(np.uint8), (even >> 1).astype(np.uint8), distance)


@cache
def module(fours: int, twos: int) -> Module:
    return Module(fours, twos)


class Z4Orbits(Orbits):
    """The module and the group that a seed draws, for codes of 2^dimension words."""

    def __init__(self, dimension: int, group: int) -> None:
        rng = np.random.default_rng(group)
        fours = int(rng.integers(2, dimension // 2 + 1))
        self.messages = module(fours, dimension - 2 * fours)
        # The zero character is no column.
        maps = np.ascontiguousarray(self.messages.random_group(rng)[:, 1:] - 1)
        orbits = sampled_orbits(maps, LONG_CODES.longest_orbit, LONG_CODES.orbits_of_a_size, rng)
        super().__init__([orbit + 1 for orbit in orbits])
        self._projection = rng.integers(2**40, size=len(self.sizes))

    def _count_loads(self) -> Array:
        rows = self.messages.lee[self.members(np.arange(len(self.sizes))), 1:]
        starts = np.cumsum(self.sizes) - self.sizes
        weights = np.add.reduceat(rows, starts, axis=0, dtype=np.uint16) // 2
        # Messages in one orbit weigh the same throughout; a random projection finds one of each.
        distinct = np.unique(self._projection @ weights, return_index=True)[1]
        return np.asarray(self.sizes[:, None] - weights[:, distinct])

"""Codes that a random group of column permutations fixes.

`tower_search` fixes how a group acts on the messages, and chooses the columns. This fixes how it
acts on the columns, and so meets the many ways in which a 2-group can act on the messages.
"""

from functools import lru_cache

import numpy as np

from codebooks._generators.algebra import cyclic
from codebooks._generators.algebra.code import Code
from codebooks._runtime.jit import random_state
from codebooks._types import Array
from hunt.binary.submodules import climb
from hunt.groups.small import small_group
from hunt.linear.factors import constacyclic_factors
from hunt.linear.rules import measured

WORK = 2_000_000
# Of a factor of the shift. A step adds so many rows at once.
_LARGEST_DEGREE = 6


def _powers(table: Array, element: int) -> list[int]:
    powers = [element]
    while powers[-1]:
        powers.append(int(table[powers[-1], element]))
    return powers


def _few_generators(table: Array, members: Array, rng: np.random.Generator) -> list[int]:
    generators, reached = [], np.zeros(1, dtype=np.int64)
    while len(reached) < len(members):
        generators.append(int(rng.choice(np.setdiff1d(members, reached))))
        while len(grown := np.union1d(reached, table[reached][:, generators])) > len(reached):
            reached = grown
    return generators


class Symmetry:
    """The largest normal 2-subgroup of the group that a seed draws, and an element of odd order."""

    def __init__(self, seed: int) -> None:
        self._group, rng = small_group(seed), np.random.default_rng(seed)
        table = self._group.table
        # Squaring leaves the identity, which is 0, or an element of odd order.
        squared: Array = np.arange(len(table))
        for _ in range(len(table).bit_length()):
            squared = table[squared, squared]
        twos = np.flatnonzero(squared == 0)
        # An element is in the core if it takes each 2-element to another.
        core = twos[(squared[table[np.ix_(twos, twos)]] == 0).all(axis=1)]
        shifts = [_powers(table, int(each)) for each in rng.choice(squared, 3)]
        usable = [each for each in shifts if self._factors(len(each))] or [[0]]
        shift = max(usable, key=len)
        self._elements = [shift[0], *_few_generators(table, core, rng)]
        self.order, factors = len(core) * len(shift), self._factors(len(shift))
        self._degrees = np.array([len(factor) - 1 for factor in factors])
        self._cofactors = np.array([cyclic.cofactor(factor, len(shift)) for factor in factors])

    @staticmethod
    def _factors(period: int) -> list[cyclic.Polynomial]:
        return constacyclic_factors(2, period, 1, _LARGEST_DEGREE)

    def _action(self, length: int, rng: np.random.Generator) -> Array:
        """Return where the elements send each column. Most orbits are as long as will fit."""
        group, parts, filled = self._group, [], 0
        sizes, power = len(group) // group.orders, int(rng.integers(1, 4))
        while filled < length and len(fitting := np.flatnonzero(sizes <= length - filled)):
            chances = sizes[fitting] ** power / np.bincount(sizes)[sizes[fitting]]
            leaders, cosets = group.cosets(rng.choice(fitting, p=chances / chances.sum()))
            parts.append(filled + cosets[group.table[self._elements][:, leaders]])
            filled += len(leaders)
        return np.hstack([*parts, np.tile(np.arange(filled, length), (len(self._elements), 1))])

    def search(self, action: int, length: int, goal: tuple[int, int, int], effort: int) -> Array:
        """Return the most rows found, as bits."""
        images = self._action(length, np.random.default_rng(action))
        state, work = random_state(np.random.default_rng([action, effort])), WORK * 4**effort
        rows = climb(images[1:], images[0], self._cofactors, self._degrees, goal, work, state)
        columns = np.arange(length)
        return np.asarray(rows[:, columns >> 6] >> (columns & 63) & 1)


symmetry = lru_cache(maxsize=1)(Symmetry)


def permuted_code(
    group: int, action: int, length: int, dimension: int, distance: int, divisor: int, effort: int
) -> Code:
    """Return the code that one search finds. It may fall short of the dimension."""
    rows = symmetry(group).search(action, length, (dimension, distance, divisor), effort)
    return measured(rows)

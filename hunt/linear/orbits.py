"""Search for codes whose columns are a union of orbits (Braun, Kohnert and Wassermann, 2005).

Messages in one orbit of the transposed group are zero in equally many columns. So the search works
on a small matrix of loads, with a row for each orbit of columns and a column for each orbit of
messages. The distance is the length less the largest total load.
"""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from codebooks._generators.algebra.projective import Incidence, ProjectiveSpace
from codebooks._runtime.jit import random_state
from codebooks._types import Array
from codebooks.search._engines.cover import select
from hunt.linear.groups import LONG_CODES, Style, orbits_of, random_group
from hunt.linear.spaces import projective_space


def sampled_orbits(maps: Array, longest: int, most: int, rng: np.random.Generator) -> list[Array]:
    """Return at most so many random orbits of each size."""
    points, starts = orbits_of(maps)
    sizes, edges = np.diff(starts), starts.tolist()
    return [
        points[edges[orbit] : edges[orbit + 1]]
        for size in np.unique(sizes[sizes <= longest])
        for orbit in rng.permutation(np.flatnonzero(sizes == size))[:most].tolist()
    ]


class Orbits(ABC):
    """The orbits of a group on the possible columns, and a search that swaps them."""

    def __init__(self, orbits: list[Array]) -> None:
        self._orbits = orbits
        self.sizes = np.array([len(orbit) for orbit in orbits], dtype=np.int64)
        self._by_size = np.argsort(self.sizes, kind="stable")
        classes = np.unique(self.sizes[self._by_size], return_index=True, return_counts=True)
        self._size_classes: list[list[int]] = np.column_stack(classes)[::-1].tolist()

    @abstractmethod
    def _count_loads(self) -> Array:
        """Count, in each orbit, the columns where each class of messages is zero."""

    @cached_property
    def loads(self) -> Array:
        return np.ascontiguousarray(self._count_loads(), dtype=np.uint8)

    @cached_property
    def _weights(self) -> tuple[Array, Array]:
        """What each orbit adds to each weight, with the orbits in order of size; and transposed."""
        weights = (self.sizes.astype(np.uint8)[:, None] - self.loads)[self._by_size]
        return weights, np.ascontiguousarray(weights.T)

    def members(self, chosen: Array) -> Array:
        return np.concatenate([self._orbits[orbit] for orbit in chosen.tolist()])

    def distance(self, chosen: Array) -> int:
        return int(self.sizes[chosen].sum()) - int(self.loads[chosen].sum(axis=0).max())

    @property
    def swap_cost(self) -> int:
        """The work of trying every replacement for one orbit, in about nanoseconds."""
        n_orbits, n_messages = self.loads.shape
        return int((n_orbits + 200) * (n_messages + 400) // 160)

    def draw(self, length: int, rng: np.random.Generator) -> Array:
        """Choose random orbits, mostly long ones, that fill as much of `length` as they can."""
        chosen: list[int] = []
        short_ones = int(rng.integers(5 if rng.random() < 0.6 else 16))
        spared = int(rng.integers(1 + short_ones // 2))
        for size, first, count in self._size_classes:
            wanted = min(count, length // size)
            if not chosen:
                wanted = max(min(1, wanted), wanted - spared // 2)
            elif 2 * size <= self.sizes[chosen[0]]:
                wanted = max(0, min(wanted, short_ones) - (size > 2 and rng.random() < 0.25))
                short_ones -= wanted
            if wanted:
                chosen += self._by_size[first + rng.permutation(count)[:wanted]].tolist()
                length -= size * wanted
        return np.array(chosen, dtype=np.int64)

    def swap(self, chosen: Array, distance: int, steps: int, rng: np.random.Generator) -> int:
        """Search from `chosen`, in place; the result is 0 once `distance` is reached."""
        sizes, ranks = self.sizes[self._by_size], np.argsort(self._by_size, kind="stable")[chosen]
        ranges = np.column_stack([sizes.searchsorted(sizes[ranks] + end) for end in (0, 1)])
        deficit = select(*self._weights, ranks, ranges, distance, steps, random_state(rng))
        chosen[:] = self._by_size[ranks]
        return deficit


class FieldOrbits(Orbits):
    """The group that a seed draws, acting on the points that a linear code's columns can be."""

    def __init__(self, order: int, dimension: int, group: int, style: Style = LONG_CODES) -> None:
        self._space, rng = projective_space(order, dimension), np.random.default_rng(group)
        maps, self._hyperplanes = drawn_group(self._space, style, rng)
        super().__init__(sampled_orbits(maps, style.longest_orbit, style.orbits_of_a_size, rng))

    def _count_loads(self) -> Array:
        points, ends = self.members(np.arange(len(self.sizes))), np.cumsum([0, *self.sizes])
        return Incidence(self._space, self._hyperplanes).counts(points, ends)

    def generator(self, chosen: Array) -> Array:
        return self._space.vectors(self.members(chosen)).T


def drawn_group(
    space: ProjectiveSpace, style: Style, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return generators as permutations of the points, and a hyperplane from each orbit."""
    # The group is to leave from 32 orbits up to a few thousand.
    least_order = len(space) / 2 ** rng.uniform(5, 8 + len(space).bit_length() / 5)
    while True:
        maps, duals = random_group(space, min(least_order, 150), style, rng)
        hyperplanes, starts = orbits_of(duals)
        if len(starts) <= style.most_hyperplanes:
            return maps, hyperplanes[starts[:-1]]

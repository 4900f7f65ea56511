"""Search for codes whose columns are a union of orbits (Braun, Kohnert and Wassermann, 2005).

Messages in one orbit of the transposed group are zero in equally many columns. So the search works
on a small matrix of loads, with a row for each orbit of columns and a column for each orbit of
messages. The distance is the length less the largest total load.
"""

import math
from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from codebooks._runtime.jit import random_state
from codebooks._types import Array
from codebooks.search._engines.selection import select
from codebooks.search._linear.groups import orbits_of
from codebooks.search._linear.packing import HOPELESS, pack

_FIRST_LOOK = 1_000_000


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
    """The orbits of a group on the possible columns, and two searches among them.

    `pack` adds and drops orbits of any size, which suits small groups. `swap` keeps the sizes that
    `draw` chose, which suits large ones.
    """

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
    def _loads(self) -> Array:
        return np.ascontiguousarray(self._count_loads(), dtype=np.uint8)

    @cached_property
    def _fullest(self) -> Array:
        return np.asarray(self._loads.max(axis=1))

    @cached_property
    def _weights(self) -> tuple[Array, Array]:
        """What each orbit adds to each weight, with the orbits in order of size; and transposed."""
        weights = (self.sizes.astype(np.uint8)[:, None] - self._loads)[self._by_size]
        return weights, np.ascontiguousarray(weights.T)

    def members(self, chosen: Array) -> Array:
        return np.concatenate([self._orbits[orbit] for orbit in chosen.tolist()])

    def distance(self, chosen: Array) -> int:
        return int(self.sizes[chosen].sum()) - int(self._loads[chosen].sum(axis=0).max())

    def pack(self, length: int, distance: int, longest: int, work: int) -> tuple[Array, int]:
        """Return orbits at least this good, if any are found, and the least overflow seen."""
        usable = np.flatnonzero(self._fullest <= length - distance)
        if self.sizes[usable].sum() < length:
            return usable[:0], HOPELESS
        step_cost = (len(usable) + 20) * (self._loads.shape[1] + 60)
        steps = min(len(usable) ** 2 * 8, 40 + work // step_cost)
        state = random_state(np.random.default_rng([length, distance, work]))
        problem = self._loads[usable], self.sizes[usable], length - distance
        is_chosen, overflow = pack(*problem, length, longest, steps, state)
        return usable[is_chosen], overflow

    @property
    def swap_cost(self) -> int:
        """The work of trying every replacement for one orbit, in about nanoseconds."""
        n_orbits, n_messages = self._loads.shape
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

    def _useful_steps(self, chosen: Array) -> int:
        """Estimate how many steps would see every inequivalent choice of so many orbits."""
        longest = int((self.sizes[chosen] == self.sizes[chosen[0]]).sum())
        candidates = int((self.sizes == self.sizes[chosen[0]]).sum())
        return 4 + 4 * math.comb(candidates, longest) // candidates**2

    def swap(self, chosen: Array, distance: int, steps: int, rng: np.random.Generator) -> int:
        """Search from `chosen`, in place; the result is 0 once `distance` is reached."""
        sizes, ranks = self.sizes[self._by_size], np.argsort(self._by_size, kind="stable")[chosen]
        ranges = np.column_stack([sizes.searchsorted(sizes[ranks] + end) for end in (0, 1)])
        deficit = select(*self._weights, ranks, ranges, distance, steps, random_state(rng))
        chosen[:] = self._by_size[ranks]
        return deficit

    def pursue(self, chosen: Array, distance: int, rng: np.random.Generator) -> tuple[int, int]:
        """Swap for longer the closer it comes; return the deficit left and the work done."""
        cost, most, work = len(chosen) * self.swap_cost, self._useful_steps(chosen), 0
        steps = max(6, _FIRST_LOOK // cost)
        for close_enough in (24, 12, 8, 4, 0):
            deficit = self.swap(chosen, distance, min(steps, most), rng)
            work += min(steps, most) * cost
            if deficit == 0 or deficit > close_enough or steps >= most:
                break
            steps *= 3
        return deficit, work

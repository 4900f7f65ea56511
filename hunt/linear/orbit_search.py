"""Orbit search for linear, additive and Z4 codes: its two recipes, and how a group is tried.

Packing adds and drops orbits of any size, which suits small groups. Swapping keeps the sizes that
were drawn, which suits large ones.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from codebooks._generators.algebra.code import Code
from codebooks._types import Array
from hunt.distances import longest_kept
from hunt.linear.additive import SHORT_CODES, AdditiveOrbits
from hunt.linear.groups import LONG_CODES
from hunt.linear.orbits import FieldOrbits, Orbits
from hunt.linear.packing import HOPELESS, pack
from hunt.linear.z4 import Z4Orbits
from hunt.origins import Effort, Found, origin_of

_FIRST_LOOK = 4_000_000
_FIRST_SWAPS = 1_000_000
_PACKED_LENGTHS = 8
_MOST_SWAPPED = 48


class Shape(NamedTuple):
    """Codes of scalars^dimension words. Binary ones with 4 scalars are over Z4, of 2^dimension."""

    alphabet: int
    scalars: int
    dimension: int

    @property
    def size(self) -> int:
        return int(min(self.alphabet, self.scalars) ** self.dimension)


@lru_cache(maxsize=1)
def _orbits(shape: Shape, group: int) -> FieldOrbits | AdditiveOrbits | Z4Orbits:
    if shape.scalars > shape.alphabet:
        return Z4Orbits(shape.dimension, group)
    if shape.scalars < shape.alphabet:
        return AdditiveOrbits(*shape, group)
    style = LONG_CODES if shape.alphabet == 2 else SHORT_CODES
    return FieldOrbits(shape.alphabet, shape.dimension, group, style)


def _code(shape: Shape, group: int, chosen: Array) -> Code:
    orbits = _orbits(shape, group)
    if isinstance(orbits, Z4Orbits):
        return orbits.messages.code(orbits.members(chosen), orbits.distance(chosen))
    basis = orbits.generator(chosen)
    return Code.spanned(basis, orbits.distance(chosen), shape.alphabet, shape.scalars)


def orbit_packing(
    alphabet: int, scalars: int, dimension: int, group: int, length: int, distance: int, work: int
) -> Code:
    """Pack orbits of this group into a code at least as good as `length` and `distance`."""
    shape = Shape(alphabet, scalars, dimension)
    chosen, _ = pack(_orbits(shape, group), length, distance, longest_kept(alphabet), work)
    return _code(shape, group, chosen)


def orbit_swapping(
    alphabet: int, scalars: int, dimension: int, group: int, length: int, distance: int, seed: int
) -> Code:
    """Draw orbits of this group to fill at most `length`, and swap them towards `distance`."""
    shape, rng = Shape(alphabet, scalars, dimension), np.random.default_rng(seed)
    chosen = _orbits(shape, group).draw(length, rng)
    _pursue(_orbits(shape, group), chosen, distance, rng)
    return _code(shape, group, chosen)


def _pursue(
    orbits: Orbits, chosen: Array, distance: int, rng: np.random.Generator
) -> tuple[int, int]:
    """Swap for longer the closer it comes; return the deficit left and the work done."""
    is_longest = orbits.sizes == orbits.sizes[chosen[0]]
    taken, candidates = int(is_longest[chosen].sum()), int(is_longest.sum())
    # About so many steps would see every inequivalent choice.
    most = 4 + 4 * math.comb(candidates, taken) // candidates**2
    cost, work = len(chosen) * orbits.swap_cost, 0
    steps = max(6, _FIRST_SWAPS // cost)
    for close_enough in (24, 12, 8, 4, 0):
        deficit = orbits.swap(chosen, distance, min(steps, most), rng)
        work += min(steps, most) * cost
        if deficit == 0 or deficit > close_enough or steps >= most:
            break
        steps *= 3
    return deficit, work


class GroupTrials:
    """Try groups wherever `held`, which the caller raises as codes come, is short of `aims`."""

    def __init__(self, shape: Shape, held: Array, aims: Array, effort: Effort) -> None:
        self._shape, self._held, self._aims, self._effort = shape, held, aims, effort

    @property
    def gaps(self) -> Array:
        return np.asarray(np.maximum(0, self._aims - self._held))

    def draw_gap(self) -> int:
        totals = np.cumsum(self.gaps**2)
        return int(totals.searchsorted(self._effort.rng.integers(totals[-1]), side="right"))

    def codes(self, group: int) -> Iterator[Found]:
        """Yield the group's codes that beat those held, or come near enough to be parents."""
        shape, effort = self._shape, self._effort
        per_word = 60 if shape.alphabet == shape.scalars else 2000
        effort.left -= 2_000_000 + min(30_000_000, per_word * shape.size)
        if len(_orbits(shape, group).sizes) > 1:
            swaps = effort.rng.random() < (0.8 if shape.alphabet == 2 else 0.3)
            yield from self._swapped(group) if swaps else self._packed(group)

    def _packed(self, group: int) -> Iterator[Found]:
        """Look briefly at several lengths, and for longer the closer the group comes."""
        shape, effort = self._shape, self._effort
        orbits, longest = _orbits(shape, group), longest_kept(shape.alphabet)
        for _ in range(_PACKED_LENGTHS):
            if not self.gaps.any():
                return
            # A longer code that is as good after puncturing may have more symmetry.
            gap, extra = self.draw_gap(), int(effort.rng.choice([0, 0, 0, 1, 2]))
            length, distance, work = gap + extra, int(self._held[gap]) + 1 + extra, _FIRST_LOOK
            if shape.alphabet == 2 and distance % 2:  # a parity column would come free
                length, distance = length + 1, distance + 1
            for close_enough in (6, 3, 1, 0):
                chosen, overflow = pack(orbits, length, distance, longest, work)
                effort.left -= 50_000 if overflow == HOPELESS else work // 2
                if len(chosen):
                    origin = origin_of(orbit_packing, *shape, group, length, distance, work)
                    yield Found(_code(shape, group, chosen), origin)
                if len(chosen) or overflow > close_enough:
                    break
                work *= 4

    def _swapped(self, group: int) -> Iterator[Found]:
        """Go on for as long as the group comes near the codes held."""
        orbits, patience = _orbits(self._shape, group), 4
        for _ in range(24):
            if not patience or not self.gaps.any() or (drawn := self._draw(group)) is None:
                return
            aim, seed, chosen, rng = drawn
            length = int(orbits.sizes[chosen].sum())
            held = int(self._held[length])
            goal = held + bool(self.gaps[length])
            deficit, work = _pursue(orbits, chosen, goal, rng)
            self._effort.left -= work + 200_000
            distance = orbits.distance(chosen)
            patience = min(
                8, patience - 1 + (distance >= held or deficit <= 8) + 4 * (distance > held)
            )
            if distance >= max(1, held - 2):
                origin = origin_of(orbit_swapping, *self._shape, group, aim, goal, seed)
                yield Found(_code(self._shape, group, chosen), origin)

    def _draw(self, group: int) -> tuple[int, int, Array, np.random.Generator] | None:
        """Choose orbits whose total length is at a gap, or failing that near one."""
        orbits, gaps = _orbits(self._shape, group), self.gaps
        for attempt in range(8):
            aim, seed = self.draw_gap() + int(self._effort.rng.integers(3)), self._effort.seed()
            rng = np.random.default_rng(seed)
            chosen = orbits.draw(aim, rng)
            self._effort.left -= 80_000
            length, near = int(orbits.sizes[chosen].sum()), max(0, attempt - 4)
            # Most binary orbits have even weights, so they reach an odd distance by passing it.
            is_promising = self._shape.alphabet > 2 or self._held[length] % 2 or attempt > 2
            is_at_gap = gaps[max(0, length - near) : length + near + 1].any()
            if 0 < len(chosen) <= _MOST_SWAPPED and is_at_gap and is_promising:
                return aim, seed, chosen, rng
        return None

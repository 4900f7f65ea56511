"""A constant-weight code with its symmetry, and the search for a large one.

The method is that of Nurmela, Kaikkonen and Östergård (1997): prescribe a group, and choose
whole orbits of words by tabu search.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from codebooks._runtime.jit import random_state
from codebooks._types import Array
from hunt.constant_weight import kernels
from hunt.groups.permutations import Group

MAX_LENGTH = 62
_MAX_CELL_USES = 1_000_000
_MAX_CANDIDATES = 40_000


class Shape(NamedTuple):
    """The parameters of a constant-weight code. The distance is even."""

    length: int
    distance: int
    weight: int

    @property
    def shared(self) -> int:
        """The fewest common ones that put two words too near."""
        return self.weight - self.distance // 2 + 1

    @property
    def n_words(self) -> int:
        return math.comb(self.length, self.weight)


def _bits(group: Group) -> Array:
    return np.ascontiguousarray(1 << group.images().T.astype(np.int64))


def unpacked(words: Array, length: int) -> Array:
    """Turn bit masks into rows of booleans."""
    octets = words.astype("<i8").view(np.uint8).reshape(-1, 8)
    return np.unpackbits(octets, axis=1, count=length, bitorder="little").view(bool)


@dataclass(frozen=True)
class InvariantCode:
    """Words, as sorted bit masks, that every element of the group maps onto themselves."""

    shape: Shape
    group: Group
    words: Array

    @classmethod
    def of_orbits(cls, shape: Shape, group: Group, leaders: Array) -> Self:
        return cls(shape, group, np.unique(unpacked(leaders, shape.length) @ _bits(group)))

    @classmethod
    def empty(cls, shape: Shape, group: Group) -> Self:
        return cls(shape, group, np.empty(0, dtype=np.int64))

    def __len__(self) -> int:
        return len(self.words)

    def leaders(self) -> Array:
        return np.unique(kernels.leaders_of(_bits(self.group), self.words)[0])

    def under(self, subgroup: Group) -> Self:
        return replace(self, group=subgroup)


@lru_cache(maxsize=64)
def _subset_tables(shape: Shape) -> tuple[Array, Array]:
    subsets = np.array(list(combinations(range(shape.weight), shape.shared)))
    binomials = [
        [math.comb(n, k) for n in range(shape.length + 1)] for k in range(shape.shared + 1)
    ]
    return subsets, np.array(binomials)


def improved(code: InvariantCode, work: int, rng: np.random.Generator) -> InvariantCode:
    """Search from a code, under its group, until the work is spent."""
    shape, bits, state = code.shape, _bits(code.group), random_state(rng)
    # Where the orbits are too many to hold, those that evict few words matter most.
    is_crowded = shape.n_words > code.group.order * _room(shape) // 4
    rivals = code.words if is_crowded else code.words[:0]
    most_clashes = shape.distance // 2 + int(rng.integers(-1, 2))
    held = code.leaders()
    leaders = np.union1d(_candidates(shape, bits, rivals, most_clashes, state), held)
    chosen = _packed(shape, bits, rng.permutation(leaders), held, work, rng, state)
    return InvariantCode.of_orbits(shape, code.group, chosen)


def completion(shape: Shape, words: Array, work: int, rng: np.random.Generator) -> Array:
    """Find many words that can all join these, which stay as they are."""
    bits, state = _bits(Group.of(shape.length)), random_state(rng)
    leaders = rng.permutation(_candidates(shape, bits, words, 0, state))
    return _packed(shape, bits, leaders, words[:0], work, rng, state)


def _room(shape: Shape) -> int:
    return min(_MAX_CANDIDATES, _MAX_CELL_USES // math.comb(shape.weight, shape.shared))


def _candidates(shape: Shape, bits: Array, rivals: Array, most_clashes: int, state: Array) -> Array:
    found = np.empty(_room(shape), dtype=np.int64)
    size = shape.weight, shape.shared
    return found[: kernels.admissible_orbits(bits, *size, rivals, most_clashes, found, state)]


def _packed(
    shape: Shape,
    bits: Array,
    leaders: Array,
    held: Array,
    work: int,
    rng: np.random.Generator,
    state: Array,
) -> Array:
    """Choose among the orbits of these leaders, starting from those that are `held`."""
    if not len(leaders):
        return leaders
    sizes = kernels.leaders_of(bits, leaders)[1]
    cells, n_cells = kernels.cells_of(bits, leaders, *_subset_tables(shape))
    start = np.flatnonzero(np.isin(leaders, held))
    tenure, calm = int(rng.choice([3, 10, 30])), int(rng.choice([30, 300, 3000]))
    # A small problem is soon exhausted.
    work = min(work, 200 * len(leaders) ** 2)
    owners = kernels.heaviest_packing(cells, n_cells, sizes, start, work, tenure, calm, state)
    return np.asarray(leaders[np.unique(owners[owners >= 0])])

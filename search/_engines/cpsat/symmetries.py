"""Groups that permute the rows of a codebook, each with columns that are worth trying under it.

A group may have more rows than there are classes. Leaving rows out loses no distance.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from codebooks._bounds.rows import shortest_length
from codebooks._generators.algebra.fields import field, prime_power
from codebooks._types import Array

_MOST_BLOCKS = 5
_SPARE_ROWS = 8
_LARGEST_BLOCK = 512
_MOST_COLUMNS = 8000
_SAMPLING_WORK = 2**24
_MOST_DIMENSIONS = 12
# A column with this many free signs can be searched through, and still leaves much to choose.
_HANDY_CELLS = 10
_LINEAR_MAPS_TRIED = 20


@dataclass(frozen=True)
class Symmetry:
    """The permutations in `moves` carry each of the `columns` round its orbit.

    Such an orbit separates every pair of rows as often as it does one of the `pairs`, and gives
    every row as many ones as it gives one of the `anchors`.
    """

    name: str
    moves: Array  # (order, rows)
    anchors: Array
    pairs: Array  # (2, count)
    columns: Array  # (rows, count), of booleans


def _cells(*permutations: Array) -> Array:
    """Number the orbits of the points under the group that these generate."""
    size = len(permutations[0])
    ends = np.tile(np.arange(size), len(permutations)), np.concatenate(permutations)
    graph = coo_array((np.ones(len(ends[0])), ends), shape=(size, size))
    return np.asarray(connected_components(graph, directed=False)[1])


def _leaders(permutation: Array) -> Array:
    return np.unique(_cells(permutation), return_index=True)[1]


def _powers(permutation: Array) -> Array:
    powers = [np.arange(len(permutation))]
    while not np.array_equal(following := permutation[powers[-1]], powers[0]):
        powers.append(following)
    return np.array(powers)


@dataclass(frozen=True)
class Shifts:
    """The rows form blocks that are shifted together, and at most one row stays in place.

    A block is a finite field if its size allows, and otherwise the integers modulo its size. Each
    column is left as it is by a multiplier, x -> ax, which shrinks the choice to a few signs.
    """

    size: int
    blocks: int
    fixed: int
    length: int
    share: float  # of ones in a column

    @property
    def n_rows(self) -> int:
        return self.size * self.blocks + self.fixed

    @property
    def difficulty(self) -> int:
        return self.blocks

    @property
    def filled_lengths(self) -> list[int]:
        """The lengths on either side of ours that whole orbits fill."""
        return [self.length - self.length % self.size, self.length + -self.length % self.size]

    def symmetries(self, rng: np.random.Generator) -> Iterator[Symmetry]:
        """Take the multipliers in turn, each with a fresh sample of columns."""
        moves, share = self._on_rows(self._sums()), self.share
        anchors = np.arange(self.blocks + self.fixed) * self.size
        multipliers = sorted(self._multipliers(rng), key=self._awkwardness)
        for turn in count():
            multiplier = self._on_rows(multipliers[turn % len(multipliers)])
            pairs = np.array([(i, j) for i in anchors for j in _leaders(multiplier) if i < j]).T
            most = max(64, min(_MOST_COLUMNS, _SAMPLING_WORK // (self.size * pairs.shape[1])))
            columns = [_unions(_cells(multiplier), share, most, rng)]
            # A column that some shifts leave as it is has a short orbit, which fills odd lengths.
            steps = [step for step in range(1, self.size) if self.size % step == 0]
            for shifts in ([moves[step] for step in steps], *([moves[step]] for step in steps)):
                columns.append(_unions(_cells(multiplier, *shifts), share, most // 16, rng))
            name = f"{self.n_rows} rows shifted in blocks of {self.size}"
            yield Symmetry(name, moves, anchors, pairs, np.hstack(columns))

    @cached_property
    def _is_field(self) -> bool:
        return prime_power(self.size) is not None

    def _sums(self) -> Array:
        left, right = np.ogrid[: self.size, : self.size]
        return field(self.size).add(left, right) if self._is_field else (left + right) % self.size

    def _multipliers(self, rng: np.random.Generator) -> list[Array]:
        """Return a generator for each of the cyclic groups of multipliers, or for a sample."""
        x = np.arange(self.size)
        if self._is_field:
            gf = field(self.size)
            steps = [step for step in range(1, self.size) if (self.size - 1) % step == 0]
            return [gf.multiply(x, gf.powers[step % (self.size - 1)]) for step in steps]
        units = rng.permutation(x[np.gcd(x, self.size) == 1])[:64].tolist()
        groups = {frozenset(pow(a, e, self.size) for e in range(self.size)): a for a in [*units, 1]}
        return [x * a % self.size for a in groups.values()]

    def _awkwardness(self, multiplier: Array) -> float:
        # The multiplier -1 makes columns their own mirror images, and those are rarely good.
        cells = _cells(multiplier)
        is_mirrored = np.array_equal(cells, cells[self._negatives()])
        return abs(math.log(self.blocks * (cells.max() + 1) / _HANDY_CELLS)) + 3 * is_mirrored

    def _negatives(self) -> Array:
        x = np.arange(self.size)
        return field(self.size).add(0 * x, x, -1) if self._is_field else -x % self.size

    def _on_rows(self, images: Array) -> Array:
        """Apply permutations of one block to every block."""
        parts = [images + block * self.size for block in range(self.blocks)]
        still = np.full((*images.shape[:-1], self.fixed), self.n_rows - 1)
        return np.concatenate([*parts, still], axis=-1)


def _unions(cells: Array, share: float, most: int, rng: np.random.Generator) -> Array:
    """Draw columns that are constant on each cell, and have about this share of ones."""
    sizes = np.bincount(cells)
    n_columns = min(most, 4 * 2 ** min(30, len(sizes)))
    order = rng.random((n_columns, len(sizes))).argsort(axis=1, kind="stable")
    # Most columns get the nearest number of ones, and a few get one or two more or fewer.
    targets = share * len(cells) + rng.laplace(scale=0.4, size=(n_columns, 1))
    is_taken = np.empty(order.shape, dtype=bool)
    np.put_along_axis(is_taken, order, sizes[order].cumsum(axis=1) - sizes[order] / 2 < targets, 1)
    return np.asarray(is_taken.T[cells])


@dataclass(frozen=True)
class BitVectors:
    """The rows are all vectors of so many bits, and each column is the parity of some bits.

    The group is that of all translations with the powers of one linear map, so the result is a
    linear code.
    """

    dimension: int
    length: int
    difficulty = 1

    @property
    def n_rows(self) -> int:
        return 1 << self.dimension

    @property
    def filled_lengths(self) -> list[int]:
        return [min(self.length, self.n_rows - 1)]

    def symmetries(self, rng: np.random.Generator) -> Iterator[Symmetry]:
        """Draw linear maps whose orbits are short enough for the length, and few."""
        bits = np.arange(self.n_rows)[:, None] >> np.arange(self.dimension) & 1
        places = 1 << np.arange(self.dimension)
        while True:
            matrix = self._linear_map(bits, rng)
            move = bits @ matrix % 2 @ places
            others, checks = _leaders(move)[1:], _leaders(bits @ matrix.T % 2 @ places)[1:]
            columns = bits.astype(np.uint8) @ bits[checks].T.astype(np.uint8) % 2 == 1
            pairs = np.array([0 * others, others])
            name = f"{self.n_rows} rows that form a linear code"
            yield Symmetry(name, _powers(move), pairs[0, :1], pairs, columns)

    def _linear_map(self, bits: Array, rng: np.random.Generator) -> Array:
        """Multiply by a power of x, modulo a random polynomial."""
        handy_orbits, maps = math.exp(rng.uniform(2.5, 4.5)), []
        for _ in range(_LINEAR_MAPS_TRIED):
            companion = np.eye(self.dimension, k=1, dtype=np.uint8)
            companion[-1] = bits[rng.integers(self.n_rows) | 1]
            order = np.bincount(_cells(bits @ companion % 2 @ 2 ** np.arange(self.dimension))).max()
            for size in range(1, min(order, self.length) + 1):
                if order % size == 0:
                    misfit = abs(math.log(self.n_rows / size / handy_orbits))
                    maps.append((misfit + min(self.length % size, 4) / 4, companion, order // size))
        _, companion, exponent = min(maps, key=lambda found: found[0])
        # Bytes overflow modulo 256, which leaves the parity right.
        return np.asarray(np.linalg.matrix_power(companion, int(exponent)) % 2)


Layout = Shifts | BitVectors


def layouts(n_classes: int, length: int, weight: int | None) -> list[Layout]:
    """List the ways to lay out this many rows, or somewhat more."""
    dimensions = {shortest_length(n_classes), shortest_length(max(n_classes, length + 1))}
    # The rows of a linear code differ in weight.
    linear = [BitVectors(d, length) for d in sorted(dimensions) if d <= _MOST_DIMENSIONS]
    shifted = [
        Shifts(size, blocks, fixed, length, weight / length if weight else 0.5)
        for blocks in range(1, _MOST_BLOCKS + 1)
        for fixed in (1, 0)
        for size in _block_sizes(n_classes - fixed, blocks, length)
    ]
    return [*([] if weight else linear), *shifted]


def _block_sizes(n_rows: int, blocks: int, length: int) -> list[int]:
    least = max(2, -(-n_rows // blocks))
    sizes = set(range(least, least + max(_SPARE_ROWS, n_rows // 8) // blocks + 1))
    if blocks == 1:  # a much larger block is worth its rows if one or two orbits fill the length
        sizes |= {(length + extra) // orbits for orbits in (1, 2) for extra in range(-2, 4)}
    largest = min(length + _SPARE_ROWS, _LARGEST_BLOCK)
    return [size for size in sorted(sizes) if least <= size <= largest]

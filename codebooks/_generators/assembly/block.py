"""What every code family offers: blocks, which are juxtaposed into codebooks."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np

from codebooks._distance.low_rank import span
from codebooks._generators.algebra.linear import LinearCode
from codebooks._types import Array


@dataclass(frozen=True)
class CosetCode:
    """A binary code as cosets of a linear one: each leader plus each sum of basis rows."""

    leaders: Array
    basis: Array

    @classmethod
    def of_words(cls, words: Array) -> Self:
        return cls(words.astype(np.uint8), np.zeros((0, words.shape[1]), dtype=np.uint8))

    @classmethod
    def of_linear(cls, code: LinearCode) -> Self:
        return cls(np.zeros((1, len(code)), dtype=np.uint8), code.rows)

    @property
    def size(self) -> int:
        return len(self.leaders) << len(self.basis)

    def words(self, indices: Array) -> Array:
        """Return the codewords with these indices, as bits."""
        packed = np.packbits(self.leaders, axis=1)[indices >> len(self.basis)]
        rows = np.packbits(self.basis, axis=1)
        for first in range(0, len(rows), 8):
            sums = span(rows[first : first + 8])
            packed ^= sums[(indices >> first) % len(sums)]
        return np.unpackbits(packed, axis=1, count=self.leaders.shape[1])

    def shortened(self, rng: np.random.Generator) -> "CosetCode":
        """Keep the words, at least half, that agree in some column, and delete that column."""
        leaders, basis = self.leaders, self.basis
        if len(basis):
            column = rng.choice(np.flatnonzero(basis[-1]))
            leaders = leaders ^ np.outer(leaders[:, column], basis[-1])
            basis = basis[:-1] ^ np.outer(basis[:-1, column], basis[-1])
        else:
            column = rng.integers(leaders.shape[1])
            leaders = leaders[leaders[:, column] == (2 * leaders[:, column].sum() > len(leaders))]
        return CosetCode(np.delete(leaders, column, axis=1), np.delete(basis, column, axis=1))


@dataclass(frozen=True)
class Block:
    """A code with at least this size and distance, built only if a plan chooses it."""

    name: str
    length: int
    size: int
    distance: int
    build: Callable[[np.random.Generator], CosetCode]
    has_close_columns: bool = False

    @classmethod
    def of_linear(cls, name: str, code: LinearCode) -> Self:
        built = CosetCode.of_linear(code)
        return cls(name, len(code), built.size, code.distance, lambda _: built)

    def shortened(self) -> "Block":
        return replace(
            self,
            name=self.name.removesuffix(", shortened") + ", shortened",
            length=self.length - 1,
            size=-(-self.size // 2),
            build=lambda rng: self.build(rng).shortened(rng),
        )

    def __str__(self) -> str:
        return f"({self.length}, {self.size}, {self.distance}) {self.name}"


# Given the number of classes and the longest length of interest, a family yields its blocks.
Family: TypeAlias = Callable[[int, int], Iterable[Block]]


def fitted(blocks: Iterable[Block], n_classes: int, most_shortenings: int = 8) -> Iterable[Block]:
    """Yield the blocks that are large enough, and each shortening that still is."""
    for block in blocks:
        for _ in range(most_shortenings + 1):
            if block.size < n_classes or block.length < block.distance:
                break
            yield block
            block = block.shortened()

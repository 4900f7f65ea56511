"""A code over a small field, as cosets of a linear or additive one."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from codebooks._distance.transform import span
from codebooks._generators.algebra.fields import field
from codebooks._types import Array


@dataclass(frozen=True)
class Code:
    """Each leader plus each combination of the basis, with coefficients below `scalars`.

    A linear code has one leader, and its alphabet as scalars. An additive one has the alphabet's
    prime as scalars. A plain list of words has no basis. The words are at least `distance` apart.
    """

    leaders: Array
    basis: Array
    distance: int = 0
    alphabet: int = 2
    scalars: int = 2

    @classmethod
    def of_words(cls, words: Array, distance: int = 0, alphabet: int = 2) -> Self:
        words = words.astype(np.uint8)
        return cls(words, words[:0], distance, alphabet, alphabet)

    @classmethod
    def spanned(cls, basis: Array, distance: int = 0, alphabet: int = 2, scalars: int = 0) -> Self:
        zero = np.zeros((1, basis.shape[1]), dtype=np.uint8)
        return cls(zero, basis.astype(np.uint8), distance, alphabet, scalars or alphabet)

    @property
    def size(self) -> int:
        return int(len(self.leaders) * self.scalars**self.dimension)

    @property
    def dimension(self) -> int:
        return len(self.basis)

    @property
    def length(self) -> int:
        return int(self.leaders.shape[1])

    def words(self, indices: Array | None = None) -> Array:
        """Return the words with these indices, or all. An index's low digits are coefficients."""
        indices = np.arange(self.size) if indices is None else indices
        if self.alphabet == 2:
            return self._binary_words(indices)
        base = self.scalars
        words = self.leaders[indices // base**self.dimension]
        for place, row in enumerate(self.basis):
            arithmetic = field(self.alphabet)  # a plain list of words may have any alphabet
            multiples = arithmetic.products[:, row]
            words = arithmetic.sums[words, multiples[indices // base**place % base]]
        return np.asarray(words)

    def _binary_words(self, indices: Array) -> Array:
        """Add eight rows at a time, to eight columns at a time."""
        packed = np.packbits(self.leaders, axis=1)[indices >> self.dimension]
        rows = np.packbits(self.basis, axis=1)
        for first in range(0, len(rows), 8):
            sums = span(rows[first : first + 8])
            packed ^= sums[(indices >> first) % len(sums)]
        return np.unpackbits(packed, axis=1, count=self.length)

    def shortened(self, rng: np.random.Generator) -> Self:
        """Keep the binary words, at least half, that agree in some column; delete that column."""
        leaders, basis = self.leaders, self.basis
        if len(basis):
            column = rng.choice(np.flatnonzero(basis[-1]))
            leaders = leaders ^ np.outer(leaders[:, column], basis[-1])
            basis = basis[:-1] ^ np.outer(basis[:-1, column], basis[-1])
        else:
            column = rng.integers(self.length)
            leaders = leaders[leaders[:, column] == (2 * leaders[:, column].sum() > len(leaders))]
        leaders, basis = np.delete(leaders, column, axis=1), np.delete(basis, column, axis=1)
        return replace(self, leaders=leaders, basis=basis)

"""A code of the catalogue, in any alphabet."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from codebooks._distance.columns import columns_are_trainable
from codebooks._generators.algebra.field_codes import encode
from codebooks._generators.algebra.fields import field
from codebooks._types import Array


@dataclass(frozen=True)
class Code:
    """Each leader plus each combination of the basis, with coefficients below `scalars`.

    A linear code has one leader, and its alphabet as scalars. An additive one has the alphabet's
    prime as scalars. A plain list of words has no basis.
    """

    alphabet: int
    scalars: int
    basis: Array
    leaders: Array
    distance: int

    @classmethod
    def spanned(cls, alphabet: int, scalars: int, basis: Array, distance: int) -> Self:
        zero = np.zeros((1, basis.shape[1]), dtype=np.uint8)
        return cls(alphabet, scalars, basis.astype(np.uint8), zero, distance)

    @classmethod
    def of_words(cls, alphabet: int, words: Array, distance: int) -> Self:
        words = words.astype(np.uint8)
        return cls(alphabet, alphabet, words[:0], words, distance)

    @property
    def size(self) -> int:
        return int(len(self.leaders) * self.scalars**self.dimension)

    @property
    def dimension(self) -> int:
        return len(self.basis)

    @property
    def length(self) -> int:
        return int(self.leaders.shape[1])

    @property
    def repeats(self) -> int:
        """How many columns are copies of another, symbol for symbol."""
        return self.length - len(set(map(bytes, np.vstack([self.basis, self.leaders]).T)))

    def words(self) -> Array:
        arithmetic, messages = field(self.alphabet), np.arange(self.scalars**self.dimension)
        kernel = encode(arithmetic, self.basis, messages, self.scalars)
        return np.asarray(arithmetic.sums[self.leaders[:, None], kernel].reshape(-1, self.length))

    def is_trainable(self) -> bool:
        """Say whether the columns all pose different problems."""
        return columns_are_trainable(self.words().astype(np.int16), "q-ary")

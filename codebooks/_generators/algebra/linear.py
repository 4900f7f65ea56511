"""Binary linear codes, and the classical rules that make one from another.

The rules are those of MacWilliams and Sloane, The Theory of Error-Correcting Codes (1977),
chapters 1, 2, 17 and 18.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Self

import numpy as np

from codebooks._runtime.jit import kernel
from codebooks._types import Array


@kernel
def walsh_hadamard(values: Array, spare: Array) -> Array:
    """Transform 2^m int32 values, overwriting both arrays; return the one with the result."""
    half = len(values) // 2
    span = 1
    # Every pass has the same geometry (Pease, 1968), so every pass vectorises.
    while span <= half:
        low, high = spare[:half], spare[half:]
        for i in range(half):
            low[i] = values[2 * i] + values[2 * i + 1]
            high[i] = values[2 * i] - values[2 * i + 1]
        values, spare = spare, values
        span *= 2
    return values


def transform(values: Array) -> Array:
    values = values.astype(np.int32)
    return walsh_hadamard(values, np.empty_like(values))


def dependencies(vectors: Iterable[int]) -> Iterator[int]:
    """Yield a basis of the subsets that sum to zero, as bit masks, the earliest first."""
    pivots: dict[int, tuple[int, int]] = {}
    for index, vector in enumerate(vectors):
        mask = 1 << index
        while vector.bit_length() in pivots:
            pivot, pivot_mask = pivots[vector.bit_length()]
            vector, mask = vector ^ pivot, mask ^ pivot_mask
        if vector:
            pivots[vector.bit_length()] = vector, mask
        else:
            yield mask


class LinearCode:
    """A generator matrix, held as one integer for each column."""

    def __init__(self, columns: Array | Iterable[int], dimension: int) -> None:
        self.columns: Array = np.array(columns, dtype=np.int64)
        self.dimension = dimension

    @classmethod
    def from_rows(cls, rows: Array) -> Self:
        return cls((1 << np.arange(len(rows))) @ rows, len(rows))

    def __len__(self) -> int:
        return len(self.columns)

    @property
    def rows(self) -> Array:
        return (self.columns >> np.arange(self.dimension)[:, None] & 1).astype(np.uint8)

    def weights(self) -> Array:
        """Return the weight of each message's codeword."""
        counts = np.bincount(self.columns, minlength=2**self.dimension)
        weights: Array = (len(self) - transform(counts)) >> 1
        return weights

    @cached_property
    def distance(self) -> int:
        return int(self.weights()[1:].min())

    def projective(self) -> "LinearCode":
        """Drop zero and repeated columns, which a codebook may not have."""
        return LinearCode(np.setdiff1d(self.columns, [0]), self.dimension)

    def extended(self) -> "LinearCode":
        """Add a parity column."""
        parity = np.bitwise_xor.reduce(self.columns)
        return LinearCode(np.append(self.columns, parity), self.dimension)

    def punctured(self, count: int = 1) -> "LinearCode":
        return LinearCode(self.columns[: len(self) - count], self.dimension)

    def subcode(self, check: int) -> "LinearCode":
        """Keep the messages orthogonal to `check`. If that is a column, this is shortening."""
        pivot = check.bit_length() - 1
        reduced = self.columns ^ (self.columns >> pivot & 1) * check
        columns = (reduced >> (pivot + 1) << pivot) | (reduced & ((1 << pivot) - 1))
        return LinearCode(columns[columns != 0], self.dimension - 1)

    def residual(self, message: int) -> "LinearCode":
        """Keep the columns where the codeword of `message` is zero."""
        outside = self.columns[np.bitwise_count(self.columns & message) % 2 == 0]
        # That codeword is now zero, so one of the rows that sum to it is redundant.
        return LinearCode(outside, self.dimension).subcode(message & -message)

    def with_tail(self, tail: "LinearCode") -> "LinearCode":
        """Construction X: append `tail`'s codeword for the low bits of each message.

        With equal dimensions this is plain juxtaposition.
        """
        return LinearCode(np.concatenate([self.columns, tail.columns]), self.dimension)

    def plotkin_sum(self, other: "LinearCode") -> "LinearCode":
        """Return (u | u + v), for u in this code and v in `other`, which is no longer."""
        offsets = np.pad(other.columns, (0, len(self) - len(other))) << self.dimension
        columns = np.concatenate([self.columns, self.columns | offsets])
        return LinearCode(columns, self.dimension + other.dimension)


def reed_muller(order: int, variables: int) -> LinearCode:
    """Evaluate the polynomials of degree at most `order` at every point (Muller, Reed, 1954).

    >>> code = reed_muller(2, 5)
    >>> len(code), code.dimension, code.distance
    (32, 16, 8)
    """
    points = np.arange(2**variables)
    monomials = points[np.bitwise_count(points) <= order, None]
    return LinearCode.from_rows(points & monomials == monomials)

"""Linear codes as generator matrices, and the classical rules that make one from another.

The rules are those of MacWilliams and Sloane, The Theory of Error-Correcting Codes (1977).
"""

import numpy as np

from codebooks._distance.transform import walsh_hadamard
from codebooks._generators.algebra.fields import field
from codebooks._types import Array


def column_numbers(rows: Array) -> Array:
    """Read each column of a binary matrix as an integer, with the first row as its lowest bit."""
    return np.asarray((1 << np.arange(len(rows))) @ rows)


def binary_rows(numbers: Array, dimension: int) -> Array:
    """Undo `column_numbers`."""
    return np.asarray(numbers >> np.arange(dimension)[:, None] & 1, dtype=np.uint8)


def binary_weights(rows: Array) -> Array:
    """Return the weight of each message's codeword."""
    counts = np.bincount(column_numbers(rows), minlength=2 ** len(rows))
    return np.asarray((rows.shape[1] - walsh_hadamard(counts).astype(np.int32)) >> 1)


def binary_distance(rows: Array) -> int:
    return int(binary_weights(rows)[1:].min())


def is_projective(rows: Array, order: int) -> bool:
    """Say whether no column is zero or a multiple of another, which would be the same problem."""
    arithmetic, leading = field(order), rows[(rows != 0).argmax(axis=0), np.arange(rows.shape[1])]
    scaled = arithmetic.products[arithmetic.inverses[leading], rows]
    return bool(leading.all()) and np.unique(scaled, axis=1).shape == rows.shape


def single_check(dimension: int) -> Array:
    """Return the code of distance 2, over any field."""
    return extended(np.eye(dimension, dtype=np.uint8))


def simplex(dimension: int, order: int = 2) -> Array:
    """Take each projective point as a column, the affine ones first."""
    places = order ** np.arange(dimension)
    points = np.concatenate([np.arange(place, 2 * place) for place in places[::-1]])
    return np.asarray(points // places[:, None] % order)


def reed_muller(degree: int, variables: int) -> Array:
    """Evaluate the binary polynomials of at most this degree at every point (Muller, Reed, 1954).

    >>> rows = reed_muller(2, 5)
    >>> rows.shape, binary_distance(rows)
    ((16, 32), 8)
    """
    points = np.arange(2**variables)
    monomials = points[np.bitwise_count(points) <= degree, None]
    return np.asarray(points & monomials == monomials, dtype=np.uint8)


def reed_solomon(dimension: int, order: int) -> Array:
    """Evaluate polynomials at every point and at infinity (Reed and Solomon, 1960)."""
    exponents = np.outer(np.arange(dimension), np.arange(order - 1)) % (order - 1)
    # A conic and its nucleus give one more column in characteristic two.
    units = [0, -1, 1] if order % 2 == 0 and dimension == 3 else [0, -1]
    return np.hstack([field(order).powers[exponents], np.eye(dimension, dtype=np.int64)[:, units]])


def extended(rows: Array, order: int = 2) -> Array:
    """Add the sum of the columns, which raises an odd binary distance."""
    digits = field(order).digits[rows].sum(axis=1) % field(order).prime
    sums = digits @ field(order).prime ** np.arange(field(order).degree)
    return np.column_stack([rows, sums.astype(np.uint8)])


def subcode(rows: Array, check: Array, order: int = 2) -> Array:
    """Keep the messages orthogonal to `check`, and drop the columns that are then zero.

    If `check` is a column, this is shortening.
    """
    arithmetic, pivot = field(order), int(check.argmax())
    factors = arithmetic.products[arithmetic.inverses[check[pivot]], check]
    multiples = arithmetic.products[arithmetic.negatives[factors, None], rows[pivot]]
    kept = np.delete(arithmetic.sums[rows, multiples], pivot, axis=0)
    return np.asarray(kept[:, kept.any(axis=0)])


def concatenated(outer: Array, inner: Array, order: int, *, is_additive: bool = False) -> Array:
    """Replace each symbol of a code over GF(order) by a word of `inner`, over its prime field.

    The distance is at least the product of the two (Forney, 1966).
    """
    large = field(order)
    if not is_additive:
        units = large.prime ** np.arange(large.degree)
        outer = large.products[units[:, None], outer[:, None]].reshape(-1, outer.shape[1])
    return np.asarray(large.digits[outer] @ inner % large.prime).reshape(len(outer), -1)

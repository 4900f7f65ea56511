"""Codes over thousands of symbols, where the field is too large for tables of its sums."""

import numpy as np

from codebooks._bounds.rows import shortest_length
from codebooks._generators.algebra.fields import field, prime_power
from codebooks._types import Array


def reed_solomon_words(
    n_classes: int, length: int, alphabet: int, rng: np.random.Generator
) -> tuple[Array, int, str]:
    """Give each class a polynomial's values (Reed and Solomon, 1960).

    Return the entries, their guaranteed row distance and the code's name. Past one column for
    each element of the field, the classes draw their polynomials again.
    """
    order = next(order for order in range(alphabet, 1, -1) if prime_power(order))
    arithmetic, terms = field(order), shortest_length(n_classes, order)
    columns, elements = np.empty((length, n_classes), np.int16), np.arange(order)
    for first in range(0, length, order):
        # Polynomials that differ only in the constant use each symbol once, so groups are even.
        higher, constants = np.divmod(rng.permutation(n_classes), order)
        coefficients = [np.arange(higher.max() + 1) // order**i % order for i in range(terms - 1)]
        for column, point in zip(columns[first:], rng.permutation(elements), strict=False):
            values = np.zeros(1, dtype=np.int64)
            for coefficient in reversed(coefficients):
                values = arithmetic.multiply(arithmetic.add(values, coefficient), point)
            column[:] = arithmetic.add(values[higher], constants)
            _use_spare_symbols(column, order, alphabet)
    distance = length - (terms - 1) * -(-length // order)
    return np.ascontiguousarray(columns.T), distance, f"Reed-Solomon code over GF({order})"


def _use_spare_symbols(column: Array, order: int, alphabet: int) -> None:
    """Give each symbol outside the field half of one group, which brings no two rows nearer."""
    sizes = np.bincount(column, minlength=order)
    for symbol, split in zip(
        range(order, alphabet), np.argsort(-sizes, kind="stable"), strict=False
    ):
        members = np.flatnonzero(column == split)
        column[members[: len(members) // 2]] = symbol

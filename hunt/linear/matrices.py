"""Matrix arithmetic over a small field."""

import numpy as np

from codebooks._generators.algebra.fields import Field
from codebooks._runtime.jit import kernel
from codebooks._types import Array


@kernel
def _reduce(matrix: Array, sums: Array, products: Array, negatives: Array, inverses: Array) -> int:
    """Bring a matrix to reduced echelon form, in place, and return its rank."""
    rank = 0
    for column in range(matrix.shape[1]):
        pivot = rank
        while pivot < len(matrix) and matrix[pivot, column] == 0:
            pivot += 1
        if pivot == len(matrix):
            continue
        scaled = products[inverses[matrix[pivot, column]]]
        for j in range(matrix.shape[1]):
            entry = scaled[matrix[pivot, j]]
            matrix[pivot, j] = matrix[rank, j]
            matrix[rank, j] = entry
        for row in range(len(matrix)):
            if row != rank and matrix[row, column]:
                scaled = products[negatives[matrix[row, column]]]
                for j in range(column, matrix.shape[1]):
                    matrix[row, j] = sums[matrix[row, j], scaled[matrix[rank, j]]]
        rank += 1
    return rank


def echelon_form(arithmetic: Field, matrix: Array) -> Array:
    """Return the non-zero rows of the reduced echelon form."""
    reduced = np.array(matrix, dtype=np.uint8, order="C")
    tables = arithmetic.sums, arithmetic.products, arithmetic.negatives, arithmetic.inverses
    return reduced[: _reduce(reduced, *tables)]


def product(arithmetic: Field, left: Array, right: Array) -> Array:
    if arithmetic.degree == 1:
        return np.asarray(left.astype(np.int64) @ right % arithmetic.prime, dtype=np.uint8)
    terms = arithmetic.digits[arithmetic.products[left[:, :, None], right]]
    places = arithmetic.prime ** np.arange(arithmetic.degree)
    return np.asarray(terms.sum(axis=1) % arithmetic.prime @ places, dtype=np.uint8)


def matrix_power(arithmetic: Field, matrix: Array, exponent: int) -> Array:
    result: Array = np.eye(len(matrix), dtype=np.uint8)
    for bit in f"{exponent:b}":
        result = product(arithmetic, result, result)
        result = product(arithmetic, result, matrix) if bit == "1" else result
    return result

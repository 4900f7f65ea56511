"""Every sum of some bit vectors, and the Walsh-Hadamard transform, which is indexed alike."""

import functools

import numpy as np

from codebooks._types import Array

_BITS_PER_PASS = 4


def span(rows: Array) -> Array:
    """Return every sum of the rows; bit i of the index says whether row i is in it."""
    sums = np.zeros((2 ** len(rows), *rows.shape[1:]), dtype=rows.dtype)
    for bit, row in enumerate(rows):
        np.bitwise_xor(sums[: 2**bit], row, out=sums[2**bit : 2 ** (bit + 1)])
    return sums


def walsh_hadamard(values: Array, spare: Array | None = None) -> Array:
    """Transform 2^m values. The result is in doubles, which are exact for integers below 2^53.

    A caller that transforms often saves time with a `spare` array. Both are then overwritten.

    >>> walsh_hadamard(np.array([1, 0, 1, 1])).tolist()
    [3.0, 1.0, -1.0, 1.0]
    """
    if spare is None:
        values, spare = values.astype(float), np.empty(len(values))
    bits = len(values).bit_length() - 1
    for done in range(0, bits, _BITS_PER_PASS):
        matrix = _sylvester(min(_BITS_PER_PASS, bits - done))
        # A pass transforms the highest bits of the index and makes them the lowest.
        np.matmul(values.reshape(len(matrix), -1).T, matrix, out=spare.reshape(-1, len(matrix)))
        values, spare = spare, values
    return values


@functools.cache
def _sylvester(bits: int) -> Array:
    indices = np.arange(2**bits)
    matrix: Array = 1.0 - 2.0 * (np.bitwise_count(indices[:, None] & indices) % 2)
    return matrix

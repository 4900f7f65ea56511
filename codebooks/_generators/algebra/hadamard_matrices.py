"""Hadamard matrices: of every order to 256, and of most orders above."""

from collections.abc import Callable
from functools import cache, partial
from typing import TypeAlias

import numpy as np

from codebooks._generators.algebra.fields import field, prime_power
from codebooks._types import Array

Builder: TypeAlias = Callable[[], Array]

# Turyn-type sequences from Best, Djokovic, Kharaghani and Ramp (2013), as SageMath lists them.
# A hexadecimal digit holds one term of each of the four sequences; the last digit, of three.
_TURYN_TYPE = {
    23: "06e5c4d1",
    29: "0001f4a961",
    47: "0000778e52de5561",
    59: "000038e2739c7a0b6951",
    65: "00000f702c71a9ad565961",
}

# Found by matching the autocorrelations of all sequences that are constant on the orbits of a
# multiplier: 16 modulo 39, and 4 modulo 43.
_FIRST_ROWS = {
    39: (
        "++----+-+--+-+-++++++++++-+-+--+-+----+",
        "++--+--++-++----++--+++++++------++--++",
        "-++-+++-+-+++-+++-+-+++-+++--++-++-++--",
        "--+-++----+-++---+---+-++++---+-++--+-+",
    ),
    43: (
        "+--+-++--++-++++-+-++--+++-----+-+--+++-+--",
        "++-+++---+-+++++++-+++---+-------+-+++---+-",
        "+-+---+-+++--+++-+----++++-+---++---+-+++-+",
        "-+--+-++-+++-++++++--+-++++-++++--+++-+-++-",
    ),
}
_ORDER_TWO = np.array([[1, 1], [1, -1]], dtype=np.int8)


@cache
def constructions(order: int) -> dict[str, Builder]:
    """Return the ways that we have to make a Hadamard matrix of this order, by name."""
    if order == 2:
        return {"Sylvester": _ORDER_TWO.copy}
    found: dict[str, Builder] = {}
    if order % 4 or order < 4:
        return found
    if prime_power(order - 1):
        found["Paley I"] = partial(_paley_one, order - 1)
    if order % 8 == 4 and prime_power(order // 2 - 1):
        found["Paley II"] = partial(_paley_two, order // 2 - 1)
    if order // 4 in _TURYN_TYPE.keys() | _FIRST_ROWS.keys():
        found["Goethals-Seidel"] = partial(_goethals_seidel, order // 4)
    for factor in (2, *range(12, int(order**0.5) + 1, 8)):
        if order % factor == 0 and constructions(factor) and constructions(order // factor):
            name = "Sylvester" if order.bit_count() == 1 else "Kronecker product"
            found.setdefault(name, partial(_kronecker, factor, order // factor))
    return found


def _kronecker(*orders: int) -> Array:
    # The last construction of a power of two is Sylvester's (1867).
    left, right = (list(constructions(order).values())[-1]() for order in orders)
    return np.kron(left, right)


def jacobsthal(order: int) -> Array:
    """Return the quadratic character of each difference of two elements of GF(order)."""
    arithmetic, elements = field(order), np.arange(order)
    character = arithmetic.quadratic_character()
    return np.array([character[arithmetic.add(row, elements, -1)] for row in elements[:, None]])


def _paley_one(order: int) -> Array:
    """Paley (1933), over a field of order 3 modulo 4."""
    return np.pad(jacobsthal(order) - np.eye(order, dtype=np.int8), (1, 0), constant_values=1)


def _paley_two(order: int) -> Array:
    """Paley (1933), over a field of order 1 modulo 4."""
    conference = np.pad(jacobsthal(order), (1, 0), constant_values=1)
    conference[0, 0] = 0
    unit = np.eye(order + 1, dtype=np.int8)
    return np.block(
        [[conference + unit, conference - unit], [conference - unit, -conference - unit]]
    )


def _complementary_rows(size: int) -> Array:
    """Return four sign sequences whose periodic autocorrelations sum to zero."""
    if size in _FIRST_ROWS:
        return np.array([[1 if sign == "+" else -1 for sign in row] for row in _FIRST_ROWS[size]])
    digits = np.array([int(digit, 16) for digit in _TURYN_TYPE[size]])
    digits[-1] <<= 1
    x, y, z, w = 1 - 2 * (digits >> np.arange(3, -1, -1)[:, None] & 1)
    parts = [(1, 1, x), (1, -1, y), (-1, 1, x), (-1, -1, y)]
    return np.array([np.concatenate([z, b * w[:-1], a * tail]) for a, b, tail in parts])


def _goethals_seidel(size: int) -> Array:
    """Goethals and Seidel's array (1970) of four circulant matrices."""
    shifts = (np.arange(size) - np.arange(size)[:, None]) % size
    a, *others = _complementary_rows(size).astype(np.int8)[:, shifts]
    b, c, d = (matrix[:, ::-1] for matrix in others)
    bt, ct, dt = (matrix.T[:, ::-1] for matrix in others)
    return np.block([[a, b, c, d], [-b, a, dt, -ct], [-c, -dt, a, bt], [-d, ct, -bt, a]])

"""Delsarte's linear-programming bound (1973), with its certificate checked exactly.

If f(i) = sum of y_j K_j(i) / K_j(0), with every y_j >= 0, is at most -m < 0 at each distance i
that a code may use, then the code has at most 1 + f(0) / m words. The solver only proposes y.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

import numpy as np

MAX_LENGTH = 512
# Codes of a few million words are bounded by polynomials of low degree.
_MAX_DEGREE = 32


@lru_cache(maxsize=16)
def krawtchouk(length: int, alphabet: int) -> list[list[int]]:
    """Return K_j(i) for each degree j from 1, and each distance i."""
    rows = [[0] * (length + 1), [1] * (length + 1)]
    for j in range(min(length, _MAX_DEGREE)):
        rows.append(
            [
                (
                    ((length - j) * (alphabet - 1) + j - alphabet * i) * rows[-1][i]
                    - (alphabet - 1) * (length - j + 1) * rows[-2][i]
                )
                // (j + 1)
                for i in range(length + 1)
            ]
        )
    return rows[2:]


def certified_size(
    weights: Sequence[float], length: int, distances: Sequence[int], alphabet: int
) -> int | None:
    """Return the bound that `weights` prove, in exact arithmetic, or None if they prove none."""
    terms = [
        (Fraction(weight) / row[0], row)
        for weight, row in zip(weights, krawtchouk(length, alphabet), strict=True)
        if weight > 0
    ]
    margin = -max(sum(factor * row[i] for factor, row in terms) for i in distances)
    if margin <= 0:
        return None
    return int(1 + sum(factor * row[0] for factor, row in terms) // margin)


@lru_cache(maxsize=4096)
def most_words(length: int, distance: int, alphabet: int) -> int | None:
    """Bound the size of a code. A binary `distance` must be even.

    >>> most_words(24, 8, 2)
    4096
    """
    from scipy.optimize import linprog

    # A binary code of even distance can be made even throughout without losing distance.
    distances = range(distance, length + 1, 2 if alphabet == 2 else 1)
    rows = krawtchouk(length, alphabet)
    values = np.array([[row[i] / row[0] for row in rows] for i in distances])
    solution = linprog(np.ones(len(rows)), A_ub=values, b_ub=-np.ones(len(distances)))
    if solution.x is None or not np.isfinite(solution.x).all():
        return None
    return certified_size(solution.x.tolist(), length, distances, alphabet)

"""Delsarte's linear-programming bound (1973), for any table of inequalities.

Let a word of a code have A_i others at the distance i, on average. Each row j of the table states
``table[j][0] + sum of A_i * table[j][i] >= 0``. Add the rows with weights y_j >= 0, and call the
sum f. If f(i) is at most -m < 0 at every distance, the code has at most 1 + f(0) / m words.

The solver only proposes the weights, and exact arithmetic checks them. It is a few lines of NumPy,
because importing SciPy's takes longer than a whole audit.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from codebooks._checks.validation import MAX_CLASSES
from codebooks._types import Array

MAX_LENGTH = 512
# Codes of a few million words are bounded by polynomials of low degree.
_MAX_DEGREE = 32

Table: TypeAlias = Sequence[Sequence[int]]

_MAX_PIVOTS = 2000
_TOLERANCE = 1e-11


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


@lru_cache(maxsize=4096)
def most_words(length: int, distance: int, alphabet: int) -> int | None:
    """Bound the size of a code. A binary `distance` must be even.

    >>> most_words(24, 8, 2)
    4096
    """
    # A binary code of even distance can be made even throughout without losing distance.
    distances = [0, *range(distance, length + 1, 2 if alphabet == 2 else 1)]
    table = [[row[i] for i in distances] for row in krawtchouk(length, alphabet)]
    return largest_size(table)


def largest_size(table: Table) -> int | None:
    """Bound the size of a code, or return None if no bound within our limits is proven.

    The first entry of each row must be positive.
    """
    weights = _simplex(np.array([[entry / row[0] for entry in row[1:]] for row in table]))
    return None if weights is None else certified_size(table, weights.tolist())


def certified_size(table: Table, weights: Sequence[float]) -> int | None:
    """Return the bound that these weights of the rows, each scaled to start with 1, prove."""
    terms = []
    for weight, row in zip(weights, table, strict=True):
        if weight > 0:
            numerator, denominator = weight.as_integer_ratio()
            terms.append((numerator, denominator * row[0], row))
    common = math.lcm(*(denominator for _, denominator, _ in terms))
    whole = [(numerator * common // denominator, row) for numerator, denominator, row in terms]
    at_zero, *elsewhere = (sum(y * row[i] for y, row in whole) for i in range(len(table[0])))
    margin = -max(elsewhere)
    return 1 + at_zero // margin if margin > 0 else None


def _simplex(values: Array) -> Array | None:
    """Maximise the sum of A >= 0 with ``1 + values @ A >= 0``, and return the dual solution."""
    n_rows, n_columns = values.shape
    # Each row gives a basic variable in terms of the others, and the last gives the objective.
    tableau = np.ones((n_rows + 1, n_columns + 1))
    tableau[:-1, :-1], tableau[-1, -1] = values, 0
    basic, others = np.arange(n_rows), n_rows + np.arange(n_columns)
    for _ in range(_MAX_PIVOTS):
        gains = tableau[-1, :-1]
        if gains.max() <= _TOLERANCE:
            weights = np.zeros(n_rows + n_columns)
            weights[others] = -gains
            return weights[:n_rows]
        column = int(gains.argmax())
        slopes = tableau[:-1, column]
        falling = np.flatnonzero(slopes < -_TOLERANCE)
        if not len(falling) or tableau[-1, -1] > MAX_CLASSES:
            return None
        row = falling[(tableau[falling, -1] / slopes[falling]).argmax()]
        _exchange(tableau, row, column)
        basic[row], others[column] = others[column], basic[row]
    return None


def _exchange(tableau: Array, row: int, column: int) -> None:
    """Solve one row for the variable of one column, and put that into every other row."""
    solved = -tableau[row] / tableau[row, column]
    solved[column] = 1 / tableau[row, column]
    factors = tableau[:, column].copy()
    tableau[:, column] = 0
    tableau += factors[:, None] * solved
    tableau[row] = solved

"""Proven upper bounds on the column distance, in integer arithmetic throughout.

Take a binary code as a matrix of signs. Two of its k-long columns at the distance e have a product
of size k - 2e. The squared products of all pairs of rows have the same sum as those of all pairs of
columns (Welch, 1974). So the rows limit how nearly orthogonal the columns can be.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache

from codebooks._bounds import delsarte
from codebooks._bounds.rows import Bound, plotkin, tightest
from codebooks._types import Kind


def farthest_columns(n_classes: int, kind: Kind, alphabet: int = 2) -> int:
    """Return the largest distance that two columns can have."""
    if kind == "ternary":
        return n_classes
    # Some cyclic renaming of the symbols agrees on at least a q-th of the rows.
    return n_classes - -(-n_classes // alphabet)


@lru_cache(maxsize=4096)
def column_bound(
    n_classes: int, length: int, kind: Kind, alphabet: int = 2, row_distance: int = 0
) -> Bound:
    """Bound the column distance of every codebook that has at least this row distance.

    >>> column_bound(11, 77, "binary").value, column_bound(11, 77, "binary", 2, 42).value
    (3, 2)
    """
    reasons = {
        "binary": "half the classes",
        "ternary": "the number of classes",
        "q-ary": "the best renaming",
    }
    farthest = Bound(farthest_columns(n_classes, kind, alphabet), reasons[kind])
    if length == 1:
        return farthest
    if kind == "binary":
        return tightest(farthest, *_binary_bounds(n_classes, length, row_distance))
    symbols = 3 if kind == "ternary" else alphabet
    return tightest(farthest, Bound(plotkin(length, n_classes, symbols), "Plotkin"))


def _binary_bounds(n_classes: int, length: int, row_distance: int) -> Iterator[Bound]:
    row_squares = _least_row_squares(n_classes, length, row_distance)
    # The identity, less the products of each row and each column with itself.
    column_squares = row_squares + n_classes * length * (length - n_classes) // 2

    def is_excluded(distance: int) -> bool:
        return _most_column_squares(n_classes, length, distance) < max(0, column_squares)

    ceiling = bisect_left(range(1, n_classes // 2 + 1), True, key=is_excluded)
    yield Bound(ceiling, "Welch's identity, with parity")
    if n_classes < length and n_classes <= delsarte.MAX_LENGTH:
        while ceiling and _program_excludes(n_classes, length, ceiling, row_squares):
            ceiling -= 1
        yield Bound(ceiling, "Delsarte's linear program on the columns")


def _pairs_by_parity(count: int) -> list[tuple[int, int]]:
    """Count the pairs of words at even distances and at odd ones, at the two extremes.

    Words of even and of odd weight form two sets, and only the pairs across them are at odd
    distances. Sums that are linear in these counts are largest and least at an extreme.
    """
    pairs, across = math.comb(count, 2), count * count // 4
    return [(pairs, 0), (pairs - across, across)]


def _least_row_squares(n_classes: int, length: int, row_distance: int) -> int:
    """Bound from below the sum of the squared products of the pairs of rows."""

    def least(parity: int) -> int:
        nearest = max(row_distance, length // 2 - 1)
        distances = [d for d in range(nearest, nearest + 4) if d % 2 == parity]
        return min((length - 2 * distance) ** 2 for distance in distances)

    return min(even * least(0) + odd * least(1) for even, odd in _pairs_by_parity(n_classes))


def _most_column_squares(n_classes: int, length: int, distance: int) -> int:
    """Bound from above that sum for columns so far apart. It is -1 if they cannot exist."""
    if 2 * distance == n_classes:
        # No three words are at odd distances from one another.
        return -1 if distance % 2 and length > 2 else 0

    def most(parity: int) -> int:
        ends = (distance, distance + 1, n_classes - distance - 1, n_classes - distance)
        return max((n_classes - 2 * end) ** 2 for end in ends if end % 2 == parity)

    return max(even * most(0) + odd * most(1) for even, odd in _pairs_by_parity(length))


def _program_excludes(n_classes: int, length: int, distance: int, row_squares: int) -> bool:
    """Apply the inequalities of even degree, which do not tell a column from its complement."""
    distances = [0, *range(distance, n_classes // 2 + 1)]
    rows = {}
    for degree, values in enumerate([[1] * (n_classes + 1), *delsarte.krawtchouk(n_classes, 2)]):
        rows[degree] = [values[i] for i in distances]
        # The highest degrees mirror the lowest, and hold the arguments from parity.
        rows[n_classes - degree] = [(-1) ** i * values[i] for i in distances]
    # Summed over all ordered pairs of columns, the second polynomial gives the rows' squares.
    rows[2] = [length**2 * value - row_squares for value in rows[2]]
    table = [row for degree, row in rows.items() if degree % 2 == 0 and row[0] > 0]
    most = delsarte.largest_size(table)
    return most is not None and most < length

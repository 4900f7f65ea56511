"""Bounds on the row distance of codes whose rows share one weight, in exact arithmetic."""

import math
from fractions import Fraction
from functools import lru_cache

from codebooks._bounds import delsarte

MAX_PROGRAM_LENGTH = 512
MAX_PROGRAM_WEIGHT = 64
_MAX_DEGREE = 16
_MAX_ZEROS_SHORTENED = 64


def mean_overlap(n_classes: int, length: int, weight: int) -> int:
    """Two rows share at least the mean number of ones, which even columns make least."""
    load, fuller = divmod(n_classes * weight, length)
    shared = fuller * math.comb(load + 1, 2) + (length - fuller) * math.comb(load, 2)
    return 2 * (weight - -(-shared // math.comb(n_classes, 2)))


def johnson(n_classes: int, length: int, weight: int) -> int:
    """Apply `mean_overlap` to the rows that agree on some columns (Johnson, 1962).

    Some column holds at least its share of the ones, and some column its share of the zeros.

    >>> johnson(140, 16, 4), johnson(141, 16, 4)
    (4, 2)
    """
    best = 2 * min(weight, length - weight)
    # rows[z] rows agree on z columns of zeros, and on the columns of ones deleted so far.
    rows = [n_classes] + [0] * min(_MAX_ZEROS_SHORTENED, length - weight)
    for ones in range(weight, -1, -1):
        for deleted in range(len(rows)):
            count, zeros = rows[deleted], length - weight - deleted
            if count < 2:
                continue
            if not ones or not zeros:
                return 0
            best = min(best, mean_overlap(count, ones + zeros, ones))
            if deleted + 1 < len(rows):
                rows[deleted + 1] = max(rows[deleted + 1], -(-count * zeros // (ones + zeros)))
            rows[deleted] = -(-count * ones // (ones + zeros))
        if max(rows) < 2:
            break
    return best


def _hahn(length: int, weight: int, degree: int, half_distance: int) -> Fraction:
    """Return a dual eigenvalue of the Johnson scheme, scaled to 1 at distance 0."""
    return sum(
        (
            Fraction(
                (-1) ** i
                * math.comb(degree, i)
                * math.comb(length + 1 - degree, i)
                * math.comb(half_distance, i),
                math.comb(weight, i) * math.comb(length - weight, i),
            )
            for i in range(degree + 1)
        ),
        Fraction(),
    )


@lru_cache(maxsize=4096)
def most_words(length: int, distance: int, weight: int) -> int | None:
    """Bound the size of a code by Delsarte's linear program (1973) in the Johnson scheme.

    The distance is even, and the weight at most half the length.

    >>> most_words(24, 8, 8)
    759
    """
    table = []
    for degree in range(1, min(weight, _MAX_DEGREE) + 1):
        halves = [0, *range(distance // 2, weight + 1)]
        row = [_hahn(length, weight, degree, half) for half in halves]
        common = math.lcm(*(value.denominator for value in row))
        table.append([int(value * common) for value in row])
    return delsarte.largest_size(table)


def fewest_ones(n_rows: int, n_columns: int) -> int | None:
    """Return the fewest ones that fill so many different columns, one of them all zero.

    None means that there are not so many.
    """
    total = 0
    for load in range(n_rows + 1):
        taken = min(n_columns, math.comb(n_rows, load))
        total, n_columns = total + taken * load, n_columns - taken
        if not n_columns:
            return total
    return None


def distinct_columns(n_classes: int, weight: int) -> int:
    """The columns of one row's ones differ in the other rows, which must overlap it to do so."""
    shared = fewest_ones(n_classes - 1, weight)
    return 0 if shared is None else 2 * (weight - -(-shared // (n_classes - 1)))

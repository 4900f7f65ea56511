"""Proven upper bounds on the row distance, in integer arithmetic throughout."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from codebooks._bounds import delsarte, johnson
from codebooks._checks.validation import (
    MAX_CLASSES,
    MAX_LENGTH,
    check_alphabet,
    check_count,
    column_support,
)

_MAX_PACKING_LENGTH = 2048


@dataclass(frozen=True)
class Bound:
    """No codebook has a distance above `value`, by the theorem that `method` names."""

    __module__ = "codebooks"

    value: int
    method: str

    def __str__(self) -> str:
        return f"{self.value} ({self.method})"


def upper_bound(
    n_classes: int,
    length: int,
    alphabet: int = 2,
    *,
    density: float = 1.0,
    weight: int | None = None,
) -> Bound:
    """Bound the row distance of any code of this size, trainable or not.

    Parameters
    ----------
    n_classes, length : int
        The number of rows and of columns.
    alphabet : int
        The number of symbols.
    density : float
        Below 1, bound ternary codes with at most this share of each column non-zero.
    weight : int, optional
        Bound binary codes with exactly this many +1 in every row. The bound is 0 if there are
        fewer such rows than classes.

    See Also
    --------
    design : Make a codebook, and compare it with this bound.

    References
    ----------
    .. [1] M. Plotkin, "Binary codes with specified minimum distance", 1960.
    .. [2] S. M. Johnson, "A new upper bound for error-correcting codes", 1962.
    .. [3] P. Delsarte, "An algebraic approach to the association schemes of coding theory", 1973.

    Examples
    --------
    >>> upper_bound(10, 15)
    Bound(value=8, method='Plotkin')
    >>> upper_bound(26, 71, density=0.5).value
    9
    >>> upper_bound(140, 16).value, upper_bound(140, 16, weight=4).value
    (6, 4)
    """
    n_classes = check_count("n_classes", n_classes, 2, MAX_CLASSES)
    length = check_count("length", length, 1, MAX_LENGTH)
    alphabet = check_alphabet(alphabet)
    support = column_support(n_classes, density, alphabet)
    if weight is None:
        return row_bound(n_classes, length, alphabet, support)
    weight = check_weight(weight, alphabet, density)
    if weight >= length:
        raise ValueError(f"weight={weight} needs a length above {weight}, not {length}")
    return weight_bound(n_classes, length, weight)


def check_weight(weight: object, alphabet: int, density: float) -> int:
    count = check_count("weight", weight, 1, MAX_LENGTH - 1)
    if alphabet != 2 or density != 1:
        other = f"alphabet={alphabet}" if alphabet != 2 else f"density={density}"
        raise ValueError(
            f"weight={count} and {other} cannot hold together: a weight counts the +1 in a row "
            "of a binary codebook. Leave out one of them"
        )
    return count


def separated_pairs(n_classes: int, alphabet: int = 2) -> int:
    """Count the pairs that a column separates at best, which is when it splits evenly."""
    size, larger = divmod(n_classes, alphabet)
    together = larger * math.comb(size + 1, 2) + (alphabet - larger) * math.comb(size, 2)
    return math.comb(n_classes, 2) - together


def plotkin(n_classes: int, length: int, alphabet: int = 2) -> int:
    """Bound the smallest row distance by the mean one (Plotkin, 1960).

    >>> plotkin(10, 15)
    8
    """
    total = length * separated_pairs(n_classes, alphabet)
    return _mean_distance(n_classes, total) if alphabet == 2 else total // math.comb(n_classes, 2)


def _mean_distance(n_classes: int, separated: int) -> int:
    """Bound the distance of a binary code whose columns separate that many pairs in all."""
    pairs = math.comb(n_classes, 2)
    distance = separated // pairs
    # A parity column raises an odd distance by one, and the longer code obeys the bound too.
    if distance % 2 and (distance + 1) * pairs > separated + separated_pairs(n_classes):
        return distance - 1
    return distance


def _shortened_plotkin(n_classes: int, length: int, alphabet: int) -> int:
    """Rows that agree on some columns form a shorter code of the same distance."""
    best = length
    while n_classes > alphabet and length > 1:
        n_classes, length = -(-n_classes // alphabet), length - 1
        best = min(best, plotkin(n_classes, length, alphabet))
    return best


def singleton(n_classes: int, length: int, alphabet: int) -> int:
    """Rows still differ after distance - 1 columns are deleted (Singleton, 1964)."""
    return max(0, length - shortest_length(n_classes, alphabet) + 1)


def shortest_length(n_classes: int, alphabet: int = 2) -> int:
    """Return the fewest columns that give each class its own codeword."""
    return next(length for length in range(1, 64) if alphabet**length >= n_classes)


def _sphere_packing(length: int, distance: int, alphabet: int) -> int | None:
    """Bound the size of a code: balls around its words do not overlap (Hamming, 1950)."""
    if length > _MAX_PACKING_LENGTH:
        return None
    if distance % 2 == 0:
        length, distance = length - 1, distance - 1
    shell = ball = 1
    for radius in range(distance // 2):
        shell = shell * (length - radius) * (alphabet - 1) // (radius + 1)
        ball += shell
    return int(alphabet**length // ball)


def _linear_program(length: int, distance: int, alphabet: int) -> int | None:
    if alphabet == 2 and distance % 2:
        length, distance = length + 1, distance + 1
    if length > delsarte.MAX_LENGTH or distance <= 2:
        return None
    return delsarte.most_words(length, distance, alphabet)


def _largest_allowed(
    most_words: Callable[[int, int, int], int | None],
    n_classes: int,
    length: int,
    alphabet: int,
    ceiling: int,
) -> int:
    """Find a distance whose successor is proven too large for so many classes."""

    def is_excluded(distance: int) -> bool:
        size = most_words(length, distance, alphabet)
        return size is not None and size < n_classes

    if ceiling == 0 or not is_excluded(ceiling):
        return ceiling
    # Bisection ends only on a distance that it saw excluded, so a dropped certificate is safe.
    return bisect_left(range(1, ceiling), True, key=is_excluded)


def _dense_bounds(n_classes: int, length: int, alphabet: int) -> Iterator[Bound]:
    simple = [
        Bound(plotkin(n_classes, length, alphabet), "Plotkin"),
        Bound(singleton(n_classes, length, alphabet), "Singleton"),
        Bound(_shortened_plotkin(n_classes, length, alphabet), "Plotkin, after shortening"),
    ]
    yield from simple
    # With so few classes, Hadamard codes meet Plotkin's bound and the rest cannot improve it.
    if alphabet == 2 and n_classes <= 2 * length:
        return
    ceiling = min(bound.value for bound in simple)
    for most_words, method in (
        (_sphere_packing, "sphere packing"),
        (_linear_program, "Delsarte's linear program"),
    ):
        ceiling = _largest_allowed(most_words, n_classes, length, alphabet, ceiling)
        yield Bound(ceiling, method)


def tightest(*bounds: Bound) -> Bound:
    return min(bounds, key=lambda bound: bound.value)


@lru_cache(maxsize=4096)
def row_bound(n_classes: int, length: int, alphabet: int = 2, support: int | None = None) -> Bound:
    """Bound any code; a ternary one has at most `support` non-zero entries in a column."""
    # Filling in a ternary code's zeros loses no distance, so the binary bounds hold for it.
    dense = tightest(*_dense_bounds(n_classes, length, alphabet))
    if support is None or support >= n_classes:
        return dense
    mean = length * separated_pairs(support) // math.comb(n_classes, 2)
    return tightest(Bound(mean, "averaging"), dense)


@lru_cache(maxsize=4096)
def weight_bound(n_classes: int, length: int, weight: int) -> Bound:
    """Bound any binary code whose rows all have this weight. Their distances are even."""
    # Complementing every row changes no distance.
    weight = min(weight, length - weight)
    bound = Bound(johnson.johnson(n_classes, length, weight), "Johnson")
    if bound.value <= 2:
        return bound
    bound = tightest(bound, _even(row_bound(n_classes, length)))
    is_small = length <= johnson.MAX_PROGRAM_LENGTH and weight <= johnson.MAX_PROGRAM_WEIGHT
    while is_small and n_classes > 2 * length and bound.value > 2:
        size = johnson.most_words(length, bound.value, weight)
        if size is None or size >= n_classes:
            break
        bound = Bound(bound.value - 2, "Delsarte's linear program for one weight")
    return bound


def _even(bound: Bound) -> Bound:
    return Bound(bound.value - bound.value % 2, bound.method)


def trainable_weight_bound(n_classes: int, length: int, weight: int) -> Bound:
    """Bound trainable codebooks of one weight, whose columns must differ."""
    distinct = min(johnson.distinct_columns(n_classes, side) for side in (weight, length - weight))
    return tightest(
        weight_bound(n_classes, length, weight),
        Bound(distinct, "Johnson, with distinct columns"),
        _even(trainable_bound(n_classes, length)),
    )


def distinct_columns(n_classes: int, length: int) -> int:
    """Plotkin's argument where the most even splits run out, since none may repeat."""
    if n_classes > 2 * length.bit_length() + 2:
        return plotkin(n_classes, length)
    separated, unfilled = 0, length
    for side in range(n_classes // 2, 0, -1):
        splits = math.comb(n_classes, side) // (2 if 2 * side == n_classes else 1)
        separated += min(splits, unfilled) * side * (n_classes - side)
        unfilled -= min(splits, unfilled)
    return _mean_distance(n_classes, separated)


def trainable_bound(
    n_classes: int, length: int, alphabet: int = 2, support: int | None = None
) -> Bound:
    """Bound trainable codebooks, which is tighter than `row_bound` for very few classes."""
    bound = row_bound(n_classes, length, alphabet, support)
    if alphabet == 2 and support is None:
        distinct = Bound(distinct_columns(n_classes, length), "Plotkin, with distinct columns")
        return tightest(bound, distinct)
    if alphabet > 2 and length > 1:
        return tightest(bound, _distinct_partitions(n_classes, length, alphabet))
    return bound


def _distinct_partitions(n_classes: int, length: int, alphabet: int) -> Bound:
    """Only one column can give every class its own symbol; each other joins some pair."""
    pairs = math.comb(n_classes, 2)
    joined = -(-(length - 1) // pairs) if n_classes <= alphabet else 0
    return Bound(length - joined, "Plotkin, with distinct columns")

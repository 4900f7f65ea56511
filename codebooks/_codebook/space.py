"""Which codebooks exist for a number of classes."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from codebooks._bounds.columns import column_bound
from codebooks._bounds.johnson import fewest_ones
from codebooks._bounds.rows import (
    Bound,
    separated_pairs,
    shortest_length,
    trainable_bound,
    trainable_weight_bound,
)
from codebooks._checks.validation import MAX_LENGTH, check_count, check_size
from codebooks._distance.columns import transposed
from codebooks._types import Array, Kind

_ALL_DISTINCT = 64


@dataclass(frozen=True)
class Space:
    """The columns that a codebook may use: so many symbols, or signs with a limited support.

    With a `weight`, every row has that many +1. If `balanced`, the sides of every column differ
    in size by at most one.
    """

    n_classes: int
    alphabet: int = 2
    support: int | None = None
    weight: int | None = None
    balanced: bool = False

    @property
    def kind(self) -> Kind:
        if self.support is not None:
            return "ternary"
        return "binary" if self.alphabet == 2 else "q-ary"

    @property
    def constraints(self) -> dict[str, int]:
        """The arguments of `design` that ask for this weight and balance."""
        given = {"weight": self.weight, "balanced": self.balanced}
        return {name: value for name, value in given.items() if value}

    @property
    def unconstrained(self) -> "Space":
        return Space(self.n_classes, self.alphabet, self.support)

    def admits(self, entries: Array) -> bool:
        """Say whether the entries have the weight and the balance that are asked for."""
        if self.weight is not None and ((entries > 0).sum(axis=1) != self.weight).any():
            return False
        if not self.balanced:
            return True
        return bool(np.ptp(side_sizes(entries, self.kind, self.alphabet), axis=1).max() <= 1)

    @cached_property
    def most_columns(self) -> int:
        """Count the different problems, up to the limit on length."""
        k, most = self.n_classes, min(MAX_LENGTH, self._count_problems())
        if self.weight is None:
            return most
        if self.balanced:
            most = min(most, k * self.weight // (k // 2))
        # Different columns use up ones, and the rows hold only so many.
        ones = k * self.weight
        return bisect_left(range(1, most + 1), True, key=lambda n: not self._can_fill(n, ones))

    def _can_fill(self, length: int, ones: int) -> bool:
        needed = fewest_ones(self.n_classes, length + 1)
        return needed is not None and needed <= ones

    def _count_problems(self) -> int:
        k = self.n_classes
        if self.support is not None:
            sizes = range(2, min(self.support, _ALL_DISTINCT) + 1)
            return sum(
                math.comb(k, s) * Space(s, balanced=self.balanced).most_columns for s in sizes
            )
        if self.balanced:
            return _even_partitions(k, self.alphabet)
        if k > _ALL_DISTINCT:
            return MAX_LENGTH
        # Stirling numbers of the second kind count the partitions into each number of groups.
        partitions = [1] + [0] * min(self.alphabet, k)
        for _ in range(k):
            partitions = [0] + [j * n + partitions[j - 1] for j, n in enumerate(partitions) if j]
        return sum(partitions[2:])

    @cached_property
    def fewest_columns(self) -> int:
        if self.weight is not None:
            return self._fewest_with_weight(self.weight)
        if self.support is None:
            return shortest_length(self.n_classes, self.alphabet)
        # Hansel's lemma (1964): rows that are pairwise opposed hold at least k log2 k entries.
        entries = self.n_classes * math.log2(self.n_classes)
        by_entries = math.ceil(entries / self.support - 1e-9)
        by_pairs = -(-math.comb(self.n_classes, 2) // separated_pairs(self.support))
        return max(shortest_length(self.n_classes), by_entries, by_pairs)

    def _fewest_with_weight(self, weight: int) -> int:
        k = self.n_classes

        def has_room(length: int) -> bool:
            # More than 32 ones and 32 zeros make words enough, and are slow to count.
            words = math.comb(length, min(weight, length - weight, 32))
            needed = fewest_ones(k, length + 1)
            return words >= k and (needed is None or needed <= k * (length - weight))

        least = max(weight + 1, -(-k * weight // -(-k // 2)) if self.balanced else 0)
        return least + bisect_left(range(least, 2 * MAX_LENGTH), True, key=has_room)

    def allows(self, length: int) -> bool:
        return self.fewest_columns <= length <= self.most_columns

    def check_length(self, length: object) -> int:
        """Return `length` as an int, unless no trainable codebook can have it."""
        count, k = check_count("length", length), self.n_classes
        check_size(k, count)
        if count < self.fewest_columns:
            raise ValueError(
                f"length={count} cannot give {k:,} classes different codewords: "
                f"the minimum is {self.fewest_columns}"
            )
        if count > (most := self.most_columns):
            exist = "1 different column exists" if most == 1 else f"{most} different columns exist"
            raise ValueError(f"length={count} is too long: for {k} classes only {exist}")
        return count

    def default_length(self, per_bit: int = 10) -> int:
        """Allwein, Schapire and Singer's length (2000), shrunk to fit."""
        length = math.ceil(per_bit * math.log2(self.n_classes) / math.log2(self.alphabet))
        # Rows with more ones than zeros only lose distance.
        return min(max(length, self.fewest_columns, 2 * (self.weight or 0)), self.most_columns)

    def row_bound(self, length: int) -> Bound:
        if self.weight is not None:
            return trainable_weight_bound(self.n_classes, length, self.weight)
        return trainable_bound(self.n_classes, length, self.alphabet, self.support)

    def column_bound(self, length: int, row_distance: int = 0) -> Bound:
        """Bound the column distance of the codebooks that have at least this row distance."""
        bound = column_bound(self.n_classes, length, self.kind, self.alphabet, row_distance)
        if self.weight is None or length == 1:
            return bound
        # Each row separates its ones from its zeros, and no other pair of columns.
        mean = self.n_classes * self.weight * (length - self.weight) // math.comb(length, 2)
        return bound if bound.value <= mean else Bound(mean, "averaging")


def side_sizes(entries: Array, kind: Kind, alphabet: int) -> Array:
    """Count the classes on each side of each column, as (length, alphabet)."""
    if kind == "q-ary":
        return np.array([np.bincount(column, minlength=alphabet) for column in transposed(entries)])
    return np.column_stack([(entries == sign).sum(axis=0) for sign in (-1, 1)])


def _even_partitions(n_classes: int, alphabet: int) -> int:
    """Count the ways to split the classes into groups whose sizes differ by at most one."""
    if n_classes <= alphabet:
        return 1
    if n_classes > alphabet + _ALL_DISTINCT:
        return MAX_LENGTH
    size, larger = divmod(n_classes, alphabet)
    count = math.factorial(n_classes)
    for members, groups in ((size + 1, larger), (size, alphabet - larger)):
        count //= math.factorial(members) ** groups * math.factorial(groups)
    return count


def mean_distance(entries: Array, kind: Kind) -> float:
    """Return the mean row distance over all pairs of classes."""
    sizes = side_sizes(entries, kind, int(entries.max()) + 1)
    separated = (sizes.sum(axis=1) ** 2 - (sizes**2).sum(axis=1)).sum() // 2
    return int(separated) / math.comb(len(entries), 2)

"""Constant-weight codes of any length, from sums of labels (Graham and Sloane, 1980).

Each column has a label, such that no two sets of r columns have the same sum. The words whose
labels sum to zero are then at least 2r + 2 apart. With binary labels they are the words of one
weight in a BCH code; for r = 1 and weight 3 or 4, a Steiner system.
"""

import math
from dataclasses import dataclass
from itertools import count

import numpy as np

from codebooks._generators.algebra.fields import field, prime_power
from codebooks._types import Array

_MAX_TAILS = 2**21
_MAX_SAMPLED_ONES = 2**25


def random_subsets(length: int, size: int, most: int, rng: np.random.Generator) -> Array:
    """Draw up to `most` different sets of columns, as rows of column numbers."""
    total = math.comb(length, size)
    if total >= 2**62:
        return np.array([rng.choice(length, size, replace=False) for _ in range(most)])
    ranks = rng.choice(total, min(most, total), replace=False)
    subsets = np.empty((len(ranks), size), dtype=np.int32)
    for place in range(size, 0, -1):
        firsts = np.array([math.comb(column, place) for column in range(length - size + place)])
        subsets[:, place - 1] = np.searchsorted(firsts, ranks, side="right") - 1
        ranks -= firsts[subsets[:, place - 1]]
    return subsets


def as_bits(subsets: Array, length: int) -> Array:
    bits = np.zeros((len(subsets), length), dtype=bool)
    np.put_along_axis(bits, subsets, True, axis=1)
    return bits


@dataclass(frozen=True)
class _Labels:
    """A row of digits for each column. Labels add digit by digit."""

    digits: Array
    modulus: int

    @property
    def n_sums(self) -> int:
        return int(self.modulus ** self.digits.shape[1])

    def sums(self, subsets: Array, sign: int) -> Array:
        total = np.zeros(len(subsets), dtype=np.int64)
        for digit in self.digits.T:
            total = total * self.modulus + sign * digit[subsets].sum(axis=1) % self.modulus
        return total


def _labels(length: int, weight: int, r: int) -> _Labels:
    """Choose the labels with the fewest sums, since each sum gets about its share of the words."""
    primes = (p for p in count(length) if prime_power(p) == (p, 1))
    modulus, degree = length if r == 1 else next(primes), (length - 1).bit_length()
    if 2**degree > modulus + 1 or weight <= 2 * r:
        powers = [[pow(x, power + 1, modulus) for power in range(r)] for x in range(length)]
        return _Labels(np.array(powers, dtype=np.int32), modulus)
    gf, x = field(2**degree), np.arange(2**degree)[-length:]
    odd_powers = (
        gf.powers[np.outer(gf.logs[x], range(1, 2 * r, 2)) % (gf.order - 1)] * (x > 0)[:, None]
    )
    bits = odd_powers[:, :, None] >> np.arange(degree) & 1
    return _Labels(bits.reshape(length, -1).astype(np.int8), 2)


def words(
    length: int, distance: int, weight: int, least: int, most: int, rng: np.random.Generator
) -> Array:
    """Return up to `most` words of the code; none, if it is unlikely to have `least`."""
    r, found = distance // 2 - 1, np.empty((0, weight), dtype=np.int32)
    if r == 0:
        return as_bits(random_subsets(length, weight, most, rng), length)
    if r >= weight - 1 or math.comb(length, r) > _MAX_TAILS:
        return as_bits(found, length)
    labels = _labels(length, weight, r)
    if 2 * math.comb(length, weight) < least * labels.n_sums:
        return as_bits(found, length)
    # A word is a random head, and the one tail of r columns that cancels its sum.
    tails = random_subsets(length, r, _MAX_TAILS, rng)
    tails = tails[np.argsort(labels.sums(tails, -1), kind="stable")]
    cancelled = labels.sums(tails, -1)
    heads_per_word = labels.n_sums / math.comb(length - weight + r, r)
    for surplus in (1.3, 10):
        size = min(int(surplus * most * heads_per_word), _MAX_SAMPLED_ONES // weight)
        heads = random_subsets(length, weight - r, size, rng)
        sums = labels.sums(heads, 1)
        places = np.searchsorted(cancelled, sums) % len(tails)
        joined = np.sort(np.hstack([heads, tails[places]])[cancelled[places] == sums], axis=1)
        found = np.unique(joined[np.diff(joined, axis=1).all(axis=1)], axis=0)
        if len(found) >= most:
            break
    return as_bits(rng.permutation(found)[:most], length)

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
from codebooks.search._run import Run

LARGEST_DISTANCE = 10
_MAX_TAILS = 2**21
_MAX_SAMPLED_ONES = 2**25
_ONES_AT_ONCE = 2**20


def random_subsets(length: int, size: int, most: int, rng: np.random.Generator) -> Array:
    """Draw up to `most` different sets of columns, as rows of column numbers."""
    total = math.comb(length, size)
    if total >= 2**62:
        columns = np.broadcast_to(np.arange(length, dtype=np.int32), (most, length))
        return rng.permuted(columns, axis=1)[:, :size]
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
        places = self.modulus ** np.arange(self.digits.shape[1])
        if self.modulus == 2:
            return np.asarray(np.bitwise_xor.reduce((self.digits @ places)[subsets.T]))
        return np.asarray(sign * self.digits[subsets.T].sum(axis=0) % self.modulus @ places)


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


def words(length: int, distance: int, weight: int, least: int, most: int, run: Run) -> Array:
    """Return up to `most` words of the code; none, if it is unlikely to give `least`."""
    r, rng, none = distance // 2 - 1, run.budget.rng, np.empty((0, length), dtype=bool)
    if r == 0:
        return as_bits(random_subsets(length, weight, most, rng), length)
    if r >= weight - 1 or math.comb(length, r) > _MAX_TAILS:
        return none
    labels, most_heads = _labels(length, weight, r), _MAX_SAMPLED_ONES // weight
    # A word is a random head, and the one tail of r columns that cancels its sum.
    heads_per_word = labels.n_sums / math.comb(length - weight + r, r)
    if 2 * math.comb(length, weight) < least * labels.n_sums or least * heads_per_word > most_heads:
        return none
    tails = random_subsets(length, r, _MAX_TAILS, rng)
    sums = labels.sums(tails, -1)
    cancelled, tails = np.sort(sums), tails[np.argsort(sums, kind="stable")]
    stage = "summing labels"
    found: dict[bytes, None] = {}  # a set that keeps its order
    most_heads = min(most_heads, int(10 * most * heads_per_word))
    size = min(most_heads // 4, _ONES_AT_ONCE // weight) + 1
    for spent in range(0, most_heads, size):
        heads = random_subsets(length, weight - r, size, rng)
        sums = labels.sums(heads, 1)
        places = np.searchsorted(cancelled, sums) % len(tails)
        joined = np.sort(np.hstack([heads, tails[places]])[cancelled[places] == sums], axis=1)
        found |= dict.fromkeys(map(bytes, joined[np.diff(joined, axis=1).all(axis=1)]))
        if len(found) >= most or len(heads) < size or not run.report(stage, spent / most_heads):
            break
    subsets = np.frombuffer(b"".join(found), dtype=np.int32).reshape(-1, weight)
    return as_bits(subsets[:most], length)

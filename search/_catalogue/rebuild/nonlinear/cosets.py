"""Nonlinear codes as unions of cosets of a random kernel.

The kernel is the words of syndrome zero, where the syndromes form a small abelian group. A
coordinate counts modulo the alphabet. In a binary code, a pair of columns may count modulo 4
through the Gray map instead, as in the codes of Chen, Zhu and Long (2026). Two cosets are as far
apart as the lightest word whose syndrome is their difference, so one table gives every distance.
"""

import math
from functools import lru_cache

import numpy as np

from codebooks._runtime.jit import kernel, random_below, random_state
from codebooks._types import Array
from codebooks.search._catalogue.code import Code

MAX_SYNDROMES = 2**21
_UNREACHED = 100
_GRAY = np.array([[0, 0], [0, 1], [1, 1], [1, 0]])
_LOOKAHEAD = 4000


class _Syndromes:
    """A product of cyclic groups. Each half of an element's number has a table of differences."""

    def __init__(self, moduli: tuple[int, ...]) -> None:
        """The first modulus is that of the lowest digit."""
        self.size = math.prod(moduli)
        self.high, self.low = _differences(moduli[1::2][::-1]), _differences(moduli[::2][::-1])
        high, low = (np.flatnonzero(t[:, 0] == np.arange(len(t))) for t in (self.high, self.low))
        self.involutions = (high[:, None] * len(self.low) + low).ravel()

    def minus(self, left: Array | int, right: Array | int) -> Array:
        (a, b), (c, d) = divmod(left, len(self.low)), divmod(right, len(self.low))
        return np.asarray(self.high[c, a].astype(np.int64) * len(self.low) + self.low[d, b])

    def negated_multiples(self, elements: Array, count: int) -> Array:
        multiples = [np.zeros_like(elements)]
        for _ in range(count - 1):
            multiples.append(self.minus(multiples[-1], elements))
        return np.array(multiples)


@lru_cache(maxsize=32)
def _differences(moduli: tuple[int, ...]) -> Array:
    """Return table[y, x] = x - y."""
    table = np.zeros((1, 1), dtype=np.int16)
    for modulus in moduli:
        digits = (np.arange(modulus) - np.arange(modulus)[:, None]).astype(np.int16) % modulus
        blocks = modulus * table[:, None, :, None] + digits[:, None]
        table = blocks.reshape(-1, len(table) * modulus)
    return table


@kernel
def _relax(before: Array, after: Array, high: Array, low: Array, weight: int) -> None:
    """Let a symbol of this weight, whose syndrome has these rows of differences, reach further."""
    for i in range(len(high)):
        source, target = before[high[i] * len(low) :], after[i * len(low) :]
        for j in range(len(low)):
            target[j] = min(target[j], source[np.uint16(low[j])] + weight)


@kernel
def _compatible(
    is_far: Array, high: Array, low: Array, chosen: int, candidates: Array, count: int, kept: Array
) -> int:
    """Of the first candidates, copy those that are far from the chosen one, and count them.

    A syndrome is held as its two halves, of 16 bits each.
    """
    highs, lows, total = high[chosen >> 16], low[chosen & 0xFFFF], 0
    for i in range(count):
        candidate = candidates[i]
        kept[total] = candidate
        total += is_far[highs[candidate >> 16], lows[candidate & 0xFFFF]]
    return total


@kernel
def _greedy_cosets(
    is_far: Array, high: Array, low: Array, far: Array, work: int, state: Array
) -> Array:
    """Again and again, take cosets until none fits: of a few, the one that leaves most room."""
    left, spare = np.empty_like(far), np.empty_like(far)
    chosen, best, n_best = np.zeros(len(far) + 1, np.int64), np.zeros(len(far) + 1, np.int64), 1
    while work > 0 and len(far):
        candidates, count, depth, looks = far, len(far), 1, 1 << random_below(state, 6)
        while count:
            most, compared = -1, count if count < _LOOKAHEAD else 0
            for _ in range(max(1, min(looks, compared))):
                option = candidates[random_below(state, count)]
                room = _compatible(is_far, high, low, option, candidates, compared, spare)
                work -= count + 20
                if room > most:
                    most, chosen[depth] = room, option
            count = _compatible(is_far, high, low, chosen[depth], candidates, count, left)
            candidates, depth = left, depth + 1
        if depth > n_best:
            n_best = depth
            for i in range(depth):
                best[i] = chosen[i]
    return best[:n_best]


class _Kernel:
    """Coordinates with their syndromes, and the least weight that reaches each syndrome."""

    def __init__(self, group: _Syndromes, alphabet: int, distance: int) -> None:
        self._group, self._alphabet, self._distance = group, alphabet, distance
        self.is_even = alphabet == 2 and distance % 2 == 0
        self._multiples: list[Array] = []
        self.weights = np.full(group.size, _UNREACHED, dtype=np.uint8)
        self.weights[0] = 0

    def _columns(self, modulus: int) -> Array:
        """Return what each value of a coordinate writes in the code."""
        return _GRAY if modulus > self._alphabet else np.arange(modulus)[:, None]

    def add_coordinate(self, modulus: int, looks: int, rng: np.random.Generator) -> bool:
        """Add one that keeps the distance, if any does: of a few, the one that leaves most room."""
        group, costs = self._group, np.count_nonzero(self._columns(modulus), axis=1)
        is_option = self.weights >= self._distance - 1
        if self.is_even:  # with an odd syndrome for each coordinate, the kernel's weights are even
            is_option[::2] = False
        options = np.flatnonzero(is_option)
        if modulus == 2:
            options = group.involutions[is_option[group.involutions]]
        if not len(options):
            return False
        multiples = group.negated_multiples(rng.choice(options, 256), modulus)
        keeps = (self.weights[multiples[1:]] + costs[1:, None] >= self._distance).all(axis=0)
        usable = multiples[:, keeps].T[:looks]
        if not len(usable):
            return False
        outcomes = [self._reached(each, costs) for each in usable]
        rooms = [np.count_nonzero(weights >= self._distance) for weights in outcomes]
        self.weights = outcomes[int(np.argmax(rooms))]
        self._multiples.append(usable[int(np.argmax(rooms))])
        return True

    def _reached(self, multiples: Array, costs: Array) -> Array:
        after, group = self.weights.copy(), self._group
        for syndrome, cost in zip(multiples[1:].tolist(), costs[1:].tolist(), strict=True):
            high, low = divmod(syndrome, len(group.low))
            _relax(self.weights, after, group.high[high], group.low[low], cost)
        return after

    def _half(self, coordinates: list[Array]) -> tuple[Array, Array]:
        """List the words on these coordinates, and their syndromes."""
        words, syndromes = np.zeros((1, 0), dtype=np.int64), np.zeros(1, dtype=np.int64)
        for multiples in coordinates:
            symbols = np.tile(self._columns(len(multiples)), (len(words), 1))
            words = np.hstack([np.repeat(words, len(multiples), axis=0), symbols])
            syndromes = self._group.minus(syndromes[:, None], multiples).ravel()
        return words, syndromes

    def words(self, cosets: Array) -> Array:
        """List the words of these cosets, by matching their two halves."""
        left, left_syndromes = self._half(self._multiples[::2])
        right, right_syndromes = self._half(self._multiples[1::2])
        order = np.argsort(right_syndromes, kind="stable")
        wanted = self._group.minus(cosets[:, None], left_syndromes).ravel()
        starts, ends = (right_syndromes[order].searchsorted(wanted + end) for end in (0, 1))
        counts = ends - starts
        matches = np.repeat(ends - np.cumsum(counts), counts) + np.arange(counts.sum())
        lefts = np.repeat(np.arange(len(wanted)) % len(left), counts)
        return np.hstack([left[lefts], right[order[matches]]])


def coset_search(
    alphabet: int, length: int, distance: int, checks: int, seed: int, effort: int
) -> Code:
    """Return the most cosets found of one random kernel, which has alphabet^checks of them."""
    rng = np.random.default_rng(seed)
    pairs = fours = 0
    if alphabet == 2 and rng.random() < 0.8:
        pairs = length // 2 - int(rng.choice([0, 0, 0, 1, 1, 2, 3, 4]))
        # The pairs and the single columns must be enough to reach every syndrome.
        fewest = max(0, checks + pairs - length)
        most = min(pairs, (checks - (2 * pairs < length)) // 2)
        fours = max(fewest, most - int(rng.choice([0, 0, 0, 1, 1, 2])))
    group = _Syndromes((alphabet,) * (checks - 2 * fours) + (4,) * fours)
    found, looks = _Kernel(group, alphabet, distance), int(rng.choice([1, 1, 2, 6]))
    moduli = [alphabet] * (length - 2 * pairs) + [4] * pairs
    for place, modulus in enumerate(moduli):
        if not found.add_coordinate(modulus, looks if place >= len(moduli) - 4 else 1, rng):
            return Code.of_words(alphabet, np.zeros((1, length)), distance)
    is_far = (found.weights >= distance) & (found.weights < _UNREACHED)
    if found.is_even:
        is_far[1::2] = False
    highs, lows = np.nonzero(is_far.reshape(-1, len(group.low)))
    tables = is_far.reshape(-1, len(group.low)), group.high, group.low
    work = effort * min(2_000_000, 20 * len(highs) ** 2)
    cosets = _greedy_cosets(*tables, highs << 16 | lows, work, random_state(rng))
    words = found.words((cosets >> 16) * len(group.low) + (cosets & 0xFFFF))
    return Code.of_words(alphabet, words, distance)

"""Short nonlinear codes as cliques of orbits (Kaikkonen, 1998; Laaksonen and Ostergard, 2019).

An orbit is admissible if its own words are far enough apart, and two are compatible if they are
far enough from each other. A heaviest set of compatible orbits is a largest invariant code.
"""

import numpy as np

from codebooks._generators.algebra.code import Code
from codebooks._runtime.jit import random_state
from codebooks._types import Array
from hunt.groups.actions import random_action
from hunt.groups.small import SmallGroup, small_group
from hunt.nonlinear import kernels

MAX_BITS = 63
_MAX_CANDIDATES = 6000
_NONE = np.empty(0, dtype=np.int64)


class _Orbits:
    """The admissible orbits among some words."""

    def __init__(self, moves: Array, words: Array, agreement: int, work: int) -> None:
        self._moves, self._agreement = moves, agreement
        leaders, sizes = kernels.admissible_orbits(moves, words, agreement, work)
        self.leaders, first = np.unique(leaders, return_index=True)
        self._sizes = sizes[first]

    def _words(self, leaders: list[int]) -> Array:
        return np.unique(
            np.concatenate([_NONE, *(kernels.orbit_of(self._moves, w) for w in leaders)])
        )

    def _clique(self, kept: Array, start: Array, steps: int, rng: np.random.Generator) -> list[int]:
        if not len(kept):
            return []
        leaders, steps = self.leaders[kept], min(steps, 4 * len(kept))
        problem = self._moves, leaders, self._sizes[kept], self._agreement
        return list(leaders[kernels.heaviest_clique(*problem, start, steps, random_state(rng))])

    def search(self, most: int, steps: int, rng: np.random.Generator) -> Array:
        """Fix random orbits until at most so many candidates remain, and search among those."""
        kept, fixed = np.arange(len(self.leaders)), []
        while len(kept) > most:
            sizes = self._sizes[kept]
            size = rng.choice(np.unique(sizes) if rng.random() < 0.3 else sizes)
            fixed.append(self.leaders[rng.choice(kept[sizes == size])])
            clashes = np.empty(len(kept), dtype=bool)
            kernels.mark_clashes(
                self._moves, fixed[-1], self.leaders[kept], self._agreement, clashes
            )
            kept = kept[~clashes]
        return self._words(fixed + self._clique(kept, _NONE, steps, rng))

    def improve(self, words: Array, steps: int, rng: np.random.Generator) -> Array:
        """Search from an invariant code whose words are among the candidates."""
        is_held = np.isin(self.leaders, words)
        others = rng.permutation(np.flatnonzero(~is_held))[:_MAX_CANDIDATES]
        kept, start = np.append(np.flatnonzero(is_held), others), np.arange(is_held.sum())
        return self._words(self._clique(kept, start, steps, rng))


def _symbols(words: Array, alphabet: int, length: int) -> Array:
    bits = words[:, None] >> np.arange(alphabet * length) & 1
    return np.asarray(bits.reshape(len(words), length, alphabet).argmax(axis=2), dtype=np.uint8)


def _distinct(moves: Array) -> Array:
    keys = np.random.default_rng(0).integers(2**62, size=moves.shape[1])
    return np.asarray(moves[np.sort(np.unique(moves % 1_000_003 @ keys, return_index=True)[1])])


def clique_search(
    alphabet: int, length: int, distance: int, group: int, action: int, effort: int
) -> Code:
    """Return the largest code found that one action of one group fixes.

    From an effort of 64, the search goes on from that code under smaller groups.
    """
    abstract, rng = small_group(group), np.random.default_rng([group, action])
    moves = 1 << random_action(abstract, alphabet, length, rng)
    # Short orbits are too rare to meet by chance, so most words are drawn with a symmetry.
    subgroups = rng.permutation(np.flatnonzero(abstract.orders > 1))[: 40 * effort]
    generators = moves[np.vstack([abstract.generators[subgroups], abstract.generators[0] * 0])]
    # Binary codes are longer, so that far fewer of their orbits are admissible.
    samples = 2000 * effort * (8 if alphabet == 2 else 1)
    quotas = np.append(np.full(len(subgroups), samples // len(subgroups)), samples)
    drawn = rng.permutation(kernels.fixed_words(generators, alphabet, quotas, random_state(rng)))
    orbits = _Orbits(_distinct(moves), drawn, length - distance, 20 * samples)
    most = min(_MAX_CANDIDATES, int(500 * effort**0.5))
    restarts = 1 if len(orbits.leaders) <= most else 1 + int(effort**0.5)
    steps = 100 * effort // restarts
    words = max((orbits.search(most, steps, rng) for _ in range(restarts)), key=len)
    if effort >= 64 and len(words):
        words = _descend(words, abstract, moves, alphabet, length - distance, rng)
    return Code.of_words(_symbols(words, alphabet, length), distance, alphabet)


def _descend(
    words: Array,
    group: SmallGroup,
    moves: Array,
    alphabet: int,
    agreement: int,
    rng: np.random.Generator,
) -> Array:
    """Search on under some subgroups and then none, among the words that clash with few."""
    near, start = _near_words(words, alphabet, moves.shape[1] // alphabet, agreement), words
    for subgroup in rng.permutation(np.flatnonzero(group.orders < len(group)))[:8]:
        orbits = _Orbits(_distinct(moves[group.subgroups[subgroup]]), near, agreement, 10**6)
        words = max(orbits.improve(start, 1000, rng), words, key=len)
    return _without_symmetry(words, alphabet, moves.shape[1] // alphabet, agreement, rng)


def _without_symmetry(
    words: Array, alphabet: int, length: int, agreement: int, rng: np.random.Generator
) -> Array:
    near = _near_words(words, alphabet, length, agreement, _MAX_CANDIDATES // 3)
    identity = 1 << np.arange(alphabet * length)[None]
    return max(_Orbits(identity, near, agreement, 10**6).improve(words, 5000, rng), words, key=len)


def enlarge(parent: Code, seed: int) -> Code:
    """Search on from a code, one word at a time."""
    q, length = parent.alphabet, parent.length
    words = (1 << q * np.arange(length) + parent.words()).sum(axis=1)
    rng = np.random.default_rng(seed)
    words = _without_symmetry(words, q, length, length - parent.distance, rng)
    return Code.of_words(_symbols(words, q, length), parent.distance, q)


def _near_words(
    words: Array, alphabet: int, length: int, agreement: int, enough: int = 20_000
) -> Array:
    bits = words >> np.arange(alphabet * length)[:, None] & 1
    marks, near = bits.astype(np.uint8).reshape(length, alphabet, -1), _NONE
    for most_clashes in (1, 2, 3, 5):
        if len(near) < enough:
            near = np.union1d(
                near, kernels.nearly_free_words(marks, agreement, most_clashes, 10**8)
            )
    return np.append(words, near)

"""Improve a clique of orbits of cosets: keep a few of them, and search for the rest again.

Part of a very regular code leaves room for the rest of it. So the exchanges drift towards codes
that a greedy search would need many lucky choices in a row to meet.
"""

from typing import TypeAlias

import numpy as np

from codebooks._runtime.jit import random_state
from codebooks._types import Array
from hunt.nonlinear.coset_cliques import (
    far_from_orbit,
    heaviest_orbits,
    is_least,
)

# The action, the differences and the far cosets, as `coset_cliques` takes them.
Tables: TypeAlias = tuple[Array, Array, Array]

_POOL = 20_000
_EXCHANGES_IN_A_POOL = 25
_ROOMS = (80, 160, 320, 640)
_IDLE_POOLS = 4
_WORK_OF_AN_EXCHANGE = 30_000


class Exchanges:
    """A clique is a list of whole orbits, each of which starts with its least name."""

    def __init__(self, leaders: Array, tables: Tables, rng: np.random.Generator) -> None:
        self._leaders, self._tables, self._rng = leaders, tables, rng
        self._state, self._work = random_state(rng), 0

    def heaviest(self, work: int) -> Array:
        """Return the cosets of the heaviest clique that fresh starts lead to."""
        self._work, best = work, self._leaders[:0]
        while self._work > 0:
            best = max(best, self._climb(), key=len)
        return best

    def _search(self, candidates: Array) -> Array:
        self._work -= _WORK_OF_AN_EXCHANGE + len(candidates)
        shuffled = self._rng.permutation(candidates) if len(candidates) < _POOL else candidates
        return heaviest_orbits(shuffled, *self._tables, _WORK_OF_AN_EXCHANGE, self._state)

    def _keep_some(self, clique: Array, candidates: Array, room: int) -> tuple[Array, Array, Array]:
        """Keep random orbits until at most `room` candidates fit with them.

        Return the cosets kept, the other cosets and those candidates.
        """
        orbits = np.cumsum(is_least(clique, *self._tables[:2])) - 1
        is_kept = np.zeros(len(clique), dtype=bool)
        all_but_one = self._rng.permutation(np.unique(orbits))[1:]
        for orbit in all_but_one:
            if len(candidates) <= room:
                break
            members = orbits == orbit
            self._work -= len(candidates)
            candidates = far_from_orbit(int(clique[members][0]), candidates, *self._tables)
            is_kept |= members
        return clique[is_kept], clique[~is_kept], candidates

    def _climb(self) -> Array:
        clique, idle = self._search(self._leaders), 0
        while idle < _IDLE_POOLS and self._work > 0:
            # Filtering every coset is slow, so many exchanges share the first orbits kept.
            fixed, rest, pool = self._keep_some(clique, self._leaders, _POOL)
            for _ in range(_EXCHANGES_IN_A_POOL):
                room = int(self._rng.choice(_ROOMS))
                kept, dropped, candidates = self._keep_some(rest, pool, room)
                if len(found := self._search(candidates)) >= len(dropped):
                    rest = np.concatenate([kept, found])
            idle = 0 if len(fixed) + len(rest) > len(clique) else idle + 1
            clique = np.concatenate([fixed, rest])
        return clique

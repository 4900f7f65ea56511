"""The graph that joins rows which are too near, and a search for a large independent set in it.

A pool may have a million rows, so a row's neighbours are found only when they are needed, and are
remembered while there is room.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import TypeAlias

import numpy as np

from codebooks._distance.packed import OPPOSED, Packed
from codebooks._runtime.jit import kernel, popcount, random_below, random_state, subroutine
from codebooks._types import Array
from codebooks.search._run import MILLISECOND

_BUCKETS = 2**16
_MOST_TABLES = 16
_MOST_INDEXED_BYTES = 2**28
_REMEMBERED = 2**25
_ROWS_AT_ONCE = 256
_CERTAIN = 2**30
# The places in `tally`.
_WORK, _SIZE, _RECORD, _IS_SAVED, _POSITION, _FILLED, _VISIT = range(7)

_Index: TypeAlias = tuple[Array, Array, Array, Array, Array, bool, int]
_Lists: TypeAlias = tuple[Array, Array, Array, Array]

_CHUNK = 20 * MILLISECOND
_FEWEST_STARTS, _MOST_STARTS = 3, 100
_SHARE_OF_A_START = 0.003
# Shares of the work, each with the heats that it goes through from the best set so far.
_SCHEDULE = [
    (0.3, np.geomspace(2e-2, 3e-4, 20).tolist()),
    *[(0.025, [heat, heat, heat, heat / 10]) for heat in (1e-3, 3e-3, 1e-2, 3e-4) * 2],
]


class IndependentSet:
    """Rows of a pool that are at least `distance` apart. Work is counted in about nanoseconds."""

    def __init__(self, pool: Packed, entries: Array, distance: int, rng: np.random.Generator):
        size = len(pool)
        self._index = *_index(pool, entries, distance, rng), pool.metric == OPPOSED, distance
        self._lists = (
            np.empty(min(size**2, _REMEMBERED) + size + 1, np.int32),
            np.full((size, 2), -1, np.int32),
            np.zeros(size, np.int64),
            np.empty((2, _ROWS_AT_ONCE), np.uint64),
        )
        self._is_chosen, self._was_chosen = np.zeros((2, size), dtype=bool)
        self._conflicts, self._tally = np.zeros(size, np.int32), np.zeros(7, np.int64)
        self._order, self._state = np.arange(size), random_state(rng)

    def restart(self, order: Array) -> None:
        """Empty the set. `advance` will first take these rows, each one if it fits."""
        self._order = order
        self._is_chosen[:], self._conflicts[:] = False, 0
        self._tally[[_SIZE, _RECORD, _IS_SAVED, _POSITION]] = 0

    @property
    def is_filled(self) -> bool:
        return bool(self._tally[_POSITION] == len(self._order))

    @property
    def record(self) -> int:
        """The largest size since the restart."""
        return int(self._tally[_RECORD])

    @property
    def best(self) -> Array:
        """The rows at that size."""
        return np.flatnonzero(self._was_chosen if self._tally[_IS_SAVED] else self._is_chosen)

    def advance(self, work: int, enough: int, heat: float | None = None) -> int:
        """Fill the set; then, at a `heat`, move rows in and out. Return the work that it took.

        A random row comes in if it evicts at most one, and with the chance `heat` if it evicts two.
        """
        self._tally[_WORK] = work
        odds = -1 if heat is None else int(heat * _CERTAIN)
        chosen = self._is_chosen, self._was_chosen, self._conflicts
        _advance(
            self._index, self._lists, *chosen, self._tally, self._order, enough, odds, self._state
        )
        return work - int(self._tally[_WORK])


def _index(
    pool: Packed, entries: Array, distance: int, rng: np.random.Generator
) -> tuple[Array, Array, Array, Array, Array]:
    """Sort the rows into tables of buckets, such that any two near rows share a bucket.

    Split the columns into `distance` parts: near rows agree in one of them. Where that would
    spare few comparisons, there is one table with one bucket.
    """
    keys = np.zeros((1, len(pool)), dtype=np.uint16)
    fits = distance <= _MOST_TABLES and distance * pool.words.nbytes <= _MOST_INDEXED_BYTES
    if fits and pool.metric != OPPOSED and len(pool) > _ROWS_AT_ONCE * distance:
        salts = rng.integers(2**31, size=pool.length)
        parts = (slice(first, None, distance) for first in range(distance))
        hashes = [np.einsum("ij,j->i", entries[:, part], salts[part]) >> 8 for part in parts]
        hashed = np.array(hashes).astype(np.uint16)
        if sum((np.bincount(each) ** 2).sum() for each in hashed) < len(pool) ** 2 / 2:
            keys = hashed
    members = np.argsort(keys, axis=1, kind="stable").astype(np.int32)
    starts = np.array([np.append(0, np.bincount(each, None, _BUCKETS).cumsum()) for each in keys])
    tables = np.array([pool.words[:, :, order] for order in members], order="C")
    return pool.words, tables, keys, members, starts


@subroutine
def _find_neighbours(index: _Index, lists: _Lists, tally: Array, row: int) -> None:
    """List the rows that are too near this one in `found`, and say where in `spans`."""
    words, tables, keys, members, starts, is_ternary, distance = index
    found, spans, seen, room = lists
    if tally[_FILLED] + len(spans) >= len(found):
        tally[_FILLED] = 0
        for other in range(len(spans)):
            spans[other, 0] = -1
    tally[_VISIT] += 1
    begin = end = tally[_FILLED]
    seen[row], differs, apart = tally[_VISIT], room[0], room[1]
    for table in range(len(tables)):
        first, last = starts[table, keys[table, row]], starts[table, np.int64(keys[table, row]) + 1]
        tally[_WORK] -= 300 + (last - first) * words.shape[1] * (1 + len(words)) // 4
        for start in range(first, last, _ROWS_AT_ONCE):
            count = min(_ROWS_AT_ONCE, last - start)
            for i in range(count):
                apart[i] = 0
            for word in range(words.shape[1]):
                for plane in range(len(words)):
                    ours, theirs = words[plane, word, row], tables[table, plane, word, start:]
                    for i in range(count):
                        if plane == 0:
                            differs[i] = ours ^ theirs[i]
                        elif is_ternary:
                            differs[i] &= ours & theirs[i]
                        else:
                            differs[i] |= ours ^ theirs[i]
                for i in range(count):
                    apart[i] += np.uint64(popcount(differs[i]))
            near = 0
            for i in range(count):
                near += int(np.int64(apart[i]) < distance)
            for i in range(count if near else 0):
                if np.int64(apart[i]) < distance:
                    other = members[table, start + i]
                    found[end] = other
                    end += seen[other] != tally[_VISIT]
                    seen[other] = tally[_VISIT]
            tally[_WORK] -= (near > 0) * count // 2 + 5 * near
    spans[row, 0], spans[row, 1], tally[_FILLED] = begin, end, end


@kernel
def _advance(
    index: _Index,
    lists: _Lists,
    is_chosen: Array,
    was_chosen: Array,
    conflicts: Array,
    tally: Array,
    order: Array,
    enough: int,
    odds: int,
    state: Array,
) -> None:
    """`conflicts` counts each row's chosen neighbours."""
    moving, found, spans = np.empty(3, np.int64), lists[0], lists[1]
    while tally[_WORK] > 0 and tally[_RECORD] < enough:
        tally[_WORK] -= 4
        if tally[_POSITION] < len(order):
            row, most = order[tally[_POSITION]], 0
            tally[_POSITION] += 1
        elif odds >= 0:
            row, most = random_below(state, len(conflicts)), 2
        else:
            return
        if conflicts[row] > most or is_chosen[row]:
            continue
        if conflicts[row] == 2:
            if random_below(state, _CERTAIN) >= odds:
                continue
            if not tally[_IS_SAVED]:
                tally[_IS_SAVED], tally[_WORK] = 1, tally[_WORK] - len(conflicts) // 16
                for other in range(len(conflicts)):
                    was_chosen[other] = is_chosen[other]
        # The row comes in, and then each chosen neighbour that it meets goes out.
        moving[0], count, turn = row, 1, 0
        while turn < count:
            change = -1 if turn else 1
            if spans[moving[turn], 0] < 0:
                _find_neighbours(index, lists, tally, moving[turn])
            neighbours = found[spans[moving[turn], 0] : spans[moving[turn], 1]]
            for other in neighbours:
                conflicts[other] += change
                if is_chosen[other] and not turn:
                    moving[count], count = other, count + 1
            is_chosen[moving[turn]] = not turn
            tally[_SIZE] += change
            tally[_WORK] -= 100 + len(neighbours)
            turn += 1
        if tally[_SIZE] > tally[_RECORD]:
            tally[_RECORD], tally[_IS_SAVED] = tally[_SIZE], 0


class Annealing:
    """Spends about `work`, or stops at `enough` rows.

    `report` gets the best rows and the share of the work that is spent, and says whether to go on.
    """

    def __init__(
        self, graph: IndependentSet, enough: int, work: int, report: Callable[[Array, float], bool]
    ) -> None:
        self._graph, self._enough, self._work, self._report = graph, enough, work, report
        self.best: Array = np.zeros(0, dtype=np.int64)
        self._spent, self._is_over = 0, False

    def start_from(self, starts: Iterable[tuple[Array, int]]) -> None:
        """Try each order of the rows, which comes with the work that it took to make."""
        for count, (order, work) in enumerate(islice(starts, _MOST_STARTS), start=1):
            self._spent += work
            self._anneal(order, [1e-3, 1e-4], _SHARE_OF_A_START)
            if self._is_over or (2 * self._spent >= self._work and count >= _FEWEST_STARTS):
                return

    def improve(self) -> None:
        for share, heats in _SCHEDULE:
            if self._spent < self._work and not self._is_over:
                self._anneal(self.best, heats, share)

    def _anneal(self, order: Array, heats: Sequence[float], share: float) -> None:
        self._graph.restart(order)
        while not self._graph.is_filled and not self._is_over:
            self._advance(_CHUNK, None)
        for heat in heats:
            until = self._spent + int(share * self._work / len(heats))
            while self._spent < until and not self._is_over:
                self._advance(min(_CHUNK, until - self._spent), heat)

    def _advance(self, work: int, heat: float | None) -> None:
        self._spent += self._graph.advance(work, self._enough, heat)
        if self._graph.record >= len(self.best):
            self.best = self._graph.best
        has_time = self._report(self.best, self._spent / max(1, self._work))
        self._is_over = len(self.best) >= self._enough or not has_time

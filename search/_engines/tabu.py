"""Tabu search: raise the goal for the row distance, or the column distance, one at a time."""

from operator import methodcaller
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from codebooks._checks.validation import MAX_NARROW_ALPHABET
from codebooks._codebook.space import Space
from codebooks._distance.packed import Packed
from codebooks._runtime.jit import random_state
from codebooks._runtime.threads import map_in_order
from codebooks._types import Array
from codebooks.search._engines import tabu_kernels as kernels
from codebooks.search._engines.renamings import column_tables
from codebooks.search._run import MILLISECOND, Candidate, Run

if TYPE_CHECKING:
    from codebooks.search._engines.swaps import SwapLane

# The numbers of rows and of columns whose common entries may not change.
Corner: TypeAlias = tuple[int, int]

MAX_CLASSES = 4096
MAX_CELLS = 2**24
MAX_SPREAD_LENGTH = 1024
_CHUNK = 25 * MILLISECOND
_MOST_MENDED = 16
_RIGIDITY_WORK = 2**25
_FAR = 2**30
_BLANK = 2
_SIGNS = np.array([-1, 1, 0], dtype=np.int8)


def _symbol_count(space: Space) -> int:
    if space.kind == "ternary":
        return 3
    # Few classes cannot use all of a wide alphabet.
    return min(space.alphabet, max(space.n_classes, MAX_NARROW_ALPHABET))


def fits(space: Space, length: int, *, with_columns: bool = False) -> bool:
    """Say whether the tables of a search of this size fit in memory."""
    side = max(space.n_classes, length) if with_columns else space.n_classes
    is_short = not with_columns or length <= MAX_SPREAD_LENGTH
    symbols = _symbol_count(space)
    is_small = space.n_classes <= MAX_CLASSES and symbols <= MAX_NARROW_ALPHABET
    return is_small and side * length * symbols <= MAX_CELLS and is_short


class Lane:
    """One search with its own random stream. Lanes run side by side, whatever the threads."""

    def __init__(
        self, entries: Array, space: Space, rng: np.random.Generator, frozen: Corner
    ) -> None:
        (k, n), q = entries.shape, _symbol_count(space)
        self._space = space
        symbols = entries if space.kind == "q-ary" else np.where(entries, entries > 0, _BLANK)
        symbols = symbols.astype(np.uint8, order="C")
        keys: Array = np.asarray(rng.integers(0, 2**64, size=k, dtype=np.uint64))
        sums = np.zeros((n, q), dtype=np.uint64)
        groups = np.zeros((n, q), dtype=np.int64)
        np.add.at(sums, (np.arange(n), symbols), keys[:, None])
        np.add.at(groups, (np.arange(n), symbols), 1)
        self.state = kernels.State(
            symbols=symbols,
            cost=np.zeros((k, n, q), dtype=np.int32),
            free_at=np.zeros((k, n), dtype=np.int64),
            rows=self._row_distances(entries),
            row_faults=np.zeros(k, dtype=np.int64),
            columns=np.zeros((2, 0, 0), dtype=np.int32),
            column_faults=np.zeros(n, dtype=np.int64),
            renamed=np.zeros((2, 0, 0, q), dtype=np.uint8),
            room=_room(groups, space),
            cover=np.full(k, n) - (entries == 0).sum(axis=1) * (space.kind == "ternary"),
            keys=keys,
            sums=sums,
            hashes=np.zeros(n, dtype=np.uint64),
            counters=np.zeros(2, dtype=np.int64),
            random=random_state(rng),
        )
        self.state.free_at[: frozen[0], : frozen[1]] = np.iinfo(np.int64).max
        self._rules = kernels.Rules(0, 0, -1, 0, n)
        self._loaded = 0

    def _row_distances(self, entries: Array) -> Array:
        code = Packed.of(entries, self._space.kind)
        rows = np.array([code.distances_from(row) for row in range(len(code))])
        np.fill_diagonal(rows, _FAR)
        return rows

    @property
    def entries(self) -> Array:
        symbols = self.state.symbols
        return symbols.astype(np.int16) if self._space.kind == "q-ary" else _SIGNS[symbols]

    @property
    def is_done(self) -> bool:
        return self._loaded == sum(self.state.symbols.shape) and not self.state.counters[1]

    def aim(self, row_goal: int, column_goal: int) -> None:
        state, n = self.state, self.state.symbols.shape[1]
        # The hashes already keep columns distinct.
        column_goal = column_goal if column_goal > 1 else 0
        if column_goal and (self._space.kind == "q-ary" or not state.columns.size):
            renamed, columns = column_tables(state.symbols, self._space.kind, state.renamed)
            columns[:, np.arange(n), np.arange(n)] = _FAR
            self.state = state = state._replace(renamed=renamed, columns=columns)
        for table in (state.cost, state.row_faults, state.column_faults, state.hashes):
            table.fill(0)
        state.counters[1], self._loaded = 0, 0
        if self._space.kind == "ternary":
            mean = state.cover.mean()
            cover = min(state.cover.min(), int(mean - 0.5)), max(state.cover.max(), int(mean + 1.5))
            self._rules = kernels.Rules(row_goal, column_goal, _BLANK, *map(int, cover))
        else:
            self._rules = kernels.Rules(row_goal, column_goal, -1, 0, n)

    def advance(self, work: int) -> int:
        """Work towards the goals, for about so long; return the work spent."""
        (k, n), first = self.state.symbols.shape, self._loaded
        if first == k + n:
            return kernels.run(self.state, self._rules, work)
        self._loaded = min(k + n, first + 1 + 4 * _CHUNK // (k * n))
        kernels.load(self.state, self._rules, first, self._loaded)
        return int((self._loaded - first) * k * n // 4) + MILLISECOND // 10


def _room(groups: Array, space: Space) -> Array:
    """Return how many entries each group of each column may lose, and may gain."""
    k = space.n_classes
    least, most = np.ones_like(groups), np.full_like(groups, k)
    if space.kind == "binary" and not space.balanced:
        least[:] = max(1, min(groups.min(), k // 3))
    elif space.kind == "ternary":
        least[:, _BLANK] = k - (space.support or k)
        if space.balanced:
            used = k - groups[:, _BLANK:]
            least[:, :_BLANK], most[:, :_BLANK] = used // 2, (used + 1) // 2
    else:
        # Groups stay as even as they start: within one, unless even columns are too scarce.
        least[:], most[:] = groups.min(), groups.max()
    return np.stack([groups - least, most - groups], axis=2)


def _lane_type(space: Space) -> "type[Lane | SwapLane]":
    if space.weight is None:
        return Lane
    from codebooks.search._engines.swaps import SwapLane

    return SwapLane


class Tabu:
    """Lanes that share a goal. The first to reach it reports to the run."""

    def __init__(self, run: Run, start: Candidate, frozen: Corner = (0, 0)) -> None:
        self._run, self._steps = run, start.steps
        streams = run.budget.rng.spawn(min(8, max(2, round(2 * run.budget.effort**0.25))))
        kind = _lane_type(run.space)
        self._lanes = [kind(start.entries, run.space, stream, frozen) for stream in streams]
        self.winner = self._lanes[0]
        self._stage, self._work, self._spent = "", 0, 0

    def allow(self, stage: str, work: int) -> None:
        self._stage, self._work, self._spent = stage, work, 0

    def reach(self, row_goal: int, column_goal: int) -> Candidate | None:
        """Search for these distances while the allowance lasts."""
        while self._solve(row_goal, column_goal):
            found = self._run.measure(self.winner.entries, (*self._steps, self._stage))
            # A q-ary column may have escaped one renaming only to come near under another.
            if self._run.space.kind != "q-ary" or found.column_distance >= column_goal:
                return found
        return None

    def _solve(self, row_goal: int, column_goal: int) -> bool:
        self._spent += self._aiming_work(column_goal)
        if self._spent >= self._work:
            return False
        for lane in self._lanes:
            lane.aim(row_goal, column_goal)
        chunk = MILLISECOND
        while self._spent < self._work and self._run.report(self._stage, self._spent / self._work):
            advance = methodcaller("advance", chunk)
            self._spent += max(map_in_order(advance, self._lanes, self._run.budget.n_jobs))
            chunk = min(_CHUNK, 2 * chunk)
            for lane in self._lanes:
                if lane.is_done:
                    self.winner = lane
                    return True
        return False

    def _aiming_work(self, column_goal: int) -> int:
        is_matched = self._run.space.kind == "q-ary" and column_goal > 1
        return MILLISECOND // 2 + is_matched * 15_000 * self._run.length**2


def raise_rows(
    run: Run, start: Candidate, work: int, ceiling: int | None = None, frozen: Corner = (0, 0)
) -> None:
    """Raise the row distance towards the bound, keeping the columns at the run's floor."""
    ceiling = min(run.bound.value, run.length if ceiling is None else ceiling)
    is_floored = start.column_distance >= run.column_floor
    if not work or (start.row_distance >= ceiling and is_floored):
        return
    search, goal = Tabu(run, start, frozen), start.row_distance + is_floored
    search.allow("tabu search on rows", work)
    while goal <= ceiling and (found := search.reach(max(1, goal), run.column_floor)):
        run.offer(found)
        # Early goals come cheaply, so a long code takes them in strides.
        goal = found.row_distance + 1 + (ceiling - found.row_distance) // 24


def is_rigid(run: Run, code: Candidate) -> bool:
    """Say whether every flip brings more pairs of rows too near than a search would mend."""
    most_mended, k = _MOST_MENDED * max(1, run.budget.effort), len(code.entries)
    if run.space.kind != "binary" or k * k * run.length > _RIGIDITY_WORK:
        return False
    signs = code.entries.astype(np.float32)
    is_closest = (signs @ signs.T == run.length - 2 * code.row_distance).astype(np.float32)
    broken = (is_closest.sum(axis=1, keepdims=True) - signs * (is_closest @ signs)) / 2
    return bool(broken.min() > most_mended)


def can_spread(run: Run) -> bool:
    """Say whether the best codebook's columns have room to move apart, one entry at a time."""
    ceiling = run.space.column_bound(run.length).value
    return bool(run.best and run.best.column_distance < ceiling and not is_rigid(run, run.best))


def raise_columns(run: Run, work: int, frozen: Corner = (0, 0)) -> None:
    """Raise the best codebook's column distance, with its row distance held."""
    ceiling = run.space.column_bound(run.length).value
    if not (run.best and work and can_spread(run)):
        return
    search, found = Tabu(run, run.best, frozen), run.best
    search.allow("tabu search on columns", work)
    while found.column_distance < ceiling:
        better = search.reach(found.row_distance, found.column_distance + 1)
        if better is None:
            return
        run.offer(found := better)

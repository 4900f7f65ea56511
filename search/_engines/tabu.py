"""Tabu search: raise the goal for the row distance, or the column distance, one at a time.

A *walk* moves through codebooks until no pair of rows or of columns is short of its goal. It starts
from a given codebook or, if it is *symmetric*, at random among those that a group leaves as is.
"""

from operator import methodcaller
from typing import TypeAlias

import numpy as np

from codebooks._checks.validation import MAX_NARROW_ALPHABET
from codebooks._codebook.space import Space, side_sizes
from codebooks._runtime.threads import map_in_order
from codebooks._types import Array
from codebooks.search._engines.walks.groups import Symmetry
from codebooks.search._engines.walks.restarts import Restarts
from codebooks.search._engines.walks.signs import SignWalk
from codebooks.search._engines.walks.swaps import SwapWalk
from codebooks.search._engines.walks.symbols import SymbolWalk, symbol_count
from codebooks.search._run import MILLISECOND, Candidate, Run

Walk: TypeAlias = Restarts | SignWalk | SwapWalk | SymbolWalk

MAX_CLASSES = 4096
MAX_CELLS = 2**24
MAX_SPREAD_LENGTH = 1024
_CHUNK = 25 * MILLISECOND
_MOST_MENDED = 16
_RIGIDITY_WORK = 2**25
# A `SignWalk` prices every flip at every step, which pays only for so many rows or columns.
_MOST_LINES = 128
_MOST_SYMMETRIC_LINES = 512  # rows and columns together
# It has no swaps, which even columns need once there are more entries than this.
MOST_EVEN_ENTRIES = 2048
# Walks that know their least cost get less of their allowance if it is higher, in proportion.
_PROMISING_COST = 6
_HOPELESS_COST = 80


def fits(space: Space, length: int, *, with_columns: bool = False) -> bool:
    """Say whether the tables of a search of this size fit in memory."""
    side = max(space.n_classes, length) if with_columns else space.n_classes
    is_short = not with_columns or length <= MAX_SPREAD_LENGTH
    symbols = symbol_count(space)
    is_small = space.n_classes <= MAX_CLASSES and symbols <= MAX_NARROW_ALPHABET
    return is_small and side * length * symbols <= MAX_CELLS and is_short


def allows_symmetry(run: Run) -> bool:
    is_free = run.space.kind == "binary" and not run.space.weight and run.frozen == (0, 0)
    return is_free and run.space.n_classes + run.length <= _MOST_SYMMETRIC_LINES


def _walk(run: Run, start: Array, is_symmetric: bool, rng: np.random.Generator) -> Walk:
    space, (k, n) = run.space, start.shape
    if space.weight:
        return SwapWalk(start, space, rng, run.frozen)
    is_small = max(k, n) <= _MOST_LINES and not (space.balanced and k * n > MOST_EVEN_ENTRIES)
    if space.kind != "binary" or not (is_small or is_symmetric):
        return SymbolWalk(start, space, rng, run.frozen)
    # Columns stay as even as they start, or keep a third of the classes on each side.
    sides = side_sizes(start, "binary", 2)
    least_side = k // 2 if space.balanced else max(1, min(int(sides.min()), k // 3))
    if is_symmetric:
        return Restarts((k, n), least_side, rng)
    return SignWalk(Symmetry.trivial(k, n), (k, n), least_side, rng, start, run.frozen)


class Tabu:
    """Walks that share a goal. They run side by side, whatever the threads, until one meets it."""

    def __init__(self, run: Run, start: Candidate, *, is_symmetric: bool = False) -> None:
        self._run, self._steps = run, start.steps
        # More effort buys more walks as well as longer ones. `Restarts` makes its own.
        count = 2 if is_symmetric else min(8, max(2, round(2 * run.budget.effort**0.25)))
        streams = run.budget.rng.spawn(count)
        self._walks = [_walk(run, start.entries, is_symmetric, stream) for stream in streams]
        self._stage, self._work, self._spent = "", 0, 0

    def allow(self, stage: str, work: int) -> None:
        self._stage, self._work, self._spent = stage, work, 0

    def reach(self, row_goal: int, column_goal: int) -> Candidate | None:
        """Search for these distances while the allowance lasts."""
        while walk := self._solve(row_goal, column_goal):
            steps = (*self._steps, self._stage)
            if isinstance(walk, Restarts):
                steps = (f"{self._stage}, under the group {walk.best.symmetry.group}",)
            found = self._run.measure(walk.entries, steps)
            # A q-ary column may have escaped one renaming only to come near under another.
            if self._run.space.kind != "q-ary" or found.column_distance >= column_goal:
                return found
        return None

    def _solve(self, row_goal: int, column_goal: int) -> Walk | None:
        self._spent += self._aiming_work(column_goal)
        if self._spent >= self._work:
            return None
        for walk in self._walks:
            walk.aim(row_goal, column_goal)
        chunk, before = MILLISECOND, self._spent
        while self._spent < self._work and self._run.report(self._stage, self._spent / self._work):
            advance = methodcaller("advance", chunk)
            self._spent += max(map_in_order(advance, self._walks, self._run.budget.n_jobs))
            chunk = min(_CHUNK, 2 * chunk)
            for walk in self._walks:
                if walk.is_done:
                    return walk
            cost = min(getattr(walk, "cost", 0) for walk in self._walks)
            if (self._spent - before) * min(cost, _HOPELESS_COST) > self._work * _PROMISING_COST:
                break
        return None

    def _aiming_work(self, column_goal: int) -> int:
        is_matched = self._run.space.kind == "q-ary" and column_goal > 1
        return MILLISECOND // 2 + is_matched * 15_000 * self._run.length**2


def raise_rows(
    run: Run, start: Candidate, work: int, ceiling: int | None = None, *, is_symmetric: bool = False
) -> None:
    """Raise the row distance towards the bound, keeping the columns at the run's floor."""
    ceiling = min(run.bound.value, run.length if ceiling is None else ceiling)
    is_floored = start.column_distance >= run.column_floor
    if not work or (start.row_distance >= ceiling and is_floored):
        return
    search, goal = Tabu(run, start, is_symmetric=is_symmetric), start.row_distance + is_floored
    search.allow("tabu search on rows", work)
    while goal <= ceiling and (found := search.reach(max(1, goal), run.column_floor)):
        run.offer(found)
        # Early goals come cheaply, so a long code takes them in strides.
        goal = found.row_distance + 1 + (ceiling - found.row_distance) // 24


def raise_columns(run: Run, work: int, *, is_symmetric: bool = False) -> None:
    """Raise the best codebook's column distance, with its row distance held."""
    found = run.best
    if not (found and work and run.has_column_gap) or (not is_symmetric and is_rigid(run, found)):
        return
    search = Tabu(run, found, is_symmetric=is_symmetric)
    search.allow("tabu search on columns", work)
    while run.has_column_gap:
        if not (found := search.reach(run.row_distance, run.column_distance + 1)):
            return
        run.offer(found)


def is_rigid(run: Run, code: Candidate) -> bool:
    """Say whether every flip brings more pairs of rows too near than a search would mend."""
    most_mended, k = _MOST_MENDED * max(1, run.budget.effort), len(code.entries)
    if run.space.kind != "binary" or k * k * run.length > _RIGIDITY_WORK:
        return False
    signs = code.entries.astype(np.float32)
    is_closest = (signs @ signs.T == run.length - 2 * code.row_distance).astype(np.float32)
    broken = (is_closest.sum(axis=1, keepdims=True) - signs * (is_closest @ signs)) / 2
    return bool(broken.min() > most_mended)

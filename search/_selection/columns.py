"""Choose the columns that keep the most row distance.

Every pair of rows needs so many chosen columns to separate it: a set multicover. The search swaps
columns, and a pair weighs more for as long as it falls short.
"""

import math
from itertools import islice

import numpy as np

from codebooks._bounds.rows import Bound, row_bound
from codebooks._distance.packed import Packed
from codebooks._distance.pairs import scan
from codebooks._types import Array, Kind
from codebooks.search._selection import proofs
from codebooks.search._selection.selection import Selection

_MILLISECONDS = 1500
_LEAST_ROUNDS = 6
_STEPS_OF_A_ROUND = 400
_STEPS_PER_CHOICE = 20
# The search watches only the nearest pairs: those of a sample of rows, and the very closest.
_MOST_WATCHED = 2**15
_MOST_TERMS = 2**24
_SAMPLED_PAIRS = 2**22
_CLOSEST = 256
_MOST_WEIGHED = 2**18


def farthest_columns(selection: Selection, candidates: Array, count: int) -> None:
    """Choose `count` of the candidates, starting from the first ones."""
    pool, budget = selection.pool, selection.budget
    entries, chosen = pool.matrix[:, candidates], np.arange(count)
    selection.limit(row_bound(pool.n_classes, count, pool.alphabet))
    whole = scan(Packed.of(entries, pool.kind), n_jobs=budget.n_jobs, progress=selection.relay)
    selection.limit(Bound(whole.minimum, "all the pool's columns"))
    n_pairs = math.comb(pool.n_classes, 2)
    # A round measures all pairs, which is most of the work if the rows are many.
    measuring = n_pairs * -(-count // 64) // 4 + 10 * min(n_pairs, _SAMPLED_PAIRS)
    total = max(budget.work(_MILLISECONDS), int(budget.effort * _LEAST_ROUNDS * measuring))
    steps_left = int(budget.effort * _STEPS_PER_CHOICE * _count_choices(len(candidates), count))
    spent, best = 0, (-1, 0)
    while True:
        packed = Packed.of(entries[:, chosen], pool.kind)
        pairs = scan(packed, histogram=True, n_jobs=budget.n_jobs, progress=selection.relay)
        if (rank := (pairs.minimum, -int(pairs.histogram[pairs.minimum]))) > best:
            best = rank
            selection.keep(candidates[chosen], pairs.minimum, "swapping columns")
        is_over = spent >= total or steps_left <= 0 or best[0] >= selection.bound.value
        if is_over or not budget.has_time():
            break
        closest = np.array(list(islice(pairs.pairs_at(pairs.minimum), _CLOSEST)))
        watched = _nearest_pairs(packed, closest, _MOST_TERMS // len(candidates), budget.rng)
        swaps = _Swaps(_separations(entries, watched, pool.kind), chosen, best[0] + 1, budget.rng)
        for step in range(_STEPS_OF_A_ROUND + count):
            if swaps.is_covered or not selection.report("swapping columns", spent / total):
                break
            spent, steps_left = spent + swaps.move(step), steps_left - 1
        chosen, spent = swaps.best, spent + measuring
    if n_pairs * len(candidates) <= proofs.MOST_TERMS:
        _prove(selection, candidates, count)


def _count_choices(n_candidates: int, count: int) -> int:
    """Count the subsets, or at least enough of them that no budget could try them all."""
    return min(2**40, math.comb(n_candidates, min(count, n_candidates - count, 40)))


def _nearest_pairs(packed: Packed, closest: Array, most: int, rng: np.random.Generator) -> Array:
    rows = rng.permutation(len(packed))[: 1 + _SAMPLED_PAIRS // packed.words.size]
    table = packed.distances(Packed(packed.words[:, :, rows], packed.metric, packed.length))
    # Each pair is listed once, and no row is paired with itself.
    table[:, rows] = np.where(np.tri(len(rows), dtype=bool), packed.length + 1, table[:, rows])
    totals, most = np.bincount(table.ravel()).cumsum(), min(most, _MOST_WATCHED)
    near = np.flatnonzero(table <= min(packed.length, totals.searchsorted(most)))
    near = rng.permutation(near)
    near = near[np.argsort(table.take(near), kind="stable")[:most]]
    sampled = np.column_stack([rows[near // len(packed)], near % len(packed)])
    return np.unique(np.sort(np.vstack([sampled, closest])), axis=0)


def _separations(entries: Array, pairs: Array, kind: Kind) -> Array:
    """Mark, for each pair of rows, the columns that separate it."""
    first, second = entries[pairs[:, 0]], entries[pairs[:, 1]]
    return np.asarray(first * second < 0 if kind == "ternary" else first != second)


class _Swaps:
    """A choice of columns that moves towards separating each watched pair `goal` times."""

    def __init__(
        self, separates: Array, chosen: Array, goal: int, rng: np.random.Generator
    ) -> None:
        self._by_pair, self._by_column = separates, np.ascontiguousarray(separates.T)
        self._chosen, self._rng = chosen.copy(), rng
        self._lacks = goal - self._by_column[chosen].sum(axis=0, dtype=np.int32)
        self._weights = np.ones(len(separates), dtype=np.float32)
        self._free_at = np.zeros(separates.shape[1], dtype=np.int64)
        self.best, self._least = chosen, self._shortfall()

    @property
    def is_covered(self) -> bool:
        return self._least[0] <= 0

    def _shortfall(self) -> tuple[int, int]:
        worst = int(self._lacks.max())
        return worst, int(np.count_nonzero(self._lacks == worst))

    def move(self, step: int) -> int:
        """Drop the column that the pairs miss least, add the most needed; return the work done."""
        losses, first_work = self._needs(0)
        is_barred = self._free_at[self._chosen] > step
        place = int((losses[self._chosen] + is_barred * losses.max()).argmin())
        self._lacks += self._by_column[self._chosen[place]]
        gains, second_work = self._needs(1)
        gains[self._free_at > step] = -1
        gains[self._chosen] = -2
        entering = int(gains.argmax())
        self._lacks -= self._by_column[entering]
        self._free_at[[self._chosen[place], entering]] = step + 2 + self._rng.integers(2)
        self._chosen[place] = entering
        self._weights += self._lacks > 0
        if (shortfall := self._shortfall()) <= self._least:
            self.best, self._least = self._chosen.copy(), shortfall
        return 50_000 + 3 * len(self._lacks) + first_work + second_work

    def _needs(self, least_lack: int) -> tuple[Array, int]:
        """Sum, for each column, the weights of the needy pairs that it separates."""
        needy = np.flatnonzero(self._lacks >= least_lack)
        work = 30 * len(needy)
        if len(needy) > (most := 64 + _MOST_WEIGHED // len(self._by_column)):
            needy = needy[np.argsort(-self._lacks[needy], kind="stable")[:most]]
        urgency = (self._weights[needy] * (self._lacks[needy] + 1 - least_lack)).astype(float)
        needs = urgency @ self._by_pair[needy]
        return needs + self._rng.random(len(needs)), work + len(needy) * len(needs)


def _prove(selection: Selection, candidates: Array, count: int) -> None:
    pool = selection.pool
    every_pair = np.column_stack(np.triu_indices(pool.n_classes, 1))
    separates = _separations(pool.matrix[:, candidates], every_pair, pool.kind)
    while (wanted := selection.row_distance + 1) <= selection.bound.value:
        if (found := proofs.columns_apart(separates, count, wanted, selection)) is None:
            return
        if len(found):
            selection.keep(candidates[found], wanted, "CP-SAT")
        else:
            selection.limit(Bound(wanted - 1, "CP-SAT, for this pool"))

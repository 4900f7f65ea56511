"""Choose the most rows that keep a distance, or so many rows with the most distance."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import islice

import numpy as np

from codebooks._bounds.rows import Bound
from codebooks._distance.columns import columns_are_trainable
from codebooks._distance.packed import Packed
from codebooks._types import Array
from codebooks.search._run import MILLISECOND
from codebooks.search._selection import proofs
from codebooks.search._selection.independent_sets import Annealing, IndependentSet
from codebooks.search._selection.known_codes import equivalent_codes
from codebooks.search._selection.selection import Selection

_MILLISECONDS = 3000
# A small pool gets only this much work for each pair of rows.
_WORK_PER_PAIR = 2000
_SORTED_COLUMNS = 32
# Annealing seldom doubles a set.
_HOPELESS = 0.5

_THINNING_MILLISECONDS = 300
_MOST_WORDS = 2**24
_MOST_CANDIDATES = 2**13
_STEPS_PER_ROW = 20
_UPHILL_SHARE = 0.02


class RowSearch:
    """Searches among the first copy of each row of the pool."""

    def __init__(self, selection: Selection) -> None:
        self._selection, self._rng, pool = selection, selection.budget.rng, selection.pool
        packed = Packed.of(pool.matrix, pool.kind)
        words = packed.words.reshape(-1, pool.n_classes)
        order = np.lexsort(words)
        is_first = np.append(True, (words[:, order[1:]] != words[:, order[:-1]]).any(axis=0))
        self.rows = np.sort(order[is_first])
        self._entries = pool.matrix[self.rows]
        self._packed = Packed(packed.words.take(self.rows, axis=2), packed.metric, pool.length)

    def most_rows(self, distance: int) -> None:
        selection = self._selection
        sizes = range(2, len(self.rows) + 1)
        most = 1 + bisect_left(sizes, True, key=lambda k: selection.bound_for(k).value < distance)
        selection.notes["most_classes"] = most

        def keep(chosen: Array, step: str = "annealing") -> None:
            if len(chosen) > len(selection.kept):
                selection.keep(self.rows[chosen], distance, step)

        if distance == 1 and selection.pool.kind != "ternary":
            keep(np.arange(len(self.rows)), "every different row")
        else:
            annealing = self._annealing(distance, most, selection.budget.effort, keep)
            annealing.start_from(self._starts(distance))
            annealing.improve()
        while (count := len(selection.kept) + 1) <= most:
            if (found := proofs.rows_apart(self._packed, count, distance, selection)) is None:
                break
            keep(found, "CP-SAT")
            most = selection.notes["most_classes"] = most if len(found) else count - 1
        if len(selection.kept) > 1:
            selection.limit(selection.bound_for(len(selection.kept)))
            if len(selection.kept) == most and selection.measure():
                self._prove(most)

    def farthest_rows(self, count: int) -> None:
        selection = self._selection
        selection.limit(selection.bound_for(count))
        selection.keep(self.rows[:count], int(selection.pool.kind != "ternary"), "the first rows")
        if selection.measure() and count == len(self.rows):
            selection.limit(Bound(selection.row_distance, "the only choice"))
            return
        # One greedy pass for each step of a bisection finds the distance to search on from.
        missed = selection.bound.value + 1
        while (middle := (selection.row_distance + missed) // 2) > selection.row_distance:
            missed = missed if self._reach(count, middle, is_greedy=True) else middle
        while selection.has_gap and self._reach(count, selection.row_distance + 1, is_greedy=False):
            pass
        self._prove(count)
        if selection.row_distance:
            chosen = self.rows.searchsorted(selection.kept)
            chosen = thin_closest_pairs(self._entries, chosen, selection)
            selection.kept = np.sort(self.rows[chosen])

    def _reach(self, count: int, distance: int, *, is_greedy: bool) -> bool:
        selection = self._selection

        def keep(chosen: Array) -> None:
            if len(chosen) >= count:
                step = "a greedy choice" if is_greedy else "annealing"
                selection.keep(self.rows[chosen[:count]], distance, step)
                selection.measure()

        if selection.budget.has_time():
            effort = 0 if is_greedy else selection.budget.effort
            annealing = self._annealing(distance, count, effort, keep)
            annealing.start_from(islice(self._starts(distance), 1 if is_greedy else None))
            if len(annealing.best) >= _HOPELESS * count:
                annealing.improve()
        return selection.row_distance >= distance

    def _prove(self, count: int) -> None:
        ask = partial(proofs.rows_apart, self._packed, count)
        proofs.raise_distance(self._selection, self.rows, ask)

    @cached_property
    def _symbols(self) -> Array:
        """The entries counted from 0. Two signs take two symbols, and three signs take three."""
        is_binary = self._selection.pool.kind == "binary"
        return np.asarray(self._entries - self._entries.min() >> is_binary)

    @cached_property
    def _sorted(self) -> Array:
        """In this order a greedy choice packs tightly, as a lexicode does."""
        return np.lexsort(self._symbols.T[:_SORTED_COLUMNS][::-1])

    def _starts(self, distance: int) -> Iterator[tuple[Array, int]]:
        """Yield orders in which to take the rows, and the work of making each."""
        given = np.arange(len(self.rows))
        yield self._sorted, 0
        if not np.array_equal(given, self._sorted):
            yield given, 0
        if self._selection.pool.kind != "ternary":
            for rows, work in equivalent_codes(self._symbols, distance, self._rng):
                yield np.append(rows, self._sorted), work

    def _annealing(
        self, distance: int, enough: int, effort: float, keep: Callable[[Array], None]
    ) -> Annealing:
        def report(chosen: Array, fraction: float) -> bool:
            keep(chosen)
            return self._selection.report(f"choosing rows at distance {distance}", fraction)

        work = min(_MILLISECONDS * MILLISECOND, _WORK_PER_PAIR * len(self.rows) ** 2)
        graph = IndependentSet(self._packed, self._entries, distance, self._rng)
        return Annealing(graph, enough, int(min(2**62, effort * work)), report)


def thin_closest_pairs(entries: Array, chosen: Array, selection: Selection) -> Array:
    """Exchange chosen rows for others that have no more neighbours at the row distance."""
    kind, distance, rng = selection.pool.kind, selection.row_distance, selection.budget.rng
    count, width = len(chosen), Packed.of(entries[:2], kind).words.size // 2
    room = min(_MOST_CANDIDATES, _MOST_WORDS // (count * width)) - count
    if room <= 0 or not selection.budget.work(_THINNING_MILLISECONDS):
        return chosen
    others = rng.permutation(np.delete(np.arange(len(entries)), chosen))[:room]
    rows = np.append(chosen, others)
    candidates, slots = Packed.of(entries[rows], kind), np.arange(count)
    # A neighbour that is too near costs more than any number at the distance.
    prices = np.zeros(entries.shape[1] + 1, dtype=np.int32)
    prices[:distance], prices[distance] = 2 * count, 1
    costs = np.array([prices[candidates.distances_from(slot)] for slot in range(count)])
    loads = costs.sum(axis=0)

    def rank() -> tuple[bool, int]:
        return columns_are_trainable(entries[rows[slots]], kind), -int(loads[slots].sum())

    best, best_rank = slots.copy(), rank()
    step_work = 30_000 + 10 * width * len(rows) + 5_000 * entries.shape[1]
    most = int(selection.budget.effort * _STEPS_PER_ROW * len(rows)) * step_work
    work = min(selection.budget.work(_THINNING_MILLISECONDS), most)
    for piece in selection.chunks("thinning the closest pairs", work):
        for place in rng.integers(count, size=1 + piece // step_work):
            without = loads - costs[place] + rng.random(len(rows))
            held, without[slots[place]] = int(without[slots[place]]), np.inf
            entering = int(without.argmin())
            if without[entering] < held + 1 + (rng.random() < _UPHILL_SHARE):
                entered = prices[candidates.distances_from(entering)]
                loads += entered - costs[place]
                slots[place], costs[place] = entering, entered
                if (True, -loads[slots].sum()) > best_rank and (new_rank := rank()) > best_rank:
                    best, best_rank = slots.copy(), new_rank
    return np.asarray(rows[best])

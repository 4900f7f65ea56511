"""Tabu search among codebooks of one weight: a move takes a row's one to another column.

A pair of rows that shares m ones too many costs m(m + 1)/2. A pair of columns costs what it lacks
of its goal, and a column what it has too many or too few of ones.
"""

from typing import NamedTuple

import numpy as np

from codebooks._codebook.space import Space
from codebooks._runtime.jit import inline, kernel, random_below, random_state, subroutine
from codebooks._types import Array

_NO_MOVE = 1 << 60
_TENURE = 4


class Rules(NamedTuple):
    most_shared: int  # ones, by two rows
    column_goal: int
    least_load: int  # the range of a column's ones
    most_load: int


class State(NamedTuple):
    bits: Array  # (k, n)
    columns: Array  # (n, k): the same, transposed
    ones: Array  # (k, w): the columns of each row's ones
    free_at: Array  # (k, n): the step at which an entry may change again
    shared: Array  # (k, k) common ones; negative on the diagonal
    row_faults: Array  # (k,): how many rows are too near
    apart: Array  # (n, n) column distances
    tight: Array  # (n,): how many columns are at the goal or nearer
    loads: Array  # (n,)
    counters: Array  # steps made, faults of rows, cost of columns
    random: Array


@inline
def _lack(apart: int, k: int, goal: int) -> int:
    return max(0, goal - min(apart, k - apart))


@inline
def _misload(load: int, rules: Rules) -> int:
    return max(0, rules.least_load - load, load - rules.most_load)


@inline
def _toggle(state: State, rules: Rules, i: int, c: int) -> None:
    """Flip one entry, and update the tables of columns."""
    bits, apart, tight, goal = state.bits[i], state.apart, state.tight, rules.column_goal
    k, cost = len(state.bits), -_misload(state.loads[c], rules)
    for d in range(len(bits)):
        if d != c:
            before = apart[c, d]
            after = apart[c, d] = apart[d, c] = before + (1 if bits[c] == bits[d] else -1)
            cost += _lack(after, k, goal) - _lack(before, k, goal)
            change = (_lack(after, k, goal + 1) > 0) - (_lack(before, k, goal + 1) > 0)
            tight[c] += change
            tight[d] += change
    state.loads[c] += 1 - 2 * bits[c]
    bits[c] = state.columns[c, i] = 1 - bits[c]
    state.counters[2] += cost + _misload(state.loads[c], rules)
    state.free_at[i, c] = state.counters[0] + 2 + random_below(state.random, _TENURE)


@subroutine
def _move(state: State, rules: Rules, i: int, place: int, new: int) -> None:
    old, shared, most = state.ones[i, place], state.shared, rules.most_shared
    for j in range(len(shared)):
        change = state.columns[new, j] - state.columns[old, j]
        if change and j != i:
            fault = (shared[i, j] + change > most) - (shared[i, j] > most)
            shared[i, j] = shared[j, i] = shared[i, j] + change
            state.row_faults[i] += fault
            state.row_faults[j] += fault
            state.counters[1] += fault
    state.ones[i, place] = new
    _toggle(state, rules, i, old)
    _toggle(state, rules, i, new)


@subroutine
def _price_row(state: State, rules: Rules, i: int, prices: Array, both: Array) -> int:
    """Price flipping each entry of a row, and what a swap saves on that; return the work done."""
    bits, ones, goal = state.bits, state.ones, rules.column_goal
    (k, n), row, work = bits.shape, bits[i], 0
    for c in range(n):
        load = state.loads[c]
        prices[c] = _misload(load + 1 - 2 * row[c], rules) - _misload(load, rules)
        for d in range(n if state.tight[c] else 0):
            after = state.apart[c, d] + (1 if row[c] == row[d] else -1)
            prices[c] += (d != c) * (_lack(after, k, goal) - _lack(state.apart[c, d], k, goal))
        work += n * (state.tight[c] > 0)
    for place, c in enumerate(ones[i]):
        for d in range(n):
            both[place, d] = 0
        for d in range(n if state.tight[c] else 0):
            apart = state.apart[c, d]
            both[place, d] = 2 * (_lack(apart - 1, k, goal) - _lack(apart, k, goal))
    for j in range(k):
        excess = state.shared[i, j] - rules.most_shared
        if excess >= 0:
            for c in ones[j]:
                prices[c] += -excess if row[c] else excess + 1
            for place, c in enumerate(ones[i]):
                if bits[j, c]:
                    for d in ones[j]:
                        both[place, d] += 1
            work += ones.shape[1] * (4 + state.shared[i, j])
    return int(work + k + 4 * both.size)


@inline
def _draw_above(values: Array, floor: int, random: Array) -> int:
    index = random_below(random, len(values))
    while values[index] <= floor:
        index = index + 1 if index + 1 < len(values) else 0
    return index


@kernel
def _run(state: State, rules: Rules, work: int) -> int:
    """Move until nothing is at fault or the work is done; return the work spent."""
    (k, n), counters, random = state.bits.shape, state.counters, state.random
    prices, both = np.empty(n, np.int64), np.empty((state.ones.shape[1], n), np.int64)
    spent = 0
    while counters[1] + counters[2] and spent < work:
        counters[0] += 1
        # Part a pair of rows that is too near; for the columns' sake, try any two rows.
        is_pair = random_below(random, counters[1] + counters[2]) < counters[1]
        i, j = random_below(random, k), random_below(random, k)
        if is_pair:
            i = _draw_above(state.row_faults, 0, random)
            j = _draw_above(state.shared[i], rules.most_shared, random)
        best, chosen, place, new = _NO_MOVE, 0, 0, 0
        for row, other in ((i, j), (j, i)):
            spent += 200 + _price_row(state, rules, row, prices, both)
            is_free = state.free_at[row] <= counters[0]
            for slot, c in enumerate(state.ones[row]):
                for d in range(n if is_free[c] and (state.bits[other, c] or not is_pair) else 0):
                    rank = prices[c] + prices[d] - both[slot, d] << 10
                    is_parting = not (is_pair and state.bits[other, d])
                    if rank <= best and is_free[d] and is_parting and not state.bits[row, d]:
                        rank += random_below(random, 1024)
                        if rank < best:
                            best, chosen, place, new = rank, row, slot, d
        price = best >> 10
        if best < _NO_MOVE and (price <= 0 or random_below(random, 1 << min(20, 4 * price)) == 0):
            _move(state, rules, chosen, place, new)
            spent += 3 * k + 10 * n
    return spent


class SwapWalk:
    """It starts from the given entries, and leaves the `frozen` corner as it is."""

    def __init__(
        self, entries: Array, space: Space, rng: np.random.Generator, frozen: tuple[int, int]
    ) -> None:
        (k, n), bits = entries.shape, entries > 0
        # The work grows with the number of ones, so a heavy code is searched as its complement.
        self._sign = 1 if 2 * bits[0].sum() <= n else -1
        bits, self._is_balanced = entries == self._sign, space.balanced
        reals, loads = bits.astype(np.float32), bits.sum(axis=0)
        shared = (reals @ reals.T).astype(np.int32)
        np.fill_diagonal(shared, -1)
        self.state = State(
            bits=bits.astype(np.int8, order="C"),
            columns=bits.T.astype(np.int8, order="C"),
            ones=np.nonzero(bits)[1].reshape(k, -1).astype(np.uint32),
            free_at=np.zeros((k, n), dtype=np.int64),
            shared=shared,
            row_faults=np.zeros(k, dtype=np.int64),
            apart=(loads + loads[:, None] - 2 * (reals.T @ reals)).astype(np.int32),
            tight=np.zeros(n, dtype=np.int64),
            loads=loads,
            counters=np.zeros(3, dtype=np.int64),
            random=random_state(rng),
        )
        self.state.free_at[: frozen[0], : frozen[1]] = np.iinfo(np.int64).max
        self._rules = Rules(0, 0, 0, 0)

    @property
    def entries(self) -> Array:
        return np.asarray(self._sign * (2 * self.state.bits - 1))

    @property
    def is_done(self) -> bool:
        return not self.state.counters[1:].any()

    def aim(self, row_goal: int, column_goal: int) -> None:
        state, (k, weight) = self.state, self.state.ones.shape
        least = k // 2 if self._is_balanced else 1
        self._rules = Rules(weight - (row_goal + 1) // 2, column_goal, least, k - least)
        state.row_faults[:] = (state.shared > self._rules.most_shared).sum(axis=1)
        lacks = column_goal - np.minimum(state.apart, k - state.apart)
        np.fill_diagonal(lacks, -1)
        state.tight[:] = (lacks >= 0).sum(axis=1)
        misloads = least - np.minimum(state.loads, k - state.loads)
        state.counters[1] = state.row_faults.sum() // 2
        state.counters[2] = lacks.clip(0).sum() // 2 + misloads.clip(0).sum()

    def advance(self, work: int) -> int:
        """Work towards the goals, for about so long; return the work spent."""
        return _run(self.state, self._rules, work)

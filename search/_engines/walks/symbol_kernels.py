"""The inner loop of tabu search, for binary, ternary and q-ary codebooks alike.

A pair of rows, or of columns, that falls m short of its goal costs m(m + 1)/2. The table
`cost[i, c, s]` holds what entry (i, c) would add to that with symbol s, up to a constant, so a
move is priced by a subtraction, and made by updating only the pairs near their goal.
"""

from typing import NamedTuple

import numpy as np

from codebooks._runtime.jit import inline, kernel, random_below, subroutine
from codebooks._types import Array

_NO_MOVE = 1 << 60
_PARTNERS = 48
_TENURE = 3


class Rules(NamedTuple):
    row_goal: int
    column_goal: int  # 0 leaves the column tables unused
    blank: int  # the symbol that separates nothing, or -1
    least_cover: int  # the range of a row's entries that are not blank
    most_cover: int


class State(NamedTuple):
    symbols: Array  # (k, n)
    cost: Array  # (k, n, q)
    free_at: Array  # (k, n): the step at which an entry may change again
    rows: Array  # (k, k) distances
    row_faults: Array  # (k,): how many rows are too near
    columns: Array  # (2, n, n) distances, under each of two renamings of the symbols
    column_faults: Array  # (n,)
    renamed: Array  # (2, n, n, q): the symbol of one column that matches a symbol of another
    room: Array  # (n, q, 2): how many entries each group may lose, and gain
    cover: Array  # (k,)
    keys: Array  # (k,) random
    sums: Array  # (n, q): the keys of each group
    hashes: Array  # (n,): equal for columns that pose the same problem
    counters: Array  # steps made, faults left
    random: Array


@inline
def _separates(first: int, second: int, blank: int) -> int:
    return int((first != second) & (first != blank) & (second != blank))


@inline
def _charge(cost: Array, row: int, column: int, other: int, blank: int, amount: int) -> None:
    """Make it dearer for an entry not to be separated from the symbol `other`."""
    if other != blank:
        cost[row, column, other] += amount
        if blank >= 0:
            cost[row, column, blank] += amount


@inline
def _worth(goal: int, distance: int, separated: int) -> int:
    """Return what it is worth to a pair that one given position separates it."""
    return max(0, goal - distance + separated)


@subroutine
def _reprice_rows(
    symbols: Array, cost: Array, blank: int, i: int, j: int, apart: int, together: int
) -> None:
    for c in range(symbols.shape[1]):
        a, b = symbols[i, c], symbols[j, c]
        amount = apart if _separates(a, b, blank) else together
        _charge(cost, i, c, b, blank, amount)
        _charge(cost, j, c, a, blank, amount)


@subroutine
def _reprice_columns(
    symbols: Array, cost: Array, renamed: Array, c: int, d: int, apart: int, together: int
) -> None:
    for i in range(len(symbols)):
        match = renamed[c, d, symbols[i, d]]
        amount = together if symbols[i, c] == match else apart
        cost[i, c, match] += amount
        cost[i, d, renamed[d, c, symbols[i, c]]] += amount


@inline
def _mix(total: np.uint64) -> np.uint64:
    total = (total ^ total >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
    return total ^ total >> np.uint64(29)


@inline
def _hash_after(sums: Array, c: int, old: int, new: int, key: np.uint64, blank: int) -> np.uint64:
    """Return the change in a column's hash when `key` moves from one group to another."""
    change = np.uint64(0)
    if old != blank:
        change += _mix(sums[c, old] - key) - _mix(sums[c, old])
    if new != blank:
        change += _mix(sums[c, new] + key) - _mix(sums[c, new])
    return change


@kernel
def load(state: State, rules: Rules, first: int, last: int) -> None:
    """Price the rows and then the columns, from `first` to `last`, into cleared tables."""
    symbols, cost, rows, columns = state.symbols, state.cost, state.rows, state.columns
    k = len(symbols)
    for i in range(first, min(last, k)):
        for j in range(i):
            short = rules.row_goal - rows[i, j]
            if short >= 0:
                _reprice_rows(symbols, cost, rules.blank, i, j, short + 1, short)
                _count_fault(state.row_faults, state.counters, i, j, int(short > 0))
    for c in range(max(0, first - k), last - k):
        for symbol in range(state.sums.shape[1]):
            if symbol != rules.blank:
                state.hashes[c] += _mix(state.sums[c, symbol])
        for slot in range(2 if rules.column_goal else 0):
            for d in range(c):
                short = rules.column_goal - columns[slot, c, d]
                if short >= 0:
                    _reprice_columns(symbols, cost, state.renamed[slot], c, d, short + 1, short)
                    _count_fault(state.column_faults, state.counters, c, d, int(short > 0))


@inline
def _count_fault(faults: Array, counters: Array, first: int, second: int, change: int) -> None:
    faults[first] += change
    faults[second] += change
    counters[1] += change


@subroutine
def _change(state: State, rules: Rules, i: int, c: int, new: int) -> int:
    """Set one entry, update every table, and return the work done."""
    symbols, cost, rows, columns = state.symbols, state.cost, state.rows, state.columns
    renamed, counters, row_faults = state.renamed, state.counters, state.row_faults
    (k, n), old, blank, goal = symbols.shape, symbols[i, c], rules.blank, rules.row_goal
    work = 3 * k
    for j in range(k):
        before, other = rows[i, j], symbols[j, c]
        was = _separates(old, other, blank)
        after = before - was + _separates(new, other, blank)
        rows[i, j] = rows[j, i] = after if j != i else before
        if min(before, after) > goal:
            continue
        undone = 0
        if after != before:
            apart = _worth(goal, after, 1) - _worth(goal, before, 1)
            together = _worth(goal, after, 0) - _worth(goal, before, 0)
            _reprice_rows(symbols, cost, blank, i, j, apart, together)
            _count_fault(row_faults, counters, i, j, int(after < goal) - int(before < goal))
            # What column c itself is worth to the pair has not changed.
            undone, work = apart if was else together, work + 3 * n + 20
        _charge(cost, i, c, other, blank, -undone)
        _charge(cost, j, c, old, blank, -undone - _worth(goal, before, was))
        _charge(cost, j, c, new, blank, _worth(goal, before, was))
    goal = rules.column_goal
    for slot in range(2 if goal else 0):
        work += 4 * n
        for d in range(n):
            before, match = columns[slot, c, d], renamed[slot, c, d, symbols[i, d]]
            was = int(old != match)
            after = before - was + int(new != match)
            columns[slot, c, d] = columns[slot, d, c] = after if d != c else before
            if min(before, after) > goal:
                continue
            undone = 0
            if after != before:
                apart = _worth(goal, after, 1) - _worth(goal, before, 1)
                together = _worth(goal, after, 0) - _worth(goal, before, 0)
                _reprice_columns(symbols, cost, renamed[slot], c, d, apart, together)
                _count_fault(
                    state.column_faults, counters, c, d, int(after < goal) - int(before < goal)
                )
                undone, work = apart if was else together, work + 4 * k + 20
            cost[i, c, match] -= undone
            cost[i, d, renamed[slot, d, c, old]] -= undone + _worth(goal, before, was)
            cost[i, d, renamed[slot, d, c, new]] += _worth(goal, before, was)
    symbols[i, c] = new
    state.hashes[c] += _hash_after(state.sums, c, old, new, state.keys[i], blank)
    state.sums[c, old] -= state.keys[i]
    state.sums[c, new] += state.keys[i]
    for side in range(2):
        state.room[c, old, side] += 2 * side - 1
        state.room[c, new, side] -= 2 * side - 1
    state.cover[i] += int(new != blank) - int(old != blank)
    return int(work)


@inline
def _draw_from(values: Array, low: int, high: int, random: Array) -> int:
    """Return the index of one of the values from `low` to `high`."""
    index = random_below(random, len(values))
    while not low <= values[index] <= high:
        index = index + 1 if index + 1 < len(values) else 0
    return index


@subroutine
def _suspects(state: State, rules: Rules, cells: Array) -> int:
    """Pick a pair that is too near, and list the entries in which it is not separated."""
    symbols, random = state.symbols, state.random
    count = row_faults = 0
    for faults in state.row_faults:
        row_faults += faults
    if random_below(random, 2 * state.counters[1]) < row_faults:
        i = _draw_from(state.row_faults, 1, _NO_MOVE, random)
        j = _draw_from(state.rows[i], 0, rules.row_goal - 1, random)
        for c in range(symbols.shape[1]):
            cells[count, 0], cells[count, 1], cells[count + 1, 0], cells[count + 1, 1] = i, c, j, c
            count += 2 - 2 * _separates(symbols[i, c], symbols[j, c], rules.blank)
    else:
        c, n = _draw_from(state.column_faults, 1, _NO_MOVE, random), symbols.shape[1]
        slot, d = random_below(random, 2), random_below(random, n)
        while state.columns[slot, c, d] >= rules.column_goal:
            slot, d = 1 - slot, (d + slot) % n
        for i in range(len(symbols)):
            cells[count, 0], cells[count, 1], cells[count + 1, 0], cells[count + 1, 1] = i, c, i, d
            count += 2 * int(symbols[i, c] == state.renamed[slot, c, d, symbols[i, d]])
    return count


@subroutine
def _choose(state: State, rules: Rules, cells: Array, count: int, move: Array) -> None:
    """Find the cheapest flip or swap of a listed entry; `move` is rank, i, c, new, j, old."""
    symbols, cost, free_at, rows = state.symbols, state.cost, state.free_at, state.rows
    room, cover, sums, keys, hashes = state.room, state.cover, state.sums, state.keys, state.hashes
    (k, _, q), step, blank, random = cost.shape, state.counters[0], rules.blank, state.random
    for cell in range(count):
        i, c = cells[cell, 0], cells[cell, 1]
        if free_at[i, c] > step:
            continue
        old, j = symbols[i, c], random_below(random, k)
        for option in range(q + min(k, _PARTNERS)):
            is_swap = option >= q
            j = j + 1 if j + 1 < k else 0
            new = symbols[j, c] if is_swap else option
            price = cost[i, c, new] - cost[i, c, old]
            if is_swap:
                price += cost[j, c, old] - cost[j, c, new]
                price -= 2 * _separates(old, new, blank) * _worth(rules.row_goal, rows[i, j], 1)
            if price << 10 > move[0] or new == old:
                continue
            gained = int(new != blank) - int(old != blank)
            is_allowed = rules.least_cover <= cover[i] + gained <= rules.most_cover
            if is_swap:
                is_allowed &= rules.least_cover <= cover[j] - gained <= rules.most_cover
                is_allowed &= free_at[j, c] <= step
            else:
                is_allowed &= (room[c, old, 0] > 0) & (room[c, new, 1] > 0)
            rank = (price << 10) + random_below(random, 1024)
            if is_allowed and rank < move[0]:
                key = keys[i] - keys[j] if is_swap else keys[i]
                hashed, repeats = hashes[c] + _hash_after(sums, c, old, new, key, blank), 0
                for d in range(len(hashes)):
                    repeats += hashes[d] == hashed
                if not repeats:
                    move[0], move[1], move[2], move[3] = rank, i, c, new
                    move[4], move[5] = j if is_swap else -1, old


@kernel
def run(state: State, rules: Rules, work: int) -> int:
    """Move until no pair is too near or the work is done; return the work spent."""
    k, n, q = state.cost.shape
    cells, move = np.empty((2 * max(k, n) + 2, 2), np.int64), np.empty(6, np.int64)
    spent = 0
    while state.counters[1] and spent < work:
        state.counters[0] += 1
        move[0] = _NO_MOVE
        count = _suspects(state, rules, cells)
        _choose(state, rules, cells, count, move)
        spent += 600 + 2 * (k + n) + 4 * count * (q + min(k, _PARTNERS))
        if move[0] == _NO_MOVE:
            continue
        c, old = move[2], move[5]
        for row, symbol in ((move[1], move[3]), (move[4], old)):
            if row >= 0:
                spent += _change(state, rules, row, c, symbol)
                state.free_at[row, c] = state.counters[0] + 2 + random_below(state.random, _TENURE)
    return spent

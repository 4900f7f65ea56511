"""Tabu search for a set of items whose weights, summed, reach a goal in every position.

The items are orbits of columns, and the positions codewords. `by_item` holds the weights in bytes,
and `by_need` its transpose.
"""

import numpy as np

from codebooks._runtime.jit import kernel, random_below
from codebooks._types import Array

SLOTS_PER_STEP = 32
_FULL_EVALUATIONS = 24


@kernel
def _deficit(needs: Array, weights: Array) -> int:
    total = np.int32(0)
    for i in range(len(needs)):
        total = np.int32(total + np.uint8(max(needs[i], weights[i]) - weights[i]))
    return int(total)


@kernel
def _screen(needs: Array, by_need: Array, first: int, partial: Array) -> None:
    """Sum each candidate's deficit over the largest needs only: a cheap lower bound."""
    tally = np.zeros(256, np.int64)
    for need in needs:
        tally[need] += 1
    wanted, threshold = 24 + len(needs) // 12, 256
    room = wanted
    while threshold > 1 and room > 0:
        threshold -= 1
        room -= tally[threshold]
    ties = tally[threshold] + room
    for candidate in range(len(partial)):
        partial[candidate] = 0
    for index in range(len(needs)):
        need = needs[index]
        if need < threshold or (need == threshold and ties <= 0):
            continue
        ties -= need == threshold
        row = by_need[index, first:]
        for candidate in range(len(partial)):
            partial[candidate] += np.uint8(max(need, row[candidate]) - row[candidate])


@kernel
def select(
    by_item: Array,
    by_need: Array,
    chosen: Array,
    ranges: Array,
    goal: int,
    steps: int,
    state: Array,
) -> int:
    """Swap items within their slots' ranges; leave the best choice, and return its deficit."""
    n_items, n_needs = by_item.shape
    current, totals = chosen.copy(), np.zeros(n_needs, np.int16)
    free_at = np.zeros(n_items, np.int64)
    slot_free_at = np.zeros(len(chosen), np.int64)
    needs, screened = np.empty(n_needs, np.uint8), np.empty(n_items, np.uint16)
    for item in current:
        free_at[item] = steps
        for index in range(n_needs):
            totals[index] += by_item[item, index]
    best = 0
    for index in range(n_needs):
        best += max(0, goal - totals[index])
    for step in range(steps):
        if best == 0:
            break
        least, best_slot, best_item = 1 << 30, -1, -1
        for slot in range(len(current)):
            if slot_free_at[slot] > step or random_below(state, len(current)) >= SLOTS_PER_STEP:
                continue
            leaving = by_item[current[slot]]
            for index in range(n_needs):
                needs[index] = min(255, max(0, goal - totals[index] + leaving[index]))
            first = ranges[slot, 0]
            partial = screened[: ranges[slot, 1] - first]
            _screen(needs, by_need, first, partial)
            for candidate in range(len(partial)):
                if free_at[first + candidate] > step:
                    partial[candidate] = 65535
            for _ in range(_FULL_EVALUATIONS):
                floor = np.uint16(65535)
                for value in partial:
                    floor = min(floor, value)
                if floor >= min(least, 65535):
                    break
                candidate = random_below(state, len(partial))
                while partial[candidate] != floor:
                    candidate = candidate + 1 if candidate + 1 < len(partial) else 0
                partial[candidate] = 65535
                deficit = _deficit(needs, by_item[first + candidate])
                if deficit < least:
                    least, best_slot, best_item = deficit, slot, first + candidate
        if best_slot < 0:
            continue
        left = current[best_slot]
        for index in range(n_needs):
            totals[index] += np.int16(by_item[best_item, index]) - by_item[left, index]
        current[best_slot], free_at[best_item] = best_item, steps
        free_at[left] = step + 2 + random_below(state, 5)
        slot_free_at[best_slot] = step + 1 + random_below(state, 2)
        if least <= best:
            best = least
            for slot in range(len(current)):
                chosen[slot] = current[slot]
    return best

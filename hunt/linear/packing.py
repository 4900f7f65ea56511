"""Pack as many columns as possible, in whole orbits, with no hyperplane holding too many."""

import numpy as np

from codebooks._runtime.jit import kernel, random_below, random_state
from codebooks._types import Array
from hunt.linear.orbits import Orbits

HOPELESS = 1 << 30
_BLOCK = 128
_MAX_PENALTY = 2000


def pack(orbits: Orbits, length: int, distance: int, longest: int, work: int) -> tuple[Array, int]:
    """Return orbits at least this good, if any are found, and the least overflow seen."""
    usable = np.flatnonzero(orbits.loads.max(axis=1) <= length - distance)
    if orbits.sizes[usable].sum() < length:
        return usable[:0], HOPELESS
    step_cost = (len(usable) + 20) * (orbits.loads.shape[1] + 60)
    steps = min(len(usable) ** 2 * 8, 40 + work // step_cost)
    state = random_state(np.random.default_rng([length, distance, work]))
    problem = orbits.loads[usable], orbits.sizes[usable], length - distance
    is_chosen, overflow = _pack(*problem, length, longest, steps, state)
    return usable[is_chosen], overflow


@kernel
def _overflow(loads: Array, room: Array, penalties: Array, limit: float) -> int:
    """Sum the penalties for what does not fit in the room, but stop once they pass `limit`."""
    total = 0
    for start in range(0, len(loads), _BLOCK):
        some_loads, some_room = loads[start : start + _BLOCK], room[start : start + _BLOCK]
        some_penalties, part = penalties[start : start + _BLOCK], np.int32(0)
        for i in range(len(some_loads)):
            excess = np.int16(max(some_loads[i], some_room[i]) - some_room[i])
            part = np.int32(part + np.int32(excess) * np.int32(some_penalties[i]))
        total += int(part)
        if total > limit:
            break
    return total


@kernel
def _pack(
    loads: Array, sizes: Array, capacity: int, goal: int, longest: int, steps: int, state: Array
) -> tuple[Array, int]:
    """Return the largest packing of `goal` or more columns found, and the least overflow seen.

    Orbits are added until the goal is met, and dropped until it is not. A hyperplane's penalty
    grows for as long as it overflows, which drives the search out of local minima.
    """
    n_orbits, n_hyperplanes = loads.shape
    totals, room = np.zeros(n_hyperplanes, np.int16), np.empty(n_hyperplanes, np.uint8)
    penalties = np.ones(n_hyperplanes, np.int16)
    inside, best = np.zeros(n_orbits, np.bool_), np.zeros(n_orbits, np.bool_)
    free_at, length, nearest = np.zeros(n_orbits, np.int64), 0, HOPELESS
    for step in range(steps):
        is_adding, choice, least = length < goal, -1, np.inf
        for i in range(n_hyperplanes):
            spare = capacity - totals[i]
            room[i] = min(255, max(0, spare if is_adding else -spare))
        offset = random_below(state, n_orbits)
        for turn in range(offset, offset + n_orbits):
            orbit = turn if turn < n_orbits else turn - n_orbits
            if inside[orbit] == is_adding or free_at[orbit] > step:
                continue
            if is_adding:
                gain = min(sizes[orbit], goal - length)
                # The constant prefers long orbits among those that fit.
                cost = (_overflow(loads[orbit], room, penalties, least * gain) + 0.5) / gain
            else:
                relief = 0
                for i in range(n_hyperplanes):
                    relief += min(loads[orbit, i], room[i]) * penalties[i]
                cost = -relief / sizes[orbit]
            if cost < least:
                choice, least = orbit, cost
        if choice < 0:
            continue
        sign, overflow = 1 if is_adding else -1, 0
        inside[choice], length = is_adding, length + sign * sizes[choice]
        free_at[choice] = step + 2 + random_below(state, 2 if is_adding else 8)
        for i in range(n_hyperplanes):
            totals[i] += sign * loads[choice, i]
            overflow += max(0, totals[i] - capacity)
        if length < goal:
            continue
        nearest = min(nearest, overflow)
        if overflow == 0:
            for orbit in range(n_orbits):
                best[orbit] = inside[orbit]
            if length >= longest:
                break
            goal = length + 1
        for i in range(n_hyperplanes):
            penalties[i] += totals[i] > capacity
        if step % 64 == 0 and penalties.max() > _MAX_PENALTY:
            for i in range(n_hyperplanes):
                penalties[i] = (penalties[i] + 1) // 2
    return best, nearest

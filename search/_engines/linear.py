"""Search for a binary linear code: column by column, and then among quasi-cyclic codes.

A cyclic shift splits the possible columns into orbits, and the messages too. An orbit of columns
adds the same weight to every message of an orbit, so choosing whole orbits is a small covering
problem (Chen, 1994). A column is held as an integer, with the first row as its lowest bit.
"""

from collections.abc import Callable

import numpy as np

from codebooks._distance.transform import span
from codebooks._generators.algebra import cyclic, linear
from codebooks._generators.algebra.column_walk import ColumnWalk
from codebooks._runtime.jit import random_state
from codebooks._types import Array
from codebooks.search._engines.cover import select

MAX_LENGTH = 2048
_MAX_CYCLIC_DIMENSION = 14
_LONGEST_SHIFT = 255
_MOST_ORBITS = 1024
_SWAPS = 20
_SHARE_OF_THE_WALK = 0.25


def improve_linear(
    start: Array,
    length: int,
    work: int,
    rng: np.random.Generator,
    keep_going: Callable[[float], bool],
) -> Array | None:
    """Return the best generator matrix found, if the work sufficed to reach the length."""
    dimension, distinct = len(start), np.setdiff1d(linear.column_numbers(start), [0])
    walk, best, distance = ColumnWalk(linear.binary_rows(distinct, dimension), rng), None, 0
    spent, step_work = 0, 30_000 + (8 << dimension)
    share = _SHARE_OF_THE_WALK if dimension <= _MAX_CYCLIC_DIMENSION else 1
    while spent < work and keep_going(spent / work):
        if spent >= share * work and len(walk) == length:
            columns, cost = _quasi_cyclic(dimension, length, distance + 1, rng)
            walk, spent = ColumnWalk(linear.binary_rows(columns, dimension), rng), spent + cost
        else:
            (walk.drop if len(walk) > length else walk.add)()
            spent += step_work
        if len(walk) == length and walk.distance > distance:
            best, distance = walk.generator(), walk.distance
    return best


def _quasi_cyclic(
    dimension: int, length: int, goal: int, rng: np.random.Generator
) -> tuple[Array, int]:
    """Choose orbits of about `length` columns. Return those, and the work that it took."""
    period, shift = _random_shift(dimension, length, rng)
    orbits, messages = _orbits(shift, period), _orbits(shift.T, period)[:, 0]
    is_full = (orbits[:, 1:] != orbits[:, :1]).all(axis=1)
    orbits = rng.permutation(orbits[is_full])[:_MOST_ORBITS]
    weights = np.zeros((len(orbits), len(messages)), dtype=np.uint8)
    for columns in orbits.T:
        weights += np.bitwise_count(columns[:, None] & messages) & 1
    chosen = np.arange(min(len(orbits), round(length / period)))
    goal += (len(chosen) * period - length) // 2
    ranges = np.tile([0, len(orbits)], (len(chosen), 1))
    select(weights, weights.T.copy(), chosen, ranges, goal, _SWAPS, random_state(rng))
    swapping = _SWAPS * len(chosen) * (len(orbits) + 200) * (len(messages) + 400) // 160
    return orbits[chosen].ravel(), 500_000 + period * (weights.size + (4 << dimension)) + swapping


def _random_shift(dimension: int, length: int, rng: np.random.Generator) -> tuple[int, Array]:
    """Return a period, and the matrix that multiplies by x modulo a divisor of x^period - 1."""
    while True:
        period = 2 * int(rng.integers(3, min(_LONGEST_SHIFT, length // 2) // 2 + 1)) + 1
        cosets, leaders, room = cyclic.cyclotomic_cosets(period), [], dimension
        if len(cosets[1]) > dimension or min(length % period, -length % period) > 32:
            continue
        for index in [1, *rng.permutation(len(cosets))]:
            if len(cosets[index]) <= room and cosets[index][0] not in leaders:
                leaders.append(cosets[index][0])
                room -= len(cosets[index])
        if not room:
            check = cyclic.multiply(cyclic.minimal_polynomial(period, each) for each in leaders)
            return period, cyclic.powers_modulo(check, dimension + 1)[1:]


def _orbits(shift: Array, period: int) -> Array:
    """Return a row of `period` images for each orbit of non-zero vectors."""
    images = span(linear.column_numbers(shift.T)).astype(np.uint16)
    powers = [np.arange(len(images), dtype=np.uint16)]
    for _ in range(period - 1):
        powers.append(images[powers[-1]])
    table = np.array(powers)
    return np.asarray(table[:, table.min(axis=0) == table[0]].T[1:])

"""A short search for a linear code, for sizes that the catalogue does not hold."""

from collections.abc import Callable

import numpy as np

from codebooks._generators.algebra import linear
from codebooks._generators.algebra.column_walk import ColumnWalk
from codebooks._types import Array
from codebooks.search._linear.orbits import FieldOrbits

MAX_LENGTH = 2048
_MAX_ORBIT_DIMENSION = 14


def improve_linear(
    start: Array,
    length: int,
    work: int,
    rng: np.random.Generator,
    keep_going: Callable[[float], bool],
) -> Array | None:
    """Walk from `start` to `length` columns, swap columns there, then try groups."""
    dimension, distinct = len(start), np.setdiff1d(linear.column_numbers(start), [0])
    walk, best, distance = ColumnWalk(linear.binary_rows(distinct, dimension), rng), None, 0
    step_work = 30_000 + (8 << dimension)
    tries_groups = dimension <= _MAX_ORBIT_DIMENSION
    for spent in range(0, work // 2 if tries_groups else work, step_work):
        if not keep_going(spent / work):
            return best
        (walk.drop if len(walk) > length else walk.add)()
        if len(walk) == length and walk.distance > distance:
            best, distance = walk.generator(), walk.distance
    spent = work // 2
    while tries_groups and spent < work and keep_going(spent / work):
        orbits = FieldOrbits(2, dimension, int(rng.integers(2**32)))
        spent += 2_000_000
        if 0 < len(chosen := orbits.draw(length, rng)) <= 64:
            missing = length - int(orbits.sizes[chosen].sum())
            orbits.swap(chosen, distance + 1 - missing // 2, 20, rng)
            spent += (100 + 20 * len(chosen)) * orbits.swap_cost + min(missing, 32) * step_work
            walk = ColumnWalk(orbits.generator(chosen), rng)
            for _ in range(min(missing, 32)):
                walk.add()
            if walk.distance > distance:
                best, distance = walk.generator(), walk.distance
    return best

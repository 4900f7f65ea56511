"""A short orbit search, for shapes that the catalogue does not hold."""

import math
from collections.abc import Callable

import numpy as np

from codebooks._generators.algebra.permutations import Group
from codebooks.search._engines.packing.code import MAX_LENGTH, InvariantCode, Shape, improved
from codebooks.search._engines.packing.groups import random_group

_MAX_WORDS = 70_000_000
_MAX_SHARED_SETS = 2_000_000
_MAX_SUBSETS_OF_A_WORD = 500
_MOST_ORBITS = 20_000
_WORK_PER_TRY = 2_000_000
_SETUP_WORK = 8_000_000
_RELAXED_BELOW = 0.3


def fits(shape: Shape) -> bool:
    return (
        shape.length <= MAX_LENGTH
        and shape.shared > 1
        and shape.n_words <= _MAX_WORDS
        and math.comb(shape.length, shape.shared) <= _MAX_SHARED_SETS
        and math.comb(shape.weight, shape.shared) <= _MAX_SUBSETS_OF_A_WORD
    )


def search(
    shape: Shape, size: int, work: int, rng: np.random.Generator, report: Callable[[float], bool]
) -> InvariantCode:
    """Try random groups, then relax the best code's symmetry, until it has `size` words."""
    best = InvariantCode.empty(shape, Group.of(shape.length))
    least = min(200, max(3, shape.n_words // _MOST_ORBITS))
    cost = _WORK_PER_TRY + _SETUP_WORK + 2 * shape.n_words
    tries = work // cost
    for attempt in range(tries):
        is_hopeless = 3 * attempt > tries + 3 and len(best) < 0.6 * size
        if len(best) >= size or is_hopeless or not report(attempt / tries):
            break
        if attempt < (1 - _RELAXED_BELOW) * tries:
            orders = range(least, max(20 * least, 2 * size))
            start = InvariantCode.empty(shape, random_group(shape.length, orders, rng))
        else:
            start = best.under(best.group.random_subgroup(int(rng.integers(1, 5)), rng))
        best = max(best, improved(start, _WORK_PER_TRY, rng), key=len)
    return best

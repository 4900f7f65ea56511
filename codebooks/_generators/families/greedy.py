"""Long linear codes over GF(q), grown from a short one by the best column at each step."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from codebooks._generators.algebra.field_codes import FieldCode
from codebooks._generators.algebra.projective import PointWalk, projective_space
from codebooks._types import Array

_CANDIDATES = 4096
_MAX_STEPS = 2048
_MAX_POINTS = 2**21
_WORK = 2**27


def grown_codes(order: int, start: Array, length: int) -> Iterator[FieldCode]:
    """Yield the codes on the way from this generator matrix to `length` columns.

    The way is the same whatever the length, so a longer code contains each shorter one.
    """
    n_points = (order ** len(start) - 1) // (order - 1)
    steps = min(min(length, n_points) - start.shape[1], _MAX_STEPS, _WORK // n_points)
    if steps <= 0 or n_points > _MAX_POINTS:
        return
    space, rng = projective_space(order, len(start)), np.random.default_rng(0)
    candidates = rng.choice(n_points, min(n_points, _CANDIDATES), replace=False)
    walk = PointWalk(space, space.points(start.T), 3, rng, candidates)

    def generator(count: int) -> Array:
        return space.vectors(np.array(walk.points[:count])).T

    for _ in range(steps):
        before = walk.distance
        walk.add()
        if walk.distance > before:
            count = len(walk.points)
            yield FieldCode("greedy", count, walk.distance, partial(generator, count))

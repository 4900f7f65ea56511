"""Linear codes over GF(q): Reed-Solomon, simplex, Reed-Muller, BCH, and codes grown greedily."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeAlias

import numpy as np

from codebooks._generators.algebra import linear
from codebooks._generators.algebra.code import Code
from codebooks._generators.algebra.cyclic import cyclic_code, cyclotomic_cosets
from codebooks._generators.algebra.projective import Incidence, PointWalk, ProjectiveSpace
from codebooks._generators.assembly.plan import Block
from codebooks._types import Array

_MAX_FIELD = 2**12
_CANDIDATES = 4096
_MAX_STEPS = 2048
_MAX_POINTS = 2**21
_WORK = 2**27

_Generator: TypeAlias = Callable[[], Array]


def blocks(order: int, dimension: int, longest: int) -> Iterator[Block]:
    """Yield the algebraic codes, none much past `longest`."""
    block, short = partial(_block, order, dimension), short_code(order, dimension)
    name, length = "Reed-Solomon" if dimension <= order else "single-check", short.shape[1]
    yield block(name, length, length - dimension + 1, short.copy)
    points, affine = (order**dimension - 1) // (order - 1), order ** (dimension - 1)
    if dimension > 2 and points <= 2 * longest:
        simplex = partial(linear.simplex, dimension, order)
        yield block("simplex", points, affine, simplex)
        yield block("Reed-Muller", affine, affine - affine // order, lambda: simplex()[:, :affine])
    for degree in range(2, 13):
        if order**degree <= _MAX_FIELD:
            yield from _bch_blocks(order, degree, dimension, 2 * longest)


def short_code(order: int, dimension: int) -> Array:
    """Return the longest code known that meets Singleton's bound."""
    if dimension <= order:
        return linear.reed_solomon(dimension, order)
    return linear.single_check(dimension)


def _block(
    order: int, dimension: int, name: str, length: int, distance: int, rows: _Generator
) -> Block:
    return Block(
        f"{name} code over GF({order})",
        length,
        order**dimension,
        distance,
        lambda _: Code.spanned(rows(), distance, order),
        order,
        is_linear=True,
        is_sound=lambda: linear.is_projective(rows(), order),
    )


def _bch_blocks(order: int, degree: int, dimension: int, longest: int) -> Iterator[Block]:
    """For each length, the BCH code with the longest run of zeros that leaves the dimension."""
    cycle = order**degree - 1
    for length in range(order + 2, min(cycle, longest) + 1):
        if cycle % length or len(cyclotomic_cosets(length, order)[1]) != degree:
            continue
        cosets = cyclotomic_cosets(length, order)
        sizes, starts = np.array([len(coset) for coset in cosets]), np.arange(min(length, 64))
        # A run of zeros from each start first meets each coset at this offset.
        offsets = (np.concatenate(cosets) - starts[:, None]) % length
        offsets = np.minimum.reduceat(offsets, np.cumsum(sizes) - sizes, axis=1)
        farthest = np.argsort(-offsets, axis=1, kind="stable")
        totals = np.cumsum(sizes[farthest], axis=1)
        last = (totals >= dimension).argmax(axis=1)
        runs, spares = offsets[starts, farthest[starts, last]], totals[starts, last] - dimension
        best = int((runs * length + spares).argmax())
        if spares[best] >= 0 and runs[best] > 1:
            kept = [cosets[index][0] for index in farthest[best, : last[best] + 1]]
            rows = partial(cyclic_code, length, kept, dimension, order)
            shortened, distance = length - int(spares[best]), int(runs[best]) + 1
            yield _block(order, dimension, "BCH", shortened, distance, rows)


def grown_blocks(order: int, start: Array, length: int) -> Iterator[Block]:
    """Yield the codes on the way from this generator matrix to `length` columns.

    The way is the same whatever the length, so a longer code contains each shorter one.
    """
    n_points = (order ** len(start) - 1) // (order - 1)
    steps = min(min(length, n_points) - start.shape[1], _MAX_STEPS, _WORK // n_points)
    if steps <= 0 or n_points > _MAX_POINTS:
        return
    space, rng = ProjectiveSpace(order, len(start)), np.random.default_rng(0)
    candidates = rng.choice(n_points, min(n_points, _CANDIDATES), replace=False)
    walk = PointWalk(space, space.points(start.T), 3, rng, Incidence(space, candidates))

    def generator(count: int) -> Array:
        return space.vectors(np.array(walk.points[:count])).T

    for _ in range(steps):
        before = walk.distance
        walk.add()
        if walk.distance > before:
            count = len(walk.points)
            yield _block(
                order, len(start), "greedy", count, walk.distance, partial(generator, count)
            )

"""Cut the classes' points with hyperplanes, and say what each symbol then costs each class.

A margin is a class's signed distance from a column's hyperplane. A q-ary column has a margin for
each symbol, and the largest wins.
"""

import numpy as np

from codebooks._codebook.space import Space
from codebooks._types import Array
from codebooks.search._likeness.tables import KeepGoing, row_blocks

_ROTATIONS, _LLOYD_STEPS = 30, 5
_SAMPLED = 4096


def first_margins(
    space: Space, points: Array, length: int, rng: np.random.Generator, keep_going: KeepGoing
) -> Array:
    """Return (classes, columns), or for a q-ary code (classes, columns, symbols).

    A q-ary column clusters the classes in its own few directions, as in product quantisation
    (Jégou, Douze and Schmid, 2011).
    """
    if space.kind != "q-ary":
        return hyperplane_margins(points, length, rng, keep_going)
    k, q, width = len(points), space.alphabet, (space.alphabet - 1).bit_length() + 1
    views = hyperplane_margins(points, length * width, rng, keep_going).reshape(k, length, width)
    margins = np.empty((k, length, q), dtype=np.float32)
    for block in row_blocks(length, k * q, keep_going):
        for column in range(length)[block]:
            sample = views[rng.permutation(k)[: max(_SAMPLED, q)], column]
            centres = sample[:q].copy()
            for _ in range(_LLOYD_STEPS):
                cells = _nearness(sample, centres).argmax(axis=1)
                # The old centre counts as a member, so that an empty cell stays where it was.
                np.add.at(centres, cells, sample)
                centres /= 1 + np.bincount(cells, minlength=q)[:, None]
            margins[:, column] = _nearness(views[:, column], centres)
    return margins


def _nearness(points: Array, centres: Array) -> Array:
    nearness: Array = points @ centres.T - np.sum(centres**2, axis=1) / 2
    return nearness


def hyperplane_margins(
    points: Array, count: int, rng: np.random.Generator, keep_going: KeepGoing
) -> Array:
    """Return (classes, hyperplanes), about 1 in size.

    This is iterative quantisation (Gong and Lazebnik, 2011): the hyperplanes stay orthogonal,
    and turn until few classes lie near them.
    """
    leading = points[:, :count]
    sample = leading[rng.permutation(len(points))[:_SAMPLED]]
    normals = _orthonormal(rng.standard_normal((leading.shape[1], count), dtype=np.float32))
    for rotation in range(_ROTATIONS):
        if not keep_going(rotation / _ROTATIONS):
            break
        normals = _orthonormal(sample.T @ np.sign(sample @ normals))
    margins: Array = leading @ normals
    # Many cuts through the centre of a few dimensions would repeat, so they move off it.
    if reach := 0.4 * max(0, 1 - 4 * leading.shape[1] / count):
        levels = rng.permutation(np.linspace(0.5 - reach, 0.5 + reach, count))
        heights = np.sort(sample @ normals, axis=0)
        margins -= heights[(levels * len(sample)).astype(int), np.arange(count)]
    return unit_sized(margins)


def _orthonormal(matrix: Array) -> Array:
    """Return the nearest matrix with orthonormal rows."""
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    nearest: Array = left @ right
    return nearest


def unit_sized(values: Array) -> Array:
    values /= np.abs(values).mean() or 1
    return values


def symbol_costs(space: Space, margins: Array, rng: np.random.Generator) -> Array:
    """Return (classes, columns, symbols). A ternary column leaves out those nearest its cut."""
    # Ties are broken at random, so that equal classes start on different words.
    margins = margins + 1e-3 * (rng.random(margins.shape, dtype=np.float32) - 0.5)
    if space.kind == "q-ary":
        return np.negative(margins, out=margins)
    sides = [margins / 2, margins / -2]
    if space.support is not None:
        edge = np.quantile(np.abs(sides[0]), 1 - space.support / space.n_classes, axis=0)
        sides.append(np.broadcast_to(-edge, margins.shape))
    return np.stack(sides, axis=2, dtype=np.float32)

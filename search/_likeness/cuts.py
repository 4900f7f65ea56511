"""A first cut of the classes' points into columns, and what each symbol costs each class."""

import math

import numpy as np

from codebooks._codebook.space import Space
from codebooks._types import Array
from codebooks.search._likeness.axes import orthonormal

_ROTATIONS = 30
_SAMPLED = 4096
_LLOYD_STEPS = 5


def hyperplane_margins(points: Array, length: int, rng: np.random.Generator) -> Array:
    """Return each class's signed distance from each column's hyperplane, about 1 in size.

    This is iterative quantisation (Gong and Lazebnik, 2011): the hyperplanes stay orthogonal,
    and turn until few classes lie near them.
    """
    leading = points[:, :length]
    sample = leading[rng.permutation(len(points))[:_SAMPLED]]
    normals = orthonormal(rng.standard_normal((leading.shape[1], length), dtype=np.float32))
    for _ in range(_ROTATIONS):
        normals = orthonormal(sample.T @ np.sign(sample @ normals))
    margins: Array = leading @ normals
    # Many cuts through the centre of a few dimensions would repeat, so they move off it.
    reach = 0.4 * max(0, 1 - 4 * leading.shape[1] / length)
    if reach:
        levels = rng.permutation(np.linspace(0.5 - reach, 0.5 + reach, length))
        for column, level in zip(margins.T, levels, strict=True):
            column -= np.quantile(column, level)
    return unit_sized(margins)


def cell_scores(points: Array, length: int, alphabet: int, rng: np.random.Generator) -> Array:
    """Return (classes, columns, symbols): how near each class is to each cell of each column.

    Each column clusters the classes in its own few directions, as in product quantisation
    (Jégou, Douze and Schmid, 2011).
    """
    k, width = len(points), math.ceil(math.log2(alphabet)) + 1
    views = hyperplane_margins(points, length * width, rng).reshape(k, length, width)
    scores = np.empty((k, length, alphabet), dtype=np.float32)
    for column in range(length):
        sample = views[rng.permutation(k)[: max(_SAMPLED, alphabet)], column]
        centres = np.resize(sample, (alphabet, width))
        for _ in range(_LLOYD_STEPS):
            cells = _nearness(sample, centres).argmax(axis=1)
            # The old centre counts as a member, so that an empty cell stays where it was.
            np.add.at(centres, cells, sample)
            centres /= 1 + np.bincount(cells, minlength=alphabet)[:, None]
        scores[:, column] = _nearness(views[:, column], centres)
    return scores


def _nearness(points: Array, centres: Array) -> Array:
    nearness: Array = points @ centres.T - np.sum(centres**2, axis=1) / 2
    return nearness


def unit_sized(values: Array) -> Array:
    values /= np.abs(values).mean() or 1
    return values


def first_leanings(space: Space, points: Array, length: int, rng: np.random.Generator) -> Array:
    """Return margins as (classes, columns), or for a q-ary code the scores of the symbols."""
    if space.kind == "q-ary":
        return cell_scores(points, length, space.alphabet, rng)
    return hyperplane_margins(points, length, rng)


def symbol_costs(space: Space, leanings: Array, rng: np.random.Generator) -> Array:
    """Return (classes, columns, symbols). A ternary column leaves out those nearest its cut."""
    if space.kind == "q-ary":
        costs = -leanings
    else:
        sides = [leanings / 2, leanings / -2]
        if space.support is not None:
            edge = np.quantile(np.abs(sides[0]), 1 - space.support / space.n_classes, axis=0)
            sides.append(np.broadcast_to(-edge, leanings.shape))
        costs = np.stack(sides, axis=2, dtype=np.float32)
    # Ties are broken at random, so that equal classes start on different words.
    for column in range(costs.shape[1]):
        costs[:, column] += 1e-3 * rng.random(costs[:, column].shape, dtype=np.float32)
    return costs

"""Nonlinear codes cut from linear ones, over any field.

Keep the words that lie within some radius of a centre on a few columns, and delete those columns.
That costs twice the radius in distance. If the columns are dependent, the words take fewer patterns
there, so a well-placed ball holds more of them. Radii 1 and 2 are Constructions Y2 and Y3 of
MacWilliams and Sloane (1977), chapter 18.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations, product

import numpy as np

from codebooks._generators.algebra.code import Code
from codebooks._generators.algebra.fields import Field, field
from codebooks._types import Array
from hunt.linear import matrices
from hunt.origins import Found, made

_MOST_COLUMNS = 12
_SHUFFLES = 200


@cache
def _ball(alphabet: int, length: int, radius: int) -> Array:
    words = [
        np.bincount(places, symbols, length)
        for weight in range(1, radius + 1)
        for places in combinations(range(length), weight)
        for symbols in product(range(1, alphabet), repeat=weight)
    ]
    return np.array([np.zeros(length), *words], dtype=np.uint8)


def linear_cut(parent: Code, columns: list[int], radius: int) -> Code:
    """Centre the ball where it holds the most words. The kernel is zero on the columns."""
    q, count, arithmetic = parent.alphabet, len(columns), field(parent.alphabet)
    reordered = np.hstack([parent.basis[:, columns], np.delete(parent.basis, columns, axis=1)])
    rows = matrices.echelon_form(arithmetic, reordered)
    pivots, ball = (rows != 0).argmax(axis=1), _ball(q, count, radius)
    is_kernel = pivots >= count
    # Each word agrees with its offset on the pivots, and so names the centre that offset needs.
    words = matrices.product(arithmetic, ball[:, pivots[~is_kernel]], rows[~is_kernel])
    centres = arithmetic.sums[words[:, :count], arithmetic.negatives[ball]] @ q ** np.arange(count)
    values, counts = np.unique(centres, return_counts=True)
    leaders = words[centres == values[counts.argmax()], count:]
    return Code(leaders, rows[is_kernel, count:], parent.distance - 2 * radius, q, q)


def dependent_columns(
    arithmetic: Field, rows: Array, rng: np.random.Generator
) -> dict[int, list[int]]:
    """Find a minimal dependent set of each size that turns up in some random echelon forms."""
    sets: dict[int, list[int]] = {}
    for _ in range(_SHUFFLES):
        order = rng.permutation(rows.shape[1])
        uses = matrices.echelon_form(arithmetic, rows[:, order]) != 0
        pivots = uses.argmax(axis=1)
        for size, column in zip(*np.unique(1 + uses.sum(axis=0), return_index=True), strict=True):
            if size > 2 and size not in sets:
                sets[int(size)] = sorted(order[[column, *pivots[uses[:, column]]]].tolist())
    return sets


def linear_cuts(parent: Found, rng: np.random.Generator) -> Iterator[Found]:
    """Cut dependent columns where there are any, and otherwise the first ones."""
    code = parent.code
    dependent = dependent_columns(field(code.alphabet), code.basis, rng)
    for radius, count in product((1, 2), range(_MOST_COLUMNS + 1)):
        if 2 * radius < min(count, code.distance) and count < code.length:
            yield made(linear_cut, parent, dependent.get(count, list(range(count))), radius)

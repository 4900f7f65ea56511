"""Columns as symbols numbered from 0, and how many classes each symbol may hold.

In a ternary code 0 and 1 are the signs, and LEFT_OUT is the zero.
"""

from collections.abc import Container

import numpy as np

from codebooks._codebook.space import Space
from codebooks._distance.columns import problem_key
from codebooks._types import Array

LEFT_OUT = 2
_SIGNS = np.array([-1, 1, 0], dtype=np.int8)
_ATTEMPTS = 48


def as_entries(symbols: Array, space: Space) -> Array:
    return symbols.astype(np.int16, copy=False) if space.kind == "q-ary" else _SIGNS[symbols]


def key_of(column: Array, space: Space) -> bytes:
    return problem_key(as_entries(column, space), space.kind)


def symbol_quotas(space: Space) -> Array:
    """Return the fewest and the most classes that each symbol of a column may hold."""
    k, sides, balanced = space.n_classes, space.alphabet, space.balanced
    used = space.support or k
    fewest, most = (used // sides, -(-used // sides)) if balanced else (1, used)
    left_out = [] if space.support is None else [(k - used, k - used if balanced else k)]
    return np.array([(fewest, most)] * sides + left_out).T.copy()


def unseen_variant(
    column: Array, costs: Array, seen: Container[bytes], space: Space, rng: np.random.Generator
) -> Array:
    """Return a cheap change of the column that poses a new problem, or failing that the column."""
    for attempt in range(_ATTEMPTS):
        variant = _variant(column, costs, attempt, space, rng)
        if key_of(variant, space) not in seen:
            return variant
    return column


def _variant(
    column: Array, costs: Array, attempt: int, space: Space, rng: np.random.Generator
) -> Array:
    """Make some cheap moves that keep the quotas: more, and dearer, at each attempt."""
    column, rows, (fewest, most) = column.copy(), np.arange(len(column)), symbol_quotas(space)
    for _ in range(1 + attempt // 8):
        extra = costs - costs[rows, column][:, None] + 0.1 * attempt * rng.random(costs.shape)
        extra[rows, column] = np.inf
        row, new = np.unravel_index(extra.argmin(), extra.shape)
        old, holders = column[row], np.flatnonzero(column == new)
        is_tight = len(holders) >= most[new] or np.count_nonzero(column == old) <= fewest[old]
        if is_tight and len(holders):
            column[holders[extra[holders, old].argmin()]] = old
        column[row] = new
    return column

"""Trainable starting points for a search."""

import numpy as np

from codebooks._codebook.space import Space
from codebooks._distance.columns import one_sided, same_problem_groups
from codebooks._generators.assembly.fresh_columns import draw_column, make_trainable
from codebooks._types import Array

_MENDING_ROUNDS = 50


def random_start(space: Space, length: int, rng: np.random.Generator) -> Array:
    """Draw distinct, even columns. Only the rows of a ternary start can be inseparable."""
    if space.kind == "ternary":
        entries = sparse_columns(np.zeros(space.n_classes), space, length, rng)
    else:
        entries = np.column_stack([draw_column(space, rng) for _ in range(length)])
        numbered = _numbered_rows(space, rng)
        entries[:, : numbered.shape[1]] = numbered
    make_trainable(entries, space, rng)
    return entries


def _numbered_rows(space: Space, rng: np.random.Generator) -> Array:
    """Write each class's number in base q, plus its last digit, which evens out every column."""
    q, numbers = space.alphabet, rng.permutation(space.n_classes)[:, None]
    digits = numbers // q ** np.arange(space.fewest_columns)
    digits[:, 1:] += numbers
    return np.asarray(digits % q if q > 2 else 2 * (digits % 2) - 1)


def sparse_columns(cover: Array, space: Space, length: int, rng: np.random.Generator) -> Array:
    """Draw ternary columns, each on the rows that are least covered so far."""
    entries, cover = np.zeros((space.n_classes, length), dtype=np.int8), cover.astype(float)
    for column in entries.T:
        rows = rng.permutation(
            np.argsort(cover + rng.random(len(cover)), kind="stable")[: space.support]
        )
        column[rows] = 1 - 2 * (np.arange(len(rows)) % 2)
        cover[rows] += 1
    return entries


def mend_columns(signs: Array, rng: np.random.Generator, first_row: int = 0) -> bool:
    """Move ones within their rows, until no column is constant or repeated, or luck runs out.

    Return whether the distances are known not to have fallen. They do not when each column that
    changes was constant, and one row alone leaves it.
    """
    is_intact = True
    for attempt in range(_MENDING_ROUNDS):
        constant = np.flatnonzero(one_sided(signs, "binary")).tolist()
        repeats = {c for group in same_problem_groups(signs, "binary") for c in group[1:]}
        if not constant and not repeats:
            break
        is_intact &= attempt == 0 and repeats <= set(constant)
        sums = signs.sum(axis=0, dtype=np.int64)
        rows = np.resize(rng.permutation(np.arange(first_row, len(signs))), signs.shape[1])
        for row, column in zip(rows, sorted(repeats.union(constant)), strict=False):
            sign = signs[row, column]
            # The other column is the one that can best spare its entry.
            others = np.flatnonzero(signs[row] != sign)
            other = others[(sign * sums[others] + 3 * rng.random(len(others))).argmin()]
            signs[row, [column, other]] = -sign, sign
            sums[[column, other]] += -2 * sign, 2 * sign
    return is_intact

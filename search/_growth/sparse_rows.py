"""New rows for a ternary codebook that is too sparse for rows like its own to be opposed to all."""

import numpy as np

from codebooks._distance import pairs
from codebooks._distance.packed import Packed
from codebooks._types import Array

_CANDIDATES = 256
_ROUNDS = 8
# Each step of distance divides by this the harm of bringing a pair nearer.
_STEEPNESS = 4.0
_FORBIDDEN = 1e9


def with_opposed_rows(
    entries: Array, frozen: tuple[int, int], support: int, rng: np.random.Generator
) -> Array:
    """Fill the new rows in the old columns, then blank out what is not needed, down to `support`.

    A column stays fuller than that where its entries alone separate some classes.
    """
    entries, (first, width) = entries.copy(), frozen
    for row in range(first, len(entries)):
        words = np.tile(entries[row], (_CANDIDATES, 1))
        words[:, :width] = rng.choice([-1, 1], (_CANDIDATES, width))
        gaps = pairs.nearest(Packed.of(entries[:row], "ternary"), Packed.of(words, "ternary"))[1]
        entries[row] = words[gaps.argmax()]
    code = Packed.of(entries, "ternary")
    distances = np.array([code.distances_from(row) for row in range(len(entries))])
    # The columns take turns, or the last would be left with all the work.
    for rounds_left in range(_ROUNDS, 0, -1):
        for column in entries.T[:width]:
            surplus = int(np.count_nonzero(column)) - support
            _thin(column, distances, first, -(-surplus // rounds_left))
    return entries


def _thin(column: Array, distances: Array, first: int, count: int) -> None:
    """Blank out up to so many of the new rows' entries, the least harmful first."""
    rows = np.flatnonzero(column)
    is_opposed, near = column[rows, None] != column[rows], distances[np.ix_(rows, rows)]
    harms = is_opposed * np.where(near == 1, _FORBIDDEN, _STEEPNESS ** (1.0 - near.clip(0, 9)))
    totals = np.where(rows < first, np.inf, harms.sum(axis=1))
    for _ in range(count):
        if totals[place := totals.argmin()] >= _FORBIDDEN / 2:
            return
        row, others = rows[place], np.flatnonzero(column * column[rows[place]] < 0)
        distances[row, others] -= 1
        distances[others, row] -= 1
        column[row], totals[place] = 0, np.inf
        totals -= harms[place]

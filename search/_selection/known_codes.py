"""Find much of a good code inside a pool.

A pool that a filter left is a large share of all words. Permuting a code's columns, and the symbols
in each, keeps its distance. Some of these equivalent codes lie mostly in the pool, and no local
search would meet them.
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import cycle

import numpy as np

from codebooks._bounds.rows import shortest_length
from codebooks._checks.validation import MAX_NARROW_ALPHABET
from codebooks._generators.families.q_ary import plan_words
from codebooks._types import Array
from codebooks.search._constructions import binary, q_ary

_SPARSEST = 64
_CHANGES_PER_COLUMN = 80
_MOST_LOOKUPS = 2**23


def equivalent_codes(
    symbols: Array, distance: int, rng: np.random.Generator
) -> Iterator[tuple[Array, int]]:
    """Yield, for ever or not at all, rows of the pool that keep the distance, and the work done."""
    q, length = int(symbols.max()) + 1, symbols.shape[1]
    if q > MAX_NARROW_ALPHABET or q**length > _SPARSEST * len(symbols):
        return
    places = q ** np.arange(length)
    row_of = np.full(q**length, -1, dtype=np.int32)
    row_of[np.einsum("ij,j->i", symbols, places)] = np.arange(len(symbols))
    sizes = range(3, min(q ** (length - distance + 1), 4 * len(symbols)) + 1)
    size = 2 + bisect_left(sizes, True, key=lambda k: _planned_distance(q, k, length) < distance)
    # A linear code is smaller, but its symmetry may suit the filter.
    sizes_tried = sorted({size, q ** (shortest_length(size + 1, q) - 1)} - {1, 2}, reverse=True)
    for code in cycle([_words(q, each, length, rng) for each in sizes_tried]):
        changes = min(_CHANGES_PER_COLUMN * length, _MOST_LOOKUPS // len(code))
        rows = row_of[_fitted(code, q, row_of, changes, rng)]
        yield rows[rows >= 0], changes * (20_000 + 8 * len(code))


def _planned_distance(q: int, size: int, length: int) -> int:
    if q == 2:
        return binary.planner(size, length).distance(length)
    return q_ary.exact_plan(q, size, length).distance


def _words(q: int, size: int, length: int, rng: np.random.Generator) -> Array:
    plan = (
        binary.planner(size, length).plan(length) if q == 2 else q_ary.exact_plan(q, size, length)
    )
    return plan_words(plan, size, rng)


def _fitted(code: Array, q: int, row_of: Array, changes: int, rng: np.random.Generator) -> Array:
    """Climb to an equivalent code with many words in the pool; return its words as numbers."""
    columns = np.array([rng.permutation(q)[column] for column in rng.permutation(code.T)])
    places = q ** np.arange(len(columns))
    numbers, most = places @ columns, 0
    for first, second in rng.integers(len(columns), size=(changes, 2)):
        # Rename the symbols of one column, or exchange two and perhaps rename those of one.
        pair = [first] if first == second or rng.random() < 0.5 else [first, second]
        changed = columns[pair[::-1]]
        if len(pair) == 1 or rng.random() < 0.5:
            changed[0] = rng.permutation(q)[changed[0]]
        moved = numbers + places[pair] @ (changed - columns[pair])
        if (count := int(np.count_nonzero(row_of[moved] >= 0))) >= most:
            numbers, most, columns[pair] = moved, count, changed
    return np.asarray(numbers)

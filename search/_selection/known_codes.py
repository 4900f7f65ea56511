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
from codebooks._generators.assembly.symbols import plan_words
from codebooks._runtime.jit import kernel, random_below, random_state
from codebooks._types import Array
from codebooks.search._constructions import binary, q_ary

_SPARSEST = 64
_CHANGES_PER_COLUMN = 80
_MOST_LOOKUPS = 2**24
_WORK_OF_A_START = 15_000_000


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
    is_in = row_of >= 0
    sizes = range(3, min(q ** (length - distance + 1), 4 * len(symbols)) + 1)
    size = 2 + bisect_left(sizes, True, key=lambda k: _planned_distance(q, k, length) < distance)
    # A linear code is smaller, but its symmetry may suit the filter.
    sizes_tried = sorted({size, q ** (shortest_length(size + 1, q) - 1)} - {1, 2}, reverse=True)
    for code in cycle([_words(q, each, length, rng) for each in sizes_tried]):
        changes = min(_CHANGES_PER_COLUMN * length, _MOST_LOOKUPS // len(code))
        work = 100_000 + changes * (50 + 3 * len(code))
        climbs = [
            _fitted(code, q, is_in, changes, rng) for _ in range(1 + _WORK_OF_A_START // work)
        ]
        yield row_of[max(climbs, key=len)], work * len(climbs)


def _planned_distance(q: int, size: int, length: int) -> int:
    if q == 2:
        return binary.planner(size, length).distance(length)
    return q_ary.exact_plan(q, size, length).distance


def _words(q: int, size: int, length: int, rng: np.random.Generator) -> Array:
    plan = (
        binary.planner(size, length).plan(length) if q == 2 else q_ary.exact_plan(q, size, length)
    )
    return plan_words(plan, size, rng)


def _fitted(code: Array, q: int, is_in: Array, changes: int, rng: np.random.Generator) -> Array:
    """Climb from a random equivalent code to one with many words in the pool; return those."""
    columns = np.array([rng.permutation(q)[column] for column in rng.permutation(code.T)])
    places = q ** np.arange(len(columns))
    _climb(columns, places, places @ columns, is_in, changes, np.arange(q), random_state(rng))
    numbers = places @ columns
    return np.asarray(numbers[is_in[numbers]])


@kernel
def _climb(
    columns: Array,
    places: Array,
    numbers: Array,
    is_in: Array,
    changes: int,
    names: Array,
    state: Array,
) -> None:
    """Rename the symbols of a column, and perhaps exchange it with another, unless that loses."""
    moved, most = np.empty_like(numbers), 0
    for _ in range(changes):
        first = random_below(state, len(columns))
        second = random_below(state, len(columns)) if random_below(state, 2) else first
        is_renamed = first == second or random_below(state, 2) == 0
        for symbol in range(len(names)):
            other = random_below(state, symbol + 1) if is_renamed else symbol
            names[symbol] = names[other]
            names[other] = symbol
        ours, theirs, count = columns[first], columns[second], 0
        for word in range(len(numbers)):
            moved[word] = numbers[word] + places[second] * (ours[word] - theirs[word])
            moved[word] += places[first] * (names[theirs[word]] - ours[word])
            count += is_in[np.uint64(moved[word])]
        if count >= most:
            numbers, moved, most = moved, numbers, count
            for word in range(len(numbers)):
                theirs[word], ours[word] = ours[word], names[theirs[word]]

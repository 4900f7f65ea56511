"""A second or two for each shape that the published tables, and so the long search, leave out."""

import math
from collections.abc import Iterator

import numpy as np

from codebooks import design
from codebooks.search._catalogue.store import Entry
from codebooks.search._run import MILLISECOND
from hunt.constant_weight.code import MAX_LENGTH, InvariantCode, Shape, improved
from hunt.constant_weight.groups import random_group
from hunt.groups.permutations import Group

_MAX_WORDS = 70_000_000
_MAX_SHARED_SETS = 2_000_000
_MAX_SUBSETS_OF_A_WORD = 500
_MOST_ORBITS = 20_000
_WORK_PER_TRY = 2 * MILLISECOND
_SETUP_WORK = 8 * MILLISECOND
_RELAXED_BELOW = 0.3
_LARGEST_ENTRY = 8000


def shapes() -> Iterator[Shape]:
    """Yield the shapes whose words are few enough to go through."""
    for length in range(8, MAX_LENGTH + 1):
        for weight in range(3, length // 2 + 1):
            for distance in range(4, 2 * weight, 2):
                shape = Shape(length, distance, weight)
                if (
                    shape.n_words <= _MAX_WORDS
                    and math.comb(length, shape.shared) <= _MAX_SHARED_SETS
                    and math.comb(weight, shape.shared) <= _MAX_SUBSETS_OF_A_WORD
                    # At distance 4, sums of labels give this many words.
                    and (distance > 4 or shape.n_words <= length * _LARGEST_ENTRY)
                ):
                    yield shape


def weight_trials(
    length: int, distance: int, weight: int, seed: int, milliseconds: int
) -> InvariantCode:
    """Try random groups, then relax the best code's symmetry."""
    shape, rng = Shape(length, distance, weight), np.random.default_rng(seed)
    best = InvariantCode.empty(shape, Group.of(length))
    least = min(200, max(3, shape.n_words // _MOST_ORBITS))
    tries = milliseconds * MILLISECOND // (_WORK_PER_TRY + _SETUP_WORK + 2 * shape.n_words)
    for attempt in range(tries):
        if attempt < (1 - _RELAXED_BELOW) * tries:
            orders = range(least, max(20 * least, 2 * len(best)))
            start = InvariantCode.empty(shape, random_group(length, orders, rng))
        else:
            start = best.under(best.group.random_subgroup(int(rng.integers(1, 5)), rng))
        best = max(best, improved(start, _WORK_PER_TRY, rng), key=len)
    return best


def is_a_gain(entry: Entry) -> bool:
    """Whether constructions fall short of it. With fewer words than columns, CP-SAT does well."""
    if not entry.length <= entry.size <= _LARGEST_ENTRY:
        return False
    book = design(entry.size, entry.length, weight=entry.weight, effort=0, n_jobs=1)
    return bool(book.provenance["row_distance"] < entry.distance)

"""The binary code families, and the distances that plans of their blocks guarantee."""

from functools import lru_cache

from codebooks._bounds.rows import distinct_columns
from codebooks._codebook.space import Space
from codebooks._generators.assembly.plan import Block, Family, Planner, binary_planner
from codebooks._generators.families import (
    bch,
    concatenated,
    conference,
    hadamard,
    kerdock,
    single_error,
    unbiased,
)
from codebooks.search._catalogue import family as catalogue
from codebooks.search._catalogue.store import MAX_DIMENSION, MAX_LENGTH, of_one_weight

FAMILIES: list[Family] = [
    hadamard.blocks,
    conference.blocks,
    single_error.blocks,
    kerdock.blocks,
    unbiased.blocks,
    catalogue.blocks,
]
# Within its range the catalogue already holds the best of these.
LINEAR_FAMILIES: list[Family] = [
    bch.blocks,
    concatenated.blocks,
]


def is_catalogued(n_classes: int, length: int) -> bool:
    return n_classes <= 2**MAX_DIMENSION and length <= MAX_LENGTH


@lru_cache(maxsize=8)
def planner(n_classes: int, longest: int) -> Planner[Block]:
    extra = [] if is_catalogued(n_classes, longest) else LINEAR_FAMILIES
    return binary_planner([*FAMILIES, *extra], n_classes, longest)


def planned_distance(n_classes: int, length: int) -> int:
    """Return the distance that the best plan guarantees, if it repeats no column."""
    longest = max(MAX_LENGTH, 1 << (length - 1).bit_length())
    return planner(n_classes, longest).distance(length)


def usual_length(space: Space) -> int:
    """Return a length near 10 log2 k that wastes no column: the one with the most distance each."""
    usual = space.default_length()
    nearby = range(usual - usual // 10, min(space.most_columns, usual + usual // 10) + 1)
    k = space.n_classes
    return max(nearby, key=lambda n: min(planned_distance(k, n), distinct_columns(k, n)) / n)


def known_distance(n_classes: int, length: int, weight: int | None) -> int | None:
    """Read it from the catalogues and the plans, where those settle it."""
    space = Space(n_classes, weight=weight)
    if not space.allows(length):
        return None
    if weight is not None:
        # With fewer classes than columns, the chosen words may leave columns equal.
        shapes = [
            (length, d, min(weight, length - weight)) for d in (8, 6, 4) if n_classes >= length
        ]
        entries = (of_one_weight().get(shape) for shape in shapes)
        return next((e.distance for e in entries if e and e.size >= n_classes), None)
    # Where different columns are scarce, a plan repeats some and loses distance in the repair.
    if not is_catalogued(n_classes, length) or length > space.most_columns // 8:
        return None
    return min(planner(n_classes, length).distance(length), space.row_bound(length).value)

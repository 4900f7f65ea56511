"""Constant-weight codes with words enough for a design, which is then cut from one of them.

Here the weight is at most half the length.
"""

import heapq
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

import numpy as np

from codebooks._checks.validation import MAX_NARROW_ALPHABET
from codebooks._codebook.space import Space
from codebooks._distance import pairs
from codebooks._distance.packed import Packed
from codebooks._generators.assembly.plan import Block, Plan
from codebooks._generators.assembly.symbols import plan_words
from codebooks._types import Array
from codebooks.search._catalogue.store import of_one_weight
from codebooks.search._constructions import binary, power_sums, slices
from codebooks.search._constructions.choosing import pool_size
from codebooks.search._constructions.q_ary import exact_plan
from codebooks.search._run import Run

_MAX_LENGTH = 1024
_MOST_COMPARED_WORDS = 2**33
_BATCH = 256
_MOST_ATTEMPTS, _RETRIED_ENTRIES = 6, 2**20


@dataclass(frozen=True)
class WeightCode:
    """Words of one weight that are at least `distance` apart.

    `make` returns them as rows of booleans. Only then is it known whether there are enough.
    Where luck decides that, or how good the columns are, it is worth several `attempts`.
    """

    name: str
    distance: int
    make: Callable[[], Array]
    attempts: int = 1


def candidates(run: Run) -> Iterator[WeightCode]:
    """Yield the codes of every source, the largest distance first.

    A source that has enough words for some classes has enough for fewer. So fewer classes never
    get less distance from here.
    """
    sources = (_catalogued, _power_sums, _slices, _one_hot, _greedy)
    return heapq.merge(*(source(run) for source in sources), key=lambda code: -code.distance)


def is_beyond_records(run: Run, distance: int) -> bool:
    """Say whether the long search has already failed to give so many classes this distance."""
    entry = of_one_weight().get((run.length, distance, run.light_weight))
    return entry is not None and entry.size < run.space.n_classes and run.budget.effort <= 1


def catalogued_words(length: int, distance: int, weight: int) -> Array:
    """Return the catalogue's largest code that fits, padded with columns of zeros."""
    entries = [
        entry
        for entry in of_one_weight().values()
        if (entry.distance, entry.weight) == (distance, weight) and entry.length <= length
    ]
    if not entries:
        return np.empty((0, length), dtype=bool)
    entry = max(entries, key=lambda entry: (entry.size, entry.length))
    return np.pad(entry.code().words(), ((0, 0), (0, length - entry.length))).view(bool)


def _catalogued(run: Run) -> Iterator[WeightCode]:
    n, weight = run.length, run.light_weight
    for distance in sorted({distance for _, distance, _ in of_one_weight()}, reverse=True):
        name = f"code of weight {weight} and distance {distance} from the catalogue"
        yield WeightCode(name, distance, partial(catalogued_words, n, distance, weight))


def _power_sums(run: Run) -> Iterator[WeightCode]:
    k, n, weight = run.space.n_classes, run.length, run.light_weight
    for distance in range(power_sums.LARGEST_DISTANCE, 2, -2):
        make = partial(power_sums.words, n, distance, weight, k, pool_size(k), run)
        yield WeightCode("words whose columns' labels sum to zero", distance, make)


def _slices(run: Run) -> Iterator[WeightCode]:
    k, n, weight = run.space.n_classes, run.length, run.light_weight
    attempts = min(_MOST_ATTEMPTS, 1 + _RETRIED_ENTRIES // (k * n))
    for half, plans in groupby(_larger_plans(run), lambda plan: (plan.distance + 1) // 2):
        # The largest has the most words, but padding makes poor columns.
        for plan in sorted(plans, key=lambda plan: (plan.surplus < 0, -_size(plan))):
            make = partial(slices.words_of_weight, plan, weight, k, pool_size(k), run)
            yield WeightCode(f"{plan}; words of weight {weight}", 2 * half, make, attempts)


def _larger_plans(run: Run) -> Iterator[Plan[Block]]:
    """Plan ever larger binary codes, from the first that may hold enough words of the weight."""
    k, n, held = run.space.n_classes, run.length, 0
    share = slices.best_share(n, run.light_weight) if n <= _MAX_LENGTH else 0
    if k * n > 64 * share * slices.MOST_SIFTED:
        return
    for size in (k + 2, *(2**power for power in range(k.bit_length(), min(n, 40)))):
        if size <= held or size * share < k or n > Space(size).most_columns:
            continue
        plan = binary.planner(size, n).plan(n)
        if plan.distance <= 2:
            return
        yield plan
        held = _size(plan)
        if not run.budget.has_time():
            return


def _size(plan: Plan[Block]) -> int:
    return min(block.size for block in plan.blocks)


def _one_hot(run: Run) -> Iterator[WeightCode]:
    """Write each symbol of a q-ary code as a one among q columns (Kautz and Singleton, 1964)."""
    k, n, weight = run.space.n_classes, run.length, run.light_weight
    space = Space(k, max(2, min(n // weight, k // 2, MAX_NARROW_ALPHABET)))
    if space.alphabet == 2 or not space.allows(weight):
        return
    plan = exact_plan(space.alphabet, k, weight)

    def make() -> Array:
        symbols = plan_words(plan, k, run.budget.rng)
        is_padding = np.ptp(symbols, axis=0) == 0
        symbols[:, is_padding] = run.budget.rng.integers(space.alphabet, size=(k, is_padding.sum()))
        return power_sums.as_bits(symbols + space.alphabet * np.arange(weight), n)

    yield WeightCode(f"{plan}; one column for each symbol", 2 * plan.distance, make)


def _greedy(run: Run) -> Iterator[WeightCode]:
    """Random words reach about the bound of Gilbert and Varshamov, if near ones are dropped."""
    k, n, weight = run.space.n_classes, run.length, run.light_weight
    distance, too_near = 2, 1
    while k * k * -(-n // 64) <= _MOST_COMPARED_WORDS and n <= _MAX_LENGTH:
        too_near += math.comb(weight, distance // 2) * math.comb(n - weight, distance // 2)
        if k * too_near > 2 * math.comb(n, weight) or distance >= 2 * weight:
            break
        distance += 2
    for goal in range(distance, 2, -2):
        make = partial(_far_random_words, run, goal)
        yield WeightCode("random words, less the near ones", goal, make)
    make = partial(power_sums.words, n, 2, weight, k, pool_size(k), run)
    yield WeightCode("random words", 2, make)


def _far_random_words(run: Run, distance: int) -> Array:
    k, n, rng = run.space.n_classes, run.length, run.budget.rng
    found, packed = [np.empty((0, n), dtype=bool)], np.empty((1, -(-n // 64), 0), dtype=np.uint64)
    for _ in range(8 * (k // _BATCH + 2)):
        count = packed.shape[2]
        if count >= k + _BATCH or (count and not run.report("drawing words", count / k)):
            break
        bits = power_sums.as_bits(power_sums.random_subsets(n, run.light_weight, _BATCH, rng), n)
        batch = Packed.of(bits, "binary")
        is_far = np.ones(len(bits), dtype=bool)
        if count:
            is_far = pairs.nearest(replace(batch, words=packed), batch, n_jobs=1)[1] >= distance
        is_far &= ~(np.tril(batch.distances() < distance, -1) & is_far).any(axis=1)
        found.append(bits[is_far])
        packed = np.concatenate([packed, batch.words[:, :, is_far]], axis=2)
    return np.vstack(found)

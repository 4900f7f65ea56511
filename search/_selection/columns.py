"""Choose the columns that keep the most row distance.

Every pair of rows needs so many chosen columns to separate it: a set multicover.
"""

import math
from functools import partial
from itertools import islice

import numpy as np

from codebooks._bounds.rows import Bound, row_bound
from codebooks._distance.packed import Packed, separates
from codebooks._distance.pairs import PairScan, scan
from codebooks._runtime.jit import random_state
from codebooks._types import Array
from codebooks.search._engines.cover import SLOTS_PER_STEP, select
from codebooks.search._selection import proofs
from codebooks.search._selection.selection import Selection

_MILLISECONDS = 1500
_LEAST_ROUNDS = 6
_WORK_OF_A_ROUND = 10**8
# The search watches only the nearest pairs: those of a sample of rows, and the very closest.
_MOST_WATCHED = 2**15
_MOST_TERMS = 2**24
_SAMPLED_PAIRS = 2**20
_CLOSEST = 256
_MOST_PROVED_TERMS = 50_000


def farthest_columns(selection: Selection, candidates: Array, count: int) -> None:
    """Choose `count` of the candidates."""
    pool, budget, rng = selection.pool, selection.budget, selection.budget.rng
    entries, n_pairs, best = pool.matrix[:, candidates], math.comb(pool.n_classes, 2), (-1, 0)
    measure = partial(scan, histogram=True, n_jobs=budget.n_jobs, progress=selection.relay)
    selection.limit(row_bound(pool.n_classes, count, pool.alphabet))
    selection.limit(Bound(measure(Packed.of(entries, pool.kind)).minimum, "all the columns"))

    def offer(chosen: Array) -> tuple[Packed, PairScan]:
        nonlocal best
        pairs = measure(packed := Packed.of(entries[:, chosen], pool.kind))
        if (rank := (pairs.minimum, -int(pairs.histogram[pairs.minimum]))) > best:
            best = rank
            selection.keep(candidates[chosen], pairs.minimum, "tabu search")
        return packed, pairs

    # A codebook that was extended or juxtaposed has a good code in its first columns.
    offer(np.arange(count))
    offer(rng.permutation(len(candidates))[:count])
    chosen, stride = candidates.searchsorted(selection.kept), 1
    packed, pairs = offer(chosen)
    # Each round measures all the pairs, which is most of its work if the rows are many.
    measuring, spent = n_pairs * -(-count // 64) // 4 + 50 * min(n_pairs, _SAMPLED_PAIRS), 0
    total = max(budget.work(_MILLISECONDS), int(budget.effort * _LEAST_ROUNDS * measuring))
    while spent < total and selection.has_gap and selection.report("tabu search", spent / total):
        watched = _nearest_pairs(packed, pairs, _MOST_TERMS // len(candidates), rng)
        by_pair = separates(entries[watched[:, 0]], entries[watched[:, 1]], pool.kind).view(
            np.uint8
        )
        step_work = (
            min(count, SLOTS_PER_STEP) * (len(watched) + 400) * (len(candidates) + 200) // 160
        )
        steps, goal = 1 + _WORK_OF_A_ROUND // step_work, best[0] + stride
        ranges = np.tile([0, len(candidates)], (count, 1))
        deficit = select(by_pair.T.copy(), by_pair, chosen, ranges, goal, steps, random_state(rng))
        packed, pairs = offer(chosen)
        stride = 2 * stride if best[0] >= goal else max(1, stride // 2)
        spent += measuring + _WORK_OF_A_ROUND // (1 if deficit else 8)
    if n_pairs * len(candidates) <= _MOST_PROVED_TERMS:
        first, second = np.triu_indices(pool.n_classes, 1)
        by_pair = separates(entries[first], entries[second], pool.kind)
        proofs.raise_distance(selection, candidates, partial(proofs.columns_apart, by_pair, count))


def _nearest_pairs(packed: Packed, pairs: PairScan, most: int, rng: np.random.Generator) -> Array:
    rows = rng.permutation(len(packed))[: 1 + _SAMPLED_PAIRS // packed.words.size]
    table = packed.distances(Packed(packed.words[:, :, rows], packed.metric, packed.length))
    # Each pair is listed once, and no row is paired with itself.
    table[:, rows] = np.where(np.tri(len(rows), dtype=bool), packed.length + 1, table[:, rows])
    totals, most = np.bincount(table.ravel()).cumsum(), min(most, _MOST_WATCHED)
    near = np.flatnonzero(table <= min(packed.length, totals.searchsorted(most)))
    near = rng.permutation(near)
    near = near[np.argsort(table.take(near), kind="stable")[:most]]
    sampled = np.column_stack([rows[near // len(packed)], near % len(packed)])
    closest = list(islice(pairs.pairs_at(pairs.minimum), _CLOSEST))
    return np.unique(np.sort(np.vstack([sampled, closest])), axis=0)

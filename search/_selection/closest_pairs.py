"""Of the choices of rows with one distance, prefer a trainable one with few pairs at it."""

import numpy as np

from codebooks._distance.columns import columns_are_trainable
from codebooks._distance.packed import Packed
from codebooks._types import Array
from codebooks.search._selection.selection import Selection

_MILLISECONDS = 300
_MOST_WORDS = 2**24
_MOST_CANDIDATES = 2**13
_STEPS_PER_ROW = 20
_UPHILL_SHARE = 0.02


def thin_closest_pairs(entries: Array, chosen: Array, selection: Selection) -> Array:
    """Exchange chosen rows for others that have no more neighbours at the row distance."""
    kind, distance, rng = selection.pool.kind, selection.row_distance, selection.budget.rng
    count, width = len(chosen), Packed.of(entries[:2], kind).words.size // 2
    room = min(_MOST_CANDIDATES, _MOST_WORDS // (count * width)) - count
    if room <= 0 or not selection.budget.work(_MILLISECONDS):
        return chosen
    others = rng.permutation(np.delete(np.arange(len(entries)), chosen))[:room]
    rows = np.append(chosen, others)
    candidates, slots = Packed.of(entries[rows], kind), np.arange(count)
    # A neighbour that is too near costs more than any number at the distance.
    prices = np.zeros(entries.shape[1] + 1, dtype=np.int32)
    prices[:distance], prices[distance] = 2 * count, 1
    costs = np.array([prices[candidates.distances_from(slot)] for slot in range(count)])
    loads = costs.sum(axis=0)

    def rank() -> tuple[bool, int]:
        return columns_are_trainable(entries[rows[slots]], kind), -int(loads[slots].sum())

    best, best_rank = slots.copy(), rank()
    step_work = 30_000 + 10 * width * len(rows) + 5_000 * entries.shape[1]
    most = int(selection.budget.effort * _STEPS_PER_ROW * len(rows)) * step_work
    work = min(selection.budget.work(_MILLISECONDS), most)
    for piece in selection.chunks("thinning the closest pairs", work):
        for place in rng.integers(count, size=1 + piece // step_work):
            without = loads - costs[place] + rng.random(len(rows))
            held, without[slots[place]] = int(without[slots[place]]), np.inf
            entering = int(without.argmin())
            if without[entering] < held + 1 + (rng.random() < _UPHILL_SHARE):
                entered = prices[candidates.distances_from(entering)]
                loads += entered - costs[place]
                slots[place], costs[place] = entering, entered
                if (True, -loads[slots].sum()) > best_rank and (new_rank := rank()) > best_rank:
                    best, best_rank = slots.copy(), new_rank
    return np.asarray(rows[best])

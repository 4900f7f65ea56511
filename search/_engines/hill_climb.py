"""Dietterich and Bakiri's randomised hill climbing (1995)."""

import numpy as np

from codebooks._runtime.jit import inline, kernel, random_below, random_state
from codebooks._types import Array
from codebooks.search._run import MILLISECOND, Candidate, Run

_CHUNK = 25 * MILLISECOND
# Each step of distance divides a pair's penalty by this, so the closest pairs count most.
_STEEPNESS = 3.0
_COLUMN_WEIGHT = 0.05
_STUCK_STEPS = 400


@kernel
def _flip(signs: Array, rows: Array, columns: Array, penalties: Array, i: int, c: int) -> float:
    """Flip one entry and return the change in penalty. The last column is constant."""
    k, width = signs.shape
    change = 0.0
    for j in range(k):
        if j != i:
            after = rows[i, j] + signs[i, c] * signs[j, c]
            change += penalties[0, after] - penalties[0, rows[i, j]]
            rows[i, j] = rows[j, i] = after
    for d in range(width):
        if d != c:
            after = columns[c, d] + signs[i, c] * signs[i, d]
            change += penalties[1, after] - penalties[1, columns[c, d]]
            columns[c, d] = columns[d, c] = after
    signs[i, c] = -signs[i, c]
    return change


@inline
def _worst_pair(distances: Array, size: int, fold: int, random: Array) -> tuple[int, int, int]:
    """Return the least distance, counting `fold` minus one too, and a pair at it."""
    least, first, second, ties = 1 << 30, 0, 0, 0
    for a in range(size):
        for b in range(a):
            distance = min(distances[a, b], fold - distances[a, b])
            if distance <= least:
                ties = ties + 1 if distance == least else 1
                least = distance
                if random_below(random, ties) == 0:
                    first, second = a, b
    return least, first, second


@kernel
def _climb(
    signs: Array,
    rows: Array,
    columns: Array,
    penalties: Array,
    best: Array,
    steps: int,
    random: Array,
) -> int:
    """Climb until the distances beat `best[:2]`, and return the steps taken. `best[2]` counts
    the steps since the last gain."""
    k, n = signs.shape[0], signs.shape[1] - 1
    for step in range(steps):
        row_distance, i, j = _worst_pair(rows, k, 1 << 30, random)
        column_distance, c, d = _worst_pair(columns, n, k, random)
        is_trainable = column_distance > 0
        for column in range(n):
            is_trainable &= 0 < columns[n, column] < k
        is_tied = row_distance == best[0] and column_distance > best[1]
        if is_trainable and (row_distance > best[0] or is_tied):
            best[0], best[1] = row_distance, column_distance
            return step
        if best[2]:  # at a local maximum: random columns, and every other time random rows
            c, d = random_below(random, n), random_below(random, n)
            if best[2] % 2 == 0:
                i, j = random_below(random, k), random_below(random, k)
        # A Gray code visits all 16 settings of the four bits, one flip apart, and returns.
        change, least, chosen = 0.0, np.inf, 0
        for count in range(1, 17):
            setting = count ^ count >> 1 if count < 16 else 0
            bit = min(count & -count, 8)
            change += _flip(
                signs, rows, columns, penalties, i if bit & 3 else j, c if bit & 5 else d
            )
            if change < least and setting:
                least, chosen = change, setting
        is_gain = least < -1e-9
        best[2] = 0 if is_gain else best[2] + 1
        if least < 1e-9 or best[2] % _STUCK_STEPS == 0:
            for bit in (1, 2, 4, 8):
                if chosen & bit:
                    _flip(signs, rows, columns, penalties, i if bit & 3 else j, c if bit & 5 else d)
    return steps


def climb(run: Run, start: Candidate, work: int) -> None:
    k, n = start.entries.shape
    signs = np.pad(start.entries, ((0, 0), (0, 1)), constant_values=1)
    real = signs.astype(np.float32)
    rows = ((n + 1 - real @ real.T) / 2).astype(np.int32)
    columns = ((k - real.T @ real) / 2).astype(np.int32)
    best, random = (
        np.array([start.row_distance, start.column_distance, 0]),
        random_state(run.budget.rng),
    )
    step_work, spent, stage = k * k + n * n + 40 * (k + n), 0, "hill climbing"
    column_ceiling = run.space.column_bound(n).value
    while spent < work and run.report(stage, spent / work):
        if not run.has_gap:
            if best[1] >= column_ceiling:
                return
            # The rows are done, and the columns' bound is rarely met: give them a short turn.
            work = min(work, spent + work // 20)
        steps, before = 1 + _CHUNK // step_work, best[:2].tolist()
        penalties = _penalties(k, n, *before)
        spent += step_work * (1 + _climb(signs, rows, columns, penalties, best, steps, random))
        if best[:2].tolist() != before:
            run.offer(run.measure(signs[:, :-1].copy(), (*start.steps, stage)))


def _penalties(k: int, n: int, row_distance: int, column_distance: int) -> Array:
    distances = np.arange(max(k, n) + 1)
    folded = np.minimum(distances, k - distances)
    penalties = _STEEPNESS ** np.clip([row_distance - distances, column_distance - folded], -30, 12)
    penalties[1] *= _COLUMN_WEIGHT
    penalties[1, folded == 0] += 3
    return np.asarray(penalties)

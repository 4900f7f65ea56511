"""Build a short code from its residual code, with no symmetry (Bouyukhliev and Simonis, 2002).

Put a lightest codeword's d ones first. The other columns hold a residual code, with one dimension
less and half the distance. Given that code, only the first d columns are unknown, and its light
words leave them so little freedom that backtracking can try every way.
"""

import numpy as np

from codebooks._distance.transform import span
from codebooks._generators.algebra import linear
from codebooks._generators.algebra.code import Code
from codebooks._runtime.jit import kernel, popcount
from codebooks._types import Array
from hunt.linear.rules import measured

# Each row has 2^(d - 1) candidate heads.
LARGEST_DISTANCE = 20
_WORK_OF_A_TRY = 100_000_000
_RESIDUALS_OF_A_TRY = 8


@kernel
def _keep_fitting(candidates: Array, heads: Array, allowed: Array) -> int:
    """Move to the front the candidates whose sum with each head is allowed, and count them."""
    count = len(candidates)
    for message in range(len(heads)):
        kept, head, weights = 0, heads[message], allowed[message]
        for index in range(count):
            candidate = candidates[index]
            candidates[index], candidates[kept] = candidates[kept], candidate
            kept += weights >> popcount(candidate ^ head) & 1
        count = kept
    return count


@kernel
def _fill(candidates: Array, allowed: Array, heads: Array, work: Array) -> bool:
    """Choose the head of each row in turn, and say whether all fitted before `work` ran out.

    Bit w of `allowed[message]` says that its head may have w ones. Columns that are equal so far
    form a cell, in which the next row's ones come first.
    """
    dimension = len(candidates)
    counts = np.zeros((dimension + 1, dimension), np.int64)
    tried, cell_starts = np.zeros(dimension + 1, np.int64), np.ones(dimension + 1, np.int64)
    for row in range(dimension):
        counts[0, row] = _keep_fitting(candidates[row], heads[:1], allowed[1 << row :])
    work[0] -= candidates.size
    level = 0
    while 0 <= level < dimension and work[0] > 0:
        if tried[level] == counts[level, level]:
            level -= 1
            continue
        head, size = candidates[level, tried[level]], 1 << level
        tried[level] += 1
        if head & ~(head << 1) & ~cell_starts[level]:
            continue
        for message in range(size):
            heads[size + message] = heads[message] ^ head
        for row in range(level + 1, dimension):
            left, new = candidates[row, : counts[level, row]], heads[size : 2 * size]
            counts[level + 1, row] = _keep_fitting(left, new, allowed[(1 << row) + size :])
            work[0] -= size + 3 * len(left)
            if not counts[level + 1, row]:
                break
        else:
            level += 1
            tried[level], cell_starts[level] = 0, cell_starts[level - 1] | head ^ head << 1
    return level == dimension


def _light_first(code: Array, rng: np.random.Generator) -> Array:
    """Change the basis so that the first rows span many light words, which prune the most."""
    weights = linear.binary_weights(code)
    lightness = (weights == weights[1:].min()).astype(float)
    basis: list[int] = []
    for _ in range(len(code)):
        in_coset = lightness + rng.random(len(weights))
        in_coset[span(np.array(basis, dtype=np.int64))] = -1
        basis.append(int(in_coset.argmax()))
        lightness = lightness + lightness[np.arange(len(weights)) ^ basis[-1]]
    return np.asarray(np.bitwise_count(np.array(basis)[:, None] & linear.column_numbers(code)) & 1)


def _lifted(
    residual: Array, distance: int, divisor: int, work: Array, rng: np.random.Generator
) -> Array | None:
    weights, ones = linear.binary_weights(residual)[:, None], np.arange(distance + 1)
    # Adding the lightest word complements a head. So both must fit, and one column may stay 0.
    fits = (ones + weights >= distance) & ((ones + weights) % divisor == 0)
    is_allowed = fits & fits[:, ::-1]
    shuffles = rng.integers(2 ** (distance - 1), size=(len(residual), 1), dtype=np.int32)
    candidates = shuffles ^ np.arange(2 ** (distance - 1), dtype=np.int32)
    heads = np.zeros(len(weights), dtype=np.int64)
    if not _fill(candidates, is_allowed @ (1 << ones), heads, work):
        return None
    rows = np.append(heads[1 << np.arange(len(residual))], -1)
    return np.hstack([rows[:, None] >> np.arange(distance) & 1, np.pad(residual, ((0, 1), (0, 0)))])


def _drawn(
    length: int, dimension: int, distance: int, divisor: int, work: Array, rng: np.random.Generator
) -> Array | None:
    """Lift random residual codes, which are made the same way. No two columns are equal."""
    if length <= dimension:
        return None
    for _ in range(_RESIDUALS_OF_A_TRY):
        if work[0] <= 0:
            break
        work[0] -= 50_000 + 50 * dimension * 2**dimension
        code: Array | None
        if distance <= 2:
            checks = rng.integers(2, size=(dimension, length - dimension))
            checks[:, 0] |= ~checks.any(axis=1)
            code = np.hstack([np.eye(dimension, dtype=np.int64), checks])
        else:
            shape = length - distance, dimension - 1, (distance + 1) // 2, max(1, divisor // 2)
            if (residual := _drawn(*shape, work, rng)) is None:
                continue
            code = _lifted(_light_first(residual, rng), distance, divisor, work, rng)
        if code is not None and linear.is_projective(code, 2):
            return code
    return None


def try_lift(
    length: int, dimension: int, distance: int, divisor: int, seed: int
) -> tuple[Array | None, int]:
    """Return a code whose weights are multiples of `divisor`, or None, and the work spent."""
    work = np.array([_WORK_OF_A_TRY])
    code = _drawn(length, dimension, distance, divisor, work, np.random.default_rng(seed))
    return code, _WORK_OF_A_TRY - int(work[0])


def lift(length: int, dimension: int, distance: int, divisor: int, seed: int) -> Code:
    code, _ = try_lift(length, dimension, distance, divisor, seed)
    if code is None:
        raise ValueError(f"seed {seed} lifts no [{length}, {dimension}, {distance}] code")
    return measured(code)

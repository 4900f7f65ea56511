"""Turn a plan into a trainable codebook."""

from collections.abc import Callable

import numpy as np

from codebooks._codebook.space import Space
from codebooks._generators.algebra.code import Code
from codebooks._generators.assembly.arrange import Arrangement
from codebooks._generators.assembly.fresh_columns import make_trainable
from codebooks._generators.assembly.plan import Block, Plan
from codebooks._runtime.blas import single_threaded_blas
from codebooks._types import Array

_MAX_ARRANGED_LENGTH = 1024
_MAX_ARRANGED_ENTRIES = 2**24
_CHUNK = 20_000_000


def assemble(
    plan: Plan[Block],
    space: Space,
    rng: np.random.Generator,
    work: int,
    keep_going: Callable[[], bool] = lambda: True,
) -> tuple[Array, int]:
    """Return the signs, and the row distance that their structure guarantees."""
    k = space.n_classes
    if work and can_arrange(k, plan.length):
        words = arrangement(plan, k, space.column_bound(plan.length, plan.distance).value, rng)
        with single_threaded_blas():
            for spent in range(0, work, _CHUNK):
                if not keep_going() or words.improve(min(_CHUNK, work - spent)):
                    break
        signs = words.signs
    else:
        signs = _pool(plan, k, rng)[0]
    return signs, max(1, plan.distance - make_trainable(signs, space, rng))


def can_arrange(n_classes: int, length: int) -> bool:
    return length <= _MAX_ARRANGED_LENGTH and n_classes * length <= _MAX_ARRANGED_ENTRIES


def arrangement(
    plan: Plan[Block], n_classes: int, goal: int, rng: np.random.Generator
) -> Arrangement:
    signs, blocks = _pool(plan, n_classes + n_classes // 2 + 512, rng)
    return Arrangement(signs, n_classes, blocks, goal, rng)


def _pool(plan: Plan[Block], most: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Lay random words of each block side by side; also return each block's extent."""
    built: dict[Block, Code] = {}
    for block in plan.blocks:
        if block not in built:
            built[block] = block.build(rng)
    codes = [built[block] for block in plan.blocks]
    owners = np.repeat(np.arange(len(codes)), [block.length for block in plan.blocks])
    # Puncturing or padding is spread over the blocks at random.
    changed = owners[rng.choice(len(owners), abs(plan.surplus), replace=plan.surplus < 0)]
    changes = -np.sign(plan.surplus) * np.bincount(changed, minlength=len(codes))
    pool = np.ones((min(most, max(code.size for code in codes)), plan.length), dtype=np.int8)
    extents, left = [], 0
    for code, change in zip(codes, changes.tolist(), strict=True):
        code = _resized(code, change, rng)
        bits = code.words(_drawn_evenly(code, min(most, code.size), rng))
        right = left + bits.shape[1]
        pool[: len(bits), left:right] = bits
        extents.append((left, right, len(bits)))
        left = right
    pool *= 2
    pool -= 1
    return pool, np.array(extents, dtype=np.int64)


def _drawn_evenly(code: Code, count: int, rng: np.random.Generator) -> Array:
    """Draw words from each coset in turn.

    So a Hadamard code gives all the rows of its matrix, whose columns are orthogonal, before any
    of their complements.
    """
    n_cosets, coset_size = len(code.leaders), 1 << len(code.basis)
    turns, cosets = np.divmod(np.arange(count), n_cosets)
    members = rng.choice(coset_size, turns[-1] + 1, replace=False)[turns]
    members ^= rng.integers(coset_size, size=n_cosets)[cosets]
    return np.asarray(rng.permutation(n_cosets)[cosets] * coset_size + members)


def _resized(code: Code, change: int, rng: np.random.Generator) -> Code:
    """Delete random columns, or add sums of columns, which keep a linear code linear."""
    rows = np.vstack([code.leaders, code.basis])
    length = rows.shape[1]
    if change < 0:
        rows = np.delete(rows, rng.choice(length, -change, replace=False), axis=1)
    for added in range(change):
        # The first is the parity column, which raises an odd distance, unless it is no use.
        for attempt in range(20):
            terms = rng.random(length) < (0.5 if added or attempt else 1)
            column = np.bitwise_xor.reduce(rows[:, :length][:, terms], axis=1)[:, None]
            is_varied = column[len(code.leaders) :].any() or 0 < column.sum() < len(code.leaders)
            if is_varied and (rows != column).any(axis=0).all():
                break
        rows = np.hstack([rows, column])
    return Code(rows[: len(code.leaders)], rows[len(code.leaders) :])

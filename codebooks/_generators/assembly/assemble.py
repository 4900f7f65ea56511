"""Turn a plan into a trainable codebook."""

from collections.abc import Callable

import numpy as np

from codebooks._codebook.space import Space
from codebooks._generators.algebra.code import Code
from codebooks._generators.assembly.arrange import Arrangement
from codebooks._generators.assembly.block import Block
from codebooks._generators.assembly.fresh_columns import make_trainable
from codebooks._generators.assembly.plan import Plan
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
    *,
    balance: bool = True,
) -> tuple[Array, int]:
    """Return the signs, and the row distance that their structure guarantees."""
    k = space.n_classes
    if plan.length > _MAX_ARRANGED_LENGTH or k * plan.length > _MAX_ARRANGED_ENTRIES:
        work = 0
    signs, blocks = _pool(plan, k, k + k // 2 + 512 if work else k, rng)
    if work:
        arrangement = Arrangement(signs, k, blocks, rng, balance)
        goal = space.column_bound(plan.length).value
        for spent in range(0, work, _CHUNK):
            if not keep_going() or arrangement.improve(min(_CHUNK, work - spent), goal):
                break
        signs = arrangement.signs
    return signs, max(1, plan.distance - make_trainable(signs, space, rng))


def _pool(
    plan: Plan[Block], n_classes: int, most: int, rng: np.random.Generator
) -> tuple[Array, Array]:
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
        bits = code.words(rng.choice(code.size, min(most, code.size), replace=False))
        right = left + bits.shape[1]
        pool[: len(bits), left:right] = bits
        extents.append((left, right, len(bits)))
        left = right
    pool *= 2
    pool -= 1
    return pool, np.array(extents, dtype=np.int64)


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

"""Choose which codewords to keep, and how to permute each block, to spread the columns.

Neither choice can lower the guaranteed row distance. The first k rows of the pool are the
codebook, and a move exchanges two rows within one block. That changes the product of columns
i and j by ``shift[i] * base[j] + base[i] * shift[j]``, for two vectors that depend on the move.
"""

import numpy as np

from codebooks._runtime.jit import kernel, random_below, random_state, subroutine
from codebooks._types import Array

_PROPOSALS = 48


@subroutine
def _draw(state: Array, limit: int) -> int:
    """Wrap `random_below`, so that it is compiled once and not at each call."""
    return random_below(state, limit)


@subroutine
def _excess(product: int, limit: int) -> int:
    over = (abs(product) - limit) >> 1
    return (over > 0) * over * (over + 1) >> 1


# Every first design compiles this, which takes least time as one function.
@kernel
def _descend(
    pool: Array,
    k: int,
    blocks: Array,
    order: Array,
    gram: Array,
    limit: int,
    work: int,
    state: Array,
    hot: Array,
    shift: Array,
    base: Array,
) -> int:
    """Move until no product of two columns passes `limit`; return the work that is left."""
    n, has_moved = len(gram), True
    block = row = other = last_row = cost = count = 0
    while work > 0:
        if has_moved:
            # Only the pairs that one move could take past the limit need to be priced.
            cost = count = 0
            for i in range(n):
                for j in range(i):
                    if abs(gram[i, j]) > limit - 4:
                        hot[count, 0], hot[count, 1], hot[count, 2] = i, j, gram[i, j]
                        cost += _excess(gram[i, j], limit)
                        count += 1
            work -= n * n
            if cost == 0:
                break
        least, best = cost + (1 << 28), (block, row, row)
        for proposal in range(_PROPOSALS + 1):
            block = _draw(state, len(blocks))
            # With one block, exchanging two rows that are both in use changes nothing.
            start = k * (len(blocks) == 1)
            row, other = _draw(state, k), start + _draw(state, blocks[block, 2] - start)
            if proposal == _PROPOSALS:  # the last turn leaves the best move in `shift` and `base`
                block, row, other = best
            left, right = blocks[block, 0], blocks[block, 1]
            for i in range(n):
                half = ((pool[other, i] - pool[row, i]) >> 1) * ((left <= i) & (i < right))
                shift[i] = 2 * half
                base[i] = pool[row, i] + half - (other < k) * (pool[other, i] - half)
            trial = 0
            for pair in range(count):
                first, second = np.uint32(hot[pair, 0]), np.uint32(hot[pair, 1])
                change = shift[first] * base[second] + base[first] * shift[second]
                trial += _excess(hot[pair, 2] + change, limit)
            if (trial < least) & (row != other) & (row != last_row):
                least, best = trial, (block, row, other)
        work -= _PROPOSALS * (3 * count + n // 4 + 30)
        has_moved = _draw(state, 4 * (least - cost)) <= 0
        if has_moved:
            last_row = row
            order[block, row], order[block, other] = order[block, other], order[block, row]
            for i in range(n):
                pool[row, i] += shift[i]
                pool[other, i] -= shift[i]
                for j in range(i):
                    gram[i, j] += shift[i] * base[j] + base[i] * shift[j]
    return work


class Arrangement:
    """A pool of signs, and for each block its first column, its end and its number of words."""

    def __init__(
        self, pool: Array, n_classes: int, blocks: Array, rng: np.random.Generator, balance: bool
    ) -> None:
        self._first_pool, self._n_classes, self._blocks = pool, n_classes, blocks
        # Keeping columns far from a constant one also keeps them balanced.
        self._pool = np.pad(pool, ((0, 0), (0, 1)), constant_values=int(balance))
        self._order = np.tile(np.arange(len(pool), dtype=np.int32), (len(blocks), 1))
        n = self._pool.shape[1]
        self._gram = np.zeros((n, n), dtype=np.int32)
        for start in range(0, n_classes, 8192):
            rows = self._pool[start : min(start + 8192, n_classes)].astype(np.float32)
            self._gram += np.tril(rows.T @ rows, -1).astype(np.int32)
        self._best, self._best_order = n_classes, self._order[:, :n_classes].copy()
        self._keep_if_best()
        hot = np.empty((n * n // 2, 3), np.int32)
        self._room = random_state(rng), hot, np.empty(n, np.int8), np.empty(n, np.int8)

    def improve(self, work: int, goal: int) -> bool:
        """Search for about `work` nanoseconds; say if the column distance has reached `goal`."""
        k, floor = self._n_classes, self._n_classes - 2 * goal
        if len(self._blocks) == 1 and self._blocks[0, 2] == k:
            return True
        tables = self._pool, k, self._blocks, self._order, self._gram
        while work > 0 and self._best > floor:
            work = _descend(*tables, self._best - 2, work, *self._room)
            self._keep_if_best()
        return self._best <= floor

    def _keep_if_best(self) -> None:
        largest = int(np.abs(self._gram).max())
        if largest <= self._best:
            self._best, self._best_order = largest, self._order[:, : self._n_classes].copy()

    @property
    def signs(self) -> Array:
        """The arrangement whose largest product of two columns was the least."""
        parts = zip(self._best_order, self._blocks, strict=True)
        return np.hstack([self._first_pool[rows, left:right] for rows, (left, right, _) in parts])

"""Choose which of a code's words to keep, for the sake of the columns."""

import numpy as np

from codebooks._generators.assembly.arrange import Arrangement
from codebooks._generators.assembly.assemble import can_arrange
from codebooks._types import Array
from codebooks.search._run import Run

_STEP_WORK = 25_000
_BARRED = 2**20


def pool_size(count: int) -> int:
    """Return how many words are worth choosing among."""
    return count + count // 2 + 512


def spread_choice(
    pool: Array, count: int, work: int, run: Run, groups: Array | None = None
) -> Array:
    """Choose rows whose columns are far from each other, and then from a constant one."""
    length, rng = pool.shape[1], run.budget.rng
    if not work or not can_arrange(*pool.shape):
        return pool[:count]
    signs = 2 * pool.astype(np.int8) - 1
    goal = run.space.column_bound(length).value if run.space.weight else count // 2
    arrangement = Arrangement(signs, count, np.array([[0, length, len(pool)]]), goal, rng, groups)
    for chunk in run.chunks("choosing codewords", work):
        if arrangement.improve(chunk):
            break
    return (arrangement.signs > 0).astype(pool.dtype)


def even_choice(signs: Array, count: int, work: int, rng: np.random.Generator) -> Array | None:
    """Choose rows that split every column evenly, by exchanging one row at a time.

    This is tabu search on the sum of the squares of the columns' sums.
    """
    words = signs.astype(np.float32)
    order, length = rng.permutation(len(words)), signs.shape[1]
    inside, outside = order[:count], order[count:]
    # Noise breaks ties, and is too small to change the order of different costs.
    apart = 2 * (length - words @ words.T) + rng.random((len(words),) * 2, dtype=np.float32)
    exchanges, sums = apart[np.ix_(inside, outside)], words[inside].sum(axis=0)
    free_at, steps = np.zeros(len(words)), work // (exchanges.size + _STEP_WORK)
    for step, tenure in enumerate(rng.integers(2, 8, size=steps)):
        if np.abs(sums).max() <= 1:
            return np.asarray(signs[rng.permutation(inside)])
        pulls, bars = 2 * words @ sums, np.float32(_BARRED) * (free_at > step)
        costs = exchanges + (bars - pulls)[inside, None] + (bars + pulls)[outside]
        i, j = divmod(int(costs.argmin()), len(outside))
        inside[i], outside[j] = entering, leaving = outside[j], inside[i]
        sums += words[entering] - words[leaving]
        exchanges[i], exchanges[:, j] = apart[entering, outside], apart[inside, leaving]
        free_at[[entering, leaving]] = step + tenure
    return None

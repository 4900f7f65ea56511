"""Search for a linear code where the catalogue has none.

Searches run only at every fourth length, each with a random stream of its own. The lengths between
add columns to the code below, or drop columns from the code above. Neighbouring lengths therefore
share their luck, and one more column does not lower the distance.
"""

from collections.abc import Iterator

import numpy as np

from codebooks._bounds.rows import shortest_length
from codebooks._generators.algebra.column_walk import ColumnWalk
from codebooks._generators.assembly.plan import binary_planner
from codebooks._types import Array
from codebooks.search._catalogue import family as catalogue
from codebooks.search._constructions.binary import LINEAR_FAMILIES
from codebooks.search._engines import linear as live_search
from codebooks.search._run import Run

_STRIDE = 4
_MILLISECONDS = 350


def linear_codes(run: Run) -> Iterator[Array]:
    """Yield codes of the run's length, found by starting from plans of linear codes."""
    n, seed = run.length, run.budget.seed
    seed = int(run.budget.rng.integers(2**63)) if seed is None else seed
    below = (n - 1) // _STRIDE * _STRIDE
    for length in (below, below + _STRIDE):
        rng = np.random.default_rng([seed, length])
        if (code := _search(run, length, rng)) is not None:
            walk = ColumnWalk(code, rng)
            for _ in range(abs(n - code.shape[1])):
                (walk.drop if code.shape[1] > n else walk.add)()
            yield walk.generator()


def _search(run: Run, length: int, rng: np.random.Generator) -> Array | None:
    k = run.space.n_classes
    dimension = shortest_length(k)
    if not dimension < length <= live_search.MAX_LENGTH or not run.budget.has_time():
        return None
    plan = binary_planner([catalogue.blocks, *LINEAR_FAMILIES], k, length).plan(length)
    bases = [block.build(rng).basis[:dimension] for block in plan.blocks]
    if min(map(len, bases)) < dimension:
        return None
    return live_search.improve_linear(
        np.hstack(bases),
        length,
        run.budget.work(_MILLISECONDS),
        rng,
        lambda fraction: run.report("searching linear codes", fraction),
    )

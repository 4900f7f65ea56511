"""With ten classes or fewer, choose directly among all the columns that exist."""

import numpy as np

from codebooks._distance.columns import problem_key
from codebooks._generators.assembly.fresh_columns import all_splits
from codebooks._runtime.jit import random_state
from codebooks.search._engines.selection import SLOTS_PER_STEP, select
from codebooks.search._run import Run, Strategy
from codebooks.search._strategies import binary, stages

MOST_CLASSES = 10
_STEPS_PER_CALL = 100


def _swap_columns(run: Run) -> None:
    if run.best is None or run.column_floor > 1:
        return
    splits, stage = all_splits(run.space.n_classes), "tabu search among all columns"
    first, second = np.triu_indices(len(splits), 1)
    by_pair = (splits[first] != splits[second]).view(np.uint8)
    by_column = np.ascontiguousarray(by_pair.T)
    used = {problem_key(column, "binary") for column in run.best.entries.T}
    is_used = np.array([problem_key(column, "binary") in used for column in splits.T])
    # The bound can be met only by columns that are nearly the most even ones.
    chosen = np.argsort(
        run.budget.rng.random(len(is_used)) - is_used - 4 * by_pair.sum(axis=0, dtype=int),
        kind="stable",
    )
    chosen = chosen[: run.length]
    ranges, state = np.tile([0, len(is_used)], (run.length, 1)), random_state(run.budget.rng)
    work, spent = run.budget.work(250), 0
    while run.row_distance < run.goal and spent < work and run.report(stage, spent / work):
        target = run.row_distance + 1
        if not select(by_column, by_pair, chosen, ranges, target, _STEPS_PER_CALL, state):
            run.offer(run.measure(splits[:, chosen], (stage,)))
        spent += _STEPS_PER_CALL * min(run.length, SLOTS_PER_STEP) * (500 + 4 * len(is_used))


def _solve(run: Run) -> None:
    """Leave to CP-SAT what the swaps could not settle."""
    if run.budget.effort and run.column_floor == 1:
        from codebooks.search._engines.cpsat.all_columns import select_columns

        stages.solve_for_orbits(run)
        select_columns(run, run.budget.effort)


STRATEGY = Strategy(
    serves=lambda request: (
        request.space.kind == "binary" and request.space.n_classes <= MOST_CLASSES
    ),
    rows=[binary.construct, _swap_columns, _solve, binary.meet_column_floor],
    columns=binary.STRATEGY.columns,
)

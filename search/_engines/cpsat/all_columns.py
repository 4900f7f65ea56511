"""With few classes, choose among all the columns that exist. This alone proves bounds."""

from itertools import combinations

import numpy as np
from ortools.sat.python import cp_model

from codebooks._bounds.rows import Bound
from codebooks._distance.columns import problem_key
from codebooks._generators.assembly.fresh_columns import all_splits
from codebooks._types import Array
from codebooks.search._engines.cpsat.solver import SOLVED, solve
from codebooks.search._run import Run


def select_columns(run: Run, seconds: float) -> None:
    """Ask for one more than the best distance until that is proven impossible."""
    splits, stage = all_splits(run.space.n_classes), "CP-SAT, choosing among all columns"
    left = seconds
    while run.has_gap and left > 0:
        goal = run.row_distance + 1
        model, chosen = _selection_model(splits, run, goal)
        solver, status = solve(model, run, left, stage, 1 - left / seconds)
        left -= solver.deterministic_time
        if status == cp_model.INFEASIBLE:
            run.bound = Bound(goal - 1, "CP-SAT")
        elif status in SOLVED:
            run.offer(run.measure(splits[:, [solver.boolean_value(x) for x in chosen]], (stage,)))
        else:
            return


def _selection_model(
    splits: Array, run: Run, goal: int
) -> tuple[cp_model.CpModel, list[cp_model.IntVar]]:
    """Up to order and complements every trainable codebook is here, so a refusal is a proof."""
    model, k = cp_model.CpModel(), len(splits)
    chosen = [model.new_bool_var(f"column {c}") for c in range(splits.shape[1])]
    distances = {
        pair: model.new_int_var(goal, run.length, f"{pair}") for pair in combinations(range(k), 2)
    }

    model.add(sum(chosen) == run.length)
    for (i, j), distance in distances.items():
        model.add(sum(chosen[c] for c in np.flatnonzero(splits[i] != splits[j])) == distance)
    # Implied constraints, which the solver does not find: a triangle's perimeter is even.
    for i, j in combinations(range(1, k), 2):
        half = model.new_int_var(0, run.length, f"half perimeter {i} {j}")
        model.add(distances[0, i] + distances[0, j] + distances[i, j] == 2 * half)
    _count_by_side(model, splits, chosen, distances)

    if run.best is not None:
        used = {problem_key(column, "binary") for column in run.best.entries.T}
        for column, variable in zip(splits.T, chosen, strict=True):
            model.add_hint(variable, problem_key(column, "binary") in used)
    return model, chosen


def _count_by_side(
    model: cp_model.CpModel,
    splits: Array,
    chosen: list[cp_model.IntVar],
    distances: dict[tuple[int, int], cp_model.IntVar],
) -> None:
    """Tie each row's total distance to how often it is on the smaller side of each size."""
    k, n = splits.shape
    is_smaller = (splits > 0) ^ (2 * (splits > 0).sum(axis=0) > k)
    totals: list[cp_model.LinearExprT] = [0] * k
    for size in range(1, k // 2 + 1):
        columns = np.flatnonzero(is_smaller.sum(axis=0) == size)
        count, *memberships = (model.new_int_var(0, n, "") for _ in range(k + 1))
        model.add(count == sum(chosen[c] for c in columns))
        model.add(sum(memberships) == size * count)
        for row, membership in enumerate(memberships):
            model.add(membership == sum(chosen[c] for c in columns[is_smaller[row, columns]]))
            totals[row] += size * count + (k - 2 * size) * membership
    for row, total in enumerate(totals):
        model.add(sum(distance for pair, distance in distances.items() if row in pair) == total)

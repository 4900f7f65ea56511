"""Ask CP-SAT whether a small pool allows a better choice.

A question returns a choice, or an empty one if it has proved that there is none, or else None.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from codebooks._bounds.rows import Bound
from codebooks._distance.packed import Packed
from codebooks._types import Array
from codebooks.search._selection.selection import Selection

_SECONDS = 0.5
_MOST_ROWS = 1000
_MOST_CONFLICTS = 10_000


def raise_distance(
    selection: Selection, numbers: Array, ask: Callable[[int, Selection], Array | None]
) -> None:
    """Ask for one more distance until there is none. `numbers` places the answers in the pool."""
    while selection.has_gap:
        if (found := ask(wanted := selection.row_distance + 1, selection)) is None:
            return
        if len(found):
            selection.keep(numbers[found], wanted, "CP-SAT")
        else:
            selection.limit(Bound(wanted - 1, "CP-SAT, for this pool"))


def rows_apart(pool: Packed, count: int, distance: int, selection: Selection) -> Array | None:
    """Choose `count` rows that are `distance` apart."""
    if len(pool) > _MOST_ROWS:
        return None
    conflicts = np.argwhere(np.triu(pool.distances() < distance, 1))
    if len(conflicts) > _MOST_CONFLICTS:
        return None

    def constrain(model: Any, takes: list[Any]) -> None:
        for first, second in conflicts.tolist():
            model.add_bool_or(~takes[first], ~takes[second])
        model.add(sum(takes) == count)

    return _solve(len(pool), constrain, selection)


def columns_apart(
    separates: Array, count: int, distance: int, selection: Selection
) -> Array | None:
    """Choose `count` columns, of which `distance` separate each pair: a row of `separates`."""

    def constrain(model: Any, takes: list[Any]) -> None:
        for pair in np.unique(separates, axis=0):
            model.add(sum(takes[column] for column in np.flatnonzero(pair)) >= distance)
        model.add(sum(takes) == count)

    return _solve(separates.shape[1], constrain, selection)


def _solve(
    n_items: int, constrain: Callable[[Any, list[Any]], None], selection: Selection
) -> Array | None:
    if not selection.budget.effort or not selection.budget.has_time():
        return None
    from ortools.sat.python import cp_model

    from codebooks.search._engines.cpsat.solver import SOLVED, solve

    model = cp_model.CpModel()
    takes = [model.new_bool_var("") for _ in range(n_items)]
    constrain(model, takes)
    solver, status = solve(model, selection, _SECONDS * selection.budget.effort, "CP-SAT", 0)
    if status in SOLVED:
        return np.flatnonzero([solver.value(take) for take in takes])
    return np.zeros(0, dtype=np.int64) if status == cp_model.INFEASIBLE else None

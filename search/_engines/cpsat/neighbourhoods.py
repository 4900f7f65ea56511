"""Large-neighbourhood search: the solver improves a small part of a codebook at a time."""

import numpy as np
from ortools.sat.python import cp_model

from codebooks._distance.columns import columns_are_trainable
from codebooks._distance.packed import Packed
from codebooks._distance.pairs import scan
from codebooks._types import Array
from codebooks.search._engines.cpsat.solver import SOLVED, solve
from codebooks.search._run import Candidate, Run

_NEIGHBOURHOOD_SECONDS = 0.02
_FREE_IN_A_ROW = 200
_FREE_IN_A_COLUMN = 30
_SHARE_OF_ROWS = 0.8


def search_neighbourhoods(run: Run, start: Candidate, seconds: float) -> None:
    """Free a row or a few columns, fix the rest, and lower the shortfall from the next goal."""
    entries, rng, stage = start.entries, run.budget.rng, "CP-SAT, large-neighbourhood search"
    spent = 0.0
    while run.has_gap and spent < seconds and run.budget.has_time():
        free, goal = _neighbourhood(entries, rng), run.row_distance + 1
        model, bits = _neighbourhood_model(entries, free, goal)
        solver, status = solve(
            model, run, _NEIGHBOURHOOD_SECONDS, stage, spent / seconds, is_quick=True
        )
        spent += solver.deterministic_time + 0.01 + len(entries) * free.sum() / 400_000
        if status in SOLVED:
            changed = entries.copy()
            changed[free] = [2 * solver.value(bit) - 1 for bit in bits.values()]
            is_no_worse = _shortfall(changed, goal) <= _shortfall(entries, goal)
            if is_no_worse and columns_are_trainable(changed, "binary"):
                entries = changed
                run.offer(run.measure(entries, (*start.steps, stage)))


def _shortfall(entries: Array, goal: int) -> int:
    near = scan(Packed.of(entries, "binary"), histogram=True, n_jobs=1).histogram[:goal]
    return int(near @ (goal - np.arange(len(near))))


def _neighbourhood(entries: Array, rng: np.random.Generator) -> Array:
    """Mark one row of a closest pair, or a few columns of that pair and other rows."""
    (k, n), order = entries.shape, rng.permutation(len(entries))
    rows = scan(Packed.of(entries[order], "binary"), n_jobs=1)
    closest = order[list(next(rows.pairs_at(rows.minimum)))]
    free = np.zeros((k, n), dtype=bool)
    if rng.random() < _SHARE_OF_ROWS:
        freed_rows, width = rng.choice(closest, 1), _FREE_IN_A_ROW
    else:
        freed_rows, width = np.append(closest, order[:_FREE_IN_A_COLUMN]), 3
    free[np.ix_(freed_rows, rng.permutation(n)[:width])] = True
    return free


def _neighbourhood_model(
    entries: Array, free: Array, goal: int
) -> tuple[cp_model.CpModel, dict[tuple[int, int], cp_model.IntVar]]:
    model, is_set = cp_model.CpModel(), entries > 0
    bits = {(i, c): model.new_bool_var(f"{i} {c}") for i, c in np.argwhere(free).tolist()}
    rows, columns = np.flatnonzero(free.any(axis=1)).tolist(), np.flatnonzero(free.any(axis=0))
    fixed = Packed.of(np.where(free.any(axis=0), 1, entries), "binary")
    for cell, bit in bits.items():
        model.add_hint(bit, bool(is_set[cell]))

    shortfalls = []
    for i in rows:
        needs = goal - fixed.distances_from(i)
        for j in np.flatnonzero(needs > 0).tolist():
            if j in rows and j <= i:
                continue
            apart: list[cp_model.LinearExprT] = []
            for c in columns.tolist():
                if j in rows:
                    differs = model.new_bool_var("")
                    model.add_bool_xor([bits[i, c], bits[j, c], ~differs])
                    model.add_hint(differs, bool(is_set[i, c] != is_set[j, c]))
                    apart.append(differs)
                else:
                    apart.append(1 - bits[i, c] if is_set[j, c] else bits[i, c])
            shortfalls.append(model.new_int_var(0, int(needs[j]), ""))
            now = np.count_nonzero(is_set[i, columns] != is_set[j, columns])
            model.add_hint(shortfalls[-1], max(0, int(needs[j] - now)))
            model.add(cp_model.LinearExpr.sum(apart) + shortfalls[-1] >= int(needs[j]))

    model.minimize(sum(shortfalls))
    return model, bits

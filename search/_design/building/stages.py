"""The stages of a design, for each kind of codebook."""

import numpy as np

from codebooks._checks.validation import MAX_NARROW_ALPHABET
from codebooks._codebook.space import Space
from codebooks._generators.assembly.assemble import assemble
from codebooks._generators.assembly.fresh_columns import make_trainable
from codebooks._generators.families import hadamard, sparse
from codebooks._types import Array
from codebooks.search._design.building import binary, few_classes, q_ary, wide
from codebooks.search._engines import tabu
from codebooks.search._engines.run import Candidate, Run
from codebooks.search._engines.starts import random_start, sparse_columns
from codebooks.search._methods import MAX_EXACT_CLASSES


def maximise_rows(run: Run, goal: int | None = None) -> None:
    """Construct, then search while the distance is short of the bound, or of `goal`."""
    if run.space.n_classes > run.space.alphabet > MAX_NARROW_ALPHABET:
        wide.construct(run)
    else:
        by_kind = {"binary": _binary, "ternary": _ternary, "q-ary": q_ary.maximise_rows}
        by_kind[run.space.kind](run, goal)
    if run.best and run.best.column_distance < run.column_floor:
        meet_column_floor(run, run.best)


def _binary(run: Run, goal: int | None) -> None:
    binary.construct(run, spread=goal is None)
    k, work = run.space.n_classes, run.budget.work(120)
    goal = min(goal or run.length, run.bound.value)
    if run.best is None or run.row_distance >= goal or run.column_floor > 1:
        return
    if k <= MAX_EXACT_CLASSES:
        few_classes.close_gap(run, run.best, goal)
    # Single bits rarely improve a large structured code, and its tables alone cost this much.
    elif k * k * run.length <= 2 * work:
        _search_rows(run, run.best, work, goal)


def _search_rows(run: Run, start: Candidate, work: int, goal: int | None) -> None:
    if tabu.fits(run.space, run.length, with_columns=run.column_floor > 1):
        tabu.raise_rows(run, start, work, goal)


def _trainable(run: Run, entries: Array, step: str, guaranteed: int = 0) -> Candidate:
    replaced = make_trainable(entries, run.space, run.budget.rng)
    return run.measure(entries, (step,), max(0, guaranteed - replaced))


def _ternary(run: Run, goal: int | None) -> None:
    """Search from a thinned binary code, and from the best concatenated one if that is better."""
    k, n, rng = run.space.n_classes, run.length, run.budget.rng
    starts = [_thinned(run)]
    for code in sparse.concatenations(k, n, run.space.support or k, q_ary.field_plans, rng):
        cover = np.count_nonzero(code.entries, axis=1)
        rest = sparse_columns(cover, run.space, n - code.entries.shape[1], rng)
        starts.append(_trainable(run, np.hstack([code.entries, rest]), code.name, code.distance))
    for start in starts:
        run.offer(start)
    best = max(starts, key=lambda start: start.row_distance)
    # A thinned code starts low but climbs fast, so it always gets a turn.
    chosen = starts[:1] if best is starts[0] else [best, starts[0]]
    for start in chosen:
        if run.row_distance < (goal or run.bound.value):
            _search_rows(run, start, run.budget.work(900) // len(chosen), goal)


def _thinned(run: Run) -> Candidate:
    """Blank out entries of a good binary code, evenly over the rows."""
    k, n, rng = run.space.n_classes, run.length, run.budget.rng
    entries, step = random_start(run.space, n, rng), "random start"
    if n <= Space(k).most_columns:
        plan = binary.planner(k, n).plan(n)
        entries, step = np.abs(entries) * assemble(plan, Space(k), rng, 0)[0], f"{plan}; thinned"
        for column in entries.T:  # even sides separate the most pairs
            excess = int(column.sum())
            column[
                rng.permutation(np.flatnonzero(column * np.sign(excess) > 0))[: abs(excess) // 2]
            ] *= -1
    return _trainable(run, entries, step)


def meet_column_floor(run: Run, best: Candidate) -> None:
    """Spread the columns at any cost in rows, then win back what row distance we can."""
    if not tabu.fits(run.space, run.length, with_columns=True):
        return
    work = run.budget.work(1500)
    for start in (best, *_orthogonal_columns(run)):
        search, loss = tabu.Tabu(run, start), 0
        found = start if start.column_distance >= run.column_floor else None
        while found is None and loss < 2 * best.row_distance:
            search.allow("tabu search, trading rows for columns", work // 6)
            found = search.reach(max(1, best.row_distance - loss), run.column_floor)
            loss = max(1, 2 * loss)
        if found is not None:
            run.offer(found)
            tabu.raise_rows(run, found, work // 2, best.row_distance)
            if run.row_distance >= best.row_distance - 1:
                return


def _orthogonal_columns(run: Run) -> list[Candidate]:
    """Cut the codebook from the smallest Hadamard matrix that holds it, for its columns' sake."""
    k, n, rng = run.space.n_classes, run.length, run.budget.rng
    if run.space.kind != "binary" or run.space.constraints:
        return []
    order = hadamard.smallest_order(max(k, n + 1))
    entries = hadamard.cut(order, k, n, rng)
    return [_trainable(run, entries, f"columns of a Hadamard matrix of order {order}")]


def maximise_columns(run: Run, frozen: tabu.Corner = (0, 0)) -> None:
    k, n, work = run.space.n_classes, run.length, run.budget.work(120)
    if k * n * max(k, n) <= work // 4 and tabu.fits(run.space, n, with_columns=True):
        tabu.raise_columns(run, work, frozen)

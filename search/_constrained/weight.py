"""Design a codebook whose rows share one weight: cut it from a larger code, then search."""

import numpy as np

from codebooks._types import Array
from codebooks.search._constrained.choosing import pool_size, spread_choice
from codebooks.search._constrained.parents import Parent, is_settled, parents
from codebooks.search._engines import tabu
from codebooks.search._engines.packing import live_search
from codebooks.search._engines.packing.code import Shape
from codebooks.search._engines.run import MILLISECOND, Candidate, Run
from codebooks.search._engines.starts import mend_columns

_MOST_CLASSES_FOR_CPSAT = 512


def maximise_rows(run: Run, goal: int | None = None) -> None:
    weight = run.light_weight
    assert weight is not None
    goal = min(goal or run.length, run.bound.value)
    starts = []
    for parent in parents(run, weight):
        starts += _cut_from(parent, run)
        if run.row_distance >= goal and run.best and run.best.column_distance > 2:
            break
    while (before := run.row_distance) < goal and (found := _orbit_search(run, weight)):
        starts += _cut_from(found, run)
        if run.row_distance == before:
            break
    if tabu.fits(run.space, run.length, with_columns=True):
        repair(run, max(reversed(starts), key=lambda start: start.row_distance))
        if run.best and run.row_distance < goal and not is_settled(run, weight):
            tabu.raise_rows(run, run.best, run.budget.work(300), goal + goal % 2)
    if run.row_distance < goal and not is_settled(run, weight):
        _solve_for_columns(run, goal + goal % 2)


def _solve_for_columns(run: Run, goal: int) -> None:
    """With few classes the best codes are block designs, which single moves rarely find."""
    is_few = run.space.n_classes <= min(run.length, _MOST_CLASSES_FOR_CPSAT)
    if is_few and run.budget.effort and run.budget.has_time():
        from codebooks.search._engines.cpsat.orbits import search_orbits

        search_orbits(run, 0.3 * run.budget.effort, goal)


def repair(run: Run, start: Candidate, frozen: tabu.Corner = (0, 0)) -> None:
    """Mend the columns of a start that the run refused, at as little cost in distance as may be."""
    loss = 0
    while (goal := max(2, start.row_distance - loss)) > run.row_distance:
        search = tabu.Tabu(run, start, frozen)
        # Without this there may be no answer at all, so it has some work even at no effort.
        search.allow("tabu search on columns", run.budget.work(100) + 20 * MILLISECOND)
        if found := search.reach(goal, 1):
            run.offer(found)
        if goal == 2:
            return
        loss = max(2, 2 * loss)


def _orbit_search(run: Run, weight: int) -> Parent | None:
    k, n = run.space.n_classes, run.length
    shape = Shape(n, max(4, run.row_distance + 2), weight)
    # With fewer classes than columns, moving single bits does as well.
    if k < n or is_settled(run, weight) or not live_search.fits(shape):
        return None
    stage, work = "searching orbits of words", run.budget.work(500)
    code = live_search.search(shape, k, work, run.budget.rng, lambda done: run.report(stage, done))
    return Parent.of_code(code, "an orbit search", n) if len(code) >= k else None


def _cut_from(parent: Parent, run: Run) -> list[Candidate]:
    """Choose a word for each class, offer the result, and return it as a start for a search."""
    k, rng = run.space.n_classes, run.budget.rng
    choices = [(_even_choice(parent.words, k, run), parent.distance)]
    if run.space.balanced and run.length == 2 * parent.words[0].sum():
        halves = np.unique(parent.words ^ parent.words[:, :1], axis=0)
        if 2 * len(halves) >= k:
            half = _even_choice(halves ^ (rng.random((len(halves), 1)) < 0.5), (k + 1) // 2, run)
            choices.append((rng.permutation(np.vstack([half, ~half]))[:k], 0))
    starts = []
    for bits, distance in choices:
        signs = 2 * bits.astype(np.int8) - 1
        signs *= 1 if bits[0].sum() == run.space.weight else -1
        is_intact = mend_columns(signs, rng)
        starts.append(run.measure(signs, (parent.name,), distance * is_intact))
        run.offer(starts[-1])
    return starts


def _even_choice(words: Array, count: int, run: Run) -> Array:
    """Choose words that load the columns evenly, and keep them far apart."""
    rng, n = run.budget.rng, run.length
    pool = words[rng.permutation(len(words))[: pool_size(count)]]
    work = run.budget.work(60) * run.budget.has_time()
    return spread_choice(pool, count, count * int(pool[0].sum()) // n, work, rng)

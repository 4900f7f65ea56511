"""Codebooks whose rows share one weight: cut them from a larger code, then search."""

import numpy as np

from codebooks._types import Array
from codebooks.search._constructions.choosing import pool_size, spread_choice
from codebooks.search._constructions.weight_codes import candidates, is_beyond_records
from codebooks.search._engines import tabu
from codebooks.search._engines.starts import mend_columns
from codebooks.search._run import MILLISECOND, Candidate, Run, Strategy
from codebooks.search._strategies import stages

_MOST_CLASSES_FOR_CPSAT = 512
_CHOOSING_MILLISECONDS = 150
_HEAVIEST_PANEL = 8
_MOST_STARTS = 12


def _construct(run: Run) -> None:
    for code in candidates(run):
        # A code may leave some columns nearly empty, so another that fills them is worth a try.
        is_done = not _has_poor_columns(run) or code.distance == 2
        if run.best and (code.distance < run.row_distance + is_done or not run.budget.has_time()):
            return
        if code.distance > run.bound.value or is_beyond_records(run, code.distance):
            continue
        # Where every cut is refused for its columns, a search will mend one of them.
        if len(run.starts) >= _MOST_STARTS and code.distance > 2:
            continue
        for attempt in range(code.attempts):
            if attempt and not run.budget.has_time():
                break
            if len(words := code.make()) >= run.space.n_classes:
                _cut_from(words, code.name, code.distance, run)
            if run.trial_goal and run.meets(run.goal):
                return


def _search_rows(run: Run) -> None:
    if tabu.fits(run.space, run.length, with_columns=True):
        repair(run, max(reversed(run.starts), key=lambda start: start.row_distance))
    if run.best and not is_beyond_records(run, run.row_distance + 2):
        stages.search_rows(run, run.best, run.budget.work(300))


def _solve_for_block_designs(run: Run) -> None:
    """With few classes, the best codes are block designs."""
    is_few = run.space.n_classes <= min(run.length, _MOST_CLASSES_FOR_CPSAT)
    if is_few and run.budget.effort and not is_beyond_records(run, run.row_distance + 2):
        from codebooks.search._engines.cpsat.orbits import search_orbits

        search_orbits(run, 0.3 * run.budget.effort, run.goal)


def spread_columns(run: Run) -> None:
    """Moving ones leaves the larger code whose spare words a panel needs for `extend`."""
    is_panel = run.light_weight <= _HEAVIEST_PANEL and run.space.n_classes >= run.length
    fits = tabu.fits(run.space, run.length, with_columns=True)
    if fits and (_has_poor_columns(run) or not is_panel):
        tabu.raise_columns(run, run.budget.work(250))


def _has_poor_columns(run: Run) -> bool:
    return 3 * run.column_distance < 2 * run.space.column_bound(run.length).value


def repair(run: Run, start: Candidate) -> None:
    """Mend the columns of a start that the run refused, at as little cost in distance as may be."""
    loss = 0
    while (goal := max(2, start.row_distance - loss)) > run.row_distance:
        search = tabu.Tabu(run, start)
        # Without this there may be no answer at all, so it has some work even at no effort.
        search.allow("tabu search on columns", run.budget.work(100) + 20 * MILLISECOND)
        if found := search.reach(goal, 1):
            run.offer(found)
        if goal == 2:
            return
        loss = max(2, 2 * loss)


def _cut_from(words: Array, name: str, guaranteed: int, run: Run) -> None:
    """Choose a word for each class, and keep the result as a start for a search."""
    k, rng = run.space.n_classes, run.budget.rng
    choices = [(_chosen(words, k, run), guaranteed)]
    if run.space.balanced and run.length == 2 * words[0].sum():
        halves = np.unique(words ^ words[:, :1], axis=0)
        if 2 * len(halves) >= k:
            half = _chosen(halves ^ (rng.random((len(halves), 1)) < 0.5), (k + 1) // 2, run)
            choices.append((rng.permutation(np.vstack([half, ~half]))[:k], 0))
    for bits, distance in choices:
        signs = 2 * bits.astype(np.int8) - 1
        signs *= 1 if bits[0].sum() == run.space.weight else -1
        is_intact = mend_columns(signs, rng)
        run.add_start(run.measure(signs, (name,), distance * is_intact))


def _chosen(words: Array, count: int, run: Run) -> Array:
    pool = words[run.budget.rng.permutation(len(words))[: pool_size(count)]]
    return spread_choice(pool, count, run.budget.work(_CHOOSING_MILLISECONDS), run)


STRATEGY = Strategy(
    serves=lambda request: request.space.weight is not None,
    rows=[
        _construct,
        _search_rows,
        _solve_for_block_designs,
        stages.meet_column_floor,
    ],
    columns=[spread_columns],
)

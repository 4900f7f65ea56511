"""Codebooks whose rows share one weight: cut them from a larger code, then search."""

from functools import partial

import numpy as np

from codebooks._types import Array
from codebooks.search._constructions.choosing import pool_size, spread_choice
from codebooks.search._constructions.weight_codes import WeightCode, is_settled, known_codes
from codebooks.search._engines import tabu
from codebooks.search._engines.packing import live_search
from codebooks.search._engines.packing.code import Shape, unpacked
from codebooks.search._engines.starts import mend_columns
from codebooks.search._run import MILLISECOND, Candidate, Run, Strategy
from codebooks.search._strategies import stages

_MOST_CLASSES_FOR_CPSAT = 512


def _construct(run: Run) -> None:
    for code in known_codes(run, run.light_weight):
        _cut_from(code, run)
        if run.row_distance >= run.goal and run.column_distance > 2:
            return


def _search_orbits(run: Run) -> None:
    k, n, weight, stage = run.space.n_classes, run.length, run.light_weight, "searching orbits"
    while (before := run.row_distance) < run.goal:
        shape = Shape(n, max(4, before + 2), weight)
        # With fewer classes than columns, moving single bits does as well.
        if k < n or is_settled(run, weight) or not live_search.fits(shape):
            return
        work, report = run.budget.work(500), partial(run.report, stage)
        code = live_search.search(shape, k, work, run.budget.rng, report)
        if len(code) >= k:
            name = f"{len(code)} words of weight {weight} from an orbit search"
            _cut_from(WeightCode(name, shape.distance, unpacked(code.words, n)), run)
        if run.row_distance == before:
            return


def _search_rows(run: Run) -> None:
    if tabu.fits(run.space, run.length, with_columns=True):
        repair(run, max(reversed(run.starts), key=lambda start: start.row_distance))
    if run.best and not is_settled(run, run.light_weight):
        stages.search_rows(run, run.best, run.budget.work(300))


def _solve_for_block_designs(run: Run) -> None:
    """With few classes, the best codes are block designs."""
    is_few = run.space.n_classes <= min(run.length, _MOST_CLASSES_FOR_CPSAT)
    if is_few and not is_settled(run, run.light_weight):
        stages.solve_for_orbits(run)


def _spread_columns(run: Run) -> None:
    """Moving bits leaves the larger code whose spare words `extend` uses, so it needs a reason."""
    is_poor = 2 * run.column_distance < run.space.column_bound(run.length).value
    has_reason = is_poor or run.space.n_classes < run.length
    if has_reason and tabu.fits(run.space, run.length, with_columns=True):
        tabu.raise_columns(run, run.budget.work(120))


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


def _cut_from(code: WeightCode, run: Run) -> None:
    """Choose a word for each class, and keep the result as a start for a search."""
    k, rng = run.space.n_classes, run.budget.rng
    choices = [(_even_choice(code.words, k, run), code.distance)]
    if run.space.balanced and run.length == 2 * code.words[0].sum():
        halves = np.unique(code.words ^ code.words[:, :1], axis=0)
        if 2 * len(halves) >= k:
            half = _even_choice(halves ^ (rng.random((len(halves), 1)) < 0.5), (k + 1) // 2, run)
            choices.append((rng.permutation(np.vstack([half, ~half]))[:k], 0))
    for bits, distance in choices:
        signs = 2 * bits.astype(np.int8) - 1
        signs *= 1 if bits[0].sum() == run.space.weight else -1
        is_intact = mend_columns(signs, rng)
        run.add_start(run.measure(signs, (code.name,), distance * is_intact))


def _even_choice(words: Array, count: int, run: Run) -> Array:
    """Choose words that load the columns evenly, and keep them far apart."""
    rng, n = run.budget.rng, run.length
    pool = words[rng.permutation(len(words))[: pool_size(count)]]
    return spread_choice(pool, count, count * int(pool[0].sum()) // n, run.budget.work(60), run)


STRATEGY = Strategy(
    serves=lambda request: request.space.weight is not None,
    rows=[
        _construct,
        _search_orbits,
        _search_rows,
        _solve_for_block_designs,
        stages.meet_column_floor,
    ],
    columns=[_spread_columns],
)

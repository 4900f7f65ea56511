"""Ternary codebooks: search from a thinned binary code, and from concatenated codes."""

import numpy as np

from codebooks._codebook.space import Space
from codebooks._generators.assembly.assemble import assemble
from codebooks._generators.families import sparse
from codebooks.search._constructions.binary import planner
from codebooks.search._constructions.q_ary import field_plans
from codebooks.search._engines.starts import random_start, sparse_columns
from codebooks.search._run import Candidate, Run, Strategy
from codebooks.search._strategies import stages


def _construct(run: Run) -> None:
    k, n, rng = run.space.n_classes, run.length, run.budget.rng
    run.add_start(_thinned(run))
    for code in sparse.concatenations(k, n, run.space.support or k, field_plans, rng):
        cover = np.count_nonzero(code.entries, axis=1)
        rest = sparse_columns(cover, run.space, n - code.entries.shape[1], rng)
        run.add_start(run.mended(np.hstack([code.entries, rest]), (code.name,), code.distance))
        if run.best and not run.budget.has_time():
            return


def _thinned(run: Run) -> Candidate:
    """Blank out entries of a good binary code, evenly over the rows."""
    k, n, rng = run.space.n_classes, run.length, run.budget.rng
    entries, step = random_start(run.space, n, rng), "random start"
    if n <= Space(k).most_columns:
        plan = planner(k, n).plan(n)
        entries, step = np.abs(entries) * assemble(plan, Space(k), rng, 0)[0], f"{plan}; thinned"
        for column in entries.T:  # even sides separate the most pairs
            excess = int(column.sum())
            larger_side = np.flatnonzero(column * np.sign(excess) > 0)
            column[rng.permutation(larger_side)[: abs(excess) // 2]] *= -1
    return run.mended(entries, (step,))


def _search_rows(run: Run) -> None:
    thinned, best = run.starts[0], max(run.starts, key=lambda start: start.row_distance)
    # A thinned code starts low but climbs fast, so it always gets a turn.
    starts = [thinned] if best is thinned else [best, thinned]
    for start in starts:
        stages.search_rows(run, start, run.budget.work(900 / len(starts)))


STRATEGY = Strategy(
    serves=lambda request: request.space.kind == "ternary",
    rows=[_construct, _search_rows, stages.meet_column_floor],
    columns=[stages.spread_columns],
)

"""Binary codebooks: the best plan of known codes, then search."""

from functools import partial

from codebooks._generators.assembly.assemble import assemble
from codebooks._generators.assembly.plan import Block, Plan
from codebooks.search._constructions import near_repeats
from codebooks.search._constructions.binary import is_catalogued, planner
from codebooks.search._constructions.race import count_entrants, race_plans
from codebooks.search._constructions.uncatalogued import linear_codes
from codebooks.search._engines import tabu
from codebooks.search._run import Run, Strategy
from codebooks.search._strategies import balanced, stages

MOST_SOLVED_CLASSES = 10
_ATTEMPTS = 8
_ENTRIES_PER_ATTEMPT = 100_000


def construct(run: Run) -> None:
    """Assemble the best plan, and others that tie with it if repeated columns cost it distance."""
    k, n, rng = run.space.n_classes, run.length, run.budget.rng
    plans, attempts = planner(k, n), max(1, min(_ATTEMPTS, _ENTRIES_PER_ATTEMPT // (k * n)))
    first = plans.plan(n)
    # A codebook too large for a race gets all its arranging here.
    is_final = count_entrants(run) == 1 and run.trial_goal is None
    work = run.budget.work(300 if is_final else 20)
    for attempt in range(attempts):
        _assemble(run, plans.plan(n, rng) if attempt else first, work, attempt / attempts)
        if run.row_distance >= min(first.distance, run.goal) or not run.budget.has_time():
            break
    if run.has_gap and k > 2 * n and (block := near_repeats.better_block(k, n, run.row_distance)):
        _assemble(run, Plan((block,), n), 0, 1.0)
    if not is_catalogued(k, n) and k > 2 * n and run.has_gap:
        for code in linear_codes(run):
            block = Block.of_linear("linear code from a live search", code)
            if block.distance > run.row_distance and run.budget.has_time():
                _assemble(run, Plan((block,), n), work, 1.0)


def _assemble(run: Run, plan: Plan[Block], work: int, fraction: float) -> None:
    report = partial(run.report, "choosing codewords", fraction)
    signs, guaranteed = assemble(plan, run.space, run.budget.rng, work, report)
    run.offer(run.measure(signs, (str(plan),), guaranteed))


def _search_rows(run: Run) -> None:
    k, work = run.space.n_classes, run.budget.work(120)
    # Single bits rarely improve a large structured code, and its tables alone cost this much.
    if run.best and run.column_floor == 1 and k * k * run.length <= 2 * work:
        if not tabu.is_rigid(run, run.best):
            stages.search_rows(run, run.best, work)
        # With few classes, a gap comes from repeated columns and can often be closed.
        work = stages.symmetric_work(run, 700 if k < run.length else 150)
        tabu.raise_rows(run, run.best, work, run.goal, is_symmetric=True)


def _solve_if_few_classes(run: Run) -> None:
    """CP-SAT chooses among all the columns that exist, so it can also lower the bound."""
    if run.space.n_classes <= MOST_SOLVED_CLASSES and run.budget.effort and run.column_floor == 1:
        from codebooks.search._engines.cpsat.all_columns import select_columns

        select_columns(run, run.budget.effort)


def _meet_column_floor(run: Run) -> None:
    """Give up row distance for the columns only if they cannot be spread without."""
    for stage in (race_plans, stages.spread_columns):
        if run.best and run.column_distance < run.column_floor <= run.column_bound.value:
            stage(run)
    stages.meet_column_floor(run)


STRATEGY = Strategy(
    serves=lambda request: request.space.kind == "binary",
    rows=[construct, _search_rows, _solve_if_few_classes, _meet_column_floor],
    columns=[race_plans, stages.spread_columns, balanced.even_out_if_free],
)

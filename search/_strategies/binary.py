"""Binary codebooks: the best plan of known codes, then search."""

from functools import partial

from codebooks._generators.assembly.assemble import assemble
from codebooks._generators.assembly.block import Block
from codebooks._generators.assembly.plan import Plan
from codebooks._generators.families import hadamard
from codebooks.search._constructions import near_repeats
from codebooks.search._constructions.binary import is_catalogued, planner
from codebooks.search._constructions.uncatalogued import linear_codes
from codebooks.search._engines import tabu
from codebooks.search._run import Candidate, Run, Strategy
from codebooks.search._strategies import balanced, stages

_ARRANGING_MILLISECONDS = 180
_EXCHANGING_MILLISECONDS = 120
_ATTEMPTS = 8
_ENTRIES_PER_ATTEMPT = 100_000
_MOST_CLASSES_WITH_SCARCE_COLUMNS = 16


def construct(run: Run) -> None:
    """Assemble plans that tie on row distance, and keep the one with the best columns."""
    k, n, rng = run.space.n_classes, run.length, run.budget.rng
    plans, is_trial = planner(k, n), run.trial_goal is not None
    attempts = max(1, min(_ATTEMPTS, _ENTRIES_PER_ATTEMPT // (k * n)))
    work = run.budget.work(_ARRANGING_MILLISECONDS / (_ATTEMPTS if is_trial else attempts))
    first = plans.plan(n)
    for attempt in range(attempts):
        _assemble(run, plans.plan(n, rng) if attempt else first, work, attempt / attempts)
        is_spread = is_trial or run.column_distance >= run.column_bound.value
        if (is_spread and run.row_distance >= first.distance) or not run.budget.has_time():
            break
    if run.best and not is_spread:
        _spread_further(run, run.best, first)
    if run.has_gap and k > 2 * n and (block := near_repeats.better_block(k, n, run.row_distance)):
        _assemble(run, Plan((block,), n), 0, 1.0)
    if not is_catalogued(k, n) and k > 2 * n and run.has_gap:
        _search_linear(run, work)


def _assemble(
    run: Run, plan: Plan[Block], work: int, fraction: float, balance: bool = True
) -> None:
    report = partial(run.report, "choosing codewords", fraction)
    signs, guaranteed = assemble(plan, run.space, run.budget.rng, work, report, balance=balance)
    run.offer(run.measure(signs, (str(plan),), guaranteed))


def _spread_further(run: Run, best: Candidate, plan: Plan[Block]) -> None:
    k, n, rng = run.space.n_classes, run.length, run.budget.rng
    # Where single flips are of no use, their share of the work goes to exchanging whole words.
    if run.budget.has_time() and tabu.is_rigid(run, best):
        _assemble(run, plan, run.budget.work(_EXCHANGING_MILLISECONDS), 1.0, balance=False)
    # Exchanges rarely find a nearly square code's orthogonal columns.
    order = hadamard.smallest_order(n)
    if n // 2 < k <= 2 * order and n - order // 2 + (order > n) >= best.row_distance:
        step = f"cut from a Hadamard matrix of order {order}"
        run.offer(run.mended(hadamard.cut(order, k, n, rng), (step,), n - order // 2))


def _search_linear(run: Run, arranging_work: int) -> None:
    for code in linear_codes(run):
        block = Block.of_linear("linear code from a live search", code)
        if block.distance > run.row_distance and run.budget.has_time():
            _assemble(run, Plan((block,), run.length), arranging_work, 1.0)


def _search_rows(run: Run) -> None:
    k, work = run.space.n_classes, run.budget.work(120)
    # Single bits rarely improve a large structured code, and its tables alone cost this much.
    if run.best and run.column_floor == 1 and k * k * run.length <= 2 * work:
        stages.search_rows(run, run.best, work)


def _solve_if_columns_are_scarce(run: Run) -> None:
    """Long codes of few classes fall short where their constructions would repeat columns."""
    k = run.space.n_classes
    if k <= _MOST_CLASSES_WITH_SCARCE_COLUMNS and run.length >= 4 * k and run.column_floor == 1:
        stages.solve_for_orbits(run)


STRATEGY = Strategy(
    serves=lambda request: request.space.kind == "binary",
    rows=[construct, _search_rows, _solve_if_columns_are_scarce, stages.meet_column_floor],
    columns=[stages.spread_columns, balanced.even_out_if_free],
)

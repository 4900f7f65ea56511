"""Codebooks whose columns all split the classes evenly.

Balanced blocks stay balanced side by side, and when punctured. So the plan is the usual one, made
from those blocks that turn out to hold a balanced choice of words.
"""

from dataclasses import replace

import numpy as np

from codebooks._codebook.space import Space
from codebooks._generators.algebra.linear import column_numbers
from codebooks._generators.assembly.assemble import assemble, can_arrange
from codebooks._generators.assembly.fresh_columns import draw_column
from codebooks._generators.assembly.plan import Block, Plan, Planner, puncturing_reach
from codebooks._types import Array
from codebooks.search._constructions import binary
from codebooks.search._constructions.choosing import (
    even_choice,
    pool_size,
    spread_choice,
)
from codebooks.search._constructions.even_words import EvenCosets, even_cosets, evened
from codebooks.search._engines import tabu
from codebooks.search._engines.starts import random_start
from codebooks.search._request import Request
from codebooks.search._run import Candidate, Run, Strategy
from codebooks.search._strategies import stages

_PLANS = 60
_ASSEMBLIES = 4
_WORK_PER_CHOICE = 62_500_000
_MOST_WORDS_TO_CHOOSE_FROM = 2048
_TABLE_ENTRIES = 2**22


def _even_out_unconstrained(run: Run) -> None:
    free = run.part(Request(run.space.unconstrained, run.length), effort=0)
    free.raise_rows()
    if free.best is not None:
        entries = evened(free.best.entries, run.space, run.budget.rng)
        run.add_start(run.mended(entries, (*free.best.steps, "evened")))


def _search_rows(run: Run) -> None:
    if run.best is None:
        entries = random_start(run.space, run.length, run.budget.rng)
        run.add_start(run.mended(entries, ("random start",)))
    milliseconds = 150 if run.space.kind == "binary" else 500
    for start in sorted(run.starts, key=lambda start: -start.row_distance)[:2]:
        if run.space.admits(start.entries):
            stages.search_rows(run, start, run.budget.work(milliseconds))
    if run.best and run.row_distance < run.goal and tabu.allows_symmetry(run):
        tabu.raise_rows(run, run.best, run.budget.work(milliseconds), run.goal, is_symmetric=True)


def even_out_if_free(run: Run) -> None:
    """Offer an unconstrained run balanced codebooks, which it takes if they lose no distance."""
    k, n, space = run.space.n_classes, run.length, replace(run.space, balanced=True)
    if run.best is None or run.best.is_even or not can_arrange(k, n) or not space.allows(n):
        return
    best, even, work = run.best, run.part(Request(space, n), goal=n), run.budget.work(25)
    _construct(even, least=best.row_distance)
    if (even.best and run.offer(even.best)) or not (run.has_gap or run.has_column_gap):
        return
    # Make the columns even, and try briefly to win back both distances.
    if work and k * n <= tabu.MOST_EVEN_ENTRIES and not tabu.is_rigid(run, best):
        start = even.mended(evened(best.entries, space, run.budget.rng), best.steps)
        search = tabu.Tabu(even, start)
        search.allow("evened", work)
        if found := search.reach(best.row_distance, best.column_distance):
            run.offer(found)


def _even_cosets(block: Block, run: Run) -> EvenCosets | None:
    k, rng = run.space.n_classes, run.budget.rng
    return even_cosets(block.build(rng), block.distance, k + k % 2, rng)


def _construct(run: Run, least: int = 1) -> None:
    """Plan with every block's usual distance, correct those that the plan uses, and plan again."""
    if run.space.kind != "binary":
        return
    k, n = run.space.n_classes, run.length
    # An odd number of classes leaves out one word of a balanced code.
    size, reach = k + k % 2, puncturing_reach(n)
    families = [*binary.FAMILIES, *binary.LINEAR_FAMILIES]
    untried = dict.fromkeys(b for family in families for b in family(size, reach) if b.size >= size)
    tried: dict[Block, EvenCosets] = {}
    starts = run.starts
    for _ in range(max(8, min(_PLANS, _TABLE_ENTRIES // size))):
        plan = Planner([*tried, *untried], n).plan(n)
        is_spent = len(starts) == _ASSEMBLIES or not run.budget.has_time()
        if is_spent or plan.distance < max(least, run.row_distance + 1):
            break
        if all(block in tried for block in plan.blocks):
            run.add_start(_assembled(plan, tried, run))
            # If it falls short, the chosen words left some columns equal.
            if starts[-1].row_distance < plan.distance:
                del tried[plan.blocks[0]]
            continue
        for block in [block for block in dict.fromkeys(plan.blocks) if block in untried]:
            del untried[block]
            if (cosets := _even_cosets(block, run)) is not None and cosets.distance > 0:
                name = block.name + ", with complements" * (cosets.distance < block.distance)
                tried[replace(block, name=name, distance=cosets.distance)] = cosets
    if not starts and (plan := Planner(tried, n).plan(n)).distance >= least:
        run.add_start(_assembled(plan, tried, run))


def _choose_even_words(run: Run) -> None:
    """Look for an even choice among the spare words of the best unconstrained code."""
    if run.space.kind != "binary":
        return
    k, n, rng = run.space.n_classes, run.length, run.budget.rng
    plan = binary.planner(k, n).plan(n)
    size = min(4 * k, *(block.size for block in plan.blocks)) if plan.blocks else k
    if plan.distance <= run.row_distance or not k < size <= _MOST_WORDS_TO_CHOOSE_FROM:
        return
    # Each attempt cuts the code to the length in another way.
    work = run.budget.work(250)
    for share in run.chunks("choosing even codewords", work, _WORK_PER_CHOICE):
        entries = even_choice(assemble(plan, Space(size), rng, 0)[0], k, share, rng)
        if entries is not None:
            run.add_start(run.mended(entries, (f"{plan}; an even choice of words",)))
            return


def _assembled(plan: Plan[Block], cosets: dict[Block, EvenCosets], run: Run) -> Candidate:
    k, rng = run.space.n_classes, run.budget.rng
    work = run.budget.work((60 if run.trial_goal else 180) / len(plan.blocks))
    bits = np.hstack([_block_words(cosets[block], k + k % 2, work, run) for block in plan.blocks])
    signs = 2 * bits[:k].astype(np.int8) - 1
    padding = [draw_column(run.space, rng) for _ in range(-plan.surplus)]
    kept = np.sort(rng.permutation(signs.shape[1])[: run.length])
    entries = np.column_stack([signs[:, kept], *padding])
    return run.mended(entries, (f"{plan}; balanced",), plan.distance)


def _block_words(cosets: EvenCosets, size: int, work: int, run: Run) -> Array:
    """Choose cosets that keep the block's columns apart, and shuffle their words."""
    count, code, rng = size >> len(cosets.covering), cosets.leaders, run.budget.rng
    pool = code.words(rng.choice(code.size, min(code.size, pool_size(count)), replace=False))
    # Two columns that differ on the covering words are orthogonal, whichever cosets are chosen.
    groups = column_numbers(cosets.covering)
    return rng.permutation(cosets.words(spread_choice(pool, count, work, run, groups)))


STRATEGY = Strategy(
    serves=lambda request: request.space.balanced,
    rows=[
        _construct,
        _even_out_unconstrained,
        _choose_even_words,
        _search_rows,
        stages.meet_column_floor,
    ],
    columns=[stages.spread_columns],
)

"""Design a codebook whose columns all split the classes evenly.

Balanced blocks stay balanced side by side, and when punctured. So the plan is the usual one, made
from those blocks that turn out to hold a balanced choice of words.
"""

from dataclasses import replace

import numpy as np

from codebooks._codebook.space import Space, side_sizes
from codebooks._generators.assembly.assemble import assemble
from codebooks._generators.assembly.block import Block
from codebooks._generators.assembly.fresh_columns import draw_column, make_trainable
from codebooks._generators.assembly.plan import Plan, Planner, puncturing_reach
from codebooks._types import Array
from codebooks.search._constrained.choosing import (
    MAX_ARRANGED_ENTRIES,
    even_choice,
    pool_size,
    spread_choice,
)
from codebooks.search._constrained.even_words import EvenCosets, even_cosets
from codebooks.search._design.building import binary, stages
from codebooks.search._engines import tabu
from codebooks.search._engines.run import Candidate, Run
from codebooks.search._engines.starts import random_start

_PLANS = 60
_ASSEMBLIES = 4
_CHOICES = 4
_MOST_WORDS_TO_CHOOSE_FROM = 2048
_MOST_ENTRIES_TO_EVEN = 3000
_TABLE_ENTRIES = 2**22


def maximise_rows(run: Run, goal: int | None = None) -> None:
    space, rng = run.space, run.budget.rng
    goal = min(goal or run.length, run.bound.value)
    starts = _planned(run) if space.kind == "binary" else []
    if run.row_distance < goal:
        free = Run(space.unconstrained, run.length, replace(run.budget, effort=0, progress=None))
        stages.maximise_rows(free)
        if free.best is not None:
            entries = evened(free.best.entries, space, rng)
            starts.append(_offered(run, entries, (*free.best.steps, "evened")))
    if run.row_distance < goal and space.kind == "binary":
        starts += _chosen_from_plan(run)
    if run.best is None:
        starts.append(_offered(run, random_start(space, run.length, rng), ("random start",)))
    if tabu.fits(space, run.length, with_columns=run.column_floor > 1):
        for start in sorted(starts, key=lambda start: -start.row_distance)[:2]:
            if run.row_distance < goal and space.admits(start.entries):
                work = run.budget.work(150 if space.kind == "binary" else 500)
                tabu.raise_rows(run, start, work, goal)


def offer_if_free(run: Run) -> None:
    """Offer an unconstrained run balanced codebooks, which it takes if they lose no distance."""
    k, n = run.space.n_classes, run.length
    if run.best is None or run.best.is_even or k * n > MAX_ARRANGED_ENTRIES:
        return
    plan = binary.planner(k + k % 2, n).plan(n)
    if plan.blocks and plan.distance >= run.row_distance and run.budget.has_time():
        found = {block: _even_cosets(block, run) for block in dict.fromkeys(plan.blocks)}
        kept = {b: c for b, c in found.items() if c is not None and c.distance == b.distance}
        if len(kept) == len(found):
            _assembled(plan, kept, run)
    if not run.best.is_even and k * n <= _MOST_ENTRIES_TO_EVEN:
        _even_out(run, run.best)


def _even_out(run: Run, best: Candidate) -> None:
    """Make the columns even, and try briefly to win back both distances."""
    space, work = replace(run.space, balanced=True), run.budget.work(25)
    if not work or not space.allows(run.length) or not tabu.can_spread(run):
        return
    even = Run(space, run.length, replace(run.budget, progress=None))
    start = _offered(even, evened(best.entries, space, run.budget.rng), best.steps)
    search = tabu.Tabu(even, start)
    search.allow("evened", work)
    if found := search.reach(best.row_distance, best.column_distance):
        run.offer(found)


def _even_cosets(block: Block, run: Run) -> EvenCosets | None:
    k, rng = run.space.n_classes, run.budget.rng
    return even_cosets(block.build(rng), block.distance, k + k % 2, rng)


def _planned(run: Run) -> list[Candidate]:
    """Plan with every block's usual distance, correct those that the plan uses, and plan again."""
    k, n = run.space.n_classes, run.length
    # An odd number of classes leaves out one word of a balanced code.
    size, reach = k + k % 2, puncturing_reach(n)
    families = [*binary.FAMILIES, *binary.LINEAR_FAMILIES]
    untried = dict.fromkeys(b for family in families for b in family(size, reach) if b.size >= size)
    tried: dict[Block, EvenCosets] = {}
    starts: list[Candidate] = []
    for _ in range(max(8, min(_PLANS, _TABLE_ENTRIES // size))):
        plan = Planner([*tried, *untried], n).plan(n)
        is_spent = len(starts) == _ASSEMBLIES or not run.budget.has_time()
        if is_spent or plan.distance <= run.row_distance:
            break
        if all(block in tried for block in plan.blocks):
            starts.append(_assembled(plan, tried, run))
            # If it falls short, the chosen words left some columns equal.
            if starts[-1].row_distance < plan.distance:
                del tried[plan.blocks[0]]
            continue
        for block in [block for block in dict.fromkeys(plan.blocks) if block in untried]:
            del untried[block]
            if (cosets := _even_cosets(block, run)) is not None and cosets.distance > 0:
                name = block.name + ", with complements" * (cosets.distance < block.distance)
                tried[replace(block, name=name, distance=cosets.distance)] = cosets
    if not starts and (plan := Planner(tried, n).plan(n)).distance > 0:
        starts.append(_assembled(plan, tried, run))
    return starts


def _chosen_from_plan(run: Run) -> list[Candidate]:
    """Look for an even choice among the spare words of the best unconstrained code."""
    k, n, rng = run.space.n_classes, run.length, run.budget.rng
    plan = binary.planner(k, n).plan(n)
    size = min(4 * k, *(block.size for block in plan.blocks)) if plan.blocks else k
    if plan.distance <= run.row_distance or not k < size <= _MOST_WORDS_TO_CHOOSE_FROM:
        return []
    # Each attempt cuts the code to the length in another way.
    for attempt in range(_CHOICES):
        work = run.budget.work(250 / _CHOICES)
        if not work or not run.report("choosing even codewords", attempt / _CHOICES):
            break
        entries = even_choice(assemble(plan, Space(size), rng, 0)[0], k, work, rng)
        if entries is not None:
            return [_offered(run, entries, (f"{plan}; an even choice of words",))]
    return []


def _assembled(plan: Plan[Block], cosets: dict[Block, EvenCosets], run: Run) -> Candidate:
    k, rng = run.space.n_classes, run.budget.rng
    work = run.budget.work(60 / len(plan.blocks))
    bits = np.hstack([_block_words(cosets[block], k + k % 2, work, rng) for block in plan.blocks])
    signs = 2 * bits[:k].astype(np.int8) - 1
    padding = [draw_column(run.space, rng) for _ in range(-plan.surplus)]
    kept = np.sort(rng.permutation(signs.shape[1])[: run.length])
    entries = np.column_stack([signs[:, kept], *padding])
    return _offered(run, entries, (f"{plan}; balanced",), plan.distance)


def _block_words(cosets: EvenCosets, size: int, work: int, rng: np.random.Generator) -> Array:
    """Choose cosets that keep the block's columns apart, and deal their words at random."""
    count, code = size >> len(cosets.covering), cosets.leaders
    pool = code.words(rng.choice(code.size, min(code.size, pool_size(count)), replace=False))
    return rng.permutation(cosets.words(spread_choice(pool, count, count // 2, work, rng)))


def _offered(run: Run, entries: Array, steps: tuple[str, ...], guaranteed: int = 0) -> Candidate:
    replaced = make_trainable(entries, run.space, run.budget.rng)
    candidate = run.measure(entries, steps, max(0, guaranteed - replaced))
    run.offer(candidate)
    return candidate


def evened(entries: Array, space: Space, rng: np.random.Generator, first_row: int = 0) -> Array:
    """Move classes from each column's largest side to its smallest, until the sides are even.

    The rows that have changed least so far move first, so that no pair loses much distance.
    """
    entries, changes = entries.copy(), rng.random(len(entries))
    symbols = np.arange(space.alphabet) if space.kind == "q-ary" else np.array([-1, 1])
    for column, sizes in zip(
        entries.T, side_sizes(entries, space.kind, space.alphabet), strict=True
    ):
        # The larger shares go to the sides that already hold the most.
        share, larger = divmod(sizes.sum(), len(sizes))
        surplus = (
            sizes - share - (np.argsort(np.argsort(-sizes, kind="stable"), kind="stable") < larger)
        )
        leaving = [np.empty(0, dtype=np.intp)]
        for side in np.flatnonzero(surplus > 0):
            rows = first_row + np.flatnonzero(column[first_row:] == symbols[side])
            leaving.append(rows[np.argsort(changes[rows], kind="stable")[: surplus[side]]])
        moved = np.concatenate(leaving)
        column[moved] = rng.permutation(np.repeat(symbols, (-surplus).clip(0)))[: len(moved)]
        changes[moved] += 1
    return entries

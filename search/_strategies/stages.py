"""The searches that several strategies share."""

from codebooks._codebook.space import Space
from codebooks._generators.assembly.assemble import assemble
from codebooks._generators.assembly.plan import Plan, puncturing_reach
from codebooks._generators.families import hadamard, unbiased
from codebooks.search._engines import tabu
from codebooks.search._run import Candidate, Run


def search_rows(run: Run, start: Candidate, work: int) -> None:
    with_columns = run.column_floor > 1 or bool(run.space.weight)
    if run.row_distance < run.goal and tabu.fits(run.space, run.length, with_columns=with_columns):
        tabu.raise_rows(run, start, work, run.goal)


def symmetric_work(run: Run, milliseconds: int) -> int:
    """There is none if the run allows no symmetry, and less for a small codebook, which has few."""
    entries = run.space.n_classes * run.length
    return run.budget.work(min(milliseconds, entries)) if tabu.allows_symmetry(run) else 0


def meet_column_floor(run: Run) -> None:
    """Spread the columns at any cost in rows, then win back what row distance we can."""
    best, work = run.best, run.budget.work(1500)
    if best is None or run.meets(1) or not tabu.fits(run.space, run.length, with_columns=True):
        return
    ceiling = best.row_distance
    while ceiling > 1 and run.space.column_bound(run.length, ceiling).value < run.column_floor:
        ceiling -= 1
    cuts = _cuts_for_the_columns(run)
    for cut in cuts:
        run.offer(cut)
    for start in (best, *cuts):
        search, loss = tabu.Tabu(run, start), 0
        found = start if start.column_distance >= run.column_floor else None
        while found is None and loss < 2 * ceiling and not run.meets(ceiling - loss):
            search.allow("tabu search, trading rows for columns", work // 6)
            found = search.reach(max(1, ceiling - loss), run.column_floor)
            loss = max(1, 2 * loss)
        if found is not None and not run.meets(ceiling):
            run.offer(found)
            tabu.raise_rows(run, found, work // 4, ceiling)
        if run.meets(ceiling - 1):
            break
    if run.best:
        tabu.raise_rows(run, run.best, symmetric_work(run, 400), ceiling, is_symmetric=True)


def _cuts_for_the_columns(run: Run) -> list[Candidate]:
    """Cut the codebook from unbiased Hadamard matrices, and from one that holds it whole."""
    k, n, cuts = run.space.n_classes, run.length, []
    if run.space.kind != "binary" or run.space.constraints:
        return []
    for family, least in ((unbiased.blocks, n), (hadamard.blocks, max(n, k - 1))):
        if blocks := [
            block for block in family(k, puncturing_reach(least)) if block.length >= least
        ]:
            plan = Plan((min(blocks, key=lambda block: block.length),), n)
            signs, distance = assemble(
                plan, run.space, run.budget.rng, run.budget.work(20), run.budget.has_time
            )
            cuts.append(run.measure(signs, (str(plan),), distance))
    return cuts


def spread_columns(run: Run) -> None:
    k, n = run.space.n_classes, run.length
    # Plans have poor columns in a long code, so a symmetry has the most to gain there.
    tabu.raise_columns(run, symmetric_work(run, 1800 if k < n else 900), is_symmetric=True)
    work = run.budget.work(120)
    if k * n * max(k, n) <= work // 4 and tabu.fits(run.space, n, with_columns=True):
        # Only a plain binary design has had a race of plans, so the others search longer.
        has_raced = run.space == Space(k) and run.request.base is None
        tabu.raise_columns(run, work if has_raced else 3 * work)

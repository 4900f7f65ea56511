"""The searches that several strategies share."""

from codebooks._generators.families import hadamard
from codebooks.search._engines import tabu
from codebooks.search._run import Candidate, Run


def search_rows(run: Run, start: Candidate, work: int) -> None:
    with_columns = run.column_floor > 1 or bool(run.space.weight)
    if run.row_distance < run.goal and tabu.fits(run.space, run.length, with_columns=with_columns):
        tabu.raise_rows(run, start, work, run.goal)


def solve_for_orbits(run: Run) -> None:
    """Let CP-SAT look for a codebook with a symmetry, which single moves rarely find."""
    if run.row_distance < run.goal and run.budget.effort:
        from codebooks.search._engines.cpsat.orbits import search_orbits

        search_orbits(run, 0.3 * run.budget.effort, run.goal)


def meet_column_floor(run: Run) -> None:
    """Spread the columns at any cost in rows, then win back what row distance we can."""
    best, work = run.best, run.budget.work(1500)
    if best is None or run.meets(1) or not tabu.fits(run.space, run.length, with_columns=True):
        return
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
    return [run.mended(entries, (f"columns of a Hadamard matrix of order {order}",))]


def spread_columns(run: Run) -> None:
    k, n, work = run.space.n_classes, run.length, run.budget.work(120)
    if k * n * max(k, n) <= work // 4 and tabu.fits(run.space, n, with_columns=True):
        tabu.raise_columns(run, work, run.frozen)

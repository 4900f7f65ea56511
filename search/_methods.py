"""The three search methods, on their own."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from numpy.typing import ArrayLike

from codebooks._checks.validation import check_count
from codebooks._codebook.codebook import Codebook, as_codebook
from codebooks._runtime.progress import ProgressCallback
from codebooks._types import Classes, Seed
from codebooks.search._engines import tabu as tabu_search
from codebooks.search._engines.starts import random_start
from codebooks.search._request import Request
from codebooks.search._run import Budget, Candidate, Run
from codebooks.search._strategies.binary import MOST_SOLVED_CLASSES


@dataclass(frozen=True)
class SearchResult:
    """The best codebook that a search found, and why it stopped.

    Attributes
    ----------
    codebook : Codebook
    upper_bound : int
        No trainable codebook of this size has a larger row distance.
    is_optimal : bool
        Whether the row distance equals that bound.
    stop_reason : {"optimal", "budget", "time_limit"}
    runtime : float
        In seconds.
    """

    __module__ = "codebooks.search"

    codebook: Codebook
    upper_bound: int
    is_optimal: bool
    stop_reason: Literal["optimal", "budget", "time_limit"]
    runtime: float


def tabu(
    classes: Classes,
    length: int,
    *,
    start: Codebook | ArrayLike | None = None,
    effort: float = 1.0,
    time_limit: float | None = None,
    seed: Seed = 0,
    n_jobs: int | None = None,
    progress: ProgressCallback | None = None,
) -> SearchResult:
    """Maximise the row distance, then the column distance, by flipping and swapping bits.

    Parameters
    ----------
    classes : int or sequence of labels
    length : int
    start : Codebook or array-like, optional
        A binary codebook of that size to start from; by default a random one.
    effort : float
        The budget, counted in work: 1 is a few seconds.
    time_limit : float, optional
        Seconds after which to stop. The result then depends on the machine.
    seed : int or numpy.random.Generator
    n_jobs : int, optional
        Threads; every core by default. The result does not depend on it.
    progress : callable, optional
        Called with a `Progress` as the search goes on.

    See Also
    --------
    hill_climb, cpsat : The other searches.
    codebooks.design : Constructions and searches together.

    References
    ----------
    .. [1] F. Glover, "Tabu search, part I", 1989.

    Examples
    --------
    >>> tabu(10, 15).stop_reason
    'optimal'
    """

    def method(run: Run, first: Candidate) -> None:
        kinds = (False, True) if tabu_search.allows_symmetry(run) else (False,)
        for is_symmetric in kinds:
            work = run.budget.work(2000 / len(kinds))
            tabu_search.raise_rows(run, first, work, is_symmetric=is_symmetric)
            first = run.best or first
        if tabu_search.fits(run.space, run.length, with_columns=True):
            for is_symmetric in reversed(kinds):
                tabu_search.raise_columns(run, run.budget.work(300), is_symmetric=is_symmetric)

    budget = Budget.checked(effort, time_limit, seed, n_jobs, progress)
    return _search("tabu", method, classes, length, start, budget)


def hill_climb(
    classes: Classes,
    length: int,
    *,
    start: Codebook | ArrayLike | None = None,
    effort: float = 1.0,
    time_limit: float | None = None,
    seed: Seed = 0,
    n_jobs: int | None = None,
    progress: ProgressCallback | None = None,
) -> SearchResult:
    """Search by Dietterich and Bakiri's method (1995). The arguments are those of `tabu`.

    Each move takes the closest two rows and the most alike two columns, and changes the four bits
    where they cross. At a local maximum it takes random ones.

    See Also
    --------
    tabu : A stronger search that also moves single bits.

    References
    ----------
    .. [1] T. G. Dietterich and G. Bakiri, "Solving multiclass learning problems via
       error-correcting output codes", 1995.

    Examples
    --------
    >>> hill_climb(6, 10).is_optimal
    True
    """

    def method(run: Run, first: Candidate) -> None:
        from codebooks.search._engines.hill_climb import climb

        if run.length > tabu_search.MAX_CLASSES:
            raise ValueError(
                f"hill_climb takes a length of at most {tabu_search.MAX_CLASSES:,}: use tabu"
            )
        if run.length > 1:
            climb(run, first, run.budget.work(2000))

    budget = Budget.checked(effort, time_limit, seed, n_jobs, progress)
    return _search("hill_climb", method, classes, length, start, budget)


def cpsat(
    classes: Classes,
    length: int,
    *,
    start: Codebook | ArrayLike | None = None,
    effort: float = 1.0,
    time_limit: float | None = None,
    seed: Seed = 0,
    n_jobs: int | None = None,
    progress: ProgressCallback | None = None,
) -> SearchResult:
    """Search with the CP-SAT solver. The arguments are those of `tabu`.

    It first prescribes a symmetry of the classes, such as a cyclic shift, and chooses whole orbits
    of columns. It tries many symmetries, and uses no catalogue or construction.

    If a gap remains with 10 classes or fewer, it chooses among all the exhaustive code's columns.
    Only this model can prove a bound of its own. With more classes it frees a row or a few columns
    and fixes the rest. Tabu search then spreads the columns, with the row distance held.

    See Also
    --------
    tabu : A search that moves single bits.
    codebooks.design : Constructions and searches together.

    References
    ----------
    .. [1] S. Gupta and S. Amin, "Integer programming-based error-correcting output code design
       for robust classification", 2021.
    .. [2] E. S. Kramer and D. M. Mesner, "t-designs on hypergraphs", 1976.

    Examples
    --------
    >>> cpsat(14, 26).is_optimal
    True
    """

    def method(run: Run, first: Candidate) -> None:
        from codebooks.search._engines.cpsat import all_columns, neighbourhoods, orbits

        orbits.search_orbits(run, run.budget.effort)
        if run.space.n_classes <= MOST_SOLVED_CLASSES:
            all_columns.select_columns(run, 5 * run.budget.effort)
        else:
            neighbourhoods.search_neighbourhoods(run, run.best or first, 1.5 * run.budget.effort)
        if tabu_search.fits(run.space, run.length, with_columns=True):
            tabu_search.raise_columns(run, run.budget.work(100))

    budget = Budget.checked(effort, time_limit, seed, n_jobs, progress)
    return _search("cpsat", method, classes, length, start, budget)


def _search(
    name: str,
    method: Callable[[Run, Candidate], None],
    classes: Classes,
    length: int,
    start: Codebook | ArrayLike | None,
    budget: Budget,
) -> SearchResult:
    request = replace(Request.checked(classes, check_count("length", length)), method=name)
    start = None if start is None else as_codebook(start)
    if request.labels is None and start is not None and start.is_labelled:
        request = replace(request, labels=start.classes)
    run, space = Run(request, budget), request.space
    if not tabu_search.fits(space, run.length):
        raise ValueError(
            f"{name} takes at most {tabu_search.MAX_CLASSES:,} classes and "
            f"{tabu_search.MAX_CELLS // 2:,} entries, not {space.n_classes:,} x {run.length:,}: "
            "use design"
        )
    random = run.measure(random_start(space, run.length, budget.rng), ("random start",))
    first = random if start is None else _given_start(start, run)
    # A start whose rows coincide is no answer, but the search may still begin there.
    run.offer(first if first.row_distance else random)
    with run.interruptible():
        method(run, first)
    deadline = budget.deadline
    reason: Literal["budget", "time_limit"] = "time_limit" if deadline.has_fired else "budget"
    return SearchResult(
        codebook=run.codebook(),
        upper_bound=run.bound.value,
        is_optimal=not run.has_gap,
        stop_reason=reason if run.has_gap else "optimal",
        runtime=deadline.elapsed,
    )


def _given_start(book: Codebook, run: Run) -> Candidate:
    if book.kind != "binary":
        raise ValueError(f"start must be a binary codebook, not a {book.kind} one")
    if book.matrix.shape != (size := (run.space.n_classes, run.length)):
        raise ValueError(f"start must have the shape {size}, not {book.matrix.shape}")
    return run.mended(book.matrix.copy(), ("given start",))

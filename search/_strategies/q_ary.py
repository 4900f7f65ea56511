"""Q-ary codebooks: the best code over a field, evened out, then search."""

from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from codebooks._generators.algebra.fields import prime_power
from codebooks._generators.assembly import symbols
from codebooks._generators.assembly.fresh_columns import make_trainable
from codebooks._generators.assembly.symbols import SymbolPlan
from codebooks.search._constructions.even_words import evened
from codebooks.search._constructions.q_ary import exact_plan, field_plans
from codebooks.search._engines import tabu
from codebooks.search._engines.starts import random_start
from codebooks.search._request import Request
from codebooks.search._run import Candidate, Run, Strategy
from codebooks.search._strategies import stages

# Over a field, tabu search seldom beats the construction above this many classes for each symbol.
_SEARCHED_CLASSES_PER_SYMBOL = 64


def _construct_and_search(run: Run) -> None:
    """Take the best construction, and search too if that is of any use at this size."""
    k, n, q = run.space.n_classes, run.length, run.space.alphabet
    searchable = _searchable_length(run)
    if run.space.fewest_columns < searchable < n:
        _repeat_searched(run, searchable)
    if k <= q:
        _search(run, [_random(run)])
        return
    exact = _of_plan(run, exact_plan(q, k, n))
    if searchable == n:
        # A field's code that cannot be beaten is evened only if that needs no search.
        is_done = prime_power(q) and exact.row_distance >= run.goal
        starts = list(_evened_starts(run, exact))
        if is_done:
            for start in starts:
                run.offer(start)
        else:
            _search(run, [*starts, _random(run)])
    # Its groups may be uneven, or leave symbols unused, so it must win outright.
    if exact.row_distance > run.row_distance:
        run.offer(exact)


def _of_plan(run: Run, plan: SymbolPlan) -> Candidate:
    words = symbols.plan_words(plan, run.space.n_classes, run.budget.rng)
    # Padding is constant, so replacing it costs no distance. With very few classes, the words
    # that were drawn can leave other columns alike.
    lost = make_trainable(words, run.space, run.budget.rng) - max(0, -plan.surplus)
    step = f"{plan}; {lost} columns replaced" if lost else str(plan)
    return run.measure(words, (step,), max(0, plan.distance - lost))


def _random(run: Run) -> Candidate:
    return run.measure(random_start(run.space, run.length, run.budget.rng), ("random start",))


def _evened_starts(run: Run, exact: Candidate) -> Iterator[Candidate]:
    """Even out the groups of the construction, and of a code over the next larger field."""
    k, q, rng = run.space.n_classes, run.space.alphabet, run.budget.rng
    codes = [(exact.entries, exact.steps[0])]
    for order in symbols.nearest_fields(q)[1:]:
        plan = field_plans(order, k, run.length)[-1]
        codes.append((symbols.plan_words(plan, k, rng), str(plan)))
    for words, step in codes:
        yield run.mended(evened(words, run.space, rng), (f"{step}; evened",))


def _search(run: Run, starts: list[Candidate]) -> None:
    k, n = run.space.n_classes, run.length
    starts = sorted(starts, key=lambda start: -start.row_distance)
    for start in starts:
        run.offer(start)
    # Over a field the starts differ little, and the construction is hard to beat.
    count, work = (1, 150) if prime_power(run.space.alphabet) else (2, 250)
    for start in starts[:count]:
        stages.search_rows(run, start, run.budget.work(work + k * n / 100))


def _searchable_length(run: Run) -> int:
    """Return the most columns, up to the run's, that are worth a search and fit in its tables."""
    space, q = run.space, run.space.alphabet
    worthwhile = _SEARCHED_CLASSES_PER_SYMBOL * q * max(1, run.budget.effort)
    if prime_power(q) and space.n_classes > worthwhile:
        return 0
    return bisect_left(range(1, run.length + 1), True, key=lambda n: not tabu.fits(space, n))


def _repeat_searched(run: Run, searchable: int) -> None:
    """Keep the search's gain past the length it can handle, in shuffled copies of its code."""
    k, rng = run.space.n_classes, run.budget.rng
    part = run.part(Request(run.space, searchable))
    part.raise_rows()
    if part.best is not None:
        count = -(-run.length // searchable)
        copies = [part.best.entries[rng.permutation(k)] for _ in range(count)]
        entries = np.hstack(copies)[:, : run.length].copy()
        run.offer(run.mended(entries, (*part.best.steps, "repeated with its rows shuffled")))


STRATEGY = Strategy(
    serves=lambda request: request.space.kind == "q-ary",
    rows=[_construct_and_search, stages.meet_column_floor],
    columns=[stages.spread_columns],
)

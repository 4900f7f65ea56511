"""The row distance of a q-ary design.

One more column must never lower it. So whatever a plan may use at one length, it may use at every
greater one, and no plan claims more than it keeps.
"""

from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from codebooks._bounds.rows import shortest_length
from codebooks._generators.algebra.field_codes import field_codes, short_code
from codebooks._generators.algebra.fields import prime_power
from codebooks._generators.assembly.fresh_columns import make_trainable
from codebooks._generators.assembly.plan import puncturing_reach
from codebooks._generators.families import q_ary
from codebooks._generators.families.q_ary import SymbolBlock, SymbolPlan
from codebooks._types import Array
from codebooks.search._catalogue import family as catalogue, store
from codebooks.search._engines import tabu
from codebooks.search._engines.run import Candidate, Run
from codebooks.search._engines.starts import random_start

_SIEVED_LENGTH = 64
# Over a field, tabu search seldom beats the construction above this many classes for each symbol.
_SEARCHED_CLASSES_PER_SYMBOL = 64


def _field_blocks(order: int, n_classes: int, length: int) -> list[SymbolBlock]:
    blocks = list(catalogue.symbol_blocks(order, n_classes))
    is_catalogued = order in store.ALPHABETS and n_classes <= store.MAX_CLASSES
    if is_catalogued and length <= store.MAX_Q_ARY_LENGTH:
        return blocks
    from codebooks._generators.families.greedy import grown_codes

    # Dimension 1 would give every column the same problem.
    dimension = max(2, shortest_length(n_classes, order))
    codes = list(field_codes(order, dimension, puncturing_reach(max(length, order))))
    codes += grown_codes(order, _best_start(order, dimension), length)
    return blocks + [SymbolBlock.of_linear(code, order, dimension) for code in codes]


def _best_start(order: int, dimension: int) -> Array:
    """Return the generator matrix that a long code is best grown from."""
    linear = [e for e in store.shipped(order) if e.kind == "linear" and e.kernel == dimension]
    if linear:
        return max(linear, key=lambda entry: entry.distance / (entry.length + 8)).code().basis
    return short_code(order, dimension).generator()


def field_plans(order: int, n_classes: int, length: int) -> list[SymbolPlan]:
    """Plan with linear codes, whose groups are the most even, and then with any if that gains."""
    blocks, longest = _field_blocks(order, n_classes, length), max(length, order)
    linear = q_ary.sound_plan((block for block in blocks if block.is_linear), length, longest)
    best = q_ary.sound_plan(blocks, length, longest)
    return [linear, best] if best.distance > linear.distance else [linear]


def exact_plan(alphabet: int, n_classes: int, length: int) -> SymbolPlan:
    """Plan a code whose symbols all fit the alphabet, though it may leave some unused."""
    below, *above = q_ary.nearest_fields(alphabet)
    blocks = _field_blocks(below, n_classes, length)
    blocks += q_ary.checksum_blocks(n_classes, alphabet)
    for order in above:
        for spare in (1, order):
            larger = _field_blocks(order, spare * n_classes, min(length, _SIEVED_LENGTH))
            blocks += q_ary.sieved(larger, alphabet, n_classes)
    return q_ary.sound_plan(blocks, length, max(length, *above, below))


def maximise_rows(run: Run, goal: int | None) -> None:
    """Take the best construction, and search too if that is of any use at this size."""
    k, n, q = run.space.n_classes, run.length, run.space.alphabet
    searchable = _searchable_length(run)
    if run.space.fewest_columns < searchable < n:
        _repeat_searched(run, searchable)
    if k <= q:
        _search(run, [_random(run)], goal)
        return
    exact = _construct(run, exact_plan(q, k, n))
    if searchable == n:
        # A field's code that cannot be beaten is evened only if that needs no search.
        is_done = prime_power(q) and exact.row_distance >= min(goal or n, run.bound.value)
        starts = list(_evened_starts(run, exact))
        _search(run, starts if is_done else [*starts, _random(run)], 1 if is_done else goal)
    # Its groups may be uneven, or leave symbols unused, so it must win outright.
    if exact.row_distance > run.row_distance:
        run.offer(exact)


def _construct(run: Run, plan: SymbolPlan) -> Candidate:
    words = q_ary.plan_words(plan, run.space.n_classes, run.budget.rng)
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
    for order in q_ary.nearest_fields(q)[1:]:
        plan = field_plans(order, k, run.length)[-1]
        codes.append((q_ary.plan_words(plan, k, rng), str(plan)))
    for words, step in codes:
        entries = q_ary.evened(words, q, rng)
        make_trainable(entries, run.space, rng)
        yield run.measure(entries, (f"{step}; evened",))


def _search(run: Run, starts: list[Candidate], goal: int | None) -> None:
    k, n = run.space.n_classes, run.length
    starts = sorted(starts, key=lambda start: -start.row_distance)
    for start in starts:
        run.offer(start)
    # Over a field the starts differ little, and the construction is hard to beat.
    count, work = (1, 150) if prime_power(run.space.alphabet) else (2, 250)
    for start in starts[:count]:
        has_gap = run.row_distance < (goal or run.bound.value)
        if has_gap and tabu.fits(run.space, n, with_columns=run.column_floor > 1):
            tabu.raise_rows(run, start, run.budget.work(work + k * n / 100), goal)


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
    part = Run(run.space, searchable, run.budget)
    maximise_rows(part, None)
    if part.best is not None:
        count = -(-run.length // searchable)
        copies = [part.best.entries[rng.permutation(k)] for _ in range(count)]
        entries = np.hstack(copies)[:, : run.length].copy()
        make_trainable(entries, run.space, rng)
        run.offer(run.measure(entries, (*part.best.steps, "repeated with its rows shuffled")))

"""New rows and columns for a codebook whose entries all stay."""

from dataclasses import replace

import numpy as np

from codebooks._codebook.codebook import Codebook
from codebooks._distance.columns import columns_are_trainable
from codebooks._distance.pairs import least_distance
from codebooks._generators.assembly.assemble import assemble
from codebooks._generators.assembly.fresh_columns import draw_column, make_trainable
from codebooks._reports.audit import measured_report
from codebooks._types import Array
from codebooks.search._constructions.binary import planner
from codebooks.search._constructions.even_words import evened
from codebooks.search._engines import tabu
from codebooks.search._engines.starts import sparse_columns
from codebooks.search._growth import same_weight
from codebooks.search._growth.new_rows import new_rows, with_opposed_rows
from codebooks.search._run import Run, Strategy
from codebooks.search._strategies import stages, weight


def _grow(run: Run) -> None:
    book, space, rng = run.request.base, run.space, run.budget.rng
    assert book is not None
    entries = _search(book, run, _extended(book, run))
    if run.best is None and space.support and tabu.fits(space, run.length):
        # The new classes cannot be opposed to all others at this density, so columns take more.
        entries = with_opposed_rows(entries, run.frozen, space.support, rng)
        if columns_are_trainable(book.matrix, book.kind):  # then only new columns can repeat
            make_trainable(entries, space, rng)
        support = max(space.support, int(np.count_nonzero(entries, axis=0).max()))
        run.space = replace(space, support=support)
        run.bound = run.space.row_bound(run.length)
        entries = _search(book, run, [entries])
    _refuse_untrainable(run, entries)


def _search(book: Codebook, run: Run, matrices: list[Array]) -> Array:
    """Move the new entries of the best of these matrices, and return it as it was."""
    added, columns = run.space.n_classes - book.n_classes, run.length - book.length
    step = f"{book.n_classes} x {book.length} extended by {added} classes and {columns} columns"
    starts = [run.measure(entries, (step,)) for entries in matrices]
    starts.sort(key=lambda found: (found.row_distance, found.column_distance), reverse=True)
    for start in starts:
        run.offer(start)
    if (added or columns) and tabu.fits(run.space, run.length, with_columns=bool(run.space.weight)):
        # Only new columns can move the old rows apart.
        ceiling = least_distance(book.matrix, book.kind) + columns
        if run.space.weight:
            weight.repair(run, starts[0])
        tabu.raise_rows(run, run.best or starts[0], run.budget.work(600), ceiling)
    return starts[0].entries


def _spread_columns(run: Run) -> None:
    if run.frozen != (run.space.n_classes, run.length):
        (weight if run.space.weight else stages).spread_columns(run)


def _aim(run: Run) -> None:
    from codebooks.search._growth.aimed_columns import aimed_columns

    book, likeness = run.request.base, run.request.likeness
    assert book is not None
    assert likeness is not None
    entries, columns = aimed_columns(book, likeness.data, run), run.length - book.length
    step = f"{book.n_classes} x {book.length} extended by {columns} columns for confused pairs"
    run.offer(run.measure(entries, (step,)))
    _refuse_untrainable(run, entries)


def _refuse_untrainable(run: Run, entries: Array) -> None:
    if run.best is None:
        problems = measured_report(Codebook(entries, run.request.labels)).problems
        problem = problems[0] if problems else "found no even columns; pass balanced=False"
        raise ValueError(f"the extended codebook would not be trainable: {problem}")


def _extended(book: Codebook, run: Run) -> list[Array]:
    """Return the book with its new rows and columns, made in each of a few ways."""
    space, rng = run.space, run.budget.rng
    if space.weight:
        return same_weight.starts(book, run)
    rows = np.vstack([book.matrix, new_rows(book.matrix, run)])
    starts = _with_columns(rows, run.length - book.length, run)
    if not space.balanced:
        return starts
    for entries in starts:
        old, new = np.split(entries, [book.length], axis=1)
        old[:] = evened(old, space, rng, book.n_classes)
        if new.size:
            new[:] = evened(new, space, rng)
    return starts


def _with_columns(rows: Array, columns: int, run: Run) -> list[Array]:
    space, rng, k = run.space, run.budget.rng, len(rows)
    if space.kind == "ternary":
        # The entries past a column's share can only be those of new rows.
        rows[np.cumsum(rows != 0, axis=0) > space.support] = 0
        tails = [sparse_columns(np.count_nonzero(rows, axis=1), space, columns, rng)]
    else:
        tails = [
            np.array([draw_column(space, rng) for _ in range(columns)], rows.dtype).reshape(-1, k).T
        ]
    if space.kind == "binary" and columns:
        # A parity column raises an odd distance by one, and distances add across blocks.
        tails.append(np.column_stack([rows.prod(axis=1, dtype=np.int8), tails[0][:, 1:]]))
        for first in (0, 1):
            if columns - first >= space.fewest_columns:
                plan = planner(k, columns).plan(columns - first)
                tails.append(np.hstack([tails[1][:, :first], assemble(plan, space, rng, 0)[0]]))
    starts = [np.hstack([rows, tail]) for tail in tails]
    for entries in starts if columns else ():
        make_trainable(entries, space, rng)  # of equal columns it keeps the first
        entries[:, :-columns] = rows
    return starts


STRATEGY = Strategy(
    serves=lambda request: request.base is not None, rows=[_grow], columns=[_spread_columns]
)
AIMED_STRATEGY = Strategy(
    serves=lambda request: bool(request.base and request.likeness), rows=[_aim]
)

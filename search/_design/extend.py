"""Grow a codebook that is in use."""

import numbers
from collections.abc import Hashable, Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from codebooks._checks.validation import check_count, check_labels
from codebooks._codebook.codebook import Codebook, as_codebook
from codebooks._decoding.scores import Scale
from codebooks._distance.columns import columns_are_trainable
from codebooks._distance.pairs import least_distance
from codebooks._generators.assembly.assemble import assemble
from codebooks._generators.assembly.fresh_columns import draw_column, make_trainable
from codebooks._reports.audit import measured_report
from codebooks._runtime.progress import ProgressCallback
from codebooks._types import Array, Classes, Labels, Seed
from codebooks.search._constrained import weight as constant_weight
from codebooks.search._constrained.balance import evened
from codebooks.search._design.building import binary
from codebooks.search._design.building.stages import maximise_columns
from codebooks.search._design.refusals import checked_length
from codebooks.search._engines import tabu
from codebooks.search._engines.run import Budget, Run
from codebooks.search._engines.starts import sparse_columns
from codebooks.search._growth import same_weight
from codebooks.search._growth.extended_space import extended_space
from codebooks.search._growth.new_rows import new_rows
from codebooks.search._growth.sparse_rows import with_opposed_rows


def extend(
    book: Codebook | ArrayLike,
    *,
    classes: Classes = (),
    columns: int = 0,
    weight: int | None = None,
    balanced: bool | None = None,
    similarity: ArrayLike | None = None,
    scores: ArrayLike | None = None,
    y: Iterable[Hashable] | None = None,
    scale: Scale = "auto",
    effort: float = 1.0,
    time_limit: float | None = None,
    seed: Seed = 0,
    n_jobs: int | None = None,
    progress: ProgressCallback | None = None,
) -> Codebook:
    """Add classes or columns that maximise the row distance, and keep every old entry.

    ``provenance["row_distance"]`` says what the distance now is. Learners that are already
    trained stay valid for the old classes; they must see a new class to predict its entry.

    A ternary codebook keeps its density, unless that leaves no room to tell the new classes from
    all others. Its columns then take the few more classes that this needs.

    Parameters
    ----------
    book : Codebook or array-like
    classes : int or sequence of labels
        The new classes, which come last. A labelled codebook needs labels.
    columns : int
        The number of new columns, which come last.
    weight : int or bool, optional
        The number of +1 in every row of the result. By default, a codebook that was designed with
        a weight keeps it. True keeps the weight of any other, such as one from a CSV file, and
        False lets the weights differ.
    balanced : bool, optional
        Keep every column evenly split. By default, if the codebook was designed so.
    similarity : array-like of shape (n_classes, n_classes), optional
        Larger for classes that are more often confused; a confusion matrix will do. The new
        columns then separate those pairs first.
    scores, y : array-like, optional
        The trained learners' outputs on samples of the new classes, and the samples' labels. Each
        new class then gets the codeword that the learners already give it, so nothing need be
        trained again. A warning says if that word has half the old row distance or less.
    scale : {"auto", "margin", "probability"}
        What the scores are, as in `Codebook.decode`.
    effort, time_limit, seed, n_jobs, progress
        As in `design`.

    See Also
    --------
    design : Make a codebook from nothing.
    audit : Measure the result.

    References
    ----------
    .. [1] K. H. Chen, A. N. Boettiger, J. R. Moffitt, S. Wang and X. Zhuang, "Spatially resolved,
       highly multiplexed RNA profiling in single cells", 2015. Panels of one weight, with blanks.
    .. [2] O. Pujol, S. Escalera and P. Radeva, "An incremental node embedding technique for error
       correcting output codes", 2008. Columns for the confused pairs (ECOC-ONE).

    Examples
    --------
    >>> from codebooks import design, hadamard
    >>> extend(hadamard(10, 15), classes=6).provenance["row_distance"]
    8
    >>> panel = extend(design(130, 16, weight=4), classes=10)
    >>> panel.provenance["weight"], panel.provenance["row_distance"]
    (4, 4)
    """
    book, columns = as_codebook(book), check_count("columns", columns, 0)
    added, labels = _new_classes(book, classes)
    budget = Budget.checked(effort, time_limit, seed, n_jobs, progress)
    space = extended_space(book, added, columns, weight, balanced)
    if scores is not None or y is not None:
        from codebooks._learning.new_words import extend_from_scores, new_labels

        if scores is None or y is None or columns or similarity is not None:
            raise ValueError(
                "scores and y go together, and without columns or similarity: they place new "
                "classes among learners that are already trained"
            )
        _refuse_constraints("scores", space.constraints, "the learners choose the new codewords")
        new = (labels or tuple(range(space.n_classes)))[book.n_classes :] or new_labels(book, y)
        return extend_from_scores(book, new, scores, y, scale=scale)
    if similarity is not None:
        if added or not columns:
            raise ValueError(
                "similarity chooses new columns for the classes that are there: pass columns=1 or "
                "more, and add any classes in a call of their own"
            )
        if space.weight:
            _refuse_constraints("similarity", {"weight": space.weight}, "it chooses the columns")
    run = Run(space, checked_length(space, book.length + columns), budget)
    if similarity is None:
        run = _grown(book, run, labels)
    else:
        _aim(book, run, labels, similarity)
    grown = run.codebook("extend", labels, extended_from=book.provenance)
    if weight is not False:
        same_weight.warn_of_losses(book, grown)
    return grown


def _refuse_constraints(argument: str, constraints: dict[str, int], reason: str) -> None:
    if constraints:
        given = " and ".join(f"{name}={value}" for name, value in constraints.items())
        advice = " and ".join(f"{name}=False" for name in constraints)
        raise ValueError(f"{argument} and {given} cannot hold together: {reason}. Pass {advice}")


def _grown(book: Codebook, run: Run, labels: Labels | None) -> Run:
    """Return the run, or one with denser columns if a ternary codebook needs them."""
    entries, space = _search(book, run, labels, _starts(book, run)), run.space
    if run.best is None and space.support and tabu.fits(space, run.length):
        entries = with_opposed_rows(entries, book.matrix.shape, space.support, run.budget.rng)
        if columns_are_trainable(book.matrix, book.kind):  # then only new columns can repeat
            make_trainable(entries, space, run.budget.rng)
        support = max(space.support, int(np.count_nonzero(entries, axis=0).max()))
        run = Run(replace(space, support=support), run.length, run.budget)
        entries = _search(book, run, labels, [entries])
    _refuse_untrainable(run, entries, labels)
    return run


def _search(book: Codebook, run: Run, labels: Labels | None, matrices: list[Array]) -> Array:
    """Move the new entries of the best of these matrices, and return it as it was."""
    space, frozen = run.space, (book.n_classes, book.length)
    added, columns = space.n_classes - book.n_classes, run.length - book.length
    step = f"{book.n_classes} x {book.length} extended by {added} classes and {columns} columns"
    starts = [run.measure(entries, (step,)) for entries in matrices]
    starts.sort(key=lambda found: (found.row_distance, found.column_distance), reverse=True)
    start = starts[0]
    for other in starts:
        run.offer(other)
    with run.interruptible("extend", labels):
        if (added or columns) and tabu.fits(space, run.length, with_columns=bool(space.weight)):
            # Only new columns can move the old rows apart.
            ceiling = least_distance(book.matrix, book.kind) + columns
            if space.weight:
                constant_weight.repair(run, start, frozen)
            tabu.raise_rows(run, run.best or start, run.budget.work(600), ceiling, frozen)
            if not space.weight:
                maximise_columns(run, frozen)
    return start.entries


def _aim(book: Codebook, run: Run, labels: Labels | None, similarity: ArrayLike) -> None:
    from codebooks.search._growth.aimed_columns import aimed_columns

    entries, columns = aimed_columns(book, similarity, run), run.length - book.length
    step = f"{book.n_classes} x {book.length} extended by {columns} columns for confused pairs"
    run.offer(run.measure(entries, (step,)))
    _refuse_untrainable(run, entries, labels)


def _refuse_untrainable(run: Run, entries: Array, labels: Labels | None) -> None:
    if run.best is None:
        problems = measured_report(Codebook(entries, labels)).problems
        problem = problems[0] if problems else "found no even columns; pass balanced=False"
        raise ValueError(f"the extended codebook would not be trainable: {problem}")


def _starts(book: Codebook, run: Run) -> list[Array]:
    space, rng = run.space, run.budget.rng
    if space.weight:
        return same_weight.starts(book, run)
    rows = np.vstack([book.matrix, new_rows(book.matrix, space, run.budget)])
    starts = _with_columns(rows, run.length - book.length, run)
    if not space.balanced:
        return starts
    for entries in starts:
        old, new = np.split(entries, [book.length], axis=1)
        old[:] = evened(old, space, rng, book.n_classes)
        if new.size:
            new[:] = evened(new, space, rng)
    return starts


def _new_classes(book: Codebook, classes: Classes) -> tuple[int, Labels | None]:
    if not isinstance(classes, numbers.Number | np.bool_):
        new = check_labels(classes)
        return len(new), check_labels(book.classes + new) if new or book.is_labelled else None
    count = check_count("classes", classes, 0)
    if book.is_labelled and count:
        raise ValueError(
            f"classes={count} names no labels, and this codebook has them: pass a list"
        )
    return count, book.classes if book.is_labelled else None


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
                plan = binary.planner(k, columns).plan(columns - first)
                tails.append(np.hstack([tails[1][:, :first], assemble(plan, space, rng, 0)[0]]))
    starts = [np.hstack([rows, tail]) for tail in tails]
    if columns and columns_are_trainable(rows, space.kind):
        for entries in starts:
            make_trainable(entries, space, rng)  # of equal columns it keeps the first, the old one
    return starts

"""Pick some rows, or some columns, of a codebook that is given."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from codebooks._checks.entries import index_labels
from codebooks._checks.labels import listed, row_numbers
from codebooks._checks.validation import check_count, resolve_classes
from codebooks._codebook.codebook import Codebook, as_codebook
from codebooks._codebook.letters import from_letters
from codebooks._decoding.scores import Scale, read_scores
from codebooks._distance.columns import one_sided, same_problem_groups
from codebooks._runtime.progress import ProgressCallback
from codebooks._types import Array, Classes, Labels, Seed
from codebooks.search._run import Budget, Interrupted
from codebooks.search._selection.columns import farthest_columns
from codebooks.search._selection.rows import RowSearch
from codebooks.search._selection.selection import Part, Selection


def select(
    pool: Codebook | ArrayLike | Sequence[str],
    *,
    classes: Classes | None = None,
    distance: int | None = None,
    columns: int | None = None,
    scores: ArrayLike | None = None,
    y: Iterable[Hashable] | None = None,
    scale: Scale = "auto",
    effort: float = 1.0,
    time_limit: float | None = None,
    seed: Seed = 0,
    n_jobs: int | None = None,
    progress: ProgressCallback | None = None,
) -> Codebook:
    """Return the rows of a pool that are furthest apart, or the columns that keep it best.

    Use it to pick tags from a kit, to design under any rule that a filter can state, such as GC
    content, or to shorten a code. No entry changes, and the order, labels and letters are kept.

    ``provenance["rows"]`` or ``provenance["columns"]`` numbers what was kept. Its ``upper_bound``
    and ``is_optimal`` are about choices from this pool. With `distance` alone, ``most_classes`` is
    a proven limit on the number of rows, and ``is_optimal`` needs that to be reached too.

    Parameters
    ----------
    pool : Codebook, array-like or sequence of str
        Binary, ternary or q-ary rows, or words in letters. A repeated row counts once.
    classes : int or sequence of labels, optional
        The number of rows to keep. New labels name that many rows; the pool's own labels pick
        theirs. The distance comes first, so very few rows may leave a column constant.
    distance : int, optional
        Alone, keep the most rows that are this far apart. Otherwise, the least that will do.
    columns : int, optional
        The number of columns to keep. No two will pose the same problem.
    scores, y : array-like, optional
        With `columns`: all the learners' outputs on held-out samples, and the samples' labels.
        The columns are then chosen for accuracy, not for distance.
    scale : {"auto", "margin", "probability"}
        What the scores are, as in `Codebook.decode`.
    effort, time_limit, seed, n_jobs, progress
        As in `design`. Ctrl-C raises `Interrupted`, which holds the best choice so far.

    See Also
    --------
    extend : Add classes or columns.
    design : Make a codebook from nothing.
    ECOCClassifier.shorten : Keep some columns of a fitted model.

    Examples
    --------
    >>> select(["AAAA", "AAAC", "CCCC", "CCGC", "GTTG"], distance=4).provenance["rows"]
    [0, 2, 4]
    >>> from codebooks import exhaustive
    >>> select(exhaustive(8), columns=7).provenance["row_distance"]
    4
    """
    book = _as_pool(pool)
    budget = Budget.checked(effort, time_limit, seed, n_jobs, progress)
    floor = 1 if distance is None else check_count("distance", distance)
    if (scores is None) != (y is None) or (scores is not None and columns is None):
        raise ValueError("scores and y go together, and with columns: they choose among learners")
    if classes is None and distance is None and columns is None:
        raise ValueError("say what to select: pass classes=, distance= or columns=")
    if classes is not None and columns is not None:
        raise ValueError("select keeps either rows or columns: call it once for each")
    count, names = (0, None) if classes is None else resolve_classes(classes)
    are_own = book.is_labelled and bool(set(names or ()) & set(book.classes))
    part: Part = "rows" if columns is None else "columns"
    selection = Selection(book, part, budget, None if are_own else names)
    try:
        if columns is not None:
            _choose_columns(selection, check_count("columns", columns), scores, y, scale)
        elif names and are_own:
            _take_named(selection, names)
        else:
            _choose_rows(selection, count, floor)
    except KeyboardInterrupt:
        if not _is_enough(selection, floor, columns):
            raise
        selection.notes["interrupted"] = True
        raise Interrupted(selection.codebook()) from None
    if not _is_enough(selection, floor, columns):
        raise ValueError(_shortfall(selection, floor, count, columns))
    return selection.codebook()


def _as_pool(pool: Codebook | ArrayLike | Sequence[str]) -> Codebook:
    if isinstance(pool, Codebook | str) or not _holds_words(pool):
        return as_codebook(pool)
    words = np.char.upper(np.char.strip(np.asarray(pool, dtype=str)))
    points = words.view(np.uint32).reshape(len(words), -1)[:, : len(words[0])]
    is_wrong = (np.char.str_len(words) != len(words[0])) | (points - ord("A") >= 26).any(axis=1)
    if is_wrong.any():
        raise ValueError(
            f"pool[{is_wrong.argmax()}] is {str(words[is_wrong.argmax()])!r}: words must be "
            f"letters, and as many as the first has ({len(words[0])}). Give digits as a matrix"
        )
    symbols, letters = from_letters(points)
    labels = index_labels(pool.to_frame().iloc[:, :0]) if hasattr(pool, "to_frame") else None
    return Codebook(symbols, labels, provenance={"symbols": letters})


def _holds_words(pool: object) -> bool:
    is_flat = isinstance(pool, list | tuple) or getattr(pool, "ndim", 0) == 1
    return is_flat and isinstance(pool, Iterable) and isinstance(next(iter(pool), 0), str)


def _choose_rows(selection: Selection, count: int, distance: int) -> None:
    search = RowSearch(selection)
    if (different := len(search.rows)) < max(2, count):
        advice = f"pass classes={different}, or " * (different > 1)
        raise ValueError(
            f"the pool has only {different:,} different rows among its "
            f"{selection.pool.n_classes:,}, too few for {max(2, count):,} classes: "
            f"{advice}use a larger pool"
        )
    if distance > (most := selection.bound_for(max(2, count))).value:
        raise ValueError(
            f"distance={distance} is impossible for {max(2, count):,} rows of this pool's shape: "
            f"the most is {most}"
        )
    if count:
        search.farthest_rows(count)
    else:
        search.most_rows(distance)


def _take_named(selection: Selection, names: Labels) -> None:
    known = set(selection.pool.classes)
    if unknown := [name for name in names if name not in known]:
        raise ValueError(
            f"classes mixes the pool's labels with others ({listed(unknown)}): its own labels "
            "pick their rows, and only labels that are all new name the rows that are chosen"
        )
    selection.keep(row_numbers(names, selection.pool.classes), 0, "the rows named")
    selection.limit(selection.bound_for(len(names)))
    selection.measure()


def _choose_columns(
    selection: Selection,
    count: int,
    scores: ArrayLike | None,
    y: Iterable[Hashable] | None,
    scale: Scale,
) -> None:
    book = selection.pool
    is_useless = one_sided(book.matrix, book.kind)
    for group in same_problem_groups(book.matrix, book.kind):
        is_useless[group[1:]] = True
    candidates = np.flatnonzero(~is_useless)
    if count > len(candidates):
        raise ValueError(
            f"columns={count} is too many: the codebook has {len(candidates):,} that pose "
            "different problems, and extend adds more"
        )
    if scores is not None:
        selection.limit(selection.bound_for(book.n_classes))
        if len(kept := _most_accurate(book, candidates, count, scores, y, scale)):
            selection.keep(kept, 1, "the columns that keep the most accuracy")
            selection.measure()
            return
    # The most accurate columns may be too few to tell the rows apart, where others are enough.
    farthest_columns(selection, candidates, count)


def _most_accurate(
    book: Codebook, candidates: Array, count: int, scores: ArrayLike, y: object, scale: Scale
) -> Array:
    from codebooks._learning.column_choice import column_order

    rows = row_numbers(y, book.classes)
    checked = read_scores(scores, book, scale, true_rows=rows)
    if len(candidates) < book.length:
        book = Codebook(book.matrix[:, candidates])
        checked = replace(checked, values=checked.values[:, candidates])
    order, shortest = column_order(book, checked, rows, stop=count)
    return np.asarray(candidates[order[: count if shortest <= count else 0]])


def _is_enough(selection: Selection, floor: int, columns: int | None) -> bool:
    return len(selection.kept) >= (columns or 2) and selection.row_distance >= floor


def _shortfall(selection: Selection, floor: int, count: int, columns: int | None) -> str:
    wanted = f"{columns:,} columns that keep the rows" if columns else f"{count or 2:,} rows"
    text = f"{wanted} at distance={floor}" if floor > 1 else f"{wanted} apart"
    best = f": the best had {selection.row_distance}" if count or columns else ""
    if selection.bound.value < floor or selection.notes.get("most_classes") == 1:
        return f"the pool has no {text}{best}. Ask for less, or use another pool"
    more = "time_limit" if selection.budget.deadline.has_fired else "effort"
    return f"found no {text}{best}. Ask for less, or raise {more}"

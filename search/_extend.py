"""Grow a codebook that is in use."""

import numbers
import warnings
from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import ArrayLike

from codebooks._checks.validation import check_count, check_labels
from codebooks._codebook.codebook import Codebook, as_codebook
from codebooks._decoding.scores import Scale
from codebooks._distance.pairs import least_distance
from codebooks._runtime.progress import ProgressCallback
from codebooks._types import Classes, Labels, Seed
from codebooks.search._driver import solve
from codebooks.search._growth.extended_space import extended_space
from codebooks.search._request import Likeness, Request
from codebooks.search._run import Budget, Interrupted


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
        The number of +1 in every row of the result. By default, rows that share a weight keep it.
        The exceptions are `one_vs_all`, unless it gains a column for each new class, and codes
        such as `hadamard`'s, whose weight nobody asked for. True keeps those too, and False lets
        the weights differ.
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
    # The searches count symbols from 0, and a codebook that holds no 0 is not to gain one.
    first = int(book.matrix.min()) if book.kind == "q-ary" and scores is None else 0
    book = _renumbered(book, -first)
    added, labels = _new_classes(book, classes)
    budget = Budget.checked(effort, time_limit, seed, n_jobs, progress)
    is_guided = any(given is not None for given in (similarity, scores, y))
    space = extended_space(book, added, columns, weight, balanced, is_guided)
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
    likeness = Likeness.among(similarity=similarity)
    request = Request(space, labels=labels, likeness=likeness, base=book, method="extend")
    try:
        grown = solve(request.with_length(book.length + columns), budget)
    except Interrupted as interrupted:
        raise Interrupted(_renumbered(interrupted.codebook, first)) from None
    _warn_if_panel_lost_distance(book, grown)
    return _renumbered(grown, first)


def _renumbered(book: Codebook, shift: int) -> Codebook:
    """Add to every symbol. Two symbols that start at 0 are held as -1 and +1."""
    if not shift:
        return book
    symbols = book.matrix.clip(0).astype(np.int16) + shift
    return Codebook(symbols, book.classes if book.is_labelled else None, provenance=book.provenance)


def _refuse_constraints(argument: str, constraints: dict[str, int], reason: str) -> None:
    if constraints:
        given = " and ".join(f"{name}={value}" for name, value in constraints.items())
        advice = " and ".join(f"{name}=False" for name in constraints)
        raise ValueError(f"{argument} and {given} cannot hold together: {reason}. Pass {advice}")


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


def _warn_if_panel_lost_distance(book: Codebook, grown: Codebook) -> None:
    """A panel is read with a set number of corrected errors, so its user must hear of a loss."""
    if "weight" not in grown.provenance:
        return
    before, after = least_distance(book.matrix, book.kind), grown.provenance["row_distance"]
    if after < before:
        warnings.warn(
            f"the row distance fell from {before} to {after}, as no room was found for new rows of "
            f"weight {grown.provenance['weight']}: design them together with the others, or pass "
            "weight=False to let the weights differ",
            stacklevel=3,
        )

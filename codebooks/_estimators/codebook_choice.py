"""Settle which codebook a classifier trains with, and which row each class takes."""

import functools
import inspect
import warnings
from typing import Any, NamedTuple

import numpy as np
from joblib import effective_n_jobs

from codebooks._checks.labels import listed, row_numbers
from codebooks._checks.validation import (
    check_alphabet,
    check_count,
    check_labels,
    check_real,
)
from codebooks._codebook.codebook import Codebook, as_codebook
from codebooks._codebook.space import Space
from codebooks._estimators.inputs.samples import positions
from codebooks._learning.regression import ClassMeans
from codebooks._types import Array, Labels
from codebooks.search._assign import assign
from codebooks.search._constructions.binary import usual_length
from codebooks.search._design import design
from codebooks.search._driver import solve
from codebooks.search._request import Likeness, Request
from codebooks.search._run import Budget

# Up to here, the best code has no words to spare for a class to choose among.
_MOST_WITHOUT_FREEDOM = 16

# A grid search asks for the same design in every fit.
_design = functools.lru_cache(maxsize=8)(design)


def choose_codebook(
    model: Any, classes: Array, seed: int | None, means: ClassMeans | None, share: float
) -> tuple[Codebook, str]:
    """Return the codebook that a classifier's settings ask for, and a word for its origin.

    Its rows are the `classes`. With `means`, a designed one follows them, and keeps a `share` of
    the best distance.
    """
    given, labels = model.codebook, check_labels(classes)
    size, threads = _size(model, len(labels)), effective_n_jobs(model.n_jobs)
    if given is None and means is not None and _has_freedom(len(labels), size, share):
        book = _followed(labels, size, means, share, seed or 0, threads)
        return Codebook(book.matrix, labels, provenance=book.provenance), "followed"
    if given is None:
        book = _design(len(labels), **size._asdict(), seed=seed or 0, n_jobs=threads)
    elif callable(given):
        book = as_codebook(_generated(given, labels, size.length, seed=seed, n_jobs=threads))
    else:
        book = as_codebook(given)
        if size.length not in (None, book.length):
            raise ValueError(f"length is {size.length}, but the codebook has {book.length} columns")
    matrix = book.matrix[_rows(book, classes)]
    _check_separates(matrix, book, labels)
    book = Codebook(matrix, labels, provenance=book.provenance)
    if means is not None:
        return assign(book, means.confusions(), seed=seed or 0), "assigned"
    return book, "designed" if given is None else "given"


class _Size(NamedTuple):
    """The arguments of `design` that are also the classifier's."""

    length: int | None
    distance: int | None = None
    alphabet: int = 2
    density: float = 1.0


def _size(model: Any, n_classes: int) -> _Size:
    """Check the settings. The length shrinks to the number of columns that exist."""
    length = None if model.length is None else check_count("length", model.length)
    distance = None if model.distance is None else check_count("distance", model.distance)
    size = _Size(
        length, distance, check_alphabet(model.alphabet), check_real("density", model.density)
    )
    if model.codebook is not None and size != _Size(length):
        raise ValueError(
            "alphabet, density and distance say what to design: drop them, or the codebook"
        )
    if isinstance(model.codebook, str):
        raise TypeError(
            "codebook must be a Codebook, a matrix, a function such as codebooks.hadamard, "
            f"or None, not the text {model.codebook!r}; codebooks.load reads a file"
        )
    if n_classes == 2 and (model.codebook is None or callable(model.codebook)):
        return _Size(length and 1)
    if length and model.codebook is None and (size.alphabet, size.density) == (2, 1):
        return size._replace(length=min(length, 2 ** (n_classes - 1) - 1))
    return size


def _has_freedom(k: int, size: _Size, share: float) -> bool:
    """Whether following the classes can do better than handing out the best code's rows."""
    if size.alphabet == 2 and size.density == 1 and k <= _MOST_WITHOUT_FREEDOM:
        takes_every_column = (size.length or usual_length(Space(k))) == Space(k).most_columns
        return share < 1 and not takes_every_column
    return True


def _followed(
    labels: Labels, size: _Size, means: ClassMeans, share: float, seed: int, threads: int
) -> Codebook:
    request = Request.checked(
        len(labels),
        size.length,
        distance=size.distance,
        alphabet=size.alphabet,
        density=size.density,
        likeness=Likeness("embedding", means.points, share),
    )
    return solve(request, Budget.checked(1.0, None, seed, threads, None))


def _generated(generator: Any, labels: Labels, length: int | None, **offered: Any) -> Any:
    """Call a function such as `hadamard`, with those `offered` keywords that it leaves open."""
    signature = inspect.signature(generator)
    unbound = signature.parameters.keys() - getattr(generator, "keywords", ())
    options = {name: offered[name] for name in unbound if offered.get(name) is not None}
    arguments = [labels] if length is None else [labels, length]
    try:
        signature.bind(*arguments, **options)
    except TypeError as error:
        call = "codebook(classes)" if length is None else "codebook(classes, length)"
        advice = "set length" if length is None else "leave length as None"
        raise TypeError(f"cannot call {call}: {error}; {advice}") from None
    return generator(*arguments, **options)


def _rows(book: Codebook, classes: Array) -> Array:
    labels = check_labels(classes)
    if book.is_labelled and classes.dtype.kind in "mM":
        # The codebook may hold its times in another type or unit.
        found = zip(positions(book.classes, classes), book.classes, strict=True)
        spelling = dict(found)
        labels = tuple(spelling.get(row, label) for row, label in enumerate(labels))
    if book.is_labelled:
        return row_numbers(labels, book.classes)
    sizes = f"the codebook has {book.n_classes} rows, but y has {len(labels)} classes"
    if book.n_classes < len(labels):
        raise ValueError(
            f"{sizes}: a codebook needs a row for each class, and a column per learner"
        )
    if book.n_classes == len(labels):
        return np.arange(len(labels))
    numbered = classes.dtype.kind in "biuf" and np.isin(classes, range(book.n_classes)).all()
    warnings.warn(
        f"{sizes}; they take "
        + ("the rows of their numbers" if numbered else "the first rows, in sorted order")
        + ". Codebook(matrix, classes) matches rows by label",
        stacklevel=5,
    )
    return np.array(labels, dtype=np.intp) if numbered else np.arange(len(labels))


def _check_separates(matrix: Array, book: Codebook, labels: Labels) -> None:
    if book.kind == "q-ary":
        separates = (matrix != matrix[0]).any()
    else:
        separates = ((matrix.min(axis=0) < 0) & (matrix.max(axis=0) > 0)).any()
    if not separates:
        raise ValueError(f"no column of the codebook separates any of the classes {listed(labels)}")
    owners: dict[bytes, Any] = {}
    for label, word in zip(labels, matrix, strict=True):
        first = owners.setdefault(word.tobytes(), label)
        if first != label:
            warnings.warn(
                f"classes {first!r} and {label!r} have the same codeword, so no learner tells "
                "them apart; codebooks.audit lists a codebook's problems",
                stacklevel=5,
            )
            return

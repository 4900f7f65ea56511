"""Settle which codebook a classifier trains with, and which row each class takes."""

import functools
import inspect
import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs

from codebooks._checks.labels import listed, row_numbers
from codebooks._checks.validation import (
    check_alphabet,
    check_count,
    check_real,
    column_support,
)
from codebooks._codebook.codebook import Codebook, as_codebook
from codebooks._codebook.space import Space
from codebooks._learning.regression import ClassMeans
from codebooks._types import Array, Labels
from codebooks.search._assign import assign
from codebooks.search._design.entry import design
from codebooks.search._design.shortest import usual_length
from codebooks.search._engines.run import Budget
from codebooks.search._likeness.follow import follow

# Up to here, the best code has no words to spare for a class to choose among.
_MOST_WITHOUT_FREEDOM = 16


@dataclass(frozen=True)
class Request:
    """A classifier's settings for its codebook."""

    given: Any
    labels: Labels
    length: int | None
    distance: int | None
    alphabet: int
    density: float
    seed: int | None
    threads: int

    @classmethod
    def checked(cls, classifier: Any, classes: Array, seed: int | None) -> Self:
        given, length, distance = classifier.codebook, classifier.length, classifier.distance
        length = None if length is None else check_count("length", length)
        distance = None if distance is None else check_count("distance", distance)
        alphabet = check_alphabet(classifier.alphabet)
        density = check_real("density", classifier.density)
        if given is not None and (alphabet, density, distance) != (2, 1, None):
            raise ValueError(
                "alphabet, density and distance say what to design: drop them, or the codebook"
            )
        if isinstance(given, str):
            raise TypeError(
                "codebook must be a Codebook, a matrix, a function such as codebooks.hadamard, "
                f"or None, not the text {given!r}; codebooks.load reads a file"
            )
        if length is not None and (given is None or callable(given)):
            length = min(length, _most_columns(len(classes), alphabet, density, given) or length)
        if len(classes) == 2:
            distance, alphabet, density = None, 2, 1.0
        threads = effective_n_jobs(classifier.n_jobs)
        return cls(
            given, tuple(classes.tolist()), length, distance, alphabet, density, seed, threads
        )


def choose_codebook(
    request: Request, means: ClassMeans | None, share: float
) -> tuple[Codebook, str]:
    """Return a codebook whose rows are the labels, in their order, and a word for its origin.

    With `means`, a designed one follows them, and keeps a `share` of the best distance.
    """
    given, labels = request.given, request.labels
    if given is None and means is not None and _has_freedom(request, share):
        return _followed(request, means, share), "followed"
    if given is None:
        book, origin = _designed(request), "designed"
    else:
        book, origin = as_codebook(_generated(request) if callable(given) else given), "given"
        if not callable(given) and request.length not in (None, book.length):
            raise ValueError(
                f"length is {request.length}, but the codebook has {book.length} columns"
            )
    matrix = book.matrix[_rows(book, labels)]
    _check_separates(matrix, book, labels)
    book = Codebook(matrix, labels, provenance=book.provenance)
    if means is None:
        return book, origin
    return assign(book, means.confusions(), seed=request.seed or 0), "assigned"


def _has_freedom(request: Request, share: float) -> bool:
    """Whether following the classes can do better than handing out the best code's rows."""
    k = len(request.labels)
    if request.alphabet == 2 and request.density == 1 and k <= _MOST_WITHOUT_FREEDOM:
        takes_every_column = (request.length or usual_length(Space(k))) == Space(k).most_columns
        return share < 1 and not takes_every_column
    return True


def _most_columns(n_classes: int, alphabet: int, density: float, generator: Any) -> int | None:
    """Return how many different columns there are, where that is known and could bind."""
    if n_classes == 2:
        return 1
    is_binary = generator is None and (alphabet, density) == (2, 1)
    return (1 << n_classes - 1) - 1 if is_binary and n_classes < 32 else None


# A grid search asks for the same design in every fit.
@functools.lru_cache(maxsize=8)
def _designed(request: Request) -> Codebook:
    return design(
        len(request.labels),
        request.length,
        distance=request.distance,
        alphabet=request.alphabet,
        density=request.density,
        seed=request.seed or 0,
        n_jobs=request.threads,
    )


def _followed(request: Request, means: ClassMeans, share: float) -> Codebook:
    n_classes, alphabet = len(request.labels), request.alphabet
    space = Space(n_classes, alphabet, column_support(n_classes, request.density, alphabet))
    budget = Budget.checked(1.0, None, request.seed or 0, request.threads, None)
    length, labels, floor = request.length, request.labels, request.distance
    book = follow(space, length, budget, None, embedding=means.points, distance=floor, share=share)
    return Codebook(book.matrix, labels, provenance=book.provenance)


def _generated(request: Request) -> Any:
    generator, labels, length = request.given, request.labels, request.length
    signature = inspect.signature(generator)
    is_free = signature.parameters.keys() - _bound_keywords(generator)
    offered = {"seed": request.seed, "n_jobs": request.threads}
    options = {
        name: value for name, value in offered.items() if name in is_free and value is not None
    }
    arguments = [labels] if length is None else [labels, length]
    try:
        signature.bind(*arguments, **options)
    except TypeError as error:
        call = "codebook(classes)" if length is None else "codebook(classes, length)"
        advice = "set length" if length is None else "leave length as None"
        raise TypeError(f"cannot call {call}: {error}; {advice}") from None
    return generator(*arguments, **options)


def _bound_keywords(generator: Any) -> set[str]:
    return set(generator.keywords) if isinstance(generator, functools.partial) else set()


def _rows(book: Codebook, labels: Labels) -> Array:
    if book.is_labelled:
        return row_numbers(labels, book.classes)
    sizes = f"the codebook has {book.n_classes} rows, but y has {len(labels)} classes"
    if book.n_classes < len(labels):
        raise ValueError(
            f"{sizes}: a codebook needs a row for each class, and a column per learner"
        )
    if book.n_classes == len(labels):
        return np.arange(len(labels))
    numbered = all(label in range(book.n_classes) for label in labels)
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
